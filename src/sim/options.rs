//! How to simulate.

/// The events after which a simulation that may extrapolate stops, and scales up what it has run.
pub(super) const WORK_BUDGET: u64 = 24_000_000;
/// The events that it plans for in an uneven launch, of which it runs every workgroup if it can.
pub(super) const UNEVEN_BUDGET: u64 = 40_000_000;
/// Steps of a wave stream that cost as much as one event.
pub(super) const STEPS_PER_EVENT: u64 = 4;
/// The steps after which either stops.
pub(super) const STEP_BUDGET: u64 = WORK_BUDGET * STEPS_PER_EVENT;
/// A run may take this many times what was planned for it.
pub(super) const OVERRUN: f64 = 1.2;

/// How to simulate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Run every workgroup and every iteration, and extrapolate nothing.
    pub exact: bool,
    /// Keep a [`Timeline`](crate::prediction::Timeline).
    pub timeline: bool,
    /// The most events in a run. An event is a step of a wave, or a 64-byte block that it touches.
    pub event_budget: u64,
}

impl Options {
    pub(super) const DEFAULT: Self = Self {
        exact: false,
        timeline: false,
        event_budget: 2_000_000_000,
    };

    /// The same options, with or without extrapolation.
    #[must_use]
    pub fn exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// The same options, with or without a timeline.
    #[must_use]
    pub fn timeline(self, timeline: bool) -> Self {
        Self { timeline, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::DEFAULT
    }
}
