//! The way round a bank or channel conflict: a neighbour in the sweep, or a padding that it lacks.

use super::Point;
use super::cause::Outcome;
use super::line::STEEP;
use super::run::Runner;
use super::sample::{Sample, place_of};
use super::slow::{AS_GOOD, SlowValue, advised, is_close};
use crate::prediction::{Prediction, Unit};
use rayon::prelude::*;

/// The points on each side of one with conflicts, among which one without is sought.
const NEIGHBOURS: usize = 8;
/// What is added to a value, in turn, in search of one without its conflicts.
const PADDINGS: [f64; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
/// The most points along one variable for which paddings are predicted, the worst first.
const MAX_PADDED: usize = 32;

/// The points of these lines that conflicts make steeply slower than another value.
pub(super) fn conflicts(
    runner: &Runner<'_>,
    points: &[Point],
    lines: &[Vec<Sample<'_>>],
) -> Vec<SlowValue> {
    let mut suspects = Vec::new();
    for line in lines {
        let conflicted = (0..line.len()).filter(|&at| line[at].outcome.conflicts() >= STEEP);
        suspects.extend(conflicted.map(|at| {
            let is_parameter = runner.grid.keys[line[at].variable].is_none();
            let lacks = |padding: &f64| place_of(line, line[at].value + padding).is_none();
            (line, at, is_parameter && PADDINGS.iter().any(lacks))
        }));
    }
    let depth = |&(line, at, _): &(&Vec<Sample<'_>>, usize, bool)| line[at].outcome.conflicts();
    suspects.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    for (.., predicts) in suspects.iter_mut().filter(|at| at.2).skip(MAX_PADDED) {
        *predicts = false;
    }
    let way_round = |&(line, at, predicts): &(&Vec<Sample<'_>>, usize, bool)| {
        let sample = line[at];
        let predict = |value: f64| {
            let name = runner.grid.axes[sample.variable].name();
            let mut job = predicts.then(|| points[sample.point].job.clone())?;
            job.kernel = job.kernel.map(|kernel| kernel.with(name, value));
            // A value that the kernel refuses is no way round.
            runner.engine.predict(&job).ok()
        };
        let near = &line[at.saturating_sub(NEIGHBOURS)..line.len().min(at + NEIGHBOURS + 1)];
        let near = (near.iter()).map(|other| sample.against(other.value, other.outcome));
        let (above, rest): (Vec<_>, Vec<_>) = (near.chain(padded(sample, line, &predict)))
            .partition(|way| way.instead > way.value && is_close(way.value, way.instead));
        nearest(above).or_else(|| nearest(rest))
    };
    suspects.par_iter().filter_map(way_round).collect()
}

/// A point against ever larger paddings, for as long as a larger one may do better.
fn padded(
    sample: Sample<'_>,
    line: &[Sample<'_>],
    predict: &dyn Fn(f64) -> Option<Prediction>,
) -> Vec<SlowValue> {
    let (mut ways, mut is_cured) = (Vec::new(), false);
    for value in PADDINGS.map(|padding| sample.value + padding) {
        if is_cured && !is_close(sample.value, value) {
            break;
        }
        let known = place_of(line, value).map(|at| line[at].outcome);
        let device = sample.outcome.device;
        let predicted = known.is_none().then(|| predict(value)).flatten();
        let predicted = (predicted.as_ref()).map(|prediction| Outcome { prediction, device });
        let Some(outcome) = known.or(predicted) else {
            continue;
        };
        ways.push(sample.against(value, outcome));
        is_cured |= outcome.conflicts() < STEEP;
        // Beyond the L1, a larger padding may also start the rows on a cache line.
        let bound = outcome.prediction.bound;
        if is_cured && !matches!(bound, Unit::L2 | Unit::Llc | Unit::Dram | Unit::Latency) {
            break;
        }
    }
    ways
}

/// The nearest value that gains about as much as any, if the gain is from conflicts.
fn nearest(mut ways: Vec<SlowValue>) -> Option<SlowValue> {
    ways.retain(|way| way.gain >= STEEP && way.instead_time < way.time);
    let cures = ways.iter().filter(|way| way.cause.is_conflict());
    let best = cures.max_by(|a, b| a.gain.total_cmp(&b.gain))?.clone();
    ways.retain(|way| way.gain * AS_GOOD >= best.gain && way.gain <= best.gain * STEEP);
    // Of two as near, the larger is a padding.
    let distance = |way: &SlowValue| (way.instead - way.value).abs();
    ways.sort_by(|a, b| {
        distance(a)
            .total_cmp(&distance(b))
            .then(b.instead.total_cmp(&a.instead))
    });
    let costs: Vec<_> = ways
        .iter()
        .map(|way| (way.instead, way.gain.recip()))
        .collect();
    let way = ways.swap_remove(advised(best.value, best.gain.recip(), &costs)?);
    Some(SlowValue {
        cause: best.cause,
        ..way
    })
}
