//! Regimes, in words and in JSON.

use super::settings::{Settings, setting};
use crate::prediction::{Prediction, Unit};
use crate::report::plain;
use crate::report::row::Setting;
use crate::report::table::Table;
use crate::report::text::{counted, duration, or_unknown, rate};
use crate::study::{Cause, Point, Regime, SweepResult};
use crate::units::Nanoseconds;
use indexmap::IndexSet;
use serde::Serialize;
use std::io::{self, Write};

/// The most combinations of the other variables that are all written out.
const MAX_LINES: usize = 4;
/// Figures within this factor of each other are written as one.
const SAME: f64 = 1.02;

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    name: &'a str,
    from: Setting<'a>,
    to: Setting<'a>,
    params: Settings<'a>,
    least_ns: Option<f64>,
    most_ns: Option<f64>,
    least_slowdown: Option<f64>,
    most_slowdown: Option<f64>,
    bound: Option<Unit>,
    cause: Option<&'static str>,
    relief: Option<&'static str>,
    explanation: &'static str,
    unvalidated: Vec<&'static str>,
}

pub(super) fn entries(result: &SweepResult) -> Vec<Entry<'_>> {
    let entry = |regime: &Regime| {
        let value = |point: usize| setting(&result.points[point].values[regime.variable]);
        let times = extent(figures(result, regime, time));
        let unvalidated = predictions(result, regime).flat_map(|at| at.unvalidated.iter().copied());
        Entry {
            name: &result.variables[regime.variable].name,
            from: value(regime.first),
            to: value(regime.last),
            params: result.held(regime.first, regime.variable),
            least_ns: times.map(|[least, _]| least),
            most_ns: times.map(|[_, most]| most),
            least_slowdown: regime.slowdown.map(|[least, _]| least),
            most_slowdown: regime.slowdown.map(|[_, most]| most),
            bound: regime.bound,
            cause: regime.cause.map(Cause::name),
            relief: regime.relief.map(Cause::name),
            explanation: explanation(regime),
            unvalidated: unvalidated.collect::<IndexSet<_>>().into_iter().collect(),
        }
    };
    result.regimes.iter().map(entry).collect()
}

/// What sets its time: the mechanism that slows or speeds it, or else its limiting unit.
pub(super) fn explanation(regime: &Regime) -> &'static str {
    let mechanism = (regime.cause.map(Cause::explanation)).or(regime.relief.map(Cause::relief));
    match (mechanism, regime.bound) {
        (Some(mechanism), _) => mechanism,
        (None, None) => "the kernel cannot launch",
        (None, Some(Unit::Launch)) => "most of the time is the fixed cost of a launch",
        (None, Some(Unit::Dispatch)) => "the rate at which workgroups start is the limit",
        (None, Some(Unit::Valu)) => "vector arithmetic is the limit",
        (None, Some(Unit::Matrix)) => "the matrix units are the limit",
        (None, Some(Unit::Scalar)) => "scalar instructions are the limit",
        (None, Some(Unit::Lds)) => "the LDS's bandwidth is the limit",
        (None, Some(Unit::L1)) => "the L1's bandwidth is the limit",
        (None, Some(Unit::L2)) => "the L2's bandwidth is the limit",
        (None, Some(Unit::Llc)) => "the Infinity Cache's bandwidth is the limit",
        (None, Some(Unit::Dram)) => "memory's bandwidth is the limit",
        (None, Some(Unit::Latency)) => "too few waves are running to hide their waits",
    }
}

/// Its values, as `2 to 7`.
pub(super) fn range(result: &SweepResult, regime: &Regime) -> String {
    let value = |point: usize| &result.points[point].values[regime.variable];
    match regime.first == regime.last {
        true => value(regime.first).to_string(),
        false => format!("{} to {}", value(regime.first), value(regime.last)),
    }
}

/// The lines that are written out, and how many there are in all.
fn lines(result: &SweepResult) -> (Vec<&[Regime]>, usize) {
    let line_of = |regime: &Regime| others(result, &result.points[regime.first]);
    let mut lines = Vec::from_iter(result.regimes.chunk_by(|a, b| line_of(a) == line_of(b)));
    let all = lines.len();
    if all > MAX_LINES {
        let kept = Vec::from_iter(
            result
                .extremes()
                .into_iter()
                .flatten()
                .map(|(at, _)| others(result, at)),
        );
        lines.retain(|line| kept.contains(&line_of(&line[0])));
    }
    (lines, all)
}

fn others(result: &SweepResult, point: &Point) -> String {
    result.label(&point.values, Some(result.main_variable()))
}

/// A table for each line, under the values of the other variables.
pub(super) fn tables(result: &SweepResult) -> impl Iterator<Item = (Option<String>, Table)> {
    lines(result).0.into_iter().map(|line| {
        let heading = || format!("With {}:", others(result, &result.points[line[0].first]));
        (
            (result.variables.len() > 1).then(heading),
            table(result, line),
        )
    })
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    for (heading, table) in tables(result) {
        let heading = heading.map(|heading| format!("{}\n", plain(&heading)));
        writeln!(out, "\n{}{table}", heading.unwrap_or_default())?;
    }
    let (lines, all) = lines(result);
    let described: usize = lines
        .iter()
        .copied()
        .flatten()
        .map(|at| at.points.len())
        .sum();
    let shown = Vec::from_iter(
        lines
            .iter()
            .map(|line| others(result, &result.points[line[0].first])),
    );
    let timed = result.points.iter().filter(|at| at.prediction.is_some());
    if !result.values_to_avoid.is_empty()
        && timed
            .filter(|at| shown.contains(&others(result, at)))
            .count()
            > described
    {
        writeln!(out, "These times leave out the values to avoid.")?;
    }
    if lines.len() < all {
        let more = counted(all - lines.len(), "more combination");
        writeln!(
            out,
            "\nThese hold the fastest and the slowest point; --json has {more}."
        )?;
    }
    Ok(())
}

fn table(result: &SweepResult, line: &[Regime]) -> Table {
    let name = format!(">{}", result.variables[line[0].variable].name);
    let mut table = Table::new(&[&name, ">time", "", ">slowdown", ">useful GB/s", "why"]);
    // Where the work changes, a slowdown per byte would not match the times beside it.
    let useful = |point: &Point| Some(point.prediction.as_ref()?.useful_bytes()?.0);
    let bytes = extent(
        line.iter()
            .flat_map(|regime| figures(result, regime, useful)),
    );
    let is_same_work = bytes.is_none_or(|[least, most]| most <= least * SAME);
    let has_slowdown = is_same_work && line.iter().filter(|at| at.slowdown.is_some()).count() > 1;
    for regime in line {
        let column = |figure| span(&figures(result, regime, figure).collect::<Vec<_>>());
        let times = column(time);
        let is_falling = times.is_some_and(|[from, to]| from > to);
        let in_step = |[a, b]: [f64; 2], falls: bool| match falls {
            true => [a.max(b), a.min(b)],
            false => [a.min(b), a.max(b)],
        };
        let slowdown = regime.slowdown.filter(|_| has_slowdown);
        let slowdown = slowdown.map(|ends| in_step(ends, is_falling));
        let rates = column(|at| Some(at.useful_bandwidth()?.0));
        let rates = rates.map(|ends| {
            if is_same_work {
                in_step(ends, !is_falling)
            } else {
                ends
            }
        });
        let is_validated = predictions(result, regime).all(|at| at.unvalidated.is_empty());
        table.add([
            range(result, regime),
            or_unknown(times, |ends| written(ends, |at| duration(Nanoseconds(at)))),
            if is_validated { "" } else { "*" }.to_owned(),
            or_unknown(slowdown, |ends| {
                written(ends, |at| format!("{at:.1}")) + "x"
            }),
            or_unknown(rates, |ends| written(ends, rate)),
            sentence(explanation(regime)),
        ]);
    }
    table.without_empty_columns()
}

/// A phrase with a capital and a full stop.
pub(super) fn sentence(phrase: &str) -> String {
    let mut letters = phrase.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

fn time(point: &Point) -> Option<f64> {
    Some(point.prediction.as_ref()?.time.0)
}

fn predictions<'a>(
    result: &'a SweepResult,
    regime: &Regime,
) -> impl Iterator<Item = &'a Prediction> {
    (regime.points.iter()).filter_map(|&point| result.points[point].prediction.as_ref())
}

fn figures(
    result: &SweepResult,
    regime: &Regime,
    figure: fn(&Point) -> Option<f64>,
) -> impl Iterator<Item = f64> {
    (regime.points.iter()).filter_map(move |&point| figure(&result.points[point]))
}

fn extent(figures: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    (figures.map(|figure| [figure; 2])).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The least and the most of some figures, in the order in which they run.
fn span(figures: &[f64]) -> Option<[f64; 2]> {
    let [least, most] = extent(figures.iter().copied())?;
    let is_falling = figures[0] - figures[figures.len() - 1] > (most - least) / 2.0;
    Some(if is_falling {
        [most, least]
    } else {
        [least, most]
    })
}

/// As `2.8 to 9.7 ms`, or as one figure if the two are alike.
fn written([from, to]: [f64; 2], form: impl Fn(f64) -> String) -> String {
    let (start, end) = (form(from), form(to));
    if start == end || from.max(to) <= from.min(to) * SAME {
        return form(from.midpoint(to));
    }
    let unit = end.rfind(' ').map_or("", |space| &end[space..]);
    format!("{} to {end}", start.strip_suffix(unit).unwrap_or(&start))
}
