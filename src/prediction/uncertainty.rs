//! A reason why a time may be further off than the recorded errors say.

use super::Cause;
use serde::Serialize;
use std::cmp::Ordering;

/// Something that an answer rests on and no calibration covers, and how far it can move the time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Uncertainty {
    /// The mechanism or assumption, such as `partial writes`.
    pub cause: &'static str,
    /// The least that it may make of the time, as a factor of at most 1.
    pub low: f64,
    /// The most, as a factor of at least 1.
    pub high: f64,
    /// What `cause` names.
    #[serde(skip)]
    pub(crate) kind: Cause,
}

impl Uncertainty {
    pub(crate) fn new(kind: Cause, low: f64, high: f64) -> Self {
        Self {
            cause: kind.name(),
            low,
            high,
            kind,
        }
    }

    /// The larger of its two factors, whichever way it goes.
    pub fn factor(&self) -> f64 {
        self.high.max(self.low.recip())
    }

    pub(crate) fn largest_first(&self, other: &Self) -> Ordering {
        other.factor().total_cmp(&self.factor())
    }

    /// How far some independent uncertainties reach together, down and up, on a log scale.
    pub(crate) fn reach(uncertainties: &[Self]) -> [f64; 2] {
        (uncertainties.iter()).fold([0.0_f64; 2], |[down, up], uncertainty| {
            [
                down.hypot(uncertainty.low.ln()),
                up.hypot(uncertainty.high.ln()),
            ]
        })
    }
}
