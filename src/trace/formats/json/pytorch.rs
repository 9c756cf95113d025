//! The traces of PyTorch's profiler, which have times, sizes and their operators' shapes, and no counters.

use super::operators::{Operators, Span};
use super::streamed::{AnyKey, Collector, Text};
use crate::Arch;
use crate::device::{Card, Device};
use crate::trace::dispatch::LaunchLds;
use crate::trace::formats::calls::GridUnit;
use crate::trace::formats::commands::is_command;
use crate::trace::formats::launches::{Labels, MAX_DURATION_NS, check_count, check_sizes};
use crate::trace::pass::{Pass, Record};
use crate::trace::timestamps::TimeFault;
use crate::units::Nanoseconds;
use crate::work::MAX_WORK_ITEMS;
use rustc_hash::FxHashMap;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use std::fmt;
use std::sync::Arc;

#[derive(Default, Deserialize)]
pub(super) struct Job {
    pub rank: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Properties {
    id: Option<i64>,
    name: Text,
    num_sms: Option<u32>,
    warp_size: u32,
    compute_major: u32,
    compute_minor: u32,
}

impl Properties {
    fn card(&self) -> Card {
        let target = match (self.warp_size, self.compute_major, self.compute_minor) {
            // Every card up to the MI200 says 9.0, so the number of its CUs must tell.
            (64, 9, 0) => (Device::all_shipped().iter())
                .find(|device| {
                    matches!(device.arch(), Arch::Gfx908 | Arch::Gfx90a)
                        && Some(device.chip.cus) == self.num_sms
                })
                .map_or("", |device| device.arch().name()),
            (64, 9, 4) => Arch::Gfx942.name(),
            (64, 9, 5) => Arch::Gfx950.name(),
            _ => "",
        };
        Card::new(self.name.0.trim(), target, self.num_sms)
    }
}

#[derive(Deserialize)]
pub(super) struct Event {
    cat: Option<Text>,
    name: Option<Text>,
    #[serde(default)]
    dur: Value,
    #[serde(default)]
    ts: Value,
    #[serde(default)]
    tid: Value,
    args: Option<Arguments>,
}

/// Other kinds of event use the same keys for values of other types.
#[derive(Default)]
struct Arguments {
    values: [Value; Key::Sizes as usize],
    /// What an operator's event says of its inputs.
    inputs: [Option<Box<RawValue>>; Key::Other as usize - Key::Sizes as usize],
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Device,
    Correlation,
    Grid,
    Block,
    #[serde(rename = "shared memory")]
    SharedMemory,
    /// Only CUDA's kernels have it.
    #[serde(rename = "blocks per SM")]
    BlocksPerSm,
    #[serde(rename = "External id", alias = "external id")]
    Operator,
    #[serde(rename = "Input Dims", alias = "Input dims")]
    Sizes,
    #[serde(rename = "Input Strides")]
    Strides,
    #[serde(rename = "Input type")]
    Types,
    #[serde(rename = "Concrete Inputs")]
    Numbers,
    #[serde(other)]
    Other,
}

/// By hand, since a key may come twice.
impl<'de> Deserialize<'de> for Arguments {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Arguments {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(AnyKey(key)) = map.next_key::<AnyKey<Key>>()? {
            let place = key as usize;
            if let Some(value) = self.values.get_mut(place) {
                *value = map.next_value()?;
            } else if let Some(text) = self.inputs.get_mut(place - self.values.len()) {
                *text = map.next_value()?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }
}

impl Arguments {
    fn get(&self, key: Key) -> &Value {
        &self.values[key as usize]
    }

    /// The grid in the units of its call, and the workgroup. A graph's kernels have none, or zeros.
    fn sizes(&self) -> Result<(Option<u64>, Option<u32>), String> {
        let product = |key| {
            let mut sizes = self.get(key).as_array()?.iter();
            let product = sizes.try_fold(1_u64, |all, size| Some(all.saturating_mul(count(size)?)));
            product.filter(|&product| product > 0)
        };
        check_sizes(product(Key::Grid), product(Key::Block))
    }
}

/// A tool that rewrites a trace may write 256 as `256.0`.
fn whole(value: &Value) -> Option<i64> {
    let real = || value.as_f64().filter(|real| real.fract() == 0.0);
    value.as_i64().or_else(|| Some(real()? as i64))
}

fn count(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| whole(value)?.try_into().ok())
}

/// The call that launched a kernel.
#[derive(Clone, Copy, Default)]
struct Call {
    sizes: (Option<u64>, Option<u32>),
    unit: Option<GridUnit>,
    dynamic_lds: Option<u32>,
    /// The `External id` of the operator that made it.
    operator: Option<u64>,
}

/// The kernels so far, and the calls by the correlation that they share with them.
#[derive(Default)]
pub(super) struct Events {
    records: Vec<Record>,
    calls: FxHashMap<u64, Call>,
    operators: Operators,
    /// Whether an event shows that CUDA ran them, whose grids all count workgroups.
    is_cuda: bool,
    labels: Labels,
    blank: Record,
}

impl Collector for Events {
    type Element = Event;

    fn add(&mut self, event: Event) -> Result<(), String> {
        let (mut kind, name) = (
            event.cat.unwrap_or_default().0,
            event.name.unwrap_or_default().0,
        );
        kind.make_ascii_lowercase();
        let arguments = event.args.unwrap_or_default();
        let correlation = count(arguments.get(Key::Correlation));
        if kind == "kernel" {
            let mut record = self.blank.clone();
            let dispatch = &mut record.dispatch;
            (dispatch.kernel, dispatch.id) = (self.labels.get(&name), correlation);
            let gpu = whole(arguments.get(Key::Device));
            dispatch.gpu = gpu.and_then(|number| self.labels.get(&number.to_string()));
            (dispatch.grid, dispatch.workgroup) = arguments.sizes()?;
            (dispatch.measured, record.time_fault) = duration(&event.dur)?;
            self.is_cuda |= !arguments.get(Key::BlocksPerSm).is_null();
            self.records.push(record);
            self.operators.forget_spans();
        } else if let Some(correlation) = correlation
            && ["cuda_runtime", "cuda_driver", "runtime"].contains(&kind.as_str())
            && name.contains("Launch")
        {
            let lds = count(arguments.get(Key::SharedMemory));
            let call = Call {
                sizes: arguments.sizes()?,
                unit: GridUnit::of_call(&name),
                dynamic_lds: lds.and_then(|bytes| bytes.try_into().ok()),
                // The operator that replays a graph is not the one that its kernels compute.
                operator: count(arguments.get(Key::Operator)).filter(|_| !name.contains("Graph")),
            };
            self.is_cuda |= name.starts_with("cu");
            self.calls.insert(correlation, call);
        } else if ["cpu_op", "operator"].contains(&kind.as_str()) && arguments.inputs[0].is_some() {
            let span = (event.ts.as_f64().zip(event.dur.as_f64())).map(|(start, length)| Span {
                thread: whole(&event.tid).unwrap_or_default(),
                start,
                length,
            });
            let id = count(arguments.get(Key::Operator));
            (self.operators).add(&name, id, span, &arguments.inputs);
        }
        check_count(
            self.records
                .len()
                .max(self.calls.len())
                .max(self.operators.len()),
        )
    }
}

/// From microseconds with three decimals.
fn duration(length: &Value) -> Result<(Option<Nanoseconds>, Option<TimeFault>), String> {
    Ok(match length.as_f64().map(|length| (length * 1e3).round()) {
        None => (None, Some(TimeFault::Missing)),
        Some(0.0) => (None, Some(TimeFault::Zero)),
        Some(..0.0) => (None, Some(TimeFault::Reversed)),
        Some(length @ ..MAX_DURATION_NS) => (Some(Nanoseconds(length)), None),
        Some(_) => return Err(format!("`{length}` cannot be a kernel's duration")),
    })
}

impl Events {
    fn join_operators(&mut self, file: &Arc<str>) {
        let operators = std::mem::take(&mut self.operators);
        if self.records.is_empty() {
            for call in operators.computing() {
                let mut record = self.blank.clone();
                let dispatch = &mut record.dispatch;
                (dispatch.kernel, dispatch.source) = (self.labels.get(&call.name), file.clone());
                dispatch.call = Some(call);
                self.records.push(record);
            }
            return;
        }
        let operator = |record: &Record| self.calls.get(&record.dispatch.id?)?.operator;
        let ids = Vec::from_iter(self.records.iter().map(operator));
        let mut times = FxHashMap::<_, Option<Nanoseconds>>::default();
        for (record, id) in self.records.iter().zip(&ids) {
            let sum = times.entry(id).or_insert(Some(Nanoseconds(0.0)));
            *sum = sum
                .zip(record.dispatch.measured)
                .map(|(sum, own)| sum + own);
        }
        let calls = operators.of_kernels(&ids);
        for ((Record { dispatch, .. }, call), id) in self.records.iter_mut().zip(calls).zip(&ids) {
            let of_several = times[id].filter(|_| call.kernels > 1);
            dispatch.call_mean = of_several.map(|sum| sum / f64::from(call.kernels));
            dispatch.call = Some(call);
        }
    }

    /// A trace without kernels has a dispatch for each operator that computes, and is `None` without
    /// those. No dispatch counts as its process's first, since the profiler starts in the middle of a run.
    pub fn into_pass(
        mut self,
        file: &Arc<str>,
        cards: &[Properties],
        rank: Option<i64>,
    ) -> Option<Pass> {
        let is_cuda = self.is_cuda || cards.iter().any(|card| card.name.0.contains("NVIDIA"));
        self.records.retain_mut(|Record { dispatch, .. }| {
            let call = dispatch.id.and_then(|id| self.calls.get(&id));
            let call = call.copied().unwrap_or_default();
            let own = dispatch.grid.zip(dispatch.workgroup);
            let sizes = own.or(call.sizes.0.zip(call.sizes.1));
            let unit = call.unit.or(is_cuda.then_some(GridUnit::Workgroups));
            let grid = (unit.zip(sizes)).map(|(unit, (grid, size))| unit.work_items(grid, size));
            dispatch.grid = grid.filter(|&grid| grid <= MAX_WORK_ITEMS);
            dispatch.workgroup = sizes.map(|(_, workgroup)| workgroup);
            dispatch.launch_lds = call.dynamic_lds.map(LaunchLds::Dynamic);
            dispatch.source = file.clone();
            sizes.is_some() || !dispatch.kernel.as_deref().is_some_and(is_command)
        });
        self.join_operators(file);
        self.records.first()?;
        let cards = Vec::from_iter(cards.iter().map(|own| (own.id, Arc::new(own.card()))));
        let is_uniform = cards.windows(2).all(|pair| pair[0].1 == pair[1].1);
        let mut pass = Pass {
            file: file.clone(),
            process: rank.map(|rank| rank.to_string().into()),
            records: self.records,
            ..Pass::default()
        };
        // A kernel's label for its GPU need not be one of the ids.
        pass.set_cards(|gpu| {
            let id = gpu.and_then(|label| label.parse().ok());
            let found = cards
                .iter()
                .find(|(own, _)| is_uniform || id.is_some() && *own == id);
            found.map(|(_, card)| card.clone())
        });
        Some(pass)
    }
}
