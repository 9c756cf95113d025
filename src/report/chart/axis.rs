//! Axes: their ranges, and ticks at values that people can read.

use crate::report::text::{self, figures};

const MEBI: f64 = 1024.0 * 1024.0;

/// What an axis measures, which decides how its ticks are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::report) enum Quantity {
    #[default]
    Plain,
    /// In nanoseconds.
    Time,
    Bytes,
    /// As a share of 1.
    Percent,
}

impl Quantity {
    pub fn label(self, value: f64) -> String {
        let scaled = |units: &[(f64, &str)], least: &str| {
            let fitting = units.iter().find(|(size, _)| value.abs() >= *size);
            let (size, unit) = fitting.copied().unwrap_or((1.0, least));
            format!("{}{unit}", figures(value / size, 5))
        };
        match self {
            _ if value == 0.0 => "0".to_owned(),
            Self::Plain if value >= MEBI && value % MEBI == 0.0 && value % 1e3 != 0.0 => scaled(
                &[(MEBI * MEBI, "Ti"), (1024.0 * MEBI, "Gi"), (MEBI, "Mi")],
                "",
            ),
            Self::Plain if value.abs() < 1e5 || value.fract() == 0.0 && value % 1e3 != 0.0 => {
                figures(value, 5)
            }
            Self::Plain => scaled(&[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")], ""),
            Self::Time => scaled(&[(1e9, " s"), (1e6, " ms"), (1e3, " µs")], " ns"),
            Self::Bytes => text::bytes(crate::units::Bytes(value)),
            Self::Percent => format!("{}%", figures(value * 100.0, 5)),
        }
    }
}

#[derive(Debug, Clone)]
enum Spacing {
    Linear,
    Log { base: f64 },
    Categories(Vec<String>),
}

/// An axis, before its range is known.
#[derive(Debug, Clone)]
pub(in crate::report) struct Axis {
    pub(super) label: String,
    pub(super) quantity: Quantity,
    spacing: Spacing,
    included: Vec<f64>,
}

impl Axis {
    fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self {
            label: label.into(),
            quantity: Quantity::Plain,
            spacing,
            included: Vec::new(),
        }
    }

    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Linear)
    }

    /// Logarithmic, with ticks at powers of 10.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Log { base: 10.0 })
    }

    /// Logarithmic, with ticks at powers of 2.
    pub fn log2(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Log { base: 2.0 })
    }

    /// Names at 0, 1, 2 and so on.
    pub fn categories(
        label: impl Into<String>,
        names: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        Self::new(label, Spacing::Categories(names))
    }

    #[must_use]
    pub fn quantity(mut self, quantity: Quantity) -> Self {
        self.quantity = quantity;
        self
    }

    /// Makes the range reach a value, whatever the data.
    #[must_use]
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    pub(super) fn has_categories(&self) -> bool {
        matches!(self.spacing, Spacing::Categories(_))
    }

    /// The value along the axis's own spacing, if the axis can show it.
    fn transform(&self, value: f64) -> Option<f64> {
        let along = match self.spacing {
            Spacing::Log { base } => value.log(base),
            _ => value,
        };
        along.is_finite().then_some(along)
    }

    /// The axis over these values, with `margin` of their span to spare at each end but 0.
    pub(super) fn over(&self, values: impl Iterator<Item = f64>, margin: f64) -> Scale<'_> {
        let values = values.chain(self.included.iter().copied());
        let along = values.filter_map(|value| self.transform(value));
        let ends = along.fold(None, |ends, at| {
            let (low, high) = ends.unwrap_or((at, at));
            Some((at.min(low), at.max(high)))
        });
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-9 * high.abs();
        let (low, high) = match &self.spacing {
            Spacing::Categories(names) => (-0.5, names.len().max(1) as f64 - 0.5),
            Spacing::Linear if is_flat && high == 0.0 => (0.0, 1.0),
            Spacing::Linear if is_flat => (low - 0.1 * low.abs(), high + 0.1 * high.abs()),
            Spacing::Log { .. } if is_flat => (low - 0.5, high + 0.5),
            Spacing::Linear if low == 0.0 => (0.0, high * (1.0 + margin)),
            _ => (low - margin * (high - low), high + margin * (high - low)),
        };
        Scale {
            axis: self,
            low,
            high,
        }
    }
}

/// An axis with its range.
pub(super) struct Scale<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Scale<'_> {
    /// Where a value lies, from 0 at one end to 1 at the other.
    pub fn share(&self, value: f64) -> Option<f64> {
        let share = (self.axis.transform(value)? - self.low) / (self.high - self.low);
        share.is_finite().then(|| share.clamp(0.0, 1.0))
    }

    /// At most `most` ticks, each as its share of the axis and its label.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let most = most.max(2);
        let values = match &self.axis.spacing {
            Spacing::Categories(names) => {
                let shown = names.iter().enumerate();
                let place = |(at, name): (_, &String)| Some((self.share(at as f64)?, name.clone()));
                let step = names.len().div_ceil(most).max(1);
                return shown.step_by(step).filter_map(place).collect();
            }
            Spacing::Linear => round_values(self.low, self.high, most),
            Spacing::Log { base } => self.powers(*base, most),
        };
        let place = |value| Some((self.share(value)?, self.axis.quantity.label(value)));
        values.into_iter().filter_map(place).collect()
    }

    /// The most that fit of: 1, 2 and 5 times each power; each power; every few powers.
    fn powers(&self, base: f64, most: usize) -> Vec<f64> {
        let range = base.powf(self.low - 1e-9)..=base.powf(self.high + 1e-9);
        let exponents = self.low.floor() as i32..=self.high.ceil() as i32;
        let within = |step: i32, multiples: &[f64]| -> Vec<f64> {
            let powers = exponents.clone().filter(|exponent| exponent % step == 0);
            let times = |exponent| multiples.iter().map(move |by| by * base.powi(exponent));
            let values = powers.flat_map(times);
            values.filter(|value| range.contains(value)).collect()
        };
        let dense = within(
            1,
            if base == 10.0 {
                &[1.0, 2.0, 5.0]
            } else {
                &[1.0]
            },
        );
        if dense.len() < 3 {
            return round_values(*range.start(), *range.end(), most);
        }
        let sparse = (1..).map(|step| within(step, &[1.0]));
        let mut choices = std::iter::once(dense).chain(sparse);
        let fitting = choices.find(|values| values.len() <= most);
        fitting.unwrap_or_default()
    }
}

/// The multiples within a range of the smallest step of 1, 2 or 5 that gives at most `most`.
fn round_values(low: f64, high: f64, most: usize) -> Vec<f64> {
    let least = (high - low) / most as f64;
    let decade = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|by| by * decade);
    let Some(step) = steps.find(|&step| step >= least) else {
        return Vec::new();
    };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let values = multiples.take(most + 1).map(|by| by as f64 * step);
    values.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, ends: [f64; 2], most: usize) -> String {
        let ticks = axis.over(ends.into_iter(), 0.02).ticks(most);
        let labels: Vec<_> = ticks.into_iter().map(|(_, label)| label).collect();
        labels.join(", ")
    }

    #[test]
    fn ticks_are_round_and_in_readable_units() {
        let time = Axis::log("").quantity(Quantity::Time);
        assert_eq!(labels(&time, [900.0, 2e6], 6), "1 µs, 10 µs, 100 µs, 1 ms");
        assert_eq!(labels(&time, [9e3, 6e4], 6), "10 µs, 20 µs, 50 µs");
        assert_eq!(labels(&time, [19e3, 25e3], 4), "20 µs, 22 µs, 24 µs");
        let bytes = Axis::log2("").quantity(Quantity::Bytes);
        assert_eq!(labels(&bytes, [1024.0, 2e6], 3), "4 KiB, 64 KiB, 1 MiB");
        let share = Axis::linear("").quantity(Quantity::Percent);
        assert_eq!(labels(&share, [-0.1, 0.3], 5), "-10%, 0, 10%, 20%, 30%");
    }

    #[test]
    fn one_value_still_gives_a_range() {
        assert_eq!(labels(&Axis::linear(""), [10.0, 10.0], 2), "9, 10, 11");
    }
}
