//! Order statistics and summaries of errors.

use serde::Serialize;

/// The value that a share of the sorted values lies below, interpolated between neighbours.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    Some(below + (above - below) * place.fract())
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(&sorted(values), 0.5)
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}

/// Of values, each with its weight.
pub(crate) fn geometric_mean(weighted: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let add =
        |(sum, whole), (value, weight): (f64, f64)| (sum + weight * value.ln(), whole + weight);
    let (sum, whole) = weighted.into_iter().fold((0.0, 0.0), add);
    (whole > 0.0).then(|| f64::exp(sum / whole))
}

/// Pearson's. Any two points lie on a line, so it takes three, and both sides must vary.
pub(crate) fn correlation(pairs: &[(f64, f64)]) -> Option<f64> {
    // Counting from the first pair keeps the spread of equal values at exactly 0.
    let &(x0, y0) = pairs.first().filter(|_| pairs.len() > 2)?;
    let pairs = || pairs.iter().map(|(x, y)| (x - x0, y - y0));
    let (mean_x, mean_y) = (mean(pairs().map(|at| at.0))?, mean(pairs().map(|at| at.1))?);
    let centred = pairs().map(|(x, y)| (x - mean_x, y - mean_y));
    let [xx, xy, yy] = centred.fold([0.0; 3], |[xx, xy, yy], (x, y)| {
        [xx + x * x, xy + x * y, yy + y * y]
    });
    Some((xy / (xx * yy).sqrt()).clamp(-1.0, 1.0)).filter(|_| xx * yy > 0.0)
}

/// The remainder, without a division where the divisor is a power of two, as in hardware it mostly is.
#[inline]
pub(crate) fn modulo(value: u64, divisor: u64) -> u64 {
    match divisor & (divisor - 1) {
        0 => value & (divisor - 1),
        _ => value % divisor,
    }
}

/// (predicted − measured) / measured, in percent; `None` where nothing was measured.
pub(crate) fn error_pct(predicted: f64, measured: f64) -> Option<f64> {
    Some(100.0 * (predicted - measured) / measured).filter(|error| error.is_finite())
}

/// How large some errors are, each being |predicted − measured| / measured in percent.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// How many there are; at least one.
    pub count: usize,
    /// Their mean.
    pub mean_pct: f64,
    /// Their median.
    pub median_pct: f64,
    /// Their 90th percentile.
    pub p90_pct: f64,
    /// The largest.
    pub worst_pct: f64,
    /// The mean with signs kept, which is above 0 if predictions tend to be too high.
    pub bias_pct: f64,
}

impl Errors {
    /// The summary of signed errors in percent, if there are any.
    pub(crate) fn of(errors: impl IntoIterator<Item = f64>) -> Option<Self> {
        let signed: Vec<f64> = errors.into_iter().collect();
        let sizes = sorted(signed.iter().map(|error| error.abs()));
        Some(Self {
            count: sizes.len(),
            mean_pct: mean(sizes.iter().copied())?,
            median_pct: quantile(&sizes, 0.5)?,
            p90_pct: quantile(&sizes, 0.9)?,
            worst_pct: *sizes.last()?,
            bias_pct: mean(signed)?,
        })
    }
}

/// The greatest common divisor. Every number divides 0.
pub(crate) fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The ratio of two sums over a sample (Cochran, Sampling Techniques, chapter 6).
#[derive(Default)]
pub(crate) struct Ratio {
    pub count: u64,
    /// The numerator and the denominator.
    pub sums: [f64; 2],
    /// The sums of the first's squares, of the products and of the second's squares.
    moments: [f64; 3],
}

impl Ratio {
    pub fn add(&mut self, y: f64, x: f64) {
        let ([ys, xs], [yy, xy, xx]) = (self.sums, self.moments);
        (self.sums, self.moments) = ([ys + y, xs + x], [yy + y * y, xy + x * y, xx + x * x]);
        self.count += 1;
    }

    /// Its standard error, as a share of it. That of no sample is 0.
    pub fn error(&self) -> f64 {
        let ([y, x], [yy, xy, xx]) = (self.sums, self.moments);
        (yy / (y * y) - 2.0 * xy / (x * y) + xx / (x * x))
            .max(0.0)
            .sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_correlation_needs_three_points_that_vary() {
        assert_eq!(
            correlation(&[(1.0, 1.0), (2.0, 3.0), (3.0, 2.0)]),
            Some(0.5)
        );
        assert_eq!(
            correlation(&[(1.0, 6.0), (2.0, 4.0), (3.0, 2.0)]),
            Some(-1.0)
        );
        assert_eq!(correlation(&[(0.1, 1.0), (0.1, 2.0), (0.1, 4.0)]), None);
        assert_eq!(correlation(&[(1.0, 1.0), (2.0, 2.0)]), None);
    }

    #[test]
    fn errors_are_summed_up_by_size() {
        let expected = Errors {
            count: 4,
            mean_pct: 5.0,
            median_pct: 3.0,
            p90_pct: 10.3,
            worst_pct: 13.0,
            bias_pct: -2.0,
        };
        let errors = Errors::of([-1.0, 2.0, 4.0, -13.0]).unwrap();
        assert!((errors.p90_pct - 10.3).abs() < 1e-12);
        assert_eq!(
            Errors {
                p90_pct: 10.3,
                ..errors
            },
            expected
        );
        assert_eq!(Errors::of([]), None);
    }
}
