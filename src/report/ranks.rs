//! A run's time on each of its ranks and GPUs, which work side by side.

use super::table::Table;
use super::text::{count, duration, or_unknown, signed_percent};
use crate::statistics::error_pct;
use crate::study::Row;
use crate::units::Nanoseconds;
use indexmap::IndexMap;
use serde::Serialize;

const MOST_LINES: usize = 64;

/// A time is known only if every dispatch has one.
#[derive(Serialize)]
pub(super) struct Rank<'a> {
    rank: Option<&'a str>,
    gpu: Option<&'a str>,
    device: &'a str,
    dispatches: usize,
    pub measured_ns: Option<Nanoseconds>,
    pub predicted_ns: Option<Nanoseconds>,
}

/// None for the rows of a table without counts.
pub(super) fn of(rows: &[Row]) -> Vec<Rank<'_>> {
    let mut ranks = IndexMap::<_, Vec<&Row>>::new();
    for row in rows.iter().filter(|row| row.job.is_in_a_run()) {
        let dispatch = row.job.recorded.as_ref();
        let labels = dispatch.map(|own| (own.rank.as_deref(), own.gpu.as_deref()));
        ranks
            .entry((
                labels.unwrap_or_default(),
                row.job.count.map(|_| row.job.device.name()),
            ))
            .or_default()
            .push(row);
    }
    let ranks = ranks.into_iter().map(|(((rank, gpu), _), rows)| Rank {
        rank,
        gpu,
        device: rows[0].job.device.name(),
        dispatches: rows.iter().map(|row| row.job.calls()).sum(),
        measured_ns: rows
            .iter()
            .map(|row| row.job.in_all(row.job.measured))
            .sum(),
        predicted_ns: rows.iter().map(|row| row.job.in_all(row.predicted())).sum(),
    });
    ranks.collect()
}

/// A line for each, the longest first, if there are several.
pub(super) fn table(rows: &[Row]) -> Option<Table> {
    let mut ranks = Some(of(rows)).filter(|ranks| ranks.len() > 1)?;
    let time = |rank: &Rank<'_>| rank.measured_ns.or(rank.predicted_ns).unwrap_or_default().0;
    ranks.sort_by(|a, b| time(b).total_cmp(&time(a)));
    let headings = [
        "rank",
        "GPU",
        "device",
        ">dispatches",
        ">measured",
        ">predicted",
        ">error",
    ];
    let mut table = Table::new(&headings);
    for rank in ranks.iter().take(MOST_LINES) {
        let times = rank.predicted_ns.zip(rank.measured_ns);
        let error = times.and_then(|(predicted, measured)| error_pct(predicted.0, measured.0));
        table.add([
            or_unknown(rank.rank, str::to_owned),
            or_unknown(rank.gpu, str::to_owned),
            rank.device.to_owned(),
            count(rank.dispatches as f64),
            or_unknown(rank.measured_ns, duration),
            or_unknown(rank.predicted_ns, duration),
            or_unknown(error, |error| signed_percent(error / 100.0)),
        ]);
    }
    if let Some(more @ 1..) = ranks.len().checked_sub(MOST_LINES) {
        let cells = [format!("… and {more} more")].into_iter();
        table.add(cells.chain(vec![String::new(); headings.len() - 1]));
    }
    Some(table.without_empty_columns())
}
