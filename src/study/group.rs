//! Gathering the dispatches that repeat one launch.

use super::Row;
use crate::input::by_launch;
use crate::statistics;
use crate::units::Nanoseconds;

/// The rows of a forecast that repeat one launch, at their medians.
#[derive(Debug, Clone)]
pub(crate) struct Group<'a> {
    /// The row whose predicted time is the median.
    pub typical: &'a Row,
    /// Each as often as its count says.
    pub rows: usize,
    pub measured: Option<Nanoseconds>,
    pub predicted: Option<Nanoseconds>,
    pub roofline: Option<Nanoseconds>,
    /// The time of all its rows: as measured, or else as predicted.
    pub total: Nanoseconds,
}

impl<'a> Group<'a> {
    /// In the order of the input.
    pub fn all(rows: &'a [Row]) -> Vec<Self> {
        let groups = by_launch(rows.iter().map(|row| &row.job)).into_iter();
        let members = |positions: Vec<usize>| positions.iter().map(|&at| &rows[at]).collect();
        groups.map(members).map(Self::of).collect()
    }

    pub fn longest_first(rows: &'a [Row]) -> Vec<Self> {
        let mut groups = Self::all(rows);
        groups.sort_by(|a, b| b.total.0.total_cmp(&a.total.0));
        groups
    }

    fn of(mut rows: Vec<&'a Row>) -> Self {
        let key = |row: &Row| row.predicted().map_or(f64::INFINITY, |time| time.0);
        rows.sort_by(|a, b| key(a).total_cmp(&key(b)));
        let answered = rows.partition_point(|row| row.prediction.is_some());
        let median = |time: fn(&Row) -> Option<Nanoseconds>| {
            statistics::median(rows.iter().filter_map(|row| Some(time(row)?.0))).map(Nanoseconds)
        };
        let best_known = |row: &&Row| row.job.in_all(row.job.measured.or(row.predicted()));
        Self {
            typical: rows[answered.saturating_sub(1) / 2],
            rows: rows.iter().map(|row| row.job.calls()).sum(),
            measured: median(|row| row.job.measured),
            predicted: median(Row::predicted),
            roofline: median(|row| row.roofline),
            total: rows.iter().filter_map(best_known).sum(),
        }
    }

    pub fn error_pct(&self) -> Option<f64> {
        statistics::error_pct(self.predicted?.0, self.measured?.0)
    }

    /// Only where the model answers too, so that both are judged on the same groups.
    pub fn roofline_error_pct(&self) -> Option<f64> {
        self.predicted?;
        statistics::error_pct(self.roofline?.0, self.measured?.0)
    }
}
