//! Printing a result in one of three formats.

use super::document::Document;
use super::{csv, json};
use std::io::{self, Write};

/// How a result is printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people.
    #[default]
    Table,
    /// One object with `schema`, `rows` and `warnings`.
    Json,
    /// The JSON rows, flattened with dots.
    Csv,
}

/// A result that can be printed.
pub trait Printable {
    /// Writes it out.
    ///
    /// # Errors
    /// If `out` fails.
    fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()>;

    /// What the user should know of it. Only JSON includes these.
    fn warnings(&self) -> &[String];

    /// How the user's words were taken, such as the card that `mi200` means. JSON has these among
    /// its warnings.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

impl<T: Document> Printable for T {
    fn print(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => self.table(out),
            Format::Csv => {
                let columns = self.columns()?;
                csv::write_header(&columns, out)?;
                csv::write_rows(self.rows(), &columns, out)
            }
            Format::Json => json::write(self, out),
        }
    }

    fn warnings(&self) -> &[String] {
        Document::warnings(self)
    }

    fn notes(&self) -> Vec<String> {
        Document::notes(self)
    }
}
