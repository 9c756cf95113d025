//! Fitting a device to measurements. `docs/calibration.md` states the method.

mod cross_validation;
mod data;
mod estimate;
mod failure;
mod fit;
mod folds;
mod identify;
mod inputs;
mod prior;
mod record;
mod score;
mod solver;
#[cfg(test)]
mod tests;
mod timing_counter;
mod variable;

pub use estimate::Estimate;
pub use score::{FitScore, Fold};

use super::Engine;
use crate::Result;
use crate::device::{Device, Evidence, Key, Role};
use crate::input::{Job, Workload};
use crate::interrupt;
use crate::prediction::Prediction;
use crate::units::Nanoseconds;
use cross_validation::HeldOut;
use data::Data;
use fit::{Fit, Solution};
use rayon::prelude::*;
use score::Ratios;
use std::sync::Arc;
use variable::Variable;

/// A calibration that is yet to run.
#[must_use]
pub struct Calibrator {
    start: Device,
    workloads: Vec<Workload>,
    name: Option<String>,
    keys: Option<Vec<String>>,
    engine: Engine,
    seed: u64,
    quick: bool,
    progress: Box<dyn Fn(u64, u64) + Send + Sync>,
}

/// A fitted device, and how good it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Calibration {
    /// The fitted device, with its intervals and its record of the measurements.
    pub device: Device,
    /// The engine that was fitted.
    pub engine: Engine,
    /// The seed of the bootstrap; `None` in a quick calibration.
    pub seed: Option<u64>,
    /// One for each key that was to be fitted.
    pub estimates: Vec<Estimate>,
    /// One for each measurement, in the order of the inputs.
    pub rows: Vec<FittedRow>,
    /// The errors of each input.
    pub inputs: Vec<FitScore>,
    /// The errors of the inputs that share a folder, taken together.
    pub folders: Vec<FitScore>,
    /// The errors of each family of kernels or program that was left out in turn.
    pub folds: Vec<Fold>,
    /// The errors of each kind of evidence among the inputs.
    pub evidence: Vec<(Evidence, FitScore)>,
    /// What the user should know of the inputs and the fit.
    pub warnings: Vec<String>,
}

/// A measurement, and what the fitted device predicts for it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FittedRow {
    /// Its input's place in [`Calibration::inputs`].
    pub input: usize,
    /// The launch, on the fitted device.
    pub job: Job,
    /// The prediction with the fitted values.
    pub prediction: Prediction,
    /// The time predicted by a fit that had not seen its family or program.
    pub held_out: Option<Nanoseconds>,
}

impl Calibrator {
    /// Fits `start` to the measured jobs of some workloads, which were opened for that device.
    pub fn new(start: Device, workloads: Vec<Workload>) -> Self {
        Self {
            start,
            workloads,
            name: None,
            keys: None,
            engine: Engine::default(),
            seed: 0,
            quick: false,
            progress: Box::new(|_, _| ()),
        }
    }

    /// Gives the fitted device a name of its own.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Fits these keys, and not those whose source starts with `fitted`. With none at all, the
    /// calibration only measures the errors and intervals.
    pub fn keys(mut self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.keys = Some(keys.into_iter().map(Into::into).collect());
        self
    }

    /// Fits this engine's keys.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = engine;
        self
    }

    /// Seeds the bootstrap. The fitted values do not depend on it.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Leaves out the bootstrap and the cross-validation. The fitted values are the same.
    pub fn quick(mut self, quick: bool) -> Self {
        self.quick = quick;
        self
    }

    /// Reports how many fits are done, and of how many.
    pub fn progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Box::new(report);
        self
    }

    /// Runs the calibration, on all cores.
    ///
    /// # Errors
    /// If a key cannot be fitted, a kernel is not valid, no row has a measured time, or the fit
    /// fails, as on times in another unit or from another card.
    pub fn run(self) -> Result<Calibration> {
        interrupt::on_all_cores(|| self.calibrate())
    }

    fn calibrate(mut self) -> Result<Calibration> {
        let mut variables = Variable::choose(self.keys.as_deref(), &self.start, self.engine)?;
        (self.progress)(0, 1);
        let data = Data::gather(
            std::mem::take(&mut self.workloads),
            &self.start,
            self.engine,
        )?;
        // Times alone say little of energies, so those are not fitted to them unasked.
        if self.keys.is_none()
            && data
                .observations
                .iter()
                .all(|seen| seen.job.measured_power.is_none())
        {
            variables.retain(|variable| !variable.key.is_among(&["power."]));
        }
        // Operators tell of their libraries, and other kernels of the hardware.
        let is_told = |key: &Key| {
            (data.observations.iter())
                .any(|seen| seen.job.is_operator() == (key.role == Role::Library))
        };
        variables.retain(|variable| self.keys.is_some() || is_told(variable.key));
        let points = data.points();
        failure::check_scale(&data, &points, &self.start)?;
        let terms = Vec::from_iter(points.iter().flat_map(|point| point.with_other_outcomes()));
        let fit = Fit::new(&terms, &variables, self.engine);
        let solution = fit.settle(&self.start);
        failure::check_fit(&data, &points, &solution.device)?;
        let seed = (!self.quick).then_some(self.seed);
        let intervals = seed.map(|seed| fit.bootstrap(&solution, seed));
        let estimates = Estimate::all(
            &variables,
            &self.start,
            &solution,
            &intervals.unwrap_or_default(),
        );
        let mut warnings = data.warnings.clone();
        warnings.extend(failure::warning(&points, &self.start));
        warnings.extend(Estimate::warnings(&estimates, &variables, &solution));
        let held_out = self.cross_validate(&data, fit, &solution, &mut warnings);
        let ratios = Ratios::new(&data, &solution.device, &held_out);
        let mut device = self.credited(solution.device, &estimates);
        warnings.extend(record::note_seen(&mut device, &estimates, &data));
        record::note_intervals(&mut device, &data, &ratios);
        let folds = ratios.by_fold(&held_out);
        record::note_folds(&mut device, &data, &folds);
        Ok(Calibration {
            engine: self.engine,
            seed,
            estimates,
            rows: rows(&data, &device, &held_out)?,
            inputs: ratios.by_input(),
            folders: ratios.by_folder(),
            folds,
            evidence: ratios.by_evidence(),
            device,
            warnings,
        })
    }

    fn cross_validate(
        &self,
        data: &Data,
        fit: Fit<'_>,
        solution: &Solution,
        warnings: &mut Vec<String>,
    ) -> HeldOut {
        let folds = data.folds.len() as u64;
        let is_possible = folds > 1 || fit.variables.is_empty();
        if !self.quick && !is_possible {
            warnings.push(
                "cross-validation needs a second family of kernels or program, so the errors flatter the fit \
                 and the prediction intervals stay as they were"
                    .to_owned(),
            );
        }
        if self.quick || !is_possible {
            return HeldOut::none(data);
        }
        warnings.extend(record::earlier_sight(&self.start, fit.variables, data));
        let fits = folds + data.siblings().len() as u64;
        let done = |fit: usize| (self.progress)(1 + fit as u64, 1 + fits);
        done(0);
        HeldOut::measure(data, fit, &self.start, &solution.verdicts, done)
    }

    /// The fitted device under its own name, with each value's source.
    fn credited(&self, mut device: Device, estimates: &[Estimate]) -> Device {
        if let Some(name) = self.name.as_deref().filter(|&name| name != device.name()) {
            device.rename(name, &format!("Calibrated from {}", self.start.name()));
        }
        for estimate in estimates {
            estimate.credit(&mut device);
        }
        device
    }
}

fn rows(data: &Data, device: &Device, held_out: &HeldOut) -> Result<Vec<FittedRow>> {
    let device = Arc::new(device.clone());
    let observations = data.observations.par_iter().zip(&held_out.by_fold);
    let rows = observations.map(|(seen, &held_out)| {
        let (job, prediction) = seen.predict(&device)?;
        Ok(FittedRow {
            input: seen.input,
            job,
            prediction,
            held_out: held_out.map(|unseen| unseen.time),
        })
    });
    rows.collect()
}
