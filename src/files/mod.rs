//! Reading small text files and writing results, the same way everywhere.

mod destination;
mod programs;

pub use destination::Destination;
pub(crate) use destination::{check_input, identity};
pub(crate) use programs::{exchange, in_rocm, llvm_versions, on_path};

use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytes;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

/// The largest device, kernel description or case file.
pub(crate) const MAX_TOML_BYTES: u64 = 1 << 20;

/// In any letter case.
pub(crate) fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Reads a whole text file, and refuses one of more than `limit` bytes. A byte that is not UTF-8, as
/// comments often have, becomes U+FFFD.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    check_input(path)?;
    let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
    read_text_from(path, file, limit)
}

/// The same for what comes from `path` in another way.
pub(crate) fn read_text_from(path: &Path, from: impl Read, limit: u64) -> Result<String> {
    let bytes = read_limited(path, DecodeReaderBytes::new(from), limit)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn read_limited(path: &Path, from: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (from.take(limit + 1).read_to_end(&mut bytes)).map_err(|cause| Error::in_file(path, cause))?;
    match bytes.len() as u64 > limit {
        true => Err(Error::in_file(
            path,
            format!("larger than the limit of {} MiB", limit >> 20),
        )),
        false => Ok(bytes),
    }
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

/// Writes a file whole or not at all: a failure leaves what was there before. A file that
/// is replaced keeps its permissions.
///
/// # Errors
/// If the file's folder is missing or cannot be written.
pub fn write_file(path: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
    write_with(path.as_ref(), |out| out.write_all(contents))
}

/// The same for contents that are too long to hold.
pub(crate) fn write_with(
    path: &Path,
    contents: impl Fn(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut out = std::io::BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    };
    let write = || -> std::io::Result<()> {
        // A rename would replace a link, or a device such as /dev/stdout, with a plain file.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.exists() && !target.is_file() {
            return fill(&File::create(path)?);
        }
        let folder = target.parent().unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(replaced) = target.metadata() {
            draft.as_file().set_permissions(replaced.permissions())?;
        }
        fill(draft.as_file())?;
        draft.persist(target)?;
        Ok(())
    };
    // The error's own text would name the draft.
    write().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::in_file(path, "cannot write: its folder does not exist"),
        kind => Error::in_file(path, format!("cannot write: {kind}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_file_that_is_replaced_keeps_its_permissions() {
        use std::os::unix::fs::PermissionsExt;
        let file = tempfile::NamedTempFile::new().unwrap();
        for mode in [0o600, 0o664] {
            std::fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
            write_file(&file, b"new").unwrap();
            assert_eq!(
                file.path().metadata().unwrap().permissions().mode() & 0o777,
                mode
            );
        }
    }

    #[test]
    fn a_stray_byte_in_a_comment_is_no_fault() {
        let text = read_text_from("a.toml".as_ref(), &b"# caf\xe9\nformat = 1"[..], 99).unwrap();
        assert_eq!(
            text.parse::<toml::Table>().unwrap()["format"].as_integer(),
            Some(1)
        );
    }
}
