//! The Pareto front of a design study.

use super::settings::Settings;
use crate::prediction::Unit;
use crate::report::table::Table;
use crate::report::text::{counted, duration, figures};
use crate::study::SweepResult;
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

/// The most designs that get a line.
const MAX_ROWS: usize = 24;

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    point: usize,
    params: Settings<'a>,
    pub cost: f64,
    pub predicted_ns: Nanoseconds,
    bound: Unit,
}

pub(super) fn entries(result: &SweepResult) -> Vec<Entry<'_>> {
    let entry = |&at: &usize| {
        let point = &result.points[at];
        let prediction = point.prediction.as_ref()?;
        Some(Entry {
            point: point.place,
            params: result.settings(point),
            cost: point.cost?,
            predicted_ns: prediction.time,
            bound: prediction.bound,
        })
    };
    result.pareto_front.iter().filter_map(entry).collect()
}

pub(super) fn write(result: &SweepResult, out: &mut dyn Write) -> io::Result<()> {
    let front = entries(result);
    let Some(cheapest) = front.first() else {
        return Ok(());
    };
    let names: Vec<_> = result.names().map(|name| format!(">{name}")).collect();
    let headings =
        names
            .iter()
            .map(String::as_str)
            .chain([">cost", ">time", ">speed-up", "limited by"]);
    let (mut table, shown) = (
        Table::new(&Vec::from_iter(headings)),
        front.len().min(MAX_ROWS),
    );
    for at in (0..shown).map(|row| row * (front.len() - 1) / (shown - 1).max(1)) {
        let (own, point) = (&front[at], &result.points[result.pareto_front[at]]);
        let cells = [
            figures(own.cost, 4),
            duration(own.predicted_ns),
            format!("{:.2}x", cheapest.predicted_ns / own.predicted_ns),
            own.bound.long_name().to_owned(),
        ];
        table.add(point.values.iter().map(ToString::to_string).chain(cells));
    }
    let part = (shown < front.len()).then(|| format!(", of which these {shown} are evenly spaced"));
    let (designs, part) = (counted(front.len(), "design"), part.unwrap_or_default());
    writeln!(
        out,
        "\nThe Pareto front has {designs}{part}. No other is both cheaper and faster.\n{table}"
    )
}
