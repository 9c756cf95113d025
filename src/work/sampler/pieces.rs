//! Takes a loop in pieces, within each of which no branch flips.
//!
//! A guard that keeps coming and going gives too many pieces to read. Those read first then show how
//! many iterations make whole periods, and as many from the middle of the rest stand for all of it.

use crate::Result;
use crate::work::WaveStream;

/// This many pieces are whole periods, if a period has 2, 3, 4 or 6.
pub(crate) const PERIODS: usize = 12;
/// The fewest pieces that are read before any stand for others.
const FEWEST: usize = 2 * PERIODS;

/// What an iteration is to its loop's pieces.
#[derive(PartialEq)]
pub(crate) enum Entry {
    Within,
    /// It starts a piece, which may be the first of those that stand for others.
    Starts {
        stands_in: bool,
    },
    /// Those have ended, so the loop is to be left.
    Past,
}

pub(crate) struct Pieces {
    /// How many iterations each of the present piece's stands for.
    pub weight: f64,
    /// The present piece's iterations, and those of them that remain.
    pub length: u64,
    pub left: u64,
    /// The loop's iterations, once it has begun.
    pub total: u64,
    /// Whether a jump leaves the phase as it is, as waves need that meet at barriers.
    pub keeps_phase: bool,
    count: usize,
    first_length: u64,
    /// The iterations that come after the present piece, and after the last one that will be read.
    after_piece: u64,
    after_all: Option<u64>,
}

impl Default for Pieces {
    fn default() -> Self {
        Self {
            weight: 1.0,
            length: 0,
            left: 0,
            total: 0,
            keeps_phase: false,
            count: 0,
            first_length: 0,
            after_piece: u64::MAX,
            after_all: None,
        }
    }
}

impl Pieces {
    /// At the top of an iteration, which it may move on to a later one. No piece stands for others
    /// until `has_enough` has been read.
    pub fn enter(
        &mut self,
        stream: &mut (impl WaveStream + ?Sized),
        mut remaining: u64,
        has_enough: bool,
    ) -> Result<Entry> {
        if remaining > self.after_piece {
            self.left = remaining - self.after_piece;
            return Ok(Entry::Within);
        }
        if self.after_all.is_some_and(|after| remaining <= after) {
            return Ok(Entry::Past);
        }
        self.total = self.total.max(remaining);
        let done = self.total - remaining;
        if self.count == 1 {
            self.first_length = done;
        }
        // The first piece may be the tail of a period, so it is not counted.
        let periods = done - self.first_length;
        let stands_in = has_enough
            && self.after_all.is_none()
            && self.count > FEWEST
            && self.count % PERIODS == 1
            && remaining / 4 > periods;
        if stands_in {
            self.weight = remaining as f64 / periods as f64;
            // At a multiple of its length, the stretch has the same phase in every wave.
            let from = if self.keeps_phase { 0 } else { done };
            let skip = (from + remaining / 2) / periods * periods - from;
            stream.skip(skip)?;
            remaining -= skip;
            self.after_all = Some(remaining - periods);
        }
        self.count += 1;
        self.length = (stream.steady()).clamp(1, remaining - self.after_all.unwrap_or(0));
        (self.left, self.after_piece) = (self.length, remaining - self.length);
        Ok(Entry::Starts { stands_in })
    }
}
