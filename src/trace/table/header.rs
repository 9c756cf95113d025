//! Finding a table's header among titles and comments, and its columns by name.

use super::cells::Cells;
use super::lines::{Lines, MAX_LINE_BYTES};
use crate::trace::roles::{is_known_column, key};
use crate::{Error, Result};
use std::fmt::Display;
use std::sync::Arc;

/// The most columns. A full MI300X profile has 2,718.
pub(crate) const MAX_COLUMNS: usize = 32_768;
/// How far down the header may be.
const MAX_LINES_ABOVE: usize = 200;
const SEPARATORS: [u8; 4] = *b",\t;|";

/// The names of a table's columns.
#[derive(Debug)]
pub(crate) struct Header {
    /// What messages call the table.
    pub file: Arc<str>,
    pub line: u64,
    /// The titles and comments above it.
    pub above: Vec<String>,
    pub(super) separator: u8,
    /// Whether each line starts with its number and a tab, outside the cells.
    pub(super) numbered: bool,
    /// Empty for a column without a name, and for a column of line numbers.
    names: Vec<String>,
}

impl Header {
    /// A header of names that did not come from text.
    pub fn of_names(file: Arc<str>, names: Vec<String>) -> Self {
        Self {
            file,
            line: 0,
            above: Vec::new(),
            separator: b',',
            numbered: false,
            names,
        }
    }

    /// Reads up to the first line with two known names, or else takes the likeliest line.
    /// Gives the header's text too.
    pub(super) fn search(file: Arc<str>, lines: &mut Lines) -> Result<(Self, String)> {
        let (mut seen, mut bytes) = (Vec::<String>::new(), 0);
        let mut best: Option<(usize, Reading)> = None;
        while seen.len() <= MAX_LINES_ABOVE && bytes < MAX_LINE_BYTES {
            let mut line = String::new();
            if !lines.append_to(&mut line)? {
                break;
            }
            let reading = Reading::likeliest(&line).map_err(|()| {
                let cause = format!("has more than the limit of {MAX_COLUMNS} columns");
                Error::at_line(&*file, lines.number, cause)
            })?;
            let is_sure = reading.rank() == Reading::SURE;
            let to_beat = best.as_ref().map(|(_, best)| best.rank());
            if !line.trim().is_empty() && Some(reading.rank()) > to_beat {
                best = Some((seen.len(), reading));
            }
            bytes += line.len();
            seen.push(line);
            if is_sure {
                break;
            }
        }
        let (index, reading) = best.ok_or_else(|| Error::in_file(&*file, "the file is empty"))?;
        lines.unread(seen.split_off(index + 1));
        seen.pop();
        let mut names: Vec<String> = reading.cells.iter().map(String::from).collect();
        if names[0].parse::<u64>().is_ok() || key(&names[0]) == "unnamed0" {
            names[0].clear();
        }
        names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
        let header = Self {
            file,
            line: index as u64 + 1,
            above: seen,
            separator: reading.separator,
            numbered: reading.numbered,
            names,
        };
        Ok((header, reading.cells.text))
    }

    /// The position and name of each column that has a name.
    pub fn columns(&self) -> impl Iterator<Item = (usize, &str)> {
        let names = self.names.iter().map(String::as_str).enumerate();
        names.filter(|(_, name)| !name.is_empty())
    }

    /// The first column of this name, whatever its case, spaces and punctuation.
    pub fn find(&self, name: &str) -> Option<usize> {
        let wanted = key(name);
        let found = self.columns().find(|(_, name)| key(name) == wanted);
        found.map(|(column, _)| column)
    }

    /// The first column under the first of these names that the table has.
    pub fn find_any(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.find(name))
    }

    /// Whether it was saved where the comma is the decimal mark, and so the point groups digits.
    pub fn has_semicolons(&self) -> bool {
        self.separator == b';'
    }

    pub fn name(&self, column: usize) -> &str {
        &self.names[column]
    }

    /// An error at the header's line.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::at_line(&*self.file, self.line, cause)
    }

    /// The number of cells, those without a name included.
    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    /// The number of cells up to the last with a name.
    pub(super) fn width(&self) -> usize {
        let last = self.names.iter().rposition(|name| !name.is_empty());
        last.map_or(0, |column| column + 1)
    }
}

/// A line without what a web page put around it: a blame view's notes and backticks, and a number.
pub(super) fn unframe(line: &str, numbered: bool) -> &str {
    let blamed = line.strip_suffix('`').and_then(|line| line.split_once('`'));
    let is_fence = line.starts_with("```");
    match (blamed.filter(|_| !is_fence), numbered) {
        (Some((notes, inner)), _) if notes.is_empty() || notes.ends_with('\t') => inner,
        (_, true) => after_number(line).unwrap_or(line),
        _ => line,
    }
}

fn after_number(line: &str) -> Option<&str> {
    let (number, rest) = line.split_once('\t')?;
    number.trim().parse::<u64>().ok().map(|_| rest)
}

/// One way to read a line as a header.
struct Reading {
    cells: Cells,
    separator: u8,
    numbered: bool,
    known: usize,
}

impl Reading {
    const SURE: (usize, bool, bool) = (2, true, true);

    /// Fails if the line has too many cells.
    fn likeliest(line: &str) -> std::result::Result<Self, ()> {
        let mut best = Self::with(line, SEPARATORS[0])?;
        for &separator in &SEPARATORS[1..] {
            let other = Self::with(line, separator)?;
            if (other.known, other.cells.len()) > (best.known, best.cells.len()) {
                best = other;
            }
        }
        Ok(best)
    }

    fn with(line: &str, separator: u8) -> std::result::Result<Self, ()> {
        let numbered = separator != b'\t' && after_number(line).is_some();
        let mut cells = Cells::default();
        cells.text = unframe(line, numbered).to_owned();
        cells.split(separator);
        if cells.len() > MAX_COLUMNS {
            return Err(());
        }
        let known = cells.iter().filter(|name| is_known_column(name)).count();
        Ok(Self {
            cells,
            separator,
            numbered,
            known,
        })
    }

    fn rank(&self) -> (usize, bool, bool) {
        let is_comment = self.cells.text.starts_with('#');
        (self.known.min(2), !is_comment, self.cells.len() > 1)
    }
}
