//! The choice of engine.

use super::Job;
use crate::Result;
use crate::model::{self, Prediction};

/// How a launch is timed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Address analysis and timing equations.
    #[default]
    Analytic,
}

impl Engine {
    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Analytic => "analytic",
        }
    }

    /// Predicts one launch.
    ///
    /// # Errors
    /// If a parameter is not valid, the kernel cannot launch, or a recording says too little.
    pub fn predict(self, job: &Job) -> Result<Prediction> {
        match self {
            Self::Analytic => model::predict(&job.demand()?, &job.device, job.launch),
        }
    }
}
