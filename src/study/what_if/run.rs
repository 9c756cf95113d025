//! A recorded run with its work summed up once, so that many changes to it are cheap.

use super::Change;
use crate::device::{Device, Key};
use crate::input::{Basis, Job, Workload, by_member};
use crate::interrupt::on_all_cores;
use crate::prediction::Prediction;
use crate::statistics::geometric_mean;
use crate::study::blind::blindness;
use crate::study::carry::{carry, uses_matrix};
use crate::study::forecast::originals;
use crate::units::Nanoseconds;
use crate::work::Demand;
use crate::{Error, Result, analytic};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

/// A recorded run, a kernel or a mix of them, to ask what-if questions of.
#[derive(Debug, Clone)]
pub struct Run {
    pub(super) name: String,
    pub(super) jobs: Vec<Job>,
    /// One for each job.
    pub(super) sums: Vec<Summed>,
    /// The devices that it was recorded on; nearly always one.
    pub(super) devices: Vec<Arc<Device>>,
    pub(super) warnings: Vec<String>,
}

/// What is kept for each dispatch. A run may have millions, so a whole prediction is not, nor the
/// work of counters: both are quick to work out again.
#[derive(Debug, Clone)]
pub(super) struct Summed {
    device: usize,
    /// The model's time, and that at the card's peak rates.
    pub times: Option<[Nanoseconds; 2]>,
    pub analysed: Option<Arc<Result<Demand>>>,
}

/// One dispatch of a run.
#[derive(Clone, Copy)]
pub(super) struct Recorded<'a> {
    pub job: &'a Job,
    /// Its device's place in [`Run::devices`].
    pub device: usize,
    /// As [`Summed::times`], if the model has an account of it.
    times: Option<[Nanoseconds; 2]>,
    /// A kernel's work, which its repeats share.
    analysed: Option<&'a Result<Demand>>,
}

/// What a change does to one dispatch.
#[derive(Clone, Copy)]
pub(super) struct Speedup {
    pub likely: f64,
    /// At the target's peak rates.
    pub most: f64,
}

/// A change, resolved for a run.
#[derive(Clone)]
pub(super) struct Plan<'a> {
    pub change: &'a Change,
    /// The keys whose effect is asked for.
    pub keys: Vec<&'static Key>,
    /// One for each of [`Run::devices`].
    pub targets: Vec<Arc<Device>>,
    /// For each of those, why counters cannot be carried over to its target.
    obstacles: Vec<Option<Error>>,
    /// The work of each kernel on its target, by the address of its work as recorded. A run may
    /// repeat a launch thousands of times.
    analyses: Arc<Mutex<FxHashMap<Option<usize>, Result<Demand>>>>,
}

impl Plan<'_> {
    /// The same change on other devices.
    pub fn aimed_at(&self, targets: Vec<Arc<Device>>) -> Self {
        let is_alike = targets
            .iter()
            .zip(&self.targets)
            .all(|(new, old)| new.analyses_like(old));
        Self {
            analyses: if is_alike {
                self.analyses.clone()
            } else {
                Arc::default()
            },
            targets,
            ..self.clone()
        }
    }

    /// The lock is not held meanwhile, since an analysis may share its work with other threads.
    fn analysed(
        &self,
        key: Option<usize>,
        analyse: impl FnOnce() -> Result<Demand>,
    ) -> Result<Demand> {
        let all = || self.analyses.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let demand = analyse();
            all().insert(key, demand.clone());
            demand
        })
    }
}

impl Run {
    /// Sums up the work of each launch.
    ///
    /// # Errors
    /// If there is none, a kernel's parameters are not valid, or its source does not compile.
    pub fn new(workload: Workload) -> Result<Self> {
        on_all_cores(|| Self::sum_up(workload))
    }

    fn sum_up(mut workload: Workload) -> Result<Self> {
        if workload.jobs.iter().any(|job| job.program.is_some()) {
            let parts = workload.jobs.iter().flat_map(Job::parts);
            workload.jobs = parts
                .flat_map(|(part, count)| std::iter::repeat_n(part, count))
                .collect();
        }
        let Workload {
            name,
            jobs,
            warnings,
            ..
        } = workload.compiled()?;
        if jobs.is_empty() {
            return Err(Error::in_file(name, "has no launch to ask about"));
        }
        let mut devices: Vec<Arc<Device>> = Vec::new();
        for job in &jobs {
            if place_of(&job.device, &devices).is_none() {
                devices.push(job.device.clone());
            }
        }
        let originals = originals(&jobs);
        let analyses: FxHashMap<_, _> = (jobs.par_iter().enumerate())
            .filter(|&(at, job)| originals[at] == at && job.basis() == Basis::Kernel)
            .map(|(at, job)| (at, Arc::new(job.demand())))
            .collect();
        let mistake = analyses
            .iter()
            .filter_map(|(&at, demand)| Some((at, Result::as_ref(demand).err()?)));
        let mistake = mistake.filter(|&(at, fault)| {
            jobs[at].recorded.is_none() && !matches!(fault, Error::CannotLaunch(_))
        });
        if let Some((at, fault)) = mistake.min_by_key(|&(at, _)| at) {
            return Err(jobs[at].locate(fault.clone()));
        }
        let sums = jobs.par_iter().zip(originals).map(|(job, original)| {
            let analysed = analyses.get(&original).cloned();
            let times = work(job, analysed.as_deref())
                .and_then(|demand| analytic::time_and_least(&demand, &job.device, job.launch));
            Summed {
                device: place_of(&job.device, &devices).unwrap_or_default(),
                times: times.ok(),
                analysed,
            }
        });
        Ok(Self {
            name,
            sums: sums.collect(),
            jobs,
            devices,
            warnings,
        })
    }

    /// The speed-up of the whole alone, which is much quicker than [`Run::what_if`]. That of a mix is the
    /// weighted geometric mean of its workloads'.
    ///
    /// # Errors
    /// As [`Run::what_if`], and if any dispatch has no answer.
    pub fn speedup(&self, change: &Change) -> Result<f64> {
        on_all_cores(|| self.total_speedup(change))
    }

    fn total_speedup(&self, change: &Change) -> Result<f64> {
        let plan = self.plan(change)?;
        let times = (0..self.jobs.len()).into_par_iter().map(|at| {
            let dispatch = self.dispatch(at);
            Ok((
                dispatch.baseline(dispatch.times()?[0]) * dispatch.job.calls() as f64,
                dispatch.speedup(&plan)?,
            ))
        });
        let times = times.collect::<Result<Vec<_>>>()?;
        let each = by_member(&self.jobs)
            .into_iter()
            .map(|own| (overall(&times[own.clone()]), self.jobs[own.start].weight()));
        Ok(mean_speedup(each).unwrap_or(1.0))
    }

    pub(super) fn dispatch(&self, at: usize) -> Recorded<'_> {
        let sum = &self.sums[at];
        Recorded {
            job: &self.jobs[at],
            device: sum.device,
            times: sum.times,
            analysed: sum.analysed.as_deref(),
        }
    }

    pub(super) fn dispatches(&self) -> impl Iterator<Item = Recorded<'_>> {
        (0..self.jobs.len()).map(|at| self.dispatch(at))
    }

    pub(super) fn plan<'a>(&self, change: &'a Change) -> Result<Plan<'a>> {
        let keys = change.keys()?;
        let targets = (self.devices.iter()).map(|device| change.target(device).map(Arc::new));
        Ok(Plan {
            change,
            keys,
            targets: targets.collect::<Result<_>>()?,
            obstacles: self
                .devices
                .iter()
                .map(|device| change.obstacle(device))
                .collect(),
            analyses: Arc::default(),
        })
    }
}

/// Comparing two devices value by value takes longer than a prediction, so the address goes first.
fn place_of(device: &Arc<Device>, devices: &[Arc<Device>]) -> Option<usize> {
    let same = devices.iter().position(|known| Arc::ptr_eq(known, device));
    same.or_else(|| devices.iter().position(|known| known == device))
}

/// The speed-up of a whole, from the time and the speed-up of each part.
pub(super) fn overall(parts: &[(Nanoseconds, f64)]) -> f64 {
    let before: Nanoseconds = parts.iter().map(|&(time, _)| time).sum();
    before
        / parts
            .iter()
            .map(|&(time, speedup)| time / speedup)
            .sum::<Nanoseconds>()
}

/// The weighted geometric mean of some speed-ups. That of one is itself, to the last digit.
pub(super) fn mean_speedup(weighted: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    match Vec::from_iter(weighted)[..] {
        [(only, _)] => Some(only),
        ref all => geometric_mean(all.iter().copied()),
    }
}

fn work<'a>(job: &Job, analysed: Option<&'a Result<Demand>>) -> Result<Cow<'a, Demand>> {
    match analysed {
        Some(demand) => demand.as_ref().map(Cow::Borrowed).map_err(Error::clone),
        None => job.demand().map(Cow::Owned),
    }
}

impl<'a> Recorded<'a> {
    /// The model's account of it as it was, or why there is none.
    pub fn model(&self) -> Result<Prediction> {
        let demand = work(self.job, self.analysed)?;
        analytic::predict(&demand, &self.job.device, self.job.launch)
    }

    pub fn is_modelled(&self) -> bool {
        self.times.is_some()
    }

    fn times(&self) -> Result<[Nanoseconds; 2]> {
        let again = || {
            analytic::time_and_least(
                &*work(self.job, self.analysed)?,
                &self.job.device,
                self.job.launch,
            )
        };
        self.times.map_or_else(again, Ok)
    }

    /// Its work as it was recorded, if the model has an account of it.
    pub fn work(&self) -> Result<Cow<'a, Demand>> {
        self.times()?;
        work(self.job, self.analysed)
    }

    /// The recorded time, or the model's where the recording lost it.
    pub fn baseline(&self, model: Nanoseconds) -> Nanoseconds {
        self.job
            .measured
            .filter(|time| time.0 > 0.0)
            .unwrap_or(model)
    }

    /// The model's time before the change over its time after.
    pub fn speedup(&self, plan: &Plan<'_>) -> Result<f64> {
        Ok(self.speedup_of(&*self.demand(plan)?, plan)?.likely)
    }

    /// The same, given its work under the plan. A recording that beat the model keeps that lead only as
    /// far as the target's peak rates allow. One of a card that is not modelled is set against the model alone.
    pub fn speedup_of(&self, demand: &Demand, plan: &Plan<'_>) -> Result<Speedup> {
        let [time, least] = self.times()?;
        let [after, least_after] =
            analytic::time_and_least(demand, &plan.targets[self.device], self.job.launch)?;
        if self.job.is_foreign {
            let baseline = self.baseline(time);
            return Ok(Speedup {
                likely: baseline / after,
                most: baseline / least_after,
            });
        }
        let most = self.baseline(time).max(least) / least_after;
        Ok(Speedup {
            likely: (time / after).min(most),
            most,
        })
    }

    /// Why the recording cannot tell what the plan's keys do, if so.
    pub fn blindness(&self, plan: &Plan<'_>) -> Option<String> {
        self.blindness_of(&*self.work().ok()?, plan)
    }

    fn blindness_of(&self, demand: &Demand, plan: &Plan<'_>) -> Option<String> {
        let obstacle = plan.obstacles[self.device].as_ref();
        (obstacle
            .filter(|_| self.job.basis() == Basis::Counters)
            .map(Error::to_string))
        .or_else(|| blindness(&plan.keys, self.job, demand))
    }

    /// The work as the target has to do it.
    pub fn demand(&self, plan: &Plan<'_>) -> Result<Cow<'a, Demand>> {
        let mut demand = self.work()?;
        if let Some(cause) = self.blindness_of(&demand, plan) {
            return Err(Error::Invalid(cause));
        }
        let (from, to) = (&self.job.device, &plan.targets[self.device]);
        match self.job.basis() {
            Basis::Kernel if !to.analyses_like(from) => {
                let moved = Job {
                    device: to.clone(),
                    ..self.job.clone()
                };
                let key = self.analysed.map(|own| std::ptr::from_ref(own).addr());
                demand = Cow::Owned(plan.analysed(key, || moved.demand())?);
            }
            Basis::Counters if to.arch() != from.arch() => carry(demand.to_mut(), from, to),
            _ => {}
        }
        if plan.change.alters_kernels() {
            let resources = plan
                .change
                .resources(demand.launch.resources, uses_matrix(&demand));
            demand.to_mut().launch.resources = resources;
        }
        Ok(demand)
    }
}
