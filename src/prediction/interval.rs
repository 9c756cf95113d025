//! How far a prediction can be trusted: the range that should hold four measurements in five.

use super::{Cause, Prediction, Uncertainty};
use crate::device::{Device, Evidence, factor_at};
use crate::hardware::peak::least_time;
use crate::statistics::geometric_mean;
use crate::units::Nanoseconds;
use crate::work::{Family, LibraryCall};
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

/// Uncertainties up to this share of the recorded errors leave an interval cross-validated: they widen it
/// by an eighth at most.
const MINOR_UNCERTAINTY: f64 = 0.5;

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
    #[serde(rename = "interval")]
    pub(crate) basis: IntervalBasis,
}

/// What the width of an [`Interval`] rests on, from the firmest down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum IntervalBasis {
    /// Errors on this device, for kernels and programs that were left out of its fit.
    CrossValidated,
    /// Such errors on another card of the same architecture, or with the other engine.
    Borrowed,
    /// Such errors, but this answer goes beyond the recordings, so part of the width is a judgement.
    Extrapolated,
    /// No errors have been measured: the width is a guess.
    Assumed,
}

impl Interval {
    /// What its width rests on.
    pub fn basis(&self) -> IntervalBasis {
        self.basis
    }

    /// The weighted geometric mean of some. Their errors are taken to go the same way.
    pub(crate) fn mean(all: impl Iterator<Item = (Self, f64)> + Clone) -> Option<Self> {
        let mean = |end: fn(Self) -> Nanoseconds| {
            geometric_mean(all.clone().map(|(own, weight)| (end(own).0, weight))).map(Nanoseconds)
        };
        Some(Self {
            low: mean(|own| own.low)?,
            high: mean(|own| own.high)?,
            basis: all.clone().map(|(own, _)| own.basis).max()?,
        })
    }
}

impl Prediction {
    /// What it is made from.
    pub(crate) fn evidence(&self, device: &Device) -> Evidence {
        let known = &self.activity;
        let knows_l1 = known.l1.is_some() || device.l1.size.0 == 0.0;
        if self.simulation.is_some() {
            Evidence::Simulation
        } else if let Some(call) = &self.library {
            call.family.into()
        } else if known.useful.is_some() {
            Evidence::Description
        } else if known.instructions.is_some() && known.dram.is_some() && knows_l1 {
            Evidence::Profile
        } else {
            Evidence::PartialProfile
        }
    }

    /// The factor of the device's held-out errors, for a kernel as like the recorded ones as this.
    pub(crate) fn recorded_factor(&self, device: &Device) -> (f64, IntervalBasis) {
        let evidence = self.evidence(device);
        let (far, basis) = device.interval_factor(evidence);
        let spread = |evidence| device.record.interval.get(&evidence);
        let near = match evidence {
            Evidence::Simulation => spread(evidence).or(spread(Evidence::Description)),
            _ => spread(evidence),
        };
        let near = near.and_then(|spread| spread.near);
        let distance = near.map_or(1.0, |_| device.record.novelty(&self.activity));
        (factor_at(distance, near, far), basis)
    }

    /// Its interval, around its own time or one that is scaled from it. The recorded errors and
    /// the uncertainties are taken as independent, so their logarithms add in squares.
    pub(crate) fn interval_around(&self, time: Nanoseconds, device: &Device) -> Interval {
        let (factor, mut basis) = self.recorded_factor(device);
        let reach = Uncertainty::reach(&self.uncertainties);
        let is_uncertain = reach
            .iter()
            .any(|&reach| reach > MINOR_UNCERTAINTY * factor.ln());
        if is_uncertain || !self.unvalidated.is_empty() {
            basis = basis.max(IntervalBasis::Extrapolated);
        }
        let [down, up] = reach.map(|reach| match reach {
            0.0 => factor,
            _ => reach.hypot(factor.ln()).exp(),
        });
        Interval {
            low: time * down.recip().max(self.share_at_peak(device)),
            high: time * up,
            basis,
        }
    }
}

impl Prediction {
    /// The share of its time that its work takes at the card's peak rates, even on the lightest data.
    pub(crate) fn share_at_peak(&self, device: &Device) -> f64 {
        let known = &self.activity;
        let moved = known.dram.unwrap_or_default().total() * (1.0 - known.cached.unwrap_or(0.0));
        let least = least_time(known.instructions.as_deref(), moved, device);
        let guess = self
            .uncertainties
            .iter()
            .find(|own| own.kind == Cause::AssumedData);
        (least / self.time).min(1.0) * guess.map_or(1.0, |own| own.low)
    }
}

impl Device {
    /// Why its recordings do not show the errors on an operator, if so.
    pub(crate) fn doubt_about(&self, call: &LibraryCall) -> Option<Cause> {
        let recorded = self.record.interval.get(&call.family.into());
        let has_type = recorded.is_some_and(|own| own.types.iter().any(|own| own == call.element));
        match call.family {
            Family::Unknown => Some(Cause::UnknownOperator),
            family => (family == Family::Other || !has_type).then_some(Cause::UnrecordedOperator),
        }
    }

    pub(crate) fn has_errors_of(&self, evidence: Evidence) -> bool {
        self.record.interval.contains_key(&evidence)
    }

    /// The factor within which 80% of measurements lie of their predictions.
    pub(crate) fn interval_factor(&self, evidence: Evidence) -> (f64, IntervalBasis) {
        let measured = self.record.interval.get(&evidence).map(|spread| {
            let basis = match spread.device == self.name() {
                true => IntervalBasis::CrossValidated,
                false => IntervalBasis::Borrowed,
            };
            (spread.factor, basis)
        });
        if evidence == Evidence::Simulation && measured.is_none() {
            // The engines share their fitted values, and the gap between them is an uncertainty.
            let (factor, basis) = self.interval_factor(Evidence::Description);
            return (factor, basis.max(IntervalBasis::Borrowed));
        }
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
