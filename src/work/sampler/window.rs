//! Thins a loop to one window of consecutive iterations in each of its [`Pieces`].
//!
//! The window's first iterations warm the caches and stand for themselves, and the others stand for
//! the rest of the piece. It lies at the piece's start, so that waves of any trip count still share
//! lines. A loop around others has it in the middle, since their trip counts may follow its counter.
//! Inner loops are thinned only by what the outer ones could not save.

use super::choice::Choice;
use super::pieces::{Entry, PERIODS, Pieces};
use super::stretch::ITERATIONS;
use crate::Result;
use crate::work::WaveStream;

/// The shortest window of an outermost loop, and of an inner one.
const SHORTEST: [u64; 2] = [5, 2];
/// A piece is whole unless one iteration in so many can be left out.
const SAVING: u64 = 4;
/// One iteration in so many of a window warms up.
const WARM_UP: u64 = 16;

#[derive(Default)]
pub(super) struct Window {
    pieces: Pieces,
    /// The iterations of the present piece: those begun, those that warm up, and all that are read.
    begun: u64,
    warm_up: u64,
    length: u64,
    /// The factor by which the loops within are thinned, and whether there have been any.
    pub inner_factor: f64,
    pub has_inner_loops: bool,
}

impl Window {
    /// For a loop that is to shrink by `factor`, and of which so many iterations have been `read`.
    pub fn choose(
        &mut self,
        stream: &mut (impl WaveStream + ?Sized),
        mut remaining: u64,
        (factor, is_inner): (f64, bool),
        read: u64,
    ) -> Result<Choice> {
        let mut choice = Choice {
            weight: 1.0,
            ..Choice::default()
        };
        if factor <= 1.0 {
            return Ok(choice);
        }
        self.pieces.keeps_phase = true;
        // As many again will stand for the other periods.
        let has_enough = 2.0 * read as f64 * factor >= self.pieces.total as f64;
        let mut entry = self.pieces.enter(stream, remaining, has_enough)?;
        if entry == Entry::Within && self.begun == self.length {
            remaining -= self.pieces.left;
            entry = Entry::Past;
            if remaining > 0 {
                stream.skip(self.pieces.left)?;
                entry = self.pieces.enter(stream, remaining, has_enough)?;
            }
        }
        match entry {
            Entry::Within => {}
            Entry::Starts { .. } => self.open(factor, SHORTEST[usize::from(is_inner)]),
            Entry::Past => choice.leaves = true,
        }
        let (piece, measured) = (self.pieces.length, self.length - self.warm_up);
        choice.weight = self.pieces.weight;
        if self.begun >= self.warm_up {
            choice.weight *= (piece - self.warm_up) as f64 / measured as f64;
        }
        if self.begun == self.warm_up && self.has_inner_loops {
            choice.skip = (piece - self.length) / 2;
        }
        self.begun += 1;
        Ok(choice)
    }

    fn open(&mut self, factor: f64, shortest: u64) {
        let piece = self.pieces.length;
        // Of many short pieces only some periods are read, so those can stay as they are.
        let share = (3 * PERIODS) as f64 * piece as f64 / self.pieces.total as f64;
        let factor = (factor * share.min(1.0)).max(1.0);
        let wanted = ((piece as f64 / factor).round() as u64).max(shortest);
        self.length = if wanted + piece / SAVING > piece {
            piece
        } else {
            wanted
        };
        // Whole walks of a line keep the share of the iterations that miss.
        let (period, most) = (ITERATIONS[1], self.length - self.length.div_ceil(WARM_UP));
        let measured = match self.length > period {
            true => (most / period).max(1) * period,
            false => most.max(1),
        };
        (self.begun, self.warm_up) = (0, self.length - measured);
        self.inner_factor = factor * self.length as f64 / piece as f64;
    }
}
