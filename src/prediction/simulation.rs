//! What only a simulation can tell of a launch.

use super::{Stall, Stalls};
use crate::units::{Bytes, Cycles, Megahertz};
use serde::Serialize;

/// What the simulator tells beyond time and counters.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Simulation {
    /// Where the waves' time went.
    pub stalls: Stalls,
    /// Resident waves on a compute unit that has any, as a mean over time.
    pub mean_waves_per_cu: f64,
    /// The events that were run.
    pub events: u64,
    /// Whether workgroups or iterations were left out, and the steady state stands for them.
    pub extrapolated: bool,
    /// The events that were run, over those of the whole launch.
    pub simulated_share: f64,
    /// What happened when, if that was asked for.
    #[serde(skip)]
    pub timeline: Option<Timeline>,
}

/// A stretch of time in one wave slot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Span {
    pub cu: usize,
    pub slot: usize,
    pub start: Cycles,
    pub end: Cycles,
}

/// The device at one moment. All but the waves count from the start of the launch.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sample {
    pub at: Cycles,
    pub waves_per_cu: f64,
    pub moved: Bytes,
    /// For each channel, the clocks that requests have waited for the L2 and for memory.
    pub queued: Vec<[Cycles; 2]>,
}

/// What happened when in a simulated launch.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    pub(crate) clock: Megahertz,
    /// Each wave's lifetime, its workgroup and its number there.
    pub(crate) waves: Vec<(Span, u64, usize)>,
    pub(crate) waves_left_out: u64,
    pub(crate) stalls: Vec<(Span, Stall)>,
    pub(crate) samples: Vec<Sample>,
    /// When the dispatcher jumped, and over how many workgroups.
    pub(crate) jumps: Vec<(Cycles, u64)>,
}
