//! The choice of engine.

use crate::device::Evidence;
use crate::hardware::retries::with_failed_tries;
use crate::input::{Job, Workload};
use crate::kernel::Description;
use crate::prediction::Total;
use crate::prediction::{Cause, Prediction, Uncertainty};
use crate::work::Demand;
use crate::{Error, Result, analytic, sim};
use std::sync::Arc;

/// How a launch is timed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Address analysis and timing equations.
    #[default]
    Analytic,
    /// The event-driven simulator, which needs a kernel's wave streams.
    Sim(sim::Options),
}

impl Engine {
    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Analytic => "analytic",
            Self::Sim(_) => "sim",
        }
    }

    /// Predicts one launch.
    ///
    /// # Errors
    /// If a parameter is not valid, the kernel cannot launch, or a recording says too little.
    pub fn predict(self, job: &Job) -> Result<Prediction> {
        if !self.can_run(job) {
            return Err(no_addresses(job));
        }
        if job.program.is_none() {
            return self.answer(job, &job.demand()?);
        }
        let predict = |(part, count): &(Job, usize)| Ok((self.predict(part)?, *count));
        Total::of(job.parts().iter().map(predict))
    }

    /// Predicts a job whose work has been summed up.
    pub(super) fn answer(self, job: &Job, demand: &Demand) -> Result<Prediction> {
        let (device, kind) = (&*job.device, job.launch);
        let Self::Sim(options) = self else {
            return analytic::predict(demand, device, kind);
        };
        let kernel = job.kernel.as_ref().ok_or_else(|| no_addresses(job))?;
        let program = with_failed_tries(kernel.program(device.arch())?, &device.structure())?;
        let answer = sim::simulate(&*program, device, (kind, demand.displaced()), options)?;
        // Which mechanisms no calibration covers is a matter of the kernel, whichever engine times it.
        // How much of it the analysis read is not.
        let mut kernel = demand.clone();
        kernel.caveats.retain(|caveat| !caveat.is_of_sampling());
        let mut answer = answer.with_uncertainties(&kernel, device);
        answer.note_inert_keys(demand, device, kind);
        Arc::make_mut(&mut answer.activity).compulsory = demand.compulsory();
        let Ok(other) = analytic::time(demand, device, kind) else {
            return Ok(answer);
        };
        analytic::try_guesses(&mut answer, other, demand, device, kind);
        // A run shows one placement, and the card may choose another.
        let placement = analytic::placement(demand, device, kind, other)?;
        let power = analytic::power_uncertainty(demand, device, kind, &answer)?;
        for uncertainty in placement.into_iter().chain(power) {
            answer.widen(uncertainty, device);
        }
        // The held-out errors are those of the equations, so the interval must reach their answer.
        if !device.has_errors_of(Evidence::Simulation) {
            let gap = other / answer.time;
            let uncertainty = Uncertainty::new(Cause::EngineGap, gap.min(1.0), gap.max(1.0));
            answer.widen(uncertainty, device);
        }
        Ok(answer)
    }

    /// Refuses a workload of which this engine can run nothing.
    ///
    /// # Errors
    /// If the simulator is given a trace in which no description stands in for any dispatch.
    pub fn accept(self, workload: &Workload) -> Result<()> {
        match workload.jobs.last() {
            Some(last) if !workload.jobs.iter().any(|job| self.can_run(job)) => {
                Err(Error::in_file(&workload.name, no_addresses(last)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn can_run(self, job: &Job) -> bool {
        self == Self::Analytic || job.kernel.is_some() && !job.is_operator()
    }
}

fn no_addresses(job: &Job) -> Error {
    if let Some(Err(fault)) = (job.kernel.as_ref()).map(|own| own.program(job.device.arch())) {
        return fault;
    }
    let shipped = job
        .recorded
        .as_ref()
        .and_then(|row| Description::recognise(row.kernel.as_deref()?, row.grid?, row.workgroup?));
    let example = shipped.map(|(description, _)| format!(" (here `{}`)", description.name()));
    Error::invalid(format!(
        "a trace has no addresses, which the simulator needs; use the analytic engine, or simulate \
         a kernel description{} or a compiled kernel",
        example.unwrap_or_default()
    ))
}
