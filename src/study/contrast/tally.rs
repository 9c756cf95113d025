//! All the launches of one kernel, summed up so that their order does not matter.

use crate::prediction::MAIN_COUNTERS;
use crate::study::Row;
use crate::study::difference::{Readings, SummedReadings};
use crate::study::sum::Sum;
use crate::units::Nanoseconds;
use indexmap::IndexMap;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// The main counters, where every launch has them.
type Counters = [Option<Sum>; MAIN_COUNTERS.len()];

/// Each cause, with the least and the most that it makes of a launch's time.
pub(super) type Unvalidated = BTreeMap<&'static str, [f64; 2]>;

pub(super) fn widen(causes: &mut Unvalidated, more: &Unvalidated) {
    for (cause, &[low, high]) in more {
        let own = causes.entry(cause).or_insert([1.0; 2]);
        *own = [own[0].min(low), own[1].max(high)];
    }
}

pub(super) struct Tally {
    pub longest: Row,
    pub launches: usize,
    /// The recorded times, by grid and workgroup.
    recorded: BTreeMap<(Option<u64>, Option<u32>), Timed>,
    predicted: Timed,
    readings: SummedReadings,
    counters: Counters,
    pub unvalidated: Unvalidated,
}

/// Some launches, those of them that have a time, and its sum.
#[derive(Clone, Copy, Default, derive_more::AddAssign)]
struct Timed {
    launches: usize,
    timed: usize,
    sum: Sum,
}

impl Timed {
    fn of(time: Option<Nanoseconds>) -> Self {
        Self {
            launches: 1,
            timed: time.is_some().into(),
            sum: time.unwrap_or_default().0.into(),
        }
    }
}

impl Row {
    /// The values of [`MAIN_COUNTERS`]: as recorded, or else as predicted.
    pub(crate) fn main_counters(&self) -> [Option<f64>; MAIN_COUNTERS.len()] {
        let recorded = self.job.recorded.as_ref();
        let mut values = MAIN_COUNTERS.map(|name| recorded?.counters.get(name));
        if let Some(answer) = &self.prediction {
            answer.for_each_counter(&self.job.device, &mut |name, value| {
                if let Some(at) = MAIN_COUNTERS.iter().position(|main| *main == name) {
                    values[at].get_or_insert(value);
                }
            });
        }
        values
    }
}

impl Tally {
    pub fn of(row: Row) -> Self {
        let (job, answer) = (&row.job, row.prediction.as_ref());
        let size = job.recorded.as_ref().map(|own| (own.grid, own.workgroup));
        let measured = job.measured.filter(|time| time.0 > 0.0);
        let unvalidated = answer.into_iter().flat_map(|answer| {
            answer.unvalidated.iter().map(|&cause| {
                let known = answer.uncertainties.iter().find(|own| own.cause == cause);
                (cause, known.map_or([1.0; 2], |own| [own.low, own.high]))
            })
        });
        Self {
            launches: 1,
            recorded: [(size.unwrap_or_default(), Timed::of(measured))].into(),
            predicted: Timed::of(row.predicted()),
            readings: answer.map_or_else(SummedReadings::default, |answer| {
                SummedReadings::of((answer, &job.device))
            }),
            counters: row.main_counters().map(|value| value.map(Sum::from)),
            unvalidated: unvalidated.collect(),
            longest: row,
        }
    }

    /// How many runs the launches make up: a table repeats a row to measure it again.
    fn repeats(&self) -> f64 {
        match self.longest.job.is_table_row() {
            true => self.launches as f64,
            false => 1.0,
        }
    }

    pub fn launches_in_a_run(&self) -> f64 {
        self.launches as f64 / self.repeats()
    }

    /// A launch whose time was lost takes the mean of those of its size. `None` if there are none.
    pub fn measured(&self) -> Option<Nanoseconds> {
        let sizes = self.recorded.values().map(|size| {
            (size.timed > 0).then(|| size.sum.value() * (size.launches as f64 / size.timed as f64))
        });
        let total = Sum::of(sizes.collect::<Option<Vec<_>>>()?);
        Some(Nanoseconds(total / self.repeats()))
    }

    /// The launches that have no recorded time.
    pub fn unrecorded(&self) -> usize {
        (self
            .recorded
            .values()
            .map(|size| size.launches - size.timed))
        .sum()
    }

    /// `None` unless every launch has a prediction.
    pub fn predicted(&self) -> Option<Nanoseconds> {
        (self.predicted.timed == self.launches)
            .then(|| Nanoseconds(self.predicted.sum.value() / self.repeats()))
    }

    pub fn readings(&self) -> Option<Readings> {
        self.predicted()?;
        self.readings.finish(self.repeats())
    }

    pub fn counters(&self) -> IndexMap<&'static str, f64> {
        let sums = MAIN_COUNTERS.into_iter().zip(self.counters);
        let known = sums.filter_map(|(name, sum)| Some((name, sum?.value() / self.repeats())));
        known.collect()
    }
}

/// Beyond the times, this only keeps the order of the launches from deciding a tie.
fn by_length(a: &Row, b: &Row) -> Ordering {
    let times = |row: &Row| (row.job.measured, row.predicted());
    let by_time = times(a).partial_cmp(&times(b)).unwrap_or(Ordering::Equal);
    by_time.then_with(|| {
        let [a, b] = [a, b].map(|row| {
            let (shape, kernel) = (row.job.shape(), row.job.kernel.as_ref());
            let params = kernel.map(|kernel| kernel.params());
            (shape.grid, shape.workgroup, row.job.name(), params)
        });
        a.cmp(&b)
    })
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.launches += more.launches;
        for (size, times) in more.recorded {
            *self.recorded.entry(size).or_default() += times;
        }
        self.predicted += more.predicted;
        self.readings += more.readings;
        for (own, more) in self.counters.iter_mut().zip(more.counters) {
            match (own.as_mut(), more) {
                (Some(sum), Some(more)) => *sum += more,
                _ => *own = None,
            }
        }
        widen(&mut self.unvalidated, &more.unvalidated);
        if by_length(&self.longest, &more.longest).is_lt() {
            self.longest = more.longest;
        }
    }
}
