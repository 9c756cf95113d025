//! The Pareto front of a design study.

use super::designs;
use super::settings::Settings;
use crate::prediction::Unit;
use crate::report::table::Table;
use crate::report::text::counted;
use crate::study::{Point, SweepResult};
use crate::units::{Joules, Nanoseconds, Watts};
use serde::Serialize;

/// The most designs that get a line.
const MAX_ROWS: usize = 24;

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    /// Today's chip is no point of the sweep.
    #[serde(skip_serializing_if = "Option::is_none")]
    point: Option<usize>,
    params: Settings<'a>,
    cost: Option<f64>,
    predicted_ns: Nanoseconds,
    speedup: Option<f64>,
    power_w: Option<Watts>,
    energy_j: Option<Joules>,
    bound: Unit,
}

pub(super) fn entry<'a>(result: &'a SweepResult, point: &'a Point) -> Option<Entry<'a>> {
    let prediction = point.prediction.as_ref()?;
    Some(Entry {
        point: None,
        params: result.settings(point),
        cost: point.cost,
        predicted_ns: prediction.time,
        speedup: point.speedup,
        power_w: prediction.power,
        energy_j: prediction.energy(),
        bound: prediction.bound,
    })
}

pub(super) fn points(result: &SweepResult) -> Vec<&Point> {
    result
        .pareto_front
        .iter()
        .map(|&at| &result.points[at])
        .collect()
}

pub(super) fn entries(result: &SweepResult) -> Vec<Entry<'_>> {
    let placed = points(result).into_iter().filter_map(|own| {
        Some(Entry {
            point: Some(own.place),
            ..entry(result, own)?
        })
    });
    placed.collect()
}

/// A sentence on it, and its table.
pub(super) fn told(result: &SweepResult) -> Option<(String, Table)> {
    let front = Some(points(result)).filter(|front| !front.is_empty())?;
    let shown = designs::evenly(&front, MAX_ROWS);
    let part = (shown.len() < front.len())
        .then(|| format!(", of which these {} are evenly spaced", shown.len()));
    let (count, part) = (counted(front.len(), "design"), part.unwrap_or_default());
    let sentence =
        format!("The Pareto front has {count}{part}. No other is both cheaper and faster.");
    Some((sentence, designs::table(result, &shown)))
}
