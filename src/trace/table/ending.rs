//! Telling a file that was cut off in its last cell from one that only lacks its last line end.
//!
//! A cut takes decimals from a number, or else leaves a tenth of it at most. So the last cell is held
//! against those above it. A whole file may look the same, so the cell is still read as it stands.

use super::{Header, Row};
use crate::error::excerpt;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

/// Rows that agree in these columns have like values.
const LIKENESS: [&[&str]; 4] = [
    &["kernel_name", "method", "kernel", "name"],
    &["grid_size", "grd", "grid", "grid_size_x"],
    &["counter_name"],
    &["device"],
];
/// Midway between a like value and a tenth of it.
const SHORTENED: f64 = 0.32;

/// What the last column has held so far.
pub(super) struct Ending {
    likeness: Vec<usize>,
    /// The latest value in each set of like rows.
    latest: FxHashMap<u64, f64>,
    /// The least value, for which anything but a number counts as 0.
    least: Option<f64>,
    /// The fewest and the most decimals.
    decimals: (usize, usize),
    /// Whether some decimals end in 0, as only those of a fixed format do.
    is_padded: bool,
    has_exponents: bool,
    /// Whether some cell is no number.
    has_gaps: bool,
    pub warning: Option<String>,
}

impl Ending {
    pub fn new(header: &Header) -> Self {
        let columns = LIKENESS.iter().filter_map(|names| header.find_any(names));
        Self {
            likeness: columns.collect(),
            latest: FxHashMap::default(),
            least: None,
            decimals: (usize::MAX, 0),
            is_padded: false,
            has_exponents: false,
            has_gaps: false,
            warning: None,
        }
    }

    /// `is_open` says that the file ends in this row's last cell.
    pub fn add(&mut self, row: &Row, is_open: bool) {
        let column = row.header().len() - 1;
        if row.len() != column + 1 {
            return;
        }
        let mut hasher = FxHasher::default();
        for &column in &self.likeness {
            row.cells.raw(column).hash(&mut hasher);
        }
        let (kind, cell) = (hasher.finish(), row.text(column));
        let decimals = cell.split_once(['.', ',']).map(|(_, after)| after.len());
        let value = match cell.contains(',') {
            true => cell.replace(',', ".").parse::<f64>().ok(),
            false => cell.parse().ok(),
        };
        if is_open && self.is_short(kind, value, decimals, cell.is_empty()) {
            let (header, cell) = (row.header(), excerpt(&cell));
            self.warning = Some(format!(
                "{}:{}: the file may be truncated: it stops without a line end at {} `{cell}`, which \
                 is shorter than the cells above it; if it is whole, add the line end",
                header.file,
                row.line(),
                excerpt(header.name(column)),
            ));
        }
        let (size, count) = (value.map_or(0.0, f64::abs), decimals.unwrap_or(0));
        self.latest.insert(kind, size);
        self.least = Some(self.least.map_or(size, |least| least.min(size)));
        self.decimals = (self.decimals.0.min(count), self.decimals.1.max(count));
        self.is_padded |= value.is_some() && count > 0 && cell.ends_with('0');
        self.has_gaps |= value.is_none();
        self.has_exponents |= value.is_some() && cell.contains(['e', 'E']);
    }

    fn is_short(
        &self,
        kind: u64,
        value: Option<f64>,
        decimals: Option<usize>,
        is_empty: bool,
    ) -> bool {
        let Some(least) = self.least else {
            return false;
        };
        let (fewest, most) = self.decimals;
        match (value, decimals) {
            (None, _) => is_empty && !self.has_gaps,
            _ if self.is_padded && fewest == most => decimals < Some(fewest),
            (Some(0.0), _) => false,
            (_, Some(1..)) if !self.has_exponents => false,
            (Some(value), _) => value.abs() < SHORTENED * self.latest.get(&kind).unwrap_or(&least),
        }
    }
}
