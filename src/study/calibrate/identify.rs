//! Which parameters the data can determine.
//!
//! Parameters are taken in turn, each time the one whose effect on the rows is least like anything
//! that those already taken can do: a pivoted Gram–Schmidt on the slopes. What is left of its
//! effect gives its standard error.

use nalgebra::DMatrix;

/// How far the model is taken to miss a row, as a share of its time.
const ROW_ERROR: f64 = 0.05;

/// The largest relative standard error of a parameter that is fitted.
const MAX_STANDARD_ERROR: f64 = 1.0 / 3.0;

/// With fewer measurements for each, parameters would follow the noise.
pub(super) const POINTS_PER_KEY: usize = 3;

/// What the data say of one parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Identified,
    /// The rows depend on it too little.
    Faint,
    /// Identified parameters, above all this one, have the same effect.
    Mimics(usize),
    /// There are too few measurements for one more parameter.
    Outnumbered,
}

/// A verdict for each column of the slopes of log time against log value.
pub(super) fn identify(slopes: &DMatrix<f64>) -> Vec<Verdict> {
    let least_effect = ROW_ERROR / MAX_STANDARD_ERROR;
    let columns = || 0..slopes.ncols();
    let mut unexplained = slopes.clone();
    let mut taken = Vec::new();
    while taken.len() < slopes.nrows().div_ceil(POINTS_PER_KEY) {
        let effects = columns().map(|column| (column, unexplained.column(column).norm()));
        let strongest = effects.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((column, effect)) = strongest.filter(|&(_, effect)| effect >= least_effect) else {
            break;
        };
        let direction = unexplained.column(column) / effect;
        unexplained -= &direction * direction.tr_mul(&unexplained);
        taken.push(column);
    }
    let verdict = |column: usize| {
        let effect = slopes.column(column);
        let likeness = |&other: &usize| effect.dot(&slopes.column(other).normalize()).abs();
        let likest = (taken.iter().copied()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        match likest {
            _ if taken.contains(&column) => Verdict::Identified,
            _ if unexplained.column(column).norm() >= least_effect => Verdict::Outnumbered,
            Some(other) if effect.norm() >= least_effect => Verdict::Mimics(other),
            _ => Verdict::Faint,
        }
    };
    columns().map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    #[test]
    fn faint_and_twin_parameters_are_told_from_identified_ones() {
        let slopes = DMatrix::from_fn(30, 4, |row, column| {
            let even = f64::from(row % 2 == 0);
            [even, 1.0 - even, -0.5 * even, 0.001][column]
        });
        assert_eq!(
            identify(&slopes),
            [Identified, Identified, Mimics(0), Faint]
        );
    }

    #[test]
    fn three_rows_support_one_parameter() {
        let slopes = DMatrix::from_row_slice(3, 2, &[1.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
        assert_eq!(identify(&slopes), [Identified, Outnumbered]);
    }
}
