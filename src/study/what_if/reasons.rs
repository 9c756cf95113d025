//! Why a kernel's time changes on other hardware.

use super::ChangedRow;
use crate::device::Device;
use crate::prediction::{Prediction, Unit};
use crate::study::cause::{Cause, Difference, Kind, Outcome, Reason};

/// A cause is named if its measure changes by this factor.
const NOTABLE: f64 = 1.15;

impl ChangedRow {
    /// What becomes of its limit, and then each cause that slows or speeds it. Empty if nothing changes.
    pub fn reasons(&self) -> Vec<Reason> {
        let (from, to) = (&*self.job.device, &*self.changed.device);
        let answers = self.before.as_ref().zip(self.after.as_ref());
        let Some((before, after)) = answers.filter(|(old, new)| from != to || old.time != new.time)
        else {
            return Vec::new();
        };
        let [old, new] = [(before, from), (after, to)]
            .map(|(prediction, device)| Outcome { prediction, device }.readings());
        let limits = [before.bound, after.bound];
        // The work stays the same, and memory's efficiency is a part of the limit's rate.
        let is_told = |found: &Difference| {
            found.growth >= NOTABLE
                && found.cause.kind() != Kind::Work
                && found.cause != Cause::DramEfficiency
        };
        let losses = new
            .excesses(&old, limits)
            .filter(is_told)
            .map(Difference::as_loss);
        let gains = old
            .excesses(&new, limits)
            .filter(is_told)
            .map(Difference::as_gain);
        let limit = limit((before, from), (after, to)).map(|text| Reason {
            cause: "limit",
            text,
        });
        limit.into_iter().chain(losses).chain(gains).collect()
    }
}

/// What becomes of the limit that it had.
fn limit(
    (before, from): (&Prediction, &Device),
    (after, to): (&Prediction, &Device),
) -> Option<String> {
    let resident = |answer: &Prediction, device: &Device| {
        let slots = f64::from(answer.occupancy.waves_per_cu * device.chip.cus);
        slots.min(answer.activity.waves)
    };
    match before.bound {
        Unit::Launch => return Some("most of its time was the fixed cost of a launch".to_owned()),
        Unit::Latency => {
            let more = resident(after, to) / resident(before, from);
            return Some(format!(
                "it was waiting on latency, and {more:.2}× the waves now wait at once"
            ));
        }
        _ => {}
    }
    let held = |answer: &Prediction| Some(answer.time * answer.utilisation.of_pipe(before.bound)?);
    let gain = Some(held(before)? / held(after)?).filter(|gain| gain.is_normal())?;
    Some(format!(
        "its old limit ({}) now allows {gain:.2}× the speed",
        before.bound.long_name()
    ))
}
