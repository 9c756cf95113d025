//! What to tell the user of an answer: its uncertainties, what is unvalidated, and its warnings.

use super::{Prediction, Uncertainty, unrecorded};
use crate::device::Device;
use crate::work::{Demand, Origin};

/// An uncertainty that moves the time by less than this factor is left out.
const NOTICEABLE: f64 = 1.01;

impl Prediction {
    /// The answer, with what its time rests on that no calibration covers.
    pub(crate) fn with_uncertainties(mut self, demand: &Demand, device: &Device) -> Self {
        let of_device = [
            (!device.is_calibrated(), "an uncalibrated device"),
            (device.is_overridden(), "changed device parameters"),
        ];
        let labels = of_device.into_iter();
        (self.unvalidated).extend(labels.filter_map(|(holds, label)| holds.then_some(label)));
        for uncertainty in unrecorded::uncertainties(&self, demand, device) {
            self.widen(uncertainty, device);
        }
        self
    }

    /// Adds an uncertainty, and calls it unvalidated if it outweighs the device's recorded errors.
    pub(crate) fn widen(&mut self, uncertainty: Uncertainty, device: &Device) {
        if uncertainty.factor() <= NOTICEABLE {
            return;
        }
        if uncertainty.factor() > self.recorded_factor(device).0 {
            self.unvalidated.push(uncertainty.cause);
        }
        self.uncertainties.push(uncertainty);
        self.uncertainties.sort_by(Uncertainty::largest_first);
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
    warnings.extend(device.retirements());
    warnings
}
