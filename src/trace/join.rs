//! Joining the passes of one process into one list of dispatches.
//!
//! Two rows are the same dispatch when they have the same GPU, kernel and sizes, and are the same
//! occurrence of those in their runs. A pass that a filter thinned out is matched by dispatch id
//! instead, provided that each of its ids names the same launch in the other.
//!
//! Counter collection slows a kernel, so the time comes from a pass without counters where there is
//! one. Otherwise it is the median over the passes.

use super::counters::{Merger, rename};
use super::doubts::name_rows;
use super::pass::{Pass, Record};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The file in which Omniperf has joined its passes. It says which dispatches the profile is of.
pub(super) const JOINED: &str = "pmc_perf";
/// Omniperf's run without counters. It lists the dispatches that a filter left out too.
const TIMESTAMPS: &str = "timestamps";
/// The integral of whichever level counter its pass recorded.
const ACCUMULATOR: &str = "SQ_ACCUM_PREV_HIRES";

pub(super) fn join(mut passes: Vec<Pass>, warnings: &mut Vec<String>) -> Vec<Record> {
    drop_nameless(&mut passes, warnings);
    name_accumulators(&mut passes);
    let is_joined = |pass: &Pass| pass.stem() == JOINED;
    let only_times = |pass: &Pass| pass.stem() == TIMESTAMPS && !pass.has_counters();
    passes.sort_by_cached_key(|pass| {
        let longest = Reverse(pass.records.len());
        (
            !is_joined(pass),
            only_times(pass),
            longest,
            !pass.has_counters(),
        )
    });
    let mut passes = passes.into_iter();
    let Some(mut base) = passes.next() else {
        return Vec::new();
    };
    let is_closed = is_joined(&base);

    let mut is_timed_alone = vec![!base.has_counters(); base.records.len()];
    let mut merger = Merger::default();
    for mut pass in passes {
        adopt_gpu(&base, &mut pass, warnings);
        let partners = pair(&base.records, &pass.records);
        let adds_rows = !is_closed && !only_times(&pass);
        warnings.extend(disagreement(&base, &pass, &partners, adds_rows));
        let is_alone = !pass.has_counters();
        for (record, partner) in pass.records.into_iter().zip(partners) {
            if let Some(index) = partner {
                let own = &mut base.records[index];
                // A joined file's time already stands for its counter passes.
                if is_alone || !is_closed || own.dispatch.measured.is_none() {
                    add_time(own, &mut is_timed_alone[index], &record, is_alone);
                }
                absorb(own, &record, &mut merger);
            } else if adds_rows {
                base.records.push(record);
                is_timed_alone.push(is_alone);
            }
        }
    }
    base.records.iter_mut().for_each(settle_time);
    base.records
}

/// Omniperf leaves rows of nothing but times when its filter matches no kernel.
fn drop_nameless(passes: &mut Vec<Pass>, warnings: &mut Vec<String>) {
    let is_named = |pass: &Pass| pass.records.iter().any(|r| r.dispatch.kernel.is_some());
    let Some(named) = passes
        .iter()
        .find(|pass| is_named(pass))
        .map(|pass| pass.file.clone())
    else {
        return;
    };
    passes.retain(|pass| {
        let is_of_use = is_named(pass) || pass.has_counters();
        if !is_of_use {
            let rows = name_rows(&pass.records.iter().collect::<Vec<_>>());
            warnings.push(format!(
                "{}: {rows}: no kernel names or counters, so the dispatches are those of {named}",
                pass.file
            ));
        }
        is_of_use
    });
}

/// Where several passes have an accumulator, each takes the name that rocprofiler-compute gives it.
fn name_accumulators(passes: &mut [Pass]) {
    let has_accumulator = |pass: &Pass| pass.counters.contains(ACCUMULATOR);
    if passes.iter().filter(|pass| has_accumulator(pass)).count() < 2 {
        return;
    }
    for pass in passes.iter_mut().filter(|pass| has_accumulator(pass)) {
        let is_level = |name: &&String| name.starts_with("SQ_") && name.contains("LEVEL");
        if let [level] = pass.counters.iter().filter(is_level).collect::<Vec<_>>()[..] {
            let counters = pass.records.iter_mut().map(|r| &mut r.dispatch.counters);
            rename(counters, ACCUMULATOR, &format!("{level}_ACCUM"));
        }
    }
}

/// A batch system may give the timing run another GPU than the counter run. They are the same
/// program if each used one GPU and both launched the very same kernels.
fn adopt_gpu(base: &Pass, pass: &mut Pass, warnings: &mut Vec<String>) {
    let (own, other) = (base.gpus(), pass.gpus());
    let key = |record| {
        Key::of(
            record,
            Known {
                gpu: false,
                sizes: true,
            },
        )
    };
    let is_rerun = base.has_counters() != pass.has_counters()
        && (own.len(), other.len()) == (1, 1)
        && own != other
        && base
            .records
            .iter()
            .map(key)
            .eq(pass.records.iter().map(key));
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

/// Each profiler marks the kernel descriptor's symbol in its own way.
fn without_descriptor_suffix(name: &str) -> &str {
    let mut suffixes = ["[clone .kd]", "(.kd)", ".kd"].into_iter();
    let bare = suffixes.find_map(|suffix| name.strip_suffix(suffix));
    bare.unwrap_or(name).trim_end()
}

/// For each of `added`, the place in `own` of the same dispatch.
fn pair(own: &[Record], added: &[Record]) -> Vec<Option<usize>> {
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
fn disagreement(
    base: &Pass,
    pass: &Pass,
    partners: &[Option<usize>],
    adds_rows: bool,
) -> Option<String> {
    let mut is_paired = vec![false; base.records.len()];
    for &index in partners.iter().flatten() {
        is_paired[index] = true;
    }
    let lone_own = base
        .records
        .iter()
        .zip(is_paired)
        .filter(|(_, paired)| !paired);
    let lone_added = pass
        .records
        .iter()
        .zip(partners)
        .filter(|(_, partner)| partner.is_none());
    let lone_own: Vec<&Record> = lone_own.map(|(record, _)| record).collect();
    let lone_added: Vec<&Record> = lone_added.map(|(record, _)| record).collect();
    let fate = if adds_rows { "" } else { ", and are left out" };
    let sides = [(lone_own, base, pass, ""), (lone_added, pass, base, fate)];
    let lists: Vec<String> = (sides.iter().filter(|(lone, ..)| !lone.is_empty()))
        .map(|(lone, with, without, fate)| {
            format!(
                "{} of {} are not in {}{fate}",
                name_rows(lone),
                with.file,
                without.file
            )
        })
        .collect();
    (!lists.is_empty()).then(|| {
        format!(
            "the passes launched different kernels, or one was filtered: {}. The rest are joined \
             by kernel, size and occurrence",
            lists.join("; ")
        )
    })
}

fn add_time(own: &mut Record, own_is_alone: &mut bool, added: &Record, added_is_alone: bool) {
    let Some(time) = added.dispatch.measured else {
        if own.dispatch.measured.is_none() {
            own.time_fault = own.time_fault.or(added.time_fault);
        }
        return;
    };
    if own.dispatch.measured.is_none() || (added_is_alone && !*own_is_alone) {
        (own.dispatch.measured, own.time_fault) = (Some(time), added.time_fault);
        own.other_times.clear();
        *own_is_alone = added_is_alone;
    } else if added_is_alone == *own_is_alone {
        own.other_times.push(time);
    }
}

/// Takes the median of a dispatch's times: of two in the middle, the shorter.
fn settle_time(record: &mut Record) {
    let mut times = std::mem::take(&mut record.other_times);
    if !times.is_empty() {
        times.extend(record.dispatch.measured);
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        record.dispatch.measured = Some(times[(times.len() - 1) / 2]);
    }
}

fn absorb(own: &mut Record, added: &Record, merger: &mut Merger) {
    own.activity = own.activity.max(added.activity);
    own.has_gaps |= added.has_gaps;
    let (own, added) = (&mut own.dispatch, &added.dispatch);
    merger.merge(&mut own.counters, &added.counters);
    own.grid = own.grid.or(added.grid);
    own.workgroup = own.workgroup.or(added.workgroup);
    own.allocation = own.allocation.or(added.allocation);
    if own.gpu.is_none() {
        own.gpu.clone_from(&added.gpu);
    }
    if own.card.is_unknown() {
        own.card = added.card.clone();
    }
}
