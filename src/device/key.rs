//! Reading and writing a parameter by its key.

use super::Device;
use super::parameters::KEYS;
use crate::error::suggest;
use crate::units::{Bytes, Cycles, GigabytesPerSecond, Megahertz, Nanoseconds};
use serde::Serialize;
use std::fmt;
use std::ops::RangeInclusive;

/// A parameter's value, in the unit that its key names.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A quantity or a count.
    Number(f64),
    /// A policy or a hash.
    Word(String),
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Word(word) => word.fmt(out),
        }
    }
}

/// Which step of a prediction reads a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Only the timing equations: a `Demand` stays valid when it changes.
    Timing,
    /// Address analysis too, but a profile can still say what a change does.
    Shape,
    /// Address analysis, and counters cannot say what a change does.
    Addresses,
    /// Only the simulator.
    Simulator,
}

/// One row of the parameter table.
pub(crate) struct Key {
    pub name: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
    /// The valid numbers; a word's is `0.0..=0.0`.
    pub range: RangeInclusive<f64>,
    pub role: Role,
    /// Whether the value must be a whole number.
    pub whole: bool,
    pub(super) read: fn(&Device) -> Value,
    pub(super) write: fn(&mut Device, &Value) -> Result<(), String>,
}

impl Key {
    /// The key of a name, and its place in [`KEYS`].
    pub fn find(name: &str) -> Result<(usize, &'static Self), String> {
        let found = KEYS.iter().enumerate().find(|(_, key)| key.name == name);
        found.ok_or_else(|| {
            let hint = suggest(name, KEYS.iter().map(|key| key.name));
            format!("unknown device key `{name}`; {hint}")
        })
    }

    pub fn value(&self, device: &Device) -> Value {
        (self.read)(device)
    }

    /// Checks a value and stores it, leaving the record of its source as it is.
    pub fn store(&self, device: &mut Device, value: &Value) -> Result<(), String> {
        let (least, most) = (self.range.start(), self.range.end());
        match value {
            Value::Number(number) if least < most && !self.range.contains(number) => {
                Err(format!("must be from {least} to {most}, not {number:?}"))
            }
            _ => (self.write)(device, value),
        }
        .map_err(|cause| format!("`{}` {cause}", self.name))
    }
}

/// A type that a parameter can have.
pub(crate) trait Field: Sized {
    const WHOLE: bool = false;
    fn to_value(&self, unit: &str) -> Value;
    /// The error completes a sentence that starts with the key.
    fn from_value(value: &Value, unit: &str) -> Result<Self, String>;
}

/// How many of the stored unit make one of the unit that users write.
fn scale(unit: &str) -> f64 {
    match unit {
        "KiB" => 1024.0,
        "MiB" => 1024.0 * 1024.0,
        "GiB" => 1024.0 * 1024.0 * 1024.0,
        _ => 1.0,
    }
}

impl Field for f64 {
    fn to_value(&self, unit: &str) -> Value {
        Value::Number(self / scale(unit))
    }

    fn from_value(value: &Value, unit: &str) -> Result<Self, String> {
        match value {
            Value::Number(number) => Ok(number * scale(unit)),
            Value::Word(word) => Err(format!("must be a number, not `{word}`")),
        }
    }
}

impl Field for u32 {
    const WHOLE: bool = true;

    fn to_value(&self, _: &str) -> Value {
        Value::Number(f64::from(*self))
    }

    fn from_value(value: &Value, unit: &str) -> Result<Self, String> {
        let number = f64::from_value(value, unit)?;
        if number.fract() != 0.0 {
            return Err(format!("must be a whole number, not {number}"));
        }
        Ok(number as Self)
    }
}

macro_rules! quantity_fields {
    ($($quantity:ident),*) => {$(
        impl Field for $quantity {
            fn to_value(&self, unit: &str) -> Value {
                self.0.to_value(unit)
            }

            fn from_value(value: &Value, unit: &str) -> Result<Self, String> {
                f64::from_value(value, unit).map(Self)
            }
        }
    )*};
}

quantity_fields!(Bytes, Cycles, GigabytesPerSecond, Megahertz, Nanoseconds);
