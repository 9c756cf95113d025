//! Fitting a device to points: identify, minimise, round, and repeat until nothing changes.

use super::data::Point;
use super::identify::{Verdict, identify};
use super::solver::{Linearisation, Precision, Problem, Vector};
use super::variable::Variable;
use crate::device::Device;
use crate::statistics::{quantile, sorted};
use crate::study::Engine;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// New values replace the old only if they cut the loss by this share. So a calibrated device is a
/// fixed point: calibrating it again to the same inputs changes nothing.
const LEAST_GAIN: f64 = 0.003;

const MAX_ROUNDS: usize = 20;

const RESAMPLES: usize = 200;

/// The share of the resampled fits that a parameter's interval holds.
pub(super) const CONFIDENCE: f64 = 0.9;

#[derive(Clone, Copy)]
pub(super) struct Fit<'a> {
    pub points: &'a [Point<'a>],
    pub variables: &'a [Variable],
    pub precision: Precision,
}

/// A fitted device, and what the points say of each variable there.
pub(super) struct Solution {
    pub device: Device,
    pub verdicts: Vec<Verdict>,
}

impl<'a> Fit<'a> {
    pub fn new(points: &'a [Point<'a>], variables: &'a [Variable], engine: Engine) -> Self {
        let precision = match engine {
            Engine::Analytic => Precision::SMOOTH,
            Engine::Sim(_) => Precision::NOISY,
        };
        Self {
            points,
            variables,
            precision,
        }
    }

    /// The best device in which each variable that the points do not identify there has its start.
    pub fn settle(self, start: &Device) -> Solution {
        let Solution {
            mut device,
            verdicts,
        } = self.descend(start);
        let has_strayed = |&(variable, verdict): &(&Variable, &Verdict)| {
            *verdict != Verdict::Identified && variable.value(&device) != variable.value(start)
        };
        let strays = Vec::from_iter(self.variables.iter().zip(&verdicts).filter(has_strayed));
        if !strays.is_empty() {
            for (variable, _) in strays {
                variable.store(&mut device, variable.value(start));
            }
            let variables = &self.identified(&verdicts).1;
            device = Fit { variables, ..self }.descend(&device).device;
            if !self.is_better(&device, start) {
                device = start.clone();
            }
        }
        Solution { device, verdicts }
    }

    fn is_better(self, new: &Device, old: &Device) -> bool {
        let loss = |device: &Device| self.problem().loss(&self.residuals(device));
        loss(new) < loss(old) * (1.0 - LEAST_GAIN.max(self.precision.tolerance))
    }

    /// Improves a device until that no longer pays.
    fn descend(self, start: &Device) -> Solution {
        let (mut device, mut next) = (start.clone(), self.improve(start));
        for _ in 0..MAX_ROUNDS {
            if !self.is_better(&next.device, &device) {
                break;
            }
            device = next.device;
            next = self.improve(&device);
        }
        Solution { device, ..next }
    }

    /// Fits the variables that the points identify at `start`, and holds the others.
    pub fn improve(self, start: &Device) -> Solution {
        let here = self.linearise(start);
        let mut slopes = here.slopes.clone();
        for (mut row, point) in slopes.row_iter_mut().zip(self.points) {
            row *= point.precision();
        }
        let verdicts = identify(&slopes);
        let (columns, variables) = self.identified(&verdicts);
        let fit = Fit {
            variables: &variables,
            ..self
        };
        let best = (fit.problem()).minimise(here.select(&columns), &fit.residuals_about(start));
        let mut device = start.clone();
        for (variable, &coordinate) in variables.iter().zip(&best) {
            variable.store(&mut device, variable.rounded(variable.value_at(coordinate)));
        }
        Solution { device, verdicts }
    }

    /// An interval for each identified variable, from fits to the points drawn with replacement.
    /// Those fits use the model linearised at the solution, which makes them cheap.
    pub fn bootstrap(self, solution: &Solution, seed: u64) -> Vec<Option<[f64; 2]>> {
        let (columns, variables) = self.identified(&solution.verdicts);
        let fit = Fit {
            variables: &variables,
            ..self
        };
        let (here, problem) = (fit.linearise(&solution.device), fit.problem());
        let mut random = StdRng::seed_from_u64(seed);
        let mut resample = || {
            let mut weights = Vector::zeros(self.points.len());
            for _ in self.points {
                let drawn = random.random_range(0..self.points.len());
                weights[drawn] += self.points[drawn].weight;
            }
            Problem {
                weights,
                ..problem.clone()
            }
        };
        let problems: Vec<_> = (0..RESAMPLES).map(|_| resample()).collect();
        let fits: Vec<_> = (problems.par_iter())
            .map(|problem| problem.minimise_linear(&here))
            .collect();
        let mut intervals = vec![None; self.variables.len()];
        for (index, (column, variable)) in columns.into_iter().zip(variables).enumerate() {
            let values = sorted(fits.iter().map(|fit| variable.value_at(fit[index])));
            let value = variable.value(&solution.device);
            let end = |share| quantile(&values, share).map_or(value, |end| variable.rounded(end));
            let tail = (1.0 - CONFIDENCE) / 2.0;
            intervals[column] = Some([end(tail).min(value), end(1.0 - tail).max(value)]);
        }
        intervals
    }

    fn identified(self, verdicts: &[Verdict]) -> (Vec<usize>, Vec<Variable>) {
        let variables = self.variables.iter().copied().enumerate();
        variables
            .filter(|&(column, _)| verdicts[column] == Verdict::Identified)
            .unzip()
    }

    fn problem(self) -> Problem {
        let weights = self.points.iter().map(|point| point.weight);
        Problem {
            weights: Vector::from_vec(weights.collect()),
            precision: self.precision,
            bounds: self
                .variables
                .iter()
                .map(|variable| variable.bounds())
                .collect(),
        }
    }

    fn linearise(self, device: &Device) -> Linearisation {
        let coordinates =
            (self.variables.iter()).map(|variable| variable.coordinate(variable.value(device)));
        (self.problem()).linearise(
            Vector::from_vec(coordinates.collect()),
            &self.residuals_about(device),
        )
    }

    fn residuals_about(self, base: &Device) -> impl Fn(&Vector) -> Vector + Sync {
        move |coordinates| {
            let mut device = base.clone();
            for (variable, &coordinate) in self.variables.iter().zip(coordinates) {
                variable.store(&mut device, variable.value_at(coordinate));
            }
            self.residuals(&device)
        }
    }

    /// They are infinite where the values leave a kernel unable to run.
    fn residuals(self, device: &Device) -> Vector {
        let residual = |point: &Point<'_>| point.residual(device).unwrap_or(f64::INFINITY);
        Vector::from_vec(self.points.par_iter().map(residual).collect())
    }
}
