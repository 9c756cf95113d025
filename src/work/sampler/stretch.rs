//! Chooses the iterations that stand for a loop.
//!
//! A loop is taken in [`Pieces`], within each of which no branch flips. A long piece runs its first
//! and last iterations and a stretch from its middle. The first half of that stretch warms the caches;
//! the second stands for all the iterations left out. Where all iterations are alike, the second one
//! stands for the rest.

use super::choice::{Choice, Transition};
use super::pieces::{Entry, Pieces};
use crate::Result;
use crate::work::WaveStream;

/// Other operations that cost as much to read as one access.
pub(super) const OPERATIONS_PER_ACCESS: u64 = 16;
/// The iterations in each half of a stretch: at most enough for a lane to walk a 128-byte line in floats.
pub(super) const ITERATIONS: [u64; 2] = [2, 32];
/// The iterations in which such a lane passes through four sets.
pub(crate) const LAP: u64 = 4 * ITERATIONS[1];

/// The sampling of one open loop.
#[derive(Default)]
pub(super) struct Stretch {
    /// How many iterations the present one stands for.
    weight: f64,
    pieces: Pieces,
    /// The iterations begun in the present piece, and the accesses read as it and the loop began.
    begun: u64,
    read_at_piece: u64,
    read_at_loop: Option<u64>,
    /// The length of each half of the stretch, and the weight of the second.
    halves: Option<(u64, f64)>,
    is_measuring: bool,
}

impl Stretch {
    /// Each half aims for so many `accesses`, and `read` counts those read so far.
    pub fn choose(
        &mut self,
        stream: &mut (impl WaveStream + ?Sized),
        remaining: u64,
        accesses: u64,
        read: u64,
    ) -> Result<Choice> {
        let has_enough = read - *self.read_at_loop.get_or_insert(read) >= 2 * accesses;
        let mut choice = Choice::default();
        let Transition { measures, measured } = &mut choice.transition;
        match self.pieces.enter(stream, remaining, has_enough)? {
            Entry::Within => {}
            Entry::Starts { stands_in } => {
                (self.begun, self.halves, self.weight) = (0, None, self.pieces.weight);
                (self.read_at_piece, *measures) = (read, stands_in);
            }
            Entry::Past => {
                (choice.leaves, *measured) = (true, Some(self.pieces.weight));
                return Ok(choice);
            }
        }
        self.begun += 1;
        let left = self.pieces.left;
        match (self.begun, self.halves) {
            (2, _) if left > 1 && stream.repeats_exactly() => {
                (self.weight, self.is_measuring, *measures) = (left as f64, true, true);
            }
            (3, None) if self.is_measuring => {
                (choice.leaves, *measured) = (true, Some(self.weight));
                return Ok(choice);
            }
            (2, _) => {
                let affordable = accesses / (read - self.read_at_piece).max(1);
                let length = 1 << affordable.clamp(ITERATIONS[0], ITERATIONS[1]).ilog2();
                if left > 3 * length {
                    self.halves = Some((length, (left - 1 - length) as f64 / length as f64));
                    // Waves whose loops differ in length then stay at one place in the L1's sets.
                    let unit = if length == ITERATIONS[1] { LAP } else { 1 };
                    choice.skip = (left - 3 * length + unit - 1) / (2 * unit) * unit;
                }
            }
            (begun, Some((length, weight))) if begun == 2 + length => {
                self.weight = weight * self.pieces.weight;
                (self.is_measuring, *measures) = (true, true);
            }
            (begun, Some((length, weight))) if begun == 2 + 2 * length => {
                (self.weight, self.is_measuring) = (self.pieces.weight, false);
                (*measured, choice.skip) = (Some(weight), left - 1);
            }
            _ => {}
        }
        choice.weight = self.weight;
        Ok(choice)
    }

    /// Ends a measurement that a truncation cuts short.
    pub fn abandon(&mut self) -> Transition {
        let was_measuring = std::mem::take(&mut self.is_measuring);
        Transition {
            measures: false,
            measured: was_measuring.then_some(self.weight / self.pieces.weight),
        }
    }
}
