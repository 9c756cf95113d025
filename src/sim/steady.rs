//! Extrapolation over large grids.
//!
//! Workgroups are tallied in batches, each a whole number of generations. Once the batches end at a
//! steady pace, the dispatcher jumps over as much of the grid as is like them, and the pace and the
//! tallies stand for what it left out. Where the work changes, it measures again. The last
//! workgroups are run, unless the grid is so large that its tail does not matter.
//!
//! Blind spots: parts of the grid that differ in their addresses only, and reuse between workgroups
//! further apart than a stretch is long.

use super::l2::L2;
use super::setup::Setup;
use super::stragglers::Stragglers;
use super::survey::Survey;
use super::tally::Tally;
use crate::units::{Bytes, Cycles};
use crate::work::BLOCK_BYTES;
use std::ops::{Range, RangeInclusive};

/// A batch aims to touch this share of the L2, within these numbers of events.
const BATCH_SHARE: f64 = 0.5;
const BATCH_EVENTS: RangeInclusive<f64> = 50_000.0..=600_000.0;
/// Its longer workgroups alone fill at least this share of the device.
const BATCH_FILL: f64 = 0.7;
/// The latter half of a stretch is steady if its batches' paces differ by no more than this share.
const TOLERANCE: f64 = 0.02;
/// After this many events, the latter half stands for the rest even if it is not steady.
const STRETCH_EVENTS: f64 = 2_500_000.0;
/// A larger L2 than this takes longer to fill, and gets up to so many times those events.
const USUAL_L2: Bytes = Bytes(8.0 * 1024.0 * 1024.0);
const LONGEST_STRETCH: f64 = 3.0;
/// Work is alike if it differs by no more than this share, which doubles with each such stretch.
const ALIKE: f64 = 0.1;
/// The parts in which the grid ahead is compared with what was measured.
const PARTS: u64 = 64;
/// After a jump over this many generations, the tail no longer matters.
const FAR: u64 = 256;
/// The batch in which stragglers are tallied.
const APART: usize = 0;

#[derive(Clone, Default)]
struct Batch {
    tally: Tally,
    /// The part of the grid that it was planned for, which a jump may move.
    workgroups: Range<u64>,
    size: u64,
    taken: u64,
    retired: u64,
    /// When its workgroups ended, summed.
    ends: Cycles,
}

/// What one workgroup adds to the tally and to the time, and the work that the survey gives it.
struct Measure {
    tally: Tally,
    pace: Cycles,
    work: f64,
}

/// Decides which workgroups are run, and keeps their tallies.
pub(super) struct Sampler<'a> {
    setup: &'a Setup<'a>,
    survey: &'a Survey<'a>,
    may_jump: bool,
    stragglers: Stragglers,
    batches: Vec<Batch>,
    /// The first batch since the latest jump, and the first that has not ended.
    stretch: usize,
    ended: usize,
    next: u64,
    skipped: Tally,
    /// When the latest workgroup of a batch ended.
    latest: Cycles,
    pub skipped_clocks: Cycles,
    pub skipped_workgroups: u64,
    /// When the launch's longest workgroup started and ended, if it was run.
    pub longest: Option<[Cycles; 2]>,
    /// Whether what was measured stands for all the rest, the workgroups in flight included.
    pub is_done: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(setup: &'a Setup<'a>, survey: &'a Survey<'a>, may_jump: bool) -> Self {
        Self {
            setup,
            survey,
            may_jump,
            stragglers: Stragglers::of(setup),
            batches: vec![Batch::default()],
            stretch: APART + 1,
            ended: APART + 1,
            next: 0,
            skipped: Tally::default(),
            latest: Cycles(0.0),
            skipped_clocks: Cycles(0.0),
            skipped_workgroups: 0,
            longest: None,
            is_done: false,
        }
    }

    pub fn next_workgroup(&self) -> Option<u64> {
        let in_order = (self.next < self.setup.workgroups()).then_some(self.next);
        self.stragglers.due(self.next).or(in_order)
    }

    /// Counts the next workgroup as dispatched, and gives its batch.
    pub fn take(&mut self) -> usize {
        if let Some(straggler) = self.stragglers.due(self.next) {
            self.stragglers.take();
            self.next = self.next.max(straggler + 1);
            return APART;
        }
        if (self.batches.last()).is_none_or(|batch| batch.taken == batch.size) {
            let size = self.batch_size(|size| self.next..self.next + size);
            self.batches.push(Batch {
                workgroups: self.next..self.next + size,
                size,
                ..Batch::default()
            });
        }
        let last = self.batches.len() - 1;
        self.batches[last].taken += 1;
        self.next += 1;
        last
    }

    /// The size of a batch, given where one of each size would lie.
    fn batch_size(&self, place: impl Fn(u64) -> Range<u64>) -> u64 {
        let (device, generation) = (self.setup.device, self.setup.layout.resident);
        let cache = L2::lines(device) as f64 * L2::line_bytes(device) as f64;
        let mut size = generation;
        loop {
            let load = self.survey.load(place(size));
            let events = load.size.events + size as f64;
            let wanted = match load.size.blocks {
                0.0 => 0.0,
                touched => events * BATCH_SHARE * cache / (touched * BLOCK_BYTES as f64),
            };
            let wanted = wanted.clamp(*BATCH_EVENTS.start(), *BATCH_EVENTS.end());
            let fill = load.effective_workgroups() / (BATCH_FILL * generation as f64);
            let growth = (wanted / events).max(fill.recip()).min(2.0);
            if growth <= 1.0 || size >= self.setup.workgroups() || events >= STRETCH_EVENTS {
                return size;
            }
            size = ((size as f64 * growth).ceil() as u64).next_multiple_of(generation);
        }
    }

    #[inline]
    pub fn tally(&mut self, batch: usize) -> &mut Tally {
        &mut self.batches[batch].tally
    }

    /// Notes a workgroup's start and end, and says how many that lets the dispatcher jump over.
    pub fn retire(&mut self, batch: usize, workgroup: u64, [start, end]: [Cycles; 2]) -> u64 {
        let delay = match batch {
            APART => self.stragglers.retire(workgroup, end),
            _ => self.skipped_clocks,
        };
        if workgroup == self.setup.longest {
            self.longest = Some([start + delay, end + delay]);
        }
        if batch == APART {
            return 0;
        }
        self.latest = self.latest.max(end);
        self.batches[batch].retired += 1;
        self.batches[batch].ends += end;
        let before = (self.ended, self.skipped_workgroups);
        while (self.batches.get(self.ended)).is_some_and(|batch| batch.retired == batch.size) {
            self.ended += 1;
        }
        if self.ended > before.0
            && self.may_jump
            && let Some(measure) = self.measure()
        {
            self.jump(&measure);
        }
        self.skipped_workgroups - before.1
    }

    /// When the last wave ends, in the whole launch.
    pub fn end(&self) -> Cycles {
        self.stragglers.end.max(self.latest + self.skipped_clocks)
    }

    fn mean_work(&self, workgroups: Range<u64>) -> f64 {
        let count = (workgroups.end - workgroups.start) as f64;
        self.survey.load(workgroups).size.work / count
    }

    fn stretch_events(&self) -> f64 {
        STRETCH_EVENTS * (self.setup.device.l2.size / USUAL_L2).clamp(1.0, LONGEST_STRETCH)
    }

    /// The steady state, once it is known well enough.
    fn measure(&self) -> Option<Measure> {
        let stretch = self.batches.get(self.stretch..self.ended)?;
        let window = stretch.len() / 2;
        let latter = &stretch[stretch.len().checked_sub(window + 1)?..];
        let measured = latter.get(1)?.workgroups.start..latter[window].workgroups.end;
        let mean_end = |batch: &Batch| batch.ends / batch.size as f64;
        let work = |batch: &Batch| self.survey.load(batch.workgroups.clone()).size.work;
        // The time from the middle of one batch to that of the next, and the work in between.
        let steps: Vec<_> = (latter.windows(2))
            .map(|pair| {
                let work = (work(&pair[0]) + work(&pair[1])) / 2.0;
                (mean_end(&pair[1]) - mean_end(&pair[0]), work)
            })
            .collect();
        let pace = steps.iter().map(|step| step.0).sum::<Cycles>()
            / steps.iter().map(|step| step.1).sum::<f64>();
        let is_even =
            |&(clocks, work): &(Cycles, f64)| (clocks / work / pace - 1.0).abs() <= TOLERANCE / 2.0;
        let steady = window >= 2 && steps.iter().all(is_even);
        if !(pace.0 > 0.0 && (steady || spent(stretch) >= self.stretch_events())) {
            return None;
        }
        let count: u64 = latter[1..].iter().map(|batch| batch.size).sum();
        let mut tally = Tally::default();
        for batch in &latter[1..] {
            tally.add(&batch.tally, (count as f64).recip());
        }
        let work = self.mean_work(measured);
        let pace = pace * work;
        Some(Measure { tally, pace, work })
    }

    /// How far, in whole generations and up to `end`, the grid ahead has about this much work.
    fn alike_until(&self, work: f64, mut end: u64) -> u64 {
        let generation = self.setup.layout.resident;
        let stretches = (spent(&self.batches) / self.stretch_events() - 1.0).max(0.0);
        let band = 1.0 + ALIKE * stretches.exp2();
        // A part shorter than a batch would show the pattern within a batch, and no trend.
        let least = self.batches[self.ended - 1].size;
        let mut reached = self.next;
        let mut part = ((end - reached) / PARTS).next_multiple_of(generation);
        while end - reached >= generation {
            let length = part
                .max(least)
                .min((end - reached) / generation * generation);
            let ratio = self.mean_work(reached..reached + length) / work;
            if (band.recip()..=band).contains(&ratio) {
                reached += length;
            } else if length > least {
                end = reached + length;
                part = (length / 2).next_multiple_of(generation);
            } else {
                break;
            }
        }
        reached
    }

    /// Jumps over the workgroups ahead that are like the measured ones.
    fn jump(&mut self, measure: &Measure) {
        let (workgroups, generation) = (self.setup.workgroups(), self.setup.layout.resident);
        // The end of a grid is often an edge with other work, so its last batch is run.
        let last_batch = self.batch_size(|size| workgroups.saturating_sub(size)..workgroups);
        if workgroups - self.next <= last_batch {
            return;
        }
        let mut end = self.alike_until(measure.work, workgroups - last_batch);
        self.is_done = workgroups - end < last_batch + generation
            && end - self.next >= FAR * generation
            && self.stragglers.is_empty();
        if self.is_done {
            end = workgroups;
            self.give_up_batches_in_flight(measure);
        }
        self.stretch = self.batches.len();
        if end > self.next {
            let weight = self.survey.load(self.next..end).size.work / measure.work;
            let passed = self.stragglers.jump(self.next..end, measure.pace * weight);
            self.skipped_workgroups += end - self.next - passed;
            self.skipped_clocks += measure.pace * weight;
            self.skipped.add(&measure.tally, weight);
            self.next = end;
        }
    }

    fn give_up_batches_in_flight(&mut self, measure: &Measure) {
        for batch in self.batches.drain(self.ended..) {
            self.skipped.add(&measure.tally, batch.taken as f64);
            self.skipped_clocks += measure.pace * (batch.taken - batch.retired) as f64;
        }
    }

    pub fn total(&self) -> Tally {
        let mut total = self.skipped.clone();
        self.batches
            .iter()
            .for_each(|batch| total.add(&batch.tally, 1.0));
        total
    }
}

/// The effort that batches have taken, in events. A workgroup that does nothing still takes some.
fn spent(batches: &[Batch]) -> f64 {
    let effort = |batch: &Batch| batch.tally.events + batch.taken as f64;
    batches.iter().map(effort).sum()
}
