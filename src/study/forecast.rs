//! Predicting every job of a workload.

use super::advice::advise;
use super::inventory::with_what_is_known;
use super::total::Total;
use super::{Advice, Engine};
use crate::analytic::roofline;
use crate::input::{Analyses, Basis, Job, Warnings, Workload};
use crate::prediction::{Interval, Prediction};
use crate::statistics::error_pct;
use crate::units::Nanoseconds;
use crate::{Error, Result, interrupt};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The predictions for a workload.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Forecast {
    /// The engine that made them.
    pub engine: Engine,
    /// One for each job, in order.
    pub rows: Vec<Row>,
    /// What the user should know of the input and the answers.
    pub warnings: Vec<String>,
}

/// A job and its answer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Row {
    /// What was asked.
    pub job: Job,
    /// `None` if the kernel cannot launch or its recording says too little; a warning says which.
    pub prediction: Option<Prediction>,
    /// The time by a datasheet roofline, to judge the prediction by.
    pub roofline: Option<Nanoseconds>,
    /// What would make a kernel faster, the largest gain first, if [`Workload::with_advice`] asked.
    pub advice: Option<Arc<[Advice]>>,
}

impl Forecast {
    /// The launches summed into one prediction, with its interval. `None` if any has no prediction.
    pub fn total(&self) -> Option<(Prediction, Interval)> {
        let mut total = Total::default();
        for row in &self.rows {
            total.add(row.prediction.clone()?);
        }
        let sum = total.finish()?;
        let interval = self.rows[0].job.interval(&sum);
        Some((sum, interval))
    }
}

impl Row {
    /// The predicted time.
    pub fn predicted(&self) -> Option<Nanoseconds> {
        self.prediction.as_ref().map(|answer| answer.time)
    }

    /// (predicted − measured) / measured, in percent.
    pub fn error_pct(&self) -> Option<f64> {
        error_pct(self.predicted()?.0, self.job.measured?.0)
    }

    pub(crate) fn roofline_error_pct(&self) -> Option<f64> {
        error_pct(self.roofline?.0, self.job.measured?.0)
    }

    fn unanswered(job: Job) -> Self {
        Self {
            job,
            prediction: None,
            roofline: None,
            advice: None,
        }
    }

    fn answer(
        &mut self,
        engine: Engine,
        wants_advice: bool,
        known: Option<&Analyses>,
    ) -> Result<()> {
        let demand = self.job.demand_among(known)?;
        self.prediction = Some(engine.answer(&self.job, &demand)?);
        self.roofline = Some(roofline(&demand, &self.job.device));
        let is_table_row = self.job.place.is_some() && !self.job.is_listed;
        if wants_advice && self.job.recorded.is_none() && !is_table_row {
            self.advice = Some(advise(&self.job, &demand)?.into());
        }
        Ok(())
    }
}

impl Workload {
    /// Asks [`Workload::predict`] for advice too. Recorded dispatches and a table's rows get none.
    #[must_use]
    pub fn with_advice(mut self) -> Self {
        self.wants_advice = true;
        self
    }

    /// Predicts every job, on all cores.
    ///
    /// # Errors
    /// If a kernel or one of its parameters is not valid.
    pub fn predict(self, engine: Engine) -> Result<Forecast> {
        match self.jobs.len() > 1 || self.wants_advice {
            true => interrupt::on_all_cores(|| self.predict_each(engine)),
            false => self.predict_each(engine),
        }
    }

    fn predict_each(mut self, engine: Engine) -> Result<Forecast> {
        self = self.compiled()?;
        let originals = originals(&self.jobs);
        let mut rows: Vec<_> = self.jobs.into_iter().map(Row::unanswered).collect();
        let is_original = |at: usize| originals[at] == at;
        let total = (0..rows.len()).filter(|&at| is_original(at)).count();
        let (done, known) = (
            AtomicUsize::new(0),
            self.is_variant.then_some(&*self.analyses),
        );
        self.progress.report(0, total);
        let faults: FxHashMap<usize, Error> = (rows.par_iter_mut().enumerate())
            .filter(|&(at, _)| is_original(at))
            .filter_map(|(at, row)| {
                let outcome = row.answer(engine, self.wants_advice, known);
                self.progress.report(done.fetch_add(1, Relaxed) + 1, total);
                Some((at, outcome.err()?))
            })
            .collect();
        let mut gathered = Warnings::default();
        for (at, original) in originals.into_iter().enumerate() {
            if original != at {
                rows[at].prediction = rows[original].prediction.clone();
                rows[at].roofline = rows[original].roofline;
                rows[at].advice = rows[original].advice.clone();
            }
            let Row {
                job, prediction, ..
            } = &rows[at];
            match faults.get(&original) {
                Some(why) if is_an_answer(why, job) => {
                    gathered.add(&format!("no prediction: {why}"))
                }
                Some(fault) => return Err(job.locate(with_what_is_known(fault.clone(), job))),
                None => {}
            }
            for warning in prediction.iter().flat_map(|answer| &answer.warnings) {
                gathered.add(warning);
            }
        }
        let mut warnings = self.warnings;
        warnings.extend(gathered.finish(rows.len()));
        Ok(Forecast {
            engine,
            rows,
            warnings,
        })
    }
}

/// For each job, the first that launches the same kernel in the same way: a run may repeat a
/// launch thousands of times.
pub(super) fn originals(jobs: &[Job]) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    let positions = jobs.iter().enumerate().map(|(at, job)| match &job.kernel {
        Some(kernel) => {
            let launch = (kernel.identity(), Arc::as_ptr(&job.device), job.launch);
            *firsts.entry(launch).or_insert(at)
        }
        None => at,
    });
    positions.collect()
}

/// Whether a failure says something of the launch, and not of a mistake in the input.
fn is_an_answer(fault: &Error, job: &Job) -> bool {
    matches!(fault, Error::CannotLaunch(_)) || job.basis() == Basis::Counters
}
