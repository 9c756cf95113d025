//! A recorded run, with each profiler's quirks removed.

use super::Counters;
use crate::device::Card;
use crate::units::Nanoseconds;
use crate::work::{Arch, Resources};
use serde::Serialize;
use std::sync::Arc;

/// A recorded run.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Trace {
    /// The kernel dispatches, in the order of the input.
    pub dispatches: Vec<Dispatch>,
    /// What may be wrong in the recording, with its rows and cause.
    pub warnings: Vec<String>,
}

/// One recorded kernel dispatch. What the recording does not say is `None`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Dispatch {
    /// The file that it was read from.
    pub source: Arc<str>,
    /// The card that ran it.
    pub card: Arc<Card>,
    /// The profiler's label for the GPU.
    pub gpu: Option<Arc<str>>,
    /// The process or MPI rank, in a recording of several.
    pub rank: Option<Arc<str>>,
    /// The profiler's dispatch id.
    pub id: Option<u64>,
    /// The kernel's name as recorded.
    pub kernel: Option<Arc<str>>,
    /// Work-items in the launch.
    pub grid: Option<u64>,
    /// Work-items in a workgroup.
    pub workgroup: Option<u32>,
    /// Whether it is the first dispatch of its process on its GPU.
    pub first: bool,
    /// The recorded duration.
    pub measured: Option<Nanoseconds>,
    /// The recorded counters.
    pub counters: Counters,
    pub(crate) allocation: Option<Allocation>,
}

/// The register and LDS columns as a profiler writes them, which depends on the architecture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Allocation {
    pub vgprs: u32,
    /// Absent before ROCm 5.3, whose other register columns follow older rules.
    pub agprs: Option<u32>,
    pub sgprs: u32,
    pub lds_bytes: u32,
}

impl Dispatch {
    /// The registers and LDS that the dispatch held, given the architecture that ran it.
    pub fn resources(&self, arch: Arch) -> Option<Resources> {
        let recorded = self.allocation?;
        let (vgprs, agprs) = match (arch.traits().pools_registers, recorded.agprs) {
            // Both columns hold the larger of the two register files.
            (false, _) => (recorded.vgprs, 0),
            (_, Some(agprs)) => (recorded.vgprs, agprs),
            // The old column assumes half the real granule, and covers both kinds of register.
            (_, None) => {
                let total = recorded.vgprs.saturating_mul(2);
                (total.min(256), total.saturating_sub(256))
            }
        };
        let padding = if recorded.agprs.is_none() { 8 } else { 0 };
        Some(Resources {
            vgprs,
            agprs,
            // Rounding can carry the column past the 108 that a wave can hold.
            sgprs: recorded.sgprs.saturating_sub(padding).min(108),
            lds_bytes: recorded.lds_bytes,
        })
    }
}
