//! One row of a table, and its cells as text and numbers.

use super::Header;
use super::cells::Cells;
use crate::error::excerpt;
use crate::{Error, Result};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;

/// The row that a table is at. A column that it lacks reads as an empty cell.
#[derive(Debug)]
pub(crate) struct Row {
    pub(super) header: Header,
    pub(super) cells: Cells,
    pub(super) line: u64,
    /// The decimal mark of the table's numbers so far.
    decimal_mark: Cell<Option<char>>,
    /// Whether one of them has a point that cannot part thousands.
    has_decimal_points: Cell<bool>,
}

impl Row {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            cells: Cells::default(),
            line: 0,
            decimal_mark: Cell::new(None),
            has_decimal_points: Cell::new(false),
        }
    }

    /// Moves on to a row whose cells are already apart.
    pub fn move_to(&mut self, line: u64, cells: impl Iterator<Item = impl AsRef<str>>) {
        self.cells.fill(cells);
        self.line = line;
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The line that it starts on, counted from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The number of its cells.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without its quotes and outer spaces.
    pub fn text(&self, column: impl Into<Option<usize>>) -> Cow<'_, str> {
        let cell = column.into().map(|column| self.cells.get(column));
        cell.unwrap_or_default()
    }

    /// A finite number, or `None` for an empty cell.
    pub fn number(&self, column: impl Into<Option<usize>>) -> Result<Option<f64>> {
        let Some(column) = column.into() else {
            return Ok(None);
        };
        if let Some(whole) = self.cells.digits(column) {
            return Ok(Some(whole as f64));
        }
        match self.numeral(column)?.as_ref() {
            "" => Ok(None),
            numeral => match numeral.parse::<f64>() {
                Ok(number) if number.is_finite() => Ok(Some(number)),
                _ => Err(self.error_in(column, "is not a number")),
            },
        }
    }

    /// A whole number that is not negative, written as `12`, `12.0` or `1.2e1`.
    pub fn integer<T: TryFrom<u64>>(&self, column: impl Into<Option<usize>>) -> Result<Option<T>> {
        let Some(column) = column.into() else {
            return Ok(None);
        };
        let whole = match self.cells.digits(column) {
            Some(whole) => Some(whole),
            None => match self
                .refuse_thousands(column)
                .and_then(|()| self.number(column))?
            {
                None => return Ok(None),
                Some(number) if number < 0.0 => return Err(self.error_in(column, "is negative")),
                Some(number) if number.fract() != 0.0 => {
                    return Err(self.error_in(column, "is not a whole number"));
                }
                Some(number) => (number < u64::MAX as f64).then_some(number as u64),
            },
        };
        let fitting = whole.and_then(|whole| T::try_from(whole).ok());
        fitting
            .map(Some)
            .ok_or_else(|| self.error_in(column, "is too large"))
    }

    /// A cell that should be a number, with a point in place of a decimal comma.
    pub fn numeral(&self, column: usize) -> Result<Cow<'_, str>> {
        let text = self.text(column);
        let is_mark = |byte: u8| !byte.is_ascii_digit();
        let Some(at) = text.bytes().position(is_mark) else {
            return Ok(text);
        };
        let mark = char::from(text.as_bytes()[at]);
        let is_grouped =
            |letter: char| letter.is_ascii_digit() || ",. '\u{a0}\u{202f}".contains(letter);
        let is_plain = self.header.separator == b',' && mark == '.' && !text.contains(',');
        if is_plain || !text.chars().all(is_grouped) {
            return Ok(text);
        }
        if !matches!(mark, ',' | '.') || text.bytes().skip(at + 1).any(is_mark) {
            return Err(self.error_in(column, "has thousands separators; save it without them"));
        }
        match self.decimal_mark.get() {
            Some(usual) if usual == mark => {}
            None if mark == '.' || !could_be_thousands(&text, mark) => {
                self.decimal_mark.set(Some(mark))
            }
            _ => {
                let cause = "is ambiguous: write numbers with a decimal point \
                             and no thousands separators";
                return Err(self.error_in(column, cause));
            }
        }
        Ok(if mark == ',' {
            text.replace(',', ".").into()
        } else {
            text
        })
    }

    /// Refuses a cell such as `16.000` where a count belongs, unless another number shows that the
    /// table's points are decimal ones.
    pub fn refuse_thousands(&self, column: usize) -> Result<()> {
        if self.has_decimal_points.get() || !could_be_thousands(&self.text(column), '.') {
            return Ok(());
        }
        let is_decimal = |cell: Cow<'_, str>| {
            cell.contains('.') && cell.parse::<f64>().is_ok() && !could_be_thousands(&cell, '.')
        };
        self.has_decimal_points
            .set(self.cells.iter().any(is_decimal));
        match self.has_decimal_points.get() {
            true => Ok(()),
            false => Err(self.error_in(
                column,
                "is ambiguous, as its point may part thousands: write it without the point",
            )),
        }
    }

    /// An error at this row.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::at_line(&*self.header.file, self.line, cause)
    }

    /// An error that quotes a cell, with a cause such as "is negative".
    pub fn error_in(&self, column: usize, cause: impl Display) -> Error {
        let name = excerpt(self.header.name(column));
        let cell = excerpt(&self.text(column));
        self.error(format!("{name} `{cell}` {cause}"))
    }

    /// The error for a row with too few or too many cells.
    pub fn ragged(&self) -> Error {
        let (found, wanted) = (self.len(), self.header.width());
        let hint = if found == 1 {
            "is the file truncated, or is this text below the table?"
        } else if found < wanted {
            "is the file truncated?"
        } else {
            "a cell that holds the separator needs quotes"
        };
        self.error(format!(
            "the header on line {} has {wanted} cells, but this row has {found}; {hint}",
            self.header.line
        ))
    }
}

fn could_be_thousands(text: &str, mark: char) -> bool {
    text.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && rest.len() == 3
            && !first.starts_with('0')
            && first
                .bytes()
                .chain(rest.bytes())
                .all(|byte| byte.is_ascii_digit())
    })
}
