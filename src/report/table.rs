//! Aligned columns for a terminal.

use super::plain;
use comfy_table::{CellAlignment, presets};
use std::fmt;

/// A table whose cells are always plain text.
pub(super) struct Table(comfy_table::Table);

impl Table {
    /// A heading that starts with `>` is that of a column of numbers, which is set right.
    pub fn new(headings: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(
            headings
                .iter()
                .map(|text| plain(text.trim_start_matches('>'))),
        );
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, 2));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self(table)
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter();
        self.0.add_row(cells.map(|cell| plain(&cell).into_owned()));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.trim_fmt())
    }
}
