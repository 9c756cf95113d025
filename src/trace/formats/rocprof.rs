//! The CSV files of rocprof v1, v2 and v3, Omniperf and rocprofiler-compute.
//!
//! A wide table has a row for each dispatch and a column for each counter. A long one has a row for
//! each counter of each dispatch, or for each instance of that counter.

use super::columns::{Columns, before_repeat_mark};
use super::commands::is_kernel;
use super::launches::Launches;
use super::values::{LongCell, LongCounters, read_wide};
use crate::Result;
use crate::trace::join::add_time;
use crate::trace::pass::Pass;
use crate::trace::roles::Role;
use crate::trace::table::{Row, Table};
use crate::trace::{ReadOptions, names};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

pub(super) fn read(table: &mut Table, options: &ReadOptions) -> Result<Vec<Pass>> {
    let launches = Launches::new(table.header());
    match [Role::CounterName, Role::CounterValue].map(|role| launches.columns.get(role)) {
        [Some(name), Some(value)] => read_long(table, launches, (name, value), options),
        [None, None] => read_wide(table, launches, options, is_dispatch, counter_columns),
        _ => Err(table
            .header()
            .error("needs both Counter_Name and Counter_Value, and has only one")),
    }
}

fn is_dispatch(row: &Row, columns: &Columns) -> Result<bool> {
    Ok(is_kernel(row, columns))
}

fn counter_columns(first_row: &Row, candidates: &[usize]) -> Vec<(usize, String)> {
    let header = first_row.header();
    let present: FxHashSet<&str> = header.columns().map(|(_, name)| name).collect();
    let counter = |&column: &usize| {
        let name = header.name(column);
        if before_repeat_mark(name).is_some_and(|original| present.contains(original)) {
            return None;
        }
        // A column that no profiler names is a user's own metric if its first cell is a number.
        let is_own = || {
            !name.to_lowercase().ends_with("_ns") && matches!(first_row.number(column), Ok(Some(_)))
        };
        let own = || is_own().then(|| name.to_owned());
        Some((column, names::canonical(name).or_else(own)?))
    };
    candidates.iter().filter_map(counter).collect()
}

fn read_long(
    table: &mut Table,
    mut launches: Launches,
    (name, value): (usize, usize),
    options: &ReadOptions,
) -> Result<Vec<Pass>> {
    let mut identities = [Role::Id, Role::Correlation, Role::Begin].into_iter();
    let Some(identity) = identities.find_map(|role| launches.columns.get(role)) else {
        let cause = "has a row per counter, but no Dispatch_Id to say which rows belong together";
        return Err(table.header().error(cause));
    };
    let mut counters: Vec<LongCounters> = Vec::new();
    // Each dispatch's place in its process, and its begin in each of the runs that the file holds.
    let mut seen = FxHashMap::default();
    while let Some(row) = table.next_row()? {
        if !is_kernel(row, &launches.columns) {
            continue;
        }
        let process = launches.process(row);
        counters.resize_with(counters.len().max(process + 1), LongCounters::default);
        let labels = [Role::Gpu, Role::Kernel].map(|role| launches.label(row, role));
        if row.text(identity).is_empty() {
            return Err(row.error_in(identity, "is empty, so the counter is of no dispatch"));
        }
        let key = (process, labels, row.integer::<u64>(identity)?);
        let begin = row.text(launches.columns.get(Role::Begin));
        let (index, begins) = match seen.entry(key) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => {
                let record = launches.record(row)?;
                place.insert((launches.push(row, record).1, vec![begin.to_string()]))
            }
        };
        let known = begins.iter().rposition(|known| *known == begin);
        let run = u8::try_from(known.unwrap_or(begins.len()))
            .map_err(|_| row.error("past the limit of 256 runs of one dispatch"))?;
        if known.is_none() {
            let again = launches.record(row)?;
            add_time(&mut launches.pass(process).records[*index], &again);
            begins.push(begin.to_string());
        }
        let cell = LongCell { name, value, run };
        counters[process].add(row, cell, (launches.pass(process), *index), options)?;
    }
    for (process, counters) in counters.into_iter().enumerate() {
        counters.store_in(launches.pass(process));
    }
    Ok(launches.finish())
}
