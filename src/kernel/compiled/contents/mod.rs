//! The contents of buffers, from the user's files.

mod array;
mod market;
mod matrix;
mod npy;
mod scipy;

pub use array::{Array, Element, MAX_ARRAY_BYTES};
pub use matrix::{ARRAYS as MATRIX_ARRAYS, Matrix, SIZES as MATRIX_SIZES};

use crate::Result;
use crate::files::{check_input, has_extension};
use array::check_size;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The files that a call names, each read once for all its clones.
#[derive(Debug, Clone, Default)]
pub struct Files {
    arrays: Arc<Mutex<FxHashMap<PathBuf, Result<Array>>>>,
    matrices: Arc<Mutex<FxHashMap<PathBuf, Result<Matrix>>>>,
}

impl Files {
    /// Whether an argument's text is `FILE.npy`, `FILE.npz` or `FILE.npz:NAME`.
    pub fn is_array(text: &str) -> bool {
        has_extension(Path::new(text), &["npy"]) || in_archive(text).is_some()
    }

    pub fn array(&self, text: &str) -> Result<Array> {
        let key = Path::new(text);
        match in_archive(text) {
            Some((path, name)) => once(&self.arrays, key, path, || {
                npy::Archive::open(path)?.array(name)
            }),
            None => once(&self.arrays, key, key, || npy::read(key)),
        }
    }

    /// Lets a path stand for these bytes, here and in later clones.
    pub fn hold(&mut self, path: PathBuf, npy: Vec<u8>) {
        let mut arrays = self
            .arrays
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let array = check_size(&path, npy.len() as u64).and_then(|()| npy::parse(&path, npy));
        arrays.insert(path, array);
        self.arrays = Arc::new(Mutex::new(arrays));
    }

    pub fn matrix(&self, path: &Path) -> Result<Matrix> {
        let read = || match has_extension(path, &["npz"]) {
            true => scipy::read(path),
            false => market::read(path),
        };
        once(&self.matrices, path, path, read)
    }
}

/// Whether an argument's text names what a buffer holds.
pub fn names_contents(text: &str) -> bool {
    Files::is_array(text) || MATRIX_ARRAYS.contains(&text)
}

/// The `.npz` file that a text names, and the array in it if it names one.
fn in_archive(text: &str) -> Option<(&Path, Option<&str>)> {
    let named = text
        .rsplit_once(':')
        .map(|(file, name)| (Path::new(file), Some(name)));
    (named.into_iter().chain([(Path::new(text), None)]))
        .find(|(file, _)| has_extension(file, &["npz"]))
}

fn once<T: Clone>(
    known: &Mutex<FxHashMap<PathBuf, Result<T>>>,
    key: &Path,
    path: &Path,
    read: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let read = || {
        check_input(path)?;
        check_size(path, path.metadata().map_or(0, |about| about.len()))?;
        read()
    };
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(key.to_owned()).or_insert_with(read).clone()
}
