//! Writing a sweep's rows as they come, so that an interrupted one loses nothing.

use super::csv::{self, Columns};
use super::document::Document;
use super::{Format, Printable, json};
use crate::study::SweepResult;
use std::io::{self, Write};

/// Prints a sweep as [`Printable::print`] does, but in parts. A table comes whole at the end.
pub struct RowStream<W> {
    format: Format,
    out: W,
    /// The points that are written, once any is.
    written: Option<usize>,
    columns: Columns,
}

impl<W: Write> RowStream<W> {
    /// One that has written nothing.
    pub fn new(format: Format, out: W) -> Self {
        Self {
            format,
            out,
            written: None,
            columns: Columns::default(),
        }
    }

    /// Writes the points that are new in a result so far. They wait until one has a prediction, since
    /// only that tells a CSV file's columns.
    ///
    /// # Errors
    /// If the output fails.
    pub fn write(&mut self, so_far: &SweepResult) -> io::Result<()> {
        match self.written.is_some() || so_far.points.iter().any(|point| point.prediction.is_some())
        {
            true => self.write_rows(so_far),
            false => Ok(()),
        }
    }

    /// Writes the rest.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(mut self, result: &SweepResult) -> io::Result<()> {
        self.write_rows(result)?;
        match self.format {
            Format::Table => result.print(Format::Table, &mut self.out)?,
            Format::Json => self.out.write_all(&json::frame(result)?[1])?,
            Format::Csv => (),
        }
        self.out.flush()
    }

    fn write_rows(&mut self, result: &SweepResult) -> io::Result<()> {
        let from = self.written.replace(result.points.len());
        let rows = result.points[from.unwrap_or(0)..]
            .iter()
            .map(|point| result.row(point));
        match self.format {
            Format::Table => (),
            Format::Json => {
                if from.is_none() {
                    self.out.write_all(&json::frame(result)?[0])?;
                }
                json::write_rows(rows, from.is_none(), &mut self.out)?;
            }
            Format::Csv => {
                if from.is_none() {
                    self.columns = result.columns()?;
                    csv::write_header(&self.columns, &mut self.out)?;
                }
                csv::write_rows(rows, &self.columns, &mut self.out)?;
            }
        }
        self.out.flush()
    }
}
