//! Why a kernel's time changes on another card.

use super::ChangedRow;
use crate::device::Device;
use crate::prediction::{Prediction, Unit};
use crate::study::difference::Reason;

/// A cause is named if it changes something by this factor.
const NOTABLE: f64 = 1.15;

impl ChangedRow {
    /// What changes for it on another card, and why. Empty if it stays on its own.
    pub fn reasons(&self) -> Vec<Reason> {
        let (from, to) = (&*self.job.device, &*self.changed.device);
        let is_moved = (from.name(), from.chip.partitions) != (to.name(), to.chip.partitions);
        let answers = self.before.as_ref().zip(self.after.as_ref());
        let Some((before, after)) = answers.filter(|_| is_moved) else {
            return Vec::new();
        };
        let reasons = [
            ("limit", limit((before, from), (after, to))),
            ("small_grid", small_grid(after, to)),
            ("dies", lost_sharing((before, from), (after, to))),
            ("llc", cached(after)),
        ];
        let given = reasons.into_iter();
        Vec::from_iter(given.filter_map(|(cause, text)| Some(Reason { cause, text: text? })))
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

fn small_grid(after: &Prediction, to: &Device) -> Option<String> {
    let (count, cus) = (after.activity.workgroups, f64::from(to.chip.cus));
    let (each, places) = (count / cus, f64::from(after.occupancy.workgroups_per_cu));
    if count < cus {
        Some(format!(
            "its grid is too small: it has workgroups for {count} of the {cus} CUs"
        ))
    } else if each.ceil() > each * NOTABLE {
        Some(format!(
            "its {count} workgroups fall unevenly on {cus} CUs: some run {}, and the mean is {each:.1}",
            each.ceil()
        ))
    } else {
        (places > 2.0 * each).then(|| {
            format!(
                "its grid is small: {count} workgroups fill {:.0}% of the places on {cus} CUs",
                100.0 * each / places
            )
        })
    }
}

fn lost_sharing(
    (before, from): (&Prediction, &Device),
    (after, to): (&Prediction, &Device),
) -> Option<String> {
    let read = after.activity.dram?.read;
    let more = read / (read - after.activity.replicated);
    let dies = to.chip.dies;
    // Counters do not tell a line that was shared from one that the dispatch before left.
    let cause = match before.moved_bytes()? < from.l2.size {
        true => format!("what one L2 kept or shared is lost on {dies} dies"),
        false => format!("sharing is lost between the L2s of {dies} dies"),
    };
    (more >= NOTABLE && more.is_finite())
        .then(|| format!("{cause}, which fetch about {more:.1}× as much"))
}

fn cached(after: &Prediction) -> Option<String> {
    let share = after
        .llc_hit_rate()
        .filter(|share| (1.0 - share) * NOTABLE < 1.0)?;
    Some(format!(
        "the Infinity Cache serves {:.0}% of what leaves the L2s",
        100.0 * share
    ))
}
