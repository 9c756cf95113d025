//! Which iterations of a long loop are run.

/// How many iterations of each loop are run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct LoopCut {
    /// Iterations that an outermost loop always keeps, and an inner one.
    pub outer: u64,
    pub inner: u64,
    /// The share of the other iterations that is kept.
    pub share: f64,
}

impl LoopCut {
    pub const NONE: Self = Self {
        outer: u64::MAX,
        inner: u64::MAX,
        share: 0.0,
    };

    /// `depth` is 1 for an outermost loop.
    pub fn keeps(self, iterations: u64, depth: usize) -> u64 {
        let always = iterations.min(if depth > 1 { self.inner } else { self.outer });
        always + ((iterations - always) as f64 * self.share) as u64
    }

    pub fn doubled(self) -> Self {
        Self {
            outer: self.outer.saturating_mul(2),
            inner: self.inner.saturating_mul(2),
            share: self.share * 2.0,
        }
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
