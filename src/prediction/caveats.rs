//! What an answer rests on that no recording covers.

use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Demand, Locality, Origin};

/// Below this share of the traffic, a behaviour is taken not to matter.
const NOTICEABLE: f64 = 0.1;
/// Reading this many bytes of lines for each useful one takes a stride, not just a misalignment.
const SPARSE: f64 = 1.75;
/// The recorded kernels' busiest channels stay under this many times an even share.
const RECORDED_IMBALANCE: f64 = 1.25;

pub(crate) fn unvalidated(demand: &Demand, device: &Device) -> Vec<&'static str> {
    let of_device = [
        (!device.is_calibrated(), "an uncalibrated device"),
        (device.is_overridden(), "changed device parameters"),
    ];
    let of_kernel = match &demand.origin {
        Origin::Streams { locality, .. } => Some(of_addresses(demand, locality, device)),
        Origin::Profile { .. } => None,
    };
    let all = of_device.into_iter().chain(of_kernel.into_iter().flatten());
    all.filter_map(|(holds, label)| holds.then_some(label))
        .collect()
}

fn of_addresses(
    demand: &Demand,
    locality: &Locality,
    device: &Device,
) -> [(bool, &'static str); 5] {
    // One wave chasing pointers is recorded; many that load memory with stray lines are not.
    let loads_memory = locality.extent > device.l2.size && demand.launch.waves() > 1.0;
    let lines_read = Bytes(locality.requests.reads * f64::from(device.l2.line));
    let imbalance = locality.l2_imbalance.max(locality.dram_imbalance);
    [
        (
            loads_memory
                && (locality.isolated > NOTICEABLE || lines_read > locality.useful * SPARSE),
            "DRAM-sized strides",
        ),
        (
            imbalance > RECORDED_IMBALANCE && demand.launch.workgroup_count() > 1,
            "the channel hash",
        ),
        (locality.partial_writes > NOTICEABLE, "partial writes"),
        (locality.non_temporal, "non-temporal access"),
        (
            locality.requests.atomics > 0.0,
            "contention between atomics",
        ),
    ]
}

/// What the user should know of a launch, a sentence each.
pub(crate) fn warnings(demand: &Demand, device: &Device) -> Vec<String> {
    const GIB: f64 = (1u64 << 30) as f64;
    let mut warnings = demand.warnings.clone();
    if let Origin::Streams { locality, .. } = &demand.origin
        && locality.extent > device.dram.size
    {
        warnings.push(format!(
            "the arrays are larger than the {} GiB of the {}",
            device.dram.size.0 / GIB,
            device.name()
        ));
    }
    warnings
}
