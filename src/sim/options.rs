//! How to simulate.

use crate::{Error, Result};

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

    #[inline]
    pub(super) fn check_budget(self, events: f64) -> Result<()> {
        let budget = self.event_budget;
        if events <= budget as f64 {
            return Ok(());
        }
        let remedy = match self.exact {
            true => "leave out --exact, so that the steady state is extrapolated",
            false => "use the analytic engine, or a smaller launch",
        };
        Err(Error::invalid(format!(
            "the simulation needs more than its budget of {budget} events; {remedy}"
        )))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::DEFAULT
    }
}
