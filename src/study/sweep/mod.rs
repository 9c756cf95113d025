//! Sweeps: predictions over a grid of kernel parameters and device keys.

mod avoid;
mod axis;
mod batches;
mod change_points;
mod cliffs;
mod findings;
mod formulas;
mod front;
mod grid;
mod measured;
mod outliers;
mod padding;
mod pattern;
mod point;
mod ranking;
mod regime;
mod run;
mod sample;
#[cfg(test)]
mod shape_tests;
mod shard;
#[cfg(test)]
mod tests;
mod variant;

pub use avoid::SlowSet;
pub use axis::Axis;
pub use cliffs::Cliff;
pub use measured::Measurement;
pub use outliers::SlowValue;
pub use pattern::Pattern;
pub use point::{Point, SweptWorkload, Variable, WorkloadTime};
pub use ranking::Ranked;
pub use regime::Regime;
pub use shard::Shard;

use super::Engine;
use crate::device::Device;
use crate::input::{Options, Workload};
use crate::statistics::Errors;
use crate::{Error, Result, interrupt};
use axis::MAX_POINTS;
use batches::Progress;
use findings::Findings;
use formulas::Formulas;
use grid::Grid;
use measured::Medians;
use run::Runner;
use std::path::PathBuf;
use std::sync::Arc;

/// The variants that a table shows, unless it is told how many.
const BEST_SHOWN: usize = 10;

/// A grid of values to predict a workload at.
///
/// ```
/// use wavecast::device::Device;
/// use wavecast::input::{Options, Workload};
/// use wavecast::study::{Axis, Cause, Sweep};
///
/// let options = Options::default().device(Device::shipped("mi210")?);
/// let workload = Workload::open("strided-read", &options)?;
/// let result = Sweep::over([Axis::new("stride", 1..=16)])?.run(workload)?;
/// assert_eq!(result.points.len(), 16);
/// assert_eq!(result.cliffs[0].avoid, 1.0);
/// assert_eq!(result.cliffs[0].cause, Cause::PartialLines);
/// # Ok::<(), wavecast::Error>(())
/// ```
pub struct Sweep {
    axes: Vec<Axis>,
    engine: Engine,
    shard: Option<Shard>,
    measured: Option<PathBuf>,
    conditions: Vec<String>,
    cost: Option<String>,
    best: Option<usize>,
    progress: Box<Progress>,
}

impl Sweep {
    /// Every combination of the axes' values; the last axis changes fastest.
    ///
    /// # Errors
    /// If an axis is empty or comes twice, or there are more than 100,000 points.
    pub fn over(axes: impl IntoIterator<Item = Axis>) -> Result<Self> {
        let axes: Vec<Axis> = axes.into_iter().collect();
        for (place, axis) in axes.iter().enumerate() {
            let name = axis.name();
            if axes[..place].iter().any(|earlier| earlier.name() == name) {
                return Err(Error::invalid(format!("`{name}` is varied twice")));
            }
        }
        let points: f64 = axes.iter().map(|axis| axis.values().len() as f64).product();
        if axes.is_empty() || points == 0.0 {
            return Err(Error::invalid("the sweep is empty"));
        }
        if points > MAX_POINTS as f64 {
            return Err(Error::invalid(format!(
                "the sweep has {points} points, which is past the limit of {MAX_POINTS}"
            )));
        }
        Ok(Self {
            axes,
            engine: Engine::default(),
            shard: None,
            measured: None,
            conditions: Vec::new(),
            cost: None,
            best: None,
            progress: Box::new(|_, _| ()),
        })
    }

    /// Times the points with this engine.
    #[must_use]
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = engine;
        self
    }

    /// Predicts only one part of the points.
    #[must_use]
    pub fn shard(mut self, shard: Shard) -> Self {
        self.shard = Some(shard);
        self
    }

    /// Sets the recordings of a measurement table beside the predictions. Parameters that are
    /// neither set nor varied are taken from the table, if no row has their defaults.
    #[must_use]
    pub fn measured(mut self, table: impl Into<PathBuf>) -> Self {
        self.measured = Some(table.into());
        self
    }

    /// Keeps the points at which a condition holds, such as `wx * wy <= 1024` or `cost < 150 && power_w < 400`.
    /// Each call adds one.
    #[must_use]
    pub fn only_where(mut self, condition: impl Into<String>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    /// Prices each point by a formula of device keys, parameters, `power_w` and `energy_j`, such as
    /// `cus + 0.05 * dram.bandwidth_gbs`, and finds the Pareto front.
    #[must_use]
    pub fn cost(mut self, formula: impl Into<String>) -> Self {
        self.cost = Some(formula.into());
        self
    }

    /// Ranks the points as variants of one job, as a sweep over macros does unasked, and lets a
    /// table show so many.
    #[must_use]
    pub fn best(mut self, count: usize) -> Self {
        self.best = Some(count);
        self
    }

    /// Calls `report` with the number of points done, and their total.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// Options under which a kernel that names no device starts from the first that is varied.
    ///
    /// # Errors
    /// If that is no device.
    pub fn options(&self, options: Options) -> Result<Options> {
        match self.axes.iter().find(|axis| axis.name() == grid::DEVICE) {
            Some(axis) if options.device.is_none() => {
                Ok(options.default_device(Device::open(&axis.values()[0])?))
            }
            _ => Ok(options),
        }
    }

    /// Whether its result on a workload will have a ranking or a Pareto front.
    pub fn is_a_choice(&self, workload: &Workload) -> bool {
        self.cost.is_some() || self.best.is_some() || self.has_variants(workload)
    }

    fn has_variants(&self, workload: &Workload) -> bool {
        let kernels = || workload.jobs.iter().filter_map(|job| job.kernel.as_ref());
        let mut names = self
            .axes
            .iter()
            .map(Axis::name)
            .filter(|&name| name != grid::DEVICE);
        !workload.is_mix() && names.any(|name| kernels().any(|kernel| kernel.has_macro(name)))
    }

    /// Predicts every point, on all cores. A workload of several launches is summed at each, and a mix
    /// gets the weighted geometric mean of its workloads.
    ///
    /// # Errors
    /// If an axis names nothing that can be varied for this workload, or if the kernel or the
    /// device is not valid at some point. A kernel that cannot launch is no error, and neither is
    /// source that does not compile, unless it does at no point.
    pub fn run(self, workload: Workload) -> Result<SweepResult> {
        self.run_watched(workload, |_| ())
    }

    /// As [`Sweep::run`], and shows `watch` the result so far whenever more points are done. It has no
    /// findings yet.
    ///
    /// # Errors
    /// As [`Sweep::run`].
    pub fn run_watched(
        self,
        workload: Workload,
        watch: impl FnMut(&SweepResult) + Send,
    ) -> Result<SweepResult> {
        interrupt::on_all_cores(|| self.predict(workload, watch))
    }

    fn predict(
        self,
        mut workload: Workload,
        mut watch: impl FnMut(&SweepResult),
    ) -> Result<SweepResult> {
        self.engine.accept(&workload)?;
        let grid = Grid::new(&self.axes, &workload, self.engine)?;
        let measurements = match &self.measured {
            Some(table) => measured::overlay(table, &grid, &mut workload)?,
            None => Vec::new(),
        };
        let formulas = Formulas::new(
            &grid,
            &workload.jobs[0],
            &self.conditions,
            self.cost.as_deref(),
        )?;
        let kept = formulas.places(&workload.jobs[0])?;
        let places = &kept[self.shard.map_or(0..kept.len(), |part| part.of(kept.len()))];
        let runner = Runner::new(&grid, &workload.jobs, self.engine)?;
        let mut result = self.outline(&workload, &runner, places)?;
        let medians = Medians::of(&measurements);
        result.measurements = measurements;
        let warnings = runner.points(places, &*self.progress, |points| {
            for mut point in points {
                point.measured = medians.at(&point.values);
                result
                    .today
                    .iter()
                    .for_each(|today| point.set_against(today));
                if formulas.judge(&mut point)? {
                    result.points.push(point);
                }
            }
            watch(&result);
            Ok(())
        })?;
        result.warnings.extend(warnings);
        match self.shard {
            Some(shard) if result.points.is_empty() && !kept.is_empty() => {
                (result.warnings).push(format!(
                    "shard {shard} is empty: there are {} points",
                    kept.len()
                ));
            }
            _ if result.points.is_empty() => {
                return Err(Error::invalid("--where holds at no point of the sweep"));
            }
            Some(_) => (),
            None => runner.check_compiles(&result.points)?,
        }
        // Today's chip need not meet the conditions, and has no price unless it is one chip.
        if let (Some(today), [_]) = (&mut result.today, &grid.todays[..]) {
            drop(formulas.judge(today));
        }
        // Variants do one job in different ways, so their time for each byte says nothing.
        if !self.has_variants(&workload) {
            let found = Findings::of(&runner, &result.points);
            (result.regimes, result.values_to_avoid, result.cliffs) =
                (found.regimes, found.values_to_avoid, found.cliffs);
        }
        if result.is_ranked {
            result.ranking = ranking::rank(&result.points);
        }
        result.pareto_front = front::front(&result.points);
        Ok(result)
    }

    /// The result before any point is predicted.
    fn outline(
        &self,
        workload: &Workload,
        runner: &Runner<'_>,
        places: &[usize],
    ) -> Result<SweepResult> {
        let (grid, device) = (runner.grid, &workload.jobs[0].device);
        let bare = Grid::for_any_engine(&[], workload)?;
        let today = grid.is_of_designs().then(|| runner.today(&bare));
        let mut warnings = workload.warnings.clone();
        if let Some(Err(fault)) = &today {
            warnings.push(format!(
                "there are no speed-ups, since today's {} has no prediction: {fault}",
                grid.name_today()
            ));
        }
        Ok(SweepResult {
            name: workload.name.clone(),
            device: device.clone(),
            name_today: grid.name_today(),
            has_recorded_times: workload.jobs.iter().any(|job| job.measured.is_some()),
            launches: workload.jobs.len(),
            engine: self.engine,
            shard: self.shard,
            variables: grid.variables.clone(),
            workloads: runner.workloads(),
            today: today.and_then(Result::ok),
            widest: grid.widest(device, places),
            points: Vec::new(),
            regimes: Vec::new(),
            values_to_avoid: Vec::new(),
            cliffs: Vec::new(),
            ranking: Vec::new(),
            is_ranked: self.best.is_some() || self.has_variants(workload),
            best_shown: self.best.unwrap_or(BEST_SHOWN),
            pareto_front: Vec::new(),
            measurements: Vec::new(),
            warnings,
        })
    }
}

/// The predictions of a sweep.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SweepResult {
    /// The workload's name.
    pub name: String,
    /// The device, before any of its keys is varied.
    pub device: Arc<Device>,
    /// The names of all the workloads' devices, in a phrase.
    pub(crate) name_today: String,
    /// Whether `what-if` would start from other times than the model's own.
    pub(crate) has_recorded_times: bool,
    /// How many launches each point sums.
    pub launches: usize,
    /// The engine that timed them.
    pub engine: Engine,
    /// The part of the sweep that this is, unless it is the whole.
    pub shard: Option<Shard>,
    /// What was varied.
    pub variables: Vec<Variable>,
    /// Those of a mix; empty for any other input.
    pub workloads: Vec<SweptWorkload>,
    /// The prediction with nothing varied, if only the device is. Speed-ups are over this.
    pub today: Option<Point>,
    /// For each target, the device of the point that has the most counters.
    pub(crate) widest: Vec<Arc<Device>>,
    /// The points in order, the last variable changing fastest.
    pub points: Vec<Point>,
    /// The ranges over which one thing sets the time. They run along the numeric variable with the
    /// most values, in order, for each combination of the others in turn.
    pub regimes: Vec<Regime>,
    /// The values that a nearby one beats by 15% or more, those with most to gain first.
    pub values_to_avoid: Vec<SlowSet>,
    /// Where a kernel is much slower than at a value nearby, the worst first.
    pub cliffs: Vec<Cliff>,
    /// The points that have a prediction, the fastest first. Empty unless macros are varied, or
    /// [`Sweep::best`] asks.
    pub ranking: Vec<Ranked>,
    pub(crate) is_ranked: bool,
    pub(crate) best_shown: usize,
    /// The places in `points` of those that no other beats in both cost and time, the cheapest first.
    pub pareto_front: Vec<usize>,
    /// The recordings that were asked for, whether or not they fall on a point.
    pub measurements: Vec<Measurement>,
    /// What the user should know of the input and the answers.
    pub warnings: Vec<String>,
}

impl SweepResult {
    /// The variable that the regimes run along, as a place in `variables`.
    pub fn main_variable(&self) -> usize {
        findings::main_variable(&self.variables)
    }

    /// How far the predictions are from the recordings, at the points that have both.
    pub fn errors(&self) -> Option<Errors> {
        Errors::of(self.points.iter().filter_map(Point::error_pct))
    }
}
