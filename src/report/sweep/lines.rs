//! Time and bandwidth along one variable, with a line for each value of the others.

use super::scale::{Scale, merit, merit_axis, time, title, value_axis};
use super::{SIZE, labels, shading};
use crate::device::Value;
use crate::report::chart::{Axis, Chart, Series};
use crate::study::{Measurement, Point, SweepResult};
use indexmap::IndexMap;

/// The most lines that a reader can tell apart.
pub(super) const MAX_LINES: usize = 9;
/// The most lines whose bands can overlap and still be read.
const MAX_BANDS: usize = 4;
/// The most points of a line that each get a dot.
const MAX_DOTS: usize = 40;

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

    /// Time and bandwidth, or the speed-ups of a mix.
    pub fn panels(&self) -> Vec<Chart> {
        match self.result.is_mix() {
            true => vec![self.speedups()],
            false => [self.times()]
                .into_iter()
                .chain(self.bandwidths().map(Chart::explained_above))
                .collect(),
        }
    }

    /// Of one line, those of its workloads too.
    fn speedups(&self) -> Chart {
        let chart = self.panel(title(self.result), merit_axis(self.result));
        let mut chart = self.draw(chart, "geometric mean", merit, |_| None);
        if let (Some((_, line)), 1) = (self.lines.first(), self.lines.len()) {
            let told = (self.result.workloads.iter().enumerate())
                .filter(|(_, own)| own.left_out.is_none());
            for (at, workload) in told.take(MAX_LINES - 1) {
                let curve = line.curve(move |point| point.workloads[at]?.speedup);
                chart = chart.add(
                    match self.x.is_numeric {
                        true => Series::dashed(&workload.name, curve),
                        false => Series::rings(&workload.name, curve),
                    }
                    .colour(1 + at % (MAX_LINES - 1)),
                );
            }
        }
        chart
    }

    fn times(&self) -> Chart {
        let mut chart = self.panel(title(self.result), merit_axis(self.result));
        chart = self.draw(chart, "predicted", time, |at| Some(at.time.0));
        if self.lines.len() <= MAX_BANDS {
            for (colour, line) in self.lines.values().enumerate() {
                chart = chart.add(self.band(line).colour(colour));
            }
        }
        // A label would not say which of several lines it is for.
        match self
            .result
            .variables
            .iter()
            .filter(|at| at.values.len() > 1)
            .count()
        {
            ..=1 => labels::add(chart, self.result, self.x),
            _ => chart,
        }
    }

    /// The 80% interval along a line.
    fn band(&self, line: &Line<'_>) -> Series {
        const GAP: [f64; 2] = [f64::NAN; 2];
        let ends = |point: &Point| point.interval.map(|own| [own.low.0, own.high.0]);
        let edges = line.points.iter().flat_map(|&(x, point)| {
            // Nothing lies between two words.
            let gap = (!self.x.is_numeric).then_some((x, GAP));
            [(x, ends(point).unwrap_or(GAP))].into_iter().chain(gap)
        });
        Series::band("80% interval", edges)
    }

    fn bandwidths(&self) -> Option<Chart> {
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
        let mut chart = self.panel("Useful bandwidth".into(), axis);
        // It goes first, so that the useful bandwidth shows where the two are equal.
        if let (Some((_, line)), 1) = (self.lines.first(), self.lines.len()) {
            let (name, curve) = ("moved to and from memory", line.curve(moved));
            chart = chart.add(match self.x.is_numeric {
                true => Series::line(name, curve).colour(1),
                false => Series::points(name, curve).colour(1),
            });
        }
        Some(self.draw(chart, "useful", useful, measured))
    }

    /// An empty chart, which says what is unvalidated.
    fn panel(&self, title: String, y: Axis) -> Chart {
        let lines = self
            .lines
            .iter()
            .map(|(others, line)| (&**others, &*line.points));
        shading::add(
            Chart::new(title, self.x.axis(), y).size(SIZE.0, SIZE.1),
            &lines.collect::<Vec<_>>(),
        )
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
            if self.x.is_numeric {
                chart = chart.add(Series::line(name, line.curve(&predicted)).colour(colour));
            }
            // Dots tell what was predicted from what is drawn between.
            if !self.x.is_numeric || line.points.len() <= MAX_DOTS {
                chart = chart.add(Series::points(name, line.curve(&predicted)).colour(colour));
            }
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
