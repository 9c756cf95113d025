//! The output of `inspect`. Its CSV reads back to the same trace.

use super::document::Document;
use super::row::Number;
use super::table::Table;
use super::text::{count, duration, or_unknown, percent};
use crate::device::{Card, Device};
use crate::study::inspection::total_time;
use crate::study::{Inspection, RankSummary};
use crate::trace::{Allocation, Counters, Dispatch};
use crate::units::Nanoseconds;
use crate::{names, statistics};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// More counters than this are summed up by hardware block.
const MOST_NAMES: usize = 30;

#[derive(Serialize)]
struct Row<'a> {
    kernel: Option<&'a str>,
    device: Option<&'a str>,
    grid: Option<u64>,
    workgroup: Option<u32>,
    source: &'a str,
    gpu: Option<&'a str>,
    rank: Option<&'a str>,
    dispatch: Option<u64>,
    first: bool,
    measured_ns: Option<Number>,
    card: &'a Card,
    recorded: Option<Allocation>,
    #[serde(serialize_with = "by_name")]
    counters: &'a Counters,
}

fn by_name<S: Serializer>(counters: &Counters, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counters.iter().map(|(name, value)| (name, Number(value))))
}

#[derive(Serialize)]
struct Summary<'a> {
    dispatches: usize,
    measured_ns: Option<Nanoseconds>,
    ranks: Vec<RankSummary<'a>>,
}

impl Document for Inspection {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.trace.dispatches.iter().map(|dispatch| Row {
            kernel: dispatch.kernel.as_deref(),
            device: self.device(dispatch).map(Device::name),
            grid: dispatch.grid,
            workgroup: dispatch.workgroup,
            source: &dispatch.source,
            gpu: dispatch.gpu.as_deref(),
            rank: dispatch.rank.as_deref(),
            dispatch: dispatch.id,
            first: dispatch.first,
            measured_ns: dispatch.measured.map(|time| Number(time.0)),
            card: &dispatch.card,
            recorded: dispatch.allocation,
            counters: &dispatch.counters,
        })
    }

    fn warnings(&self) -> &[String] {
        &self.trace.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.cards.values().flatten()
    }

    fn summary(&self) -> impl Serialize {
        Summary {
            dispatches: self.trace.dispatches.len(),
            measured_ns: total_time(&self.trace.dispatches),
            ranks: self.ranks(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", launch_table(self))?;
        let ranks = self.ranks();
        if ranks.len() > 1 {
            writeln!(out, "{}\n", rank_table(&ranks))?;
        }
        let cards = self.cards.iter();
        let facts = std::iter::once(("dispatches", dispatch_line(&self.trace.dispatches)))
            .chain(cards.map(|(card, device)| ("card", card_line(card, device.as_ref()))))
            .chain([("counters", counter_line(self))]);
        writeln!(out, "{}", Table::of_facts(facts))
    }
}

fn launch_table(inspection: &Inspection) -> Table {
    let headings = [
        "kernel",
        ">grid",
        ">workgroup",
        ">registers",
        ">LDS",
        ">dispatches",
        ">median",
        ">total",
    ];
    let mut table = Table::new(&headings);
    for group in inspection.launches() {
        let first = group[0];
        // What the register columns mean depends on the architecture.
        let held = (inspection.device(first)).and_then(|device| first.resources(device.arch()));
        let times = group
            .iter()
            .filter_map(|dispatch| Some(dispatch.measured?.0));
        table.add([
            names::readable(first.kernel.as_deref().unwrap_or("unnamed")),
            or_unknown(first.grid, |size| count(size as f64)),
            or_unknown(first.workgroup, |size| size.to_string()),
            or_unknown(held, |held| {
                held.vgprs.saturating_add(held.agprs).to_string()
            }),
            or_unknown(first.allocation, |held| held.lds_bytes.to_string()),
            group.len().to_string(),
            or_unknown(statistics::median(times).map(Nanoseconds), duration),
            or_unknown(total_time(group), duration),
        ]);
    }
    table.without_empty_columns()
}

fn rank_table(ranks: &[RankSummary]) -> Table {
    let times = ranks.iter().filter_map(|rank| rank.measured);
    let longest = times.fold(Nanoseconds(0.0), Nanoseconds::max);
    let mut table = Table::new(&[
        "rank",
        "GPU",
        "device",
        ">dispatches",
        ">total",
        ">of longest",
    ]);
    for rank in ranks {
        table.add([
            or_unknown(rank.rank, str::to_owned),
            or_unknown(rank.gpu, str::to_owned),
            or_unknown(rank.device, str::to_owned),
            rank.dispatches.to_string(),
            or_unknown(rank.measured, duration),
            or_unknown(rank.measured, |time| percent(time / longest)),
        ]);
    }
    table.without_empty_columns()
}

fn dispatch_line(dispatches: &[Dispatch]) -> String {
    let all = dispatches.len();
    let timed = dispatches
        .iter()
        .filter(|dispatch| dispatch.measured.is_some())
        .count();
    match total_time(dispatches).map(duration) {
        None => format!("{all}, without times"),
        Some(time) if timed == all => format!("{all}, taking {time}"),
        Some(time) => format!("{all}, of which {timed} are timed, taking {time}"),
    }
}

fn card_line(card: &Card, device: Option<&Device>) -> String {
    match device {
        Some(device) => format!("{card}, modelled as {}", device.name()),
        None if card.is_unknown() => "not named; predictions need --device".to_owned(),
        None => format!("{card}, which no shipped device models"),
    }
}

fn counter_line(inspection: &Inspection) -> String {
    let names = Vec::from_iter(inspection.counter_names());
    if names.is_empty() {
        return "none; `wavecast counters` prints what to collect".to_owned();
    }
    if names.len() <= MOST_NAMES {
        return names.join(", ");
    }
    let mut blocks = IndexMap::<&str, usize>::new();
    for name in &names {
        let block = name.split_once('_').map_or("other", |(block, _)| block);
        *blocks.entry(block).or_default() += 1;
    }
    blocks.sort_by_key(|_, count| std::cmp::Reverse(*count));
    let blocks: Vec<_> = blocks
        .iter()
        .map(|(block, count)| format!("{count} {block}"))
        .collect();
    format!(
        "{} ({}); --json or --csv gives their values",
        names.len(),
        blocks.join(", ")
    )
}
