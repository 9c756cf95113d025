//! The launches of one input.

use super::options::Progress;
use super::{Analyses, Job, Kernel, by_launch};
use crate::Result;
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;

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
    /// How many of its files may hold launches, and could not be read.
    pub(crate) unread_files: usize,
    /// The keys that the user has set on its devices, and that hold for any other that it is moved to.
    pub(crate) overrides: Vec<(String, String)>,
    pub(crate) progress: Progress,
    pub(crate) wants_advice: bool,
    /// What its variants have been found to do, and whether it is one of them.
    pub(crate) analyses: Arc<Analyses>,
    pub(crate) is_variant: bool,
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
            unread_files: 0,
            overrides: Vec::new(),
            progress: Progress::default(),
            wants_advice: false,
            analyses: Arc::default(),
            is_variant: false,
        }
    }

    /// Whether it is a mix of workloads.
    pub fn is_mix(&self) -> bool {
        self.jobs.first().is_some_and(|job| job.member.is_some())
    }

    pub(super) fn has_source(&self) -> bool {
        let is_source = |job: &Job| job.kernel.as_ref().is_some_and(Kernel::is_source);
        self.jobs.iter().any(|job| match &job.program {
            Some(program) => program.parts.iter().any(|(part, _)| is_source(part)),
            None => is_source(job),
        })
    }

    /// Compiles the kernels that are in source, and so learns their full names.
    pub(crate) fn compiled(mut self) -> Result<Self> {
        if !self.has_source() {
            return Ok(self);
        }
        self.progress.report(0, 1);
        let groups = by_launch(&self.jobs);
        let named = groups.par_iter().map(|group| {
            let job = &self.jobs[group[0]];
            let named = job
                .kernel
                .clone()
                .map(|kernel| kernel.named(job.device.arch()));
            named.transpose().map_err(|fault| job.locate(fault))
        });
        for (group, kernel) in groups.iter().zip(named.collect::<Vec<_>>()) {
            let kernel = kernel?;
            (group.iter()).for_each(|&at| self.jobs[at].kernel.clone_from(&kernel));
        }
        self.progress.report(1, 1);
        Ok(self)
    }

    /// Launches that a program has put together itself.
    pub fn of_jobs(name: &str, jobs: impl IntoIterator<Item = Job>) -> Self {
        Self::new(name, jobs.into_iter().collect(), Vec::new())
    }
}
