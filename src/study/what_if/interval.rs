//! The interval of a what-if.
//!
//! The answer is a measured time scaled by a ratio of two predictions, so most of the model's error
//! cancels. What is left is the share of the time that the model may have put down to the wrong
//! unit: the width of its own interval, or its miss on this very dispatch if that is larger. The ends of
//! the interval give that share the least and the most that any unit gains from the change.
//!
//! The units' gains have errors of their own. Those of successive steps are taken as independent, so
//! they grow with the root of the change's size on a logarithmic scale.

use super::run::Speedup;
use crate::device::Device;
use crate::input::Job;
use crate::prediction::{Interval, IntervalBasis, Prediction, REPEAT_FACTOR, Unit};
use crate::units::Nanoseconds;

/// That error where a unit's rate changes by the factor e. With it, intervals hold 80% of the recorded runs
/// with fewer compute units or faster memory, as `tests/e2e/scaling.rs` checks.
const ERROR_OF_GAIN: f64 = 0.125;

/// The factor between a measured time and the model's.
pub(super) fn miss(baseline: Nanoseconds, before: &Prediction) -> f64 {
    (baseline / before.time).max(before.time / baseline)
}

pub(super) fn given_baseline(
    job: &Job,
    baseline: Nanoseconds,
    before: &Prediction,
    (after, target): (&Prediction, &Device),
    Speedup {
        likely: speedup,
        most,
    }: Speedup,
) -> Interval {
    let own = job.interval(before);
    let factor = (own.high / before.time).max(before.time / own.low);
    let uncertain = 1.0 - factor.max(miss(baseline, before)).recip();
    let gain = |&unit: &Unit| {
        let shares = before.utilisation.of_pipe(unit)? / after.utilisation.of_pipe(unit)?;
        Some(shares * (before.time / after.time)).filter(|gain| gain.is_normal())
    };
    let unseen_arithmetic = (before.activity.instructions.is_none())
        .then(|| arithmetic_rate(target) / arithmetic_rate(&job.device));
    let gains = Unit::RATED
        .iter()
        .filter_map(gain)
        .chain(unseen_arithmetic)
        .chain([1.0, speedup]);
    let time_with = |gain: f64| baseline * ((1.0 - uncertain) / speedup + uncertain / gain);
    let [least, best] = [f64::min, f64::max].map(|end| gains.clone().fold(1.0, end));
    let of_gains = ERROR_OF_GAIN * best.max(least.recip()).ln().sqrt();
    let predicted = baseline / speedup;
    let reach =
        |gain: f64| (time_with(gain) / predicted).ln().hypot(of_gains).exp() * REPEAT_FACTOR;
    let mut interval = Interval {
        low: predicted / reach(best),
        high: predicted * reach(least),
        basis: own.basis().max(IntervalBasis::Extrapolated),
    };
    if target.arch() != job.device.arch() {
        // Errors on two architectures do not cancel.
        let own = after.interval_around(predicted, target);
        interval.low = interval.low.min(own.low);
        interval.high = interval.high.max(own.high);
        interval.basis = interval.basis().max(own.basis());
    }
    interval.low = interval.low.max(baseline / most);
    interval
}

pub(super) fn arithmetic_rate(device: &Device) -> f64 {
    f64::from(device.chip.cus * device.cu.simds) * device.chip.clock.0
}
