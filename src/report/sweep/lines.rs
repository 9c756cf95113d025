//! Time and bandwidth along one variable, with a line for each value of the others.

use super::cliffs;
use super::scale::{Scale, is_unvalidated, time, time_axis, title, value_axis};
use crate::device::Value;
use crate::report::chart::{Axis, Chart, Series};
use crate::study::{Measurement, Point, SweepResult};
use indexmap::{IndexMap, IndexSet};

/// The most lines that a reader can tell apart.
pub(super) const MAX_LINES: usize = 9;
/// The most cliffs that are marked.
const MAX_MARKS: usize = 4;

/// What lies along x for one value of the other variables.
#[derive(Default)]
struct Line<'a> {
    points: Vec<(f64, &'a Point)>,
    measured: Vec<(f64, &'a Measurement)>,
}

pub(super) struct Lines<'a> {
    result: &'a SweepResult,
    x: &'a Scale<'a>,
    /// By the other variables' values. Of too many, only those that have measurements.
    lines: IndexMap<String, Line<'a>>,
}

impl<'a> Lines<'a> {
    pub fn new(result: &'a SweepResult, x: &'a Scale<'a>) -> Self {
        let mut lines = IndexMap::<_, Line<'_>>::new();
        let others = |values: &[Value]| result.label(values, Some(x.variable));
        for point in &result.points {
            let line = lines.entry(others(&point.values)).or_default();
            line.points.extend(x.x(&point.values).map(|x| (x, point)));
        }
        for measurement in &result.measurements {
            if let Some(line) = lines.get_mut(&others(&measurement.values)) {
                (line.measured).extend(x.x(&measurement.values).map(|x| (x, measurement)));
            }
        }
        if lines.len() > MAX_LINES {
            lines.retain(|_, line| !line.measured.is_empty());
            lines.truncate(MAX_LINES);
        }
        for line in lines.values_mut() {
            line.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Self { result, x, lines }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn times(&self) -> Chart {
        let mut chart = self.panel(title(self.result), time_axis(self.result));
        chart = self.draw(chart, "predicted", time, |at| Some(at.time.0));
        let groups = cliffs::groups(self.result);
        let along = groups.iter().filter(|at| at[0].variable == self.x.variable);
        let mut causes = IndexSet::new();
        let worst_of_each = along.map(|at| at[0]).filter(|at| causes.insert(at.cause));
        let marked = worst_of_each.take(if self.lines.len() == 1 { MAX_MARKS } else { 0 });
        marked.fold(chart, |chart, cliff| {
            chart.mark(cliff.value, cliff.cause.name())
        })
    }

    pub fn bandwidths(&self) -> Option<Chart> {
        let useful = |point: &Point| Some(point.useful_bandwidth()?.0);
        let moved = |point: &Point| Some(point.moved_bandwidth()?.0);
        let points = || self.result.points.iter();
        let measured = |at: &Measurement| Some((at.useful? / at.time).0);
        if points().all(|point| useful(point).is_none()) {
            points().find_map(moved)?;
            let axis = value_axis("GB/s", points().filter_map(moved));
            let chart = self.panel("Bandwidth to and from memory".into(), axis);
            return Some(self.draw(chart, "moved", moved, |_| None));
        }
        let axis = value_axis("GB/s", points().filter_map(useful));
        let chart = self.panel("Useful bandwidth".into(), axis);
        let chart = self.draw(chart, "useful", useful, measured);
        Some(match self.lines.first() {
            Some((_, line)) if self.lines.len() == 1 => {
                let name = "moved to and from memory";
                chart.add(Series::line(name, line.curve(moved)).colour(1))
            }
            _ => chart,
        })
    }

    /// An empty chart, shaded where any line is unvalidated.
    fn panel(&self, title: String, y: Axis) -> Chart {
        let points = self.lines.values().flat_map(|line| &line.points);
        let mut unvalidated: Vec<_> = points.map(|&(x, at)| (x, is_unvalidated(at))).collect();
        unvalidated.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        unvalidated.dedup_by_key(|(x, _)| *x);
        let between = |before: usize, after: usize| {
            unvalidated[before]
                .0
                .midpoint(unvalidated[after.min(unvalidated.len() - 1)].0)
        };
        let mut chart = Chart::new(title, self.x.axis(), y);
        let mut start: usize = 0;
        for run in unvalidated.chunk_by(|a, b| a.1 == b.1) {
            let end = start + run.len();
            if run[0].1 {
                let from = between(start.saturating_sub(1), start);
                chart = chart.shade(from, between(end - 1, end), "unvalidated");
            }
            start = end;
        }
        chart
    }

    fn draw(
        &self,
        mut chart: Chart,
        sole_name: &str,
        predicted: impl Fn(&Point) -> Option<f64>,
        measured: impl Fn(&Measurement) -> Option<f64>,
    ) -> Chart {
        let mut recordings = Vec::new();
        for (colour, (others, line)) in self.lines.iter().enumerate() {
            let name = if others.is_empty() { sole_name } else { others };
            let curve = line.curve(&predicted);
            chart = chart.add(match self.x.is_numeric {
                true => Series::line(name, curve).colour(colour),
                false => Series::points(name, curve).colour(colour),
            });
            let dots = (line.measured.iter()).filter_map(|&(x, at)| Some((x, measured(at)?)));
            if !line.measured.is_empty() {
                let name = if recordings.is_empty() {
                    "measured"
                } else {
                    ""
                };
                recordings.push(Series::rings(name, dots).colour(colour));
            }
        }
        recordings.into_iter().fold(chart, Chart::add)
    }
}

impl Line<'_> {
    /// A point without a value breaks the curve.
    fn curve(&self, y: impl Fn(&Point) -> Option<f64>) -> impl Iterator<Item = (f64, f64)> {
        (self.points.iter()).map(move |&(x, point)| (x, y(point).unwrap_or(f64::NAN)))
    }
}
