//! Which iterations of a long loop are run.

use crate::Result;
use crate::work::WaveStream;

/// Iterations in which a lane walks a 128-byte line in floats. A cut loop keeps a multiple of this
/// or a power of two, so that the share of its iterations that open a line stays the same.
pub(super) const PERIOD: u64 = 32;

/// How many iterations of each loop are run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct LoopCut {
    /// Iterations that an outermost loop always keeps, and an inner one.
    pub outer: u64,
    pub inner: u64,
    /// The share of the other iterations that is kept.
    pub share: f64,
    /// Whether each piece of a loop, within which no guard turns, is cut as a loop of its own.
    pub by_pieces: bool,
    /// A bit for each depth at which twice as many are kept.
    doubled: u64,
}

impl LoopCut {
    pub const NONE: Self = Self::new(u64::MAX, u64::MAX, false);

    pub const fn new(outer: u64, inner: u64, by_pieces: bool) -> Self {
        Self {
            outer,
            inner,
            share: 0.0,
            by_pieces,
            doubled: 0,
        }
    }

    /// `depth` is 1 for an outermost loop.
    pub fn keeps(self, iterations: u64, depth: usize) -> u64 {
        let always = iterations.min(if depth > 1 { self.inner } else { self.outer });
        if always == iterations {
            return iterations;
        }
        let wanted = always as f64 + (iterations - always) as f64 * self.share;
        let kept = match (wanted / PERIOD as f64).round() as u64 {
            0 => 1 << wanted.log2().round() as u32,
            periods => periods * PERIOD,
        };
        let doubling = self.doubled.rotate_right(depth as u32) & 1;
        iterations.min(kept << doubling)
    }

    pub fn doubled(self) -> Self {
        let doubled = u64::MAX;
        Self { doubled, ..self }
    }

    pub fn doubled_at(self, depth: u32) -> Self {
        let doubled = 1 << depth;
        Self { doubled, ..self }
    }
}

/// How a loop, or a piece of one, goes on.
#[derive(Clone, Copy)]
struct Open {
    /// Its iterations in all, those that are run, and those that have been.
    total: u64,
    kept: u64,
    run: u64,
    /// The loop's iterations that come after it.
    after: u64,
}

/// The loops that a wave is in, each known from its first iteration.
#[derive(Default)]
pub(super) struct OpenLoops(Vec<Option<Open>>);

impl OpenLoops {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn open(&mut self) {
        self.0.push(None);
    }

    pub fn close(&mut self) {
        self.0.pop();
    }

    /// The executions that one stands for here.
    #[inline]
    pub fn weight(&self) -> f32 {
        let of_loop =
            |open: &Option<Open>| open.map_or(1.0, |open| open.total as f32 / open.kept as f32);
        self.0.iter().map(of_loop).product()
    }

    /// At the top of an iteration, skips those that are left out: all but the first ones and the last.
    pub fn iterate(
        &mut self,
        stream: &mut dyn WaveStream,
        remaining: u64,
        cut: LoopCut,
    ) -> Result<()> {
        let depth = self.0.len();
        let Some(open) = self.0.last_mut() else {
            return Ok(());
        };
        open.take_if(|piece| remaining <= piece.after);
        let piece = open.get_or_insert_with(|| {
            let total = match cut.by_pieces {
                true => stream.steady().clamp(1, remaining),
                false => remaining,
            };
            Open {
                total,
                kept: cut.keeps(total, depth),
                run: 0,
                after: remaining - total,
            }
        });
        piece.run += 1;
        match remaining - piece.after - 1 {
            left_out @ 1.. if piece.run == piece.kept => stream.skip(left_out),
            _ => Ok(()),
        }
    }
}
