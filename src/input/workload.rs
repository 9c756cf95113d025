//! The launches of one input.

use super::Job;
use super::options::Progress;
use serde::Serialize;

/// The launches that an input describes or recorded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Workload {
    /// The input as the user named it.
    pub name: String,
    /// What a case says of its recording.
    pub provenance: Provenance,
    /// The launches, in the order of the input.
    pub jobs: Vec<Job>,
    /// What the user should know of the input.
    pub warnings: Vec<String>,
    pub(crate) progress: Progress,
}

/// What a case says of its recording.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// What was run.
    pub summary: Option<String>,
    /// Which card it really comes from, and how that is known.
    pub card: Option<String>,
    /// Who recorded it.
    pub credit: Option<String>,
}

impl Workload {
    pub(crate) fn new(name: &str, jobs: Vec<Job>, warnings: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            provenance: Provenance::default(),
            jobs,
            warnings,
            progress: Progress::default(),
        }
    }

    /// Launches that a program has put together itself.
    pub fn of_jobs(name: &str, jobs: impl IntoIterator<Item = Job>) -> Self {
        Self::new(name, jobs.into_iter().collect(), Vec::new())
    }
}
