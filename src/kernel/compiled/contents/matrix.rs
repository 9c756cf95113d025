//! A Matrix Market file as the arrays of a compressed sparse row (CSR) matrix.

use super::array::{Array, Element, Kind, MAX_FILE_BYTES, Values};
use crate::files::read_text;
use crate::{Error, Result};
use sprs::num_kinds::Pattern;
use std::path::Path;
use std::sync::Arc;

/// The names by which a call takes its arrays, and its sizes.
pub const ARRAYS: [&str; 3] = ["csr.offsets", "csr.indices", "csr.values"];
pub const SIZES: [&str; 3] = ["csr.rows", "csr.columns", "csr.nonzeros"];

/// The most rows, and the most columns.
const MAX_SIDE: u64 = 1 << 28;

/// Its pattern, with the columns of each row in order. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Matrix {
    columns: u64,
    offsets: Array,
    indices: Array,
}

impl Matrix {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = checked(path, &read_text(path, MAX_FILE_BYTES)?)?;
        let entries =
            sprs::io::read_matrix_market_from_bufread::<Pattern, u32, _>(&mut text.as_bytes());
        let entries = entries.map_err(|cause| Error::in_file(path, cause.to_string()))?;
        let (offsets, indices, _) = entries.to_csr::<u32>().into_raw_storage();
        let array = |name: &str, values: Vec<u32>| Array {
            name: format!("{name} of {}", path.display()),
            element: Element {
                kind: Kind::Integer,
                bytes: 4,
            },
            length: values.len() as u64,
            values: Values::Indexes(Arc::new(values)),
        };
        Ok(Self {
            columns: entries.cols() as u64,
            offsets: array(ARRAYS[0], offsets),
            indices: array(ARRAYS[1], indices),
        })
    }

    pub fn sizes(&self) -> impl Iterator<Item = (String, i64)> + use<> {
        let sizes = [self.offsets.length - 1, self.columns, self.indices.length];
        (SIZES.map(str::to_owned).into_iter()).zip(sizes.map(|size| size as i64))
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

/// The pattern alone, once its sizes and indexes are known to agree. The library names no lines, and
/// trusts both.
fn checked(path: &Path, text: &str) -> Result<String> {
    let mut lines = (1..).zip(text.lines());
    let banner = lines.next().unwrap_or_default().1.to_lowercase();
    let [
        "%%matrixmarket",
        "matrix",
        "coordinate",
        field @ ("pattern" | "integer" | "real" | "double" | "complex"),
        symmetry @ ("general" | "symmetric" | "skew-symmetric" | "hermitian"),
    ] = Vec::from_iter(banner.split_whitespace())[..]
    else {
        let cause = "expected `%%MatrixMarket matrix coordinate`, a field and a symmetry, which start a sparse matrix";
        return Err(Error::at_line(path, 1, cause));
    };
    let is_general = symmetry == "general";
    let values = usize::from(field != "pattern") + usize::from(field == "complex");
    let mut lines = lines
        .filter(|(_, line)| !line.trim_start().starts_with('%') && !line.trim().is_empty())
        .map(|(at, line)| (at, line.split_whitespace().map(str::parse::<u64>)));
    let (at, sizes) = (lines.next()).ok_or_else(|| Error::in_file(path, "has no sizes"))?;
    let [
        Ok(rows @ 1..=MAX_SIDE),
        Ok(columns @ 1..=MAX_SIDE),
        Ok(entries),
    ] = Vec::from_iter(sizes)[..]
    else {
        let cause = "expected the numbers of rows, columns and entries; a side is from 1 to 2^28";
        return Err(Error::at_line(path, at, cause));
    };
    if rows != columns && !is_general {
        return Err(Error::at_line(
            path,
            at,
            "a symmetric matrix must be square",
        ));
    }
    let symmetry = if is_general { "general" } else { "symmetric" };
    let mut clean = format!(
        "%%MatrixMarket matrix coordinate pattern {symmetry}\n{rows} {columns} {entries}\n"
    );
    let mut found = 0;
    for (at, mut words) in lines {
        let mut within = |side| words.next()?.ok().filter(|at| (1..=side).contains(at));
        let (Some(row), Some(column)) = (within(rows), within(columns)) else {
            let cause = format!("expected a row from 1 to {rows} and a column from 1 to {columns}");
            return Err(Error::at_line(path, at, cause));
        };
        if words.count() < values {
            let cause = format!("the entry lacks its {field} value, so the file may be cut short");
            return Err(Error::at_line(path, at, cause));
        }
        clean += &format!("{row} {column}\n");
        found += 1;
    }
    if found != entries {
        let cause = format!("promises {entries} entries, and {found} follow");
        return Err(Error::at_line(path, at, cause));
    }
    Ok(clean)
}
