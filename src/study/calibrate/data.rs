//! The measurements of a calibration: which count, how they group, and what each weighs.

use super::folds::{self, Members};
use super::timing_counter::{COUNTER_PRECISION, SHORTEST_COUNTED, TimingCounter};
use crate::device::{Build, Device, Evidence, KEYS, Mix, MixRange, Role};
use crate::input::{Basis, Job, Kernel, Warnings, Workload, by_launch};
use crate::kernel::operator::Operator;
use crate::prediction::Prediction;
use crate::prediction::Total;
use crate::study::Engine;
use crate::units::{Megahertz, Nanoseconds, Watts};
use crate::work::{Demand, LaunchKind};
use crate::{Error, Result, analytic};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use std::sync::Arc;

/// How closely the model can follow a whole program, beside one launch: it was timed with the gaps
/// between its launches, and seldom with the very code that is predicted.
const PROGRAM_PRECISION: f64 = 1.0 / 3.0;

/// A measured launch, ready to be timed on many devices.
pub(super) struct Observation {
    pub job: Job,
    pub input: usize,
    pub measured: Nanoseconds,
    /// The prediction before the fit.
    pub before: Nanoseconds,
    pub evidence: Evidence,
    /// What kind of kernel it is, if it is described.
    pub mix: Option<Mix>,
    /// Its launches and how often each comes, worked out once for the analytic engine.
    launches: Option<Vec<(Demand, LaunchKind, usize)>>,
    /// A library operator, whose work follows the fitted values.
    operator: Option<Operator>,
    engine: Engine,
    /// How its card differs from the device.
    build: Build,
}

/// The repeats of one launch: one input, kernel and grid.
pub(super) struct Group {
    pub observations: Vec<usize>,
    pub input: usize,
    pub fold: usize,
}

/// One term of the loss.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub observation: &'a Observation,
    pub weight: f64,
    /// Its place in [`Data::groups`].
    pub group: usize,
    outcome: Outcome,
}

/// What a term compares, with the recorded value.
#[derive(Clone, Copy)]
enum Outcome {
    Time,
    Counter(TimingCounter),
    Power(Watts),
    Clock(Megahertz),
}

impl Outcome {
    /// How closely the model can follow it, beside a time.
    fn precision(self) -> f64 {
        match self {
            Self::Time | Self::Power(_) | Self::Clock(_) => 1.0,
            Self::Counter(_) => COUNTER_PRECISION,
        }
    }
}

impl Point<'_> {
    /// Itself, and a term for each timing counter, power and clock that was recorded with it.
    pub fn with_other_outcomes(self) -> impl Iterator<Item = Self> {
        let Observation { job, measured, .. } = self.observation;
        let is_whole = matches!(self.observation.launches.as_deref(), Some([(demand, ..)]) if !demand.is_partial());
        let recorded =
            (job.recorded.as_ref()).filter(|_| is_whole && *measured >= SHORTEST_COUNTED);
        let counters = recorded
            .into_iter()
            .flat_map(|own| TimingCounter::recorded(&own.counters));
        let supply = [
            job.measured_power.map(Outcome::Power),
            job.measured_clock.map(Outcome::Clock),
        ];
        let supply = supply.into_iter().flatten().filter(move |_| is_whole);
        std::iter::once(self).chain(counters.map(Outcome::Counter).chain(supply).map(
            move |outcome| Self {
                weight: self.weight * outcome.precision(),
                outcome,
                ..self
            },
        ))
    }

    /// How closely the model can follow it, beside the time of one launch.
    pub fn precision(&self) -> f64 {
        self.observation.precision() * self.outcome.precision()
    }

    /// `ln(predicted / measured)`, or the difference of two shares.
    pub fn residual(&self, device: &Device) -> Result<f64> {
        let seen = self.observation;
        let own = seen.as_recorded(device);
        let device = own.as_ref().unwrap_or(device);
        let point = |demand, kind| analytic::operating_point(demand, device, kind);
        Ok(match (self.outcome, seen.launches.as_deref()) {
            (Outcome::Counter(counter), Some(&[(ref demand, kind, _)])) => {
                counter.miss(&analytic::durations(demand, device, kind)?)
            }
            (Outcome::Power(watts), Some(&[(ref demand, kind, _)])) => point(demand, kind)?
                .power
                .map_or(0.0, |own| (own / watts).ln()),
            (Outcome::Clock(clock), Some(&[(ref demand, kind, _)])) => {
                (point(demand, kind)?.clock / clock).ln()
            }
            _ => (seen.time(device)? / seen.measured).ln(),
        })
    }
}

#[derive(Default)]
pub(super) struct Data {
    pub observations: Vec<Observation>,
    pub groups: Vec<Group>,
    pub inputs: Vec<String>,
    pub folds: Vec<Members>,
    pub warnings: Vec<String>,
}

impl Data {
    pub fn gather(workloads: Vec<Workload>, device: &Device, engine: Engine) -> Result<Self> {
        let mut data = Self::default();
        for workload in workloads {
            data.add(workload, device, engine)?;
        }
        if data.groups.is_empty() {
            let name = device.name();
            let mut cause = vec![format!("the inputs hold no measurement to fit {name} to")];
            cause.extend(data.warnings);
            return Err(Error::invalid(cause.join("\n  ")));
        }
        let firsts = (data.groups.iter()).map(|group| data.first(group));
        let (of_groups, folds) =
            folds::assign(firsts.map(|seen| (seen.input, &seen.job)), &data.inputs);
        for (group, fold) in data.groups.iter_mut().zip(of_groups) {
            group.fold = fold;
        }
        Ok(Self { folds, ..data })
    }

    fn add(&mut self, workload: Workload, device: &Device, engine: Engine) -> Result<()> {
        engine.accept(&workload)?;
        let Workload {
            name,
            jobs,
            warnings,
            ..
        } = workload;
        let (input, rows, first) = (self.inputs.len(), jobs.len(), self.observations.len());
        let observe = |job| Observation::new(job, input, device, engine);
        let observed: Vec<_> = jobs.into_par_iter().map(observe).collect();
        let mut left_out = Warnings::default();
        for outcome in observed {
            match outcome? {
                Ok(observation) => self.observations.push(observation),
                Err(reason) => left_out.add(&format!("left out: {reason}")),
            }
        }
        self.warnings.extend(warnings);
        (self.warnings).extend(left_out.finish(rows).map(|why| format!("{name}: {why}")));
        if self.observations.len() == first {
            return Ok(());
        }
        let jobs = self.observations[first..].iter().map(|seen| &seen.job);
        for members in by_launch(jobs) {
            let job = &self.observations[first + members[0]].job;
            if job.is_runtime_kernel() {
                continue;
            }
            self.groups.push(Group {
                observations: members.iter().map(|member| first + member).collect(),
                input,
                fold: 0,
            });
        }
        self.inputs.push(name);
        Ok(())
    }

    /// The terms of the loss. A group gives the dispatch of median time for each kind of launch in
    /// it. An input of `n` points weighs `√n` in all, so a long table cannot drown a short profile.
    pub fn points(&self) -> Vec<Point<'_>> {
        let mut points = Vec::new();
        for (place, group) in self.groups.iter().enumerate() {
            let mut by_launch = IndexMap::<_, Vec<&Observation>>::new();
            for seen in self.members(group) {
                by_launch.entry(seen.job.launch).or_default().push(seen);
            }
            for mut repeats in by_launch.into_values() {
                repeats.sort_by(|a, b| a.measured.0.total_cmp(&b.measured.0));
                points.push(Point {
                    observation: repeats[(repeats.len() - 1) / 2],
                    weight: 0.0,
                    group: place,
                    outcome: Outcome::Time,
                });
            }
        }
        for input in points.chunk_by_mut(|a, b| a.observation.input == b.observation.input) {
            let weight = (input.len() as f64).sqrt().recip();
            (input.iter_mut())
                .for_each(|point| point.weight = weight * point.observation.precision());
        }
        points
    }

    /// The dispatch that stands for a group's kind of kernel.
    pub fn first(&self, group: &Group) -> &Observation {
        &self.observations[group.observations[0]]
    }

    /// What kind of kernels a fold holds, if any is described.
    pub fn mix(&self, fold: usize) -> Option<MixRange> {
        let groups = self.groups.iter().filter(|group| group.fold == fold);
        MixRange::of(groups.filter_map(|group| self.first(group).mix))
    }

    /// The described kernels that have a sibling in their fold, each with that fold.
    pub fn siblings(&self) -> Vec<(usize, &str)> {
        let kernels: IndexSet<_> = self
            .groups
            .iter()
            .filter_map(|group| self.kernel(group))
            .collect();
        let has_sibling =
            |own: &(usize, &str)| kernels.iter().any(|other| other.0 == own.0 && other != own);
        kernels.iter().copied().filter(has_sibling).collect()
    }

    /// A described group's fold and kernel.
    pub fn kernel(&self, group: &Group) -> Option<(usize, &str)> {
        let job = &self.first(group).job;
        Some((
            group.fold,
            job.kernel
                .as_ref()
                .filter(|own| job.program.is_none() && !own.is_operator())?
                .name(),
        ))
    }

    pub fn evidence(&self, group: &Group) -> Evidence {
        self.first(group).evidence
    }

    pub fn members<'a>(&'a self, group: &Group) -> impl Iterator<Item = &'a Observation> {
        (group.observations.iter()).map(|&index| &self.observations[index])
    }
}

impl Observation {
    /// The inner error says why a sound row is of no use to the fit.
    fn new(
        job: Job,
        input: usize,
        device: &Device,
        engine: Engine,
    ) -> Result<std::result::Result<Self, String>> {
        if !is_from(&job, device) {
            return Ok(Err(format!("not recorded on {}", device.name())));
        }
        let Some(measured) = job.measured.filter(|time| time.0 > 0.0) else {
            return Ok(Err("no measured time".to_owned()));
        };
        let attempt = || {
            let launches = (engine == Engine::Analytic && !job.is_operator())
                .then(|| launches(&job))
                .transpose()?;
            Ok((predict(&job, launches.as_deref(), engine)?, launches))
        };
        let (prediction, launches) = match attempt() {
            Ok(both) => both,
            Err(fault) if job.basis() == Basis::Counters => return Ok(Err(format!("{fault}"))),
            Err(fault) => return Err(job.locate(fault)),
        };
        Ok(Ok(Self {
            input,
            measured,
            before: prediction.time,
            evidence: prediction.evidence(&job.device),
            // A kernel that resembles a whole program is not thereby of its family.
            mix: Mix::of(&prediction.activity).filter(|_| {
                job.basis() == Basis::Kernel && job.program.is_none() && !job.is_operator()
            }),
            operator: job.kernel.as_ref().and_then(Kernel::operator).transpose()?,
            launches,
            engine,
            build: job.device.build_beside(device),
            job,
        }))
    }

    /// The type of an operator's elements.
    pub fn element(&self) -> Option<&'static str> {
        self.operator.as_ref().map(Operator::element)
    }

    fn precision(&self) -> f64 {
        self.job.program.as_ref().map_or(1.0, |_| PROGRAM_PRECISION)
    }

    /// Its time on a device that differs from its own in fitted keys only.
    pub fn time(&self, device: &Device) -> Result<Nanoseconds> {
        if let Some(operator) = &self.operator {
            let own = self.as_recorded(device);
            let device = own.as_ref().unwrap_or(device);
            return analytic::time(&operator.demand(device)?, device, self.job.launch);
        }
        match (&self.launches, self.as_recorded(device)) {
            (Some(launches), own) => (launches.iter().map(|(demand, kind, count)| {
                Ok(analytic::time(demand, own.as_ref().unwrap_or(device), *kind)? * *count as f64)
            }))
            .sum(),
            (None, _) => Ok(self.predict(&Arc::new(device.clone()))?.1.time),
        }
    }

    /// The least time that the peak rates of such a device allow.
    pub fn roofline(&self, device: &Device) -> Result<Nanoseconds> {
        let own = self.as_recorded(device);
        let device = own.as_ref().unwrap_or(device);
        let of_one = |(demand, _, count): &(Demand, _, usize)| {
            analytic::roofline(demand, device) * *count as f64
        };
        Ok(match &self.launches {
            Some(launches) => launches.iter().map(of_one).sum(),
            None => launches(&self.job)?.iter().map(of_one).sum(),
        })
    }

    /// The job as it is on such a device, and all of its prediction.
    pub fn predict(&self, device: &Arc<Device>) -> Result<(Job, Prediction)> {
        let job = Job {
            device: self
                .as_recorded(device)
                .map_or_else(|| device.clone(), Arc::new),
            ..self.job.clone()
        };
        let prediction = predict(&job, self.launches.as_deref(), self.engine)?;
        Ok((job, prediction))
    }

    fn as_recorded(&self, device: &Device) -> Option<Device> {
        (!self.build.is_empty()).then(|| {
            let mut device = device.clone();
            device.rebuild(&self.build);
            device
        })
    }
}

fn launches(job: &Job) -> Result<Vec<(Demand, LaunchKind, usize)>> {
    let analyse = |(part, count): (Job, usize)| Ok((part.demand()?, part.launch, count));
    job.parts().into_iter().map(analyse).collect()
}

fn predict(
    job: &Job,
    launches: Option<&[(Demand, LaunchKind, usize)]>,
    engine: Engine,
) -> Result<Prediction> {
    match launches {
        Some(launches) => Total::of(launches.iter().map(|(demand, kind, count)| {
            Ok((analytic::predict(demand, &job.device, *kind)?, *count))
        })),
        None => engine.predict(job),
    }
}

/// Whether nothing says that the job was measured on another kind of card.
fn is_from(job: &Job, device: &Device) -> bool {
    let card = job.recorded.as_ref().map(|dispatch| &dispatch.card);
    let mut layout = KEYS.iter().filter(|key| key.role == Role::Addresses);
    let mut structure = device.structure();
    if job.is_table_row() {
        structure.chip.cus = job.device.chip.cus;
    }
    job.device.structure() == structure
        && layout.all(|key| key.value(&job.device) == key.value(device))
        && card.is_none_or(|card| device.could_be(card))
}
