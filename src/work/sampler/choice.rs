//! What a plan does at the top of an iteration.

/// How an iteration differs from the one that was read before it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Transition {
    /// Whether the iterations that stand for others begin here.
    pub measures: bool,
    /// If they end here, how many times their number they stood for.
    pub measured: Option<f64>,
}

/// What to do at the top of an iteration.
#[derive(Default)]
pub(super) struct Choice {
    /// Iterations to jump over, unless the loop is left.
    pub skip: u64,
    pub leaves: bool,
    /// How many iterations the next one stands for.
    pub weight: f64,
    pub transition: Transition,
}
