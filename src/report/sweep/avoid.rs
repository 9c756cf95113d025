//! The values to avoid, in words and in JSON.

use super::regimes::sentence;
use super::settings::Settings;
use crate::device::Value;
use crate::report::plain;
use crate::report::row::Number;
use crate::report::table::Table;
use crate::report::text::{count, counted, duration};
use crate::study::{Pattern, SlowSet, SlowValue, SweepResult};
use crate::units::Nanoseconds;
use indexmap::IndexMap;
use serde::Serialize;
use std::io::{self, Write};

/// The most sets that are written out.
const MAX_SETS: usize = 5;
/// The most values of one set that are.
const MAX_VALUES: usize = 4;

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    name: &'a str,
    description: String,
    pattern: &'static str,
    period: Option<u64>,
    params: Settings<'a>,
    cause: &'static str,
    explanation: &'static str,
    values: Vec<ValueEntry>,
}

#[derive(Serialize)]
struct ValueEntry {
    value: Number,
    predicted_ns: Nanoseconds,
    instead: Number,
    instead_ns: Nanoseconds,
    gain: f64,
}

pub(super) fn entries(result: &SweepResult) -> Vec<Entry<'_>> {
    let value = |slow: &SlowValue| ValueEntry {
        value: Number(slow.value),
        predicted_ns: slow.time,
        instead: Number(slow.instead),
        instead_ns: slow.instead_time,
        gain: slow.gain,
    };
    let entry = |set: &SlowSet| Entry {
        name: &result.variables[set.variable].name,
        description: description(set),
        pattern: set.pattern.name(),
        period: set.pattern.period(),
        params: result.held(set.worst().point, set.variable),
        cause: set.cause.name(),
        explanation: set.explanation(),
        values: set.values.iter().map(value).collect(),
    };
    result.values_to_avoid.iter().map(entry).collect()
}

/// The values in a few words, such as `multiples of 4096`.
pub(super) fn description(set: &SlowSet) -> String {
    let values = &set.values;
    let (first, last) = (values[0].value, values[values.len() - 1].value);
    let most = if set.exceptions > 0 { "most " } else { "" };
    let kind = match set.pattern {
        Pattern::Multiples(2) => "even values".to_owned(),
        Pattern::NotMultiples(2) => "odd values".to_owned(),
        Pattern::Multiples(of) => format!("multiples of {of}"),
        Pattern::NotMultiples(of) => format!("values that are no multiple of {of}"),
        Pattern::NearMultiples { of, within } => {
            format!("values within {within} of a multiple of {of}")
        }
        Pattern::PowersOfTwo => "powers of two".to_owned(),
        Pattern::Range => return format!("{first} to {last}"),
        Pattern::Listed => {
            let shown = values
                .iter()
                .take(MAX_VALUES)
                .map(|at| at.value.to_string());
            let shown = shown.collect::<Vec<_>>().join(", ");
            return match values.len().saturating_sub(MAX_VALUES) {
                0 => shown,
                more => format!("{shown} and {} more", count(more as f64)),
            };
        }
    };
    match set.is_throughout {
        true => format!("{most}{kind}"),
        false => format!("{most}{kind} from {first} to {last}"),
    }
}

/// What cures all of a set, if one thing does.
pub(super) fn remedy(set: &SlowSet) -> Option<String> {
    let shift = |slow: &SlowValue| slow.instead - slow.value;
    let worst = set.worst();
    if set.values.iter().all(|slow| slow.instead == worst.instead) {
        return Some(format!("use {}", worst.instead));
    }
    if let Pattern::NotMultiples(of) = set.pattern {
        // The coarsest multiple that all the good values are, which may be above the pattern's.
        let zeros = set
            .values
            .iter()
            .map(|at| (at.instead as u64).trailing_zeros());
        let round = 1_u64.checked_shl(zeros.min()?)?;
        return (round >= of).then(|| format!("round up to a multiple of {round}"));
    }
    // The last value of a sweep has none above it, and should not spoil the rule.
    let (_, earlier) = set.values.split_last()?;
    let (step, last) = (shift(&earlier[0]), shift(set.values.last()?));
    let is_at_end = last < 0.0 && set.is_throughout;
    let is_rule = earlier.iter().all(|slow| shift(slow) == step) && (last == step || is_at_end);
    (is_rule && step > 0.0).then(|| format!("add {step}"))
}

/// The same advice for several values of the other variables is given once, at its worst.
fn alike(result: &SweepResult) -> Vec<Vec<&SlowSet>> {
    let mut alike = IndexMap::<_, Vec<&SlowSet>>::new();
    for set in &result.values_to_avoid {
        alike
            .entry((set.variable, set.cause, description(set)))
            .or_default()
            .push(set);
    }
    alike.into_values().collect()
}

/// For each of the worst sets: the advice, a table of its worst values, and a line on the rest.
pub(super) fn told(result: &SweepResult) -> impl Iterator<Item = (String, Table, Option<String>)> {
    alike(result).into_iter().take(MAX_SETS).map(|sets| {
        let (set, name) = (sets[0], &result.variables[sets[0].variable].name);
        let mut heading = format!("Avoid {name} at {}", description(set));
        if result.variables.len() > 1 {
            let worst = &result.points[set.worst().point];
            heading += &format!(", with {}", result.label(&worst.values, Some(set.variable)));
        }
        if sets.len() > 1 {
            heading += &format!(" and {}", counted(sets.len() - 1, "more combination"));
        }
        let remedy =
            remedy(set).map_or_else(String::new, |remedy| format!(" {}", sentence(&remedy)));
        let (more, least) = (
            set.values.len().saturating_sub(MAX_VALUES),
            set.values.iter().map(|at| at.gain).fold(f64::MAX, f64::min),
        );
        let rest = (more > 0).then(|| {
            format!(
                "and {} more, which gain at least {least:.2}x",
                count(more as f64)
            )
        });
        (
            format!("{heading}: {}.{remedy}", set.explanation()),
            table(result, set),
            rest,
        )
    })
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    if result.values_to_avoid.is_empty() && was_searched(result) {
        writeln!(
            out,
            "\nNo value stands out from those around it as one to avoid."
        )?;
    }
    for (heading, table, rest) in told(result) {
        writeln!(out, "\n{}\n{table}", plain(&heading))?;
        rest.map_or(Ok(()), |rest| writeln!(out, "{rest}"))?;
    }
    match alike(result).len().saturating_sub(MAX_SETS) {
        0 => Ok(()),
        more => writeln!(
            out,
            "\n--json has {} to avoid.",
            counted(more, "lesser set")
        ),
    }
}

/// Whether there were numbers to compare, of a kernel whose addresses are known.
fn was_searched(result: &SweepResult) -> bool {
    let variable = result.main_variable();
    let is_described = result.points.iter().any(|at| at.job.recorded.is_none());
    let is_curve = |points: usize| points > 2 && result.variables[variable].values.len() > 2;
    let numbered = (result.points.iter())
        .filter(|at| at.prediction.is_some() && matches!(at.values[variable], Value::Number(_)));
    is_described && result.launches == 1 && is_curve(numbered.count())
}

/// The values with most to gain.
fn table(result: &SweepResult, set: &SlowSet) -> Table {
    let name = format!(">{}", result.variables[set.variable].name);
    let mut table = Table::new(&[&name, ">time", "", ">instead", ">time", ">gain"]);
    let mut values: Vec<_> = set.values.iter().collect();
    // Gains that print alike stay in order of value.
    values.sort_by_key(|slow| std::cmp::Reverse((slow.gain * 100.0).round() as u64));
    for slow in values.into_iter().take(MAX_VALUES) {
        let prediction = result.points[slow.point].prediction.as_ref();
        let is_validated = prediction.is_some_and(|at| at.unvalidated.is_empty());
        table.add([
            slow.value.to_string(),
            duration(slow.time),
            if is_validated { "" } else { "*" }.to_owned(),
            slow.instead.to_string(),
            duration(slow.instead_time),
            format!("{:.2}x", slow.gain),
        ]);
    }
    table.without_empty_columns()
}
