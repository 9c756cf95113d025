//! A sweep for the terminal: a line for each point, and then what they add up to.

use super::cliffs;
use crate::report::groups::causes;
use crate::report::plain;
use crate::report::table::Table;
use crate::report::text::{UNKNOWN, counted, duration, percent, signed_percent};
use crate::study::{Point, SweepResult};
use std::io::{self, Write};

/// A heading, and the cell of a point that has one.
type Column = (&'static str, fn(&Point) -> Option<String>);

const COLUMNS: [Column; 10] = [
    (">time", |at| Some(duration(at.prediction.as_ref()?.time))),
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

fn rate(gigabytes_per_second: f64) -> String {
    let decimals = if gigabytes_per_second < 10.0 { 2 } else { 1 };
    format!("{gigabytes_per_second:.decimals$}")
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    let launches = match result.launches {
        1 => String::new(),
        launches => format!(", each the sum of {launches} launches"),
    };
    let shard = result.shard.map(|shard| format!(" (shard {shard})"));
    let title = format!(
        "{} on {}: {}{}{launches}",
        result.name,
        result.device.name(),
        counted(result.points.len(), "point"),
        shard.unwrap_or_default()
    );
    writeln!(out, "{}\n\n{}", plain(&title), points(result))?;
    let predictions = result.points.iter().filter_map(|at| at.prediction.as_ref());
    for (cause, _) in causes(predictions) {
        writeln!(out, "* unvalidated: {cause}")?;
    }
    if let [Some(fastest), Some(slowest)] = result.extremes() {
        let [fastest, slowest] = [fastest, slowest].map(|(point, time)| {
            format!(
                "{} at {}",
                duration(time),
                result.label(&point.values, None)
            )
        });
        let line = format!("Fastest: {fastest}. Slowest: {slowest}.");
        if result.points.len() > 1 {
            writeln!(out, "\n{}", plain(&line))?;
        }
        if let Some(errors) = result.errors() {
            let (mean, worst) = (errors.mean_pct, errors.worst_pct);
            let points = counted(errors.count, "measured point");
            writeln!(
                out,
                "Error at {points}: mean {mean:.1}%, worst {worst:.1}%."
            )?;
        }
        cliffs::write(result, out)?;
    }
    Ok(())
}

/// Columns that no point has are left out.
fn points(result: &SweepResult) -> Table {
    let is_used = |(_, cell): &&Column| result.points.iter().any(|point| cell(point).is_some());
    let columns: Vec<_> = COLUMNS.iter().filter(is_used).collect();
    let names: Vec<_> = result.names().map(|name| format!(">{name}")).collect();
    let headings = names.iter().map(String::as_str);
    let headings: Vec<_> = headings.chain(columns.iter().map(|at| at.0)).collect();
    let mut table = Table::new(&headings);
    for point in &result.points {
        let cells = columns.iter().map(|(heading, cell)| {
            cell(point).unwrap_or_else(|| if heading.is_empty() { "" } else { UNKNOWN }.to_owned())
        });
        table.add(point.values.iter().map(ToString::to_string).chain(cells));
    }
    table
}
