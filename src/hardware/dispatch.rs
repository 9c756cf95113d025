//! The dispatcher: how fast it starts waves, where it puts them, and a dispatch's fixed cost.
//!
//! One dispatcher hands out workgroups, and each shader engine starts waves, more slowly if they
//! need ids along several axes. Workgroups go to the XCDs in turn, and there to the compute units.
//!
//! Blind spots: the fixed cost depends on the host, which holds the kernel's arguments.

use crate::device::Device;
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Launch, LaunchKind};

/// The workgroups that the busiest compute unit runs.
pub(crate) fn busiest_cu_workgroups(launch: &Launch, device: &Device) -> f64 {
    launch.workgroup_count().div_ceil(device.chip.cus.into()) as f64
}

/// The XCDs that get a workgroup.
pub(crate) fn xcds_in_use(launch: &Launch, device: &Device) -> u64 {
    launch.workgroup_count().clamp(1, device.chip.dies.into())
}

/// The wave slots of a compute unit that the dispatcher keeps filled at best.
pub(crate) fn usable_slots(device: &Device) -> f64 {
    f64::from(device.cu.simds * device.cu.wave_slots) * device.cu.usable_slots
}

/// Clocks between the waves that one shader engine starts.
pub(crate) fn wave_interval(launch: &Launch, device: &Device) -> Cycles {
    let is_used = |&axis: &usize| launch.workgroups[axis] > 1 || launch.workgroup[axis] > 1;
    let further_axes = (1..3).filter(is_used).count();
    device.launch.wave_interval + device.launch.axis_interval * further_axes as f64
}

/// Clocks that it takes to start every wave, if the grid has `unseen_axes` beyond its own.
pub(crate) fn dispatch_busy(launch: &Launch, unseen_axes: f64, device: &Device) -> Cycles {
    let interval = wave_interval(launch, device) + device.launch.axis_interval * unseen_axes;
    let per_engine = launch.waves() / f64::from(device.chip.shader_engines);
    (device.launch.workgroup_interval * launch.workgroup_count() as f64).max(interval * per_engine)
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
