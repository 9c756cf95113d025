//! The counters and stalls of an input, predicted and recorded.

use super::counters::CounterErrors;
use super::sample::Sample;
use super::scored::{Reading, Scored};
use super::stalls::{self, StallErrors};
use crate::input::by_launch;
use crate::study::Row;
use crate::work::WaveState;
use indexmap::IndexMap;

/// Of a longer input, rows are taken at even steps.
pub(crate) const MOST_ROWS: usize = 2000;

#[derive(Debug, Clone, Default)]
pub(crate) struct Readings {
    pub counters: IndexMap<String, Sample>,
    /// The shares of a wave's life, in the order of [`WaveState::ALL`].
    pub stalls: [Sample; 3],
}

impl Readings {
    pub(super) fn of(rows: &[Row]) -> Self {
        let (mut all, step) = (Self::default(), rows.len().div_ceil(MOST_ROWS).max(1));
        for members in by_launch(rows.iter().step_by(step).map(|row| &row.job)) {
            let scored = Vec::from_iter(members.iter().map(|at| Scored::of(&rows[at * step])));
            let first = Some(members[0] * step).filter(|&at| !rows[at].job.is_runtime_kernel());
            let mut counters = IndexMap::<_, Vec<Reading>>::new();
            for (name, reading) in scored.iter().flat_map(Scored::readings) {
                counters.entry(name).or_default().push(reading);
            }
            for (name, readings) in counters {
                all.counter(name).add(&readings, first);
            }
            for (state, sample) in WaveState::ALL.into_iter().zip(&mut all.stalls) {
                let shares = scored.iter().filter_map(|row| stalls::share(state, row));
                sample.add(&Vec::from_iter(shares), first);
            }
        }
        all
    }

    /// Those of several inputs as one, to be scored together.
    pub(super) fn joined<'a>(inputs: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for input in inputs {
            for (name, sample) in &input.counters {
                all.counter(name).join(sample);
            }
            for (whole, sample) in all.stalls.iter_mut().zip(&input.stalls) {
                whole.join(sample);
            }
        }
        all
    }

    fn counter(&mut self, name: &str) -> &mut Sample {
        self.counters.entry(name.to_owned()).or_default()
    }

    pub(super) fn counter_errors(&self) -> Vec<CounterErrors> {
        let counters = self.counters.iter();
        (counters.filter_map(|(name, sample)| CounterErrors::of(name, sample))).collect()
    }

    pub(super) fn stall_errors(&self) -> Vec<StallErrors> {
        let stalls = WaveState::ALL.into_iter().zip(&self.stalls);
        (stalls.filter_map(|(state, sample)| StallErrors::of(state, sample))).collect()
    }
}
