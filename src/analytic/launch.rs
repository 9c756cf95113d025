//! How a compute unit gets through its workgroups, and the first fetch of their code.
//!
//! Blind spots: only a profile tells whether a warm dispatch is its kernel's first use, and so
//! misses in the instruction cache.

use super::queueing::Rounds;
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::hardware::dispatch::{busiest_cu_workgroups, usable_slots};
use crate::units::Nanoseconds;
use crate::work::{Demand, Instructions, Launch, LaunchKind};

/// A line of the instruction cache has 64 bytes, and most instructions have 8.
const INSTRUCTIONS_PER_LINE: f64 = 8.0;

pub(super) fn rounds(launch: &Launch, occupancy: Occupancy, device: &Device) -> Rounds {
    let workgroups = busiest_cu_workgroups(launch, device);
    let usable = (usable_slots(device) / f64::from(launch.waves_per_workgroup())).max(1.0);
    let resident = workgroups
        .min(occupancy.workgroups_per_cu.into())
        .min(usable);
    let earlier = ((workgroups / resident).ceil() - 1.0) * resident * f64::from(device.chip.cus);
    Rounds {
        workgroups,
        resident,
        last_share: (1.0 - earlier / launch.workgroup_count() as f64).max(0.0),
    }
}

/// The instruction caches that a launch uses.
fn code_caches(launch: &Launch, device: &Device) -> f64 {
    let caches = device.chip.cus.div_ceil(device.cu.per_code_cache.max(1));
    launch.workgroup_count().min(caches.into()) as f64
}

/// Time for which the first waves wait while the instruction caches take `misses` in all.
pub(super) fn code_wait(
    misses: f64,
    launch: &Launch,
    kind: LaunchKind,
    device: &Device,
) -> Nanoseconds {
    // Every cold dispatch has a first miss, which is part of its overhead.
    let counted = f64::from(u8::from(kind == LaunchKind::Cold));
    device.launch.code_miss * (misses / code_caches(launch, device) - counted).max(0.0)
}

/// L2 requests for the code and the arguments, where a dispatch finds all caches empty.
pub(super) fn refill_requests(demand: &Demand, device: &Device) -> f64 {
    let issued = demand
        .instructions
        .as_deref()
        .map_or(0.0, Instructions::total);
    let code =
        (issued / demand.launch.waves()).min(device.empirical.unlooped) / INSTRUCTIONS_PER_LINE;
    (code.ceil() + 1.0) * code_caches(&demand.launch, device)
}
