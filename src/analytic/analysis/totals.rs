//! Adds sampled workgroups up to a whole launch.

use super::line::{LineShape, QUARTERS, quarters};
use super::replay::{Line, Replay, Site};
use super::reuse::{Histogram, Scale, Touch};
use super::walk::Log;
use crate::hardware::coalesce::Block;
use crate::units::Bytes;
use crate::work::{
    AccessKind, BUFFER_BITS, Instructions, L1Traffic, Lines, Locality, Reuse, Scatter, Waits,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What earlier workgroups did to a line.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct History {
    /// Dispatches since one touched it, touched each of its parts, and wrote each of its quarters.
    touched: Option<u64>,
    parts: [Option<u64>; 2],
    written: [Option<u64>; QUARTERS],
    /// The bytes that they touched.
    bytes: u128,
}

/// Notes which of a workgroup's lines an earlier one touches. Called with the nearest first, it
/// says whether this one adds anything.
pub(super) fn note_earlier(
    histories: &mut FxHashMap<u64, History>,
    replay: &Replay,
    earlier: &Log,
    distance: u64,
    shape: LineShape,
) -> bool {
    let mut adds = false;
    for (request, blocks) in earlier
        .requests()
        .filter(|(request, _)| request.scatter.is_none())
    {
        for &block in blocks {
            let address = block.address >> shape.bits;
            let Some(line) = replay.lines.get(&address) else {
                continue;
            };
            if histories.is_empty() {
                histories.reserve(replay.lines.len());
            }
            let history = histories.entry(address).or_default();
            let theirs = shape.bytes(block);
            let bytes = theirs & (line.read | line.written);
            adds |= history.touched.is_none() || bytes & !history.bytes != 0;
            history.touched.get_or_insert(distance);
            let both = shape.parts(theirs).into_iter().zip(shape.parts(line.read));
            for (part, (theirs, own)) in history.parts.iter_mut().zip(both) {
                if theirs && own && part.is_none() {
                    (*part, adds) = (Some(distance), true);
                }
            }
            if request.kind != AccessKind::Load {
                let both = quarters(theirs).into_iter().zip(quarters(line.written));
                for (written, (theirs, own)) in history.written.iter_mut().zip(both) {
                    if theirs != 0 && own != 0 && written.is_none() {
                        (*written, adds) = (Some(distance), true);
                    }
                }
            }
            history.bytes |= bytes;
        }
    }
    adds
}

/// The lowest and highest address in each buffer.
#[derive(Default)]
pub(super) struct Extents(BTreeMap<u64, (u64, u64)>);

impl Extents {
    /// Takes in the blocks of one request.
    pub fn add(&mut self, blocks: &[Block]) {
        if let (Some(low), Some(high)) = (blocks.first(), blocks.last()) {
            let buffer = self.0.entry(low.address >> BUFFER_BITS);
            let extent = buffer.or_insert((u64::MAX, 0));
            *extent = (extent.0.min(low.address), extent.1.max(high.address));
        }
    }

    /// Each buffer, with the distance from its lowest address to its highest.
    pub fn ranges(&self) -> impl Iterator<Item = (u64, Bytes)> {
        (self.0.iter()).map(|(&buffer, &(low, high))| (buffer, Bytes((high - low) as f64)))
    }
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
    /// The touches and the scattered requests of each class that has been closed.
    classes: Vec<(Histogram, BTreeMap<u64, (Scatter, Lines)>)>,
    scattered: BTreeMap<u64, (Scatter, Lines)>,
    extents: Extents,
    /// Bytes that no earlier workgroup touched: a floor on first touches that needs no luck in
    /// sampling the one workgroup in many that opens a line.
    new_read: Bytes,
    new_written: Bytes,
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
        self.waits += Waits {
            beyond_l1: replay.beyond_l1,
            ..log.waits
        } * weight;
        self.locality.requests += replay.l2 * weight;
        self.locality.useful += replay.useful * weight;
        self.histogram.merge(&replay.repeats, resident, weight);
        for (&buffer, &(scatter, lines)) in &replay.scattered {
            let total = self.scattered.entry(buffer);
            total.or_insert((scatter, Lines::default())).1 += lines * weight;
        }
        for (&number, counted) in &replay.sites {
            let site = self.sites.entry(number).or_default();
            site.blocks += counted.blocks * weight;
            site.past_l1 += counted.past_l1 * weight;
        }
        for (request, blocks) in log.requests() {
            self.locality.non_temporal |= request.non_temporal;
            self.extents.add(blocks);
        }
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
            self.add_line(line, history, weight * line.weight, resident, shape);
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
        line: &Line,
        history: History,
        weight: f64,
        resident: f64,
        shape: LineShape,
    ) {
        let touch = |distance: Option<u64>| Touch {
            window: distance.map_or(f64::INFINITY, |distance| distance as f64),
            shared: true,
            scattered: false,
            non_temporal: line.non_temporal,
        };
        let fetched = f64::from(u8::from(line.fetched));
        let lines = Lines {
            touched: 1.0,
            fetching: fetched,
            ..Lines::default()
        };
        self.histogram.add(touch(history.touched), lines, weight);
        let workgroups = weight / line.weight;
        let read = line.read_weights.into_iter().zip(history.parts);
        for (times, before) in read.filter(|&(times, _)| times > 0.0 && line.fetched) {
            self.histogram
                .add(touch(before), shape.fetch(times), workgroups);
        }
        self.lines += weight;
        let new = |bytes: u128| shape.count(bytes & !history.bytes) * weight;
        self.new_read += new(line.read) * fetched;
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
        self.new_written += new(line.written);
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
            self.histogram
                .add(touch(before), dirtied, workgroups * times);
            self.sectors += sectors * weight;
            if !lately(before) {
                self.partial_sectors += partial * weight;
            }
        }
    }

    /// Sets what has been added since the last call apart, as the work of one class.
    pub fn close_class(&mut self) {
        let touches = std::mem::take(&mut self.histogram);
        self.classes
            .push((touches, std::mem::take(&mut self.scattered)));
    }

    /// Each class's first and later touches. Called after [`Self::locality`], with its footprint.
    pub fn touches_by_class(&mut self, scale: &Scale) -> Vec<(Lines, Vec<Reuse>)> {
        let of_class = |(mut touches, scattered): (Histogram, BTreeMap<_, (_, Lines)>)| {
            for (buffer, (_, own)) in scattered {
                let ((scatter, all), mut whole) = (self.scattered[&buffer], Histogram::default());
                whole.add_scattered(scatter, all, scale.line, scale.workgroups);
                touches.merge(
                    &whole,
                    1.0,
                    own.touched / all.touched.max(f64::MIN_POSITIVE),
                );
            }
            (touches.first(), touches.reuses(&self.histogram, scale))
        };
        std::mem::take(&mut self.classes)
            .into_iter()
            .map(of_class)
            .collect()
    }

    /// The locality of the whole launch, but for its spread over channels and pages. The
    /// requests in flight lie within `span`.
    pub fn locality(&mut self, mut scale: Scale, span: Bytes) -> Locality {
        for (touches, scattered) in &self.classes {
            self.histogram.merge(touches, 1.0, 1.0);
            for (&buffer, &(scatter, lines)) in scattered {
                let total = self.scattered.entry(buffer);
                total.or_insert((scatter, Lines::default())).1 += lines;
            }
        }
        let mut locality = std::mem::take(&mut self.locality);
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
            self.histogram
                .add_scattered(scatter, lines, scale.line, scale.workgroups);
            let region = scatter.spacing * scatter.slots as f64;
            locality.extent += region;
            locality.pages += region;
            self.lines += lines.touched;
            isolated += lines.touched;
        }
        let sampled = self.histogram.first();
        let mut first = sampled;
        first.fetched = first.fetched.max(self.new_read.min(regular_extent));
        first.fetching = first.fetching.max(first.fetched / scale.line);
        first.dirtied = first.dirtied.max(self.new_written.min(regular_extent));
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
