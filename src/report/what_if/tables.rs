//! The tables and sentences that the terminal and the page share.

use crate::report::groups::{Listing, label};
use crate::report::table::Table;
use crate::report::text::{UNKNOWN, count, counted, duration, figures, or_unknown};
use crate::report::{limit, plain};
use crate::study::{Sensitivity, Times, WhatIf};
use indexmap::IndexSet;

/// A parameter that buys less is left to the JSON.
const LEAST_SPEEDUP: f64 = 1.0005;

pub(super) fn question(study: &WhatIf) -> String {
    let change = match study.changes.is_empty() {
        true => "no change".to_owned(),
        false => study.changes.join(", "),
    };
    let job = study.rows.first().map(|row| &row.job);
    let device = job.map_or(UNKNOWN, |job| job.device.name());
    let recorded = if job.is_some_and(|job| job.is_listed) {
        ""
    } else {
        ", recorded"
    };
    plain(&format!("{}{recorded} on {device}: {change}", study.name)).into_owned()
}

pub(super) fn verdict(study: &WhatIf) -> String {
    let Some(total) = study.total else {
        return "No dispatch has an answer; the warnings say why.".to_owned();
    };
    let scope = match (study.answered(), study.counts.0) {
        (some, all) if some < all => format!("The {some} of {all} dispatches that have an answer"),
        (_, all) => format!("The total of {}", counted(all, "dispatch")),
    };
    format!(
        "{scope}: {} → {}, a speed-up of {} (80% interval {}, {}).",
        duration(total.baseline),
        duration(total.predicted),
        speedup(total),
        speedup_range(total),
        total.interval.basis()
    )
}

pub(super) fn speedup(times: Times) -> String {
    format!("{:.3}×", times.speedup())
}

pub(super) fn speedup_range(times: Times) -> String {
    let [least, most] = [times.interval.high, times.interval.low].map(|end| times.baseline / end);
    format!("{least:.2} to {most:.2}")
}

/// The times of the longest kernels.
pub(super) fn times(study: &WhatIf, most: usize) -> Listing {
    let mut table = Table::new(&[
        "kernel",
        ">grid",
        ">calls",
        ">before",
        ">after",
        ">speed-up",
        ">80% interval",
    ]);
    for kernel in study.kernels.iter().take(most) {
        let job = &study.rows[kernel.typical].job;
        let before = kernel.times.map(|times| times.baseline).or(kernel.measured);
        table.add([
            label(job),
            or_unknown(job.shape().grid, |grid| count(grid as f64)),
            count(kernel.dispatches as f64),
            or_unknown(before, duration),
            or_unknown(kernel.times, |times| duration(times.predicted)),
            or_unknown(kernel.times, speedup),
            or_unknown(kernel.times, speedup_range),
        ]);
    }
    let rest = study.kernels.len().saturating_sub(most);
    let rest = (rest > 0).then(|| format!("and {} more", count(rest as f64)));
    Listing { table, rest }
}

/// What limits the same kernels, of those that the model can tell.
pub(super) fn limits(study: &WhatIf, most: usize) -> Table {
    let mut table = Table::new(&["kernel", ">waves/CU", "was", "now limited by"]);
    for kernel in study.kernels.iter().take(most) {
        let row = &study.rows[kernel.typical];
        let (Some(before), after) = (&row.before, row.after.as_ref()) else {
            continue;
        };
        let held = before.occupancy.waves_per_cu;
        let waves = match after.map(|after| after.occupancy.waves_per_cu) {
            Some(holds) if holds != held => format!("{held} → {holds}"),
            _ => held.to_string(),
        };
        let now = after.map_or("no answer".to_owned(), limit::sentence);
        table.add([label(&row.job), waves, before.bound.to_string(), now]);
    }
    table
}

/// What changes for each of them on another card.
pub(super) fn reasons(study: &WhatIf, most: usize) -> Table {
    let mut table = Table::new(&["kernel", "what changes"]);
    for kernel in study.kernels.iter().take(most) {
        let row = &study.rows[kernel.typical];
        let mut name = label(&row.job);
        for reason in row.reasons() {
            table.add([std::mem::take(&mut name), reason.text]);
        }
    }
    table
}

/// The parameters that buy something, each with its speed-up.
pub(super) fn useful_sensitivities(study: &WhatIf) -> impl Iterator<Item = (&Sensitivity, f64)> {
    let told = study
        .ranking
        .iter()
        .filter_map(|sensitivity| Some((sensitivity, sensitivity.speedup?)));
    told.filter(|&(_, speedup)| speedup >= LEAST_SPEEDUP)
}

pub(super) fn sensitivities(study: &WhatIf) -> Table {
    let mut table = Table::new(&["parameter", ">now", ">improved", "unit", ">speed-up"]);
    for (sensitivity, speedup) in useful_sensitivities(study) {
        table.add([
            sensitivity.key.to_owned(),
            figures(sensitivity.value, 4),
            figures(sensitivity.improved, 4),
            sensitivity.unit.to_owned(),
            format!("{speedup:.3}×"),
        ]);
    }
    table
}

pub(super) fn untold_sensitivities(study: &WhatIf) -> Option<String> {
    let untold = study
        .ranking
        .iter()
        .filter(|sensitivity| sensitivity.speedup.is_none());
    let group = |key: &'static str| {
        key.split_once('.')
            .map_or(key.to_owned(), |(group, _)| format!("{group}.*"))
    };
    let is_wholly_untold = |name: &str| {
        (study.ranking.iter())
            .all(|sensitivity| sensitivity.speedup.is_none() || group(sensitivity.key) != name)
    };
    let name = |key| {
        Some(group(key))
            .filter(|name| is_wholly_untold(name))
            .unwrap_or_else(|| key.to_owned())
    };
    let keys: IndexSet<_> = untold.map(|sensitivity| name(sensitivity.key)).collect();
    let keys = Vec::from_iter(keys);
    (!keys.is_empty()).then(|| {
        format!(
            "The profile lacks the counters to rank {}.",
            keys.join(", ")
        )
    })
}
