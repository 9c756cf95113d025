//! Where a plot rests on something that no recording covers, and on what.

use crate::report::chart::Chart;
use crate::study::Point;
use indexmap::IndexSet;

/// The most lines that are named as those to which a reason applies.
const MAX_NAMED: usize = 2;

/// A line's name, and its points in order of x.
type Line<'a> = (&'a str, &'a [(f64, &'a Point)]);

/// Shades the values at which each reason holds. One that holds at every value is only stated,
/// since shading it all would mark nothing out.
pub(super) fn add(mut chart: Chart, lines: &[Line<'_>]) -> Chart {
    let points = || lines.iter().flat_map(|(_, points)| *points);
    let predictions = points().filter_map(|(_, point)| point.prediction.as_ref());
    let reasons: IndexSet<&str> = predictions
        .flat_map(|at| at.unvalidated.iter().copied())
        .collect();
    for reason in reasons {
        let holds = |point: &Point| Some(point.prediction.as_ref()?.unvalidated.contains(&reason));
        let concerned =
            (lines.iter()).filter(|(_, line)| line.iter().any(|at| holds(at.1) == Some(true)));
        let concerned: Vec<&str> = concerned.map(|&(name, _)| name).collect();
        let which = match concerned.len() {
            all if all == lines.len() => String::new(),
            ..=MAX_NAMED => format!(" ({})", concerned.join("; ")),
            some => format!(" ({some} of the lines)"),
        };
        let mut marks: Vec<_> = points().map(|&(x, point)| (x, holds(point))).collect();
        marks.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        marks.dedup_by_key(|(x, _)| *x);
        if marks.iter().all(|(_, holds)| *holds != Some(false)) {
            chart = chart.note(format!("unvalidated throughout: {reason}{which}"));
            continue;
        }
        let name = format!("unvalidated: {reason}{which}");
        let between = |before: usize, after: usize| {
            marks[before]
                .0
                .midpoint(marks[after.min(marks.len() - 1)].0)
        };
        let mut start: usize = 0;
        for run in marks.chunk_by(|a, b| a.1 == b.1) {
            let end = start + run.len();
            if run[0].1 == Some(true) {
                let from = between(start.saturating_sub(1), start);
                chart = chart.shade(from, between(end - 1, end), &name);
            }
            start = end;
        }
    }
    chart
}

/// The reasons that hold at every point with a prediction, and those that hold only at some.
pub(super) fn reasons(points: &[Point]) -> (Vec<&'static str>, Vec<&'static str>) {
    let predictions = points.iter().filter_map(|point| point.prediction.as_ref());
    let all: IndexSet<_> = (predictions
        .clone()
        .flat_map(|at| at.unvalidated.iter().copied()))
    .collect();
    (all.into_iter()).partition(|reason| {
        predictions
            .clone()
            .all(|at| at.unvalidated.contains(reason))
    })
}
