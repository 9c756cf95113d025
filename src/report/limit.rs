//! What limits a kernel, in words.

use super::text::percent;
use crate::device::Device;
use crate::prediction::{Prediction, Unit};

/// Where a device's traffic goes as it leaves the L2.
pub(super) fn beyond_l2(device: &Device) -> &'static str {
    if device.has_llc() {
        "Infinity Cache"
    } else {
        "DRAM"
    }
}

/// What completes "limited by".
pub(super) fn sentence(prediction: &Prediction) -> String {
    let (bound, name) = (prediction.bound, prediction.bound.long_name());
    match (bound, prediction.utilisation.of(bound)) {
        (Unit::Launch, _) => format!("{name}: too little work to outweigh it"),
        (Unit::Latency, _) => format!("{name}: too few waves to hide their waits"),
        (_, None) => name.to_owned(),
        (_, Some(busy)) => {
            let cause = waste(prediction).map(|cause| format!("; {cause}"));
            let cause = cause.unwrap_or_default();
            format!("{name}, {:.0}% busy{cause}", 100.0 * busy)
        }
    }
}

/// What the limiting unit spends on more than the kernel needs, where that is much.
fn waste(prediction: &Prediction) -> Option<String> {
    let conflicts = |share: Option<f64>| {
        let share = share.filter(|&share| share >= 0.2)?;
        Some(format!("conflicts take {} of that", percent(share)))
    };
    match prediction.bound {
        Unit::Lds => conflicts(prediction.lds_conflict_share()),
        Unit::L1 => conflicts(prediction.l1_conflict_share()),
        Unit::L2 | Unit::Llc | Unit::Dram => {
            let imbalance = prediction.channel_imbalance().filter(|&ratio| ratio >= 1.5);
            let uneven = imbalance.map(|ratio| format!("one channel takes {ratio:.1}× its share"));
            uneven.or_else(|| {
                let ratio = prediction.moved_bytes()? / prediction.useful_bytes()?;
                (1.5..f64::INFINITY)
                    .contains(&ratio)
                    .then(|| format!("it moves {ratio:.1}× the bytes it uses"))
            })
        }
        _ => None,
    }
}
