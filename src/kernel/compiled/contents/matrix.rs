//! A sparse matrix as the arrays of compressed sparse rows (CSR).

use super::array::{Array, Element, Kind, Values};
use std::path::Path;
use std::sync::Arc;

/// The names by which a call takes its arrays, and its sizes.
pub const ARRAYS: [&str; 3] = ["csr.offsets", "csr.indices", "csr.values"];
pub const SIZES: [&str; 3] = ["csr.rows", "csr.columns", "csr.nonzeros"];

/// The most rows, and the most columns.
pub(super) const MAX_SIDE: u64 = 1 << 28;

/// Its pattern, with the columns of each row in order. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Matrix {
    columns: u64,
    offsets: Array,
    indices: Array,
}

impl Matrix {
    /// From each entry's row and column, counted from 0 and within the sides. One that comes twice counts once.
    pub(super) fn of_entries(
        path: &Path,
        [rows, columns]: [u64; 2],
        mut entries: Vec<[u32; 2]>,
    ) -> Self {
        entries.sort_unstable();
        entries.dedup();
        let mut offsets = vec![0; rows as usize + 1];
        entries
            .iter()
            .for_each(|&[row, _]| offsets[row as usize + 1] += 1);
        (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
        let indices = entries.into_iter().map(|[_, column]| column).collect();
        let array = |name: &str, values: Vec<u32>| Array {
            name: format!("{name} of {}", path.display()),
            element: Element {
                kind: Kind::Integer,
                bytes: 4,
            },
            length: values.len() as u64,
            values: Values::Indexes(Arc::new(values)),
        };
        Self {
            columns,
            offsets: array(ARRAYS[0], offsets),
            indices: array(ARRAYS[1], indices),
        }
    }

    pub fn sizes(&self) -> impl Iterator<Item = (&'static str, i64)> + use<> {
        let sizes = [self.offsets.length - 1, self.columns, self.indices.length];
        SIZES.into_iter().zip(sizes.map(|size| size as i64))
    }

    /// One of [`ARRAYS`], as wide as what a pointer is declared to point at. Undeclared, indexes
    /// take 32 bits and values are taken to have room for any type.
    pub fn array(&self, name: &str, declared: Option<Element>) -> Array {
        let mut array = match name == ARRAYS[0] {
            true => self.offsets.clone(),
            false => self.indices.clone(),
        };
        if name == ARRAYS[2] {
            array.name = array.name.replacen(ARRAYS[1], name, 1);
            array.values = Values::Unknown;
            array.element = declared.unwrap_or(Element {
                kind: Kind::Other,
                bytes: 16,
            });
        } else if let Some(wide) = declared.filter(|declared| declared.bytes == 8) {
            array.element.bytes = wide.bytes;
        }
        array
    }
}
