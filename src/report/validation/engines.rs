//! The output of `validate --engine both`.

use super::ComparedRow;
use super::tables::{WORST_ROWS, pct, size};
use crate::device::Device;
use crate::prediction::{Simulation, Unit};
use crate::report::document::Document;
use crate::report::groups;
use crate::report::table::Table;
use crate::report::text::{count, duration, or_unknown, signed_percent};
use crate::statistics::Errors;
use crate::study::{Agreement, Pair, Row, SideBySide};
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

pub(super) const SCORES: &str = "Error in time, on the rows that both engines answer";
pub(super) const DIFFERENCES: &str = "Where the engines differ most";

/// The analytic engine's row, with both answers added.
#[derive(Serialize)]
struct PairedRow<'a> {
    #[serde(flatten)]
    row: ComparedRow<'a>,
    analytic: Answer<'a>,
    sim: Answer<'a>,
    difference_pct: Option<f64>,
}

#[derive(Serialize)]
struct Answer<'a> {
    predicted_ns: Option<Nanoseconds>,
    error_pct: Option<f64>,
    bound: Option<Unit>,
    #[serde(flatten)]
    simulation: Option<&'a Simulation>,
}

impl<'a> From<&'a Row> for Answer<'a> {
    fn from(row: &'a Row) -> Self {
        let prediction = row.prediction.as_ref();
        Self {
            predicted_ns: row.predicted(),
            error_pct: row.error_pct(),
            bound: prediction.map(|answer| answer.bound),
            simulation: prediction.and_then(|answer| answer.simulation.as_deref()),
        }
    }
}

#[derive(Serialize)]
struct Summary<T> {
    analytic: T,
    sim: T,
    shared_rows: Agreement,
}

impl Document for SideBySide {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.pairs().map(|pair| PairedRow {
            row: ComparedRow::new(pair.case, pair.analytic),
            analytic: pair.analytic.into(),
            sim: pair.sim.into(),
            difference_pct: pair.difference_pct(),
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.analytic.devices()
    }

    fn engine(&self) -> Option<&'static str> {
        Some("both")
    }

    fn summary(&self) -> impl Serialize {
        Summary {
            analytic: self.analytic.summary(),
            sim: self.sim.summary(),
            shared_rows: Agreement::of(self.pairs()),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{DIFFERENCES}\n{}\n", differences(self))?;
        writeln!(out, "{SCORES}\n{}", scores(self))
    }
}

pub(super) fn scores(both: &SideBySide) -> Table {
    let mut table = Table::new(&[
        "input",
        ">rows",
        ">analytic mean",
        ">worst",
        ">simulator mean",
        ">worst",
        ">difference mean",
        ">worst",
    ]);
    let cases = both
        .cases()
        .map(|(name, pairs)| (name, Agreement::of(pairs)));
    let all = (both.sim.cases.len() > 1).then(|| ("all", Agreement::of(both.pairs())));
    for (name, agreement) in cases.chain(all) {
        let figures = [agreement.analytic, agreement.sim, agreement.difference].map(|errors| {
            let figure = |pick: fn(Errors) -> f64| or_unknown(errors.map(pick), pct);
            [
                figure(|errors| errors.mean_pct),
                figure(|errors| errors.worst_pct),
            ]
        });
        let rows = count(size(agreement.difference) as f64);
        table.add(
            [name.to_owned(), rows]
                .into_iter()
                .chain(figures.into_iter().flatten()),
        );
    }
    table
}

pub(super) fn differences(both: &SideBySide) -> Table {
    let mut pairs: Vec<_> = (both.pairs())
        .filter_map(|pair| Some((pair, pair.difference_pct()?)))
        .collect();
    pairs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    // A run may repeat one launch many times.
    pairs.dedup_by_key(|(pair, difference)| (groups::label(&pair.sim.job), *difference));
    let answer = |row: &Row| {
        let bound = or_unknown(row.prediction.as_ref(), |answer| {
            answer.bound.long_name().to_owned()
        });
        [or_unknown(row.predicted(), duration), bound]
    };
    let mut table = Table::new(&[
        "kernel",
        "device",
        ">measured",
        ">analytic",
        "limited by",
        ">simulator",
        "limited by",
        ">difference",
    ]);
    for (Pair { analytic, sim, .. }, difference) in pairs.into_iter().take(2 * WORST_ROWS) {
        let job = &sim.job;
        let launch = [
            groups::label(job),
            job.device.name().to_owned(),
            or_unknown(job.measured, duration),
        ];
        let answers = [analytic, sim].into_iter().flat_map(answer);
        table.add(
            launch
                .into_iter()
                .chain(answers)
                .chain([signed_percent(difference / 100.0)]),
        );
    }
    table
}
