//! A device key as the solver sees it.

use crate::device::{Correction, Device, Key, Role, Value};
use crate::study::Engine;
use crate::{Error, Result};
use std::ops::RangeInclusive;

/// The significant digits of a fitted value.
const DIGITS: usize = 3;

/// A fitted key. The solver works on `ln(value + offset)`, so that its steps are relative.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub key: &'static Key,
    /// What counts as a small value of a key that may be 0.
    offset: f64,
}

impl Variable {
    /// The keys that a user named, or else those that the device marks as fitted. One that marks
    /// none takes the shipped devices' choice. The simulator has so few keys that all are taken.
    pub fn choose(named: Option<&[String]>, device: &Device, engine: Engine) -> Result<Vec<Self>> {
        let role = match engine {
            Engine::Analytic => Role::Amounts,
            Engine::Sim(_) => Role::Simulator,
        };
        for name in named.unwrap_or_default() {
            let (_, key) = Key::find(name).map_err(Error::Invalid)?;
            if let Some(obstacle) = obstacle(key, role) {
                return Err(Error::invalid(format!(
                    "`{name}` cannot be fitted: {obstacle}"
                )));
            }
        }
        let is_default = |key: &str| {
            let marks = |card: &Device| {
                card.parameters()
                    .any(|known| known.key == key && known.is_fitted())
            };
            match device.is_calibrated() {
                true => marks(device),
                false => Device::all_shipped().iter().any(marks),
            }
        };
        let chosen = device.parameters().filter(|parameter| match named {
            Some(names) => (names.iter().flat_map(|name| Key::find(name)))
                .any(|(_, key)| key.name == parameter.key),
            None if role == Role::Simulator => !Correction::is_constant(parameter.key),
            None => is_default(parameter.key) && !parameter.is_overridden(),
        });
        let keys = chosen.filter_map(|parameter| Some(Key::find(parameter.key).ok()?.1));
        let fittable = keys.filter(|key| obstacle(key, role).is_none());
        Ok(fittable.map(Self::new).collect())
    }

    fn new(key: &'static Key) -> Self {
        let offset = match key.unit {
            _ if *key.range.start() > 0.0 => 0.0,
            "ratio" => 0.2,
            _ => (key.range.end() / 1e3).min(1e3),
        };
        Self { key, offset }
    }

    pub fn value(self, device: &Device) -> f64 {
        device.number(self.key.name).unwrap_or_default()
    }

    pub fn coordinate(self, value: f64) -> f64 {
        (value + self.offset).ln()
    }

    pub fn bounds(self) -> RangeInclusive<f64> {
        self.coordinate(*self.key.range.start())..=self.coordinate(*self.key.range.end())
    }

    pub fn value_at(self, coordinate: f64) -> f64 {
        self.within_range(coordinate.exp() - self.offset)
    }

    /// A value as it is written to a file.
    pub fn rounded(self, value: f64) -> f64 {
        let is_negligible = value < self.offset * 1e-4;
        self.within_range(if is_negligible {
            0.0
        } else {
            significant(value)
        })
    }

    pub fn store(self, device: &mut Device, value: f64) {
        let stored = self
            .key
            .store(device, &Value::Number(self.within_range(value)));
        stored.expect("a fitted key takes any number in its range");
    }

    fn within_range(self, value: f64) -> f64 {
        let value = if self.key.whole { value.round() } else { value };
        value.clamp(*self.key.range.start(), *self.key.range.end())
    }
}

/// Why a key cannot be fitted for the engine that reads keys of `role`.
fn obstacle(key: &Key, role: Role) -> Option<&'static str> {
    match key.role {
        // The work is analysed once, before the fit.
        own if key.is_structural() || own == Role::Addresses => {
            Some("it is part of the card's structure; use --set")
        }
        Role::Amounts if key.whole => Some("it is a count; use --set"),
        _ if key.range.start() == key.range.end() => Some("it is no number; use --set"),
        Role::Library if key.whole => Some("it is a count; use --set"),
        own if own == role || (own, role) == (Role::Library, Role::Amounts) => None,
        Role::Simulator => Some("only the simulator reads it; use --engine sim"),
        _ => Some("the simulator's calibration fits only `sim.*` keys"),
    }
}

/// The nearest number of [`DIGITS`] decimal digits.
pub(super) fn significant(value: f64) -> f64 {
    format!("{value:.*e}", DIGITS - 1).parse().unwrap_or(value)
}
