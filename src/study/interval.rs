//! How far a prediction can be trusted: the range that should hold four measurements in five.

use super::{Basis, Job};
use crate::device::{Device, Evidence};
use crate::model::Prediction;
use crate::units::Nanoseconds;
use serde::Serialize;
use std::fmt;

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
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// Its lower end.
    pub low: Nanoseconds,
    /// Its upper end.
    pub high: Nanoseconds,
    /// What its width rests on.
    pub footing: Footing,
}

/// What the width of an [`Interval`] rests on, from the firmest down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Footing {
    /// Errors on this device, for kernels and programs that were left out of its fit.
    CrossValidated,
    /// Such errors on another card of the same architecture.
    Borrowed,
    /// Such errors, but this answer goes beyond the recordings, so the real error may be larger.
    Extrapolated,
    /// No errors have been measured: the width is a guess.
    Assumed,
}

impl fmt::Display for Footing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::CrossValidated => "cross-validated",
            Self::Borrowed => "borrowed",
            Self::Extrapolated => "extrapolated",
            Self::Assumed => "assumed",
        })
    }
}

impl Interval {
    pub(crate) fn around(time: Nanoseconds, factor: f64, footing: Footing) -> Self {
        Self {
            low: time / factor,
            high: time * factor,
            footing,
        }
    }
}

impl Device {
    /// The factor within which 80% of measurements lie of their predictions.
    pub(crate) fn interval_factor(&self, evidence: Evidence) -> (f64, Footing) {
        let measured = self.record.interval.get(&evidence).map(|spread| {
            let footing = match spread.device == self.name() {
                true => Footing::CrossValidated,
                false => Footing::Borrowed,
            };
            (spread.factor, footing)
        });
        if evidence != Evidence::PartialProfile {
            return measured.unwrap_or((ASSUMED_FACTOR, Footing::Assumed));
        }
        let (full, _) = self.interval_factor(Evidence::Profile);
        match measured {
            Some((factor, footing)) => (factor.max(full.powf(LEAST_PARTIAL_WIDTH)), footing),
            None => (full.powf(ASSUMED_PARTIAL_WIDTH), Footing::Assumed),
        }
    }
}

impl Job {
    /// The 80% interval around a prediction of this job.
    pub fn interval(&self, prediction: &Prediction) -> Interval {
        let (factor, mut footing) = self.device.interval_factor(self.evidence(prediction));
        if !prediction.unvalidated.is_empty() {
            footing = footing.max(Footing::Extrapolated);
        }
        Interval::around(prediction.time, factor, footing)
    }

    pub(crate) fn evidence(&self, prediction: &Prediction) -> Evidence {
        let known = &prediction.activity;
        let knows_l1 = known.l1.is_some() || self.device.l1.size.0 == 0.0;
        match self.basis() {
            _ if prediction.simulation.is_some() => Evidence::Simulation,
            Basis::Kernel => Evidence::Description,
            _ if known.instructions.is_some() && known.dram.is_some() && knows_l1 => {
                Evidence::Profile
            }
            _ => Evidence::PartialProfile,
        }
    }

    /// Whether the calibration of the job's device had this measurement among its inputs.
    pub fn is_seen_by_fit(&self) -> bool {
        (self.fingerprint()).is_some_and(|print| self.device.record.seen.contains(&print))
    }

    /// Tells a measurement from others by its time and launch, whatever its file or kernel is
    /// called. Device files store these, so the hash (32-bit FNV-1a) can never change.
    pub(crate) fn fingerprint(&self) -> Option<u32> {
        let (time, shape) = (self.measured?.0.round() as u64, self.shape());
        let facts = [time, shape.grid?, shape.workgroup?.into()];
        let bytes = facts.into_iter().flat_map(u64::to_le_bytes);
        Some(bytes.fold(0x811c_9dc5, |hash: u32, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Description;

    fn card(record: &str) -> Device {
        let text = format!("format = 1\nextends = \"mi300x\"\n[calibration]\n{record}");
        Device::parse("card.toml", &text).unwrap()
    }

    #[test]
    fn a_width_says_where_it_comes_from() {
        let device = card(
            "interval.profile = { factor = 1.25, groups = 9, device = \"card\" }\n\
             interval.description = { factor = 1.1, groups = 9, device = \"other\" }",
        );
        assert_eq!(
            Evidence::ALL.map(|evidence| device.interval_factor(evidence)),
            [
                (1.1, Footing::Borrowed),
                (1.25, Footing::CrossValidated),
                (1.5625, Footing::Assumed),
                (ASSUMED_FACTOR, Footing::Assumed)
            ]
        );
        let unmeasured = card("").interval_factor(Evidence::Profile);
        assert_eq!(unmeasured, (ASSUMED_FACTOR, Footing::Assumed));
    }

    #[test]
    fn a_partial_profile_is_always_less_sure_than_a_full_one() {
        let device = card(
            "interval.profile = { factor = 1.2, groups = 9, device = \"card\" }\n\
             interval.partial_profile = { factor = 1.05, groups = 9, device = \"card\" }",
        );
        assert!(device.interval_factor(Evidence::PartialProfile).0 > 1.25);
    }

    #[test]
    fn a_stored_fingerprint_still_finds_its_measurement() {
        let copy = crate::study::Kernel::from(Description::shipped("copy").unwrap());
        let mut job = Job::new(copy.with("n", 1024), card("seen = \"fb1535db\""));
        assert!(!job.is_seen_by_fit());
        job.measured = Some(Nanoseconds(5000.0));
        assert!(job.is_seen_by_fit());
        job.measured = Some(Nanoseconds(5001.0));
        assert!(!job.is_seen_by_fit());
    }
}
