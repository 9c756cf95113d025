//! Reading small text files and writing results, the same way everywhere.

mod destination;
mod programs;

pub use destination::Destination;
pub(crate) use destination::check_input;
pub(crate) use programs::{in_rocm, on_path};

use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytes;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

/// The largest device, kernel description or case file.
pub(crate) const MAX_TOML_BYTES: u64 = 1 << 20;

/// Reads a whole text file, and refuses one of more than `limit` bytes.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    let cause = |_| Error::in_file(path, "stream did not contain valid UTF-8");
    String::from_utf8(read_bytes(path, limit)?).map_err(cause)
}

/// The same for assembly, in whose comments the compiler prints any byte.
pub(crate) fn read_lossy(path: &Path, limit: u64) -> Result<String> {
    Ok(String::from_utf8_lossy(&read_bytes(path, limit)?).into_owned())
}

fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    check_input(path)?;
    let mut bytes = Vec::new();
    let mut file = File::open(path)
        .map_err(|cause| Error::in_file(path, cause))?
        .take(limit + 1);
    let outcome = DecodeReaderBytes::new(&mut file).read_to_end(&mut bytes);
    if file.limit() == 0 {
        let cause = format!("larger than the limit of {} MiB", limit >> 20);
        return Err(Error::in_file(path, cause));
    }
    outcome.map_err(|cause| Error::in_file(path, cause))?;
    Ok(bytes)
}

/// The line, counted from 1, that holds a byte offset.
pub(crate) fn line_at(text: &str, offset: usize) -> u64 {
    let before = text.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() as u64 + 1
}

/// Parses TOML, naming the file and line of a fault.
pub(crate) fn parse_toml<T: DeserializeOwned>(file: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|fault| match fault.span() {
        Some(span) => Error::at_line(file, line_at(text, span.start), fault.message()),
        None => Error::in_file(file, fault.message()),
    })
}

/// As [`parse_toml`], but refuses a `format` that is not the one that this release reads.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    file: &Path,
    text: &str,
    known: i64,
) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: toml::Spanned<i64>,
    }
    let Version { format } = parse_toml(file, text)?;
    match *format.get_ref() {
        stated if stated == known => parse_toml(file, text),
        other => Err(Error::at_line(
            file,
            line_at(text, format.span().start),
            format!("format {other} is not one that this release reads ({known})"),
        )),
    }
}

/// Writes a file whole or not at all: a failure leaves what was there before.
///
/// # Errors
/// If the file's folder is missing or cannot be written.
pub fn write_file(path: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
    let path = path.as_ref();
    let write = || -> std::io::Result<()> {
        // A rename would replace a link, or a device such as /dev/stdout, with a plain file.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.exists() && !target.is_file() {
            return std::fs::write(path, contents);
        }
        let folder = target.parent().unwrap_or(Path::new("."));
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        draft.write_all(contents)?;
        draft.persist(target)?;
        Ok(())
    };
    // The error's own text would name the draft.
    write().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::in_file(path, "cannot write: its folder does not exist"),
        kind => Error::in_file(path, format!("cannot write: {kind}")),
    })
}
