//! The report's section on where a wave's time goes, recorded and predicted.

use super::points::{self, Point};
use super::times::SMALL;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::figure::Figure;
use crate::report::html::{Fold, Page};
use crate::report::table::Table;
use crate::report::text::{counted, or_unknown, percent, rounded};
use crate::study::validation::scored::Reading;
use crate::study::{Row, Validation};
use crate::work::WaveState;
use indexmap::IndexMap;
use serde_json::{Value, json};

const KERNELS_IN_A_FIGURE: usize = 5;
const OPEN_FIGURES: usize = 2;
const MOST_FIGURES: usize = 12;
/// A kernel's name and place, and its two bars.
const LINES: [&str; 4] = ["", "", "recorded", "predicted"];
/// A narrower part of a bar has no room for its number.
const LABELLED_SHARE: f64 = 0.12;

/// A kernel, and its shares in each state that has them.
type Breakdown<'a> = (Point<'a>, Vec<(WaveState, Reading)>);

pub(super) fn write(page: &mut Page, validation: &Validation) {
    if validation.stalls.is_empty() {
        return;
    }
    page.section("Stalls").text(
        "A time can be right for the wrong reason. These are the shares of a wave's life \
         (SQ_WAVE_CYCLES) that it spends in each state, for the longest kernels first. A profiler \
         records them in separate runs, so they need not add up to 100%.",
    );
    page.table(table(validation));
    let kernels = longest_first(validation);
    let parts = kernels.chunks(KERNELS_IN_A_FIGURE).take(MOST_FIGURES);
    let mut figures = Vec::from_iter(parts.map(|part| side_by_side(validation, part)));
    let rest = figures.split_off(OPEN_FIGURES.min(figures.len()));
    let overview = (kernels.len() > 1).then(|| against_recorded(validation));
    page.charts(overview.into_iter().chain(figures));
    if !rest.is_empty() {
        let further = kernels.len().min(MOST_FIGURES * KERNELS_IN_A_FIGURE);
        let summary = counted(
            further - OPEN_FIGURES * KERNELS_IN_A_FIGURE,
            "shorter kernel",
        );
        page.fold(Fold::closed(summary), |page| {
            page.charts(rest);
        });
    }
    page.notes(points::left_out(
        kernels
            .len()
            .saturating_sub(MOST_FIGURES * KERNELS_IN_A_FIGURE),
    ));
}

fn shares(validation: &Validation, state: WaveState) -> Vec<(Point<'_>, Reading)> {
    points::groups(validation, |case| {
        Some(&case.readings.stalls[state as usize].groups)
    })
}

fn longest_first(validation: &Validation) -> Vec<Breakdown<'_>> {
    let mut kernels = IndexMap::<*const Row, Breakdown<'_>>::new();
    for state in WaveState::ALL {
        for (point, share) in shares(validation, state) {
            let (_, shares) = kernels.entry(point.row).or_insert((point, Vec::new()));
            shares.push((state, share));
        }
    }
    let time = |row: &Row| row.job.measured.or(row.predicted()).unwrap_or_default().0;
    let mut kernels = Vec::from_iter(kernels.into_values());
    kernels.sort_by(|a, b| time(b.0.row).total_cmp(&time(a.0.row)));
    kernels
}

fn share_axis(label: &str) -> Axis {
    let axis = Axis::linear(label).quantity(Quantity::Percent);
    axis.including(0.0).including(1.0)
}

/// Green runs, blue is ready, and red is blocked.
pub(super) fn meaning(state: WaveState) -> &'static str {
    match state {
        WaveState::Executing => "executing",
        WaveState::Blocked => "blocked by memory or a barrier",
        WaveState::Ready => "ready, but waiting to issue",
    }
}

fn colour(state: WaveState) -> usize {
    match state {
        WaveState::Executing => 2,
        WaveState::Ready => 0,
        WaveState::Blocked => 1,
    }
}

fn record(point: Point<'_>, state: WaveState, share: Reading) -> Value {
    point.record(json!({
        "counter": state.counter(),
        "recorded_share": rounded(share.measured, 4),
        "predicted_share": rounded(share.predicted, 4),
    }))
}

fn against_recorded(validation: &Validation) -> Figure {
    let (x, y) = (share_axis("Recorded"), share_axis("Predicted"));
    let chart = Chart::new("Shares of a wave's life", x, y).size(SMALL.0, SMALL.0);
    let mut chart = chart.add(Series::guide("", [(0.0, 0.0), (1.0, 1.0)]));
    let mut data = Vec::new();
    for state in validation.stalls.iter().map(|stall| stall.state) {
        let all = shares(validation, state);
        let shown = all
            .iter()
            .step_by(all.len().div_ceil(points::MOST_POINTS).max(1));
        let places = shown.clone().map(|(_, one)| (one.measured, one.predicted));
        chart = chart.add(Series::points(meaning(state), places).colour(colour(state)));
        data.extend(shown.map(|&(point, share)| record(point, state, share)));
    }
    let caption = "A point for each kernel, grid and state.";
    Figure::new(chart, caption).with_data(data)
}

fn side_by_side(validation: &Validation, kernels: &[Breakdown<'_>]) -> Figure {
    let y = Axis::categories("", kernels.iter().flat_map(|_| LINES));
    let chart = Chart::new("Stalls, recorded and predicted", share_axis(""), y);
    let line = |kernel: usize, line: usize| (kernel * LINES.len() + line) as f64;
    let mut chart = chart.size(SMALL.0, 68 + 16 * line(kernels.len(), 0) as u32);
    let mut spans = IndexMap::<_, Vec<_>>::new();
    for (at, (_, shares)) in kernels.iter().enumerate() {
        let mut ends = [0.0; 2];
        for &(state, share) in shares {
            for (side, share) in [share.measured, share.predicted].into_iter().enumerate() {
                let span = (line(at, 2 + side), [ends[side], ends[side] + share]);
                spans.entry(state).or_default().push(span);
                ends[side] += share;
            }
        }
    }
    for (state, spans) in spans {
        let labels = spans.iter().map(|(_, [from, to])| match to - from {
            share @ LABELLED_SHARE.. => format!("{:.0}%", 100.0 * share),
            _ => String::new(),
        });
        let series = Series::spans(meaning(state), spans.iter().copied());
        chart = chart.add(series.labelled(labels).colour(colour(state)));
    }
    let names = kernels.iter().flat_map(|(point, _)| point.name(validation));
    let places = (0..kernels.len()).flat_map(|at| [0, 1].map(|own| (0.0, line(at, own))));
    let data = kernels.iter().flat_map(|(point, shares)| {
        (shares.iter()).map(|&(state, share)| record(*point, state, share))
    });
    let chart = chart.add(Series::texts(places).labelled(names));
    Figure::new(chart, "Each kernel at its median.").with_data(data)
}

fn table(validation: &Validation) -> Table {
    let mut table = Table::new(&[
        "state",
        "counter",
        ">mean recorded",
        ">mean predicted",
        ">mean error over rows",
        ">over kernels",
    ]);
    let points = |points: f64| format!("{points:.1} points");
    for stall in &validation.stalls {
        table.add([
            meaning(stall.state).to_owned(),
            stall.name.to_owned(),
            percent(stall.measured),
            percent(stall.predicted),
            points(stall.mean_points),
            or_unknown(stall.mean_points_by_group, points),
        ]);
    }
    table
}
