//! What to tell the user of an answer: its doubts, what is unvalidated, and its warnings.

use super::{Doubt, Prediction, unrecorded};
use crate::device::Device;
use crate::work::{Demand, Origin};

/// A doubt that moves the time by less than this factor is left out.
const NOTICEABLE: f64 = 1.01;

impl Prediction {
    /// The answer, with what its time rests on that no calibration covers.
    pub(crate) fn with_doubts(mut self, demand: &Demand, device: &Device) -> Self {
        let of_device = [
            (!device.is_calibrated(), "an uncalibrated device"),
            (device.is_overridden(), "changed device parameters"),
        ];
        let labels = of_device.into_iter();
        (self.unvalidated).extend(labels.filter_map(|(holds, label)| holds.then_some(label)));
        for doubt in unrecorded::doubts(&self, demand, device) {
            self.doubt(doubt, device);
        }
        self
    }

    /// Adds a doubt, and calls it unvalidated if it outweighs the device's recorded errors.
    pub(crate) fn doubt(&mut self, doubt: Doubt, device: &Device) {
        if doubt.factor() <= NOTICEABLE {
            return;
        }
        if doubt.factor() > self.recorded_factor(device).0 {
            self.unvalidated.push(doubt.cause);
        }
        self.doubts.push(doubt);
        self.doubts.sort_by(Doubt::largest_first);
    }
}

/// The warning that every answer for a device without fitted values carries.
pub(crate) fn uncalibrated(device: &Device) -> Option<String> {
    (!device.is_calibrated()).then(|| {
        format!(
            "{} is not calibrated, so its times and intervals are guesses; `wavecast calibrate` \
             fits it to yours",
            device.name()
        )
    })
}

/// What the user should know of a launch, a sentence each.
pub(crate) fn warnings(demand: &Demand, device: &Device) -> Vec<String> {
    const GIB: f64 = (1u64 << 30) as f64;
    let mut warnings = demand.warnings.clone();
    if let Origin::Streams { locality, .. } = &demand.origin
        && locality.extent > device.dram.size
    {
        warnings.push(format!(
            "the arrays are larger than the {} GiB of the {}",
            device.dram.size.0 / GIB,
            device.name()
        ));
    }
    warnings.extend(uncalibrated(device));
    warnings
}
