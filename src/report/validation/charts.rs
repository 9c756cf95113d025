//! The charts of the validation report, but for the curves.

use super::tables;
use crate::input::Basis;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::{groups, roofline};
use crate::statistics::{quantile, sorted};
use crate::study::group::Group;
use crate::study::{Comparison, Row, Validation, sorted_channel_reads};
use indexmap::IndexMap;

/// The most points that a chart takes of one input.
pub(super) const MOST_POINTS: usize = 1000;
/// With more inputs than this, colours stand for devices.
const MOST_COLOURS: usize = 7;
const MOST_COUNTERS: usize = 16;
/// A counter that is off by less than this share rounds to no error.
const EXACT: f64 = 0.0005;

fn time_axis(label: &str) -> Axis {
    Axis::log(label).quantity(Quantity::Time)
}

/// The scored rows by the name of their colour. Of a long input, rows are taken at even steps.
fn by_colour(validation: &Validation) -> IndexMap<&str, Vec<&Row>> {
    let mut colours = IndexMap::<_, Vec<_>>::new();
    let by_input = (2..=MOST_COLOURS).contains(&validation.cases.len());
    for case in &validation.cases {
        let rows = &case.forecast.rows;
        let sample = rows.iter().step_by(rows.len().div_ceil(MOST_POINTS).max(1));
        for row in sample.filter(|row| row.error_pct().is_some()) {
            let name = if by_input {
                tables::short_name(validation, case)
            } else {
                row.job.device.name()
            };
            colours.entry(name).or_default().push(row);
        }
    }
    colours
}

/// Adds a point for each row: filled if the fit has not seen it, and else a ring.
fn scatter(mut chart: Chart, validation: &Validation, y: fn(&Row) -> Option<f64>) -> Chart {
    for (colour, (name, rows)) in by_colour(validation).into_iter().enumerate() {
        let points = |seen: bool| {
            let rows = rows
                .iter()
                .filter(move |row| row.job.is_seen_by_fit() == seen);
            rows.filter_map(|row| Some((row.job.measured?.0, y(row)?)))
        };
        chart = chart.add(Series::rings("", points(true)).colour(colour));
        chart = chart.add(Series::points(name, points(false)).colour(colour));
    }
    match validation.score.seen_by_fit {
        Some(_) => chart.add(Series::rings("rings: seen by the fit", []).grey()),
        None => chart,
    }
}

fn rows(validation: &Validation) -> impl Iterator<Item = &Row> {
    validation.cases.iter().flat_map(|case| &case.forecast.rows)
}

/// The least and greatest measured time of the scored rows.
fn time_range(validation: &Validation) -> [f64; 2] {
    let scored = rows(validation).filter(|row| row.error_pct().is_some());
    let times = scored.filter_map(|row| row.job.measured);
    times.fold([f64::INFINITY, 0.0], |[least, most], time| {
        [least.min(time.0), most.max(time.0)]
    })
}

pub(super) fn against_measured(validation: &Validation) -> [Chart; 2] {
    let diagonal = time_range(validation).map(|time| (time, time));
    let chart = |title: &str, y_label, y| {
        let chart = Chart::new(title, time_axis("Measured"), time_axis(y_label)).size(560, 400);
        scatter(chart.add(Series::guide("", diagonal)), validation, y)
    };
    let predicted: fn(&Row) -> _ = |row| Some(row.predicted()?.0);
    [
        chart("The model against measurement", "Predicted", predicted),
        chart(
            "The datasheet roofline on the same rows",
            "Roofline",
            |row| Some(row.roofline?.0),
        ),
    ]
}

pub(super) fn error_by_time(validation: &Validation) -> Chart {
    let y = Axis::linear("(predicted − measured) / measured").quantity(Quantity::Percent);
    let chart = Chart::new("Error against duration", time_axis("Measured"), y);
    let level = Series::guide("", time_range(validation).map(|time| (time, 0.0)));
    scatter(chart.add(level), validation, |row| {
        Some(row.error_pct()? / 100.0)
    })
}

pub(super) fn error_distribution(validation: &Validation) -> Chart {
    const STEPS: u8 = 200;
    /// Smaller errors are below the noise of any recording.
    const FLOOR: f64 = 0.001;
    let curve = |error: fn(&Row) -> Option<f64>| {
        let sizes = sorted(
            rows(validation)
                .filter_map(error)
                .map(|pct| pct.abs() / 100.0),
        );
        let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        shares.filter_map(move |share| Some((quantile(&sizes, share)?.max(FLOOR), share)))
    };
    let x = Axis::log("Error").quantity(Quantity::Percent);
    let y = Axis::linear("Share of rows within it").quantity(Quantity::Percent);
    Chart::new("How many rows are within an error", x, y)
        .add(Series::line("model", curve(Row::error_pct)))
        .add(Series::dashed(
            "datasheet roofline",
            curve(Row::roofline_error_pct),
        ))
}

/// For the first described row that recorded its channels.
pub(super) fn channels(case: &Comparison) -> Option<Chart> {
    let mut described =
        (case.forecast.rows.iter()).filter(|row| row.job.basis() != Basis::Counters);
    let (row, measured) = described.find_map(|row| {
        let reads = sorted_channel_reads(row.job.recorded.as_ref()?.counters.iter());
        (reads.first() > Some(&0.0)).then_some((row, reads))
    })?;
    let counters = row.prediction.as_ref()?.counters(&row.job.device);
    let predicted = sorted_channel_reads(counters.iter().map(|(name, &value)| (&**name, value)));
    let ranks = (1..=measured.len().max(predicted.len())).map(|rank| rank.to_string());
    let x = Axis::categories("L2 channels, busiest first", ranks);
    let bars = |name, reads: Vec<f64>| Series::bars(name, (0..).map(f64::from).zip(reads));
    let chart = Chart::new("Memory reads per channel", x, Axis::linear("Requests"));
    Some(
        chart
            .add(bars("measured", measured).grey())
            .add(bars("predicted", predicted)),
    )
}

/// The counters that are furthest off. One or two need no chart.
pub(super) fn counter_errors(case: &Comparison) -> Option<Chart> {
    let counters = case.counters.iter();
    let mut means: Vec<_> = counters
        .filter_map(|counter| Some((&counter.name, counter.errors?.mean_pct / 100.0)))
        .collect();
    means.sort_by(|a, b| b.1.total_cmp(&a.1));
    let inexact = means.partition_point(|&(_, mean)| mean >= EXACT);
    let title = match (inexact, means.len() - inexact) {
        (..=2, _) => return None,
        (3..=MOST_COUNTERS, 0) => "Counter errors".to_owned(),
        (3..=MOST_COUNTERS, exact) => format!("Counter errors; the other {exact} are exact"),
        _ => format!(
            "Counter errors: the largest {MOST_COUNTERS} of {}",
            means.len()
        ),
    };
    means.truncate(inexact.min(MOST_COUNTERS));
    let x = Axis::linear("Mean error")
        .quantity(Quantity::Percent)
        .including(0.01);
    let y = Axis::categories("", means.iter().map(|&(name, _)| name));
    let bars = means
        .iter()
        .map(|&(_, mean)| mean)
        .zip((0..).map(f64::from));
    Some(Chart::new(title, x, y).add(Series::bars("", bars)))
}

/// A run's kernels at their measured times. The instances of a template share a colour.
pub(super) fn roofline(case: &Comparison) -> Option<Chart> {
    let rows = &case.forecast.rows;
    if !groups::is_a_run(rows) || groups::devices(rows).len() != 1 {
        return None;
    }
    let groups = Group::longest_first(&case.forecast.rows);
    let family = |row: &Row| {
        let name = crate::names::readable(row.job.name().unwrap_or_default());
        match name.split_once('<') {
            Some((template, _)) if groups.len() > MOST_COLOURS => template.to_owned(),
            _ => name,
        }
    };
    let launches = groups.iter().take(MOST_POINTS).filter_map(|group| {
        let row = group.typical;
        Some((family(row), row.prediction.as_ref()?, group.measured?))
    });
    roofline::chart(&rows.first()?.job.device, launches)
}
