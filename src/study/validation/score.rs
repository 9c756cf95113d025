//! Errors in time, beside those of a datasheet roofline on the same rows.

use crate::statistics::{Errors, error_pct};
use crate::study::Row;
use crate::study::group::Group;
use crate::units::Nanoseconds;
use serde::Serialize;

/// How far predicted times are from measured ones. A summary of no rows is `None`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// All rows, those that lack a time or a prediction included.
    pub rows: usize,
    /// Over every row that has both.
    pub model: Option<Errors>,
    /// The roofline's, on the same rows.
    pub roofline: Option<Errors>,
    /// Over groups of one input, kernel and grid, each at its median. The runtime's own kernels
    /// are left out.
    pub model_by_group: Option<Errors>,
    /// The roofline's, on the same groups.
    pub roofline_by_group: Option<Errors>,
    /// Over the rows that the device was fitted to.
    pub seen_by_fit: Option<Errors>,
    /// Over the rows that it was not fitted to.
    pub unseen_by_fit: Option<Errors>,
    /// In mean power, over the rows of a table that recorded it.
    pub power: Option<Errors>,
    /// In the sustained clock, likewise.
    pub clock: Option<Errors>,
    /// The share of the scored rows whose measured time lies in their 80% interval.
    pub coverage: Option<f64>,
    /// That share of the groups.
    pub coverage_by_group: Option<f64>,
}

impl Score {
    pub(super) fn of<'a>(inputs: impl IntoIterator<Item = &'a [Row], IntoIter: Clone>) -> Self {
        let inputs = inputs.into_iter();
        let rows = || inputs.clone().flatten();
        let mut groups: Vec<_> = inputs.clone().flat_map(Group::all).collect();
        groups.retain(|group| !group.typical.job.is_runtime_kernel());
        let (seen, unseen): (Vec<_>, Vec<_>) = rows().partition(|row| row.job.is_seen_by_fit());
        Self {
            rows: rows().count(),
            model: Errors::of(rows().filter_map(Row::error_pct)),
            roofline: Errors::of(rows().filter_map(Row::roofline_error_pct)),
            model_by_group: Errors::of(groups.iter().filter_map(Group::error_pct)),
            roofline_by_group: Errors::of(groups.iter().filter_map(Group::roofline_error_pct)),
            seen_by_fit: Errors::of(seen.into_iter().filter_map(Row::error_pct)),
            unseen_by_fit: Errors::of(unseen.into_iter().filter_map(Row::error_pct)),
            power: Errors::of(rows().filter_map(|row| {
                error_pct(row.prediction.as_ref()?.power?.0, row.job.measured_power?.0)
            })),
            clock: Errors::of(rows().filter_map(|row| {
                error_pct(row.prediction.as_ref()?.clock.0, row.job.measured_clock?.0)
            })),
            coverage: coverage(rows().map(|row| (row, row.job.measured))),
            coverage_by_group: coverage(groups.iter().map(|group| (group.typical, group.measured))),
        }
    }
}

fn coverage<'a>(times: impl Iterator<Item = (&'a Row, Option<Nanoseconds>)>) -> Option<f64> {
    let outcomes = times.filter_map(|(row, measured)| {
        let interval = row.job.interval(row.prediction.as_ref()?);
        Some((interval.low..=interval.high).contains(&measured?))
    });
    let (within, all) = outcomes.fold((0.0, 0.0), |(within, all), is_within| {
        (within + f64::from(is_within), all + 1.0)
    });
    (all > 0.0).then(|| within / all)
}
