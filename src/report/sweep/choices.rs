//! Pictures of a choice: variants in order of their time, and designs by cost and time.

use super::scale::{time, time_axis, title};
use super::{front, shading};
use crate::report::chart::{Axis, Chart, Series};
use crate::study::{Ranked, SweepResult};

pub(super) fn ranking(result: &SweepResult) -> Chart {
    let ranks = || (1..).map(f64::from).zip(&result.ranking);
    let times = |wanted: fn(&Ranked) -> bool| {
        let own = ranks().filter(move |(_, ranked)| wanted(ranked));
        own.filter_map(|(rank, ranked)| Some((rank, time(&result.points[ranked.point])?)))
    };
    let intervals = ranks().filter_map(|(rank, ranked)| {
        let point = &result.points[ranked.point];
        let interval = point.job.interval(point.prediction.as_ref()?);
        Some((rank, [interval.low.0, interval.high.0]))
    });
    let chart = Chart::new(
        title(result),
        Axis::linear("rank").whole(true),
        time_axis(result),
    )
    .add(Series::band("80% interval", intervals).colour(0))
    .add(Series::points("predicted", times(|_| true)).colour(0))
    .add(Series::points("worth a run on a card", times(|own| own.is_worth_running)).colour(1));
    let best =
        (result.ranking.first()).map(|best| result.label(&result.points[best.point].values, None));
    best.into_iter()
        .fold(chart, |chart, best| chart.note(format!("best: {best}")))
}

pub(super) fn pareto(result: &SweepResult) -> Chart {
    let all = (result.points.iter()).filter_map(|point| Some((point.cost?, time(point)?)));
    let front = front::entries(result);
    let best = || front.iter().map(|own| (own.cost, own.predicted_ns.0));
    let chart = Chart::new(title(result), Axis::linear("cost"), time_axis(result))
        .add(Series::points("other designs", all).grey())
        .add(Series::line("Pareto front", best()).colour(0))
        .add(Series::points("Pareto front", best()).colour(0));
    let (throughout, in_places) = shading::reasons(&result.points);
    let note = |chart: Chart, reason| chart.note(format!("unvalidated: {reason}"));
    throughout.into_iter().chain(in_places).fold(chart, note)
}
