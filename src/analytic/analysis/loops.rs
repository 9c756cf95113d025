//! Chooses the iterations that stand for a loop.
//!
//! A loop is taken in pieces, within each of which no guard turns. A long piece runs its first and
//! last iterations and a stretch from its middle. The first half of that stretch warms the caches;
//! the second stands for all the iterations left out. Nested loops multiply those stretches, so a
//! wave that has spent its effort lets one iteration stand for all that are left of each loop.
//!
//! Blind spots: reuse between iterations further apart than the stretch, and a guard that comes and
//! goes with a longer period than that.

use std::ops::Range;

/// Accesses that each half of a sampled stretch aims for.
const STRETCH_ACCESSES: u64 = 512;
/// Iterations in each half: enough for a lane to walk a 128-byte line in floats.
const STRETCH_ITERATIONS: Range<u64> = 2..32;
/// The most pieces of one loop. The last takes all that is left.
const MAX_PIECES: u32 = 6;

/// What to do at the top of an iteration.
#[derive(Default)]
pub(super) struct Choice {
    /// Iterations to jump over; all that remain, to leave the loop.
    pub skip: u64,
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
    pieces: u32,
    /// The iterations that come after the present piece, and those begun in it.
    after_piece: u64,
    begun: u64,
    effort_at_start: u64,
    /// The length of each half of the stretch, and the weight of the second.
    stretch: Option<(u64, f64)>,
    is_measuring: bool,
}

impl Sampling {
    /// `effort` counts the accesses read so far. `steady` gives the length of a piece that starts here.
    pub fn choose(&mut self, remaining: u64, effort: u64, steady: impl FnOnce() -> u64) -> Choice {
        if self.pieces == 0 || remaining <= self.after_piece {
            self.pieces += 1;
            self.after_piece = match self.pieces {
                MAX_PIECES.. => 0,
                _ => remaining.saturating_sub(steady().max(1)),
            };
            (self.begun, self.stretch, self.weight) = (0, None, 1.0);
            self.effort_at_start = effort;
        }
        self.begun += 1;
        let (left, mut choice) = (remaining - self.after_piece, Choice::default());
        match (self.begun, self.stretch) {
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
                (self.weight, self.is_measuring, choice.measures) = (weight, true, true);
            }
            (begun, Some((length, weight))) if begun == 2 + 2 * length => {
                (self.weight, self.is_measuring) = (1.0, false);
                (choice.measured, choice.skip) = (Some(weight), left - 1);
            }
            _ => {}
        }
        *self.owed.get_or_insert(remaining as f64) -= self.weight;
        choice
    }

    /// Lets the middle one of the remaining iterations stand for all that are owed, and then leaves.
    pub fn hurry(&mut self, remaining: u64) -> Choice {
        let measured = std::mem::take(&mut self.is_measuring).then_some(self.weight);
        self.weight = self.owed.replace(0.0).unwrap_or(remaining as f64);
        Choice {
            skip: if self.weight < 0.5 {
                remaining
            } else {
                (remaining - 1) / 2
            },
            measures: false,
            measured,
        }
    }
}
