//! A sweep for the terminal: its best variants, its Pareto front, or else its regimes, the values to
//! avoid, and its points if they are few.

use super::{avoid, designs, front, ranking, regimes};
use crate::report::groups::causes;
use crate::report::plain;
use crate::report::table::Table;
use crate::report::text::{UNKNOWN, counted, duration, percent, rate, signed_percent, watts};
use crate::study::{Point, SweepResult};
use std::io::{self, Write};

/// The most points that get a line each.
const MAX_ROWS: usize = 16;

/// A heading, and the cell of a point that has one.
type Column = (&'static str, fn(&Point) -> Option<String>);

const COLUMNS: [Column; 12] = [
    (">time", |at| Some(duration(at.prediction.as_ref()?.time))),
    (">speed-up", |at| Some(format!("{:.2}x", at.speedup?))),
    (">power", |at| {
        at.speedup.and(at.prediction.as_ref()?.power).map(watts)
    }),
    (">measured", |at| at.measured.map(duration)),
    (">error", |at| Some(signed_percent(at.error_pct()? / 100.0))),
    (">useful GB/s", |at| Some(rate(at.useful_bandwidth()?.0))),
    (">moved GB/s", |at| Some(rate(at.moved_bandwidth()?.0))),
    (">imbalance", |at| {
        Some(format!(
            "{:.2}",
            at.prediction.as_ref()?.channel_imbalance()?
        ))
    }),
    (">L1 hits", |at| {
        Some(percent(at.prediction.as_ref()?.l1_hit_rate()?))
    }),
    (">L2 hits", |at| {
        Some(percent(at.prediction.as_ref()?.l2_hit_rate()?))
    }),
    ("bound", |at| {
        Some(at.prediction.as_ref()?.bound.to_string())
    }),
    ("", |at| {
        let is_validated = at.prediction.as_ref()?.unvalidated.is_empty();
        (!is_validated).then(|| "*".to_owned())
    }),
];

pub(super) fn title(result: &SweepResult) -> String {
    let each = match (result.workloads.len(), result.launches) {
        (0, 1) => String::new(),
        (0, launches) => format!(", each the sum of {launches} launches"),
        (workloads, _) => format!(" for {}", counted(workloads, "workload")),
    };
    let shard = result.shard.map(|shard| format!(" (shard {shard})"));
    format!(
        "{}{}: {}{}{each}",
        result.name,
        result.on_device(),
        counted(result.points.len(), "point"),
        shard.unwrap_or_default()
    )
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", plain(&title(result)))?;
    let is_choice = is_choice(result);
    if is_choice {
        ranking::write(result, out)?;
        if let Some((sentence, table)) = front::told(result) {
            writeln!(out, "\n{sentence}\n{table}")?;
        }
        ranking::write_failures(result, out)?;
    } else if result.is_mix() {
        let shown = designs::evenly(&Vec::from_iter(&result.points), MAX_ROWS);
        writeln!(out, "\n{}", designs::table(result, &shown))?;
    } else {
        regimes::write(result, out)?;
        avoid::write(result, out)?;
    }
    let mut shown: Vec<&Point> = result.points.iter().collect();
    if shown.len() > MAX_ROWS || is_choice || result.is_mix() {
        shown.retain(|point| point.measured.is_some());
    }
    if shown.len() <= MAX_ROWS && shown.iter().any(|point| point.prediction.is_some()) {
        writeln!(out, "\n{}", points(result, &shown))?;
    }
    let is_whole = result.points.len() <= MAX_ROWS && !is_choice;
    let notes = designs::of_mean(result)
        .into_iter()
        .chain(notes(result))
        .chain((!is_whole).then(|| "--csv and --json list every point.".into()));
    for (index, note) in notes.enumerate() {
        writeln!(
            out,
            "{}{}",
            if index == 0 { "\n" } else { "" },
            plain(&note)
        )?;
    }
    Ok(())
}

/// What is unvalidated, the extremes, and the error against any measurements.
pub(super) fn notes(result: &SweepResult) -> impl Iterator<Item = String> {
    let predictions = result.points.iter().filter_map(|at| at.prediction.as_ref());
    let predicted = predictions.clone().count();
    let unvalidated = causes(predictions).into_iter().map(move |(cause, points)| {
        let share = (points < predicted).then(|| format!(" at {}", counted(points, "point")));
        let mark = if is_choice(result) || result.is_mix() {
            ""
        } else {
            "* "
        };
        format!("{mark}unvalidated{}: {cause}", share.unwrap_or_default())
    });
    let at = |(point, time): (&Point, _)| {
        let figure = (point.speedup.filter(|_| result.is_mix()))
            .map_or_else(|| duration(time), |speedup| format!("{speedup:.2}x"));
        format!("{figure} at {}", result.label(&point.values, None))
    };
    let extremes = match result.extremes() {
        [Some(fastest), Some(slowest)] if predicted > 1 && !result.is_ranked => Some(format!(
            "Fastest: {}. Slowest: {}.",
            at(fastest),
            at(slowest)
        )),
        _ => None,
    };
    let errors = result.errors().map(|errors| {
        let (mean, worst) = (errors.mean_pct, errors.worst_pct);
        let points = counted(errors.count, "measured point");
        format!("Error at {points}: mean {mean:.1}%, worst {worst:.1}%.")
    });
    let is_assumed = |point: &Point| {
        point
            .prediction
            .as_ref()
            .is_some_and(|own| own.power.is_some())
            && !point.job.device.has_recorded_power()
    };
    let assumed = (result.today.is_some() || !result.pareto_front.is_empty())
        && result.points.iter().any(is_assumed);
    let assumed =
        assumed.then(|| "Watts are assumed, since only the MI300X's are recorded.".to_owned());
    let own_times = (result.has_recorded_times).then(|| {
        "These rest on the model's own times, whereas `what-if` scales the recorded ones."
            .to_owned()
    });
    unvalidated
        .chain(assumed)
        .chain(own_times)
        .chain(extremes)
        .chain(errors)
}

/// Columns that no point has are left out.
fn points(result: &SweepResult, points: &[&Point]) -> Table {
    let is_used = |(_, cell): &&Column| points.iter().any(|point| cell(point).is_some());
    let columns: Vec<_> = COLUMNS.iter().filter(is_used).collect();
    let names: Vec<_> = result.names().map(|name| format!(">{name}")).collect();
    let headings = names.iter().map(String::as_str);
    let headings: Vec<_> = headings.chain(columns.iter().map(|at| at.0)).collect();
    let mut table = Table::new(&headings);
    for point in points {
        let cells = columns.iter().map(|(heading, cell)| {
            cell(point).unwrap_or_else(|| if heading.is_empty() { "" } else { UNKNOWN }.to_owned())
        });
        table.add(point.values.iter().map(ToString::to_string).chain(cells));
    }
    table
}

/// Whether a ranking or a Pareto front takes the place of the regimes.
pub(super) fn is_choice(result: &SweepResult) -> bool {
    result.is_ranked || !result.pareto_front.is_empty()
}
