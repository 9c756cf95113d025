//! The output of `calibrate`.

use super::document::Document;
use super::row::PredictedRow;
use super::table::Table;
use super::text::{UNKNOWN, or_unknown, percent};
use crate::device::Device;
use crate::prediction::IntervalBasis;
use crate::statistics::Errors;
use crate::study::{Calibration, Estimate, FitScore, Fold};
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Row<'a> {
    case: &'a str,
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    held_out_ns: Option<Nanoseconds>,
}

#[derive(Serialize)]
struct Summary<'a> {
    parameters: &'a [Estimate],
    inputs: &'a [FitScore],
    folders: &'a [FitScore],
    folds: &'a [Fold],
    evidence: Vec<EvidenceScore<'a>>,
}

#[derive(Serialize)]
struct EvidenceScore<'a> {
    #[serde(flatten)]
    score: &'a FitScore,
    interval_factor: f64,
    /// The factor for a kernel like those of a recorded family.
    near_factor: Option<f64>,
    #[serde(rename = "interval")]
    interval_basis: IntervalBasis,
}

impl Document for Calibration {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.rows.iter().map(|row| Row {
            case: &self.inputs[row.input].name,
            predicted: PredictedRow::new(&row.job, Some(&row.prediction)),
            held_out_ns: row.held_out,
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(&self.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn seed(&self) -> Option<u64> {
        self.seed
    }

    fn summary(&self) -> impl Serialize {
        Summary {
            parameters: &self.estimates,
            inputs: &self.inputs,
            folders: &self.folders,
            folds: &self.folds,
            evidence: evidence_scores(self).collect(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.estimates.is_empty() {
            writeln!(out, "{}\n", estimates(&self.estimates))?;
        }
        writeln!(
            out,
            "Mean error in time, over groups of one input, kernel and grid:\n"
        )?;
        let inputs = self.inputs.iter().map(|score| (score, String::new()));
        let folders =
            (self.folders.iter()).map(|score| (score, "the folder's inputs together".to_owned()));
        writeln!(out, "{}", scores("input", "", inputs.chain(folders)))?;
        if self.rows.iter().all(|row| row.held_out.is_none()) {
            return Ok(());
        }
        let is_input = |fold: &&Fold| {
            self.inputs
                .iter()
                .any(|input| input.name == fold.score.name)
        };
        let folds = self
            .folds
            .iter()
            .filter(|fold| !is_input(fold) || !fold.untested.is_empty());
        let folds: Vec<_> = folds
            .map(|fold| (&fold.score, fold.untested.join(", ")))
            .collect();
        if !folds.is_empty() {
            writeln!(
                out,
                "\n{}",
                scores("left out", "keys that only it identifies", folds)
            )?;
        }
        let kinds = evidence_scores(self).map(|kind| {
            let near = (kind.near_factor).map_or(String::new(), |near| format!("{near:.3} to "));
            let width = format!(
                "×/÷ {near}{:.3} ({})",
                kind.interval_factor, kind.interval_basis
            );
            (kind.score, width)
        });
        writeln!(out, "\n{}", scores("evidence", "80% interval", kinds))
    }
}

fn evidence_scores(calibration: &Calibration) -> impl Iterator<Item = EvidenceScore<'_>> {
    calibration.evidence.iter().map(|(evidence, score)| {
        let (interval_factor, interval_basis) = calibration.device.interval_factor(*evidence);
        EvidenceScore {
            score,
            interval_factor,
            near_factor: (calibration.device.record.interval.get(evidence))
                .and_then(|spread| spread.near)
                .filter(|&near| near < interval_factor),
            interval_basis,
        }
    })
}

fn estimates(estimates: &[Estimate]) -> Table {
    let mut table = Table::new(&["key", ">start", ">fitted", "unit", "90% interval"]);
    for estimate in estimates {
        let interval = match estimate.low.zip(estimate.high) {
            Some((low, high)) => format!("{low} to {high}"),
            None if estimate.identified => UNKNOWN.to_owned(),
            None => "not identified".to_owned(),
        };
        table.add([
            estimate.key.to_owned(),
            estimate.start.to_string(),
            estimate.value.to_string(),
            estimate.unit.to_owned(),
            interval,
        ]);
    }
    table
}

/// A line for each score, with a remark.
fn scores<'a>(
    what: &str,
    remark: &str,
    scores: impl IntoIterator<Item = (&'a FitScore, String)>,
) -> Table {
    let mut table = Table::new(&[
        what,
        ">groups",
        ">before",
        ">fitted",
        ">held out",
        ">covered",
        remark,
    ]);
    let mean =
        |errors: Option<Errors>| or_unknown(errors, |errors| percent(errors.mean_pct / 100.0));
    for (score, remark) in scores {
        table.add([
            score.name.clone(),
            score.groups.to_string(),
            mean(score.before),
            mean(score.fitted),
            mean(score.held_out),
            or_unknown(score.coverage, percent),
            remark,
        ]);
    }
    table.without_empty_columns()
}
