//! The time of a model or a trace by kind of operator.

use crate::input::Job;
use crate::units::Nanoseconds;
use indexmap::IndexMap;
use serde::Serialize;

/// The calls of one kind of operator in a run.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OperatorTotal {
    /// Its name, such as `gemm`.
    pub operator: String,
    /// Its rows that have a prediction, each as often as its count says.
    pub calls: u64,
    /// Their time.
    #[serde(rename = "predicted_ns")]
    pub predicted: Nanoseconds,
    /// Their recorded time; `None` unless all have one.
    #[serde(rename = "measured_ns")]
    pub measured: Option<Nanoseconds>,
}

impl OperatorTotal {
    /// From each job and its predicted time, the longest first. Rows of a table without counts are
    /// experiments of their own, and give none.
    pub(crate) fn all<'a>(rows: impl Iterator<Item = (&'a Job, Option<Nanoseconds>)>) -> Vec<Self> {
        let mut kinds = IndexMap::<_, Vec<_>>::new();
        for (job, time) in rows.filter(|(job, _)| job.is_in_a_run() && job.is_operator()) {
            if let (Some(kernel), Some(time)) = (&job.kernel, job.in_all(time)) {
                kinds.entry(kernel.name()).or_default().push((job, time));
            }
        }
        let totals = kinds.into_iter().map(|(name, rows)| Self {
            operator: name.to_owned(),
            calls: rows.iter().map(|(job, _)| job.calls() as u64).sum(),
            predicted: rows.iter().map(|&(_, time)| time).sum(),
            measured: rows.iter().map(|(job, _)| job.in_all(job.measured)).sum(),
        });
        let mut totals = Vec::from_iter(totals);
        totals.sort_by(|a, b| b.predicted.0.total_cmp(&a.predicted.0));
        totals
    }
}
