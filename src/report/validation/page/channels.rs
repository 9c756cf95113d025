//! The report's section on counters that are recorded for each L2 channel.

use super::points::{self, Point};
use super::times::SMALL;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::figure::Figure;
use crate::report::groups::label;
use crate::report::html::{Fold, Page};
use crate::report::text::{count, counted, rounded};
use crate::statistics::mean;
use crate::study::Validation;
use crate::study::group::Group;
use crate::study::validation::channels::{Loads, busiest_first, by_channel};
use crate::study::validation::readings::MOST_ROWS;
use crate::study::validation::scored::{Reading, Scored};
use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// The bars of all kernels together. A kernel counts as at least [`LEAST_BARS`], for its axes.
const MOST_BARS: usize = 20_000;
const LEAST_BARS: usize = 200;
/// The counters of a channel's requests, of which the first that is recorded sums a kernel up.
const TRAFFIC: [&str; 3] = ["TCC_REQ", "TCC_EA_RDREQ", "TCC_EA0_RDREQ"];

/// The dispatch that stands for a kernel and grid, with what it recorded.
struct Kernel<'a> {
    point: Point<'a>,
    recorded: IndexMap<&'a str, Loads>,
    /// Those of its counters that are predicted too.
    compared: IndexMap<String, Reading<Loads>>,
}

pub(super) fn write(page: &mut Page, validation: &Validation) {
    let (shown, left_out) = choose(validation);
    let too_long = points::inputs(validation).filter(|(_, case)| {
        let rows = &case.forecast.rows;
        let recorded = rows.first().and_then(|row| row.job.recorded.as_ref());
        rows.len() > MOST_ROWS && recorded.is_some_and(|first| !first.counters.is_empty())
    });
    let notes = Vec::from_iter(too_long.map(|(name, _)| {
        format!(
            "{name} has over {} dispatches, so not all of its counters were read. Choose fewer with \
             --kernel to see any that it has for each channel.",
            count(MOST_ROWS as f64)
        )
    }));
    if shown.is_empty() && notes.is_empty() {
        return;
    }
    page.section("Channels").text(
        "These counters are recorded for each L2 channel. One dispatch stands for each kernel and \
         grid. Every die numbers its channels differently, so predictions are compared in order of load.",
    );
    page.notes(notes);
    for (at, kernel) in shown.iter().enumerate() {
        let fold = Fold::closed(kernel.summary()).open_if(at == 0);
        page.fold(fold, |page| {
            let compared = (kernel.compared.iter()).map(|(name, loads)| ranked(name, loads));
            page.charts([kernel.every_counter()].into_iter().chain(compared));
        });
    }
    if left_out > 0 {
        let rest = counted(left_out, "shorter kernel");
        page.text(format!("This leaves out {rest}; choose one with --kernel."));
    }
}

/// Every input's longest kernel, then their next ones, while there is room; and how many are left.
fn choose(validation: &Validation) -> (Vec<Kernel<'_>>, usize) {
    let mut candidates = Vec::new();
    for (case, (input, comparison)) in points::inputs(validation).enumerate() {
        let groups = Group::longest_first(&comparison.forecast.rows).into_iter();
        let recorded = groups.filter_map(|Group { typical: row, .. }| {
            let counters = &row.job.recorded.as_ref()?.counters;
            let has_channels = counters.iter().any(|(name, _)| name.ends_with(']'));
            has_channels.then_some((Point { input, row }, counters))
        });
        candidates.extend((recorded.enumerate()).map(|(rank, found)| (rank, case, found)));
    }
    candidates.sort_by_key(|&(rank, case, _)| (rank, case));
    let (mut chosen, mut bars, mut left) = (Vec::new(), 0, candidates.into_iter());
    while bars < MOST_BARS
        && let Some((_, case, (point, counters))) = left.next()
    {
        let mut compared = Scored::of(point.row).channels;
        compared.retain(|_, loads| !is_zero(&loads.measured) || !is_zero(&loads.predicted));
        let kernel = Kernel {
            point,
            recorded: by_channel(counters.iter()),
            compared,
        };
        let own: usize = kernel.counted().map(|(_, loads)| loads.len()).sum();
        bars += own.max(LEAST_BARS) + kernel.compared.len() * LEAST_BARS;
        chosen.push((case, kernel));
    }
    chosen.sort_by_key(|&(case, _)| case);
    let chosen = chosen.into_iter().map(|(_, kernel)| kernel);
    (chosen.collect(), left.count())
}

fn is_zero(loads: &Loads) -> bool {
    loads.values().all(|&load| load == 0.0)
}

fn busiest(loads: &Loads) -> f64 {
    loads.values().copied().fold(0.0, f64::max)
}

/// The busiest channel over the mean.
fn imbalance(loads: &Loads) -> f64 {
    busiest(loads) / mean(loads.values().copied()).unwrap_or(f64::NAN)
}

impl Kernel<'_> {
    /// The counters that are not 0 on every channel.
    fn counted(&self) -> impl Iterator<Item = (&str, &Loads)> {
        let all = self.recorded.iter().map(|(&name, loads)| (name, loads));
        all.filter(|(_, loads)| !is_zero(loads))
    }

    fn summary(&self) -> String {
        let name = format!("{}: {}", self.point.input, label(&self.point.row.job));
        let mut traffic = TRAFFIC.iter();
        let traffic = traffic.find_map(|&wanted| self.counted().find(|(name, _)| *name == wanted));
        match traffic {
            Some((counter, loads)) => {
                format!(
                    "{name} · busiest {counter} {:.2}× the mean",
                    imbalance(loads)
                )
            }
            None => name,
        }
    }

    fn every_counter(&self) -> Figure {
        let channels = BTreeSet::from_iter(self.recorded.values().flat_map(Loads::keys));
        let x = Axis::categories("L2 channel", channels.iter().map(ToString::to_string));
        let y = Axis::categories("", self.counted().map(|(name, _)| name));
        let lines = self.counted().count() as u32;
        let chart = Chart::new("Recorded counters, channel by channel", x, y);
        let mut chart = chart.size(if lines > 2 { 760 } else { 600 }, 84 + (24 * lines).max(96));
        for (line, (_, loads)) in self.counted().enumerate() {
            let most = busiest(loads);
            let heights = channels
                .iter()
                .map(|at| loads.get(at).map_or(0.0, |load| load / most));
            let note = format!(
                "{} ({:.2}×)",
                Quantity::Plain.label(rounded(most, 3)),
                imbalance(loads)
            );
            chart = chart.add(Series::strip(line, heights).labelled([note]).colour(0));
        }
        let data = self.recorded.iter().map(|(name, loads)| {
            let loads = (loads.iter()).map(|(channel, load)| (channel.to_string(), number(*load)));
            points::joined(json!({"counter": name}), Map::from_iter(loads).into())
        });
        Figure::new(chart, self.caption()).with_data(data)
    }

    fn caption(&self) -> String {
        let dispatch = self.point.dispatch().map(|id| format!("Dispatch {id}. "));
        let zeros = self.recorded.iter().filter(|(_, loads)| is_zero(loads));
        let zeros = Some(Vec::from_iter(zeros.map(|(&name, _)| name)).join(", "));
        let zeros = zeros.filter(|names| !names.is_empty());
        format!(
            "{}Each line is scaled to its busiest channel, whose count stands on the right, with \
             its ratio to the mean.{}",
            dispatch.unwrap_or_default(),
            (zeros.map(|names| format!(" These are 0 on every channel: {names}.")))
                .unwrap_or_default()
        )
    }
}

/// A whole number is written as one.
fn number(value: f64) -> Value {
    match value as u64 {
        whole if whole as f64 == value => whole.into(),
        _ => value.into(),
    }
}

fn ranked(counter: &str, loads: &Reading<Loads>) -> Figure {
    let [recorded, predicted] = [&loads.measured, &loads.predicted].map(busiest_first);
    let ranks = (1..=recorded.len().max(predicted.len())).map(|rank| rank.to_string());
    let x = Axis::categories("L2 channels, busiest first", ranks);
    let placed = |loads: Vec<f64>| (0..).map(f64::from).zip(loads);
    let chart = Chart::new(format!("{counter} per channel"), x, Axis::linear("Count"))
        .add(Series::bars("recorded", placed(recorded)).grey())
        .add(Series::line("predicted", placed(predicted)));
    let [recorded, predicted] =
        [&loads.measured, &loads.predicted].map(|loads| match is_zero(loads) {
            true => "0".to_owned(),
            false => format!("{:.2}× the mean", imbalance(loads)),
        });
    let caption = format!("The busiest is recorded as {recorded}, and predicted as {predicted}.");
    Figure::new(chart.size(SMALL.0, 220), caption)
}
