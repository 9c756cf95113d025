//! Times and energies before and after a change, for one dispatch or for many.

use super::interval::given_baseline;
use super::run::{Recorded, Speedup};
use crate::device::Device;
use crate::input::Job;
use crate::prediction::{Interval, Prediction};
use crate::statistics::geometric_mean;
use crate::units::{Joules, Nanoseconds};

/// The time of a dispatch, or of several together, before and after.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Times {
    /// The recorded time, or the model's where there is none.
    pub baseline: Nanoseconds,
    /// The time after the change.
    pub predicted: Nanoseconds,
    /// How sure that is.
    pub interval: Interval,
    /// The energy before and after: the model's power over those times.
    pub energy: Option<[Joules; 2]>,
    /// How sure the time would be if the baseline were exact.
    given_baseline: Interval,
}

impl Times {
    pub(super) fn of(
        dispatch: Recorded<'_>,
        before: &Prediction,
        (after, target): (&Prediction, &Device),
        speedup: Speedup,
    ) -> Self {
        let baseline = dispatch.baseline(before.time);
        let predicted = baseline / speedup.likely;
        let (job, afresh) = (dispatch.job, after.interval_around(predicted, target));
        let given_baseline = match job.is_foreign {
            true => afresh,
            false => given_baseline(job, baseline, before, (after, target), speedup),
        };
        Self {
            baseline,
            predicted,
            interval: job.measured.map_or(afresh, |_| given_baseline),
            energy: (before.power.zip(after.power).filter(|_| !job.is_foreign))
                .map(|(old, new)| [old * baseline, new * predicted]),
            given_baseline,
        }
    }

    /// The baseline over the prediction.
    pub fn speedup(&self) -> f64 {
        self.baseline / self.predicted
    }

    /// The ends of the speed-up's 80% interval.
    pub fn speedup_range(&self) -> [f64; 2] {
        [self.given_baseline.high, self.given_baseline.low].map(|end| self.baseline / end)
    }

    /// Those of a launch, as often as its run makes it.
    pub(super) fn in_all(self, job: &Job) -> Self {
        let calls = job.calls() as f64;
        let scaled = |own: Interval| Interval {
            low: own.low * calls,
            high: own.high * calls,
            ..own
        };
        Self {
            baseline: self.baseline * calls,
            predicted: self.predicted * calls,
            interval: scaled(self.interval),
            energy: self.energy.map(|both| both.map(|own| own * calls)),
            given_baseline: scaled(self.given_baseline),
        }
    }

    /// One run's errors go the same way, so the ends of intervals add up.
    pub(super) fn sum(times: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let both = |a: Interval, b: Interval| Interval {
            low: a.low + b.low,
            high: a.high + b.high,
            basis: a.basis().max(b.basis()),
        };
        times.flatten().reduce(|a, b| Self {
            baseline: a.baseline + b.baseline,
            predicted: a.predicted + b.predicted,
            interval: both(a.interval, b.interval),
            energy: (a.energy.zip(b.energy)).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]),
            given_baseline: both(a.given_baseline, b.given_baseline),
        })
    }

    /// The weighted geometric mean, whose speed-up is that mean of theirs.
    pub(super) fn mean(weighted: impl Iterator<Item = (Self, f64)> + Clone) -> Option<Self> {
        let mean = |figure: &dyn Fn(Self) -> Option<f64>| {
            let each = weighted
                .clone()
                .map(|(own, weight)| Some((figure(own)?, weight)));
            geometric_mean(each.collect::<Option<Vec<_>>>()?)
        };
        let energy = |side: usize| mean(&|own| Some(own.energy?[side].0)).map(Joules);
        let interval = |of: fn(Self) -> Interval| {
            Interval::mean(weighted.clone().map(|(own, weight)| (of(own), weight)))
        };
        Some(Self {
            baseline: Nanoseconds(mean(&|own| Some(own.baseline.0))?),
            predicted: Nanoseconds(mean(&|own| Some(own.predicted.0))?),
            interval: interval(|own| own.interval)?,
            energy: energy(0).zip(energy(1)).map(Into::into),
            given_baseline: interval(|own| own.given_baseline)?,
        })
    }
}
