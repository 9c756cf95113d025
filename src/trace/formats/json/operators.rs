//! The operators of a PyTorch trace that have shapes. A model repeats few distinct calls, so each is
//! kept once, as text, and read only if it turns out to matter.

use crate::trace::operators::{
    Element, Input, Operation, OperatorCall, computes, is_a_backends, operation,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;
use serde_json::value::RawValue;
use std::sync::Arc;

/// No JSON text holds it.
const SEPARATOR: char = '\0';

/// When an operator ran, in microseconds.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub thread: i64,
    pub start: f64,
    pub length: f64,
}

impl Span {
    /// By its middle, since the times are rounded.
    fn lies_in(self, outer: Self) -> bool {
        outer.thread == self.thread && self.start + self.length / 2.0 < outer.start + outer.length
    }
}

#[derive(Default)]
pub(super) struct Operators {
    /// Each distinct call: what is recorded of its inputs, and then its name.
    distinct: IndexSet<String, FxBuildHasher>,
    /// Places there, by `External id` and in the order of the file.
    by_id: FxHashMap<u64, u32>,
    spans: Vec<(Span, u32)>,
}

impl Operators {
    pub fn add(
        &mut self,
        name: &str,
        id: Option<u64>,
        span: Option<Span>,
        inputs: &[Option<Box<RawValue>>; 4],
    ) {
        let mut text = String::with_capacity(256);
        for part in inputs {
            text += part.as_deref().map_or("null", RawValue::get);
            text.push(SEPARATOR);
        }
        let place = self.distinct.insert_full(text + name).0 as u32;
        self.by_id.extend(id.map(|id| (id, place)));
        self.spans.extend(span.map(|span| (span, place)));
    }

    /// Once a trace has a kernel, the kernels say which operators compute.
    pub fn forget_spans(&mut self) {
        self.spans.clear();
    }

    pub fn len(&self) -> usize {
        self.by_id.len().max(self.spans.len())
    }

    fn read(&self, place: u32, usual: Element) -> (&str, Vec<Input>) {
        let mut parts = self.distinct[place as usize].splitn(5, SEPARATOR);
        let mut next = || serde_json::from_str(parts.next()?).ok();
        let inputs: [Value; 4] = std::array::from_fn(|_| next().unwrap_or_default());
        (parts.next().unwrap_or_default(), Input::all(&inputs, usual))
    }

    /// The type of most floats in some calls.
    fn usual_element(&self, places: impl Iterator<Item = u32>) -> Element {
        let mut counts = IndexMap::<_, f64>::new();
        for place in places.collect::<IndexSet<_, FxBuildHasher>>() {
            for (element, count) in self
                .read(place, Element::F32)
                .1
                .iter()
                .filter_map(Input::floats)
            {
                *counts.entry(element).or_default() += count as f64;
            }
        }
        let most = counts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        most.map_or(Element::F32, |(element, _)| element)
    }

    /// The call behind each kernel, from the `External id` of its launch.
    pub fn of_kernels(&self, ids: &[Option<u64>]) -> Vec<Arc<OperatorCall>> {
        let mut counts = FxHashMap::<u64, u32>::default();
        ids.iter()
            .flatten()
            .for_each(|&id| *counts.entry(id).or_default() += 1);
        let find = |id: &Option<u64>| Some((*self.by_id.get(id.as_ref()?)?, counts[id.as_ref()?]));
        let usual = self.usual_element(ids.iter().filter_map(|id| Some(find(id)?.0)));
        let mut known = FxHashMap::default();
        let call = |found: &Option<(u32, u32)>| {
            let call = found.map(|(place, kernels)| {
                let (name, inputs) = self.read(place, usual);
                OperatorCall {
                    name: name.to_owned(),
                    operation: operation(name, &inputs),
                    kernels,
                }
            });
            Arc::new(call.unwrap_or_default())
        };
        (ids.iter()
            .map(|id| known.entry(find(id)).or_insert_with_key(call).clone()))
        .collect()
    }

    /// The innermost operators that compute, in order. What a modelled one calls is a part of it.
    pub fn computing(mut self) -> Vec<Arc<OperatorCall>> {
        let usual = self.usual_element(self.spans.iter().map(|own| own.1));
        let call = |place| {
            let (name, inputs) = self.read(place, usual);
            Some(Arc::new(OperatorCall {
                name: name.to_owned(),
                operation: Some(operation(name, &inputs).filter(|_| computes(name, &inputs))?),
                kernels: 1,
            }))
        };
        let calls = Vec::from_iter((0..self.distinct.len() as u32).map(call));
        self.spans.sort_by(|(a, _), (b, _)| {
            let by_start = a.thread.cmp(&b.thread).then(a.start.total_cmp(&b.start));
            by_start.then(b.length.total_cmp(&a.length))
        });
        let (mut rows, mut whole) = (Vec::new(), None);
        // The places of the operators that are not known, and may yet turn out to leave the work to others.
        let mut open: Vec<(Span, usize)> = Vec::new();
        for &(span, place) in &self.spans {
            let Some((call, operation)) = (calls[place as usize].as_ref())
                .and_then(|call| Some((call, call.operation.as_ref()?)))
            else {
                continue;
            };
            if whole.is_some_and(|outer| span.lies_in(outer)) {
                continue;
            }
            open.retain(|&(outer, _)| span.lies_in(outer));
            // Any operator may prepare its tensors with copies and fills.
            if !operation.only_moves() {
                open.drain(..).for_each(|(_, outer)| rows[outer] = None);
            }
            match operation.operator != Operation::UNKNOWN || is_a_backends(&call.name) {
                true => whole = Some(span),
                false => open.push((span, rows.len())),
            }
            rows.push(Some((span, call)));
        }
        let mut rows = Vec::from_iter(rows.into_iter().flatten());
        rows.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
        rows.into_iter().map(|(_, call)| call.clone()).collect()
    }
}
