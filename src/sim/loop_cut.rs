//! Which iterations of a long loop are run.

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
    /// A bit for each depth at which twice as many are kept.
    doubled: u64,
}

impl LoopCut {
    pub const NONE: Self = Self::new(u64::MAX, u64::MAX);

    pub const fn new(outer: u64, inner: u64) -> Self {
        Self {
            outer,
            inner,
            share: 0.0,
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

/// For each loop that a wave is in, the iterations that it has still to run, once they are known.
#[derive(Default)]
pub(super) struct OpenLoops(Vec<Option<u64>>);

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

    /// How many iterations to leave out here. A cut loop runs its first ones and its last.
    pub fn iterate(&mut self, remaining: u64, cut: LoopCut) -> u64 {
        let depth = self.0.len();
        let Some(open) = self.0.last_mut() else {
            return 0;
        };
        let left = open.unwrap_or_else(|| cut.keeps(remaining, depth));
        *open = Some(left.saturating_sub(1));
        if left == 1 { remaining - 1 } else { 0 }
    }
}
