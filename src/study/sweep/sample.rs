//! The points of a sweep, as lines along one of its variables.

use super::Point;
use super::grid::Grid;
use crate::device::Value;
use crate::study::cause::Outcome;
use indexmap::IndexMap;
use std::cmp::Ordering;

/// A point that has a prediction, seen along one variable.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub variable: usize,
    pub value: f64,
    /// Its place in the result's `points`.
    pub point: usize,
    pub outcome: Outcome<'a>,
}

impl Sample<'_> {
    pub fn by_cost(&self, other: &Self) -> Ordering {
        self.outcome.cost().total_cmp(&other.outcome.cost())
    }
}

impl Point {
    pub(super) fn outcome(&self) -> Option<Outcome<'_>> {
        let (prediction, device) = (self.prediction.as_ref()?, &*self.job.device);
        Some(Outcome { prediction, device })
    }

    pub(super) fn number(&self, variable: usize) -> Option<f64> {
        match self.values[variable] {
            Value::Number(number) => Some(number),
            Value::Word(_) => None,
        }
    }
}

/// The places in `points` of those that differ only in this variable. Numbers come in order, and
/// once each.
pub(super) fn lines(grid: &Grid<'_>, points: &[Point], variable: usize) -> Vec<Vec<usize>> {
    let mut lines = IndexMap::<usize, Vec<usize>>::new();
    for (index, point) in points.iter().enumerate() {
        let start = grid.line_start(point.place, variable);
        lines.entry(start).or_default().push(index);
    }
    let number = |point: usize| points[point].number(variable).unwrap_or(f64::INFINITY);
    for line in lines.values_mut() {
        line.sort_by(|&a, &b| number(a).total_cmp(&number(b)));
        line.dedup_by_key(|point| &points[*point].values[variable]);
    }
    lines.into_values().collect()
}

/// The points of a line that have a prediction. A word is taken as 0.
pub(super) fn samples<'a>(points: &'a [Point], line: &[usize], variable: usize) -> Vec<Sample<'a>> {
    let sample = |&point: &usize| {
        Some(Sample {
            variable,
            value: points[point].number(variable).unwrap_or(0.0),
            point,
            outcome: points[point].outcome()?,
        })
    };
    line.iter().filter_map(sample).collect()
}

/// Where a line holds a value, if it does.
pub(super) fn place_of(line: &[Sample<'_>], value: f64) -> Option<usize> {
    line.binary_search_by(|sample| sample.value.total_cmp(&value))
        .ok()
}
