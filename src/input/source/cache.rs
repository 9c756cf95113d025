//! Keeps what the compiler gave, by the content of all that it read.
//!
//! An entry is named after the compiler, its flags and the source's text, and lists each header with
//! a digest. The cache only saves time: an entry that cannot be read or written is compiled again.
//!
//! Blind spots: a new header that hides one of the same name further along the include path, and a
//! new clang behind an unchanged hipcc.

use super::compiler::{Compiler, Outcome};
use crate::{Error, Result, write_file};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The variable that names the folder.
const VARIABLE: &str = "WAVECAST_CACHE";
/// How the names of the variables start that steer hipcc or clang.
const COMPILER_VARIABLES: [&str; 6] = ["HIP", "ROCM", "CPATH", "CPLUS_", "CCC_", "DEVICE_LIB"];

type Entry = (Vec<(PathBuf, Option<String>)>, Outcome);

#[derive(Debug, Default)]
pub(super) struct Cache {
    /// The digest of each file, as it was when first asked for.
    digests: Mutex<FxHashMap<PathBuf, Option<String>>>,
}

fn digest(bytes: &[u8]) -> String {
    (Sha256::digest(bytes).iter())
        .map(|byte| format!("{byte:02x}"))
        .collect()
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
    let folder = folder.join(digest(text.as_bytes()));
    std::fs::create_dir_all(&folder).map_err(|cause| refusal(&cause))?;
    let file = folder.join(name.file_name().unwrap_or_default());
    write_file(&file, text.as_bytes()).map(|()| file)
}

impl Cache {
    pub fn compile(
        &self,
        compiler: &Compiler,
        flags: &[OsString],
        source: &Path,
    ) -> Result<Outcome> {
        let steers = |(name, _): &(OsString, _)| {
            (COMPILER_VARIABLES.iter()).any(|start| name.to_string_lossy().starts_with(start))
        };
        let mut variables: Vec<_> = std::env::vars_os().filter(steers).collect();
        variables.sort();
        let (compiler_is, here) = (compiler.identity(), std::env::current_dir().ok());
        let named = flags
            .iter()
            .filter_map(|flag| flag.to_str()?.strip_prefix('@'));
        let files_of_flags = Vec::from_iter(named.map(|file| self.digest_of(file.as_ref())));
        let key = (
            files_of_flags,
            compiler_is,
            variables,
            here,
            flags,
            source,
            self.digest_of(source),
        );
        let file =
            folder().map(|folder| folder.join(digest(format!("{key:?}").as_bytes()) + ".gz"));
        if let Some(outcome) = file.as_deref().and_then(|file| self.recall(file)) {
            return Ok(outcome);
        }
        let outcome = compiler.run(flags, source)?;
        if let Some(file) = file.filter(|_| !outcome.read.is_empty()) {
            self.keep(&file, &outcome);
        }
        Ok(outcome)
    }

    fn digest_of(&self, file: &Path) -> Option<String> {
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Some(digest(&std::fs::read(file).ok()?));
        digests.entry(file.to_owned()).or_insert_with(read).clone()
    }

    fn recall(&self, file: &Path) -> Option<Outcome> {
        let mut bytes = Vec::new();
        (GzDecoder::new(std::fs::File::open(file).ok()?).read_to_end(&mut bytes)).ok()?;
        let (read, outcome): Entry = rmp_serde::from_slice(&bytes).ok()?;
        let is_same = |(file, then): &(PathBuf, _)| self.digest_of(file) == *then;
        read.iter().all(is_same).then_some(outcome)
    }

    fn keep(&self, file: &Path, outcome: &Outcome) -> Option<()> {
        let with_digest = |file| Some((file, Some(self.digest_of(file)?)));
        let read: Option<Vec<_>> = outcome
            .read
            .iter()
            .map(PathBuf::as_path)
            .map(with_digest)
            .collect();
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed
            .write_all(&rmp_serde::to_vec(&(read?, outcome)).ok()?)
            .ok()?;
        std::fs::create_dir_all(file.parent()?).ok()?;
        write_file(file, &packed.finish().ok()?).ok()
    }
}
