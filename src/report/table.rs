//! Tables, for a terminal or a page.

use super::plain;
use comfy_table::{CellAlignment, presets};
use std::fmt;

/// A table whose cells are always plain text.
pub(super) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

struct Cell {
    text: String,
    /// The speed-up by which a page colours it.
    #[cfg_attr(not(feature = "charts"), expect(dead_code))]
    speedup: Option<f64>,
}

pub(super) struct Column {
    pub heading: String,
    pub holds_numbers: bool,
}

impl Table {
    /// A heading that starts with `>` is that of a column of numbers, which is set right.
    pub fn new(headings: &[&str]) -> Self {
        let column = |heading: &&str| Column {
            heading: plain(heading.trim_start_matches('>')).into_owned(),
            holds_numbers: heading.starts_with('>'),
        };
        Self {
            columns: headings.iter().map(column).collect(),
            rows: Vec::new(),
        }
    }

    /// Terms, each with what is to be said of it, under no headings.
    pub fn of_facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        let mut table = Self::new(&["", ""]);
        for (term, fact) in facts {
            table.add([term.to_owned(), fact]);
        }
        table
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        self.add_shaded(cells.into_iter().map(|text| (text, None)));
    }

    /// Adds a row of which some cells stand for a speed-up.
    pub fn add_shaded(&mut self, cells: impl IntoIterator<Item = (String, Option<f64>)>) {
        let cell = |(text, speedup): (String, _)| Cell {
            text: plain(&text).into_owned(),
            speedup,
        };
        self.rows.push(cells.into_iter().map(cell).collect());
    }

    /// Drops each column in which no row knows anything.
    #[must_use]
    pub fn without_empty_columns(mut self) -> Self {
        for index in (0..self.columns.len()).rev() {
            let is_empty =
                |row: &Vec<Cell>| ["", super::text::UNKNOWN].contains(&&*row[index].text);
            if self.rows.iter().all(is_empty) {
                self.columns.remove(index);
                self.rows.iter_mut().for_each(|row| drop(row.remove(index)));
            }
        }
        self
    }

    #[cfg(feature = "charts")]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Each cell's column and text, and its colour in CSS: blue for a gain and orange for a loss, the
    /// deeper the larger.
    #[cfg(feature = "charts")]
    pub fn rows(&self) -> Vec<Vec<(&Column, &str, Option<String>)>> {
        /// The change that gets the deepest colour at least, so that a slight one stays pale.
        const LEAST_RANGE: f64 = 0.05;
        let changes = self
            .rows
            .iter()
            .flatten()
            .filter_map(|cell| Some(cell.speedup?.ln().abs()));
        let range = changes.fold(LEAST_RANGE, f64::max);
        let colour = |speedup: f64| {
            let hue = if speedup >= 1.0 {
                "0 114 178"
            } else {
                "213 94 0"
            };
            format!("rgb({hue} / {:.0}%)", 55.0 * speedup.ln().abs() / range)
        };
        let rows = self.rows.iter().map(|row| {
            let cells = self.columns.iter().zip(row);
            cells
                .map(|(column, cell)| (column, &*cell.text, cell.speedup.map(colour)))
                .collect()
        });
        rows.collect()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        if self.columns.iter().any(|column| !column.heading.is_empty()) {
            table.set_header(self.columns.iter().map(|column| &column.heading));
        }
        table.add_rows(
            self.rows
                .iter()
                .map(|row| row.iter().map(|cell| &cell.text)),
        );
        for (laid_out, column) in table.column_iter_mut().zip(&self.columns) {
            laid_out.set_padding((0, 2));
            if column.holds_numbers {
                laid_out.set_cell_alignment(CellAlignment::Right);
            }
        }
        out.write_str(&table.trim_fmt())
    }
}
