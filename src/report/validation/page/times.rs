//! The figures of errors in time, over all inputs.

use super::points::{self, Colours, Point};
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::figure::Figure;
use crate::report::text::{count, rounded};
use crate::report::validation::tables::{pct, size};
use crate::statistics::{Errors, quantile, sorted};
use crate::study::{Row, Validation};
use crate::units::Nanoseconds;
use serde_json::{Value, json};

/// Three figures of this size stand in a row, and one fits a phone.
pub(super) const SMALL: (u32, u32) = (392, 300);
const OPENING_WIDTH: u32 = 480;
const ROOFLINE: &str = "datasheet roofline";

pub(super) struct Times<'a> {
    validation: &'a Validation,
    colours: &'a Colours<'a>,
    points: Vec<Point<'a>>,
}

fn time_axis(label: &str) -> Axis {
    Axis::log(label).quantity(Quantity::Time)
}

fn whole(time: Option<Nanoseconds>) -> Option<u64> {
    time.map(|time| time.0.round() as u64)
}

fn interval(row: &Row) -> Option<[Nanoseconds; 2]> {
    let interval = row.job.interval(row.prediction.as_ref()?);
    Some([interval.low, interval.high])
}

impl<'a> Times<'a> {
    pub fn new(validation: &'a Validation, colours: &'a Colours<'a>) -> Self {
        let points = points::scored(validation);
        Self {
            validation,
            colours,
            points,
        }
    }

    pub fn against_measured(&self) -> Figure {
        let (x, y) = (time_axis("Measured"), time_axis("Predicted"));
        let mut chart = Chart::new("Predicted against measured time", x, y);
        let intervals = self.points.iter().filter_map(|&point| {
            let ends = interval(point.row)?.map(|end| end.0);
            Some((point, (point.row.job.measured?.0, ends)))
        });
        for ((colour, _), intervals) in self.colours.split(intervals) {
            chart = chart.add(Series::whiskers(intervals).colour(colour));
        }
        let chart = chart.add(self.guide(|time| time)).size(OPENING_WIDTH, 350);
        let chart = self.scatter(chart, |row| Some(row.predicted()?.0));
        self.figure(chart, "Lines are 80% intervals.", |row| {
            let [low, high] = [0, 1].map(|end| whole(interval(row).map(|ends| ends[end])));
            json!({
                "predicted_ns": whole(row.predicted()),
                "low_ns": low,
                "high_ns": high,
                "seen_by_fit": row.job.is_seen_by_fit(),
            })
        })
    }

    pub fn roofline_against_measured(&self) -> Figure {
        let (x, y) = (time_axis("Measured"), time_axis("Roofline"));
        let chart = Chart::new("The datasheet roofline on the same rows", x, y);
        let chart = chart.add(self.guide(|time| time)).size(SMALL.0, SMALL.1);
        let chart = self.scatter(chart, |row| Some(row.roofline?.0));
        self.figure(
            chart,
            "Points on the diagonal are exact.",
            |row| json!({"roofline_ns": whole(row.roofline)}),
        )
    }

    pub fn error_by_time(&self) -> Figure {
        let y = Axis::linear("Error").quantity(Quantity::Percent);
        let chart = Chart::new("Error against duration", time_axis("Measured"), y);
        let chart = chart.add(self.guide(|_| 0.0)).size(SMALL.0, SMALL.1);
        let chart = self.scatter(chart, |row| Some(row.error_pct()? / 100.0));
        self.figure(
            chart,
            "Above the line, the card was faster than predicted.",
            |row| json!({"error_pct": row.error_pct().map(|error| rounded(error, 4))}),
        )
    }

    pub fn beside_roofline(&self) -> Figure {
        let names = ["mean", "median", "90th", "worst"];
        let x = Axis::categories("", names);
        let y = Axis::linear("").quantity(Quantity::Percent);
        let bars = |name, errors: Option<Errors>| {
            let sizes =
                errors.map(|all| [all.mean_pct, all.median_pct, all.p90_pct, all.worst_pct]);
            let shares = sizes.into_iter().flatten().map(|size| size / 100.0);
            let bars = Series::bars(name, (0..).map(f64::from).zip(shares));
            bars.labelled(sizes.into_iter().flatten().map(pct))
        };
        let score = &self.validation.score;
        let chart = Chart::new("Error beside the roofline's", x, y)
            .add(bars("model", score.model))
            .add(bars(ROOFLINE, score.roofline).grey());
        Figure::new(
            chart.size(OPENING_WIDTH, 170),
            "Over all rows; 90th is that percentile.",
        )
    }

    pub fn error_distribution(&self) -> Figure {
        const STEPS: u8 = 100;
        /// Smaller errors are below the noise of any recording.
        const FLOOR: f64 = 0.001;
        let curve = |error: fn(&Row) -> Option<f64>| {
            let rows = (self.validation.cases.iter()).flat_map(|case| &case.forecast.rows);
            let sizes = sorted(rows.filter_map(error).map(|pct| pct.abs() / 100.0));
            let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
            shares.filter_map(move |share| Some((quantile(&sizes, share)?.max(FLOOR), share)))
        };
        let x = Axis::log("Error").quantity(Quantity::Percent);
        let y = Axis::linear("Share of rows within it").quantity(Quantity::Percent);
        let chart = Chart::new("How many rows are within an error", x, y)
            .add(Series::line("model", curve(Row::error_pct)))
            .add(Series::dashed(ROOFLINE, curve(Row::roofline_error_pct)).grey());
        Figure::new(chart.size(SMALL.0, SMALL.1), "Further left is better.")
    }

    /// A line across all measured times.
    fn guide(&self, y: fn(f64) -> f64) -> Series {
        let times = (self.points.iter()).filter_map(|point| Some(point.row.job.measured?.0));
        let ends = times.fold([f64::INFINITY, 0.0], |[least, most], time| {
            [least.min(time), most.max(time)]
        });
        // With one time alone, the line still has to have a direction.
        let ends = [ends[0] / 1.1, ends[1] * 1.1];
        Series::guide("", ends.map(|time| (time, y(time))))
    }

    /// Adds a point for each row: filled if the fit has not seen it, and else a ring.
    fn scatter(&self, mut chart: Chart, y: fn(&Row) -> Option<f64>) -> Chart {
        let rows = self.points.iter().map(|&point| (point, point.row));
        for ((colour, name), rows) in self.colours.split(rows) {
            let points = |seen: bool| {
                let rows = (rows.iter()).filter(move |row| row.job.is_seen_by_fit() == seen);
                rows.filter_map(|row| Some((row.job.measured?.0, y(row)?)))
            };
            chart = chart.add(Series::rings("", points(true)).colour(colour));
            chart = chart.add(Series::points(name, points(false)).colour(colour));
        }
        match self.validation.score.seen_by_fit {
            Some(_) => chart.add(Series::rings("seen by the fit", []).grey()),
            None => chart,
        }
    }

    fn figure(&self, chart: Chart, caption: &str, values: fn(&Row) -> Value) -> Figure {
        let (shown, all) = (self.points.len(), size(self.validation.score.model));
        let [some, all] = [shown, all].map(|rows| count(rows as f64));
        let caption = match some == all {
            true => caption.to_owned(),
            false => format!("{caption} It shows {some} of {all} rows, with the worst."),
        };
        Figure::new(chart, caption).with_data(self.points.iter().map(|point| {
            let measured = whole(point.row.job.measured);
            let known = json!({"dispatch": point.dispatch(), "measured_ns": measured});
            points::joined(point.record(known), values(point.row))
        }))
    }
}
