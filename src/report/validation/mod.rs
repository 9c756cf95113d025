//! The output of `validate`.

mod engines;
#[cfg(feature = "charts")]
mod page;
mod tables;

use super::document::Document;
use super::forecast::{write_rows, write_unvalidated};
use super::ranks::{self, Rank};
use super::row::PredictedRow;
use super::{groups, plain};
use crate::device::Device;
use crate::input::Provenance;
use crate::study::{Comparison, CounterErrors, Row, Score, StallErrors, Validation};
use crate::units::Nanoseconds;
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// The most lines that list an input's kernels: when it is alone, and among others.
const MOST_LINES: (usize, usize) = (200, 8);

#[derive(Serialize)]
struct ComparedRow<'a> {
    case: &'a str,
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    error_pct: Option<f64>,
    roofline_ns: Option<Nanoseconds>,
    seen_by_fit: bool,
}

impl<'a> ComparedRow<'a> {
    fn new(case: &'a str, row: &'a Row) -> Self {
        Self {
            case,
            predicted: PredictedRow::new(&row.job, row.prediction.as_ref()),
            error_pct: row.error_pct(),
            roofline_ns: row.roofline,
            seen_by_fit: row.job.is_seen_by_fit(),
        }
    }
}

/// A row that is made as it is written, which is on all cores.
struct Deferred<F>(F);

impl<T: Serialize, F: Fn() -> T> Serialize for Deferred<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0().serialize(serializer)
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    score: &'a Score,
    counters: &'a [CounterErrors],
    stalls: &'a [StallErrors],
    cases: Vec<CaseSummary<'a>>,
}

#[derive(Serialize)]
struct CaseSummary<'a> {
    case: &'a str,
    #[serde(flatten)]
    provenance: &'a Provenance,
    #[serde(flatten)]
    score: &'a Score,
    counters: &'a [CounterErrors],
    stalls: &'a [StallErrors],
    ranks: Vec<Rank<'a>>,
}

impl Document for Validation {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.cases.iter().flat_map(|case| {
            case.forecast
                .rows
                .iter()
                .map(|row| Deferred(|| ComparedRow::new(&case.name, row)))
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.cases.iter().flat_map(|case| case.forecast.devices())
    }

    fn engine(&self) -> Option<&'static str> {
        self.cases.first()?.forecast.engine()
    }

    fn summary(&self) -> impl Serialize {
        let cases = self.cases.iter().map(|case| CaseSummary {
            case: &case.name,
            provenance: &case.provenance,
            score: &case.score,
            counters: &case.counters,
            stalls: &case.stalls,
            ranks: ranks::of(&case.forecast.rows),
        });
        Summary {
            score: &self.score,
            counters: &self.counters,
            stalls: &self.stalls,
            cases: cases.collect(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.is_overview {
            return write_overview(self, out);
        }
        for case in &self.cases {
            write_case(case, self.cases.len() == 1, out)?;
        }
        if self.score.model.is_none() {
            return writeln!(out, "No row has both a measured time and a prediction.");
        }
        if self.score.rows > tables::WORST_ROWS {
            writeln!(
                out,
                "Worst rows\n{}\n",
                tables::worst(self, tables::WORST_ROWS)
            )?;
        }
        if tables::has_groups(self) {
            writeln!(
                out,
                "{}\n{}\n",
                tables::BY_GROUP,
                tables::scores_by_group(self)
            )?;
        }
        writeln!(out, "{}\n{}", tables::BY_ROW, tables::scores(self))?;
        let supply = tables::supply(self);
        match supply.is_empty() {
            true => Ok(()),
            false => writeln!(out, "\n{}\n{supply}", tables::OF_SUPPLY),
        }
    }
}

fn write_overview(validation: &Validation, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Error in time on the bundled recordings\n")?;
    writeln!(out, "{}", tables::overview(validation))?;
    let rows = validation.cases.iter().flat_map(|case| &case.forecast.rows);
    write_unvalidated(rows, out)?;
    writeln!(
        out,
        "\n\"roofline\" is the mean error of times from the datasheet's peak rates.\n\
         `wavecast validate CASE` shows one case's kernels, counters and worst rows.\n\
         --report FILE.html plots every case, and --csv and --json list every row."
    )
}

fn write_case(case: &Comparison, is_alone: bool, out: &mut dyn Write) -> io::Result<()> {
    let rows = &case.forecast.rows;
    let title = format!("{}: {}", case.name, groups::overview(rows));
    writeln!(out, "{}", plain(&title))?;
    if let Some(card) = &case.provenance.card {
        writeln!(out, "{}", plain(card))?;
    }
    write_rows(
        rows,
        if is_alone { MOST_LINES.0 } else { MOST_LINES.1 },
        out,
    )?;
    if is_alone && !case.counters.is_empty() {
        writeln!(out, "\n{}", tables::counters(case))?;
    } else if let Some(sentence) = tables::counters_in_brief(case) {
        writeln!(out, "{sentence}")?;
    }
    write_unvalidated(rows, out)?;
    writeln!(out)
}
