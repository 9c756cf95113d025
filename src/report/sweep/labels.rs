//! What a plot of one line says of it in words: where each cause sets in, and the values to avoid.

use super::scale::Scale;
use super::{avoid, regimes};
use crate::report::chart::{Chart, Series};
use crate::study::{Cause, Regime, SweepResult};

/// The most labels of regimes, and of sets to avoid.
const MAX_REGIMES: usize = 4;
const MAX_SETS: usize = 3;
/// Past this many values, their dots would hide the line.
const MAX_DOTS: usize = 64;

pub(super) fn add(mut chart: Chart, result: &SweepResult, x: &Scale<'_>) -> Chart {
    let variable = x.variable;
    let name = &result.variables[variable].name;
    let place = |point: usize| x.x(&result.points[point].values).unwrap_or(f64::NAN);
    let sets = (result.values_to_avoid.iter()).filter(|set| set.variable == variable);
    let sets: Vec<_> = sets.take(MAX_SETS).collect();
    for set in &sets {
        let (worst, remedy) = (set.worst(), avoid::remedy(set));
        let remedy = remedy.unwrap_or_else(|| format!("use {} for {}", worst.instead, worst.value));
        let up_to = if set.values.len() > 1 { "up to " } else { "" };
        let why = match set.cause {
            Cause::Other => String::new(),
            _ => format!("{}; ", set.explanation()),
        };
        let (values, gain) = (avoid::description(set), worst.gain);
        let label = format!("avoid {values}: {why}{remedy} to gain {up_to}{gain:.1}x");
        chart = chart.mark(place(worst.point), label);
    }
    let dotted = sets.iter().filter(|set| set.values.len() <= MAX_DOTS);
    let dots = dotted
        .flat_map(|set| &set.values)
        .map(|slow| (place(slow.point), slow.time.0));
    let dots: Vec<_> = dots.collect();
    if !dots.is_empty() {
        chart = chart.add(Series::points("values to avoid", dots).colour(1));
    }
    let why = regimes::explanation;
    let mut spans: Vec<_> = result.regimes.chunk_by(|a, b| why(a) == why(b)).collect();
    // One reason throughout is no cliff, and a cause that a set names needs no second label.
    if (spans.len() == 1 && spans[0][0].bound.is_some()) || !x.is_numeric {
        return chart;
    }
    let is_in_set =
        |point: &usize| (sets.iter().flat_map(|set| &set.values)).any(|at| at.point == *point);
    spans.retain(|span| {
        span[0].points.is_empty() || !span.iter().flat_map(|at| &at.points).all(is_in_set)
    });
    // Nor does a lone value at which nothing sets in.
    spans.retain(|span| {
        span[0].cause.or(span[0].relief).is_some() || span[0].first != span[span.len() - 1].last
    });
    let depth = |span: &[Regime]| {
        let most = span.iter().filter_map(|regime| regime.slowdown);
        most.fold(1.0, |depth: f64, [_, most]| depth.max(most))
    };
    spans.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    for span in spans.into_iter().take(MAX_REGIMES) {
        let mut whole = span[0].clone();
        whole.last = span[span.len() - 1].last;
        let label = format!("{name} {}: {}", regimes::range(result, &whole), why(&whole));
        chart = chart.mark(place(whole.first), label);
    }
    chart
}
