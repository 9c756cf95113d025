//! A recorded run, with each profiler's quirks removed.

use super::Counters;
use super::operators::OperatorCall;
use crate::device::{Card, Device};
use crate::units::Nanoseconds;
use crate::work::{ADDRESSABLE_SGPRS, Arch, Resources};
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
    /// How many of a folder's files may hold dispatches, and could not be read.
    pub(crate) unread_files: usize,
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
    pub(crate) launch_lds: Option<LaunchLds>,
    /// In a trace of PyTorch's.
    pub(crate) call: Option<Arc<OperatorCall>>,
    /// If that call launched several kernels, their mean time.
    pub(crate) call_mean: Option<Nanoseconds>,
}

/// The bytes of LDS that a launch asked for, where the recording has no registers to go with them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LaunchLds {
    Whole(u32),
    Dynamic(u32),
}

impl LaunchLds {
    pub fn whole(self) -> Option<u32> {
        match self {
            Self::Whole(bytes) => Some(bytes),
            Self::Dynamic(_) => None,
        }
    }

    pub fn dynamic(self) -> Option<u32> {
        match self {
            Self::Dynamic(bytes) => Some(bytes),
            Self::Whole(_) => None,
        }
    }
}

/// The register and LDS columns as a profiler writes them, which depends on the architecture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Allocation {
    pub vgprs: u32,
    /// Absent before ROCm 5.3, whose other register columns follow older rules, and where omitted.
    pub agprs: Option<u32>,
    pub sgprs: u32,
    pub lds_bytes: u32,
    /// What rocprofv3 leaves out: the first in its early releases, the second from its CSV files.
    #[serde(skip)]
    pub omits_agprs: bool,
    #[serde(skip)]
    pub omits_dynamic_lds: bool,
    /// Whether the recording's register columns cannot be those of a profiler that knows of a pooled file.
    #[serde(skip)]
    pub ignores_pool: bool,
}

impl Allocation {
    /// Whether it follows the rules from before ROCm 5.3.
    pub fn is_old(self) -> bool {
        self.agprs.is_none() && !self.omits_agprs
    }

    /// Sets [`Self::ignores_pool`] throughout a recording. A pool is granted in eights, so one launch
    /// with an odd four and no AGPRs gives the profiler away.
    pub fn mark_ignored_pool(dispatches: &mut [Dispatch]) {
        let all = || dispatches.iter().filter_map(|own| own.allocation);
        let is_ignored = all().any(|own| own.agprs == Some(0) && own.vgprs % 8 == 4)
            && all().all(|own| own.agprs.unwrap_or(0) == 0);
        for allocation in dispatches.iter_mut().flat_map(|own| &mut own.allocation) {
            allocation.ignores_pool = is_ignored;
        }
    }
}

impl Dispatch {
    /// The operator that launched it, such as `aten::addmm`, in a PyTorch trace that records shapes.
    pub fn operator(&self) -> Option<&str> {
        Some(&*self.call.as_ref()?.name).filter(|name| !name.is_empty())
    }

    pub(crate) fn has_shapes(&self) -> bool {
        (self.call.as_ref()).is_some_and(|call| call.operation.is_some())
    }

    /// Takes over what another recording of it says of its registers and LDS, and this one does not.
    pub(super) fn complete_allocation(&mut self, other: &Self) {
        self.launch_lds = self.launch_lds.or(other.launch_lds);
        self.allocation = self.allocation.or(other.allocation);
        if let (Some(own), Some(other)) = (&mut self.allocation, other.allocation) {
            if own.omits_agprs && other.agprs.is_some() {
                (own.agprs, own.omits_agprs) = (other.agprs, false);
            }
            if own.omits_dynamic_lds && !other.omits_dynamic_lds {
                (own.lds_bytes, own.omits_dynamic_lds) = (other.lds_bytes, false);
            }
        }
        self.settle_lds();
    }

    /// Puts the launch's LDS with the registers, once there are both.
    pub(super) fn settle_lds(&mut self) {
        if let Some(held) = &mut self.allocation
            && let Some(asked) = self.launch_lds.take()
            && std::mem::take(&mut held.omits_dynamic_lds)
        {
            held.lds_bytes = match asked {
                LaunchLds::Whole(bytes) => bytes.max(held.lds_bytes),
                LaunchLds::Dynamic(bytes) => bytes.saturating_add(held.lds_bytes),
            };
        }
    }

    /// Its LDS, as far as the recording has it.
    pub(crate) fn lds(&self) -> Option<LaunchLds> {
        let held = self.allocation.map(|held| LaunchLds::Whole(held.lds_bytes));
        held.or(self.launch_lds)
    }

    /// Whether it has fewer workgroups than a device has compute units.
    pub(crate) fn leaves_idle(&self, device: &Device) -> bool {
        let sizes = self.grid.zip(self.workgroup);
        sizes.is_some_and(|(grid, size)| grid.div_ceil(size.into()) < device.chip.cus.into())
    }

    /// The registers and LDS that the dispatch held, given the architecture that ran it.
    pub fn resources(&self, arch: Arch) -> Option<Resources> {
        let recorded = self.allocation?;
        let is_halved = recorded.is_old() || recorded.ignores_pool && arch.traits().may_halve_vgprs;
        let (vgprs, agprs) = match (arch.traits().pools_registers, recorded.agprs) {
            // Both columns hold the larger of the two register files.
            (false, _) => (recorded.vgprs, 0),
            (_, agprs) if !is_halved => (recorded.vgprs, agprs.unwrap_or(0)),
            // Such a column assumes half the real granule, and covers both kinds of register.
            _ => {
                let total = recorded.vgprs.saturating_mul(2);
                (total.min(256), total.saturating_sub(256))
            }
        };
        let padding = if recorded.is_old() { 8 } else { 0 };
        Some(Resources {
            vgprs,
            agprs,
            // Rounding can carry the column past what a wave can hold.
            sgprs: recorded
                .sgprs
                .saturating_sub(padding)
                .min(ADDRESSABLE_SGPRS),
            lds_bytes: recorded.lds_bytes,
        })
    }
}
