//! Adds sampled workgroups up to a whole launch.

use super::extents::Extents;
use super::history::Histories;
use super::line::LineShape;
use super::opened::Opened;
use super::replay::{Line, Replay, Site};
use super::reuse::{Field, Histogram, Scale, Touch};
use super::visits::VisitRates;
use super::walk::Log;
use crate::units::Bytes;
use crate::work::{
    AccessKind, BUFFER_BITS, Instructions, L1Traffic, Lines, Locality, Reuse, Scatter, Visits,
    Waits,
};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Sampling may count this many times the lines that a buffer has, before that is put right.
const OVERCOUNT: f64 = 1.05;

/// A buffer is filled if this share of the bytes in its range is touched.
const FILLED: f64 = 0.9;

/// Scattered requests, by buffer.
type Scattered = BTreeMap<u64, (Scatter, Lines)>;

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
    /// The buffers whose scattered requests draw from a window that moves through them.
    moving: BTreeSet<u64>,
}

/// What the pilots have found out about the lines that samples touch.
pub(super) struct Habits {
    pub shape: LineShape,
    /// The instructions that draw from a window at random.
    pub windows: FxHashMap<u32, Scatter>,
    pub visits: VisitRates,
}

impl Totals {
    /// Adds a workgroup that stands for `weight`, and may be [`trailing`](super::history::trailing)
    /// others. The full `rounds` and the last one each have their workgroups at once, and their share.
    pub fn add(
        &mut self,
        (log, replay): (&Log, &Replay),
        trailing: Option<f64>,
        weight: f64,
        rounds: [(f64, f64); 2],
    ) {
        self.instructions.add(&log.instructions, weight);
        self.lanes += log.lanes * weight;
        self.l1 += replay.l1 * weight;
        self.waits += replay.waits * weight;
        self.locality.requests += replay.l2 * weight;
        self.locality.useful += replay.useful * weight;
        let shared = trailing.map(|lag| replay.repeats.within(lag));
        let repeats = shared.as_ref().unwrap_or(&replay.repeats);
        for (resident, share) in rounds.into_iter().filter(|&(_, share)| share > 0.0) {
            self.class.touches.merge(repeats, resident, weight * share);
        }
        for (&buffer, &(scatter, lines)) in &replay.scattered {
            let total = self.class.scattered.entry(buffer);
            total.or_insert((scatter, Lines::default())).1 += lines * weight;
        }
        for (&number, counted) in &replay.sites {
            let site = self.sites.entry(number).or_default();
            site.blocks += counted.blocks * weight;
            site.past_l1 += counted.past_l1 * weight;
        }
        let mut loads = log
            .requests()
            .filter(|(request, _)| request.kind == AccessKind::Load);
        self.locality.non_temporal_loads |= loads.any(|(request, _)| request.non_temporal);
        self.locality.turns = self.locality.turns.max(log.turns);
        self.extents.add_log(log);
    }

    /// Adds the first touch that the workgroup makes of each line.
    pub fn add_lines(
        &mut self,
        replay: &Replay,
        histories: &Histories,
        weight: f64,
        resident: f64,
        habits: &Habits,
    ) {
        let (shape, mut splits) = (habits.shape, Vec::new());
        let mut lines = histories.of(replay).peekable();
        let buffer_of = |address: u64| address >> (BUFFER_BITS - shape.bits);
        // A run of lines of one instruction goes to the same sums.
        while let Some(&(address, &Line { site, .. }, _)) = lines.peek() {
            let buffer = buffer_of(address);
            let is_alike =
                |next: &(u64, &Line, _)| next.1.site == site && buffer_of(next.0) == buffer;
            let run = std::iter::from_fn(|| lines.next_if(is_alike));
            if let Some(&law) = habits.windows.get(&site) {
                for (_, line, _) in run {
                    self.add_drawn((buffer, line), law, weight * line.weight, shape);
                }
                continue;
            }
            let opened = self.class.opened.entry(buffer).or_default();
            let past_l2 = &mut self.sites.entry(site).or_default().past_l2;
            for (address, line, history) in run {
                opened.add(line, history, weight, shape);
                if f64::from(history.touched.mean) >= resident {
                    let bytes = line.read | line.written;
                    let blocks = u8::from(bytes as u64 != 0) + u8::from(bytes >> u64::BITS != 0);
                    *past_l2 += f64::from(blocks) * (weight * line.weight);
                }
                splits.extend(history.split().map(|split| (buffer, line, split)));
                if line.written != 0 {
                    let leaves_along = |other: &Line| {
                        other.written_by == line.written_by
                            && shape.merge(other.unmerged(shape)).partial.0 > 0.0
                    };
                    let mut before = habits.visits.lines_before(address, shape);
                    let is_second =
                        || before.any(|at| replay.lines.get(at).is_some_and(leaves_along));
                    opened.add_merges((line, history), is_second, weight, shape);
                }
            }
        }
        // What this workgroup does for an earlier one, a later one does for it.
        for (buffer, line, (whole, part)) in splits {
            let instead = Touch::after(part, line.non_temporal);
            let opened = self.class.opened.entry(buffer).or_default();
            (opened.touches).replace(whole, instead, weight * line.weight);
        }
    }

    /// Adds a line whose earlier touches are left to the law that its address was drawn by.
    fn add_drawn(
        &mut self,
        (buffer, line): (u64, &Line),
        law: Scatter,
        weight: f64,
        shape: LineShape,
    ) {
        let parts = shape
            .parts(line.read)
            .into_iter()
            .filter(|&is_read| is_read);
        let mut lines = Lines {
            touched: 1.0,
            fetching: f64::from(line.fetched),
            fetched: shape.fetch(parts.count() as f64).fetched,
            dirtied: shape.sector_bytes(line.written),
            ..shape.merge(line.unmerged(shape))
        };
        lines.visits.writing = f64::from(line.written != 0);
        let total = self.class.scattered.entry(buffer);
        total.or_insert((law, Lines::default())).1 += lines * weight;
        self.sites.entry(line.site).or_default().past_l2 += weight;
        self.moving.insert(buffer);
    }

    /// Sets what has been added since the last call apart, as the work of a class of `members`.
    pub fn close_class(&mut self, members: f64) {
        self.class.members = members;
        self.classes.push(std::mem::take(&mut self.class));
    }

    /// Which samples open a line that several share is luck, but the bytes that are new are not. They
    /// give the least that each buffer's first touches can be, and the most if they fill it, once for
    /// each die. The reuses that were found make up the difference.
    pub fn settle_first(&mut self, &Scale { line, dies, .. }: &Scale) {
        for (buffer, range) in self.extents.ranges() {
            let opened = self.classes.iter_mut();
            let mut opened: Vec<_> = opened
                .filter_map(|class| class.opened.get_mut(&buffer))
                .collect();
            let read: Bytes = opened.iter().map(|opened| opened.new_read).sum();
            let written: Bytes = opened.iter().map(|opened| opened.new_written).sum();
            let (new, range) = (read.max(written), range + line);
            if new > range * OVERCOUNT {
                continue;
            }
            let most = if new > range * FILLED {
                range.max(new) * dies
            } else {
                Bytes(f64::INFINITY)
            };
            let fields: [(Field, Bytes, Bytes); 4] = [
                (|lines| &mut lines.touched, new, line),
                (|lines| &mut lines.fetching, read, line),
                (|lines| &mut lines.fetched.0, read, Bytes(1.0)),
                (|lines| &mut lines.dirtied.0, written, Bytes(1.0)),
            ];
            for (field, least, unit) in fields {
                let counts = opened
                    .iter()
                    .map(|opened| opened.touches.first_and_later(field));
                let [first, later] =
                    counts.fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
                let missed = first.clamp(least / unit, most / unit) - first;
                if missed != 0.0 && missed.abs() <= later {
                    (opened.iter_mut())
                        .for_each(|opened| opened.touches.make_first(field, missed / later));
                }
            }
        }
    }

    /// The buffers in which more lines were counted as new than fit between the addresses that were
    /// seen, each with the share that fits. Sharing that was not found does that.
    pub fn overcounted(&self, line: Bytes) -> Vec<(u64, f64)> {
        let share = |(buffer, range): (u64, Bytes)| {
            (buffer, (range / line + 1.0) / self.first_touches(buffer))
        };
        let shares = self.extents.ranges().map(share);
        shares
            .filter(|&(_, share)| share * OVERCOUNT < 1.0)
            .collect()
    }

    /// The distinct lines of each buffer, by the best of three counts that may each fall short.
    pub fn distinct_lines(&self, scale: &Scale) -> BTreeMap<u64, f64> {
        let mut counts = BTreeMap::<u64, [f64; 3]>::new();
        for (&buffer, opened) in self.classes.iter().flat_map(|class| &class.opened) {
            let [first, reused, new] = counts.entry(buffer).or_default();
            *first += opened.touches.first().touched;
            *reused += opened.touches.lines_reused(scale.workgroups).touched;
            *new += opened.new_read.max(opened.new_written) / scale.line;
        }
        let best = |(buffer, counts): (u64, [f64; 3])| {
            let (most, reused) = (counts.into_iter().fold(1.0, f64::max), counts[1]);
            // A buffer that is swept many times is opened by few workgroups, which sampling miscounts.
            let fitting = (self.range(buffer) / scale.line + 1.0).max(reused);
            (
                buffer,
                if 2.0 * reused > fitting {
                    most.min(fitting)
                } else {
                    most
                },
            )
        };
        counts.into_iter().map(best).collect()
    }

    /// Lets no die open a buffer's `lines` more than once. A line that has moved on to another die
    /// looks new there, until it has been round them all.
    pub fn fit_copies(&mut self, lines: &BTreeMap<u64, f64>, scale: &Scale) {
        for (&buffer, lines) in lines {
            let most = lines * scale.dies;
            let share = most / self.first_touches(buffer);
            if share < 1.0 {
                self.thin_first(buffer, (share, scale.line * most), scale.workgroups);
            }
        }
    }

    fn first_touches(&self, buffer: u64) -> f64 {
        let opened = (self.classes.iter()).filter_map(|class| class.opened.get(&buffer));
        opened.map(|opened| opened.touches.first().touched).sum()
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
        let classes = std::mem::take(&mut self.classes);
        let of_class = |mut class: Requests| {
            for (buffer, (_, own)) in class.scattered {
                let ((law, all), mut whole) = (self.scattered[&buffer], Histogram::default());
                whole.add_scattered(self.reach(buffer, law), all, scale);
                let share = own.touched / all.touched.max(f64::MIN_POSITIVE);
                class.touches.merge(&whole, 1.0, share);
            }
            Touches {
                first: class.touches.first(),
                reuses: class.touches.reuses(&self.histogram, scale),
                following: class.following,
            }
        };
        classes.into_iter().map(of_class).collect()
    }

    /// All the places of a buffer's scattered requests, and the share of them that is within reach
    /// at one time.
    fn reach(&self, buffer: u64, law: Scatter) -> (Scatter, f64) {
        let slots = match self.moving.contains(&buffer) {
            true => ((self.range(buffer) / law.spacing) as u64).max(1),
            false => law.slots,
        };
        let share = (law.slots as f64 / slots as f64).min(1.0);
        (Scatter { slots, ..law }, share)
    }

    /// The locality of the whole launch, but for its spread over channels and pages.
    pub fn locality(&mut self, mut scale: Scale, rates: &VisitRates) -> Locality {
        let mut locality = std::mem::take(&mut self.locality);
        let (mut new_read, mut new_written) = (Bytes(0.0), Bytes(0.0));
        for class in &mut self.classes {
            let repeats = std::mem::take(&mut class.touches);
            (class.touches).merge_settled(&repeats, |lines| rates.of(lines, None));
            for (&buffer, opened) in &class.opened {
                let visits = |lines| rates.of(lines, Some(buffer));
                class.touches.merge_settled(&opened.touches, visits);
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
        for (&buffer, &(law, lines)) in &self.scattered {
            let (whole, share) = self.reach(buffer, law);
            self.histogram.add_scattered((whole, share), lines, &scale);
            let region = whole.spacing * whole.slots as f64;
            locality.extent += region;
            locality.pages += region * share;
        }
        let sampled = self.histogram.first();
        let mut first = sampled;
        first.fetched = first.fetched.max(new_read.min(regular_extent * scale.dies));
        first.fetching = first.fetching.max(first.fetched / scale.line);
        first.dirtied = first
            .dirtied
            .max(new_written.min(regular_extent * scale.dies));
        first.touched = first
            .touched
            .max(first.fetching)
            .max(first.dirtied / scale.line);
        let missed = Lines {
            fetched: first.fetched - sampled.fetched,
            dirtied: first.dirtied - sampled.dirtied,
            ..Lines::default()
        };
        first.visits += rates.of(missed, None);
        // Lines that are reused were opened by someone, if only by a few early workgroups.
        let dirtied = first.dirtied.max(reused.dirtied);
        first += first * (reused.touched / first.touched.max(1.0) - 1.0).max(0.0);
        if scale.dies > 1.0 {
            // Each die's copy of what is read adds nothing to what is written.
            first.dirtied = first.dirtied.min(dirtied);
        }
        scale.footprint = scale.line * first.touched;
        let mut reuses = self.histogram.reuses(&self.histogram, &scale);
        give_up(&mut reuses, sampled, first);
        Locality {
            first,
            reuses,
            footprint: scale.footprint,
            streams: rates.streams,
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
            partial: lines.partial * dirtied,
            visits: Visits {
                reading: lines.visits.reading * fetched,
                writing: lines.visits.writing * dirtied,
                adjoining: lines.visits.adjoining * fetched.min(dirtied),
                merging: lines.visits.merging * dirtied,
            },
        };
    }
}
