//! Predicting every job of a workload.

use super::{Basis, Engine, Job, Warnings, Workload};
use crate::model::Prediction;
use crate::{Error, Result};
use rayon::prelude::*;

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
}

impl Workload {
    /// Predicts every job, on all cores.
    ///
    /// # Errors
    /// If a kernel or one of its parameters is not valid.
    pub fn predict(self, engine: Engine) -> Result<Forecast> {
        let answers: Vec<_> = (self.jobs.par_iter())
            .map(|job| engine.predict(job))
            .collect();
        let mut gathered = Warnings::default();
        let mut rows = Vec::with_capacity(self.jobs.len());
        for (job, answer) in self.jobs.into_iter().zip(answers) {
            let prediction = match answer {
                Ok(prediction) => Some(prediction),
                Err(fault) if is_an_answer(&fault, &job) => {
                    gathered.add(&format!("no prediction: {fault}"));
                    None
                }
                Err(fault) => return Err(job.locate(fault)),
            };
            for warning in prediction.iter().flat_map(|answer| &answer.warnings) {
                gathered.add(warning);
            }
            rows.push(Row { job, prediction });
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

/// Whether a failure says something of the launch, and not of a mistake in the input.
fn is_an_answer(fault: &Error, job: &Job) -> bool {
    matches!(fault, Error::CannotLaunch(_)) || job.basis() == Basis::Counters
}
