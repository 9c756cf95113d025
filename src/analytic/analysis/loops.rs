//! Chooses the iterations that stand for a loop.
//!
//! A loop is taken in [`Pieces`], within each of which no guard turns. A long piece runs its first and
//! last iterations and a stretch from its middle. The first half of that stretch warms the caches;
//! the second stands for all the iterations left out. Where all iterations are alike, the second one
//! stands for the rest. Nested loops multiply those stretches, so a wave that has spent its effort
//! lets one iteration stand for all that are left of each loop.
//!
//! Blind spot: reuse between iterations further apart than the stretch.

use crate::Result;
use crate::work::WaveStream;
use crate::work::sampler::pieces::{Entry, Pieces};
use std::ops::Range;

/// Accesses that each half of a sampled stretch aims for.
const STRETCH_ACCESSES: u64 = 512;
/// Iterations in each half: enough for a lane to walk a 128-byte line in floats.
const STRETCH_ITERATIONS: Range<u64> = 2..32;
/// Accesses that are read of a loop before some of its pieces stand for others.
const PIECES_ACCESSES: u64 = 1024;

/// What to do at the top of an iteration.
#[derive(Default)]
pub(super) struct Choice {
    /// Iterations to jump over, unless the loop is left.
    pub skip: u64,
    pub leaves: bool,
    /// Whether the iterations that stand for others begin here.
    pub measures: bool,
    /// If they end here, how many times their number they stood for.
    pub measured: Option<f64>,
}

/// The sampling of one open loop.
#[derive(Default)]
pub(super) struct Sampling {
    /// How many iterations the present one stands for.
    pub weight: f64,
    /// How many of the loop's iterations none has stood for yet.
    owed: Option<f64>,
    pieces: Pieces,
    /// The iterations begun in the present piece, and the effort as it and the loop began.
    begun: u64,
    effort_at_start: u64,
    effort_at_loop: Option<u64>,
    /// The length of each half of the stretch, and the weight of the second.
    stretch: Option<(u64, f64)>,
    is_measuring: bool,
}

impl Sampling {
    /// `effort` counts the accesses read so far.
    pub fn choose(
        &mut self,
        stream: &mut dyn WaveStream,
        remaining: u64,
        effort: u64,
    ) -> Result<Choice> {
        let has_enough = effort - *self.effort_at_loop.get_or_insert(effort) >= PIECES_ACCESSES;
        let mut choice = Choice::default();
        match self.pieces.enter(stream, remaining, has_enough)? {
            Entry::Within => {}
            Entry::Starts { stands_in } => {
                (self.begun, self.stretch, self.weight) = (0, None, self.pieces.weight);
                (self.effort_at_start, choice.measures) = (effort, stands_in);
            }
            Entry::Past => {
                (choice.leaves, choice.measured) = (true, Some(self.pieces.weight));
                return Ok(choice);
            }
        }
        self.begun += 1;
        let left = self.pieces.left;
        match (self.begun, self.stretch) {
            (2, _) if left > 1 && stream.repeats_exactly() => {
                (self.weight, self.is_measuring) = (left as f64, true);
                choice.measures = true;
            }
            (3, None) if self.is_measuring => {
                (choice.leaves, choice.measured) = (true, Some(self.weight));
                return Ok(choice);
            }
            (2, _) => {
                let length = (STRETCH_ACCESSES / (effort - self.effort_at_start).max(1))
                    .clamp(STRETCH_ITERATIONS.start, STRETCH_ITERATIONS.end);
                let length = 1 << length.ilog2();
                if left > 3 * length {
                    self.stretch = Some((length, (left - 1 - length) as f64 / length as f64));
                    choice.skip = (left - 3 * length) / 2;
                }
            }
            (begun, Some((length, weight))) if begun == 2 + length => {
                self.weight = weight * self.pieces.weight;
                (self.is_measuring, choice.measures) = (true, true);
            }
            (begun, Some((length, weight))) if begun == 2 + 2 * length => {
                (self.weight, self.is_measuring) = (self.pieces.weight, false);
                (choice.measured, choice.skip) = (Some(weight), left - 1);
            }
            _ => {}
        }
        *self.owed.get_or_insert(remaining as f64) -= self.weight;
        Ok(choice)
    }

    /// Lets the middle one of the remaining iterations stand for all that are owed, and then leaves.
    pub fn hurry(&mut self, remaining: u64) -> Choice {
        let measured =
            std::mem::take(&mut self.is_measuring).then_some(self.weight / self.pieces.weight);
        self.weight = self.owed.replace(0.0).unwrap_or(remaining as f64);
        Choice {
            skip: (remaining - 1) / 2,
            leaves: self.weight < 0.5,
            measures: false,
            measured,
        }
    }
}
