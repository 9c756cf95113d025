//! The contents of buffers, from the user's files.

mod array;
mod matrix;
mod npy;

pub use array::{Array, Element, Kind};
pub use matrix::{ARRAYS as MATRIX_ARRAYS, Matrix, SIZES as MATRIX_SIZES};

use crate::files::check_input;
use crate::{Error, Result};
use array::MAX_FILE_BYTES;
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
    /// Whether an argument's text is the name of a NumPy file.
    pub fn is_array(text: &str) -> bool {
        (Path::new(text).extension()).is_some_and(|ending| ending.eq_ignore_ascii_case("npy"))
    }

    pub fn array(&self, path: &Path) -> Result<Array> {
        once(&self.arrays, path, npy::read)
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
        once(&self.matrices, path, Matrix::read)
    }
}

/// Whether an argument's text names what a buffer holds.
pub fn names_contents(text: &str) -> bool {
    Files::is_array(text) || MATRIX_ARRAYS.contains(&text)
}

fn check_size(path: &Path, bytes: u64) -> Result<()> {
    match bytes > MAX_FILE_BYTES {
        true => Err(Error::in_file(path, "larger than the limit of 2 GiB")),
        false => Ok(()),
    }
}

fn once<T: Clone>(
    known: &Mutex<FxHashMap<PathBuf, Result<T>>>,
    path: &Path,
    read: fn(&Path) -> Result<T>,
) -> Result<T> {
    let read = || {
        check_input(path)?;
        check_size(path, path.metadata().map_or(0, |about| about.len()))?;
        read(path)
    };
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(path.to_owned()).or_insert_with(read).clone()
}
