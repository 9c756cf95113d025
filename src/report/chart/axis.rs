//! What an axis measures, and how its values are spaced and written.

use crate::report::text::{self, figures};

const MEBI: f64 = 1024.0 * 1024.0;
const BINARY: [(f64, &str); 3] = [(MEBI * MEBI, "Ti"), (1024.0 * MEBI, "Gi"), (MEBI, "Mi")];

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
    /// A speed-up.
    Factor,
}

impl Quantity {
    pub fn label(self, value: f64) -> String {
        let scaled = |units: &[(f64, &str)], least: &str| {
            let fitting = units.iter().find(|(size, _)| value.abs() >= *size);
            let (size, unit) = fitting.copied().unwrap_or((1.0, least));
            format!("{}{unit}", figures(value / size, 5))
        };
        let is_uneven = value.fract() == 0.0 && value % 1e3 != 0.0;
        match self {
            _ if value == 0.0 => "0".to_owned(),
            Self::Plain if value.abs() >= 1e18 => figures(value, 5),
            Self::Plain if is_uneven && value >= MEBI && value % MEBI == 0.0 => scaled(&BINARY, ""),
            Self::Plain if is_uneven || value.abs() < 1e5 => figures(value, 5),
            Self::Plain => scaled(&[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")], ""),
            Self::Time => scaled(&[(1e9, " s"), (1e6, " ms"), (1e3, " µs")], " ns"),
            Self::Bytes => text::bytes(crate::units::Bytes(value)),
            Self::Factor => format!("{}×", figures(value, 5)),
            Self::Percent => format!("{}%", figures(value * 100.0, 5)),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) enum Spacing {
    #[default]
    Linear,
    /// With its base.
    Log(f64),
    Categories(Vec<String>),
}

/// An axis, before its range is known.
#[derive(Debug, Clone, Default)]
pub(in crate::report) struct Axis {
    pub(super) label: String,
    pub(super) quantity: Quantity,
    pub(super) spacing: Spacing,
    pub(super) included: Vec<f64>,
    pub(super) is_whole: bool,
}

impl Axis {
    fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self {
            label: label.into(),
            spacing,
            ..Self::default()
        }
    }

    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Linear)
    }

    /// Logarithmic, with ticks at powers of 10.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Log(10.0))
    }

    /// Logarithmic, with ticks at powers of 2.
    pub fn log2(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Log(2.0))
    }

    /// Names at 0, 1, 2 and so on.
    pub fn categories(
        label: impl Into<String>,
        names: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        Self::new(label, Spacing::Categories(names))
    }

    pub fn quantity(mut self, quantity: Quantity) -> Self {
        self.quantity = quantity;
        self
    }

    /// Makes the range reach a value, whatever the data.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    /// Keeps the ticks of a linear axis to whole numbers, if that is all it can take.
    pub fn whole(mut self, is_whole: bool) -> Self {
        self.is_whole = is_whole;
        self
    }

    pub(super) fn has_categories(&self) -> bool {
        matches!(self.spacing, Spacing::Categories(_))
    }

    pub(super) fn tick(&self, value: f64) -> String {
        match &self.spacing {
            Spacing::Categories(names) => names.get(value as usize).cloned().unwrap_or_default(),
            _ => self.quantity.label(value),
        }
    }
}
