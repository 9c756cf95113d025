//! What would make a kernel faster. Each cause is taken away in turn, and the kernel predicted again.
//!
//! A brief reading of the streams finds the suspects (`survey`, `loops`). Those that lie in memory
//! instructions are mended in the streams (`accesses`, `atomics`, `transformed`), as is the shape of a
//! workgroup (`workgroup`). Those of the launch's shape are mended in its demand (`shape`).
//! A library operator has no streams, and is tried at other sizes (`sizes`).
//!
//! Blind spot: gains are those of single changes, and a second limit may hide one until it is gone.

mod accesses;
mod atomics;
mod loops;
mod shape;
mod sizes;
mod survey;
mod transformed;
mod trial;
mod workgroup;

pub use trial::Remedy;

use crate::input::Job;
use crate::work::{Demand, Program};
use crate::{Error, Result, analytic};
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;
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
    let kernel = job
        .kernel
        .as_ref()
        .ok_or_else(|| Error::invalid("advice needs a kernel"))?;
    if kernel.is_operator() {
        let advice = sizes::advise(job, kernel, demand)
            .into_iter()
            .map(|(text, speedup)| Advice {
                kind: Remedy::Shape,
                file: None,
                line: None,
                text,
                speedup,
            });
        return Ok(advice.collect());
    }
    advise_on(&kernel.program(job.device.arch())?, demand, job)
}

/// The same for the streams that it is of.
pub(super) fn advise_on(
    program: &Arc<dyn Program>,
    demand: &Demand,
    job: &Job,
) -> Result<Vec<Advice>> {
    let mut advice = for_program(program, demand, job)?;
    // Advice that does not hold on other data rests on the guess.
    let others = demand.tried.as_ref().zip(program.guesses());
    for (demand, program) in others
        .into_iter()
        .flat_map(|(tried, guesses)| tried.demands.iter().zip(guesses.programs))
    {
        if let (Some(demand), Ok(program), false) = (demand, program, advice.is_empty()) {
            let there = for_program(&program, demand, job).unwrap_or_default();
            advice.retain(|own| {
                there
                    .iter()
                    .any(|other| (other.kind, other.line) == (own.kind, own.line))
            });
        }
    }
    Ok(advice)
}

fn for_program(program: &Arc<dyn Program>, demand: &Demand, job: &Job) -> Result<Vec<Advice>> {
    let device = &*job.device;
    let survey = Survey::of(&**program, device)?;
    let mut trials = accesses::trials(program, &survey, device);
    trials.extend(shape::trials(program, &survey, demand, job));
    trials.extend(atomics::native(program, &survey, device));
    trials.extend(workgroup::trial(program, &survey, demand, job));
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
