//! The CSV that `wavecast inspect` prints, which holds a trace that is already joined.

use super::launches::Launches;
use super::values::WideCounters;
use crate::Result;
use crate::device::Card;
use crate::trace::dispatch::{Allocation, LaunchLds};
use crate::trace::pass::Record;
use crate::trace::table::{Header, Row, Table};
use crate::trace::{ReadOptions, names};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::Arc;

const COUNTER_PREFIX: &str = "counters.";

pub(in crate::trace) fn read(table: &mut Table, options: &ReadOptions) -> Result<Vec<Record>> {
    let header = table.header();
    let mut launches = Launches::new(header);
    let counters = WideCounters::new(counter_columns(header), options);
    let texts = ["source", "gpu", "rank"].map(|name| header.find(name));
    let kernel = header.find("kernel");
    let [product, target, cus, first] =
        ["card.product", "card.target", "card.cus", "first"].map(|name| header.find(name));
    let allocation = ["vgprs", "agprs", "sgprs", "lds_bytes"]
        .map(|name| header.find(&format!("recorded.{name}")));
    let [omitted, lds, dynamic_lds] =
        ["omitted", "lds_bytes", "dynamic_lds_bytes"].map(|name| header.find(name));

    let mut cards = FxHashSet::<Arc<Card>>::default();
    let mut records = Vec::new();
    while let Some(row) = table.next_row()? {
        let mut record = launches.record(row)?;
        counters.read(row, &mut record)?;
        let dispatch = &mut record.dispatch;
        let [source, gpu, rank] = texts.map(|column| launches.labels.get(&text(row, column)));
        dispatch.source = source.unwrap_or_else(|| row.header().file.clone());
        (dispatch.gpu, dispatch.rank) = (gpu, rank);
        dispatch.kernel = launches.labels.get(&with_controls(text(row, kernel)));
        dispatch.first = match first {
            Some(column) => row.text(column).eq_ignore_ascii_case("true"),
            None => records.is_empty(),
        };
        let card = Card::new(&text(row, product), &text(row, target), row.integer(cus)?);
        dispatch.card = cards.get(&card).cloned().unwrap_or_else(|| Arc::new(card));
        cards.insert(dispatch.card.clone());
        dispatch.allocation = read_allocation(row, allocation, &row.text(omitted))?;
        dispatch.launch_lds = (row.integer(lds)?.map(LaunchLds::Whole))
            .or(row.integer(dynamic_lds)?.map(LaunchLds::Dynamic));
        records.push(record);
    }
    Ok(records)
}

fn counter_columns(header: &Header) -> Vec<(usize, String)> {
    let counter = |(column, name): (usize, &str)| {
        let (prefix, name) = name.split_at_checked(COUNTER_PREFIX.len())?;
        let name = names::canonical(name).unwrap_or_else(|| name.to_owned());
        prefix
            .eq_ignore_ascii_case(COUNTER_PREFIX)
            .then_some((column, name))
    };
    header.columns().filter_map(counter).collect()
}

fn read_allocation(
    row: &Row,
    columns: [Option<usize>; 4],
    omitted: &str,
) -> Result<Option<Allocation>> {
    let [vgprs, agprs, sgprs, lds_bytes] = columns.map(|column| row.integer::<u32>(column));
    let Some(vgprs) = vgprs? else {
        return Ok(None);
    };
    Ok(Some(Allocation {
        vgprs,
        agprs: agprs?,
        sgprs: sgprs?.unwrap_or(0),
        lds_bytes: lds_bytes?.unwrap_or(0),
        omits_agprs: omitted.contains("agprs"),
        omits_dynamic_lds: omitted.contains("lds"),
        ignores_pool: false,
    }))
}

/// A cell without the apostrophe that keeps a spreadsheet from taking it for a formula.
fn text(row: &Row, column: Option<usize>) -> Cow<'_, str> {
    let cell = row.text(column);
    match cell.strip_prefix('\'') {
        Some(guarded) if guarded.starts_with(['=', '+', '-', '@']) => guarded.to_owned().into(),
        _ => cell,
    }
}

/// Puts back the control characters that the output spelled out, as `\t` or `\u{1b}`.
fn with_controls(name: Cow<'_, str>) -> Cow<'_, str> {
    if !name.contains('\\') {
        return name;
    }
    let controls = ('\0'..='\u{9f}').filter(|letter| letter.is_control());
    let put_back = |name: String, control: char| {
        name.replace(&control.escape_default().to_string(), &control.to_string())
    };
    controls.fold(name.into_owned(), put_back).into()
}
