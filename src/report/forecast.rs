//! The output of `predict`.

use super::document::Document;
use super::groups::{self, Listing};
use super::row::PredictedRow;
use super::text::duration;
use super::{launch, plain};
use crate::device::Device;
use crate::study::{Forecast, Row};
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

/// The most lines that list a run's kernels or a table's rows.
const MOST_LINES: usize = 200;

impl Document for Forecast {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        let rows = self.rows.iter();
        rows.map(|row| PredictedRow::new(&row.job, row.prediction.as_ref()))
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.rows.iter().map(|row| &*row.job.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.rows[..] {
            [row] => launch::write(row, out)?,
            rows => {
                writeln!(out, "{}{}\n", plain(&groups::overview(rows)), totals(rows))?;
                if let Some(changes) = rows
                    .first()
                    .and_then(|row| groups::overrides(&row.job.device))
                {
                    writeln!(out, "with {changes}\n")?;
                }
                Listing::new(rows, MOST_LINES).write(out)?;
            }
        }
        for (index, note) in groups::unvalidated(&self.rows).iter().enumerate() {
            writeln!(
                out,
                "{}unvalidated: {note}",
                if index == 0 { "\n" } else { "" }
            )?;
        }
        Ok(())
    }
}

/// The time of a whole run, as far as every dispatch has one.
fn totals(rows: &[Row]) -> String {
    let total = |time: fn(&Row) -> Option<Nanoseconds>, kind| {
        let sum: Option<Nanoseconds> = rows.iter().map(time).sum();
        let sum = sum.filter(|_| groups::is_a_run(rows));
        sum.map_or(String::new(), |sum| format!(", {} {kind}", duration(sum)))
    };
    total(Row::predicted, "predicted") + &total(|row| row.job.measured, "measured")
}
