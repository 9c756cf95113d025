//! Which rows of two passes are the same dispatch.
//!
//! They have the same GPU, kernel and sizes, and are the same
//! occurrence of those in their runs. A pass that a filter thinned out is matched by dispatch id
//! instead, provided that each of its ids names the same launch in the other.

use super::pass::{Pass, Record};
use super::warnings::name_rows;
use crate::names::without_descriptor_suffix;
use rustc_hash::FxHashMap;

/// A batch system may give the timing run another GPU than the counter run. They are the same
/// program if each used one GPU and both launched the very same kernels.
pub(super) fn adopt_gpu(base: &Pass, pass: &mut Pass, warnings: &mut Vec<String>) {
    let (own, other) = (base.gpus(), pass.gpus());
    let known = Known {
        gpu: false,
        sizes: true,
    };
    let key = |record| Key::of(record, known);
    let is_rerun = base.has_counters() != pass.has_counters()
        && (own.len(), other.len()) == (1, 1)
        && own != other
        && Iterator::eq(base.records.iter().map(key), pass.records.iter().map(key));
    if let (true, Some(Some(own)), Some(Some(other))) = (is_rerun, own.first(), other.first()) {
        warnings.push(format!(
            "{} ran on GPU {own} and {} on GPU {other}; they launched the same kernels, \
             so they are joined as passes of one program",
            base.file, pass.file
        ));
        for record in &mut pass.records {
            record.dispatch.gpu = Some(own.clone());
        }
    }
}

/// Which parts of a [`Key`] both passes record.
#[derive(Clone, Copy)]
struct Known {
    gpu: bool,
    sizes: bool,
}

#[derive(PartialEq, Eq, Hash, Clone, Copy)]
struct Key<'a> {
    gpu: Option<&'a str>,
    kernel: Option<&'a str>,
    sizes: Option<(Option<u64>, Option<u32>)>,
}

impl<'a> Key<'a> {
    fn of(Record { dispatch, .. }: &'a Record, known: Known) -> Self {
        let gpu = dispatch.gpu.as_deref().filter(|_| known.gpu);
        Self {
            gpu: gpu.map(|label| label.trim_start_matches("Agent ")),
            kernel: dispatch.kernel.as_deref().map(without_descriptor_suffix),
            sizes: known.sizes.then_some((dispatch.grid, dispatch.workgroup)),
        }
    }
}

/// For each of `added`, the place in `own` of the same dispatch.
pub(super) fn pair(own: &[Record], added: &[Record]) -> Vec<Option<usize>> {
    let both = |has: fn(&Record) -> bool| own.iter().any(has) && added.iter().any(has);
    let known = Known {
        gpu: both(|record| record.dispatch.gpu.is_some()),
        sizes: both(|record| record.dispatch.grid.is_some()),
    };
    if own.len() != added.len() {
        let by_id = pair_by(own, added, |record| {
            (Key::of(record, known), record.dispatch.id)
        });
        if by_id.iter().flatten().count() == own.len().min(added.len()) {
            return by_id;
        }
    }
    pair_by(own, added, |record| Key::of(record, known))
}

/// Pairs the nth occurrence of each key in one list with its nth in the other.
fn pair_by<'a, K: Eq + std::hash::Hash>(
    own: &'a [Record],
    added: &'a [Record],
    key: impl Fn(&'a Record) -> K,
) -> Vec<Option<usize>> {
    let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    for index in launch_order(own).into_iter().rev() {
        waiting.entry(key(&own[index])).or_default().push(index);
    }
    let mut partners = vec![None; added.len()];
    for index in launch_order(added) {
        partners[index] = waiting.get_mut(&key(&added[index])).and_then(Vec::pop);
    }
    partners
}

/// Rows are written as kernels finish, but ids are given as they are launched.
fn launch_order(records: &[Record]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..records.len()).collect();
    order.sort_by_key(|&index| records[index].dispatch.id);
    order
}

/// A warning that names the dispatches which only one of two passes has.
pub(super) fn disagreement(
    base: &Pass,
    pass: &Pass,
    partners: &[Option<usize>],
    adds_rows: bool,
) -> Option<String> {
    let mut is_paired = vec![false; base.records.len()];
    for &index in partners.iter().flatten() {
        is_paired[index] = true;
    }
    let unpaired = |pass: &Pass, is_paired: &dyn Fn(usize) -> bool| {
        let places = (0..pass.records.len()).filter(|&index| !is_paired(index));
        let rows = Vec::from_iter(places.map(|index| &pass.records[index]));
        (!rows.is_empty()).then(|| name_rows(&rows))
    };
    let fate = if adds_rows { "" } else { ", and are left out" };
    let (own, added) = (&base.file, &pass.file);
    let only_own = unpaired(base, &|index| is_paired[index])
        .map(|rows| format!("{rows} of {own} are not in {added}"));
    let only_added = unpaired(pass, &|index| partners[index].is_some())
        .map(|rows| format!("{rows} of {added} are not in {own}{fate}"));
    let lists = Vec::from_iter(only_own.into_iter().chain(only_added));
    (!lists.is_empty()).then(|| {
        format!(
            "the passes launched different kernels, or one was filtered: {}. The rest are joined \
             by kernel, size and occurrence",
            lists.join("; ")
        )
    })
}
