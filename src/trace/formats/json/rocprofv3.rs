//! What `rocprofv3 --output-format json` writes for each process.

use super::streamed::{Collector, Streamed, Text};
use crate::device::Card;
use crate::trace::counters::{CounterNames, Counters};
use crate::trace::dispatch::{Allocation, LaunchLds};
use crate::trace::formats::launches::{Labels, check_count, check_sizes, mark_first_dispatches};
use crate::trace::pass::{Activity, Pass, Record};
use crate::trace::table::MAX_COLUMNS;
use crate::trace::timestamps::{Timestamp, duration};
use crate::trace::{ReadOptions, names};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The `type` of an agent that is one.
const GPU: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
struct Id {
    handle: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Process {
    metadata: Metadata,
    agents: Vec<Agent>,
    counters: Vec<Counter>,
    kernel_symbols: Vec<Symbol>,
    buffer_records: Buffers,
    callback_records: Callbacks,
}

#[derive(Default, Deserialize)]
struct Metadata {
    pid: Option<u64>,
}

#[derive(Deserialize)]
struct Agent {
    id: Id,
    #[serde(rename = "type")]
    kind: u32,
    #[serde(default)]
    name: Text,
    #[serde(default)]
    product_name: Text,
    cu_count: Option<u32>,
    logical_node_id: Option<i64>,
}

#[derive(Deserialize)]
struct Counter {
    id: Id,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Symbol {
    kernel_id: u64,
    kernel_name: Text,
    formatted_kernel_name: Text,
    arch_vgpr_count: Option<u32>,
    accum_vgpr_count: Option<u32>,
    sgpr_count: u32,
    group_segment_size: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Buffers {
    kernel_dispatch: Streamed<Timed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Callbacks {
    counter_collection: Streamed<Counted>,
}

#[derive(Deserialize)]
struct Launch {
    start_timestamp: Option<u64>,
    end_timestamp: Option<u64>,
    dispatch_info: Info,
}

#[derive(Deserialize)]
struct Info {
    dispatch_id: u64,
    agent_id: Id,
    kernel_id: u64,
    grid_size: Sizes,
    workgroup_size: Sizes,
    group_segment_size: Option<u32>,
}

#[derive(Deserialize)]
struct Sizes {
    x: u64,
    y: u64,
    z: u64,
}

impl Sizes {
    fn product(&self) -> Option<u64> {
        Some(self.x.saturating_mul(self.y).saturating_mul(self.z)).filter(|&size| size > 0)
    }
}

/// Dispatches, each with the ids of its kernel and agent, which may be described later in the file.
#[derive(Default)]
struct Timed {
    records: Vec<Record>,
    ids: Vec<(u64, Id)>,
    blank: Record,
}

impl Collector for Timed {
    type Element = Launch;

    fn add(&mut self, launch: Launch) -> Result<(), String> {
        let (mut record, info) = (self.blank.clone(), launch.dispatch_info);
        let dispatch = &mut record.dispatch;
        dispatch.id = Some(info.dispatch_id);
        (dispatch.grid, dispatch.workgroup) =
            check_sizes(info.grid_size.product(), info.workgroup_size.product())?;
        dispatch.launch_lds = info.group_segment_size.map(LaunchLds::Whole);
        if let (Some(begin), Some(end)) = (launch.start_timestamp, launch.end_timestamp) {
            (dispatch.measured, record.time_fault) =
                duration(Timestamp::exact(begin), Timestamp::exact(end), None);
        }
        self.records.push(record);
        self.ids.push((info.kernel_id, info.agent_id));
        check_count(self.records.len())
    }
}

#[derive(Deserialize)]
struct Collection {
    dispatch_data: Launch,
    records: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    counter_id: Id,
    value: Option<f64>,
}

/// The dispatches that have counters, with each one's totals in the order of `ids`.
#[derive(Default)]
struct Counted {
    launches: Timed,
    ids: IndexSet<Id, FxBuildHasher>,
    totals: Vec<Vec<(u32, f64)>>,
}

impl Collector for Counted {
    type Element = Collection;

    fn add(&mut self, collection: Collection) -> Result<(), String> {
        let mut totals = FxHashMap::default();
        for Instance { counter_id, value } in collection.records {
            let place = self.ids.insert_full(counter_id).0 as u32;
            *totals.entry(place).or_default() += value.unwrap_or(f64::NAN);
        }
        if self.ids.len() > MAX_COLUMNS {
            return Err(format!("past the limit of {MAX_COLUMNS} counters"));
        }
        self.totals.push(Vec::from_iter(totals));
        self.launches.add(collection.dispatch_data)
    }
}

impl Counted {
    /// The dispatches with their counters, and the names of all those.
    fn named(mut self, known: &[Counter], options: &ReadOptions) -> (Timed, BTreeSet<String>) {
        let known = FxHashMap::from_iter(known.iter().map(|own| (own.id, &own.name)));
        let name = |id: &Id| match known.get(id) {
            Some(&name) => names::canonical(name).unwrap_or_else(|| name.clone()),
            None => format!("counter {}", id.handle),
        };
        let (all, mut kept) = (Vec::from_iter(self.ids.iter().map(name)), IndexSet::new());
        let place =
            |name: &String| (options.keeps_part(name)).then(|| kept.insert_full(name.clone()).0);
        let places = Vec::from_iter(all.iter().map(place));
        let (width, kept) = (kept.len(), Arc::new(CounterNames::new(kept)));
        for (record, totals) in self.launches.records.iter_mut().zip(self.totals) {
            let mut values = vec![f64::NAN; width];
            for (counter, total) in totals {
                record.has_gaps |= !total.is_finite();
                record.activity = record.activity.max(Activity::of(Some(total)));
                if let Some(place) = places[counter as usize].filter(|_| total.is_finite()) {
                    values[place] = total;
                }
            }
            record.dispatch.counters = Counters::new(kept.clone(), &values);
        }
        (self.launches, BTreeSet::from_iter(all))
    }
}

impl Timed {
    /// Gives these dispatches the counters of the same run, and adds those that only it has.
    fn add_counted(&mut self, counted: Self) {
        let ids = self.records.iter().map(|record| record.dispatch.id);
        let places = FxHashMap::from_iter(ids.zip(0..).filter(|_| !counted.records.is_empty()));
        for (mut record, ids) in counted.records.into_iter().zip(counted.ids) {
            let Some(&place) = places.get(&record.dispatch.id) else {
                self.records.push(record);
                self.ids.push(ids);
                continue;
            };
            let own: &mut Record = &mut self.records[place];
            (record.dispatch.measured, record.time_fault) = (own.dispatch.measured, own.time_fault);
            *own = record;
        }
    }
}

impl Process {
    /// `None` if it launched nothing.
    pub fn into_pass(self, file: &Arc<str>, options: &ReadOptions) -> Option<Pass> {
        let (counted, counters) =
            (self.callback_records.counter_collection.0).named(&self.counters, options);
        let mut all = self.buffer_records.kernel_dispatch.0;
        all.add_counted(counted);
        all.records.first()?;
        let symbols =
            FxHashMap::from_iter(self.kernel_symbols.iter().map(|own| (own.kernel_id, own)));
        let gpus = self.agents.iter().filter(|agent| agent.kind == GPU);
        let gpus = FxHashMap::from_iter(gpus.map(|agent| (agent.id, agent.described())));
        let mut labels = Labels::default();
        for (Record { dispatch, .. }, (kernel, agent)) in all.records.iter_mut().zip(all.ids) {
            dispatch.source = file.clone();
            if let Some((label, card)) = gpus.get(&agent) {
                (dispatch.gpu, dispatch.card) = (Some(label.clone()), card.clone());
            }
            if let Some(symbol) = symbols.get(&kernel) {
                let names = [&symbol.formatted_kernel_name, &symbol.kernel_name];
                dispatch.kernel = names.into_iter().find_map(|name| labels.get(&name.0));
                dispatch.allocation = symbol.allocation();
                dispatch.settle_lds();
            }
        }
        let mut pass = Pass {
            file: file.clone(),
            process: self.metadata.pid.map(|pid| pid.to_string().into()),
            counters: Arc::new(counters),
            records: all.records,
        };
        mark_first_dispatches(std::slice::from_mut(&mut pass), 1);
        Some(pass)
    }
}

impl Agent {
    /// Its label, as the same run's CSV files have it, and its card.
    fn described(&self) -> (Arc<str>, Arc<Card>) {
        let label = match self.logical_node_id {
            Some(node) => format!("Agent {node}"),
            None => self.id.handle.to_string(),
        };
        let card = Card::new(&self.product_name.0, &self.name.0, self.cu_count);
        (label.into(), card.into())
    }
}

impl Symbol {
    fn allocation(&self) -> Option<Allocation> {
        Some(Allocation {
            vgprs: self.arch_vgpr_count?,
            agprs: self.accum_vgpr_count,
            sgprs: self.sgpr_count,
            lds_bytes: self.group_segment_size,
            omits_agprs: self.accum_vgpr_count.is_none(),
            omits_dynamic_lds: true,
            ignores_pool: false,
        })
    }
}
