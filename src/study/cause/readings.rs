//! What the measures read for one launch or for many, and which of them explains a difference.

use super::measures::{MEASURES, Measure, Outcome};
use super::{Cause, Difference, Kind};
use crate::prediction::{PerUnit, Unit};
use crate::study::sum::Sum;
use crate::units::Nanoseconds;
use std::ops::AddAssign;

/// A measure must grow by this factor to be a cause.
const LEAST_GROWTH: f64 = 1.02;
/// And it must account for this share of the slowdown, on a logarithmic scale.
const LEAST_SHARE: f64 = 1.0 / 3.0;

/// Growths within this share of each other, on that scale, are alike.
const ALIKE: f64 = 0.85;

impl Outcome<'_> {
    fn useful(self) -> f64 {
        (self.prediction.useful_bytes()).map_or(1.0, |bytes| bytes.0.max(1.0))
    }

    /// Time per useful byte, so that more work is not taken for a cliff.
    pub fn cost(self) -> f64 {
        self.prediction.time.0 / self.useful()
    }

    pub fn readings(self) -> Readings {
        self.readings_per(1.0)
    }

    fn readings_per(self, work: f64) -> Readings {
        let read = |at: usize| {
            let value = (MEASURES[at].of)(self).filter(|value| value.is_finite())?;
            Some(if MEASURES[at].adds_up {
                value / work
            } else {
                value
            })
        };
        Readings {
            time: self.prediction.time / work,
            bound: self.prediction.bound,
            values: std::array::from_fn(read),
        }
    }

    /// The factor by which conflicts stretch the limiting unit's time.
    pub fn conflicts(self) -> f64 {
        let conflicts = MEASURES.iter().filter(|measure| {
            measure.cause.kind() == Kind::Conflict && measure.units.contains(&self.prediction.bound)
        });
        conflicts
            .filter_map(|measure| (measure.of)(self))
            .fold(1.0, f64::max)
    }

    /// The mechanism by which this costs more than `faster`, for each useful byte.
    pub fn cause_against(self, faster: Self) -> Cause {
        let [slower, faster] = [self, faster].map(|own| own.readings_per(own.useful()));
        let cause = slower.against(&faster).map(|found| found.cause);
        (cause.filter(|cause| cause.kind() != Kind::Work)).unwrap_or(Cause::Other)
    }
}

/// What the measures read, for a launch or for all of a kernel's.
pub(in crate::study) struct Readings {
    time: Nanoseconds,
    bound: Unit,
    values: [Option<f64>; MEASURES.len()],
}

impl Readings {
    /// The measures that can hold up one of some units and are greater than `other`'s.
    pub fn excesses<const N: usize>(
        &self,
        other: &Self,
        units: [Unit; N],
    ) -> impl Iterator<Item = Difference> + Clone {
        let excess = move |(at, measure): (usize, &Measure)| {
            let own = self.values[at].filter(|&own| own > measure.absent)?;
            let (cause, growth) = (measure.cause, own / other.values[at]?);
            let holds_up = units.iter().any(|unit| measure.units.contains(unit));
            (holds_up && growth >= LEAST_GROWTH).then_some(Difference { cause, growth })
        };
        let mut all = Vec::from_iter(MEASURES.iter().enumerate().filter_map(excess));
        // Of neighbours that read the same, the later says more.
        all.dedup_by(|later, earlier| {
            let is_same = later.growth == earlier.growth || later.cause == earlier.cause;
            if is_same {
                *earlier = *later;
            }
            is_same
        });
        all.into_iter()
    }

    /// Why this takes longer than `faster`; `None` if nothing that holds it up has grown enough.
    pub fn against(&self, faster: &Self) -> Option<Difference> {
        let loss = self.time / faster.time;
        let grown = (self.excesses(faster, [self.bound])).filter(|found| found.explains(loss));
        // Spills raise the traffic at every level, so they are the cause of what else has grown.
        let spills = grown.clone().find(|found| found.cause == Cause::Spills);
        let most = grown.clone().map(|found| found.growth).fold(1.0, f64::max);
        spills.or_else(|| {
            grown
                .filter(|found| found.growth >= most.powf(ALIKE))
                .last()
        })
    }
}

impl Difference {
    pub fn explains(self, loss: f64) -> bool {
        self.growth >= loss.powf(LEAST_SHARE).max(LEAST_GROWTH)
    }
}

/// The readings of some launches. Amounts add up, and a ratio counts for as long as its launch takes.
#[derive(Debug, Clone)]
pub(in crate::study) struct SummedReadings {
    time: Sum,
    /// The time of the launches that each unit limits.
    limited: PerUnit<Sum>,
    /// Each measure's sum, and the time of the launches that have it.
    values: [[Sum; 2]; MEASURES.len()],
}

impl Default for SummedReadings {
    fn default() -> Self {
        Self {
            time: Sum::default(),
            limited: PerUnit::default(),
            values: [[Sum::default(); 2]; MEASURES.len()],
        }
    }
}

fn limits() -> impl Iterator<Item = Unit> {
    (Unit::RATED.iter().copied()).chain([Unit::Launch, Unit::Latency])
}

impl SummedReadings {
    pub fn of(
        Readings {
            time,
            bound,
            values,
        }: Readings,
        launches: f64,
    ) -> Self {
        let mut sum = Self {
            time: (time.0 * launches).into(),
            ..Self::default()
        };
        sum.limited[bound] = sum.time;
        for (at, value) in values.into_iter().enumerate() {
            if let Some(value) = value {
                let weight = if MEASURES[at].adds_up { 1.0 } else { time.0 };
                sum.values[at] = [(value * weight * launches).into(), sum.time];
            }
        }
        sum
    }

    /// The readings of one of so many like runs.
    pub fn finish(&self, runs: f64) -> Option<Readings> {
        let value = |at: usize| {
            let [sum, time] = self.values[at];
            match MEASURES[at].adds_up {
                true => (time == self.time).then(|| sum.value() / runs),
                false => (time > Sum::default()).then(|| sum.value() / time.value()),
            }
        };
        Some(Readings {
            time: Nanoseconds(self.time.value() / runs),
            bound: limits().max_by_key(|&unit| self.limited[unit])?,
            values: std::array::from_fn(value),
        })
    }
}

impl AddAssign for SummedReadings {
    fn add_assign(&mut self, more: Self) {
        self.time += more.time;
        limits().for_each(|unit| self.limited[unit] += more.limited[unit]);
        for (own, more) in
            (self.values.as_flattened_mut().iter_mut()).zip(more.values.as_flattened())
        {
            *own += *more;
        }
    }
}
