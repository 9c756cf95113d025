//! What the iterations that a cut loop leaves out would have evicted.
//!
//! A cut loop may fit the L2 where the whole one does not. So each miss counts for as many as its
//! iteration stands for, and a line is gone once about the L2's size has been counted since its last
//! touch. That holds only for a line that was last touched before the wave began: nearer reuse is
//! as far apart in the cut loop as in the whole one.

use crate::hash::draw;

/// A set fills sooner or later than the mean by up to this share.
const SCATTER: f64 = 0.4;
const STEPS: u64 = 256;

/// The access that is being served.
#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Visitor {
    /// The executions that it stands for.
    pub weight: f64,
    /// [`Ageing::missed`] as its wave began.
    pub since: f64,
}

pub(in crate::sim) struct Ageing {
    /// The misses that the whole loops would have made so far.
    pub missed: f64,
    pub visitor: Visitor,
    /// For each place in the L2, `missed` at its last touch.
    touched: Vec<f64>,
    /// The lines of the dies that are in use, and how far a set strays from its share of them.
    lines: f64,
    scatter: f64,
}

impl Ageing {
    pub fn new(lines: usize, in_use: f64, evenness: f64) -> Self {
        Self {
            lines: lines as f64 * in_use,
            scatter: SCATTER * (1.0 - evenness),
            missed: 0.0,
            visitor: Visitor::default(),
            touched: vec![0.0; lines],
        }
    }

    /// Notes a touch of a line, and says whether it is one that the tags hold and that would be there.
    #[inline]
    pub(super) fn keeps(&mut self, set: usize, place: usize, is_held: bool) -> bool {
        let luck = 2.0 * draw(set as u64, STEPS) as f64 / STEPS as f64 - 1.0;
        let lasts = self.lines * (1.0 + self.scatter * luck);
        let touched = self.touched[place];
        let is_kept = is_held && (touched >= self.visitor.since || self.missed - touched < lasts);
        if !is_kept {
            self.missed += self.visitor.weight;
        }
        self.touched[place] = self.missed;
        is_kept
    }
}
