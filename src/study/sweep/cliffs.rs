//! Finding the cliffs of a sweep, and the nearest value that avoids each.
//!
//! Every line of points along a numeric variable is searched. A point with bank or channel
//! conflicts is set against its neighbours and, where the sweep does not hold the next value up (as
//! in `1..4096*2`), against a few paddings. The other points are searched for spikes and steps.

use super::cause::Outcome;
use super::line::{Found, Line, STEEP};
use super::run::Runner;
use super::{Cause, Point};
use crate::device::Value;
use crate::prediction::Unit;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// The points on each side of one with conflicts, among which one without is sought.
const NEIGHBOURS: usize = 8;
/// What is added to a value, in turn, in search of one without its conflicts.
const PADDINGS: [f64; 7] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// The most points along one variable for which paddings are tried, the worst first.
const MAX_PADDED: usize = 32;

/// A value at which a kernel takes at least 25% longer per useful byte than at one nearby.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cliff {
    /// The variable that crosses it, as a place in the result's `variables`.
    pub variable: usize,
    /// Where it starts.
    pub value: f64,
    /// Where it is deepest: `value` itself, unless the cost goes on rising.
    pub worst: f64,
    /// The nearest value that avoids it, which may be one that the sweep does not hold.
    pub avoid: f64,
    /// Time per useful byte at `worst`, over that at `avoid`.
    pub slowdown: f64,
    /// The mechanism.
    pub cause: Cause,
    /// The limiting unit at `worst`.
    pub bound: Unit,
    /// The point at `worst`, as a place in the result's `points`.
    pub point: usize,
}

/// A point that has a prediction, seen along one variable.
#[derive(Clone, Copy)]
struct Sample<'a> {
    variable: usize,
    value: f64,
    point: usize,
    outcome: Outcome<'a>,
}

impl Sample<'_> {
    fn cliff(self, avoid: f64, faster: Outcome<'_>) -> Cliff {
        Cliff {
            variable: self.variable,
            value: self.value,
            worst: self.value,
            avoid,
            slowdown: self.outcome.cost() / faster.cost(),
            cause: self.outcome.cause_against(faster),
            bound: self.outcome.prediction.bound,
            point: self.point,
        }
    }
}

pub(super) fn find(runner: &Runner<'_>, points: &[Point]) -> Vec<Cliff> {
    let mut cliffs = Vec::new();
    if !runner.is_one_kernel() {
        return cliffs;
    }
    let length = |variable: usize| runner.grid.axes[variable].values().len();
    let variables = 0..runner.grid.axes.len();
    // Two values beside a longer variable are two curves to compare, and no curve themselves.
    let has_curve = variables.clone().any(|variable| length(variable) > 2);
    for variable in variables.filter(|&variable| !has_curve || length(variable) != 2) {
        let lines = lines(runner, points, variable);
        let conflicts = conflicts(runner, points, &lines);
        let known: FxHashSet<usize> = conflicts.iter().map(|cliff| cliff.point).collect();
        cliffs.extend(lines.iter().flat_map(|line| along(line, &known)));
        cliffs.extend(conflicts);
    }
    cliffs.sort_by(|a, b| (b.slowdown.total_cmp(&a.slowdown)).then(a.point.cmp(&b.point)));
    cliffs
}

fn lines<'a>(runner: &Runner<'_>, points: &'a [Point], variable: usize) -> Vec<Vec<Sample<'a>>> {
    let mut lines = IndexMap::<usize, Vec<Sample<'_>>>::new();
    for (index, point) in points.iter().enumerate() {
        if let (&Value::Number(value), Some(prediction)) =
            (&point.values[variable], &point.prediction)
        {
            let (start, device) = (
                runner.grid.line_start(point.place, variable),
                &*point.job.device,
            );
            lines.entry(start).or_default().push(Sample {
                variable,
                value,
                point: index,
                outcome: Outcome { prediction, device },
            });
        }
    }
    for line in lines.values_mut() {
        line.sort_by(|a, b| a.value.total_cmp(&b.value));
        line.dedup_by_key(|sample| sample.value);
    }
    lines.into_values().collect()
}

/// The cliffs of one line, but for those at points that are `known` to be on one.
fn along(samples: &[Sample<'_>], known: &FxHashSet<usize>) -> Vec<Cliff> {
    let unknown = samples.iter().filter(|at| !known.contains(&at.point));
    let samples: Vec<_> = unknown.collect();
    let line = Line {
        values: samples.iter().map(|sample| sample.value).collect(),
        costs: samples.iter().map(|at| at.outcome.cost()).collect(),
        cause: &|slow, fast| (samples[slow].outcome).cause_against(samples[fast].outcome),
    };
    let mut found = line.spikes();
    let is_spike = |at: &usize| found.binary_search_by_key(at, |spike| spike.edge).is_ok();
    let mut rest: Vec<usize> = (0..samples.len()).filter(|at| !is_spike(at)).collect();
    found.extend(line.steps(&rest));
    rest.reverse();
    found.extend(line.steps(&rest));
    let cliff = |found: Found| {
        let avoid = samples[found.avoid];
        Cliff {
            value: samples[found.edge].value,
            cause: found.cause,
            ..samples[found.worst].cliff(avoid.value, avoid.outcome)
        }
    };
    found.into_iter().map(cliff).collect()
}

/// The cliffs that are due to conflicts.
fn conflicts(runner: &Runner<'_>, points: &[Point], lines: &[Vec<Sample<'_>>]) -> Vec<Cliff> {
    let mut suspects = Vec::new();
    for line in lines {
        for (at, &sample) in line.iter().enumerate() {
            let near = &line[at.saturating_sub(NEIGHBOURS)..line.len().min(at + NEIGHBOURS + 1)];
            let has_next = near.iter().any(|next| next.value == sample.value + 1.0);
            let is_parameter = runner.grid.keys[sample.variable].is_none();
            suspects.push((sample, near, is_parameter && !has_next));
        }
    }
    suspects.retain(|(sample, ..)| sample.outcome.conflicts() >= STEEP);
    suspects.sort_by(|a, b| (b.0.outcome.conflicts()).total_cmp(&a.0.outcome.conflicts()));
    for (.., pads) in suspects.iter_mut().filter(|at| at.2).skip(MAX_PADDED) {
        *pads = false;
    }
    let cliff = |&(sample, near, pads): &(Sample<'_>, &[Sample<'_>], bool)| {
        let against = |other: &Sample<'_>| sample.cliff(other.value, other.outcome);
        let mut ways: Vec<Cliff> = near.iter().map(against).collect();
        if pads {
            ways.extend(padded(runner, &points[sample.point], sample));
        }
        nearest_way_round(ways)
    };
    suspects.par_iter().filter_map(cliff).collect()
}

/// A point against ever larger paddings, up to the first that has no conflicts.
fn padded(runner: &Runner<'_>, point: &Point, sample: Sample<'_>) -> Vec<Cliff> {
    let name = runner.grid.axes[sample.variable].name();
    let mut ways = Vec::new();
    for value in PADDINGS.map(|padding| sample.value + padding) {
        let mut job = point.job.clone();
        job.kernel = job.kernel.map(|kernel| kernel.with(name, value));
        // A value that the kernel refuses is no way round.
        let Ok(prediction) = &runner.engine.predict(&job) else {
            continue;
        };
        let device = &*job.device;
        let outcome = Outcome { prediction, device };
        ways.push(sample.cliff(value, outcome));
        if outcome.conflicts() < STEEP {
            break;
        }
    }
    ways
}

/// The nearest value that gains about as much as any. Of two as near, the larger is a padding.
fn nearest_way_round(mut ways: Vec<Cliff>) -> Option<Cliff> {
    ways.retain(|way| way.cause.is_conflict() && way.slowdown >= STEEP);
    let most = ways.iter().map(|way| way.slowdown).fold(0.0, f64::max);
    ways.retain(|way| way.slowdown * STEEP > most);
    let distance = |way: &Cliff| (way.avoid - way.value).abs();
    let nearer = |a: &Cliff, b: &Cliff| distance(a).total_cmp(&distance(b));
    (ways.into_iter()).min_by(|a, b| nearer(a, b).then(b.avoid.total_cmp(&a.avoid)))
}
