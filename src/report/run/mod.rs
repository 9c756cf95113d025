//! The output of `run`.

#[cfg(feature = "charts")]
mod page;
mod tables;

use super::document::Document;
use super::groups;
use super::plain;
use super::row::{Number, PredictedRow};
use crate::device::Device;
use crate::prediction::Unit;
use crate::study::{Advice, Copies, Direction, Ending, KernelTotal, Profile};
use crate::units::Nanoseconds;
use serde::Serialize;
use std::io::{self, Write};

/// The most kernels that a terminal is shown.
const MOST_LINES: usize = 40;

#[derive(Serialize)]
struct LaunchRow<'a> {
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    stream: u32,
}

#[derive(Serialize)]
struct Summary<'a> {
    command: &'a [String],
    status: u8,
    executed: bool,
    interrupted: bool,
    errors: Vec<String>,
    launches: usize,
    predicted_ns: Nanoseconds,
    low_ns: Nanoseconds,
    high_ns: Nanoseconds,
    kernels: Vec<KernelRow<'a>>,
    copies: Vec<CopyRow>,
}

#[derive(Serialize)]
struct KernelRow<'a> {
    kernel: &'a str,
    calls: usize,
    predicted_ns: Option<Nanoseconds>,
    low_ns: Option<Nanoseconds>,
    high_ns: Option<Nanoseconds>,
    share: Option<f64>,
    bound: Option<Unit>,
    advice: &'a [Advice],
}

#[derive(Serialize)]
struct CopyRow {
    direction: Direction,
    calls: usize,
    bytes: Number,
    datasheet_ns: Nanoseconds,
}

impl Profile {
    /// What has stopped a process before its end, a message each.
    pub fn errors(&self) -> Vec<String> {
        let refusal = match &self.ending {
            Ending::Refused(cause) => Some(cause.to_string()),
            _ => None,
        };
        self.faults.iter().cloned().chain(refusal).collect()
    }

    fn kernel_row<'a>(&self, kernel: &'a KernelTotal) -> KernelRow<'a> {
        let total = kernel.total.as_ref();
        KernelRow {
            kernel: &kernel.name,
            calls: kernel.calls,
            predicted_ns: total.map(|(sum, _)| sum.time),
            low_ns: total.map(|(_, interval)| interval.low),
            high_ns: total.map(|(_, interval)| interval.high),
            share: total.map(|(sum, _)| sum.time / self.time()),
            bound: total.map(|(sum, _)| sum.bound),
            advice: &kernel.advice,
        }
    }
}

impl Document for Profile {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.launches()
            .zip(0..)
            .map(|((row, stream), number)| LaunchRow {
                predicted: PredictedRow {
                    dispatch: Some(number),
                    advice: row.advice.as_deref(),
                    ..PredictedRow::new(&row.job, row.prediction.as_ref())
                },
                stream,
            })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(&*self.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some("analytic")
    }

    fn summary(&self) -> impl Serialize {
        let copy = |own: &Copies| CopyRow {
            direction: own.direction,
            calls: own.calls,
            bytes: Number(own.bytes.0),
            datasheet_ns: own.time,
        };
        Summary {
            command: &self.command,
            status: self.status(),
            executed: self.was_executed,
            interrupted: self.ending == Ending::Interrupted,
            errors: self.errors(),
            launches: self.launches().len(),
            predicted_ns: self.time(),
            low_ns: self.range()[0],
            high_ns: self.range()[1],
            kernels: self
                .kernels
                .iter()
                .map(|own| self.kernel_row(own))
                .collect(),
            copies: self.copies.iter().map(copy).collect(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", plain(&tables::overview(self)))?;
        if let Some(changes) = groups::overrides(self.answers()) {
            writeln!(out, "with {changes}")?;
        }
        let (shown, others) = self.kernels.split_at(MOST_LINES.min(self.kernels.len()));
        if !shown.is_empty() {
            writeln!(out, "\n{}", tables::kernels(self, shown))?;
        }
        if !others.is_empty() {
            writeln!(
                out,
                "… and {} more; --output lists every launch",
                others.len()
            )?;
        }
        for table in [tables::advice(shown, 1), tables::copies(self)]
            .into_iter()
            .filter(|own| !own.is_empty())
        {
            writeln!(out, "\n{table}")?;
        }
        let unvalidated = tables::unvalidated(self)
            .into_iter()
            .map(|note| format!("unvalidated: {note}"));
        let notes = Vec::from_iter(unvalidated.chain(tables::notes(self)));
        match notes.is_empty() {
            true => Ok(()),
            false => writeln!(out, "\n{}", notes.join("\n")),
        }
    }
}
