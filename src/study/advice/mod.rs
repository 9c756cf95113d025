//! What would make a kernel faster. Each cause is taken away in turn, and the kernel predicted again.
//!
//! A brief reading of the streams finds the suspects (`survey`). Those that lie in addresses are
//! mended in the streams (`accesses`, `transformed`), and those of the launch's shape in its demand (`shape`).
//!
//! Blind spot: gains are those of single changes, and a second limit may hide one until it is gone.

mod accesses;
mod shape;
mod survey;
mod transformed;
mod trial;

pub use trial::Remedy;

use crate::input::Job;
use crate::work::Demand;
use crate::{Error, Result, analytic};
use rayon::prelude::*;
use serde::Serialize;
use survey::Survey;
use trial::NOISE;

/// One change that would make a kernel faster.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// What it cures.
    pub kind: Remedy,
    /// The source where that is known, or else the assembly or the description. `None` for advice
    /// on the whole launch.
    pub file: Option<String>,
    /// The line there, counted from 1.
    pub line: Option<u64>,
    /// The cause, and what to do.
    pub text: String,
    /// The time now, over that without the cause.
    pub speedup: f64,
}

/// The advice for a kernel whose work is `demand`, the largest gain first.
pub(super) fn advise(job: &Job, demand: &Demand) -> Result<Vec<Advice>> {
    let (device, arch) = (&*job.device, job.device.arch());
    let kernel = job
        .kernel
        .as_ref()
        .ok_or_else(|| Error::invalid("advice needs a kernel"))?;
    let program = kernel.program(arch)?;
    let survey = Survey::of(&*program, device)?;
    let mut trials = accesses::trials(&program, &survey, device);
    trials.extend(shape::trials(&program, &survey, demand, job));
    let now = analytic::time(demand, device, job.launch)?;
    let advice = trials.par_iter().filter_map(|trial| {
        // A change that the kernel cannot take is no advice.
        let then = analytic::time(&(trial.demand)().ok()?, device, job.launch).ok()?;
        (now / then >= NOISE).then(|| Advice {
            kind: trial.kind,
            file: trial.source.as_ref().map(|source| source.file.clone()),
            line: trial.source.as_ref().map(|source| source.line),
            text: trial.text.clone(),
            speedup: now / then,
        })
    });
    let mut advice: Vec<_> = advice.collect();
    advice.sort_by(|a, b| b.speedup.total_cmp(&a.speedup));
    Ok(advice)
}
