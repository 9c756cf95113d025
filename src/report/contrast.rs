//! The output of `compare`.

use super::document::Document;
use super::launch::MAIN_COUNTERS;
use super::row::{Number, PredictedRow};
use super::table::Table;
use super::text::{UNKNOWN, count, duration, or_unknown, signed_percent};
use super::{groups, plain};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::prediction::Unit;
use crate::study::{Contrast, KernelPair, Reason, Row};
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
    compared: &'static str,
    speedup: Option<f64>,
    slowdown_pct: Option<f64>,
    baseline_launches: usize,
    launches: usize,
    baseline_bound: Option<Unit>,
    baseline_occupancy: Option<Occupancy>,
    baseline_counters: IndexMap<&'static str, Number>,
    why: Option<&'a Reason>,
}

#[derive(Serialize)]
struct Summary<'a> {
    before: &'a str,
    after: &'a str,
    baseline_ns: Option<Nanoseconds>,
    compared_ns: Option<Nanoseconds>,
    speedup: Option<f64>,
    only_before: &'a [String],
    only_after: &'a [String],
}

fn occupancy(row: &Row) -> Option<Occupancy> {
    row.job
        .shape()
        .occupancy_beside(row.prediction.as_ref(), &row.job)
}

/// The main counters: as recorded, or else as predicted.
fn counters(row: &Row) -> IndexMap<&'static str, f64> {
    let predicted = (row.prediction.as_ref()).map(|answer| answer.counters(&row.job.device));
    let value = |name| {
        let recorded = row
            .job
            .recorded
            .as_ref()
            .and_then(|own| own.counters.get(name));
        Some((
            name,
            recorded.or_else(|| predicted.as_ref()?.get(name).copied())?,
        ))
    };
    MAIN_COUNTERS.into_iter().filter_map(value).collect()
}

impl Contrast {
    /// The time of all launches of the paired kernels, on each side.
    fn totals(&self) -> [Option<Nanoseconds>; 2] {
        let total =
            |side: usize, pair: &KernelPair| Some(pair.times[side]? * pair.launches[side] as f64);
        [0, 1].map(|side| self.pairs.iter().map(|pair| total(side, pair)).sum())
    }
}

impl Document for Contrast {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.pairs.iter().map(|pair| {
            let [before, after] = &pair.rows;
            let counters = counters(before).into_iter();
            PairRow {
                after: PredictedRow::new(&after.job, after.prediction.as_ref()),
                baseline_kernel: before.job.name(),
                baseline_ns: pair.times[0],
                compared_ns: pair.times[1],
                compared: if pair.is_measured {
                    "measured"
                } else {
                    "predicted"
                },
                speedup: pair.speedup(),
                slowdown_pct: pair.slowdown_pct(),
                baseline_launches: pair.launches[0],
                launches: pair.launches[1],
                baseline_bound: before.prediction.as_ref().map(|answer| answer.bound),
                baseline_occupancy: occupancy(before),
                baseline_counters: counters
                    .map(|(name, value)| (name, Number(value)))
                    .collect(),
                why: pair.reason.as_ref(),
            }
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        (self.pairs.iter().flat_map(|pair| &pair.rows)).map(|row| &*row.job.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn summary(&self) -> impl Serialize {
        let [baseline_ns, compared_ns] = self.totals();
        Summary {
            before: &self.names[0],
            after: &self.names[1],
            baseline_ns,
            compared_ns,
            speedup: baseline_ns
                .zip(compared_ns)
                .map(|(before, after)| before / after),
            only_before: &self.unpaired[0],
            only_after: &self.unpaired[1],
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
        writeln!(
            out,
            "{}",
            times(&self.pairs[..self.pairs.len().min(MOST_LINES)])
        )?;
        if let ([Some(before), Some(after)], 2..) = (self.totals(), self.pairs.len()) {
            let ([from, to], change) = (
                [before, after].map(duration),
                signed_percent(after / before - 1.0),
            );
            writeln!(
                out,
                "\nAll launches of these kernels: {from} → {to} ({change})."
            )?;
        }
        for (name, alone) in self
            .names
            .iter()
            .zip(&self.unpaired)
            .filter(|(_, alone)| !alone.is_empty())
        {
            writeln!(
                out,
                "\n{}",
                plain(&format!("Only in {name}: {}.", alone.join(", ")))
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
        let predicted = self
            .pairs
            .iter()
            .filter(|pair| !pair.is_measured)
            .flat_map(|pair| &pair.rows);
        for (index, (cause, _)) in
            groups::causes(predicted.filter_map(|row| row.prediction.as_ref()))
                .into_iter()
                .enumerate()
        {
            writeln!(
                out,
                "{}unvalidated: {cause}",
                if index == 0 { "\n" } else { "" }
            )?;
        }
        Ok(())
    }
}

fn times(pairs: &[KernelPair]) -> Table {
    let mut table = Table::new(&["kernel", ">grid", ">before", ">after", ">change", "", "why"]);
    for pair in pairs {
        let is_ambiguous = pairs
            .iter()
            .filter(|other| other.label() == pair.label())
            .count()
            > 1;
        let change = pair.slowdown_pct().map(|percent| percent / 100.0);
        let why = match (change.filter(|change| change.abs() >= SLIGHT), &pair.reason) {
            (None, _) => String::new(),
            (Some(..0.0), Some(reason)) => format!("it had {}", reason.text),
            (_, Some(reason)) => format!("it has {}", reason.text),
            (_, None) => "its work shows no cause".to_owned(),
        };
        table.add([
            pair.label(),
            or_unknown(
                pair.rows[1].job.shape().grid.filter(|_| is_ambiguous),
                |grid| count(grid as f64),
            ),
            or_unknown(pair.times[0], duration),
            or_unknown(pair.times[1], duration),
            or_unknown(change, signed_percent),
            if pair.is_measured { "measured" } else { "" }.to_owned(),
            why,
        ]);
    }
    table.without_empty_columns()
}

/// The limit, the occupancy and the counters, as far as they differ.
fn changes(pair: &KernelPair) -> Table {
    let mut table = Table::new(&[&pair.label(), ">before", ">after", ">change"]);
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
    let [before, after] = rows.map(counters);
    for (name, before) in before {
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
