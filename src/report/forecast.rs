//! The output of `predict`.

use super::document::Document;
use super::groups::{self, Listing};
use super::ranks::{self, Rank};
use super::text::{duration, percent};
use super::{launch, operators, plain, waves};
use crate::device::Device;
use crate::study::{Forecast, OperatorTotal, Row};
use serde::Serialize;
use std::io::{self, Write};

/// The most lines that list a run's kernels or a table's rows.
const MOST_LINES: usize = 200;

impl Document for Forecast {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.rows.iter()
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

    fn summary(&self) -> impl Serialize {
        Summary {
            ranks: ranks::of(&self.rows),
            covered_share: self.covered_share(),
            operators: self.operators(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.rows[..] {
            [row] if row.job.count.is_none() => launch::write(row, out)?,
            rows => {
                writeln!(out, "{}{}", plain(&groups::overview(rows)), totals(self))?;
                write_rows(rows, MOST_LINES, out)?;
                let of_waves = || {
                    groups::is_a_run(rows)
                        .then(|| waves::of_run(rows))
                        .flatten()
                };
                if let Some(table) = operators::by_kind(self).or_else(of_waves) {
                    writeln!(out, "\n{table}")?;
                }
                super::advice::write(rows, out)?;
            }
        }
        write_unvalidated(&self.rows, out)
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    ranks: Vec<Rank<'a>>,
    covered_share: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operators: Vec<OperatorTotal>,
}

/// The time of a run on one GPU, as far as every dispatch has one. A model's may cover a part of it.
fn totals(forecast: &Forecast) -> String {
    let [only] = &ranks::of(&forecast.rows)[..] else {
        return String::new();
    };
    let kinds = forecast.operators();
    let of_operators = kinds.iter().map(|own| own.predicted).reduce(|a, b| a + b);
    let partly = format!(
        "predicted for {} of them",
        percent(forecast.covered_share())
    );
    let totals = [
        match only.predicted_ns {
            None => (of_operators, &*partly),
            whole => (whole, "predicted"),
        },
        (only.measured_ns, "measured"),
    ];
    let told = totals.map(|(time, kind)| Some(format!(", {} {kind}", duration(time?))));
    told.into_iter().flatten().collect()
}

/// Changes to the device, up to `most` kernels, and the ranks.
pub(super) fn write_rows(rows: &[Row], most: usize, out: &mut dyn Write) -> io::Result<()> {
    if let Some(changes) = groups::overrides(rows) {
        writeln!(out, "with {changes}")?;
    }
    writeln!(out)?;
    Listing::new(rows, most).write(out)?;
    ranks::table(rows).map_or(Ok(()), |table| writeln!(out, "\n{table}"))
}

pub(super) fn write_unvalidated<'a>(
    rows: impl IntoIterator<Item = &'a Row> + Clone,
    out: &mut dyn Write,
) -> io::Result<()> {
    match &groups::unvalidated(rows)[..] {
        [] => Ok(()),
        notes => writeln!(out, "\nunvalidated: {}", notes.join("\nunvalidated: ")),
    }
}
