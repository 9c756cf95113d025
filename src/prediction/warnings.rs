//! The warnings that an answer carries.

use super::Cause;
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Caveat, Demand, Origin};

/// The warning that every answer for a device without fitted values carries.
pub(crate) fn uncalibrated(device: &Device) -> Option<String> {
    (!device.is_calibrated()).then(|| {
        format!(
            "{} is not calibrated, so its times and intervals are guesses; `wavecast calibrate` \
             fits it to yours",
            device.name()
        )
    })
}

/// The warning for arrays that span more than a device's memory.
pub(crate) fn too_large(extent: Bytes, device: &Device) -> Option<String> {
    const GIB: f64 = (1u64 << 30) as f64;
    (extent > device.dram.size).then(|| {
        format!(
            "the arrays are larger than the {} GiB of the {}",
            device.dram.size.0 / GIB,
            device.name()
        )
    })
}

/// What the user should know of a launch, a sentence each.
pub(crate) fn of(demand: &Demand, device: &Device) -> Vec<String> {
    let mut warnings = Vec::from_iter(demand.caveats.iter().map(Caveat::to_string));
    if let Origin::Streams { locality, .. } = &demand.origin {
        warnings.extend(too_large(locality.extent, device));
    }
    if let Some(call) = &demand.library
        && device.doubt_about(call) == Some(Cause::UnrecordedOperator)
    {
        warnings.push(format!(
            "too few recordings cover such an operator in {} on {}, so it is marked unvalidated",
            call.element,
            device.name()
        ));
    }
    warnings.extend(uncalibrated(device));
    warnings
}
