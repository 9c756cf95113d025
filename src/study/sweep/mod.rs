//! Sweeps: predictions over a grid of kernel parameters and device keys.

mod avoid;
mod axis;
mod cause;
mod cliffs;
mod condition;
mod cost;
mod findings;
mod grid;
mod line;
mod measured;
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
mod slow;
mod stretch;
#[cfg(test)]
mod tests;
mod variant;

pub use avoid::SlowSet;
pub use axis::Axis;
pub use cause::Cause;
pub use cliffs::Cliff;
pub use measured::Measurement;
pub use pattern::Pattern;
pub use point::{Point, Variable};
pub use ranking::Ranked;
pub use regime::Regime;
pub use shard::Shard;
pub use slow::SlowValue;

use super::Engine;
use crate::device::Device;
use crate::input::Workload;
use crate::statistics::Errors;
use crate::{Error, Result, interrupt};
use axis::MAX_POINTS;
use cost::Cost;
use findings::Findings;
use grid::Grid;
use run::{Progress, Runner};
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

    /// Keeps the points at which a condition holds, such as `wx * wy <= 1024`. Each call adds one.
    #[must_use]
    pub fn only_where(mut self, condition: impl Into<String>) -> Self {
        self.conditions.push(condition.into());
        self
    }

    /// Prices each point by a formula of device keys and parameters, such as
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

    /// Whether its result on a workload will have a ranking or a Pareto front.
    pub fn is_a_choice(&self, workload: &Workload) -> bool {
        self.cost.is_some() || self.best.is_some() || self.has_variants(workload)
    }

    fn has_variants(&self, workload: &Workload) -> bool {
        let kernels = || workload.jobs.iter().filter_map(|job| job.kernel.as_ref());
        (self.axes.iter()).any(|axis| kernels().any(|kernel| kernel.has_macro(axis.name())))
    }

    /// Predicts every point, on all cores. A workload of several launches is summed at each.
    ///
    /// # Errors
    /// If an axis names nothing that can be varied for this workload, or if the kernel or the
    /// device is not valid at some point. A kernel that cannot launch is no error, and neither is
    /// source that does not compile, unless it does at no point.
    pub fn run(self, workload: Workload) -> Result<SweepResult> {
        interrupt::on_all_cores(|| self.predict(workload))
    }

    fn predict(self, mut workload: Workload) -> Result<SweepResult> {
        self.engine.accept(&workload)?;
        let grid = Grid::new(&self.axes, &workload, self.engine)?;
        let measurements = match &self.measured {
            Some(table) => measured::overlay(table, &grid, &mut workload)?,
            None => Vec::new(),
        };
        let first = &workload.jobs[0];
        let kept = condition::places(&grid, first, &self.conditions)?;
        let places = &kept[self.shard.map_or(0..kept.len(), |part| part.of(kept.len()))];
        let cost = self.cost.as_deref().map(Cost::parse).transpose()?;
        let price = |&place| Some(cost.as_ref()?.at(&grid, first, place));
        let costs: Vec<f64> = places.iter().filter_map(price).collect::<Result<_>>()?;
        let runner = Runner::new(&grid, &workload.jobs, self.engine);
        let (mut points, warnings) = runner.points(places, &*self.progress)?;
        measured::attach(&measurements, &mut points);
        for (point, cost) in points.iter_mut().zip(costs) {
            point.cost = Some(cost);
        }
        if self.shard.is_none() {
            runner.check_compiles(&points)?;
        }
        // Variants do one job in different ways, so their time for each byte says nothing.
        let has_variants = self.has_variants(&workload);
        let findings = match has_variants {
            true => Findings::default(),
            false => Findings::of(&runner, &points),
        };
        let is_ranked = has_variants || self.best.is_some();
        workload.warnings.extend(warnings);
        if let Some(shard) = self.shard.filter(|_| points.is_empty()) {
            let warning = format!("shard {shard} is empty: there are {} points", kept.len());
            workload.warnings.push(warning);
        }
        Ok(SweepResult {
            name: workload.name,
            device: workload.jobs[0].device.clone(),
            launches: workload.jobs.len(),
            engine: self.engine,
            shard: self.shard,
            variables: grid.variables,
            ranking: if is_ranked {
                ranking::rank(&points)
            } else {
                Vec::new()
            },
            best_shown: self.best.unwrap_or(BEST_SHOWN),
            is_ranked,
            pareto_front: cost::front(&points),
            points,
            regimes: findings.regimes,
            values_to_avoid: findings.values_to_avoid,
            cliffs: findings.cliffs,
            measurements,
            warnings: workload.warnings,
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
    /// How many launches each point sums.
    pub launches: usize,
    /// The engine that timed them.
    pub engine: Engine,
    /// The part of the sweep that this is, unless it is the whole.
    pub shard: Option<Shard>,
    /// What was varied.
    pub variables: Vec<Variable>,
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
