//! The tables and sentences that the terminal and the page share.

use crate::device::Value;
use crate::input::Job;
use crate::prediction::Unit;
use crate::report::groups::{self, Listing};
use crate::report::table::Table;
use crate::report::text::{UNTOLD, count, counted, duration, energy, figures, or_unknown, watts};
use crate::report::{limit, plain};
use crate::study::{ChangedWorkload, Sensitivity, Times, WhatIf};
use indexmap::IndexSet;

/// A parameter that buys less is left to the JSON.
const LEAST_SPEEDUP: f64 = 1.0005;

pub(super) fn question(study: &WhatIf) -> String {
    let change = match study.changes.is_empty() {
        true => "no change".to_owned(),
        false => study.changes.join(", "),
    };
    let jobs = || study.rows.iter().map(|row| &row.job);
    let device = Vec::from_iter(jobs().map(Job::card_name).collect::<IndexSet<_>>()).join(", ");
    let recorded = if jobs().all(|job| job.recorded.is_some()) {
        ", recorded"
    } else {
        ""
    };
    plain(&format!("{}{recorded} on {device}: {change}", study.name)).into_owned()
}

pub(super) fn verdict(study: &WhatIf) -> String {
    let Some(total) = study.total else {
        return "No dispatch has an answer; the warnings say why.".to_owned();
    };
    let outcome = format!(
        "a speed-up of {} (80% interval {}, {})",
        speedup(total),
        speedup_range(total),
        total.interval.basis()
    );
    if !study.workloads.is_empty() {
        let partial =
            (study.workloads.iter()).filter(|own| own.times.is_some() && own.unanswered > 0);
        let parts =
            partial.map(|own| format!("{} of {}", counted(own.unanswered, "dispatch"), own.name));
        let wholes = left_out(study).into_iter().map(str::to_owned);
        let without = match &Vec::from_iter(wholes.chain(parts))[..] {
            [] => String::new(),
            names => format!(" It leaves out {}.", names.join(" and ")),
        };
        return format!("The weighted geometric mean is {outcome}.{without}");
    }
    let scope = match (study.answered(), study.counts.0) {
        (some, all) if some < all => format!("The {some} of {all} dispatches that have an answer"),
        (_, all) if study.rows.iter().any(|row| row.job.count.is_some()) => {
            format!("The total of {} by their counts", counted(all, "row"))
        }
        (_, all) => format!("The total of {}", counted(all, "dispatch")),
    };
    format!(
        "{scope}: {} → {}, {outcome}.",
        duration(total.baseline),
        duration(total.predicted)
    )
}

pub(super) fn power(study: &WhatIf) -> Option<String> {
    let total = study.total?;
    let [before, after] = total.energy?;
    let is_recorded = (study.rows.iter())
        .all(|row| row.job.device.has_recorded_power() && row.changed.device.has_recorded_power());
    Some(format!(
        "Power goes from {} to {}, and energy from {} to {}{}.",
        watts(before / total.baseline),
        watts(after / total.predicted),
        energy(before),
        energy(after),
        if is_recorded {
            ""
        } else {
            "; these watts are assumed"
        }
    ))
}

pub(super) fn left_out(study: &WhatIf) -> Vec<&str> {
    let unanswered = study.workloads.iter().filter(|own| own.times.is_none());
    unanswered.map(|own| &*own.name).collect()
}

fn no_answer(workload: &ChangedWorkload) -> &'static str {
    if workload.cannot_launch {
        "cannot launch"
    } else {
        UNTOLD
    }
}

/// What limits a workload's longest kernel now.
pub(super) fn limit_of(study: &WhatIf, workload: &ChangedWorkload) -> Option<Unit> {
    Some(
        study.rows[study.kernels[workload.longest].typical]
            .after
            .as_ref()?
            .bound,
    )
}

pub(super) fn workloads(study: &WhatIf) -> Table {
    let mut table = Table::new(&[
        "workload",
        ">weight",
        ">before",
        ">after",
        ">speed-up",
        ">80% interval",
        "limited by",
    ]);
    for own in &study.workloads {
        let known = [
            own.name.clone(),
            figures(own.weight, 4),
            or_unknown(own.times, |times| duration(times.baseline)),
            or_unknown(own.times, |times| duration(times.predicted)),
        ];
        let gain = (
            own.times.map_or(no_answer(own).to_owned(), speedup),
            own.times.as_ref().map(Times::speedup),
        );
        let rest = [
            or_unknown(own.times, speedup_range),
            or_unknown(limit_of(study, own), |unit| unit.long_name().to_owned()),
        ];
        let unshaded = |text| (text, None);
        table.add_shaded(
            known
                .map(unshaded)
                .into_iter()
                .chain([gain])
                .chain(rest.map(unshaded)),
        );
    }
    table
}

/// A job's kernel, after its workload's name unless that says the same.
pub(super) fn label(job: &Job) -> String {
    match job.workload() {
        Some(name) if job.is_in_a_run() => format!("{name}: {}", groups::label(job)),
        Some(name) => name.to_owned(),
        None => groups::label(job),
    }
}

pub(super) fn speedup(times: Times) -> String {
    format!("{:.3}×", times.speedup())
}

pub(super) fn speedup_range(times: Times) -> String {
    let [least, most] = times.speedup_range();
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
    // What the hash is worth shows as the loss without it.
    told.filter(|&(own, speedup)| {
        let each = own.workloads.iter().flatten().copied().chain([speedup]);
        let is_choice = matches!(own.value, Value::Word(_));
        each.into_iter()
            .any(|gain| gain >= LEAST_SPEEDUP || is_choice && gain.recip() >= LEAST_SPEEDUP)
    })
}

pub(super) fn sensitivities(study: &WhatIf) -> Table {
    let names = Vec::from_iter(study.workloads.iter().map(|own| format!(">{}", own.name)));
    let headings = ["parameter", ">now", ">improved", "unit"]
        .into_iter()
        .chain(names.iter().map(String::as_str));
    let mut table = Table::new(&Vec::from_iter(headings.chain([if names.is_empty() {
        ">speed-up"
    } else {
        ">mean"
    }])));
    let written = |value: &Value| match value {
        Value::Number(number) => figures(*number, 4),
        word => word.to_string(),
    };
    for (own, speedup) in useful_sensitivities(study) {
        let first = [
            own.key.to_owned(),
            written(&own.value),
            written(&own.improved),
            own.unit.to_owned(),
        ];
        let each = own
            .workloads
            .iter()
            .copied()
            .zip(study.workloads.iter().map(no_answer));
        let gains = each
            .chain([(Some(speedup), UNTOLD)])
            .map(|(gain, otherwise)| {
                (
                    gain.map_or(otherwise.to_owned(), |gain| format!("{gain:.3}×")),
                    gain,
                )
            });
        table.add_shaded(first.map(|text| (text, None)).into_iter().chain(gains));
    }
    table
}

pub(super) fn untold_sensitivities(study: &WhatIf) -> Option<String> {
    if !study.workloads.is_empty() {
        let is_partial = useful_sensitivities(study).any(|(own, _)| !own.left_out.is_empty());
        return is_partial
            .then(|| "Each mean leaves out the workloads that have no figure.".to_owned());
    }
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
