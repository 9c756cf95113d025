//! The sparse matrices that `scipy.sparse.save_npz` writes, in CSR, CSC or COO format.

use super::array::Kind;
use super::matrix::{MAX_SIDE, Matrix};
use super::npy::Archive;
use crate::{Error, Result};
use std::path::Path;

pub fn read(path: &Path) -> Result<Matrix> {
    let mut archive = Archive::open(path)?;
    let names = archive.names();
    let has = |name: &str| names.iter().any(|own| own == name);
    if !has("format") || !has("shape") {
        let cause = "is no sparse matrix from `scipy.sparse.save_npz`; give its arrays to --arg, as FILE.npz:NAME";
        return Err(Error::in_file(path, cause));
    }
    let format = archive.array(Some("format"))?;
    let letters =
        (0..format.size()).filter_map(|at| format.read(at, 1).filter(|&letter| letter != 0));
    let format = String::from_iter(letters.map(|letter| char::from(letter as u8)));
    let damaged = || {
        Error::in_file(
            path,
            "its arrays are not those of a matrix whose sides are from 1 to 2^28",
        )
    };
    let mut integers = |name: &str| {
        let array = archive.array(Some(name))?;
        let all = (0..array.length).map(|index| {
            array
                .index(index)
                .filter(|_| array.element.kind == Kind::Integer)
        });
        all.collect::<Option<Vec<u32>>>().ok_or_else(damaged)
    };
    let [rows, columns] = integers("shape")?[..] else {
        return Err(damaged());
    };
    let indexes = match format.as_str() {
        "csr" | "csc" => {
            let (offsets, indices) = (integers("indptr")?, integers("indices")?);
            let mut indexes = [lines_of(&offsets, indices.len()), Some(indices)];
            if format == "csc" {
                indexes.reverse();
            }
            indexes
        }
        "coo" if has("row") => [Some(integers("row")?), Some(integers("col")?)],
        _ => {
            let cause = format!(
                "holds a matrix in `{}` format; save `matrix.tocsr()`",
                format.escape_debug()
            );
            return Err(Error::in_file(path, cause));
        }
    };
    let is_side = |side: u32, all: &[u32]| {
        (1..=MAX_SIDE).contains(&side.into()) && all.iter().all(|&at| at < side)
    };
    match indexes {
        [Some(down), Some(across)]
            if down.len() == across.len() && is_side(rows, &down) && is_side(columns, &across) =>
        {
            let entries = down.into_iter().zip(across).map(<[u32; 2]>::from);
            Ok(Matrix::of_entries(
                path,
                [rows, columns].map(u64::from),
                entries.collect(),
            ))
        }
        _ => Err(damaged()),
    }
}

/// The row of each of so many entries, from where each row starts; likewise for columns.
fn lines_of(offsets: &[u32], entries: usize) -> Option<Vec<u32>> {
    let spans_all =
        offsets.first() == Some(&0) && offsets.is_sorted() && *offsets.last()? as usize == entries;
    let lines = (0..).zip(offsets.windows(2));
    spans_all.then(|| {
        lines
            .flat_map(|(line, ends)| (ends[0]..ends[1]).map(move |_| line))
            .collect()
    })
}
