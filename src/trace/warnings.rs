//! Warnings about a recording: which rows may be wrong, and why.

use super::pass::{Activity, Record};
use super::{Allocation, Dispatch};
use crate::Arch;
use indexmap::IndexMap;

/// The counters that the checks read. They are kept whatever else is left out.
pub(super) const CHECKED_COUNTERS: [&str; 3] = ["GRBM_GUI_ACTIVE", "SQ_CYCLES", "SQ_WAVES"];

/// No card runs a kernel at fewer clocks a nanosecond.
const SLOWEST_GHZ: f64 = 0.25;
/// Counters and times come from different runs, which differ by up to this factor.
const RUN_TO_RUN: f64 = 1.25;
/// The most ranges of rows that a warning lists.
const MAX_RANGES: usize = 8;

/// `file` is the one that all were read from. Without it, each was read from its own source.
pub(super) fn find(records: &[Record], file: Option<&str>) -> Vec<String> {
    let mut by_cause: IndexMap<(&str, &str), Vec<&Record>> = IndexMap::new();
    for record in records {
        for cause in causes(record).into_iter().flatten() {
            by_cause
                .entry((file.unwrap_or(&record.dispatch.source), cause))
                .or_default()
                .push(record);
        }
    }
    let warnings = by_cause.iter();
    (warnings.map(|((file, cause), rows)| format!("{file}: {}: {cause}", name_rows(rows))))
        .collect()
}

fn causes(record: &Record) -> [Option<&'static str>; 8] {
    let dispatch = &record.dispatch;
    let is_all_zero = record.activity == Activity::AllZero;
    [
        record.time_fault.map(|fault| fault.cause()),
        dispatch
            .kernel
            .is_none()
            .then_some("no kernel name is recorded"),
        (dispatch.kernel.as_deref())
            .is_some_and(|name| name.eq_ignore_ascii_case("total"))
            .then_some("it is named like a spreadsheet's row of totals, but is read as a kernel"),
        is_all_zero.then_some("all counters are zero, so their collection may have failed"),
        record
            .has_gaps
            .then_some("a counter is not a finite number, and is left out"),
        record
            .is_mixed
            .then_some("the passes joined in this row launched different kernels"),
        clock_warning(dispatch).filter(|_| !is_all_zero),
        wave_warning(dispatch).filter(|_| !is_all_zero),
    ]
}

fn clock_warning(dispatch: &Dispatch) -> Option<&'static str> {
    let cycles = dispatch.counters.get("GRBM_GUI_ACTIVE")?;
    let time = dispatch.measured?.0;
    // Each of several dies has four shader engines. A card of one die has eight.
    let engines = dispatch.counters.get("SQ_CYCLES").map(|sum| sum / cycles);
    let has_one_die = engines.is_some_and(|engines| !(1.0..6.5).contains(&engines))
        || dispatch.allocation.is_some_and(Allocation::is_old);
    // The dies that the counter adds up and their fastest clock, or guesses for unmodelled cards.
    let target = dispatch.card.target.as_deref();
    let (dies, fastest_ghz) = match (target.and_then(Arch::of_target), target) {
        (Some(arch), _) => (arch.traits().most_dies, arch.traits().fastest_ghz),
        (_, None) if has_one_die => (1.0, 2.1),
        (_, Some(_)) => (1.0, 3.0),
        (_, None) => (8.0, 2.4),
    };
    let overhead = 5e4 * dies;
    if cycles / time < SLOWEST_GHZ {
        Some(
            "the cycle count (GRBM_GUI_ACTIVE) contradicts the time: it implies an impossibly slow \
             clock, so one of them may be another kernel's",
        )
    } else if (cycles / dies - overhead) / time > fastest_ghz * RUN_TO_RUN {
        Some(
            "the cycle count (GRBM_GUI_ACTIVE) contradicts the time: it implies an impossibly fast \
             clock, so one of them may be another kernel's",
        )
    } else {
        None
    }
}

fn wave_warning(dispatch: &Dispatch) -> Option<&'static str> {
    let (counted, workgroup) = (dispatch.counters.get("SQ_WAVES")?, dispatch.workgroup?);
    let workgroups = dispatch.grid?.div_ceil(workgroup.into()) as f64;
    let fewest = dispatch.grid? as f64 / 64.0;
    // Some cards have waves of 32, and a wave that is saved and restored counts again.
    let most = 2.0 * workgroups * f64::from(workgroup.div_ceil(32));
    (counted < 0.9 * fewest || counted > most).then_some(
        "SQ_WAVES does not fit the grid, so the counters may be incomplete or another kernel's",
    )
}

/// Rows as a warning names them: "3 dispatches (ids 0-1, 7; lines 2-3, 9)".
pub(super) fn name_rows(records: &[&Record]) -> String {
    let ids = ranges(records.iter().filter_map(|record| record.dispatch.id));
    let lines = ranges(
        records
            .iter()
            .map(|record| record.line)
            .filter(|&line| line > 0),
    );
    match (records.len(), ids.is_empty()) {
        (1, true) if lines.is_empty() => "a dispatch".to_owned(),
        (1, false) if lines.is_empty() => format!("dispatch {ids}"),
        (count, true) if lines.is_empty() => format!("{count} dispatches"),
        (count, false) if lines.is_empty() => format!("{count} dispatches (ids {ids})"),
        (1, true) => format!("the dispatch on line {lines}"),
        (1, false) => format!("dispatch {ids} (line {lines})"),
        (count, true) => format!("{count} dispatches (lines {lines})"),
        (count, false) => format!("{count} dispatches (ids {ids}; lines {lines})"),
    }
}

fn ranges(numbers: impl Iterator<Item = u64>) -> String {
    let mut numbers: Vec<u64> = numbers.collect();
    numbers.sort_unstable();
    let runs = numbers
        .chunk_by(|a, b| b - a <= 1)
        .take(MAX_RANGES + 1)
        .enumerate();
    let texts = runs.map(|(index, run)| match (run[0], run[run.len() - 1]) {
        _ if index == MAX_RANGES => "…".to_owned(),
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    texts.collect::<Vec<_>>().join(", ")
}
