//! Joining the passes of one process into one list of dispatches.
//!
//! Counter collection slows a kernel, so the time comes from a pass without counters where there is
//! one. Otherwise it is the median over the passes. A file that Omniperf has joined keeps its own
//! times, except those that it took by row number from another kernel.

use super::counters::{Merger, rename};
use super::pairing::{adopt_gpu, disagreement, pair};
use super::pass::{Activity, Pass, Record};
use super::timestamps::TimeFault;
use super::warnings::name_rows;
use std::cmp::Reverse;

/// Omniperf's run without counters. It lists the dispatches that a filter left out too.
const TIMESTAMPS: &str = "timestamps";
/// The integral of whichever level counter its pass recorded.
const ACCUMULATOR: &str = "SQ_ACCUM_PREV_HIRES";
/// Omniperf averages timestamps as floating point, which moves a duration by up to this share.
const SAME_TIME: f64 = 0.01;

pub(super) fn join(mut passes: Vec<Pass>, warnings: &mut Vec<String>) -> Vec<Record> {
    drop_nameless(&mut passes, warnings);
    name_accumulators(&mut passes);
    for pass in &mut passes {
        let is_alone = !pass.has_counters();
        (pass.records.iter_mut()).for_each(|record| record.is_timed_alone = is_alone);
    }
    // A long file of that name holds each pass as it was recorded, and joins nothing.
    let is_closed = passes.iter().filter(|pass| pass.is_joined()).count() == 1;
    passes.sort_by_cached_key(|pass| {
        let longest = Reverse(pass.records.len());
        (
            !pass.is_joined(),
            is_timing_run(pass),
            longest,
            !pass.has_counters(),
        )
    });
    let mut passes = passes.into_iter();
    let Some(mut base) = passes.next() else {
        return Vec::new();
    };
    let mut merger = Merger::default();
    for mut pass in passes {
        adopt_gpu(&base, &mut pass, warnings);
        let partners = pair(&base.records, &pass.records);
        let adds_rows = !is_closed && !is_timing_run(&pass);
        warnings.extend(disagreement(&base, &pass, &partners, adds_rows));
        let rows_line_up = (partners.iter().copied()).eq((0..base.records.len()).map(Some));
        for (record, partner) in pass.records.into_iter().zip(partners) {
            match partner.map(|index| &mut base.records[index]) {
                Some(own) => {
                    if is_closed && own.dispatch.measured.is_some() {
                        check_joined_time(own, &record, rows_line_up);
                    } else {
                        add_time(own, &record);
                    }
                    merge_record(own, &record, &mut merger);
                }
                None if adds_rows => base.records.push(record),
                None => {}
            }
        }
    }
    base.records.iter_mut().for_each(take_median_time);
    base.records
}

fn is_timing_run(pass: &Pass) -> bool {
    pass.stem() == TIMESTAMPS && !pass.has_counters()
}

/// Omniperf leaves rows of nothing but times when its filter matches no kernel.
fn drop_nameless(passes: &mut Vec<Pass>, warnings: &mut Vec<String>) {
    let is_named = |pass: &Pass| pass.records.iter().any(|r| r.dispatch.kernel.is_some());
    let Some(first_named) = passes.iter().position(is_named) else {
        return;
    };
    let named = passes[first_named].file.clone();
    passes.retain(|pass| {
        let has_values = |record: &Record| record.activity != Activity::NoCounters;
        let is_of_use = is_named(pass) || pass.records.iter().any(has_values);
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

/// Notes the time that another run gave the same dispatch.
pub(super) fn add_time(own: &mut Record, added: &Record) {
    let Some(time) = added.dispatch.measured else {
        if own.dispatch.measured.is_none() {
            own.time_fault = own.time_fault.or(added.time_fault);
        }
        return;
    };
    if own.dispatch.measured.is_none() || (added.is_timed_alone && !own.is_timed_alone) {
        (own.dispatch.measured, own.time_fault) = (Some(time), added.time_fault);
        own.other_times.clear();
        own.is_timed_alone = added.is_timed_alone;
    } else if added.is_timed_alone == own.is_timed_alone {
        own.other_times.push(time);
    }
}

/// Omniperf copies the timing run's timestamps into its passes by row number. That gives rows the
/// times of other kernels where the runs differ, or where a filter thinned the passes out.
fn check_joined_time(own: &mut Record, added: &Record, rows_line_up: bool) {
    let times = own.dispatch.measured.zip(added.dispatch.measured);
    let Some((joined, timed)) = times.filter(|_| added.is_timed_alone) else {
        return;
    };
    if (joined / timed - 1.0).abs() < SAME_TIME {
        own.time_fault = added.time_fault;
    } else if !rows_line_up {
        (own.dispatch.measured, own.time_fault) = (Some(timed), Some(TimeFault::OtherKernel));
    }
}

/// Takes the median of a dispatch's times: of two in the middle, the shorter.
fn take_median_time(record: &mut Record) {
    let mut times = std::mem::take(&mut record.other_times);
    if !times.is_empty() {
        times.extend(record.dispatch.measured);
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        record.dispatch.measured = Some(times[(times.len() - 1) / 2]);
    }
}

fn merge_record(own: &mut Record, added: &Record, merger: &mut Merger) {
    own.activity = own.activity.max(added.activity);
    own.has_gaps |= added.has_gaps;
    let (own, added) = (&mut own.dispatch, &added.dispatch);
    merger.merge(&mut own.counters, &added.counters);
    own.grid = own.grid.or(added.grid);
    own.workgroup = own.workgroup.or(added.workgroup);
    own.complete_allocation(added);
    if own.gpu.is_none() {
        own.gpu.clone_from(&added.gpu);
    }
    if own.card.is_unknown() {
        own.card = added.card.clone();
    }
}
