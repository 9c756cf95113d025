//! The output of `inspect`. Its CSV reads back to the same trace.

use super::document::Document;
use super::row::Number;
use super::table::Table;
use super::text::{count, duration, or_unknown, percent};
use crate::device::{Card, Device};
use crate::study::inspection::total_time;
use crate::study::{Inspection, RankSummary};
use crate::trace::{Allocation, CounterPlan, Counters, Dispatch, LaunchLds};
use crate::units::Nanoseconds;
use crate::{names, statistics};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// More counters than this are summed up by hardware block.
const MOST_NAMES: usize = 30;
/// A dispatch's fixed cost is a large part of one that is shorter than this.
const SHORT: Nanoseconds = Nanoseconds(5000.0);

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
    /// What `recorded` lacks.
    omitted: Option<&'static str>,
    /// The LDS of a dispatch that has no `recorded`.
    lds_bytes: Option<u32>,
    dynamic_lds_bytes: Option<u32>,
    #[serde(serialize_with = "by_name")]
    counters: &'a Counters,
}

fn omitted(held: Allocation) -> Option<&'static str> {
    match (held.omits_agprs, held.omits_dynamic_lds) {
        (true, true) => Some("agprs dynamic_lds"),
        (true, false) => Some("agprs"),
        (false, true) => Some("dynamic_lds"),
        (false, false) => None,
    }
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
            omitted: dispatch.allocation.and_then(omitted),
            lds_bytes: dispatch.launch_lds.and_then(LaunchLds::whole),
            dynamic_lds_bytes: dispatch.launch_lds.and_then(LaunchLds::dynamic),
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
            .chain(waste_line(self).map(|line| ("small launches", line)))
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
        ">share",
    ];
    let (mut table, all) = (
        Table::new(&headings),
        total_time(&inspection.trace.dispatches),
    );
    for group in inspection.launches() {
        let first = group[0];
        // What the register columns mean depends on the architecture.
        let held = (inspection.device(first)).and_then(|device| first.resources(device.arch()));
        let total = total_time(group.iter().copied());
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
            or_unknown(first.lds().and_then(LaunchLds::whole), |bytes| {
                bytes.to_string()
            }),
            group.len().to_string(),
            or_unknown(statistics::median(times).map(Nanoseconds), duration),
            or_unknown(total, duration),
            or_unknown(total.zip(all), |(own, all)| percent(own / all)),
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

/// How much of the time goes to launches that no faster card would speed up, if any does.
fn waste_line(inspection: &Inspection) -> Option<String> {
    let dispatches = &inspection.trace.dispatches;
    let share = |is_so: &dyn Fn(&&Dispatch) -> bool, what: &str| {
        let part = total_time(dispatches.iter().filter(is_so))? / total_time(dispatches)?;
        Some(format!("{} of the time is in {what}", percent(part)))
    };
    let is_narrow = |own: &&Dispatch| inspection.device(own).is_some_and(|on| own.leaves_idle(on));
    let is_short = |own: &&Dispatch| own.measured.is_some_and(|time| time < SHORT);
    let parts = [
        share(&is_narrow, "grids that leave CUs without a workgroup"),
        share(&is_short, &format!("dispatches under {}", duration(SHORT))),
    ];
    (parts.into_iter().flatten()).reduce(|first, second| format!("{first}; {second}"))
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
        let dispatches = &inspection.trace.dispatches;
        if let shaped @ 1.. = dispatches.iter().filter(|own| own.has_shapes()).count() {
            let all = dispatches.len();
            return format!("none, but {shaped} of {all} dispatches have shapes to predict from");
        }
        let device = inspection.cards.values().flatten().next();
        return format!("none. For predictions, {}", CounterPlan::commands(device));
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
