//! Adds sampled workgroups up to a whole launch.

use super::extents::Extents;
use super::history::History;
use super::line::{LineShape, quarters};
use super::replay::{Line, Replay, Site};
use super::reuse::{Histogram, Scale, Touch};
use super::walk::Log;
use crate::units::Bytes;
use crate::work::{
    BUFFER_BITS, Instructions, L1Traffic, Lines, Locality, Reuse, Scatter, Toucher, Waits,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Sampling may count this many times the lines that a buffer has, before that is put right.
const OVERCOUNT: f64 = 1.05;

/// Scattered requests, by buffer.
type Scattered = BTreeMap<u64, (Scatter, Lines)>;

/// The first touch that each workgroup makes of a line in one buffer.
#[derive(Default)]
struct Opened {
    touches: Histogram,
    /// Bytes that no earlier workgroup touched: a floor on first touches that needs no luck in
    /// sampling the one workgroup in many that opens a line.
    new_read: Bytes,
    new_written: Bytes,
}

/// The requests of one class of workgroups.
#[derive(Default)]
struct Requests {
    members: f64,
    /// A workgroup's later touches of its lines, and after [`Totals::locality`] the first ones too.
    touches: Histogram,
    opened: BTreeMap<u64, Opened>,
    scattered: Scattered,
    following: Bytes,
}

/// One class's part of a [`Locality`].
#[derive(Default)]
pub(super) struct Touches {
    pub first: Lines,
    pub reuses: Vec<Reuse>,
    pub following: Bytes,
}

#[derive(Default)]
pub(super) struct Totals {
    pub instructions: Instructions,
    pub lanes: f64,
    pub l1: L1Traffic,
    pub waits: Waits,
    pub sites: FxHashMap<u32, Site>,
    locality: Locality,
    histogram: Histogram,
    /// The class that is being added, and those that have been closed.
    class: Requests,
    classes: Vec<Requests>,
    scattered: Scattered,
    extents: Extents,
    /// The L1's misses that workgroups make only because they are in step.
    pub crowded_out: f64,
    lines: f64,
    /// Runs of consecutive lines within a workgroup, and those of them that are one line long.
    runs: f64,
    lone_lines: f64,
    sectors: Bytes,
    partial_sectors: Bytes,
}

impl Totals {
    /// Adds a workgroup that stands for `weight`, on a device that holds `resident` at once.
    pub fn add(&mut self, log: &Log, replay: &Replay, weight: f64, resident: f64) {
        self.instructions.add(&log.instructions, weight);
        self.lanes += log.lanes * weight;
        self.l1 += replay.l1 * weight;
        self.waits += replay.waits * weight;
        self.locality.requests += replay.l2 * weight;
        self.locality.useful += replay.useful * weight;
        self.class.touches.merge(&replay.repeats, resident, weight);
        for (&buffer, &(scatter, lines)) in &replay.scattered {
            let total = self.class.scattered.entry(buffer);
            total.or_insert((scatter, Lines::default())).1 += lines * weight;
        }
        for (&number, counted) in &replay.sites {
            let site = self.sites.entry(number).or_default();
            site.blocks += counted.blocks * weight;
            site.past_l1 += counted.past_l1 * weight;
        }
        self.locality.non_temporal |= log.requests().any(|(request, _)| request.non_temporal);
        self.locality.turns = self.locality.turns.max(log.turns);
        self.extents.add_log(log);
    }

    /// Adds the first touch that the workgroup makes of each line.
    pub fn add_lines(
        &mut self,
        replay: &Replay,
        histories: &FxHashMap<u64, History>,
        weight: f64,
        resident: f64,
        shape: LineShape,
    ) {
        for (address, line) in &replay.lines {
            let history = histories.get(address).copied().unwrap_or_default();
            let buffer = address >> (BUFFER_BITS - shape.bits);
            self.add_line(
                (buffer, line),
                history,
                weight * line.weight,
                resident,
                shape,
            );
            if !replay.lines.contains_key(&address.wrapping_sub(1)) {
                self.runs += weight * line.weight;
                if !replay.lines.contains_key(&address.wrapping_add(1)) {
                    self.lone_lines += weight * line.weight;
                }
            }
        }
    }

    fn add_line(
        &mut self,
        (buffer, line): (u64, &Line),
        history: History,
        weight: f64,
        resident: f64,
        shape: LineShape,
    ) {
        let touch = |distance: Option<u64>| Touch {
            window: distance.map_or(f64::INFINITY, |distance| distance as f64),
            toucher: Toucher::Earlier,
            non_temporal: line.non_temporal,
        };
        let opened = self.class.opened.entry(buffer).or_default();
        let fetched = f64::from(u8::from(line.fetched));
        let lines = Lines {
            touched: 1.0,
            fetching: fetched,
            ..Lines::default()
        };
        opened.touches.add(touch(history.touched), lines, weight);
        let workgroups = weight / line.weight;
        let read = line.read_weights.into_iter().zip(history.parts);
        for (times, before) in read.filter(|&(times, _)| times > 0.0 && line.fetched) {
            opened
                .touches
                .add(touch(before), shape.fetch(times), workgroups);
        }
        self.lines += weight;
        let new = |bytes: u128| shape.count(bytes & !history.bytes) * weight;
        opened.new_read += new(line.read) * fetched;
        let lately =
            |distance: Option<u64>| distance.is_some_and(|distance| (distance as f64) < resident);
        if !lately(history.touched) {
            let blocks = (line.read | line.written)
                .to_le_bytes()
                .chunks(8)
                .filter(|block| block != &[0; 8])
                .count();
            self.sites.entry(line.site).or_default().past_l2 += blocks as f64 * weight;
        }
        opened.new_written += new(line.written);
        let written = line.write_weights.into_iter().zip(quarters(line.written));
        for ((times, quarter), before) in written.zip(history.written) {
            if quarter == 0 {
                continue;
            }
            let [sectors, partial] = shape.sectors(quarter);
            let dirtied = Lines {
                dirtied: sectors,
                ..Lines::default()
            };
            opened
                .touches
                .add(touch(before), dirtied, workgroups * times);
            self.sectors += sectors * weight;
            if !lately(before) {
                self.partial_sectors += partial * weight;
            }
        }
    }

    /// Sets what has been added since the last call apart, as the work of a class of `members`.
    pub fn close_class(&mut self, members: f64) {
        self.class.members = members;
        self.classes.push(std::mem::take(&mut self.class));
    }

    /// The buffers in which more lines were counted as new than fit between the addresses that were
    /// seen, each with the share that fits. Sharing that was not found does that.
    pub fn overcounted(&self, line: Bytes) -> Vec<(u64, f64)> {
        let share = |(buffer, range): (u64, Bytes)| {
            let opened = (self.classes.iter()).filter_map(|class| class.opened.get(&buffer));
            let counted: f64 = opened.map(|opened| opened.touches.first().touched).sum();
            (buffer, (range / line + 1.0) / counted)
        };
        let shares = self.extents.ranges().map(share);
        shares
            .filter(|&(_, share)| share * OVERCOUNT < 1.0)
            .collect()
    }

    pub fn range(&self, buffer: u64) -> Bytes {
        self.extents.range(buffer)
    }

    /// Keeps a share of a buffer's first touches, and makes the rest reuses. The bytes that are new
    /// need no luck in sampling, so they give way only if they do not fit its `range`.
    pub fn thin_first(&mut self, buffer: u64, (share, range): (f64, Bytes), workgroups: f64) {
        let opened = self.classes.iter_mut();
        let mut opened: Vec<_> = opened
            .filter_map(|class| class.opened.get_mut(&buffer))
            .collect();
        let fitting = |new: fn(&Opened) -> Bytes| {
            let all: Bytes = opened.iter().map(|opened| new(opened)).sum();
            (range / all.max(Bytes(1.0))).min(1.0)
        };
        let (read, written) = (
            fitting(|opened| opened.new_read),
            fitting(|opened| opened.new_written),
        );
        for opened in &mut opened {
            opened.touches.thin_first(share, workgroups);
            opened.new_read = opened.new_read * read;
            opened.new_written = opened.new_written * written;
        }
    }

    /// Each class's touches. Called after [`Self::locality`], with its footprint.
    pub fn touches_by_class(&mut self, scale: &Scale) -> Vec<Touches> {
        let of_class = |mut class: Requests| {
            for (buffer, (_, own)) in class.scattered {
                let ((scatter, all), mut whole) = (self.scattered[&buffer], Histogram::default());
                whole.add_scattered(scatter, all, scale);
                let share = own.touched / all.touched.max(f64::MIN_POSITIVE);
                class.touches.merge(&whole, 1.0, share);
            }
            Touches {
                first: class.touches.first(),
                reuses: class.touches.reuses(&self.histogram, scale),
                following: class.following,
            }
        };
        std::mem::take(&mut self.classes)
            .into_iter()
            .map(of_class)
            .collect()
    }

    /// The locality of the whole launch, but for its spread over channels and pages. The
    /// requests in flight lie within `span`.
    pub fn locality(&mut self, mut scale: Scale, span: Bytes) -> Locality {
        let mut locality = std::mem::take(&mut self.locality);
        let (mut new_read, mut new_written) = (Bytes(0.0), Bytes(0.0));
        for class in &mut self.classes {
            for opened in class.opened.values() {
                class.touches.merge(&opened.touches, 1.0, 1.0);
                class.following += opened.touches.following(class.members, scale.resident);
                new_read += opened.new_read;
                new_written += opened.new_written;
            }
            self.histogram.merge(&class.touches, 1.0, 1.0);
            locality.following += class.following;
            for (&buffer, &(scatter, lines)) in &class.scattered {
                let total = self.scattered.entry(buffer);
                total.or_insert((scatter, Lines::default())).1 += lines;
            }
        }
        let regular_extent: Bytes = (self.extents.ranges())
            .filter(|(buffer, _)| !self.scattered.contains_key(buffer))
            .map(|(_, range)| range + scale.line)
            .sum();
        let reused = self.histogram.lines_reused(scale.workgroups);
        locality.extent = regular_extent;
        // A run also starts where another workgroup's ends, which leaves no gap in a dense array.
        let dense = scale.line * self.histogram.first().touched.max(reused)
            / regular_extent.max(scale.line);
        // But a lone line gains nothing from neighbours that only a later pass fetches.
        let in_flight = scale.line * (self.lines * scale.resident / scale.workgroups);
        let gaps = |density: f64| (2.0 * (1.0 - density)).clamp(0.0, 1.0);
        let lone = self.lone_lines * gaps(in_flight / span.max(scale.line));
        let mut isolated = lone.max(self.runs * gaps(dense));
        for &(scatter, lines) in self.scattered.values() {
            self.histogram.add_scattered(scatter, lines, &scale);
            let region = scatter.spacing * scatter.slots as f64;
            locality.extent += region;
            locality.pages += region;
            self.lines += lines.touched;
            isolated += lines.touched;
        }
        let sampled = self.histogram.first();
        let mut first = sampled;
        first.fetched = first.fetched.max(new_read.min(regular_extent));
        first.fetching = first.fetching.max(first.fetched / scale.line);
        first.dirtied = first.dirtied.max(new_written.min(regular_extent));
        first.touched = first
            .touched
            .max(first.fetching)
            .max(first.dirtied / scale.line);
        // Lines that are reused were opened by someone, if only by a few early workgroups.
        first += first * (reused / first.touched.max(1.0) - 1.0).max(0.0);
        scale.footprint = scale.line * first.touched;
        let mut reuses = self.histogram.reuses(&self.histogram, &scale);
        give_up(&mut reuses, sampled, first);
        Locality {
            first,
            reuses,
            footprint: scale.footprint,
            isolated: isolated / self.lines.max(f64::MIN_POSITIVE),
            partial_writes: self.partial_sectors / self.sectors.max(Bytes(f64::MIN_POSITIVE)),
            l1_crowding: self.crowded_out / self.l1.read_requests.max(1.0),
            ..locality
        }
    }
}

/// Takes from the reuses the first touches that the sample missed, so that none counts twice.
fn give_up(reuses: &mut [Reuse], sampled: Lines, first: Lines) {
    let mut total = Lines::default();
    for reuse in &*reuses {
        total += reuse.lines;
    }
    let kept = |field: fn(&Lines) -> f64| {
        let missed = field(&first) - field(&sampled);
        (1.0 - missed / field(&total).max(f64::MIN_POSITIVE)).max(0.0)
    };
    let (touched, fetching) = (kept(|lines| lines.touched), kept(|lines| lines.fetching));
    let (fetched, dirtied) = (kept(|lines| lines.fetched.0), kept(|lines| lines.dirtied.0));
    for Reuse { lines, .. } in reuses {
        *lines = Lines {
            touched: lines.touched * touched,
            fetching: lines.fetching * fetching,
            fetched: lines.fetched * fetched,
            dirtied: lines.dirtied * dirtied,
        };
    }
}
