//! The counters that a profiler recorded for one dispatch.

use super::{WorkCounter, WorkCounters};
use indexmap::IndexSet;
use std::sync::Arc;

/// Counter names, shared by all dispatches that recorded the same ones.
#[derive(Debug, Default)]
pub(crate) struct CounterNames {
    names: IndexSet<String>,
    /// Where each [`WorkCounter`] stands among the names.
    work: Vec<Option<usize>>,
}

impl CounterNames {
    pub fn new(names: IndexSet<String>) -> Self {
        let position = |counter: &WorkCounter| {
            let mut aliases = counter.names().iter();
            aliases.find_map(|&name| names.get_index_of(name))
        };
        let work = WorkCounter::ALL.iter().map(position).collect();
        Self { names, work }
    }
}

/// Recorded counters, under the profiler's names.
#[derive(Debug, Clone, Default)]
pub struct Counters {
    names: Arc<CounterNames>,
    /// NaN where this dispatch has no value.
    values: Box<[f64]>,
}

impl Counters {
    pub(crate) fn new(names: Arc<CounterNames>, values: Box<[f64]>) -> Self {
        Self { names, values }
    }

    /// One counter's value, if it was recorded.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.at(self.names.names.get_index_of(name)?)
    }

    /// Every recorded name and value, in the file's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        let names = self.names.names.iter().enumerate();
        names.filter_map(|(index, name)| Some((name.as_str(), self.at(index)?)))
    }

    /// The part that a prediction may read.
    pub(crate) fn work(&self) -> WorkCounters {
        WorkCounters::gather(|counter| self.at((*self.names.work.get(counter as usize)?)?))
    }

    fn at(&self, index: usize) -> Option<f64> {
        let value = self.values.get(index).copied();
        value.filter(|value| !value.is_nan())
    }
}
