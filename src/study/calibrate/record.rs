//! Writing into a fitted device what its calibration has seen and how wrong it was.

use super::Estimate;
use super::data::Data;
use super::score::Ratios;
use super::variable::Variable;
use crate::device::{Device, Evidence, MAX_FINGERPRINTS, Spread};
use std::sync::Arc;

/// A warning if values that are not fitted now were fitted to some of these measurements before.
pub(super) fn earlier_sight(start: &Device, variables: &[Variable], data: &Data) -> Option<String> {
    let is_fitted_now = |key| variables.iter().any(|variable| variable.key.name == key);
    let is_simulators = |key: &str| key.starts_with("sim.");
    let simulating = (variables.iter()).any(|variable| is_simulators(variable.key.name));
    let mut read = (start.parameters()).filter(|known| simulating || !is_simulators(known.key));
    let kept = read.find(|known| known.is_fitted() && !is_fitted_now(known.key))?;
    let seen = data
        .observations
        .iter()
        .filter(|observation| observation.job.is_seen_by_fit())
        .count();
    (seen > 0).then(|| {
        format!(
            "{seen} rows were seen by the earlier fit that gave values such as `{}`, so their \
             held-out errors are too kind",
            kept.key
        )
    })
}

/// Records the measurements that the fitted values rest on. Returns a warning if they do not fit.
pub(super) fn note_seen(
    device: &mut Device,
    estimates: &[Estimate],
    data: &Data,
) -> Option<String> {
    if estimates.iter().all(Estimate::is_held) {
        return None;
    }
    let is_refitted = |key| estimates.iter().any(|new| new.key == key && !new.is_held());
    let rests_on_earlier_fit =
        (device.parameters()).any(|known| known.is_fitted() && !is_refitted(known.key));
    let seen = &mut Arc::make_mut(&mut device.record).seen;
    if !rests_on_earlier_fit {
        seen.clear();
    }
    let fitted = data.groups.iter().flat_map(|group| data.members(group));
    seen.extend(fitted.filter_map(|observation| observation.job.fingerprint()));
    let first_excess = *seen.iter().nth(MAX_FINGERPRINTS)?;
    seen.retain(|&print| print < first_excess);
    Some(format!(
        "a device file records at most {MAX_FINGERPRINTS} measurements, so `validate` will take \
         the others for unseen"
    ))
}

/// Records the width of the intervals for each kind of evidence that has enough held-out errors.
pub(super) fn note_intervals(device: &mut Device, ratios: &Ratios<'_>) {
    for evidence in Evidence::ALL {
        if let Some((factor, groups)) = ratios.spread(evidence) {
            let spread = Spread {
                factor: (factor * 1e3).ceil() / 1e3,
                groups,
                device: device.name().to_owned(),
            };
            Arc::make_mut(&mut device.record)
                .interval
                .insert(evidence, spread);
        }
    }
}
