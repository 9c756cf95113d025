//! Where other programs, such as compilers, are installed.

use std::env;
use std::path::{Path, PathBuf};

/// A program by its place within ROCm's folder, if it is there.
pub(crate) fn in_rocm(place: impl AsRef<Path>) -> Option<PathBuf> {
    let rocm = env::var_os("ROCM_PATH").map_or_else(|| "/opt/rocm".into(), PathBuf::from);
    Some(rocm.join(place)).filter(|program| program.is_file())
}

/// The first program of a name on the path.
pub(crate) fn on_path(name: impl AsRef<Path>) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut programs = env::split_paths(&folders).map(|folder| folder.join(&name));
    programs.find(|program| program.is_file())
}
