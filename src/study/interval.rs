//! The interval of a job's prediction, and whether the device's calibration has seen the job.

use crate::device::Device;
use crate::input::{Job, Kernel};
use crate::prediction::{Interval, Prediction};

impl Job {
    /// The 80% interval around a prediction of this job.
    pub fn interval(&self, prediction: &Prediction) -> Interval {
        prediction.interval_around(prediction.time, &self.device)
    }

    /// Whether the calibration of the job's device had this measurement among its inputs.
    pub fn is_seen_by_fit(&self) -> bool {
        self.is_seen_by(&self.device)
    }

    pub(super) fn is_seen_by(&self, device: &Device) -> bool {
        (self.fingerprint()).is_some_and(|print| device.record.seen.contains(&print))
    }

    /// Tells a measurement from others by its time and launch, whatever its file or kernel is
    /// called. Device files store these, so the hash (32-bit FNV-1a) can never change.
    pub(crate) fn fingerprint(&self) -> Option<u32> {
        let time = self.measured?.0.round() as u64;
        let facts = match self.kernel.as_ref().and_then(Kernel::operator) {
            // Its launch is the model's guess, which may change.
            Some(operator) => [time, operator.ok()?.side(), 0],
            None => {
                let shape = self.shape();
                [time, shape.grid?, shape.workgroup?.into()]
            }
        };
        let bytes = facts.into_iter().flat_map(u64::to_le_bytes);
        Some(bytes.fold(0x811c_9dc5, |hash: u32, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Evidence;
    use crate::kernel::Description;
    use crate::prediction::IntervalBasis;
    use crate::units::Nanoseconds;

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
            Evidence::ALL.map(|evidence| device.interval_factor(evidence))[..4],
            [
                (1.1, IntervalBasis::Borrowed),
                (1.25, IntervalBasis::CrossValidated),
                (1.5625, IntervalBasis::Assumed),
                (1.1, IntervalBasis::Borrowed)
            ]
        );
        let unmeasured = card("").interval_factor(Evidence::Profile);
        assert_eq!(unmeasured, (1.5, IntervalBasis::Assumed));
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
        let copy = crate::input::Kernel::from(Description::shipped("copy").unwrap());
        let mut job = Job::new(copy.with("n", 1024), card("seen = \"fb1535db\""));
        assert!(!job.is_seen_by_fit());
        job.measured = Some(Nanoseconds(5000.0));
        assert!(job.is_seen_by_fit());
        job.measured = Some(Nanoseconds(5001.0));
        assert!(!job.is_seen_by_fit());
    }
}
