//! Keeping a result from overwriting a file that it is made from.
//!
//! Inputs name further inputs: a case its recording, a table its kernels, a device its parent. So
//! the readers ask here of each path that they open, and no list of inputs can be incomplete.

use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Results that may lie in an input folder, and be written there again: no profiler writes these.
const RESULT_ENDINGS: [&str; 5] = ["html", "htm", "svg", "png", "toml"];

static RESERVED: Mutex<Vec<Weak<Reserved>>> = Mutex::new(Vec::new());

/// A file that a result will be written to. While this lives, reading that file as an input is an
/// error, under any spelling and through any link.
///
/// ```
/// use wavecast::Destination;
/// use wavecast::device::Device;
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("card.toml");
/// wavecast::write_file(&path, Device::shipped("mi210")?.to_toml().as_bytes())?;
/// let destination = Destination::reserve(&path)?;
/// assert!(Device::load(&path).is_err() && destination.path().is_err());
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug)]
pub struct Destination(Arc<Reserved>);

#[derive(Debug)]
struct Reserved {
    path: PathBuf,
    is_input: AtomicBool,
}

impl Destination {
    /// Reserves a path. Call it before any input is opened.
    ///
    /// # Errors
    /// If the path is a folder, or its folder does not exist.
    pub fn reserve(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        if path.is_dir() {
            return Err(Error::in_file(path, "cannot write: it is a folder"));
        }
        if !(Path::new(".").join(&path).parent()).is_some_and(Path::is_dir) {
            let cause = "cannot write: its folder does not exist";
            return Err(Error::in_file(path, cause));
        }
        let is_input = AtomicBool::new(false);
        let own = Arc::new(Reserved { path, is_input });
        let mut all = reserved();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&own));
        Ok(Self(own))
    }

    /// The path to write to.
    ///
    /// # Errors
    /// If something has tried to read it, even a reader that could do without it.
    pub fn path(&self) -> Result<&Path> {
        match self.0.is_input.load(Relaxed) {
            true => Err(self.0.refusal()),
            false => Ok(&self.0.path),
        }
    }
}

impl Reserved {
    fn refusal(&self) -> Error {
        Error::in_file(&self.path, "cannot write: it is one of the inputs")
    }

    fn would_overwrite(&self, input: &Path) -> bool {
        if !self.path.is_file() {
            return false;
        }
        if !input.is_dir() {
            return is_same_file(&self.path, input);
        }
        let paths = self.path.canonicalize().ok().zip(input.canonicalize().ok());
        paths.is_some_and(|(file, folder)| {
            let ending = file.extension().unwrap_or_default();
            let is_result = (RESULT_ENDINGS.iter()).any(|known| ending.eq_ignore_ascii_case(known));
            file.starts_with(folder) && !is_result
        })
    }
}

fn reserved() -> MutexGuard<'static, Vec<Weak<Reserved>>> {
    RESERVED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Refuses a file or folder that is about to be read, if a [`Destination`] would overwrite it.
pub(crate) fn check_input(input: &Path) -> Result<()> {
    let all: Vec<_> = reserved().iter().filter_map(Weak::upgrade).collect();
    let clash = all.iter().find(|output| output.would_overwrite(input));
    clash.map_or(Ok(()), |output| {
        output.is_input.store(true, Relaxed);
        Err(output.refusal())
    })
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    identity(a).is_some_and(|own| Some(own) == identity(b))
}

/// What every path to one file has in common, through any link.
#[cfg(unix)]
pub(crate) fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
pub(crate) fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}
