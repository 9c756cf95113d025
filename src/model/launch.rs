//! Starting a dispatch: its fixed cost, the dispatcher's rate, and the first fetch of its code.
//!
//! One dispatcher hands out workgroups, and each shader engine starts waves, more slowly if they
//! need ids along several axes. Workgroups go to the compute units in turn, so the busiest gets the
//! count rounded up.
//!
//! Blind spots: the fixed cost depends on the host, which holds the kernel's arguments; only a profile
//! tells whether a warm dispatch is its kernel's first use, and so misses in the instruction cache.

use super::Occupancy;
use super::queueing::Rounds;
use crate::device::Device;
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Demand, Instructions, Launch, LaunchKind};

const INSTRUCTIONS_PER_LINE: f64 = 8.0;
/// A wave that runs more instructions than this is taken to repeat them.
const LONGEST_UNLOOPED: f64 = 512.0;

pub(super) fn rounds(launch: &Launch, occupancy: Occupancy, device: &Device) -> Rounds {
    let workgroups = launch.workgroup_count().div_ceil(device.chip.cus.into()) as f64;
    let slots = f64::from(device.cu.simds * device.cu.wave_slots) * device.cu.usable_slots;
    let usable = (slots / f64::from(launch.waves_per_workgroup())).max(1.0);
    Rounds {
        workgroups,
        resident: workgroups
            .min(occupancy.workgroups_per_cu.into())
            .min(usable),
    }
}

/// Clocks between the waves that one shader engine starts.
pub(crate) fn wave_interval(launch: &Launch, device: &Device) -> Cycles {
    let is_used = |&axis: &usize| launch.workgroups[axis] > 1 || launch.workgroup[axis] > 1;
    let further_axes = (1..3).filter(is_used).count();
    device.launch.wave_interval + device.launch.axis_interval * further_axes as f64
}

/// Clocks that it takes to start every wave.
pub(crate) fn dispatch_busy(launch: &Launch, device: &Device) -> Cycles {
    let per_engine = launch.waves() / f64::from(device.chip.shader_engines);
    (device.launch.workgroup_interval * launch.workgroup_count() as f64)
        .max(wave_interval(launch, device) * per_engine)
}

/// As [`dispatch_busy`]. A profile gives the grid as one number, and a partial one has too little
/// else to go by for its axes not to matter.
pub(super) fn likely_dispatch_busy(demand: &Demand, device: &Device) -> Cycles {
    let launch = &demand.launch;
    let unseen = device.profile.unseen_axes * f64::from(u8::from(demand.is_partial()));
    let interval = wave_interval(launch, device) + device.launch.axis_interval * unseen;
    let per_engine = launch.waves() / f64::from(device.chip.shader_engines);
    dispatch_busy(launch, device).max(interval * per_engine)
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
        .as_ref()
        .map_or(0.0, Instructions::total);
    let code = (issued / demand.launch.waves()).min(LONGEST_UNLOOPED) / INSTRUCTIONS_PER_LINE;
    (code.ceil() + 1.0) * code_caches(&demand.launch, device)
}

/// The duration of a dispatch whose waves take `running`.
pub(crate) fn with_overhead(
    running: Nanoseconds,
    kind: LaunchKind,
    device: &Device,
) -> Nanoseconds {
    let launch = &device.launch;
    match kind {
        LaunchKind::Cold => running + launch.warm + launch.cold_extra,
        LaunchKind::Warm => running + launch.warm,
        LaunchKind::Queued => (running + launch.queued).max(launch.queue_interval),
    }
}
