//! Pictures of a choice: variants in order of their time, and designs by cost and time.

use super::scale::{merit, merit_axis, title};
use super::{SIZE, designs, front, shading};
use crate::device::Value;
use crate::report::chart::{Axis, Chart, Series};
use crate::study::{Point, Ranked, SweepResult};

/// The most designs that are labelled, as far as they have room.
const MOST_LABELS: usize = 12;

pub(super) fn ranking(result: &SweepResult) -> Chart {
    let ranks = || (1..).map(f64::from).zip(&result.ranking);
    let times = |wanted: fn(&Ranked) -> bool| {
        let own = ranks().filter(move |(_, ranked)| wanted(ranked));
        own.filter_map(|(rank, ranked)| Some((rank, merit(&result.points[ranked.point])?)))
    };
    let intervals = ranks().filter_map(|(rank, ranked)| {
        let interval = result.points[ranked.point]
            .interval
            .filter(|_| !result.is_mix())?;
        Some((rank, [interval.low.0, interval.high.0]))
    });
    let chart = Chart::new(
        title(result),
        Axis::linear("rank").whole(true),
        merit_axis(result),
    )
    .size(SIZE.0, SIZE.1)
    .add(Series::band(if result.is_mix() { "" } else { "80% interval" }, intervals).colour(0))
    .add(Series::points("predicted", times(|_| true)).colour(0));
    let chart = match result.today {
        Some(_) => chart,
        None => chart.add(
            Series::points("worth a run on a card", times(|own| own.is_worth_running)).colour(1),
        ),
    };
    let best =
        (result.ranking.first()).map(|best| result.label(&result.points[best.point].values, None));
    best.into_iter()
        .fold(chart, |chart, best| chart.note(format!("best: {best}")))
}

pub(super) fn pareto(result: &SweepResult) -> Chart {
    let place = |point: &Point| Some((point.cost?, merit(point)?));
    let front = front::points(result);
    let best = || front.iter().copied().filter_map(place);
    let mut chart = Chart::new(title(result), Axis::linear("cost"), merit_axis(result))
        .size(SIZE.0, SIZE.1 * 3 / 2)
        .subtitle(format!(
            "Labels give {}.",
            Vec::from_iter(result.names()).join(" / ")
        ))
        .add(Series::points("other designs", result.points.iter().filter_map(place)).grey())
        .add(Series::line("Pareto front", best()).colour(0))
        .add(Series::points("Pareto front", best()).colour(0));
    let today = result
        .today
        .as_ref()
        .and_then(place)
        .map(|at| (at, format!("today: {}", result.device.name())));
    if let Some((at, _)) = today {
        chart = chart.add(Series::points("today's chip", [at]).colour(1));
    }
    let label = |point: &Point| {
        Some((
            place(point)?,
            Vec::from_iter(point.values.iter().map(Value::to_string)).join(" / "),
        ))
    };
    // The ends come first, since labels that find no room are left out.
    let mut labelled = designs::evenly(&front, MOST_LABELS);
    labelled.rotate_right(1);
    chart = chart.add(Series::callouts(
        today
            .into_iter()
            .chain(labelled.into_iter().filter_map(label)),
    ));
    let (throughout, in_places) = shading::reasons(&result.points);
    let note = |chart: Chart, reason| chart.note(format!("unvalidated: {reason}"));
    throughout.into_iter().chain(in_places).fold(chart, note)
}
