//! How far a prediction can be trusted: the range that should hold four measurements in five.

use crate::device::{Device, Evidence};
use crate::units::Nanoseconds;
use serde::Serialize;

/// The share of measurements that an interval should hold.
pub(crate) const COVERAGE: f64 = 0.8;

/// No interval is narrower than the spread between runs of one program.
pub(crate) const REPEAT_FACTOR: f64 = 1.01;

/// The factor where no errors have been measured.
const ASSUMED_FACTOR: f64 = 1.5;

/// A partial profile's interval over a full one's, on a log scale: at least, and where unmeasured.
const LEAST_PARTIAL_WIDTH: f64 = 1.25;
const ASSUMED_PARTIAL_WIDTH: f64 = 2.0;

/// An 80% interval for the time of a launch.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// Its lower end.
    #[serde(rename = "low_ns")]
    pub low: Nanoseconds,
    /// Its upper end.
    #[serde(rename = "high_ns")]
    pub high: Nanoseconds,
    /// The released name of [`Self::basis`].
    #[doc(hidden)]
    #[serde(rename = "interval")]
    pub footing: IntervalBasis,
}

/// What the width of an [`Interval`] rests on, from the firmest down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum IntervalBasis {
    /// Errors on this device, for kernels and programs that were left out of its fit.
    CrossValidated,
    /// Such errors on another card of the same architecture.
    Borrowed,
    /// Such errors, but this answer goes beyond the recordings, so the real error may be larger.
    Extrapolated,
    /// No errors have been measured: the width is a guess.
    Assumed,
}

impl Interval {
    /// What its width rests on.
    pub fn basis(&self) -> IntervalBasis {
        self.footing
    }

    pub(crate) fn around(time: Nanoseconds, factor: f64, basis: IntervalBasis) -> Self {
        Self {
            low: time / factor,
            high: time * factor,
            footing: basis,
        }
    }
}

impl Device {
    /// The factor within which 80% of measurements lie of their predictions.
    pub(crate) fn interval_factor(&self, evidence: Evidence) -> (f64, IntervalBasis) {
        let measured = self.record.interval.get(&evidence).map(|spread| {
            let basis = match spread.device == self.name() {
                true => IntervalBasis::CrossValidated,
                false => IntervalBasis::Borrowed,
            };
            (spread.factor, basis)
        });
        if evidence != Evidence::PartialProfile {
            return measured.unwrap_or((ASSUMED_FACTOR, IntervalBasis::Assumed));
        }
        let (full, _) = self.interval_factor(Evidence::Profile);
        match measured {
            Some((factor, basis)) => (factor.max(full.powf(LEAST_PARTIAL_WIDTH)), basis),
            None => (full.powf(ASSUMED_PARTIAL_WIDTH), IntervalBasis::Assumed),
        }
    }
}
