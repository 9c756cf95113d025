//! The output of `compare`.

use super::document::Document;
use super::row::{Number, PredictedRow};
use super::table::Table;
use super::text::{UNKNOWN, count, duration, or_unknown, signed_percent};
use super::{groups, plain};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::prediction::{MAIN_COUNTERS, Unit};
use crate::study::{Contrast, KernelPair, LoneKernel, Reason, Row, Timing};
use crate::units::Nanoseconds;
use indexmap::IndexMap;
use serde::Serialize;
use std::io::{self, Write};

/// The most kernels that get a line, and the most whose counters are listed.
const MOST_LINES: usize = 200;
const MOST_IN_FULL: usize = 4;
/// A smaller change than this share is not shown.
const SLIGHT: f64 = 0.01;

#[derive(Serialize)]
struct PairRow<'a> {
    #[serde(flatten)]
    after: PredictedRow<'a>,
    baseline_kernel: Option<&'a str>,
    baseline_ns: Option<Nanoseconds>,
    compared_ns: Option<Nanoseconds>,
    compared: Timing,
    speedup: Option<f64>,
    slowdown_pct: Option<f64>,
    baseline_launches: usize,
    launches: usize,
    baseline_bound: Option<Unit>,
    baseline_occupancy: Option<Occupancy>,
    baseline_counters: IndexMap<&'static str, Number>,
    baseline_total_counters: IndexMap<&'static str, Number>,
    total_counters: IndexMap<&'static str, Number>,
    why: Option<&'a Reason>,
}

#[derive(Serialize)]
struct Summary<'a> {
    before: &'a str,
    after: &'a str,
    baseline_ns: Option<Nanoseconds>,
    compared_ns: Option<Nanoseconds>,
    compared: Timing,
    speedup: Option<f64>,
    slowdown_pct: Option<f64>,
    only_before: &'a [String],
    only_after: &'a [String],
    unpaired: Vec<LoneRow<'a>>,
}

#[derive(Serialize)]
struct LoneRow<'a> {
    kernel: &'a str,
    side: &'static str,
    launches: usize,
    time_ns: Option<Nanoseconds>,
}

fn occupancy(row: &Row) -> Option<Occupancy> {
    row.job
        .shape()
        .occupancy_beside(row.prediction.as_ref(), &row.job)
}

fn numbers(
    counters: impl IntoIterator<Item = (&'static str, f64)>,
) -> IndexMap<&'static str, Number> {
    let counters = counters.into_iter();
    counters
        .map(|(name, value)| (name, Number(value)))
        .collect()
}

impl Document for Contrast {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.pairs.iter().map(|pair| {
            let [before, after] = &pair.rows;
            let counters = MAIN_COUNTERS.into_iter().zip(before.main_counters());
            let counters = counters.filter_map(|(name, value)| Some((name, value?)));
            let [baseline_total_counters, total_counters] = pair.counters.clone().map(numbers);
            PairRow {
                after: PredictedRow::new(&after.job, after.prediction.as_ref()),
                baseline_kernel: before.job.name(),
                baseline_ns: pair.times[0],
                compared_ns: pair.times[1],
                compared: if pair.is_measured {
                    Timing::Measured
                } else {
                    Timing::Predicted
                },
                speedup: pair.speedup(),
                slowdown_pct: pair.slowdown_pct(),
                baseline_launches: pair.launches[0],
                launches: pair.launches[1],
                baseline_bound: before.prediction.as_ref().map(|answer| answer.bound),
                baseline_occupancy: occupancy(before),
                baseline_counters: numbers(counters),
                baseline_total_counters,
                total_counters,
                why: pair.reason.as_ref(),
            }
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        let paired = (self.pairs.iter().flat_map(|pair| &pair.rows)).map(|row| &*row.job.device);
        paired.chain(self.lone.iter().flatten().map(|kernel| &*kernel.device))
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn summary(&self) -> impl Serialize {
        let [baseline_ns, compared_ns] = self.totals();
        let sides = ["before", "after"].into_iter().zip(&self.lone);
        let unpaired = sides.flat_map(|(side, kernels)| {
            kernels.iter().map(move |kernel| LoneRow {
                kernel: &kernel.name,
                side,
                launches: kernel.launches,
                time_ns: kernel.time,
            })
        });
        Summary {
            before: &self.names[0],
            after: &self.names[1],
            baseline_ns,
            compared_ns,
            compared: self.timing(),
            speedup: baseline_ns
                .zip(compared_ns)
                .map(|(before, after)| before / after),
            slowdown_pct: self.slowdown_pct(),
            only_before: &self.unpaired[0],
            only_after: &self.unpaired[1],
            unpaired: unpaired.collect(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let devices: indexmap::IndexSet<_> = self.devices().map(Device::name).collect();
        let ([before, after], devices) = (&self.names, Vec::from_iter(devices).join(" and "));
        writeln!(
            out,
            "{}\n",
            plain(&format!("{before} → {after} on {devices}"))
        )?;
        let paired = self.pairs.iter().map(Line::of_pair);
        let lone = [0, 1].into_iter().flat_map(|side| {
            (self.lone[side].iter())
                .map(move |kernel| Line::of_lone(kernel, side, &self.names[side]))
        });
        let mut lines = Vec::from_iter(paired.chain(lone));
        let all = lines.len();
        if all > MOST_LINES {
            lines.sort_by(|a, b| b.difference().total_cmp(&a.difference()));
            lines.truncate(MOST_LINES);
        }
        writeln!(out, "{}", times(&lines))?;
        if all > lines.len() {
            writeln!(
                out,
                "… and {} more, whose times changed less",
                count((all - lines.len()) as f64)
            )?;
        }
        if self.adds_up && all > 1 {
            let [from, to] = self
                .totals()
                .map(|total| total.map_or("not known".to_owned(), duration));
            let change = self
                .slowdown_pct()
                .map(|percent| format!(" ({})", signed_percent(percent / 100.0)));
            writeln!(
                out,
                "\nThe whole run: {from} → {to}{}.",
                change.unwrap_or_default()
            )?;
        }
        let mut pairs: Vec<_> = self.pairs.iter().collect();
        let size = |pair: &KernelPair| {
            pair.speedup()
                .map_or(f64::INFINITY, |ratio| ratio.ln().abs())
        };
        pairs.sort_by(|a, b| size(b).total_cmp(&size(a)));
        for pair in pairs.into_iter().take(MOST_IN_FULL) {
            let table = changes(pair);
            if !table.is_empty() {
                writeln!(out, "\n{table}")?;
            }
        }
        for (index, (cause, &range)) in self.unvalidated.iter().enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            writeln!(
                out,
                "{gap}unvalidated: {}",
                groups::cause_with_range(cause, range)
            )?;
        }
        Ok(())
    }
}

/// A kernel in the table of times.
struct Line {
    kernel: String,
    launches: [usize; 2],
    times: [Option<Nanoseconds>; 2],
    change: Option<f64>,
    is_measured: bool,
    why: String,
}

impl Line {
    fn of_pair(pair: &KernelPair) -> Self {
        let change = pair.slowdown_pct().map(|percent| percent / 100.0);
        let why = match (
            change.filter(|change| change.abs() >= SLIGHT),
            pair.difference,
        ) {
            (None, _) => String::new(),
            (Some(..0.0), Some(difference)) => difference.as_gain().text,
            (_, Some(difference)) => difference.as_loss().text,
            (_, None) => match pair
                .rows
                .each_ref()
                .map(|row| row.prediction.as_ref()?.method())
            {
                [Some(before), Some(after)] if before != after => {
                    format!("{after} in place of {before}")
                }
                _ => "its work shows no cause".to_owned(),
            },
        };
        Self {
            kernel: pair.label(),
            launches: pair.launches,
            times: pair.times,
            change,
            is_measured: pair.is_measured,
            why,
        }
    }

    fn of_lone(kernel: &LoneKernel, side: usize, input: &str) -> Self {
        Self {
            kernel: kernel.name.clone(),
            launches: [0, 1].map(|own| if own == side { kernel.launches } else { 0 }),
            times: [0, 1].map(|own| kernel.time.filter(|_| own == side)),
            change: None,
            is_measured: kernel.is_measured,
            why: format!("only in {input}"),
        }
    }

    fn difference(&self) -> f64 {
        let [before, after] = self.times.map(Option::unwrap_or_default);
        (after - before).0.abs()
    }
}

fn times(lines: &[Line]) -> Table {
    let mut table = Table::new(&[
        "kernel",
        ">launches",
        ">before",
        ">after",
        ">change",
        "",
        "why",
    ]);
    let is_each_once = lines.iter().all(|line| line.launches == [1, 1]);
    for line in lines {
        let launches = match line.launches.map(|launches| count(launches as f64)) {
            _ if is_each_once => String::new(),
            [before, after] if before == after => after,
            [before, after] => format!("{before} → {after}"),
        };
        table.add([
            line.kernel.clone(),
            launches,
            or_unknown(line.times[0], duration),
            or_unknown(line.times[1], duration),
            or_unknown(line.change, signed_percent),
            if line.is_measured { "measured" } else { "" }.to_owned(),
            line.why.clone(),
        ]);
    }
    table.without_empty_columns()
}

/// The limit and occupancy of the longest launch and the counters of all, as far as they differ.
fn changes(pair: &KernelPair) -> Table {
    let title = match pair.launches {
        [1, 1] => pair.label(),
        _ => format!("{}, all launches", pair.label()),
    };
    let mut table = Table::new(&[&title, ">before", ">after", ">change"]);
    let rows = pair.rows.each_ref();
    let limits = rows.map(|row| {
        or_unknown(row.prediction.as_ref(), |answer| {
            answer.bound.long_name().to_owned()
        })
    });
    let waves = rows.map(|row| or_unknown(occupancy(row), |held| held.waves_per_cu.to_string()));
    for (term, [before, after]) in [("limited by", limits), ("waves per CU", waves)] {
        if before != after {
            table.add([term.to_owned(), before, after, String::new()]);
        }
    }
    let [before, after] = &pair.counters;
    for (&name, &before) in before {
        let differs = |after: &&f64| (*after - before).abs() > SLIGHT * before;
        if let Some(&after) = after.get(name).filter(differs) {
            let change = if before > 0.0 {
                signed_percent(after / before - 1.0)
            } else {
                UNKNOWN.to_owned()
            };
            table.add([name.to_owned(), count(before), count(after), change]);
        }
    }
    table
}
