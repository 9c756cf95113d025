//! Counter values, from a column each or from a row each.

use super::columns::Columns;
use super::launches::Launches;
use crate::Result;
use crate::trace::counters::{CounterNames, Counters};
use crate::trace::pass::{Activity, Pass, Record};
use crate::trace::table::{MAX_COLUMNS, Row, Table};
use crate::trace::{ReadOptions, names};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What profilers, pandas and spreadsheets write where a metric has no value, as after 0 / 0.
const NO_VALUE: [&str; 10] = [
    "nan", "-nan", "inf", "-inf", "infinity", "n/a", "na", "#n/a", "none", "null",
];
/// The most counter values that one process may hold: 2 GiB of them.
const MAX_VALUES: usize = 1 << 28;

/// One counter's cell. Sets `has_gaps` where it says that there is no value.
fn read_value(row: &Row, column: usize, name: &str, has_gaps: &mut bool) -> Result<Option<f64>> {
    if row.header().has_semicolons() && names::is_raw(name) {
        row.refuse_thousands(column)?;
    }
    match row.number(column) {
        Ok(Some(value)) if value < 0.0 && names::is_raw(name) => {
            Err(row.error_in(column, "is negative, which no count can be"))
        }
        Ok(Some(value)) if value.abs() > u64::MAX as f64 => {
            Err(row.error_in(column, "is more than a 64-bit counter can hold"))
        }
        Err(_) if NO_VALUE.contains(&row.text(column).to_lowercase().as_str()) => {
            *has_gaps = true;
            Ok(None)
        }
        outcome => outcome,
    }
}

/// The counters of a table that has a column for each.
pub(super) struct WideCounters {
    all: Arc<BTreeSet<String>>,
    names: Arc<CounterNames>,
    kept: Vec<(usize, String)>,
    dropped: Vec<usize>,
}

impl WideCounters {
    /// `counters` gives each one's column and name. Of two with one name, the first is read.
    pub fn new(counters: Vec<(usize, String)>, options: &ReadOptions) -> Self {
        let all: BTreeSet<String> = counters.iter().map(|(_, name)| name.clone()).collect();
        let (mut names, mut kept, mut dropped) = (IndexSet::new(), Vec::new(), Vec::new());
        for (column, name) in counters {
            let total = names::total_of(&name);
            let is_wanted =
                options.keeps(&name) || (options.keeps(&total) && !all.contains(&total));
            if is_wanted && names.insert(name.clone()) {
                kept.push((column, name));
            } else {
                dropped.push(column);
            }
        }
        Self {
            all: Arc::new(all),
            names: Arc::new(CounterNames::new(names)),
            kept,
            dropped,
        }
    }

    pub fn read(&self, row: &Row, record: &mut Record) -> Result<()> {
        let mut values = Vec::with_capacity(self.kept.len());
        for (column, name) in &self.kept {
            let value = read_value(row, *column, name, &mut record.has_gaps)?;
            record.activity = record.activity.max(Activity::of(value));
            values.push(value.unwrap_or(f64::NAN));
        }
        for &column in &self.dropped {
            if record.activity == Activity::Counted {
                break;
            }
            let value = row.number(column).unwrap_or(None);
            record.activity = record.activity.max(Activity::of(value));
        }
        record.dispatch.counters = Counters::new(self.names.clone(), &values);
        Ok(())
    }
}

/// Reads a table with a row for each dispatch. The first such row shows which of the columns
/// without a role are counters.
pub(super) fn read_wide(
    table: &mut Table,
    mut launches: Launches,
    options: &ReadOptions,
    is_dispatch: impl Fn(&Row, &Columns) -> Result<bool>,
    counter_columns: impl Fn(&Row, &[usize]) -> Vec<(usize, String)>,
) -> Result<Vec<Pass>> {
    let mut counters = None;
    while let Some(row) = table.next_row()? {
        if is_dispatch(row, &launches.columns)? {
            let counters = counters.get_or_insert_with(|| {
                WideCounters::new(counter_columns(row, &launches.columns.others), options)
            });
            let mut record = launches.record(row)?;
            counters.read(row, &mut record)?;
            let (process, _) = launches.push(row, record);
            launches.pass(process).counters.clone_from(&counters.all);
        }
    }
    Ok(launches.finish())
}

/// The counters of one process, from a table that has a row for each value.
#[derive(Default)]
pub(super) struct LongCounters {
    /// Each name as written, and its place among those kept.
    places: FxHashMap<String, Option<usize>>,
    all: BTreeSet<String>,
    kept: IndexSet<String>,
    /// By dispatch, then by place.
    values: Vec<Vec<f64>>,
    /// The run that each value is from.
    runs: Vec<Vec<u8>>,
}

/// Where a row has its counter, and which run recorded it.
#[derive(Clone, Copy)]
pub(super) struct LongCell {
    pub name: usize,
    pub value: usize,
    /// Values of one run are instances, which add up. Another run's would count the same again.
    pub run: u8,
}

impl LongCounters {
    /// Gives a row's counter to the dispatch at `index` in `pass`.
    pub fn add(
        &mut self,
        row: &Row,
        cell: LongCell,
        (pass, index): (&mut Pass, usize),
        options: &ReadOptions,
    ) -> Result<()> {
        let written = row.text(cell.name);
        if written.is_empty() {
            return Ok(());
        }
        let place = match self.places.get(written.as_ref()) {
            Some(&place) => place,
            None => self.admit(&written, options),
        };
        if self.places.len() > MAX_COLUMNS || self.kept.len() * pass.records.len() > MAX_VALUES {
            return Err(row.error(format!(
                "past the limit of {MAX_COLUMNS} counters or {MAX_VALUES} counter values"
            )));
        }
        let record = &mut pass.records[index];
        let value = read_value(row, cell.value, &written, &mut record.has_gaps)?;
        record.activity = record.activity.max(Activity::of(value));
        if let (Some(place), Some(value)) = (place, value) {
            self.values.resize_with(pass.records.len(), Vec::new);
            self.runs.resize_with(pass.records.len(), Vec::new);
            let (values, runs) = (&mut self.values[index], &mut self.runs[index]);
            values.resize(self.kept.len(), f64::NAN);
            runs.resize(self.kept.len(), 0);
            if values[place].is_nan() {
                (values[place], runs[place]) = (value, cell.run);
            } else if runs[place] == cell.run {
                values[place] += value;
            }
        }
        Ok(())
    }

    fn admit(&mut self, written: &str, options: &ReadOptions) -> Option<usize> {
        let name = names::canonical(written).unwrap_or_else(|| written.to_owned());
        let place = options
            .keeps_part(&name)
            .then(|| self.kept.insert_full(name.clone()).0);
        self.all.insert(name);
        self.places.insert(written.to_owned(), place);
        place
    }

    pub fn store_in(self, pass: &mut Pass) {
        let names = Arc::new(CounterNames::new(self.kept));
        let values = self.values.into_iter().chain(std::iter::repeat(Vec::new()));
        for (record, values) in pass.records.iter_mut().zip(values) {
            record.dispatch.counters = Counters::new(names.clone(), &values);
        }
        pass.counters = Arc::new(self.all);
    }
}
