//! The report's section on counters: each one predicted against recorded.

use super::points::{self, Colours};
use super::times::SMALL;
use crate::report::chart::{Axis, Chart, Series};
use crate::report::figure::Figure;
use crate::report::html::{Fold, Page};
use crate::report::table::Table;
use crate::report::text::{count, counted, or_unknown};
use crate::report::validation::tables::{pct, size};
use crate::study::{CounterErrors, Validation};
use serde_json::json;
use std::ops::RangeInclusive;

/// A counter whose mean error is no larger counts as well predicted.
pub(super) const CLOSE_PCT: f64 = 10.0;
/// Figures stand three in a row. So many rows are not folded away, as far as they hold a miss.
const OPEN_ROWS: RangeInclusive<usize> = 1..=3;
const FIGURES_IN_A_ROW: usize = 3;
/// A table with more lines than this is folded.
const OPEN_LINES: usize = 24;
/// The points of all figures together.
const MOST_POINTS: usize = 16_000;

pub(super) fn write(page: &mut Page, validation: &Validation, colours: &Colours) {
    if validation.counters.is_empty() {
        return;
    }
    let mut counters = Vec::from_iter(&validation.counters);
    counters.sort_by(|a, b| mean_error(b).total_cmp(&mean_error(a)));
    page.section("Counters").text(
        "Each figure sets a counter's predictions against its recordings, with a point for each \
         kernel and grid at its median. The counter that is furthest off comes first. The \
         correlation r is that of the logarithms. Counters that a prediction was given are not \
         scored, and the runtime's own kernels count only as rows.",
    );
    let most = MOST_POINTS / counters.len();
    let figures = (counters.iter()).filter_map(|one| figure(validation, one, colours, most));
    let mut figures = Vec::from_iter(figures);
    let missed = counters.partition_point(|counter| mean_error(counter) > CLOSE_PCT);
    let rows = missed
        .div_ceil(FIGURES_IN_A_ROW)
        .clamp(*OPEN_ROWS.start(), *OPEN_ROWS.end());
    let rest = figures.split_off((rows * FIGURES_IN_A_ROW).min(figures.len()));
    page.charts(figures);
    if !rest.is_empty() {
        let summary = counted(rest.len(), "closer counter");
        page.fold(Fold::closed(summary), |page| {
            page.charts(rest);
        });
    }
    let fold = Fold::closed("Every counter's errors, over kernels and over rows");
    page.fold(fold.open_if(counters.len() <= OPEN_LINES), |page| {
        page.table(table(&counters));
    });
}

/// One that only the runtime's own kernels have is not plotted, and comes last.
fn mean_error(counter: &CounterErrors) -> f64 {
    match (counter.errors_by_group, counter.errors) {
        (Some(errors), _) => errors.mean_pct,
        (None, Some(_)) => -1.0,
        (None, None) => f64::INFINITY,
    }
}

fn correlation(value: f64) -> String {
    format!("{value:.3}")
}

fn figure(
    validation: &Validation,
    counter: &CounterErrors,
    colours: &Colours,
    most_points: usize,
) -> Option<Figure> {
    let all = points::groups(validation, |case| {
        Some(&case.readings.counters.get(&counter.name)?.groups)
    });
    let step = all
        .len()
        .div_ceil(most_points.clamp(1, points::MOST_POINTS));
    let shown = Vec::from_iter(all.iter().copied().step_by(step.max(1)));
    let values = || (shown.iter()).flat_map(|(_, one)| [one.measured, one.predicted]);
    let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
    // A logarithmic axis has no place for 0, so it is kept for data that needs it.
    let least_above_0 = values().filter(|&value| value > 0.0).fold(most, f64::min);
    let zeros = (shown.iter()).filter(|(_, one)| one.measured.min(one.predicted) <= 0.0);
    let is_log = most > 10.0 * least_above_0 && 2 * zeros.clone().count() < shown.len();
    let (axis, ends): (fn(&'static str) -> Axis, _) = match is_log {
        true => (Axis::log, [least_above_0 / 1.2, most * 1.2]),
        false => (Axis::linear, [least.min(0.0), most * 1.1]),
    };
    let chart = Chart::new(&counter.name, axis("Recorded"), axis("Predicted"));
    let mut chart = chart.add(Series::guide("", ends.map(|end| (end, end))));
    let places = (shown.iter()).map(|&(point, one)| (point, (one.measured, one.predicted)));
    for ((colour, name), places) in colours.split(places) {
        chart = chart.add(Series::points(name, places).colour(colour));
    }
    let mut caption = match all.len() {
        1 => "Of one kernel.".to_owned(),
        all if all == shown.len() => format!("Over {} kernels and grids.", count(all as f64)),
        all => format!(
            "It shows {} of {} kernels and grids.",
            shown.len(),
            count(all as f64)
        ),
    };
    if let (true, zeros @ 1..) = (is_log, zeros.count()) {
        caption += &format!(" The axes cannot show {zeros} with a value of 0.");
    }
    let data = shown.iter().map(|(point, one)| {
        point.record(json!({"recorded": one.measured, "predicted": one.predicted}))
    });
    let chart = chart.subtitle(scores(counter)).size(SMALL.0, SMALL.1);
    Some(Figure::new(chart, caption).with_data(data))
}

fn scores(counter: &CounterErrors) -> String {
    let error = match counter.errors_by_group {
        Some(errors) => format!("mean error {}", pct(errors.mean_pct)),
        None => "recorded as 0".to_owned(),
    };
    match counter.correlation_by_group {
        Some(value) => format!("{error}, correlation r = {}", correlation(value)),
        None => format!("{error}; too few values for a correlation"),
    }
}

fn table(counters: &[&CounterErrors]) -> Table {
    let mut table = Table::new(&[
        "counter",
        ">kernels",
        ">mean error",
        ">worst",
        ">correlation",
        ">rows",
        ">mean error",
        ">worst",
        ">correlation",
    ]);
    for counter in counters {
        let halves = [
            (counter.errors_by_group, counter.correlation_by_group),
            (counter.errors, counter.correlation),
        ];
        let cells = halves.into_iter().flat_map(|(errors, fit)| {
            [
                count(size(errors) as f64),
                or_unknown(errors, |errors| pct(errors.mean_pct)),
                or_unknown(errors, |errors| pct(errors.worst_pct)),
                or_unknown(fit, correlation),
            ]
        });
        table.add([counter.name.clone()].into_iter().chain(cells));
    }
    table
}
