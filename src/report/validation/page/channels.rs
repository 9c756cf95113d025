//! The report's section on counters that are recorded for each L2 channel.

use super::points::{self, Colours, Point};
use super::times::SMALL;
use crate::report::chart::{Axis, Chart, Quantity, Series};
use crate::report::figure::Figure;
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
/// The kernels that are not folded away: the longest, and the most uneven.
const OPEN_KERNELS: usize = 2;
/// The most counters that a caption names for being 0 on every channel.
const NAMED_ZEROS: usize = 3;
/// The counters of a channel's requests, of which the first that is recorded sums a kernel up.
const TRAFFIC: [&str; 3] = ["TCC_REQ", "TCC_EA_RDREQ", "TCC_EA0_RDREQ"];

/// The dispatch that stands for a kernel and grid, with what it recorded.
struct Kernel<'a> {
    point: Point<'a>,
    recorded: IndexMap<&'a str, Loads>,
    /// Those of its counters that are predicted too.
    compared: IndexMap<String, Reading<Loads>>,
}

pub(super) fn write(page: &mut Page, validation: &Validation, colours: &Colours) {
    let (mut shown, left_out) = choose(validation);
    order(&mut shown);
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
         grid: first the longest kernel, and then the most uneven. Each line of bars is scaled to its \
         busiest channel. Every die numbers its channels differently, so predictions are compared in \
         order of load.",
    );
    page.notes(notes);
    let (first, rest) = shown.split_at(OPEN_KERNELS.min(shown.len()));
    let figures = |kernels: &[Kernel<'_>]| {
        Vec::from_iter(kernels.iter().flat_map(|kernel| kernel.figures(validation)))
    };
    page.charts(overview(&shown, colours).into_iter().chain(figures(first)));
    page.fold(Fold::closed(counted(rest.len(), "more kernel")), |page| {
        page.charts(figures(rest));
    });
    page.notes(points::left_out(left_out));
}

/// Every input's longest kernel, then their next ones, while there is room; and how many are left.
/// The runtime's own kernels stand only for an input that has no others.
fn choose(validation: &Validation) -> (Vec<Kernel<'_>>, usize) {
    let mut candidates = Vec::new();
    for (input, comparison) in points::inputs(validation) {
        let groups = Group::longest_first(&comparison.forecast.rows).into_iter();
        let recorded = groups.filter_map(|Group { typical: row, .. }| {
            let counters = &row.job.recorded.as_ref()?.counters;
            let has_channels = counters.iter().any(|(name, _)| name.ends_with(']'));
            has_channels.then_some((Point { input, row }, counters))
        });
        let (runtime, own): (Vec<_>, Vec<_>) =
            recorded.partition(|(point, _)| point.row.job.is_runtime_kernel());
        let recorded = if own.is_empty() { runtime } else { own };
        candidates.extend((0..).zip(recorded));
    }
    candidates.sort_by_key(|&(rank, _)| rank);
    let (mut chosen, mut bars, mut left) = (Vec::new(), 0, candidates.into_iter());
    while bars < MOST_BARS
        && let Some((_, (point, counters))) = left.next()
    {
        let mut compared = Scored::of(point.row).channels;
        compared.retain(|_, loads| !is_zero(&loads.measured) || !is_zero(&loads.predicted));
        let mut recorded = by_channel(counters.iter());
        recorded.sort_keys();
        let kernel = Kernel {
            point,
            recorded,
            compared,
        };
        let own: usize = kernel.counted().map(|(_, loads)| loads.len()).sum();
        bars += own.max(LEAST_BARS) + kernel.compared.len() * LEAST_BARS;
        chosen.push(kernel);
    }
    (chosen, left.count())
}

/// The longest, and then the others from the most uneven on.
fn order(kernels: &mut [Kernel<'_>]) {
    let time = |kernel: &Kernel<'_>| kernel.point.row.job.measured.unwrap_or_default().0;
    let unevenness = |kernel: &Kernel<'_>| kernel.traffic().map_or(0.0, |(_, ratio)| ratio);
    kernels.sort_by(|a, b| time(b).total_cmp(&time(a)));
    if let [_, others @ ..] = kernels {
        others.sort_by(|a, b| unevenness(b).total_cmp(&unevenness(a)));
    }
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

    /// The name of its counter of requests, and the busiest channel's over the mean.
    fn traffic(&self) -> Option<(&str, f64)> {
        let counted = |&wanted| self.counted().find(|&(name, _)| name == wanted);
        let (name, loads) = TRAFFIC.iter().find_map(counted)?;
        Some((name, imbalance(loads)))
    }

    fn figures(&self, validation: &Validation) -> Vec<Figure> {
        let name = self.point.name(validation).join("; ");
        let compared = (self.compared.iter()).map(|(counter, loads)| ranked(&name, counter, loads));
        [self.every_counter(&name)]
            .into_iter()
            .chain(compared)
            .collect()
    }

    /// Each counter has a line for its name and one for its bars, so that the figure can be narrow.
    fn every_counter(&self, name: &str) -> Figure {
        let channels = BTreeSet::from_iter(self.recorded.values().flat_map(Loads::keys));
        let lines = 2 * self.counted().count();
        let x = Axis::categories("L2 channel", channels.iter().map(ToString::to_string));
        let y = Axis::categories("", vec![""; lines]);
        let chart = Chart::new("Recorded counters, channel by channel", x, y).subtitle(name);
        let mut chart = chart.size(SMALL.0, 84 + (19 * lines as u32).max(136));
        for (at, (counter, loads)) in self.counted().enumerate() {
            let most = busiest(loads);
            let height = |channel| loads.get(channel).map_or(0.0, |load| load / most);
            let strip = Series::strip(2 * at + 1, channels.iter().copied().map(height));
            let brief = Quantity::Plain.label(if most < 1e5 { most } else { rounded(most, 3) });
            let text = format!("{counter}: {brief}, {:.2}×", imbalance(loads));
            let text = Series::texts([(-0.4, 2.0 * at as f64)]).labelled([text]);
            chart = chart.add(strip.colour(0)).add(text);
        }
        let data = self.recorded.iter().map(|(name, loads)| {
            let loads = (loads.iter()).map(|(channel, load)| (channel.to_string(), number(*load)));
            points::joined(json!({"counter": name}), Map::from_iter(loads).into())
        });
        Figure::new(chart, self.caption(name)).with_data(data)
    }

    fn caption(&self, name: &str) -> String {
        let dispatch = self.point.dispatch().map(|id| format!(", dispatch {id}"));
        let mut caption = format!(
            "{name}{}. Each counter has its busiest channel's count, and that over the mean.",
            dispatch.unwrap_or_default()
        );
        let zeros = self.recorded.iter().filter(|(_, loads)| is_zero(loads));
        let zeros = Vec::from_iter(zeros.map(|(&name, _)| name));
        caption += &match zeros.len() {
            0 => String::new(),
            1..=NAMED_ZEROS => format!(" Always 0: {}.", zeros.join(", ")),
            more => format!(" The CSV has {more} more, which are always 0."),
        };
        caption
    }
}

/// A whole number is written as one.
fn number(value: f64) -> Value {
    match value as u64 {
        whole if whole as f64 == value => whole.into(),
        _ => value.into(),
    }
}

/// How evenly each kernel loads the channels.
fn overview<'a>(kernels: &[Kernel<'a>], colours: &Colours<'a>) -> Option<Figure> {
    let known = kernels.iter().filter_map(|kernel| {
        Some((
            kernel.point,
            kernel.point.row.job.measured?.0,
            kernel.traffic()?,
        ))
    });
    known.clone().nth(1)?;
    let x = Axis::log("Measured time").quantity(Quantity::Time);
    let y = Axis::linear("Busiest channel over the mean")
        .including(0.0)
        .including(2.0);
    let mut chart = Chart::new("How unevenly the channels are loaded", x, y);
    let places = known
        .clone()
        .map(|(point, time, (_, ratio))| (point, (time, ratio)));
    for ((colour, name), places) in colours.split(places) {
        chart = chart.add(Series::points(name, places).colour(colour));
    }
    let data = known.map(|(point, time, (counter, ratio))| {
        point.record(json!({"measured_ns": time, "counter": counter, "busiest_over_mean": ratio}))
    });
    let caption = "Recorded requests, with a point for each kernel and grid. An even load is 1.";
    Some(Figure::new(chart.size(SMALL.0, SMALL.0), caption).with_data(data))
}

fn ranked(kernel: &str, counter: &str, loads: &Reading<Loads>) -> Figure {
    let [recorded, predicted] = [&loads.measured, &loads.predicted].map(busiest_first);
    let ranks = (1..=recorded.len().max(predicted.len())).map(|rank| rank.to_string());
    let x = Axis::categories("L2 channels, busiest first", ranks);
    let placed = |loads: Vec<f64>| (0..).map(f64::from).zip(loads);
    let chart = Chart::new(format!("{counter} per channel"), x, Axis::linear("Count"))
        .subtitle(kernel)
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
