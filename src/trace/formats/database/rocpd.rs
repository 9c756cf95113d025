//! rocpd, the database that rocprofv3 writes.

use super::sqlite::Sqlite;
use crate::device::Card;
use crate::trace::ReadOptions;
use crate::trace::formats::launches::Launches;
use crate::trace::formats::values::{LongCell, LongCounters};
use crate::trace::pass::Pass;
use crate::trace::roles::Role;
use crate::trace::table::{Header, Row};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The view of the counters, before schema 4 and from it on.
const COUNTER_VIEWS: [&str; 2] = ["counters_collection", "kernel_pmc_events"];

pub(super) fn read(database: &Sqlite, options: &ReadOptions) -> Result<Vec<Pass>> {
    let cards = cards(database)?;
    let kernels = database.header("kernels")?;
    let mut launches = Launches::new(&kernels);
    launches.blank.dispatch.source = database.name.clone();
    let counter_view = COUNTER_VIEWS.into_iter().find(|view| database.has(view));
    let counter_header = counter_view.map(|view| database.header(view)).transpose()?;
    // Dispatch ids repeat between the runs of a merged database.
    let run_columns = ["guid", "pid"].into_iter().find_map(|label| {
        kernels
            .find(label)
            .zip(counter_header.as_ref()?.find(label))
    });
    let (kernel_run, counter_run) = run_columns.unzip();
    let mut places = FxHashMap::default();
    database.for_each_row("kernels", |row| {
        let mut record = launches.record(row)?;
        let gpu = row.text(launches.columns.get(Role::Gpu));
        if let Some(card) = cards.get(gpu.as_ref()) {
            record.dispatch.card = Arc::clone(card);
        }
        let key = (row.text(kernel_run).into_owned(), record.dispatch.id);
        places.insert(key, launches.push(row, record));
        Ok(())
    })?;
    let mut passes = launches.finish();
    if let Some((view, header)) = counter_view.zip(counter_header.as_ref()) {
        let place = |row: &Row, id| {
            places
                .get(&(row.text(counter_run).into_owned(), id))
                .copied()
        };
        add_counters(database, (view, header), &mut passes, place, options)?;
    }
    Ok(passes)
}

fn add_counters(
    database: &Sqlite,
    (view, header): (&str, &Header),
    passes: &mut [Pass],
    place: impl Fn(&Row, Option<u64>) -> Option<(usize, usize)>,
    options: &ReadOptions,
) -> Result<()> {
    let columns = [
        header.find("dispatch_id"),
        header.find_any(&["counter_name", "pmc_name"]),
        header.find_any(&["value", "pmc_value"]),
    ];
    let [Some(id), Some(name), Some(value)] = columns else {
        let cause = "needs the columns dispatch_id, counter_name and value";
        return Err(Error::in_file(&*header.file, cause));
    };
    let cell = LongCell {
        name,
        value,
        run: 0,
    };
    let mut counters: Vec<_> = passes.iter().map(|_| LongCounters::default()).collect();
    database.for_each_row(view, |row| match place(row, row.integer(id)?) {
        Some((pass, index)) => counters[pass].add(row, cell, (&mut passes[pass], index), options),
        None => Err(row.error_in(id, "is no dispatch of the view kernels")),
    })?;
    for (counters, pass) in counters.into_iter().zip(passes) {
        counters.store_in(pass);
    }
    Ok(())
}

/// Each GPU's card, by its absolute index.
fn cards(database: &Sqlite) -> Result<FxHashMap<String, Arc<Card>>> {
    let mut cards = FxHashMap::default();
    if database.has("rocpd_info_agent") {
        database.for_each_row("rocpd_info_agent", |row| {
            let cell = |name| row.text(row.header().find(name));
            if cell("type").eq_ignore_ascii_case("gpu") {
                let details = serde_json::from_str(&cell("extdata"));
                let details: serde_json::Value = details.unwrap_or_default();
                let cus = details["cu_count"]
                    .as_u64()
                    .and_then(|cus| cus.try_into().ok());
                let card = Card::new(&cell("product_name"), &cell("name"), cus);
                cards.insert(cell("absolute_index").into_owned(), Arc::new(card));
            }
            Ok(())
        })?;
    }
    Ok(cards)
}
