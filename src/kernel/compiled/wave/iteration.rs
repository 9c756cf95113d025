//! The record of one iteration of a loop, from which later ones are extrapolated.

use crate::hash::combine;

/// The most comparisons, lane by lane, in an iteration that can be extrapolated from.
pub const MAX_GAPS: usize = 1 << 16;

/// What one iteration decided.
#[derive(Default)]
pub struct IterationTrace {
    /// A hash of its branches and masks.
    pub path: u64,
    /// For each comparison: how far one side was above the other.
    pub slacks: Vec<i64>,
}

impl IterationTrace {
    pub fn decide(&mut self, decision: u64) {
        self.path = combine(self.path, decision);
    }

    pub fn compare(&mut self, slacks: impl IntoIterator<Item = i64>) {
        if self.slacks.len() < MAX_GAPS {
            self.slacks.extend(slacks);
        }
    }
}
