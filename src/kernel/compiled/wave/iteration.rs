//! The record of one iteration of a loop, from which later ones are extrapolated.

/// The most comparisons, lane by lane, in an iteration that can be extrapolated from.
pub const MAX_GAPS: usize = 1 << 16;

/// What one iteration decided.
#[derive(Default)]
pub struct IterationTrace {
    /// A hash of its branches and masks.
    pub path: u64,
    /// For each comparison: how far one side was above the other.
    pub gaps: Vec<i64>,
}

impl IterationTrace {
    pub fn decide(&mut self, decision: u64) {
        self.path = (self.path.rotate_left(23) ^ decision).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    pub fn compare(&mut self, gaps: impl IntoIterator<Item = i64>) {
        if self.gaps.len() < MAX_GAPS {
            self.gaps.extend(gaps);
        }
    }
}
