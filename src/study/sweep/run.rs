//! Predicting the points, with one analysis for all that differ in timing alone.

use super::Point;
use super::grid::Grid;
use crate::device::Device;
use crate::input::{Analyses, Basis, Job, Kernel, Warnings};
use crate::prediction::Prediction;
use crate::study::Engine;
use crate::study::forecast::originals;
use crate::study::total::Total;
use crate::work::Demand;
use crate::{Error, Result, analytic, interrupt};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Told how many points are done, and of how many.
pub(super) type Progress = dyn Fn(u64, u64) + Send + Sync;

pub(super) struct Runner<'a> {
    pub grid: &'a Grid<'a>,
    pub engine: Engine,
    jobs: &'a [Job],
    /// For each job that rests on counters: its work, read as on the device that recorded it.
    profiled: Vec<Option<Result<Demand>>>,
    /// For each job, the first that is the same launch.
    originals: Vec<usize>,
    /// Points may differ in what one of the kernels does not depend on.
    analyses: Analyses,
}

const REFUSED: &str = "it does not compile";

/// A point, and what there is to say of it.
type Answer = (Point, Vec<String>);

impl<'a> Runner<'a> {
    pub fn new(grid: &'a Grid<'a>, jobs: &'a [Job], engine: Engine) -> Self {
        let profile = |job: &Job| (job.basis() == Basis::Counters).then(|| job.demand());
        Self {
            grid,
            engine,
            jobs,
            profiled: jobs.par_iter().map(profile).collect(),
            originals: originals(jobs),
            analyses: Analyses::default(),
        }
    }

    /// Whether the workload is one launch whose addresses are known.
    pub fn is_one_kernel(&self) -> bool {
        matches!(self.profiled.as_slice(), [None]) && self.jobs[0].program.is_none()
    }

    /// The points at these places, and the warnings about them.
    pub fn points(
        &self,
        places: &[usize],
        progress: &Progress,
    ) -> Result<(Vec<Point>, Vec<String>)> {
        let mut groups = IndexMap::<usize, Vec<usize>>::new();
        for &place in places {
            let alike = self.grid.first_alike(place);
            groups.entry(alike).or_default().push(place);
        }
        let groups: Vec<_> = groups.into_values().collect();
        let fault = |group: &Vec<usize>| self.check(group[0]).err();
        if let Some(fault) = groups.par_iter().find_map_first(fault) {
            return Err(fault);
        }
        progress(0, places.len() as u64);
        let done = AtomicU64::new(0);
        let count = || {
            progress(
                done.fetch_add(1, Ordering::Relaxed) + 1,
                places.len() as u64,
            )
        };
        // Without the fuse, an interrupt would have to unwind from each point that is left.
        let answers = groups
            .par_iter()
            .with_max_len(1)
            .panic_fuse()
            .flat_map(|group| {
                let demands = self.analyse(group[0]);
                let answer = move |&place| self.answer(place, &demands).inspect(|_| count());
                group.par_iter().map(answer)
            });
        let mut answers: Vec<Answer> = answers.collect::<Result<_>>()?;
        answers.sort_unstable_by_key(|(point, _)| point.place);
        let warnings = self.left_out().chain(self.warnings(&answers)).collect();
        Ok((
            answers.into_iter().map(|(point, _)| point).collect(),
            warnings,
        ))
    }

    /// Refuses a sweep of which nothing compiles, with all that the compiler says of its first point.
    pub fn check_compiles(&self, points: &[Point]) -> Result<()> {
        let is_refused = |point: &Point| {
            point
                .reason
                .as_ref()
                .is_some_and(|why| why.starts_with(REFUSED))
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
    fn check(&self, place: usize) -> Result<()> {
        interrupt::check();
        let job = self.grid.job(&self.jobs[0], place)?;
        // Source would have to be read twice, and a mistake shows at its first variant.
        let kernel = job.kernel.filter(|kernel| !kernel.is_source());
        match kernel.map(|kernel| kernel.program(job.device.arch())) {
            None | Some(Ok(_) | Err(Error::CannotLaunch(_))) => Ok(()),
            Some(Err(fault)) => Err(self.locate(place, &fault)),
        }
    }

    fn locate(&self, place: usize, fault: &Error) -> Error {
        Error::invalid(format!("at {}: {fault}", self.grid.label(place)))
    }

    /// The work of each kernel at a point, where the equations are to time it.
    fn analyse(&self, place: usize) -> Vec<Option<Result<Demand>>> {
        let is_launch = |job: &Job| job.basis() == Basis::Kernel && job.program.is_none();
        let wanted = |job: &Job| is_launch(job) && self.engine == Engine::Analytic;
        let has_source = |job: &Job| job.kernel.as_ref().is_some_and(Kernel::is_source);
        let may_repeat = self.jobs.len() > 1 || self.jobs.iter().any(has_source);
        let known = may_repeat.then_some(&self.analyses);
        let analyse = |(at, job)| {
            (self.originals[at] == at && wanted(job))
                .then(|| self.grid.job(job, place)?.demand_among(known))
        };
        self.jobs.par_iter().enumerate().map(analyse).collect()
    }

    fn answer(&self, place: usize, analysed: &[Option<Result<Demand>>]) -> Result<Answer> {
        let job = self.grid.job(&self.jobs[0], place)?;
        let mut reason = None;
        let (prediction, warnings) = match self.predict(place, &job.device, analysed) {
            Ok(Some(mut prediction)) => {
                let warnings = std::mem::take(&mut prediction.warnings);
                (Some(prediction), warnings)
            }
            Ok(None) => (None, Vec::new()),
            Err(fault @ (Error::CannotLaunch(_) | Error::DoesNotCompile(_))) => {
                let reason = reason.insert(in_a_line(&fault));
                (None, vec![format!("no prediction: {reason}")])
            }
            Err(fault) => return Err(self.locate(place, &fault)),
        };
        let point = Point {
            place,
            values: self.grid.values(place),
            job,
            prediction,
            measured: None,
            reason,
            cost: None,
        };
        Ok((point, warnings))
    }

    /// The sum of the jobs at a point. `first_device` is that of the first job there.
    fn predict(
        &self,
        place: usize,
        first_device: &Arc<Device>,
        analysed: &[Option<Result<Demand>>],
    ) -> Result<Option<Prediction>> {
        let mut total = Total::default();
        let (mut base, mut device) = (&self.jobs[0].device, first_device.clone());
        let mut known = FxHashMap::<usize, Prediction>::default();
        for (at, (job, &original)) in self.jobs.iter().zip(&self.originals).enumerate() {
            if let Some(repeated) = known.get(&original) {
                total.add(repeated.clone());
                continue;
            }
            let (analysed, profiled) = (&analysed[at], &self.profiled[at]);
            if !Arc::ptr_eq(base, &job.device) {
                (base, device) = (&job.device, self.grid.job(job, place)?.device);
            }
            let prediction = match (self.engine, analysed.as_ref().or(profiled.as_ref())) {
                (Engine::Analytic, Some(Ok(demand))) => {
                    analytic::predict(demand, &device, job.launch)?
                }
                (Engine::Analytic, Some(Err(_))) if profiled.is_some() => continue,
                (Engine::Analytic, Some(Err(fault))) => return Err(fault.clone()),
                _ => self.engine.predict(&self.grid.job(job, place)?)?,
            };
            if job.is_in_a_run() && job.kernel.is_some() {
                known.insert(at, prediction.clone());
            }
            total.add(prediction);
        }
        Ok(total.finish())
    }

    /// Why some dispatches are in no point's sum.
    fn left_out(&self) -> impl Iterator<Item = String> {
        let mut warnings = Warnings::default();
        for fault in (self.profiled.iter().flatten()).filter_map(|work| work.as_ref().err()) {
            warnings.add(&format!("left out of the sweep: {fault}"));
        }
        warnings.finish(self.jobs.len())
    }

    /// Each kind of warning once. Those that differ only in their figures are of one kind.
    fn warnings(&self, answers: &[Answer]) -> impl Iterator<Item = String> {
        let mut kinds = IndexMap::<String, (&str, Vec<usize>)>::new();
        for (point, sentences) in answers {
            for sentence in sentences {
                let kind = sentence.replace(|c: char| c.is_ascii_digit() || c == '.', "");
                let (_, places) = kinds.entry(kind).or_insert((sentence, Vec::new()));
                if places.last() != Some(&point.place) {
                    places.push(point.place);
                }
            }
        }
        let total = answers.len();
        kinds.into_values().map(move |(sentence, places)| {
            let (count, first) = (places.len(), self.grid.label(places[0]));
            match count {
                1 => format!("at {first}: {sentence}"),
                _ => format!("at {count} of {total} points, first at {first}: {sentence}"),
            }
        })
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
