//! An axis over its data, as a coordinate for plotters, whose own have no ticks at 1, 2 and 5.

use super::axis::{Axis, Spacing};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Scale<'a> {
    pub axis: &'a Axis,
    /// Exponents, on a logarithmic axis.
    low: f64,
    high: f64,
}

impl<'a> Scale<'a> {
    /// Spans the values, with `margin` of their span to spare at each end but 0.
    pub fn new(axis: &'a Axis, values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let values = values.chain(axis.included.iter().copied());
        let shown = values.map(|at| along(axis, at)).filter(|at| at.is_finite());
        // The span itself has to stay finite.
        let ends = shown.map(|at| at.clamp(-1e300, 1e300)).map(|at| (at, at));
        let ends = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-9 * high.abs();
        let (low, high) = match &axis.spacing {
            Spacing::Categories(names) => (-0.5, names.len().max(1) as f64 - 0.5),
            Spacing::Linear if is_flat && high == 0.0 => (0.0, 1.0),
            Spacing::Linear if is_flat => (low - 0.1 * low.abs(), high + 0.1 * high.abs()),
            Spacing::Log(_) if is_flat => (low - 0.5, high + 0.5),
            Spacing::Linear if low == 0.0 => (0.0, high * (1.0 + margin)),
            _ => (low - margin * (high - low), high + margin * (high - low)),
        };
        Self { axis, low, high }
    }

    /// The same span from its other end, as a list of names runs down the page.
    pub fn reversed(mut self) -> Self {
        (self.low, self.high) = (self.high, self.low);
        self
    }

    /// Where a value lies, from 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        (along(self.axis, value) - self.low) / (self.high - self.low)
    }

    pub fn shows(&self, value: f64) -> bool {
        self.share(value).is_finite()
    }

    /// The inverse of [`Self::share`].
    pub fn value(&self, share: f64) -> f64 {
        let along = self.low + share * (self.high - self.low);
        match self.axis.spacing {
            Spacing::Log(base) => base.powf(along),
            _ => along,
        }
    }

    /// The most that fit of: 1, 2 and 5 times each power; each power; every few powers.
    fn powers(&self, base: f64, most: usize) -> Vec<f64> {
        let every = |step: i32, multiples: &[f64]| -> Vec<f64> {
            let exponents = self.low.floor() as i32..=self.high.ceil() as i32;
            let powers = exponents.filter(|exponent| exponent % step == 0);
            let values = powers.flat_map(|at| multiples.iter().map(move |by| by * base.powi(at)));
            values
                .filter(|&at| (-1e-9..1.0 + 1e-9).contains(&self.share(at)))
                .collect()
        };
        let multiples = [1.0, 2.0, 5.0].into_iter().filter(|&by| by < base);
        let step = ((self.high - self.low) / most as f64).ceil() as i32;
        match every(1, &Vec::from_iter(multiples)) {
            dense if dense.len() < 3 => round_values(self.range(), most),
            dense if dense.len() <= most => dense,
            _ => every(step, &[1.0]),
        }
    }
}

impl Ranged for Scale<'_> {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match (&self.axis.spacing, hint.max_num_points()) {
            (_, 0) => Vec::new(),
            (Spacing::Linear, most) => {
                let mut values = round_values(self.range(), most);
                values.retain(|value| !self.axis.is_whole || (value - value.round()).abs() < 1e-9);
                values
            }
            (Spacing::Log(base), most) => self.powers(*base, most),
            (Spacing::Categories(names), most) => {
                let shown = (0..names.len()).step_by(names.len().div_ceil(most).max(1));
                let named = shown.filter(|&index| !names[index].is_empty());
                named.map(|index| index as f64).collect()
            }
        }
    }

    fn range(&self) -> Range<f64> {
        self.value(0.0)..self.value(1.0)
    }
}

fn along(axis: &Axis, value: f64) -> f64 {
    match axis.spacing {
        Spacing::Log(base) => value.log(base),
        _ => value,
    }
}

/// The multiples in a range of the smallest step of 1, 2 or 5 that cuts it in at most `most`.
fn round_values(Range { start, end }: Range<f64>, most: usize) -> Vec<f64> {
    let least = (end - start) / most as f64;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|by| by * 10f64.powf(least.log10().floor()));
    let step = steps
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(least);
    let multiples = (start / step).ceil() as i64..=(end / step).floor() as i64;
    let values = multiples.take(most + 1).map(|by| by as f64 * step);
    values.filter(|value| value.is_finite()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::chart::axis::Quantity;

    #[test]
    fn ticks_are_round_and_in_readable_units() {
        let labels = |axis: &Axis, ends: [f64; 2], most: usize| {
            let ticks = Scale::new(axis, ends.into_iter(), 0.02).key_points(most);
            Vec::from_iter(ticks.into_iter().map(|at| axis.tick(at))).join(", ")
        };
        let time = Axis::log("").quantity(Quantity::Time);
        assert_eq!(labels(&time, [900.0, 2e6], 6), "1 µs, 10 µs, 100 µs, 1 ms");
        assert_eq!(labels(&time, [9e3, 6e4], 6), "10 µs, 20 µs, 50 µs");
        assert_eq!(labels(&time, [19e3, 25e3], 4), "20 µs, 22 µs, 24 µs");
        let bytes = Axis::log2("").quantity(Quantity::Bytes);
        assert_eq!(labels(&bytes, [1024.0, 2e6], 3), "4 KiB, 64 KiB, 1 MiB");
        let share = Axis::linear("").quantity(Quantity::Percent);
        assert_eq!(labels(&share, [-0.1, 0.3], 5), "-10%, 0, 10%, 20%, 30%");
        assert_eq!(labels(&Axis::linear(""), [10.0, 10.0], 2), "9, 10, 11");
    }
}
