//! Matrix Market files in coordinate format, plain or gzipped.

use super::array::MAX_FILE_BYTES;
use super::matrix::{MAX_SIDE, Matrix};
use crate::files::read_text_from;
use crate::{Error, Result};
use flate2::read::MultiGzDecoder;
use std::path::Path;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// What else matrices come in: where its mark lies, the mark, and what to do.
const PACKED: [(usize, &str, &str); 3] = [
    (
        257,
        "ustar",
        "is a tar archive: unpack it, and give the .mtx file in it",
    ),
    (0, "BZh", "is compressed with bzip2: unpack it, or use gzip"),
    (
        0,
        "PK\x03\x04",
        "is a zip archive: unpack it, or name it .npz if SciPy wrote it",
    ),
];

pub fn read(path: &Path) -> Result<Matrix> {
    let bytes = std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
    let text = match bytes.starts_with(GZIP_MAGIC) {
        true => read_text_from(path, MultiGzDecoder::new(&bytes[..]), MAX_FILE_BYTES)?,
        false => read_text_from(path, &bytes[..], MAX_FILE_BYTES)?,
    };
    drop(bytes);
    let is_marked =
        |at: usize, mark: &str| text.get(at..).is_some_and(|rest| rest.starts_with(mark));
    match PACKED
        .iter()
        .find(|(at, mark, _)| is_marked(*at, mark) && !text.starts_with('%'))
    {
        Some((.., cause)) => Err(Error::in_file(path, cause)),
        None => parse(path, &text),
    }
}

fn parse(path: &Path, text: &str) -> Result<Matrix> {
    let mut lines = (1..).zip(text.lines());
    let banner = lines.next().unwrap_or_default().1.to_lowercase();
    let [
        "%%matrixmarket",
        "matrix",
        "coordinate",
        field @ ("pattern" | "integer" | "unsigned-integer" | "real" | "double" | "complex"),
        symmetry @ ("general" | "symmetric" | "skew-symmetric" | "hermitian"),
    ] = Vec::from_iter(banner.split_whitespace())[..]
    else {
        let cause = "expected `%%MatrixMarket matrix coordinate`, a field and a symmetry, which start a sparse matrix";
        return Err(Error::at_line(path, 1, cause));
    };
    let is_mirrored = symmetry != "general";
    let values = usize::from(field != "pattern") + usize::from(field == "complex");
    let mut lines = lines
        .filter(|(_, line)| !line.trim_start().starts_with('%') && !line.trim().is_empty())
        .map(|(at, line)| (at, line.split_whitespace().map(str::parse::<u64>)));
    let (at, sizes) = (lines.next()).ok_or_else(|| Error::in_file(path, "has no sizes"))?;
    let [
        Ok(rows @ 1..=MAX_SIDE),
        Ok(columns @ 1..=MAX_SIDE),
        Ok(promised),
    ] = Vec::from_iter(sizes)[..]
    else {
        let cause = "expected the numbers of rows, columns and entries; a side is from 1 to 2^28";
        return Err(Error::at_line(path, at, cause));
    };
    if rows != columns && is_mirrored {
        return Err(Error::at_line(
            path,
            at,
            "a symmetric matrix must be square",
        ));
    }
    let (mut entries, mut found) = (Vec::new(), 0);
    for (at, mut words) in lines {
        let mut within =
            |side| Some(words.next()?.ok().filter(|at| (1..=side).contains(at))? as u32 - 1);
        let (Some(row), Some(column)) = (within(rows), within(columns)) else {
            let cause = format!("expected a row from 1 to {rows} and a column from 1 to {columns}");
            return Err(Error::at_line(path, at, cause));
        };
        if words.count() < values {
            let cause = format!("the entry lacks its {field} value, so the file may be cut short");
            return Err(Error::at_line(path, at, cause));
        }
        entries.push([row, column]);
        entries.extend(is_mirrored.then_some([column, row]));
        found += 1;
    }
    if found != promised {
        let cause = format!("promises {promised} entries, and {found} follow");
        return Err(Error::at_line(path, at, cause));
    }
    Ok(Matrix::of_entries(path, [rows, columns], entries))
}
