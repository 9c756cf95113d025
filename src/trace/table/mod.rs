//! Delimited text as people save it.
//!
//! The cells may be parted by commas, semicolons, tabs or bars. Titles above the header, comments,
//! blank rows, and the line numbers, fences and second copy that come with a paste are left out.

mod cells;
mod ending;
mod header;
mod lines;
mod row;

pub(crate) use super::roles::key;
pub(crate) use header::{Header, MAX_COLUMNS};
pub(super) use lines::Lines;
pub(crate) use row::Row;

use super::source::{Content, Source};
use crate::{Error, Result};
use ending::Ending;
use header::unframe;
use std::hash::BuildHasher;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

/// The most lines that one quoted cell may run over.
const MAX_LINES_IN_CELL: usize = 32;
/// The longest table whose second copy is recognised. Pasted tables are short.
const MAX_ROWS_COMPARED: usize = 100_000;

/// A table that is read once, a row at a time.
pub(crate) struct Table {
    lines: Lines,
    row: Row,
    header_text: String,
    /// The column of C++ names, which may hold unquoted commas.
    name_column: Option<usize>,
    allows_short_rows: bool,
    copies: Copies,
    /// Whether the file stops in the last cell of this row.
    is_open: bool,
    ending: Ending,
}

impl Table {
    /// Reads the header of a file, a gzipped file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::of_source(Source::open(path, Box::new(|_| ()))?)
    }

    pub(super) fn of_source(source: Source) -> Result<Self> {
        match source.content {
            Content::Binary(kind) => Err(kind.refusal(&source.name)),
            Content::Database => Err(Error::in_file(&*source.name, "a database, not a table")),
            Content::Text | Content::Json => Self::new(source.name, source.bytes),
        }
    }

    /// Reads the header of a table in memory, which messages call `name`.
    pub fn from_text(name: &str, text: impl AsRef<[u8]> + 'static) -> Result<Self> {
        Self::new(name.into(), Box::new(Cursor::new(text)))
    }

    fn new(name: Arc<str>, bytes: Box<dyn Read>) -> Result<Self> {
        let mut lines = Lines::new(name.clone(), bytes);
        let (header, header_text) = Header::search(name, &mut lines)?;
        Ok(Self {
            lines,
            name_column: header.find_any(&["kernel_name", "method", "kernel"]),
            is_open: false,
            ending: Ending::new(&header),
            row: Row::new(header),
            header_text,
            allows_short_rows: false,
            copies: Copies::default(),
        })
    }

    pub fn header(&self) -> &Header {
        self.row.header()
    }

    /// Lets rows end early, for a format that has such rows.
    pub fn allow_short_rows(&mut self) {
        self.allows_short_rows = true;
    }

    /// What is uncertain in the rows read so far, or was left out of them.
    pub fn warning(&self) -> Option<String> {
        let file = &self.header().file;
        let copy = self.copies.dropped.map(|(line, rows)| {
            format!(
                "{file}:{line}: the table appears a second time from here, as in a paste of two views; \
                 its {rows} repeated rows are read once"
            )
        });
        let both = copy.into_iter().chain(self.ending.warning.clone());
        both.reduce(|first, second| format!("{first}; {second}"))
    }

    /// The next row that holds anything.
    pub fn next_row(&mut self) -> Result<Option<&Row>> {
        while self.next_line()? {
            let text = &self.row.cells.text;
            if *text == self.header_text {
                self.copies.restart(self.row.line);
            } else if !is_decoration(text) {
                self.split()?;
                let is_comment = self.row.cells.text.starts_with('#') && !self.is_whole();
                if is_comment || self.copies.repeats(&self.row.cells.text) {
                    continue;
                }
                return if self.is_whole() {
                    self.ending.add(&self.row, self.is_open);
                    Ok(Some(&self.row))
                } else {
                    Err(self.row.ragged())
                };
            }
        }
        Ok(None)
    }

    fn next_line(&mut self) -> Result<bool> {
        let text = &mut self.row.cells.text;
        text.clear();
        let found = self.lines.append_to(text)?;
        self.is_open = self.lines.is_unended() && !text.ends_with(['"', '`', ' ']);
        let inner = unframe(text, self.row.header.numbered);
        if inner.len() < text.len() {
            *text = inner.to_owned();
        }
        self.row.line = self.lines.number;
        Ok(found)
    }

    fn split(&mut self) -> Result<()> {
        let Row { cells, header, .. } = &mut self.row;
        for _ in 0..MAX_LINES_IN_CELL {
            if cells.split(header.separator) {
                if let Some(column) = self.name_column.filter(|_| cells.len() > header.len()) {
                    cells.rejoin_name(column);
                }
                return Ok(());
            }
            cells.text.push('\n');
            if !self.lines.append_to(&mut cells.text)? {
                break;
            }
        }
        let cause = "a quote opens here and never closes; is the file truncated?";
        Err(self.row.error(cause))
    }

    fn is_whole(&self) -> bool {
        let (row, header) = (&self.row, self.header());
        (self.allows_short_rows || row.len() >= header.width())
            && (header.len()..row.len()).all(|column| row.text(column).is_empty())
    }
}

/// Whether a line is blank, a comment, or a rule or fence of Markdown.
fn is_decoration(line: &str) -> bool {
    let is_filler = |letter: char| letter.is_whitespace() || ",;|\"-:\u{1a}".contains(letter);
    line.chars().all(is_filler) || line.starts_with("# ") || line.starts_with("```")
}

/// Tells a second copy of a table from further rows under a repeated header.
#[derive(Default)]
struct Copies {
    /// A hash of each row under the first header.
    original: Vec<u64>,
    /// The line of the latest repeated header.
    header_line: Option<u64>,
    /// How many rows under it have matched the original, unless one has differed.
    matched: Option<usize>,
    /// The line of the first copy, and the number of rows left out.
    dropped: Option<(u64, usize)>,
}

impl Copies {
    fn restart(&mut self, line: u64) {
        if !self.original.is_empty() {
            (self.header_line, self.matched) = (Some(line), Some(0));
        }
    }

    fn repeats(&mut self, row: &str) -> bool {
        let hash = || rustc_hash::FxBuildHasher.hash_one(row);
        let Some(line) = self.header_line else {
            if self.original.len() < MAX_ROWS_COMPARED {
                self.original.push(hash());
            }
            return false;
        };
        let same = |&index: &usize| self.original.get(index) == Some(&hash());
        self.matched = self.matched.filter(same).map(|count| count + 1);
        if self.matched.is_some() {
            self.dropped.get_or_insert((line, 0)).1 += 1;
        }
        self.matched.is_some()
    }
}
