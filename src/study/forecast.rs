//! Predicting every job of a workload.

use super::advice::advise;
use super::inventory::with_what_is_known;
use super::{Advice, Engine, OperatorTotal};
use crate::analytic::roofline;
use crate::input::releasing::releasing;
use crate::input::{Analyses, Basis, Job, Warnings, Workload, share_of};
use crate::prediction::Total;
use crate::prediction::{Interval, Prediction};
use crate::statistics::error_pct;
use crate::units::Nanoseconds;
use crate::{Error, Result, interrupt};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The rows that are predicted at once.
const BATCH: usize = 4096;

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
    /// The launches summed into one prediction, each as often as its count says, with its interval. `None` if any has no prediction.
    pub fn total(&self) -> Option<(Prediction, Interval)> {
        let mut total = Total::default();
        for row in &self.rows {
            total.add_many(row.prediction.clone()?, row.job.calls());
        }
        let sum = total.finish()?;
        let interval = self.rows[0].job.interval(&sum);
        Some((sum, interval))
    }

    /// The time of a model or a trace by kind of library operator, the longest first.
    pub fn operators(&self) -> Vec<OperatorTotal> {
        OperatorTotal::all(self.rows.iter().map(|row| (&row.job, row.predicted())))
    }

    /// The share of the recorded time, or without times of the launches, that has a prediction.
    pub fn covered_share(&self) -> f64 {
        share_of(
            self.rows
                .iter()
                .map(|row| (&row.job, row.prediction.is_some())),
        )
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

    /// With the fault, if that is why it has no prediction.
    fn of(job: Job, answer: Result<Answer>) -> (Self, Option<Error>) {
        let mut row = Self {
            job,
            prediction: None,
            roofline: None,
            advice: None,
        };
        let fault = answer.map(|answer| {
            row.prediction = Some(answer.prediction);
            (row.roofline, row.advice) = (Some(answer.roofline), answer.advice);
        });
        (row, fault.err())
    }
}

#[derive(Clone)]
struct Answer {
    prediction: Prediction,
    roofline: Nanoseconds,
    advice: Option<Arc<[Advice]>>,
}

impl Answer {
    fn of(job: &Job, engine: Engine, wants_advice: bool, known: Option<&Analyses>) -> Result<Self> {
        if job.program.is_some() {
            return Self::of_program(job, engine);
        }
        let demand = job.demand_among(known)?;
        let is_in_a_model = job.is_operator() && job.is_in_a_run();
        let is_advised =
            wants_advice && (is_in_a_model || job.recorded.is_none() && !job.is_table_row());
        Ok(Self {
            prediction: engine.answer(job, &demand)?,
            roofline: roofline(&demand, &job.device),
            advice: match is_advised {
                true => Some(advise(job, &demand)?.into()),
                false => None,
            },
        })
    }

    fn of_program(job: &Job, engine: Engine) -> Result<Self> {
        let (mut launches, mut roofline) = (Vec::new(), Nanoseconds(0.0));
        for (part, count) in job.parts() {
            let answer = Self::of(&part, engine, false, None)?;
            roofline += answer.roofline * count as f64;
            launches.push(Ok((answer.prediction, count)));
        }
        Ok(Self {
            prediction: Total::of(launches)?,
            roofline,
            advice: None,
        })
    }
}

impl Workload {
    /// Asks [`Workload::predict`] for advice too. Recorded dispatches and a table's rows get none,
    /// unless they are the library operators of a model.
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
        let mut rows = Vec::with_capacity(self.jobs.len());
        let warnings = self.predict_each(engine, |batch| rows.extend(batch))?;
        Ok(Forecast {
            engine,
            rows,
            warnings,
        })
    }

    /// Hands the rows over in order, a batch at a time, so that a caller who folds them holds few.
    /// Gives the warnings.
    pub(super) fn predict_each(
        self,
        engine: Engine,
        take: impl FnMut(Vec<Row>) + Send,
    ) -> Result<Vec<String>> {
        match self.jobs.len() > 1 || self.wants_advice {
            true => interrupt::on_all_cores(|| self.compiled()?.answer_jobs(engine, take)),
            false => self.compiled()?.answer_jobs(engine, take),
        }
    }

    fn answer_jobs(self, engine: Engine, mut take: impl FnMut(Vec<Row>)) -> Result<Vec<String>> {
        let (originals, rows) = (originals(&self.jobs), self.jobs.len());
        let is_original = |at: usize| originals[at] == at;
        let total = (0..rows).filter(|&at| is_original(at)).count();
        let (done, known) = (
            AtomicUsize::new(0),
            self.is_variant.then_some(&*self.analyses),
        );
        let answer = |job: &Job| {
            let answer = Answer::of(job, engine, self.wants_advice, known);
            self.progress.report(done.fetch_add(1, Relaxed) + 1, total);
            answer
        };
        self.progress.report(0, total);
        // A kernel's answer serves its repeats in every batch.
        let of_kernels: FxHashMap<_, _> = (self.jobs.par_iter().enumerate())
            .filter(|&(at, job)| is_original(at) && job.basis() == Basis::Kernel)
            .map(|(at, job)| (at, answer(job)))
            .collect();
        let (mut jobs, mut gathered) = (releasing(self.jobs), Warnings::default());
        for originals in originals.chunks(BATCH) {
            interrupt::check();
            let batch = Vec::from_iter(jobs.by_ref().take(BATCH));
            let answered = batch.into_par_iter().zip(originals).map(|(job, original)| {
                let answer = (of_kernels.get(original).cloned()).unwrap_or_else(|| answer(&job));
                Row::of(job, answer)
            });
            let (batch, faults): (Vec<_>, Vec<_>) = answered.unzip();
            for (
                Row {
                    job, prediction, ..
                },
                fault,
            ) in batch.iter().zip(faults)
            {
                match fault {
                    Some(why) if is_an_answer(&why, job) => {
                        gathered.add(&format!("no prediction: {why}"))
                    }
                    Some(fault) => return Err(job.locate(with_what_is_known(fault, job))),
                    None => {}
                }
                for warning in prediction.iter().flat_map(|answer| &answer.warnings) {
                    gathered.add(warning);
                }
            }
            take(batch);
        }
        let mut warnings = self.warnings;
        warnings.extend(gathered.finish(rows));
        Ok(warnings)
    }
}

/// For each job, the first that launches the same kernel in the same way: a run may repeat a
/// launch thousands of times.
pub(super) fn originals(jobs: &[Job]) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    let positions = jobs.iter().enumerate().map(|(at, job)| match &job.kernel {
        Some(kernel) => {
            let turn = job.turn.as_ref().map(|turn| turn.at);
            let launch = (
                kernel.identity(),
                Arc::as_ptr(&job.device),
                job.launch,
                turn,
            );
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
