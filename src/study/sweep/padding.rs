//! Further points for a sweep that has bank or channel conflicts: the paddings that it lacks.

use super::Point;
use super::grid::Target;
use super::outliers::{STEEP, is_close};
use super::run::Runner;
use super::sample::{Sample, place_of};
use crate::prediction::{Prediction, Unit};
use crate::study::cause::Outcome;
use rayon::prelude::*;

/// What is added to a value, in turn, in search of one without its conflicts.
const PADDINGS: [f64; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
/// The most points along one variable for which paddings are predicted, the worst first.
const MAX_PADDED: usize = 32;

/// For each line, values that it lacks, with their predictions.
pub(super) fn paddings(
    runner: &Runner<'_>,
    points: &[Point],
    lines: &[Vec<Sample<'_>>],
) -> Vec<Vec<(f64, Prediction)>> {
    let all = (lines.iter().enumerate())
        .flat_map(|(line, samples)| samples.iter().map(move |&own| (line, own)));
    let mut suspects = Vec::from_iter(all.filter(|&(line, own)| {
        let lacks = |value| place_of(&lines[line], value).is_none();
        matches!(runner.grid.targets[own.variable], Target::Parameter)
            && own.outcome.conflicts() >= STEEP
            && tried(own.value).any(lacks)
    }));
    suspects.sort_by(|a, b| b.1.outcome.conflicts().total_cmp(&a.1.outcome.conflicts()));
    suspects.truncate(MAX_PADDED);
    let predict = |&(line, own): &(usize, Sample<'_>)| {
        (line, padded(runner, &points[own.point], own, &lines[line]))
    };
    let mut found = vec![Vec::new(); lines.len()];
    for (line, more) in suspects.par_iter().map(predict).collect::<Vec<_>>() {
        found[line].extend(more);
    }
    found
}

fn tried(value: f64) -> impl Iterator<Item = f64> {
    let padded = PADDINGS.into_iter().map(move |padding| value + padding);
    padded.filter(move |&other| is_close(value, other))
}

/// Ever larger paddings of a point, for as long as a larger one may do better.
fn padded(
    runner: &Runner<'_>,
    point: &Point,
    sample: Sample<'_>,
    line: &[Sample<'_>],
) -> Vec<(f64, Prediction)> {
    let (name, device) = (
        runner.grid.axes[sample.variable].name(),
        sample.outcome.device,
    );
    // Beyond the L1, a larger padding may also start the rows on a cache line.
    let is_enough = |prediction: &Prediction| {
        Outcome { prediction, device }.conflicts() < STEEP
            && !matches!(
                prediction.bound,
                Unit::L2 | Unit::Llc | Unit::Dram | Unit::Latency
            )
    };
    let mut found: Vec<(f64, Prediction)> = Vec::new();
    for value in tried(sample.value) {
        let known = place_of(line, value).map(|at| line[at].outcome.prediction);
        if known.is_none() {
            let mut job = point.job.clone();
            job.kernel = job.kernel.map(|kernel| kernel.with(name, value));
            // A value that the kernel refuses is no way round.
            found.extend(
                runner
                    .engine
                    .predict(&job)
                    .map(|prediction| (value, prediction)),
            );
        }
        if known
            .or(found.last().map(|(_, last)| last))
            .is_some_and(is_enough)
        {
            break;
        }
    }
    found
}
