//! A recorded run on other hardware: each measured time, scaled by the model's ratio of the new
//! device to the old.

mod blind;
mod carry;
mod change;
mod interval;
mod ranking;
mod run;
#[cfg(test)]
mod tests;

pub(super) use blind::refuse_without_addresses;
pub use change::Change;
pub use ranking::Sensitivity;
pub use run::Run;

use crate::device::Evidence;
use crate::input::{Basis, Job, Warnings, by_launch};
use crate::prediction::{Interval, Prediction, caveats};
use crate::units::Nanoseconds;
use crate::{Error, Result, analytic};
use ranking::{Representative, rank};
use rayon::prelude::*;
use run::{Plan, Recorded};

/// A model that misses a recorded time by this factor has overlooked something.
const GROSS_MISS: f64 = 1.5;

/// The dispatches whose remarks are held at once, before like ones are merged.
const BATCH: usize = 4096;

/// The answer to a what-if.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WhatIf {
    /// The trace as the user named it.
    pub name: String,
    /// What was changed, a phrase each.
    pub changes: Vec<String>,
    /// One for each dispatch, in order.
    pub rows: Vec<ChangedRow>,
    /// The dispatches by kernel and grid, the longest first.
    pub kernels: Vec<ChangedKernel>,
    /// The sum of the dispatches that have an answer.
    pub total: Option<Times>,
    /// What a further 10% of each parameter would buy, the best first.
    pub ranking: Vec<Sensitivity>,
    /// What the user should know of the input and the answers.
    pub warnings: Vec<String>,
}

/// One dispatch before and after.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChangedRow {
    /// The dispatch as it was recorded.
    pub job: Job,
    /// The same on the device that it runs on now.
    pub changed: Job,
    /// The model's account of it as it was.
    pub before: Option<Prediction>,
    /// The model's account of it now, not scaled by the measurement.
    pub after: Option<Prediction>,
    /// `None` if there is no answer; a warning says why.
    pub times: Option<Times>,
}

/// The dispatches of one kernel and grid.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChangedKernel {
    /// How many there are.
    pub dispatches: usize,
    /// The place in [`WhatIf::rows`] of the one of median time.
    pub typical: usize,
    /// The sum of their recorded times.
    pub measured: Option<Nanoseconds>,
    /// The sum of those that have an answer.
    pub times: Option<Times>,
}

/// The time of a dispatch, or of several together, before and after.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Times {
    /// The recorded time, or the model's where the recording lost it.
    pub baseline: Nanoseconds,
    /// The time after the change.
    pub predicted: Nanoseconds,
    /// How sure that is.
    pub interval: Interval,
}

impl WhatIf {
    /// How many dispatches have an answer, and so are in the total.
    pub fn answered(&self) -> usize {
        self.rows.iter().filter(|row| row.times.is_some()).count()
    }
}

impl Times {
    /// The baseline over the prediction.
    pub fn speedup(&self) -> f64 {
        self.baseline / self.predicted
    }

    /// One run's errors go the same way, so the ends of intervals add up.
    fn sum<'a>(rows: impl Iterator<Item = &'a ChangedRow>) -> Option<Self> {
        rows.filter_map(|row| row.times).reduce(|a, b| Self {
            baseline: a.baseline + b.baseline,
            predicted: a.predicted + b.predicted,
            interval: Interval {
                low: a.interval.low + b.interval.low,
                high: a.interval.high + b.interval.high,
                footing: a.interval.basis().max(b.interval.basis()),
            },
        })
    }
}

impl Run {
    /// Predicts the run after a change, for each dispatch, each kernel and the whole.
    ///
    /// # Errors
    /// If the change is not valid, or is one whose effect the recording cannot tell.
    pub fn what_if(&self, change: &Change) -> Result<WhatIf> {
        let plan = self.plan(change)?;
        let modelled = self
            .dispatches
            .iter()
            .filter(|dispatch| dispatch.model.is_ok());
        let mut causes = modelled.map(|dispatch| dispatch.blindness(&plan));
        if let Some(cause) = (causes.next().flatten()).filter(|_| causes.all(|own| own.is_some())) {
            return Err(Error::in_file(&self.name, cause));
        }
        let mut rows = Vec::with_capacity(self.dispatches.len());
        let mut gathered = Warnings::default();
        for batch in self.dispatches.chunks(BATCH) {
            let answers = batch.par_iter().map(|dispatch| answer(dispatch, &plan));
            for (row, remarks) in answers.collect::<Vec<_>>() {
                rows.push(row);
                remarks.iter().for_each(|remark| gathered.add(remark));
            }
        }
        let mut warnings = self.warnings.clone();
        warnings.extend(gathered.finish(rows.len()));
        let kernels = kernels(&rows);
        let representatives = kernels.par_iter().filter_map(|kernel| {
            let dispatch = &self.dispatches[kernel.typical];
            Representative::new(dispatch, kernel.times?.predicted, &plan)
        });
        Ok(WhatIf {
            name: self.name.clone(),
            changes: change.describe(&self.devices[0], &plan.targets[0]),
            ranking: rank(&plan, &representatives.collect::<Vec<_>>()),
            total: Times::sum(rows.iter()),
            rows,
            kernels,
            warnings,
        })
    }
}

/// A dispatch's row, and what the user should know of it.
fn answer(dispatch: &Recorded, plan: &Plan<'_>) -> (ChangedRow, Vec<String>) {
    let (job, target) = (&dispatch.job, &plan.targets[dispatch.device]);
    let mut row = ChangedRow {
        job: job.clone(),
        changed: Job {
            device: target.clone(),
            ..job.clone()
        },
        before: dispatch.model().ok().cloned(),
        after: None,
        times: None,
    };
    let predict = || -> Result<_> {
        let after = analytic::predict(&*dispatch.demand(plan)?, target, job.launch)?;
        Ok((dispatch.work()?, dispatch.model()?, after))
    };
    let (demand, before, mut after) = match predict() {
        Ok(all) => all,
        Err(fault) => {
            return (
                row,
                vec![format!("no answer, and left out of the total: {fault}")],
            );
        }
    };
    let baseline = dispatch.baseline(before);
    row.times = Some(Times {
        baseline,
        predicted: baseline / (before.time / after.time),
        interval: interval::interval(job, baseline, before, target, &after),
    });
    let mut remarks = after.warnings.clone();
    remarks.extend(caveats::uncalibrated(&job.device).filter(|own| !remarks.contains(own)));
    if job.basis() == Basis::Counters {
        remarks.extend(carry::assumptions(&demand, &job.device, target));
    }
    remarks.extend(cautions(dispatch, before, plan).map(str::to_owned));
    if plan.change.alters_kernels() {
        after.unvalidated.push("changed registers or LDS");
    }
    row.after = Some(after);
    (row, remarks)
}

fn cautions(
    dispatch: &Recorded,
    before: &Prediction,
    plan: &Plan<'_>,
) -> impl Iterator<Item = &'static str> {
    let cautions = [
        (
            dispatch.job.measured.is_none(),
            "no recorded time, so the model's own time is the baseline",
        ),
        (
            interval::miss(dispatch.baseline(before), before) > GROSS_MISS,
            "the model misses the recorded time by a factor of over 1.5, so it may have the wrong \
             limit; the interval is wider for it",
        ),
        (
            before.evidence(&dispatch.job.device) == Evidence::PartialProfile,
            "the work of units that were not recorded is a flat allowance, so a speed-up of 1 \
             does not show that a change is useless",
        ),
        (
            plan.change.alters_kernels(),
            "new registers or LDS change the occupancy only: spills and other changes to the code \
             are not known",
        ),
    ];
    cautions
        .into_iter()
        .filter_map(|(applies, caution)| applies.then_some(caution))
}

fn kernels(rows: &[ChangedRow]) -> Vec<ChangedKernel> {
    let time = |times: Option<Times>, measured: Option<Nanoseconds>| {
        measured
            .or(times.map(|times| times.baseline))
            .unwrap_or_default()
            .0
    };
    let kernel = |mut members: Vec<usize>| {
        let own = |&index: &usize| time(rows[index].times, rows[index].job.measured);
        members.sort_by(|a, b| own(a).total_cmp(&own(b)));
        let of_kernel = || members.iter().map(|&index| &rows[index]);
        ChangedKernel {
            dispatches: members.len(),
            typical: members[(members.len() - 1) / 2],
            measured: of_kernel().map(|row| row.job.measured).sum(),
            times: Times::sum(of_kernel()),
        }
    };
    let groups = by_launch(rows.iter().map(|row| &row.job));
    let mut kernels: Vec<_> = groups.into_iter().map(kernel).collect();
    kernels.sort_by(|a, b| time(b.times, b.measured).total_cmp(&time(a.times, a.measured)));
    kernels
}
