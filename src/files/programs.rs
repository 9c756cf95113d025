//! Finding and running other programs, such as compilers.

use crate::interrupt;
use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

const MAX_OUTPUT_BYTES: u64 = 2 << 30;

/// The release of LLVM whose code the recorded accuracy rests on.
const PREFERRED_LLVM: u32 = 19;

/// The releases of LLVM from `oldest` on, in the order to try them: the preferred one, and then from
/// the newest. So installing a newer one for a newer target changes nothing for the others.
pub(crate) fn llvm_versions(oldest: u32) -> impl Iterator<Item = u32> {
    let others = (oldest..40).rev().filter(|&own| own != PREFERRED_LLVM);
    [PREFERRED_LLVM].into_iter().chain(others)
}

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

/// Runs a program on an input, for at most so long. What passes lies in files without names, which are
/// gone however this process ends.
pub(crate) fn exchange(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    let [stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile());
    let (mut stdin, stdout, stderr) = (stdin?, stdout?, stderr?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let child = (command.stdin(stdin))
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let contents = |mut file: File| {
        if file.metadata()?.len() > MAX_OUTPUT_BYTES {
            return Err(io::Error::other("its output is past the limit of 2 GiB"));
        }
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok(Output {
        status: interrupt::wait_for(child, limit)?,
        stdout: contents(stdout)?,
        stderr: contents(stderr)?,
    })
}
