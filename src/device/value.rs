//! A parameter's value, as users write it and as a device stores it.

use crate::units::{Bytes, Cycles, GigabytesPerSecond, Megahertz, Nanoseconds, Picojoules, Watts};
use derive_more::Display;
use serde::Serialize;

/// A parameter's value, in the unit that its key names.
#[derive(Debug, Clone, PartialEq, Serialize, Display)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A quantity or a count.
    Number(f64),
    /// A policy or a hash.
    Word(String),
}

/// A new value for a parameter. It prints as [`Device::set`](super::Device::set) takes it.
#[derive(Debug, Clone, PartialEq, Display)]
#[non_exhaustive]
pub enum Override {
    /// This value, in the unit that the key names.
    To(Value),
    /// The present value times this factor.
    #[display("{_0}x")]
    Times(f64),
}

impl<T: Into<f64>> From<T> for Override {
    fn from(number: T) -> Self {
        Self::To(Value::Number(number.into()))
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

quantity_fields!(
    Bytes,
    Cycles,
    GigabytesPerSecond,
    Megahertz,
    Nanoseconds,
    Picojoules,
    Watts
);
