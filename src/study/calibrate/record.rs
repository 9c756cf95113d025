//! Writing into a fitted device what its calibration has seen and how wrong it was.

use super::Estimate;
use super::cross_validation::LEAST_GROUPS;
use super::data::Data;
use super::score::{Fold, Ratios};
use super::variable::Variable;
use crate::device::{Device, Evidence, LeftOut, MAX_FINGERPRINTS, Spread};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most folds that a device file lists; the largest are kept.
const MAX_FOLDS: usize = 50;

/// A warning if values that are not fitted now were fitted to some of these measurements before.
pub(super) fn earlier_sight(start: &Device, variables: &[Variable], data: &Data) -> Option<String> {
    let is_fitted_now = |key| variables.iter().any(|variable| variable.key.name == key);
    let is_simulators = |key: &str| key.starts_with("sim.");
    let simulating = (variables.iter()).any(|variable| is_simulators(variable.key.name));
    // A library's values and the hardware's are fitted to different rows.
    let has_rows = |key: &str| {
        (data.observations.iter()).any(|seen| seen.job.is_operator() == key.starts_with("library."))
    };
    let mut read = (start.parameters())
        .filter(|known| (simulating || !is_simulators(known.key)) && has_rows(known.key));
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
pub(super) fn note_intervals(device: &mut Device, data: &Data, ratios: &Ratios<'_>) {
    let rounded = |factor: f64| (factor * 1e3).ceil() / 1e3;
    for (evidence, score) in ratios.by_evidence() {
        if let Some((factor, groups)) = ratios.spread(evidence) {
            let types = types(data, evidence);
            let errors = score.held_out.filter(|_| !types.is_empty());
            let spread = Spread {
                factor: rounded(factor),
                near: ratios.near(evidence).map(rounded),
                groups,
                device: device.name().to_owned(),
                mean_pct: errors.map(|own| (own.mean_pct * 10.0).round() / 10.0),
                types,
            };
            Arc::make_mut(&mut device.record)
                .interval
                .insert(evidence, spread);
        }
    }
}

/// The types of which enough operators were measured to tell their errors.
fn types(data: &Data, evidence: Evidence) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for group in data
        .groups
        .iter()
        .filter(|group| data.evidence(group) == evidence)
    {
        *counts.entry(data.first(group).element()).or_default() += 1;
    }
    let covered = counts
        .into_iter()
        .filter(|&(_, count)| count >= LEAST_GROUPS);
    covered
        .filter_map(|(element, _)| element.map(str::to_owned))
        .collect()
}

/// Records the error on each program and family that was left out, if any was.
pub(super) fn note_folds(device: &mut Device, data: &Data, folds: &[Fold]) {
    let left_out = data
        .folds
        .iter()
        .zip(folds)
        .enumerate()
        // The list says which kernels are like the recorded ones, and operators have no part in that.
        .filter(|&(place, _)| {
            data.groups
                .iter()
                .any(|own| own.fold == place && !data.first(own).job.is_operator())
        })
        .filter_map(|(place, (members, fold))| {
            Some(LeftOut {
                mix: data.mix(place),
                name: members.short_name(),
                groups: fold.score.groups,
                mean_pct: (fold.score.held_out?.mean_pct * 10.0).round() / 10.0,
                covered_pct: fold.score.coverage.map(|share| (share * 100.0).round()),
                device: device.name().to_owned(),
            })
        });
    let mut left_out: Vec<_> = left_out.collect();
    left_out.sort_by_key(|fold| std::cmp::Reverse(fold.groups));
    left_out.truncate(MAX_FOLDS);
    if !left_out.is_empty() {
        Arc::make_mut(&mut device.record).held_out = left_out;
    }
}
