//! The fingerprints of the measurements that a fit has seen: words of eight hexadecimal digits.
//!
//! A device file holds them itself, or names a file of them. The shipped devices do the latter.

use include_dir::{Dir, include_dir};
use std::collections::BTreeSet;

/// The shipped device files, and their lists of fingerprints.
pub(super) static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/models/devices");

/// The most fingerprints in a record, which keeps a file within its size limit.
pub(crate) const MAX_FINGERPRINTS: usize = 50_000;

const PER_LINE: usize = 11;

pub(super) fn parse(text: &str) -> Result<BTreeSet<u32>, String> {
    let parse =
        |word| u32::from_str_radix(word, 16).map_err(|_| format!("`{word}` is not a fingerprint"));
    text.split_whitespace().map(parse).collect()
}

pub(super) fn to_text(seen: &BTreeSet<u32>) -> String {
    let words: Vec<_> = seen.iter().map(|one| format!("{one:08x}")).collect();
    words
        .chunks(PER_LINE)
        .map(|line| line.join(" ") + "\n")
        .collect()
}

/// The name and contents of each shipped list.
pub(super) fn shipped() -> impl Iterator<Item = (&'static str, BTreeSet<u32>)> {
    FILES.files().filter_map(|file| {
        let name = file
            .path()
            .to_str()
            .filter(|name| name.ends_with(".seen"))?;
        Some((name, parse(file.contents_utf8()?).ok()?))
    })
}
