//! All the launches of one kernel, summed up so that their order does not matter.

use crate::prediction::{MAIN_COUNTERS, Prediction};
use crate::statistics::median;
use crate::study::Row;
use crate::study::cause::{Outcome, Readings, SummedReadings};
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
    /// By grid and workgroup.
    sizes: BTreeMap<(Option<u64>, Option<u32>), Size>,
    /// The times of a table's row, which is repeated to measure it again.
    trials: Vec<f64>,
    readings: SummedReadings,
    counters: Counters,
    pub unvalidated: Unvalidated,
}

/// The launches of one size.
#[derive(Clone, Copy, Default, derive_more::AddAssign)]
struct Size {
    launches: usize,
    recorded: Timed,
    predicted: Timed,
}

impl Size {
    fn predicted(&self) -> Option<f64> {
        (self.predicted.timed == self.launches).then(|| self.predicted.sum.value())
    }
}

/// The launches that have a time, and its sum.
#[derive(Clone, Copy, Default, derive_more::AddAssign)]
struct Timed {
    timed: usize,
    sum: Sum,
}

impl Timed {
    fn of(time: Option<Nanoseconds>, launches: usize) -> Self {
        Self {
            timed: time.map_or(0, |_| launches),
            sum: (time.unwrap_or_default().0 * launches as f64).into(),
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
        let unvalidated = answer.into_iter().flat_map(Prediction::unvalidated_ranges);
        let launches = job.calls();
        let launch = Size {
            launches,
            recorded: Timed::of(measured, launches),
            predicted: Timed::of(row.predicted(), launches),
        };
        Self {
            launches,
            sizes: [(size.unwrap_or_default(), launch)].into(),
            trials: Vec::from_iter(measured.filter(|_| job.is_experiment()).map(|time| time.0)),
            readings: answer.map_or_else(SummedReadings::default, |prediction| {
                let device = &job.device;
                SummedReadings::of(Outcome { prediction, device }.readings(), launches as f64)
            }),
            counters: (row.main_counters()).map(|value| Some(Sum::from(value? * launches as f64))),
            unvalidated: unvalidated.collect(),
            longest: row,
        }
    }

    /// How many runs the launches make up: a table repeats a row to measure it again.
    fn repeats(&self) -> f64 {
        match self.longest.job.is_experiment() {
            true => self.launches as f64,
            false => 1.0,
        }
    }

    pub fn launches_in_a_run(&self) -> f64 {
        self.launches as f64 / self.repeats()
    }

    /// A launch whose time was lost takes the mean of those of its size, or else its prediction.
    /// `None` if it has neither, or if no launch has a recorded time.
    pub fn measured(&self) -> Option<Nanoseconds> {
        if self.longest.job.is_experiment() {
            return median(self.trials.iter().copied()).map(Nanoseconds);
        }
        let total = self.total(|size| match size.recorded {
            Timed { timed: 0, .. } => size.predicted(),
            Timed { timed, sum } => Some(sum.value() * (size.launches as f64 / timed as f64)),
        });
        total.filter(|_| self.untimed() < self.launches)
    }

    /// The launches that have no recorded time.
    pub fn untimed(&self) -> usize {
        let timed = self.sizes.values().map(|size| size.recorded.timed);
        self.launches - timed.sum::<usize>()
    }

    /// `None` unless every launch has a prediction.
    pub fn predicted(&self) -> Option<Nanoseconds> {
        self.total(Size::predicted)
    }

    fn total(&self, of: impl Fn(&Size) -> Option<f64>) -> Option<Nanoseconds> {
        let times = self.sizes.values().map(of).collect::<Option<Vec<_>>>()?;
        Some(Nanoseconds(Sum::of(times) / self.repeats()))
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
        for (size, launches) in more.sizes {
            *self.sizes.entry(size).or_default() += launches;
        }
        self.trials.extend(more.trials);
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
