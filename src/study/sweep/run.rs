//! Predicting one point, with one analysis for all that differ in timing alone.

use super::grid::Grid;
use super::{Point, SweptWorkload, WorkloadTime};
use crate::device::Device;
use crate::input::{Analyses, Basis, Job, Kernel, Warnings, by_member};
use crate::prediction::{Interval, Prediction};
use crate::prediction::{Total, mean_of};
use crate::study::blind::{blindness, refuse_target};
use crate::study::forecast::originals;
use crate::study::{Engine, carry};
use crate::work::Demand;
use crate::{Error, Result, analytic, interrupt};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// For each job, its work at a point, unless that is known already or the simulator is to time it.
pub(super) type Analysed = Vec<Option<Result<Demand>>>;

pub(super) struct Runner<'a> {
    pub grid: &'a Grid<'a>,
    pub engine: Engine,
    jobs: &'a [Job],
    /// The jobs of each workload, and why it is left out if it is.
    members: Vec<(Range<usize>, Option<String>)>,
    /// For each job that rests on counters: its work, read as on the device that recorded it.
    profiled: Arc<[Option<Result<Demand>>]>,
    /// For each job, the first that is the same launch.
    originals: Arc<[usize]>,
    /// Points may differ in what one of the kernels does not depend on.
    analyses: Analyses,
}

const REFUSED: &str = "it does not compile";

/// The devices at one point, each after the one that it stands for.
type Devices = Vec<(Arc<Device>, Arc<Device>)>;

impl<'a> Runner<'a> {
    /// # Errors
    /// If no workload can tell what the grid's variables do.
    pub fn new(grid: &'a Grid<'a>, jobs: &'a [Job], engine: Engine) -> Result<Self> {
        let profile = |job: &Job| (job.basis() == Basis::Counters).then(|| job.demand());
        let mut runner = Self {
            grid,
            engine,
            jobs,
            members: Vec::new(),
            profiled: jobs.par_iter().map(profile).collect::<Vec<_>>().into(),
            originals: originals(jobs).into(),
            analyses: Analyses::default(),
        };
        runner.members = (by_member(jobs).into_iter())
            .map(|own| (own.clone(), runner.blindness(own)))
            .collect();
        match &runner.members[..] {
            [(_, Some(cause)), rest @ ..] if rest.iter().all(|(_, cause)| cause.is_some()) => {
                Err(Error::invalid(cause))
            }
            _ => Ok(runner),
        }
    }

    /// Why some jobs cannot tell what the variables do. One that lacks only some counters still says
    /// what the others do.
    fn blindness(&self, own: Range<usize>) -> Option<String> {
        let jobs = &self.jobs[own.clone()];
        if jobs[0].workload().is_some() && !jobs.iter().all(|job| self.engine.can_run(job)) {
            return Some("a trace has no addresses, which the simulator needs".to_owned());
        }
        let counted = jobs
            .iter()
            .zip(&self.profiled[own])
            .filter_map(|(job, work)| Some((job, work.as_ref()?.as_ref())));
        let Some((first, _)) = counted.clone().find(|(_, work)| work.is_ok()) else {
            let only_fault = counted
                .clone()
                .next()
                .filter(|_| counted.count() == jobs.len() && jobs[0].workload().is_some());
            return only_fault
                .and_then(|(_, work)| work.err())
                .map(Error::to_string);
        };
        let mut targets = self.grid.devices().unwrap_or_default().iter();
        let obstacle = targets.find_map(|to| refuse_target(&first.device, to).err());
        let set = first
            .device
            .overridden_keys()
            .filter(|key| key.needs_addresses());
        let keys = Vec::from_iter(self.grid.keys().chain(set));
        let mut causes = counted.filter_map(|(job, work)| Some(blindness(&keys, job, work.ok()?)));
        let of_all = || {
            causes
                .next()?
                .filter(|_| causes.all(|cause| cause.is_some()))
        };
        obstacle.map(|fault| fault.to_string()).or_else(of_all)
    }

    /// The workloads of a mix.
    pub fn workloads(&self) -> Vec<SweptWorkload> {
        let workload = |(own, cause): &(Range<usize>, Option<String>)| {
            let first = &self.jobs[own.start];
            Some(SweptWorkload {
                name: first.workload()?.to_owned(),
                weight: first.weight(),
                left_out: cause.clone(),
            })
        };
        self.members.iter().filter_map(workload).collect()
    }

    /// Whether the workload is one launch whose addresses are known.
    pub fn is_one_kernel(&self) -> bool {
        matches!(*self.profiled, [None])
            && self.jobs[0].program.is_none()
            && self.jobs[0].workload().is_none()
    }

    /// The point at which nothing is varied, or why that has no prediction.
    pub fn today(&self, bare: &Grid<'_>) -> Result<Point> {
        let runner = Runner {
            grid: bare,
            members: self.members.clone(),
            profiled: self.profiled.clone(),
            originals: self.originals.clone(),
            analyses: Analyses::default(),
            ..*self
        };
        let (mut point, _) = runner.answer(0, &runner.analyse(0))?;
        point.values = self.grid.values_today();
        point.set_against(&point.clone());
        (point.reason.take()).map_or(Ok(point), |reason| Err(Error::Invalid(reason)))
    }

    /// Refuses a sweep of which nothing compiles, with all that the compiler says of its first point.
    pub fn check_compiles(&self, points: &[Point]) -> Result<()> {
        let is_refused = |point: &Point| {
            point
                .reason
                .as_ref()
                .is_some_and(|why| why.contains(REFUSED))
        };
        let Some(first) = points.first().filter(|_| points.iter().all(is_refused)) else {
            return Ok(());
        };
        for job in self.jobs {
            for (part, _) in self.grid.job(job, first.place)?.parts() {
                part.demand()?;
            }
        }
        Ok(())
    }

    /// Finds a parameter that is not valid, before any time is spent on predictions.
    pub fn check(&self, place: usize) -> Result<()> {
        interrupt::check();
        let job = self.grid.job(&self.jobs[0], place)?;
        // Source would have to be read twice, and a mistake shows at its first variant.
        let kernel = job.kernel.filter(|kernel| !kernel.is_source());
        match kernel.map(|kernel| kernel.check(job.device.arch())) {
            None | Some(Ok(()) | Err(Error::CannotLaunch(_))) => Ok(()),
            Some(Err(fault)) => Err(self.locate(place, &fault)),
        }
    }

    fn locate(&self, place: usize, fault: &Error) -> Error {
        Error::invalid(format!("at {}: {fault}", self.grid.label(place)))
    }

    /// The work of each kernel at a point, and of each profile that is carried to another architecture.
    pub fn analyse(&self, place: usize) -> Analysed {
        let has_source = |job: &Job| job.kernel.as_ref().is_some_and(Kernel::is_source);
        let may_repeat = self.jobs.len() > 1 || self.jobs.iter().any(has_source);
        let known = may_repeat.then_some(&self.analyses);
        let is_moved = self.grid.devices().is_some();
        let analyse = |(at, job): (usize, &Job)| match &self.profiled[at] {
            _ if self.engine != Engine::Analytic
                || self.originals[at] != at
                || job.program.is_some() =>
            {
                None
            }
            None => Some(
                self.grid
                    .job(job, place)
                    .and_then(|job| job.demand_among(known)),
            ),
            Some(Ok(demand)) if is_moved => {
                let to = self
                    .grid
                    .device(&job.device, place)
                    .ok()
                    .filter(|to| to.arch() != job.device.arch())?;
                let mut demand = demand.clone();
                carry::carry(&mut demand, &job.device, &to);
                Some(Ok(demand))
            }
            Some(_) => None,
        };
        self.jobs.par_iter().enumerate().map(analyse).collect()
    }

    /// A point, and what there is to say of it.
    pub fn answer(&self, place: usize, analysed: &Analysed) -> Result<(Point, Vec<String>)> {
        let job = self.grid.job(&self.jobs[0], place)?;
        let mut devices = vec![(self.jobs[0].device.clone(), job.device.clone())];
        let mut point = Point {
            place,
            values: self.grid.values(place),
            job,
            prediction: None,
            interval: None,
            speedup: None,
            workloads: Vec::new(),
            measured: None,
            reason: None,
            cost: None,
        };
        let mut answers = Vec::new();
        for (own, left_out) in &self.members {
            let first = &self.jobs[own.start];
            let named = |text: String| {
                first
                    .workload()
                    .map_or(text.clone(), |name| format!("{name}: {text}"))
            };
            let sum = left_out
                .is_none()
                .then(|| self.sum(place, own.clone(), &mut devices, analysed));
            let answer = match sum.transpose() {
                Ok(sum) => sum.flatten(),
                Err(fault @ (Error::CannotLaunch(_) | Error::DoesNotCompile(_))) => {
                    point.reason.get_or_insert(named(in_a_line(&fault)));
                    None
                }
                Err(fault) => {
                    return Err(self.locate(place, &Error::Invalid(named(fault.to_string()))));
                }
            };
            let device = self.device_of(first, place, &mut devices)?;
            answers.push(
                answer.map(|own| (own.interval_around(own.time, &device), own, first.weight())),
            );
        }
        let mut warnings = self.take_warnings(
            answers
                .iter_mut()
                .map(|own| own.as_mut().map(|(_, own, _)| own)),
        );
        if point.job.workload().is_some() {
            let time = |(_, own, _): &(_, Prediction, _)| WorkloadTime {
                time: own.time,
                speedup: None,
                bound: own.bound,
                power: own.power,
            };
            point.workloads = answers
                .iter()
                .map(|answer| answer.as_ref().map(time))
                .collect();
        }
        let told = || answers.iter().flatten();
        match &point.reason {
            Some(reason) => warnings = vec![format!("no prediction: {reason}")],
            None if point.workloads.is_empty() => {
                (point.interval, point.prediction) = answers
                    .swap_remove(0)
                    .map(|(interval, own, _)| (interval, own))
                    .unzip();
            }
            None => {
                point.interval =
                    Interval::mean(told().map(|&(interval, _, weight)| (interval, weight)));
                point.prediction = mean_of(&Vec::from_iter(
                    told().map(|(_, own, weight)| (own, *weight)),
                ));
            }
        }
        Ok((point, warnings))
    }

    /// Of each workload's prediction.
    fn take_warnings<'b>(
        &self,
        answers: impl Iterator<Item = Option<&'b mut Prediction>>,
    ) -> Vec<String> {
        let mut each = Vec::new();
        for ((own, _), answer) in self.members.iter().zip(answers) {
            let Some(answer) = answer else { continue };
            let (taken, mut gathered) = (std::mem::take(&mut answer.warnings), Warnings::default());
            let Some(name) = self.jobs[own.start].workload() else {
                return taken;
            };
            taken.iter().for_each(|sentence| gathered.add(sentence));
            each.push((name, gathered, 1));
        }
        Warnings::of_mix(each.into_iter())
    }

    fn device_of(&self, job: &Job, place: usize, known: &mut Devices) -> Result<Arc<Device>> {
        if let Some((_, device)) = known
            .iter()
            .rfind(|(base, _)| Arc::ptr_eq(base, &job.device))
        {
            return Ok(device.clone());
        }
        let device = self.grid.device(&job.device, place)?;
        known.push((job.device.clone(), device.clone()));
        Ok(device)
    }

    /// The sum of some jobs at a point.
    fn sum(
        &self,
        place: usize,
        own: Range<usize>,
        devices: &mut Devices,
        analysed: &Analysed,
    ) -> Result<Option<Prediction>> {
        let mut total = Total::default();
        let mut known = FxHashMap::<usize, Prediction>::default();
        for at in own {
            let (job, original) = (&self.jobs[at], self.originals[at]);
            if let Some(repeated) = known.get(&original) {
                total.add_many(repeated.clone(), job.calls());
                continue;
            }
            let (device, profiled) = (
                self.device_of(job, place, devices)?,
                self.profiled[at].as_ref(),
            );
            let mut prediction = match (self.engine, analysed[original].as_ref().or(profiled)) {
                (Engine::Analytic, Some(Ok(demand))) => {
                    analytic::predict(demand, &device, job.launch)?
                }
                (Engine::Analytic, Some(Err(_))) if profiled.is_some() => continue,
                (Engine::Analytic, Some(Err(fault))) => return Err(fault.clone()),
                _ => self.engine.predict(&self.grid.job(job, place)?)?,
            };
            if let (Some(Ok(demand)), Some(_)) = (profiled, self.grid.devices()) {
                (prediction.warnings).extend(carry::assumptions(demand, &job.device, &device));
            }
            if job.is_in_a_run() && job.kernel.is_some() {
                known.insert(original, prediction.clone());
            }
            total.add_many(prediction, job.calls());
        }
        Ok(total.finish())
    }

    /// Why some dispatches are in no point's sum, and some workloads in no mean.
    pub fn left_out(&self) -> impl Iterator<Item = String> {
        let mut warnings = Warnings::default();
        for fault in (self.profiled.iter().flatten()).filter_map(|work| work.as_ref().err()) {
            warnings.add(&format!("left out of the sweep: {fault}"));
        }
        let of_mix = (self.workloads().into_iter()).filter_map(|own| {
            Some(format!(
                "{} is left out of the mean: {}",
                own.name, own.left_out?
            ))
        });
        warnings.finish(self.jobs.len()).chain(of_mix)
    }
}

/// Of a compiler's messages, the first error.
fn in_a_line(fault: &Error) -> String {
    let Error::DoesNotCompile(text) = fault else {
        return fault.to_string();
    };
    let messages = || text.lines().skip(1);
    let first = messages()
        .find(|line| line.contains("error"))
        .or(messages().next());
    format!("{REFUSED}: {}", first.unwrap_or_default())
}
