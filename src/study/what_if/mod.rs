//! A run, a kernel or a mix on other hardware. Each recorded time is scaled by the model's ratio of the
//! new device to the old, and a launch without one starts from the model's own time. The shapes of a
//! card that is not modelled are predicted afresh.

mod change;
mod interval;
mod ranking;
mod reasons;
mod run;
#[cfg(test)]
mod tests;
mod times;
mod uncounted;

pub use change::Change;
pub use ranking::Sensitivity;
pub use run::Run;
pub use times::Times;

use super::carry;
use crate::device::Evidence;
use crate::input::{Basis, Job, Warnings, by_launch, by_member};
use crate::interrupt::on_all_cores;
use crate::prediction::{Prediction, warnings};
use crate::units::Nanoseconds;
use crate::{Error, Result, analytic};
use indexmap::IndexSet;
use ranking::{Representative, rank};
use rayon::prelude::*;
use run::{Plan, Recorded};
use std::ops::Range;

/// A model that misses a recorded time by this factor has overlooked something.
const GROSS_MISS: f64 = 1.5;

/// The dispatches whose remarks are held at once, before like ones are merged.
const BATCH: usize = 4096;

/// The answer to a what-if.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WhatIf {
    /// The input as the user named it.
    pub name: String,
    /// What was changed, a phrase each.
    pub changes: Vec<String>,
    /// One for each dispatch, in order.
    pub rows: Vec<ChangedRow>,
    /// The dispatches by kernel and grid, the longest first.
    pub kernels: Vec<ChangedKernel>,
    /// Those of a mix; empty for any other input.
    pub workloads: Vec<ChangedWorkload>,
    /// The sum of the dispatches that have an answer. Of a mix, the weighted geometric mean of the
    /// workloads that have one.
    pub total: Option<Times>,
    /// What a further 10% of each parameter would buy, the best first.
    pub ranking: Vec<Sensitivity>,
    /// What the user should know of the input and the answers.
    pub warnings: Vec<String>,
    /// The dispatches of the run, and those that have an answer.
    pub(crate) counts: (usize, usize),
}

/// The answer to a what-if on a long run. It prints as a [`WhatIf`] does, but works each row out
/// as it is written, and so holds little beyond the run.
pub struct StreamedWhatIf<'a> {
    /// Its rows are only each kernel's typical one.
    pub(crate) outline: WhatIf,
    run: &'a Run,
    plan: Plan<'a>,
}

impl StreamedWhatIf<'_> {
    /// One for each dispatch, in order.
    pub fn rows(&self) -> impl Iterator<Item = ChangedRow> {
        self.run.batches().flat_map(|batch| {
            let rows = batch.map(|dispatch| row(dispatch, &self.plan).0);
            on_all_cores(|| rows.collect::<Vec<_>>())
        })
    }

    /// The sum of the dispatches that have an answer.
    pub fn total(&self) -> Option<Times> {
        self.outline.total
    }
}

/// One dispatch before and after.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChangedRow {
    /// The dispatch as it was recorded.
    pub job: Job,
    /// The same on the device that it runs on now.
    pub changed: Job,
    /// The model's account of it as it was; `None` on a card that is not modelled.
    pub before: Option<Prediction>,
    /// The model's account of it now, not scaled by the measurement.
    pub after: Option<Prediction>,
    /// `None` if there is no answer; a warning says why.
    pub times: Option<Times>,
}

impl ChangedRow {
    fn times_in_all(&self) -> Option<Times> {
        Some(self.times?.in_all(&self.job))
    }
}

/// One workload of a mix before and after.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChangedWorkload {
    /// Its name in the mix.
    pub name: String,
    /// Its weight there.
    pub weight: f64,
    /// The place in [`WhatIf::kernels`] of its longest kernel.
    pub longest: usize,
    /// The sum of its dispatches that have an answer.
    pub times: Option<Times>,
    /// Why it has no answer, if so. It is then left out of the mean.
    pub left_out: Option<String>,
    /// Whether the reason is that one of its kernels cannot launch.
    pub cannot_launch: bool,
    /// Its dispatches that `times` leaves out, since their recordings cannot tell.
    pub unanswered: usize,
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

impl WhatIf {
    /// How many dispatches have an answer, and so are in the total.
    pub fn answered(&self) -> usize {
        self.counts.1
    }
}

impl Run {
    /// Predicts the run after a change, for each dispatch, each kernel and the whole.
    ///
    /// # Errors
    /// If the change is not valid, or is one whose effect the recording cannot tell.
    pub fn what_if(&self, change: &Change) -> Result<WhatIf> {
        on_all_cores(|| self.answer(&self.plan(change)?, true))
    }

    /// The total of [`Run::what_if`] alone, which spares its ranking.
    ///
    /// # Errors
    /// As [`Run::what_if`], and if any dispatch has no answer.
    pub fn times(&self, change: &Change) -> Result<Times> {
        let plan = self.plan(change)?;
        let of_dispatch = |at| {
            let (row, fault) = row(self.dispatch(at), &plan);
            fault.map_or(Ok(row.times_in_all()), Err)
        };
        let each: Result<Vec<_>> = on_all_cores(|| {
            (0..self.jobs.len())
                .into_par_iter()
                .map(of_dispatch)
                .collect()
        });
        self.total(&each?)
            .ok_or_else(|| Error::in_file(&self.name, "has no answer"))
    }

    fn total(&self, times: &[Option<Times>]) -> Option<Times> {
        let of_member = |own: Range<usize>| {
            Some((
                Times::sum(times[own.clone()].iter().copied())?,
                self.jobs[own.start].weight(),
            ))
        };
        match Vec::from_iter(by_member(&self.jobs).into_iter().filter_map(of_member))[..] {
            [(only, _)] => Some(only),
            ref all => Times::mean(all.iter().copied()),
        }
    }

    /// As [`Run::what_if`], without holding a row for each dispatch.
    ///
    /// # Errors
    /// As [`Run::what_if`].
    pub fn what_if_streamed<'a>(&'a self, change: &'a Change) -> Result<StreamedWhatIf<'a>> {
        let plan = self.plan(change)?;
        let mut outline = on_all_cores(|| self.answer(&plan, false))?;
        for (place, kernel) in outline.kernels.iter_mut().enumerate() {
            let typical = self.dispatch(std::mem::replace(&mut kernel.typical, place));
            outline.rows.push(row(typical, &plan).0);
        }
        Ok(StreamedWhatIf {
            outline,
            run: self,
            plan,
        })
    }

    fn batches(&self) -> impl Iterator<Item = impl ParallelIterator<Item = Recorded<'_>>> {
        (0..self.jobs.len()).step_by(BATCH).map(move |first| {
            let places = first..self.jobs.len().min(first + BATCH);
            places.into_par_iter().map(move |at| self.dispatch(at))
        })
    }

    fn answer(&self, plan: &Plan<'_>, keeps_rows: bool) -> Result<WhatIf> {
        let modelled = self.dispatches().filter(Recorded::is_modelled);
        let mut causes = modelled.map(|dispatch| dispatch.blindness(plan));
        if let Some(cause) = (causes.next().flatten()).filter(|_| causes.all(|own| own.is_some())) {
            return Err(Error::in_file(&self.name, cause));
        }
        let (mut rows, mut times) = (Vec::new(), Vec::with_capacity(self.jobs.len()));
        let members = by_member(&self.jobs);
        let mut gathered = Vec::from_iter(members.iter().map(|_| Warnings::default()));
        for batch in self.batches() {
            let answers = batch.map(|dispatch| answer(dispatch, plan));
            for (row, remarks) in answers.collect::<Vec<_>>() {
                let own = &mut gathered[members.partition_point(|own| own.end <= times.len())];
                times.push(row.times_in_all());
                rows.extend(keeps_rows.then_some(row));
                remarks.iter().for_each(|remark| own.add(remark));
            }
        }
        let mut warnings = self.warnings.clone();
        match self.jobs[0].workload() {
            None => warnings.extend(gathered.remove(0).finish(times.len())),
            Some(_) => {
                let name = |at: usize| self.jobs[at].workload().unwrap_or_default();
                let each = members
                    .iter()
                    .zip(gathered)
                    .map(|(own, remarks)| (name(own.start), remarks, own.len()));
                warnings.extend(Warnings::of_mix(each));
            }
        }
        if !self.jobs[0].is_foreign {
            warnings.extend(uncounted::outlook(self, &self.devices[0], &plan.targets[0]));
        }
        let kernels = kernels(&self.jobs, &times);
        let workloads = self.workloads(&kernels, &times, plan);
        for (own, workload) in members.into_iter().zip(&workloads) {
            if workload.times.is_none() {
                times[own].fill(None);
            }
        }
        let changes =
            (self.devices.iter().zip(&plan.targets).enumerate()).flat_map(|(at, (from, to))| {
                let first = self.dispatches().find(|own| own.device == at);
                plan.change.describe(
                    first.map_or(from.name(), |own| own.job.card_name()),
                    from,
                    to,
                )
            });
        let answered = kernels
            .par_iter()
            .filter(|own| times[own.typical].is_some());
        let representatives = answered.filter_map(|kernel| {
            let dispatch = self.dispatch(kernel.typical);
            Representative::new(dispatch, kernel.times?.predicted, plan)
        });
        let mix = Vec::from_iter(workloads.iter().map(|own| (&*own.name, own.weight)));
        Ok(WhatIf {
            name: self.name.clone(),
            changes: changes.collect::<IndexSet<_>>().into_iter().collect(),
            ranking: rank(plan, &representatives.collect::<Vec<_>>(), &mix),
            total: self.total(&times),
            counts: (times.len(), times.iter().flatten().count()),
            rows,
            kernels,
            workloads,
            warnings,
        })
    }

    fn workloads(
        &self,
        kernels: &[ChangedKernel],
        times: &[Option<Times>],
        plan: &Plan<'_>,
    ) -> Vec<ChangedWorkload> {
        let workload = |own: Range<usize>| {
            let first = self.dispatch(own.start);
            let name = first.job.workload()?.to_owned();
            let unanswered = own.clone().filter(|&at| times[at].is_none());
            let mut faults = unanswered
                .clone()
                .filter_map(|at| row(self.dispatch(at), plan).1);
            // What is left of a workload that cannot run is no workload.
            let obstacle = (faults.clone()).find(|fault| matches!(fault, Error::CannotLaunch(_)));
            let sum = Times::sum(times[own.clone()].iter().copied()).filter(|_| obstacle.is_none());
            Some(ChangedWorkload {
                name,
                weight: first.job.weight(),
                cannot_launch: obstacle.is_some(),
                unanswered: unanswered.count(),
                longest: kernels
                    .iter()
                    .position(|kernel| own.contains(&kernel.typical))?,
                times: sum,
                left_out: (obstacle.or_else(|| faults.next().filter(|_| sum.is_none())))
                    .map(|fault| fault.to_string()),
            })
        };
        by_member(&self.jobs)
            .into_iter()
            .filter_map(workload)
            .collect()
    }
}

/// A dispatch's row, and why it has no answer if it has none.
fn row(dispatch: Recorded<'_>, plan: &Plan<'_>) -> (ChangedRow, Option<Error>) {
    let (job, target) = (dispatch.job, &plan.targets[dispatch.device]);
    let before = dispatch.model();
    let mut row = ChangedRow {
        job: job.clone(),
        changed: Job {
            device: target.clone(),
            ..job.clone()
        },
        before: before.as_ref().ok().filter(|_| !job.is_foreign).cloned(),
        after: None,
        times: None,
    };
    let predict = || -> Result<_> {
        let demand = dispatch.demand(plan)?;
        let after = analytic::predict(&demand, target, job.launch)?;
        let speedup = dispatch.speedup_of(&demand, plan)?;
        Ok((before.as_ref().map_err(Error::clone)?, after, speedup))
    };
    let (before, mut after, speedup) = match predict() {
        Ok(all) => all,
        Err(fault) => return (row, Some(fault)),
    };
    row.times = Some(Times::of(dispatch, before, (&after, target), speedup));
    if plan.change.alters_kernels() {
        after.unvalidated.push("changed registers or LDS");
    }
    row.after = Some(after);
    (row, None)
}

/// A dispatch's row, and what the user should know of it.
fn answer(dispatch: Recorded<'_>, plan: &Plan<'_>) -> (ChangedRow, Vec<String>) {
    let (row, fault) = row(dispatch, plan);
    let fault = fault.map(|fault| format!("no answer, and left out of the total: {fault}"));
    let mut remarks = Vec::from_iter(fault);
    if let (Some(before), Some(after)) = (&row.before, &row.after) {
        let (from, to) = (&row.job.device, &row.changed.device);
        remarks.clone_from(&after.warnings);
        remarks.extend(warnings::uncalibrated(from).filter(|own| !remarks.contains(own)));
        if let (Basis::Counters, Ok(demand)) = (row.job.basis(), dispatch.work()) {
            remarks.extend(carry::assumptions(&demand, from, to));
        }
        remarks.extend(cautions(dispatch, before, plan).map(str::to_owned));
    } else if let Some(after) = &row.after {
        remarks.clone_from(&after.warnings);
        remarks.push(
            "the recorded card is not modelled, so the time is predicted afresh from the shapes"
                .to_owned(),
        );
    }
    (row, remarks)
}

fn cautions(
    dispatch: Recorded<'_>,
    before: &Prediction,
    plan: &Plan<'_>,
) -> impl Iterator<Item = &'static str> {
    let cautions = [
        (
            dispatch.job.measured.is_none() && dispatch.job.recorded.is_some(),
            "no recorded time, so the model's own time is the baseline",
        ),
        (
            interval::miss(dispatch.baseline(before.time), before) > GROSS_MISS,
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

fn kernels(jobs: &[Job], times: &[Option<Times>]) -> Vec<ChangedKernel> {
    let time = |times: Option<Times>, measured: Option<Nanoseconds>| {
        measured
            .or(times.map(|times| times.baseline))
            .unwrap_or_default()
            .0
    };
    let kernel = |mut members: Vec<usize>| {
        let own = |&index: &usize| time(times[index], jobs[index].measured);
        members.sort_by(|a, b| own(a).total_cmp(&own(b)));
        let of_kernel = || members.iter().copied();
        ChangedKernel {
            dispatches: of_kernel().map(|index| jobs[index].calls()).sum(),
            typical: members[(members.len() - 1) / 2],
            measured: of_kernel()
                .map(|index| jobs[index].in_all(jobs[index].measured))
                .sum(),
            times: Times::sum(of_kernel().map(|index| times[index])),
        }
    };
    let groups = by_launch(jobs);
    let mut kernels: Vec<_> = groups.into_iter().map(kernel).collect();
    kernels.sort_by(|a, b| time(b.times, b.measured).total_cmp(&time(a.times, a.measured)));
    kernels
}
