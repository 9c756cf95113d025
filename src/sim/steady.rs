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
use super::survey::{Region, Stratum, Survey};
use super::tally::Tally;
use crate::units::Cycles;
use crate::work::BLOCK_BYTES;
use std::ops::RangeInclusive;

/// A batch aims to touch this share of the L2, within these numbers of events.
const BATCH_SHARE: f64 = 0.5;
const BATCH_EVENTS: RangeInclusive<f64> = 50_000.0..=600_000.0;
/// The latter half of a stretch is steady if its batches' paces differ by no more than this share.
const TOLERANCE: f64 = 0.02;
/// After this many events, the latter half stands for the rest even if it is not steady.
const STRETCH_EVENTS: f64 = 2_500_000.0;
/// After a jump over this many generations, the tail no longer matters.
const FAR: u64 = 256;

#[derive(Clone, Default)]
struct Batch {
    tally: Tally,
    retired: u64,
    /// When its workgroups ended, summed.
    ends: Cycles,
}

/// Decides which workgroups are run, and keeps their tallies.
pub(super) struct Sampler {
    workgroups: u64,
    /// Workgroups in a generation, and in a batch.
    generation: u64,
    size: u64,
    /// Empty if every workgroup is to be run.
    strata: Vec<Stratum>,
    batches: Vec<Batch>,
    /// The first batch since the latest jump, and the first that has not ended.
    stretch: usize,
    ended: usize,
    next: u64,
    skipped: Tally,
    pub skipped_clocks: Cycles,
    pub skipped_workgroups: u64,
    /// Whether what was measured stands for all the rest, the workgroups in flight included.
    pub is_done: bool,
}

impl Sampler {
    pub fn new(setup: &Setup<'_>, survey: &Survey) -> Self {
        let cache = L2::lines(setup.device) as f64 * L2::line_bytes(setup.device) as f64;
        let blocks = BATCH_SHARE * cache / BLOCK_BYTES as f64;
        let events = survey.events.max(1.0);
        let wanted = match survey.blocks {
            0.0 => 0.0,
            touched => events * blocks / touched,
        };
        let wanted = wanted.clamp(*BATCH_EVENTS.start(), *BATCH_EVENTS.end());
        let generation = setup.layout.resident;
        Self {
            workgroups: setup.workgroups(),
            generation,
            size: ((wanted / events).ceil() as u64).next_multiple_of(generation),
            strata: if setup.options.exact {
                Vec::new()
            } else {
                survey.strata.clone()
            },
            batches: Vec::new(),
            stretch: 0,
            ended: 0,
            next: 0,
            skipped: Tally::default(),
            skipped_clocks: Cycles(0.0),
            skipped_workgroups: 0,
            is_done: false,
        }
    }

    pub fn next_workgroup(&self) -> Option<u64> {
        (self.next < self.workgroups).then_some(self.next)
    }

    /// Counts the next workgroup as dispatched, and gives its batch.
    pub fn take(&mut self) -> usize {
        if self.next - self.skipped_workgroups == self.batches.len() as u64 * self.size {
            self.batches.push(Batch::default());
        }
        self.next += 1;
        self.batches.len() - 1
    }

    #[inline]
    pub fn tally(&mut self, batch: usize) -> &mut Tally {
        &mut self.batches[batch].tally
    }

    /// Notes the end of a workgroup, and says how many that lets the dispatcher jump over.
    pub fn retire(&mut self, batch: usize, end: Cycles) -> u64 {
        self.batches[batch].retired += 1;
        self.batches[batch].ends += end;
        let before = (self.ended, self.skipped_workgroups);
        while (self.batches.get(self.ended)).is_some_and(|batch| batch.retired == self.size) {
            self.ended += 1;
        }
        if self.ended > before.0
            && !self.strata.is_empty()
            && self.workgroups - self.next > self.size
            && let Some((tally, pace)) = self.measure()
        {
            self.jump(&tally, pace);
        }
        self.skipped_workgroups - before.1
    }

    /// What one workgroup adds to the tally and to the time, once that is known well enough.
    fn measure(&self) -> Option<(Tally, Cycles)> {
        let stretch = self.batches.get(self.stretch..self.ended)?;
        let window = stretch.len() / 2;
        let latter = &stretch[stretch.len().checked_sub(window + 1)?..];
        let size = self.size as f64;
        let paces = (latter.windows(2)).map(|pair| (pair[1].ends - pair[0].ends) / (size * size));
        let pace = paces.clone().sum::<Cycles>() / window as f64;
        let steady = window >= 2
            && paces
                .into_iter()
                .all(|one| (one / pace - 1.0).abs() <= TOLERANCE / 2.0);
        let spent: f64 = stretch.iter().map(|batch| batch.tally.events).sum();
        let spent = spent + stretch.len() as f64 * size;
        if !(pace.0 > 0.0 && (steady || spent >= STRETCH_EVENTS)) {
            return None;
        }
        let mut tally = Tally::default();
        for batch in &latter[1..] {
            tally.add(&batch.tally, 1.0 / (window as f64 * size));
        }
        Some((tally, pace))
    }

    /// Jumps to the end of the present region, and on through those that are like the measured
    /// workgroups.
    fn jump(&mut self, measured: &Tally, pace: Cycles) {
        let passed = self
            .strata
            .partition_point(|stratum| stratum.end <= self.next);
        let mut ahead = Region::all(&self.strata[passed..])
            .collect::<Vec<_>>()
            .into_iter();
        let Some(present) = ahead.next() else {
            return;
        };
        let (end, scale) = if present.is_like(measured.events) {
            let alike = ahead.take_while(|region| region.is_like(measured.events));
            (alike.last().unwrap_or(present).end, 1.0)
        } else {
            (
                present.end,
                (present.events + 1.0) / (measured.events + 1.0),
            )
        };
        let generations = (end - self.next) / self.generation;
        self.is_done = end == self.workgroups && generations >= FAR;
        // The end of a grid is often an edge with other work, so its last batch is run.
        let generations =
            generations.min((self.workgroups - self.size - self.next) / self.generation);
        let count = if self.is_done {
            end - self.next
        } else {
            generations * self.generation
        };
        if self.is_done {
            self.give_up_batches_in_flight(measured, pace);
        }
        self.next += count;
        self.skipped_workgroups += count;
        self.skipped_clocks += pace * (count as f64 * scale);
        self.skipped.add(measured, count as f64 * scale);
        self.stretch = self.batches.len();
    }

    fn give_up_batches_in_flight(&mut self, measured: &Tally, pace: Cycles) {
        let in_flight = self.next - self.skipped_workgroups - self.ended as u64 * self.size;
        let retired: u64 = self
            .batches
            .drain(self.ended..)
            .map(|batch| batch.retired)
            .sum();
        self.skipped.add(measured, in_flight as f64);
        self.skipped_clocks += pace * (in_flight - retired) as f64;
    }

    pub fn total(&self) -> Tally {
        let mut total = self.skipped.clone();
        self.batches
            .iter()
            .for_each(|batch| total.add(&batch.tally, 1.0));
        total
    }
}
