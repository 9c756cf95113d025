//! The counters that a profiler recorded for one dispatch.

use super::packed::Packed;
use super::{WorkCounter, WorkCounters};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// No card has fewer L2 channels, so fewer instances than this are only part of a total.
const FEWEST_INSTANCES: usize = 16;

/// Counter names, shared by all dispatches that recorded the same ones.
#[derive(Debug, Default)]
pub(crate) struct CounterNames {
    names: IndexSet<String>,
    /// Where each [`WorkCounter`] that is recorded stands among the names: whole, or in parts.
    work: Vec<(WorkCounter, usize)>,
    summed_work: Vec<(WorkCounter, Vec<usize>)>,
    /// Where the requests of each L2 channel stand.
    channels: Option<Vec<usize>>,
}

impl CounterNames {
    pub fn new(names: IndexSet<String>) -> Self {
        let (mut work, mut summed_work) = (Vec::new(), Vec::new());
        for &counter in WorkCounter::ALL {
            let mut aliases = counter.names().iter();
            match aliases.find_map(|name| parts_of(name, &names)) {
                Some(parts) if parts.len() == 1 => work.push((counter, parts[0])),
                parts => summed_work.extend(parts.map(|parts| (counter, parts))),
            }
        }
        Self {
            channels: instances("TCC_REQ", &names),
            names,
            work,
            summed_work,
        }
    }
}

/// A total such as `TCC_HIT_sum` may be recorded as that, as `TCC_HIT`, or channel by channel.
fn parts_of(total: &str, names: &IndexSet<String>) -> Option<Vec<usize>> {
    let event = total.strip_suffix("_sum");
    if let Some(index) = (names.get_index_of(total)).or_else(|| names.get_index_of(event?)) {
        return Some(vec![index]);
    }
    instances(event?, names)
}

fn instances(event: &str, names: &IndexSet<String>) -> Option<Vec<usize>> {
    let instances = (0..).map_while(|index| names.get_index_of(&format!("{event}[{index}]")));
    Some(instances.collect::<Vec<_>>()).filter(|found| found.len() >= FEWEST_INSTANCES)
}

/// Recorded counters, under the profiler's names.
#[derive(Debug, Clone, Default)]
pub struct Counters {
    names: Arc<CounterNames>,
    values: Packed,
}

impl Counters {
    /// A value is NaN where this dispatch has none.
    pub(crate) fn new(names: Arc<CounterNames>, values: &[f64]) -> Self {
        let values = Packed::new(values);
        Self { names, values }
    }

    /// One counter's value, if it was recorded.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.get(self.names.names.get_index_of(name)?)
    }

    /// Every recorded name and value, in the file's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        let names = self.names.names.iter().enumerate();
        names.filter_map(|(index, name)| Some((name.as_str(), self.values.get(index)?)))
    }

    /// Whether no counter was recorded.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The part that a prediction may read.
    pub(crate) fn work(&self) -> WorkCounters {
        let mut work = WorkCounters::NONE;
        let mut set = |counter, value: Option<f64>| {
            // A derived metric that subtracts counters of two runs can fall just below zero.
            value.inspect(|value| work.set(counter, value.max(0.0)));
        };
        for &(counter, index) in &self.names.work {
            set(counter, self.values.get(index));
        }
        for (counter, parts) in &self.names.summed_work {
            set(
                *counter,
                parts.iter().map(|&index| self.values.get(index)).sum(),
            );
        }
        work.channel_imbalance = (self.names.channels.as_ref())
            .and_then(|own| self.imbalance(own, work.get(WorkCounter::L2Requests)?));
        work
    }

    /// Instances that are far from adding up to their `total` were not recorded properly.
    fn imbalance(&self, instances: &[usize], total: f64) -> Option<f64> {
        let (mut most, mut sum) = (0.0, 0.0);
        for &index in instances {
            let count = self
                .values
                .get(index)
                .filter(|count| count.is_finite())?
                .max(0.0);
            (most, sum) = (count.max(most), sum + count);
        }
        (0.5..=2.0)
            .contains(&(sum / total))
            .then(|| most / sum * instances.len() as f64)
    }
}

/// Adds one pass's counters to another's, so that like dispatches go on sharing their names.
#[derive(Default)]
pub(super) struct Merger {
    unions: FxHashMap<[*const CounterNames; 2], Union>,
}

struct Union {
    names: Arc<CounterNames>,
    /// Where each of the added names stands.
    places: Vec<usize>,
    /// Held so that their addresses are not used again.
    _parts: [Arc<CounterNames>; 2],
}

impl Merger {
    /// Where both have a value, the one in `own` stays.
    pub fn merge(&mut self, own: &mut Counters, added: &Counters) {
        if added.is_empty() {
            return;
        }
        let key = [Arc::as_ptr(&own.names), Arc::as_ptr(&added.names)];
        let union = self.unions.entry(key).or_insert_with(|| {
            let mut names = own.names.names.clone();
            let places = added.names.names.iter();
            Union {
                places: places
                    .map(|name| names.insert_full(name.clone()).0)
                    .collect(),
                names: Arc::new(CounterNames::new(names)),
                _parts: [own.names.clone(), added.names.clone()],
            }
        });
        let mut values = vec![f64::NAN; union.names.names.len()];
        for (index, &place) in union.places.iter().enumerate() {
            values[place] = added.values.get(index).unwrap_or(f64::NAN);
        }
        for (index, slot) in values.iter_mut().enumerate() {
            *slot = own.values.get(index).unwrap_or(*slot);
        }
        *own = Counters::new(union.names.clone(), &values);
    }
}

/// Gives one counter another name in each of these, which share their names.
pub(super) fn rename<'a>(all: impl Iterator<Item = &'a mut Counters>, old: &str, new: &str) {
    let mut renamed = None;
    for counters in all {
        let names = renamed.get_or_insert_with(|| {
            let mut names = counters.names.names.clone();
            if let Some(index) = names.get_index_of(old) {
                // If the new name is taken, the old one stays.
                names.replace_index(index, new.to_owned()).ok();
            }
            Arc::new(CounterNames::new(names))
        });
        counters.names = names.clone();
    }
}
