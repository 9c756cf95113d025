//! Keeps what the compiler gave, under a digest of all that it was given.
//!
//! This is ccache's preprocessor mode. The compiler first writes the headers that it finds into the
//! source, and reports its version and its full arguments. Those name the entry, and that very text is
//! compiled, so no edit can come between. The cache only saves time: an entry that cannot be read or
//! written is compiled again.

use super::compiler::{Compiler, Outcome};
use crate::{Error, Result, write_file};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{DirEntry, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

/// The variable that names the folder.
const VARIABLE: &str = "WAVECAST_CACHE";
/// The size that the folder is trimmed to.
const MAX_BYTES: u64 = 1 << 30;
/// Trimming reads the whole folder, so a process does it at its first entry and after so many bytes.
const BYTES_BETWEEN_TRIMS: u64 = MAX_BYTES / 64;
/// What a file takes on disk is a multiple of this.
const BLOCK_BYTES: u64 = 4096;

fn name_of(parts: &[&[u8]]) -> String {
    let digest = parts
        .iter()
        .fold(Sha256::new(), Sha256::chain_update)
        .finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn folder() -> Option<PathBuf> {
    let named = std::env::var_os(VARIABLE).filter(|name| !name.is_empty());
    (named.map(PathBuf::from)).or_else(|| Some(dirs::cache_dir()?.join("wavecast")))
}

/// Gives a text a file, which is the same one in every run so that its compiled code is found again.
pub(in crate::input) fn store(name: &Path, text: &str) -> Result<PathBuf> {
    let refusal = |cause: &dyn Display| {
        Error::in_file(
            name,
            format!("cannot be stored for the compiler: {cause}; set {VARIABLE}"),
        )
    };
    let folder = folder().ok_or_else(|| refusal(&"there is no folder for caches"))?;
    let folder = folder.join(name_of(&[text.as_bytes()]));
    std::fs::create_dir_all(&folder).map_err(|cause| refusal(&cause))?;
    let file = folder.join(name.file_name().unwrap_or_default());
    write_file(&file, text.as_bytes()).map(|()| file)
}

pub(super) fn compile(compiler: &Compiler, flags: &[OsString], source: &Path) -> Result<Outcome> {
    let Some(unit) = compiler.unit(flags, source)? else {
        return Ok(compiler.compile_file(flags, source)?.0);
    };
    let name = name_of(&[
        format!("{:?}", (flags, &unit.report)).as_bytes(),
        &unit.text,
    ]);
    let file = folder().map(|folder| folder.join(name + ".gz"));
    if let Some(outcome) = file.as_deref().and_then(recall) {
        return Ok(outcome);
    }
    let outcome = match compiler.compile_unit(flags, &unit)? {
        Some(assembly) => Ok(assembly),
        // The messages are to quote the user's files, and are kept only if those are still the same.
        None => match compiler.compile_file(flags, source)? {
            (Err(messages), true) if compiler.unit(flags, source)?.as_ref() == Some(&unit) => {
                Err(messages)
            }
            (outcome, _) => return Ok(outcome),
        },
    };
    if let Some(file) = file {
        keep(&file, &outcome);
    }
    Ok(outcome)
}

fn recall(entry: &Path) -> Option<Outcome> {
    let (file, mut bytes) = (File::open(entry).ok()?, Vec::new());
    GzDecoder::new(&file).read_to_end(&mut bytes).ok()?;
    // Trimming goes by this time.
    file.set_modified(SystemTime::now()).ok();
    rmp_serde::from_slice(&bytes).ok()
}

fn keep(entry: &Path, outcome: &Outcome) -> Option<()> {
    static WRITTEN: AtomicU64 = AtomicU64::new(0);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&rmp_serde::to_vec(outcome).ok()?).ok()?;
    let (bytes, folder) = (packed.finish().ok()?, entry.parent()?);
    std::fs::create_dir_all(folder).ok()?;
    write_file(entry, &bytes).ok()?;
    let before = WRITTEN.fetch_add(bytes.len() as u64, Relaxed);
    if before.next_multiple_of(BYTES_BETWEEN_TRIMS) < before + bytes.len() as u64 {
        trim(folder, MAX_BYTES);
    }
    Some(())
}

/// Removes the least recently used entries and stored texts, until the rest fit a size.
fn trim(folder: &Path, limit: u64) {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut own: Vec<_> = listed.filter_map(|entry| usage(&entry)).collect();
    own.sort_unstable_by(|a, b| b.cmp(a));
    let mut total = 0;
    for (_, bytes, path) in own {
        total += bytes;
        if total > limit {
            (std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path))).ok();
        }
    }
}

/// When an entry was last used, and its size. `None` for whatever else the user keeps in the folder.
fn usage(entry: &DirEntry) -> Option<(SystemTime, u64, PathBuf)> {
    let (name, about) = (
        entry.file_name().into_string().ok()?,
        entry.metadata().ok()?,
    );
    let digest = if about.is_dir() {
        &name
    } else {
        name.strip_suffix(".gz")?
    };
    if digest.len() != 2 * Sha256::output_size()
        || !digest.bytes().all(|digit| digit.is_ascii_hexdigit())
    {
        return None;
    }
    let parts = walkdir::WalkDir::new(entry.path()).into_iter().flatten();
    let bytes =
        parts.filter_map(|part| Some(part.metadata().ok()?.len().next_multiple_of(BLOCK_BYTES)));
    Some((about.modified().ok()?, bytes.sum(), entry.path()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn trimming_takes_the_least_recently_used_and_nothing_of_the_users() {
        let folder = tempfile::tempdir().unwrap();
        let entries = [b"a", b"b", b"c"].map(|key| folder.path().join(name_of(&[key]) + ".gz"));
        let foreign = folder.path().join("notes.gz");
        for (age, file) in (1..).zip(entries.iter().chain([&foreign])) {
            keep(file, &Ok("s_endpgm".into())).unwrap();
            let then = SystemTime::now() - Duration::from_secs(age * 3600);
            File::open(file).unwrap().set_modified(then).unwrap();
        }
        assert_eq!(recall(&entries[2]), Some(Ok("s_endpgm".into())));
        trim(folder.path(), 2 * BLOCK_BYTES);
        assert_eq!(entries.map(|entry| entry.exists()), [true, false, true]);
        assert!(foreign.exists());
    }
}
