//! Cliffs in a few lines: those of one variable, cause and depth are told together.

use crate::report::plain;
use crate::study::{Cause, Cliff, SweepResult};
use indexmap::IndexMap;
use std::io::{self, Write};

const MAX_GROUPS: usize = 8;
/// The most values of one group that are written out.
const MAX_VALUES: usize = 4;

/// Cliffs that are alike, the worst first, as are the groups.
pub(super) fn groups(result: &SweepResult) -> Vec<Vec<&Cliff>> {
    let mut groups = IndexMap::<_, Vec<&Cliff>>::new();
    for cliff in &result.cliffs {
        let depth = cliff.slowdown.log2().round() as i32;
        let key = (
            cliff.variable,
            cliff.cause,
            depth,
            cliff.value == cliff.worst,
        );
        groups.entry(key).or_default().push(cliff);
    }
    groups.into_values().collect()
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(result);
    if groups.is_empty() {
        let was_searched = result.points.iter().any(|at| at.job.recorded.is_none());
        return match was_searched && result.launches == 1 && result.points.len() > 1 {
            true => writeln!(out, "No cliffs."),
            false => Ok(()),
        };
    }
    writeln!(out, "\nCliffs, by time per useful byte:")?;
    for group in groups.iter().take(MAX_GROUPS) {
        let worst = group[0];
        let cause = match worst.cause {
            Cause::Other => format!("{}; bound by {}", worst.cause.explanation(), worst.bound),
            cause => cause.explanation().to_owned(),
        };
        let name = &result.variables[worst.variable].name;
        let distinct = distinct(group);
        let place = format!("{name}={}", places(&distinct));
        let mut remedy = format!("nearest that avoids it: {name}={}", remedies(&distinct));
        if result.variables.len() > 1 {
            let others = result.label(&result.points[worst.point].values, Some(worst.variable));
            remedy += &format!(" (worst with {others})");
        }
        writeln!(out, "{:>7.1}x  {}: {cause}", worst.slowdown, plain(&place))?;
        writeln!(out, "{:10}{}", "", plain(&remedy))?;
    }
    match groups.iter().skip(MAX_GROUPS).map(Vec::len).sum() {
        0_usize => Ok(()),
        more => writeln!(out, "{more} lesser cliffs are listed by --json."),
    }
}

/// The worst cliff at each value of a group, in order of value.
fn distinct<'a>(group: &[&'a Cliff]) -> Vec<&'a Cliff> {
    let mut cliffs = group.to_vec();
    cliffs.sort_by(|a, b| a.value.total_cmp(&b.value));
    cliffs.dedup_by_key(|cliff| cliff.value);
    cliffs
}

fn first_few(cliffs: &[&Cliff], text: impl Fn(&Cliff) -> String) -> String {
    let shown = cliffs.iter().take(MAX_VALUES).map(|cliff| text(cliff));
    shown.collect::<Vec<_>>().join(", ")
}

fn places(cliffs: &[&Cliff]) -> String {
    let mut text = first_few(cliffs, |cliff| match cliff.value == cliff.worst {
        true => cliff.value.to_string(),
        false => format!("{} to {}", cliff.value, cliff.worst),
    });
    if cliffs.len() > MAX_VALUES {
        text += &format!(" and {} more", cliffs.len() - MAX_VALUES);
        let zeros = |cliff: &&Cliff| match cliff.value.fract() {
            0.0 => (cliff.value as i64).trailing_zeros(),
            _ => 0,
        };
        if let Some(zeros @ 1..) = cliffs.iter().map(zeros).min() {
            text += &format!(", all multiples of {}", 1_u64 << zeros);
        }
    }
    text
}

fn remedies(cliffs: &[&Cliff]) -> String {
    let shown = first_few(cliffs, |cliff| cliff.avoid.to_string());
    let shift = |cliff: &Cliff| cliff.avoid - cliff.value;
    match cliffs.len() {
        ..=MAX_VALUES => shown,
        _ if cliffs.iter().all(|cliff| shift(cliff) == shift(cliffs[0])) => {
            format!("{shown}, and {:+} for the others too", shift(cliffs[0]))
        }
        _ => format!("{shown}, ..."),
    }
}
