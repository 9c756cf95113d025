//! Bounded least squares with a robust loss.
//!
//! Levenberg–Marquardt on the soft L1 loss, `Σ weight · (√(residual² + NOISE²) − NOISE)`. That is
//! quadratic within the noise and linear beyond, so an outlier pulls no harder than any other miss.
//! Slopes are dear and linear algebra is cheap, so each linearisation is reweighted several times.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// The residual at which the loss turns from quadratic to linear.
const NOISE: f64 = 0.02;

/// The longest step of one variable, beyond which slopes are not to be trusted.
const MAX_STEP: f64 = 0.7;

const MAX_LINEARISATIONS: usize = 60;
const REWEIGHTINGS: usize = 8;

/// The damping of a step, per unit of total weight.
const DAMPING: RangeInclusive<f64> = 1e-6..=1e3;

pub(super) type Vector = DVector<f64>;

/// How closely the residuals can be trusted to follow the variables.
#[derive(Debug, Clone, Copy)]
pub(super) struct Precision {
    /// The finite-difference step.
    probe: f64,
    /// A step that gains a smaller share of the loss ends the search.
    pub tolerance: f64,
}

impl Precision {
    /// Equations, with small kinks to see past.
    pub const SMOOTH: Self = Self {
        probe: 0.005,
        tolerance: 1e-4,
    };
    /// A simulator, whose times jitter by about half a percent.
    pub const NOISY: Self = Self {
        probe: 0.2,
        tolerance: 0.01,
    };
}

/// What is to be minimised, and within which bounds.
#[derive(Debug, Clone)]
pub(super) struct Problem {
    /// One for each residual.
    pub weights: Vector,
    /// One for each variable.
    pub bounds: Vec<RangeInclusive<f64>>,
    pub precision: Precision,
}

/// The residuals at a point, and how they change with each variable.
#[derive(Debug, Clone)]
pub(super) struct Linearisation {
    pub point: Vector,
    pub residuals: Vector,
    /// A row for each residual and a column for each variable.
    pub slopes: DMatrix<f64>,
}

impl Linearisation {
    /// The same with every other variable held.
    pub fn select(&self, variables: &[usize]) -> Self {
        Self {
            point: self.point.select_rows(variables),
            residuals: self.residuals.clone(),
            slopes: self.slopes.select_columns(variables),
        }
    }
}

impl Problem {
    pub fn loss(&self, residuals: &Vector) -> f64 {
        let losses = residuals.map(|residual| residual.hypot(NOISE) - NOISE);
        losses.dot(&self.weights)
    }

    pub fn linearise(
        &self,
        point: Vector,
        residuals_at: &(impl Fn(&Vector) -> Vector + Sync),
    ) -> Linearisation {
        let residuals = residuals_at(&point);
        let column = |(variable, bounds): (usize, &RangeInclusive<f64>)| {
            let probe = self.precision.probe;
            let has_room = point[variable] + probe <= *bounds.end();
            let probe = if has_room { probe } else { -probe };
            let mut moved = point.clone();
            moved[variable] += probe;
            (residuals_at(&moved) - &residuals) / probe
        };
        let columns: Vec<_> = self.bounds.par_iter().enumerate().map(column).collect();
        let slope =
            |row, variable: usize| Some(columns[variable][row]).filter(|s: &f64| s.is_finite());
        Linearisation {
            slopes: DMatrix::from_fn(residuals.len(), columns.len(), |row, variable| {
                slope(row, variable).unwrap_or(0.0)
            }),
            point,
            residuals,
        }
    }

    /// The nearest minimum downhill of `start`.
    pub fn minimise(
        &self,
        start: Linearisation,
        residuals_at: &(impl Fn(&Vector) -> Vector + Sync),
    ) -> Vector {
        let (mut here, mut damping) = (start, 1e-2);
        for _ in 0..MAX_LINEARISATIONS {
            let loss = self.loss(&here.residuals);
            let (point, gain) = loop {
                let point = self.step(&here, damping);
                let gain = loss - self.loss(&residuals_at(&point));
                if gain > 0.0 {
                    break (point, gain);
                }
                damping *= 8.0;
                if damping > *DAMPING.end() || -gain < self.precision.tolerance * loss {
                    return here.point;
                }
            };
            if gain < self.precision.tolerance * loss {
                return point;
            }
            damping = (damping / 5.0).max(*DAMPING.start());
            here = self.linearise(point, residuals_at);
        }
        here.point
    }

    /// The minimum if the residuals were linear.
    pub fn minimise_linear(&self, here: &Linearisation) -> Vector {
        self.step(here, *DAMPING.start())
    }

    /// Minimises the linearised loss plus a penalty on the length of the step.
    fn step(&self, here: &Linearisation, damping: f64) -> Vector {
        let penalty = damping * self.weights.sum();
        let limits = |variable: usize| {
            let (bounds, from) = (&self.bounds[variable], here.point[variable]);
            let least = (bounds.start() - from).clamp(-MAX_STEP, 0.0);
            (least, (bounds.end() - from).clamp(0.0, MAX_STEP))
        };
        let mut step = Vector::zeros(here.point.len());
        for _ in 0..REWEIGHTINGS {
            let residuals = &here.residuals + &here.slopes * &step;
            let weights =
                (self.weights).zip_map(&residuals, |weight, miss| weight / miss.hypot(NOISE));
            let gradient = here.slopes.tr_mul(&weights.component_mul(&residuals)) + &step * penalty;
            // A variable that presses against its limit is left out, or it would distort the rest.
            let can_move = |&variable: &usize| {
                let ((least, most), slope) = (limits(variable), gradient[variable]);
                (step[variable] > least || slope < 0.0) && (step[variable] < most || slope > 0.0)
            };
            let moving: Vec<usize> = (0..step.len()).filter(can_move).collect();
            let curvature = curvature(here.slopes.select_columns(&moving), &weights, penalty);
            let Some(factors) = curvature.cholesky() else {
                break;
            };
            let changes = factors.solve(&gradient.select_rows(&moving));
            for (&variable, change) in moving.iter().zip(&changes) {
                let (least, most) = limits(variable);
                step[variable] = (step[variable] - change).clamp(least, most);
            }
        }
        &here.point + step
    }
}

/// `slopesᵀ · weights · slopes + penalty`.
fn curvature(mut slopes: DMatrix<f64>, weights: &Vector, penalty: f64) -> DMatrix<f64> {
    let roots = weights.map(f64::sqrt);
    for mut column in slopes.column_iter_mut() {
        column.component_mul_assign(&roots);
    }
    let size = slopes.ncols();
    slopes.transpose() * slopes + DMatrix::from_diagonal_element(size, size, penalty)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fits `ln(eᵃ + eᵇ·size)`, a fixed cost and a rate, to times of `3 + size / 2`.
    fn fit_line(spoil: impl Fn(usize) -> f64 + Sync, most_fixed: f64) -> [f64; 2] {
        let residuals_at = |point: &Vector| {
            Vector::from_fn(40, |row, _| {
                let size = row as f64;
                let measured = (3.0 + size / 2.0) * spoil(row);
                ((point[0].exp() + point[1].exp() * size) / measured).ln()
            })
        };
        let problem = Problem {
            weights: Vector::repeat(40, 1.0),
            bounds: vec![-9.0..=most_fixed.ln(), -9.0..=9.0],
            precision: Precision::SMOOTH,
        };
        let start = problem.linearise(Vector::from_vec(vec![-1.0, 2.0]), &residuals_at);
        let point = problem.minimise(start, &residuals_at);
        [point[0].exp(), point[1].exp()]
    }

    #[test]
    fn exact_data_give_the_exact_answer() {
        let [fixed, rate] = fit_line(|_| 1.0, 100.0);
        assert!((fixed - 3.0).abs() < 1e-4 && (rate - 0.5).abs() < 1e-5);
    }

    #[test]
    fn wild_rows_barely_move_the_answer() {
        let [fixed, rate] = fit_line(|row| if row % 8 == 5 { 50.0 } else { 1.0 }, 100.0);
        assert!((fixed / 3.0 - 1.0).abs() < 0.01 && (rate / 0.5 - 1.0).abs() < 0.01);
    }

    #[test]
    fn a_bound_holds_and_the_other_variable_makes_up_for_it() {
        let [fixed, rate] = fit_line(|_| 1.0, 2.0);
        assert!((fixed - 2.0).abs() < 1e-9 && rate > 0.52, "{fixed} {rate}");
    }
}
