//! Errors in counters.

use super::sample::Sample;
use super::scored::Reading;
use crate::statistics::{self, Errors, error_pct};
use serde::Serialize;

/// How far one counter's predictions are from its recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CounterErrors {
    /// The profiler's name.
    pub name: String,
    /// The mean of the recorded values.
    pub measured: f64,
    /// The mean of the predicted values.
    pub predicted: f64,
    /// Over the rows whose recorded value is not 0.
    pub errors: Option<Errors>,
    /// Pearson's, between the logarithms, over the rows where neither value is 0. It takes three
    /// rows, and values that vary.
    pub correlation: Option<f64>,
    /// Over groups of one input, kernel and grid, each at its median. The runtime's own kernels
    /// are left out.
    pub errors_by_group: Option<Errors>,
    /// The correlation over those groups.
    pub correlation_by_group: Option<f64>,
}

impl CounterErrors {
    pub(super) fn of(name: &str, sample: &Sample) -> Option<Self> {
        let by_row = || sample.rows.iter().copied();
        Some(Self {
            name: name.to_owned(),
            measured: sample.mean(|one| one.measured)?,
            predicted: sample.mean(|one| one.predicted)?,
            errors: errors(by_row()),
            correlation: correlation(by_row()),
            errors_by_group: errors(sample.by_group()),
            correlation_by_group: correlation(sample.by_group()),
        })
    }
}

fn errors(readings: impl Iterator<Item = Reading>) -> Option<Errors> {
    Errors::of(readings.filter_map(|one| error_pct(one.predicted, one.measured)))
}

/// Counters span many decades, so without logarithms the largest kernel alone would decide it.
fn correlation(readings: impl Iterator<Item = Reading>) -> Option<f64> {
    let positive = readings.filter(|one| one.measured > 0.0 && one.predicted > 0.0);
    let logarithms = positive.map(|one| (one.measured.ln(), one.predicted.ln()));
    statistics::correlation(&Vec::from_iter(logarithms))
}
