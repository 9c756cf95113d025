//! Finds a HIP compiler and runs it. Its flags are arguments of the process, and no shell sees them.

use crate::files::{in_rocm, on_path, read_lossy};
use crate::{Arch, Error, Result, interrupt};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

const MAX_OUTPUT_BYTES: u64 = 256 << 20;
/// The versions of clang that can name a kernel's arguments.
const CLANG_VERSIONS: std::ops::Range<u32> = 15..40;

const NONE_FOUND: &str = "compiling it needs hipcc or clang 15 or later, and neither is in \
    $ROCM_PATH, /opt/rocm or the PATH: install ROCm or the `clang` package, or name one with --compiler";

#[derive(Debug)]
pub(super) struct Compiler(PathBuf);

/// What one run of it gave.
#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    /// The assembly, or else the compiler's messages.
    pub text: std::result::Result<String, String>,
    /// The files that it read. None are known if it stopped early, as for a missing header.
    #[serde(skip)]
    pub read: Vec<PathBuf>,
}

impl Compiler {
    /// The one that the user names, or else hipcc, or else the newest clang.
    pub fn find(named: Option<&Path>, source: &Path) -> Result<Self> {
        if let Some(named) = named {
            let found = match named.components().count() {
                1 => on_path(named),
                _ => named.is_file().then(|| named.to_owned()),
            };
            let cause = "no such compiler; give --compiler a path, or a name on the PATH";
            return found.map(Self).ok_or_else(|| Error::in_file(named, cause));
        }
        let clangs = CLANG_VERSIONS
            .rev()
            .map(|version| format!("clang-{version}"));
        let mut names = ["hipcc".to_owned()]
            .into_iter()
            .chain(clangs)
            .chain(["clang".into()]);
        let found = in_rocm("bin/hipcc").or_else(|| names.find_map(on_path));
        found
            .map(Self)
            .ok_or_else(|| Error::in_file(source, NONE_FOUND))
    }

    /// What tells it from another compiler, and from itself after an update.
    pub fn identity(&self) -> String {
        let about = self.0.metadata().ok();
        let stamp = about.map(|about| (about.len(), about.modified().ok()));
        format!("{:?} {stamp:?}", self.0)
    }

    /// The flags that come before the user's. Clang needs no ROCm for a source without its headers.
    pub fn flags(&self, arch: Arch, includes_hip: bool) -> Vec<OsString> {
        let is_hipcc =
            (self.0.file_name()).is_some_and(|name| name.to_string_lossy().contains("hipcc"));
        let bare = if is_hipcc || includes_hip {
            ""
        } else {
            "-nogpuinc -nogpulib"
        };
        let flags = format!(
            "-x hip --offload-arch={arch} --cuda-device-only -S -O3 -std=c++17 -gline-tables-only \
             -fhip-kernel-arg-name -Wno-unused-command-line-argument {bare}"
        );
        flags.split_whitespace().map(OsString::from).collect()
    }

    /// # Errors
    /// If it cannot be run. A source that it refuses is an outcome.
    pub fn run(&self, flags: &[OsString], source: &Path) -> Result<Outcome> {
        let failed = |cause| Error::in_file(&self.0, format!("cannot run the compiler: {cause}"));
        let folder = tempfile::tempdir().map_err(failed)?;
        let [assembly, rule, log] =
            ["kernel.s", "kernel.d", "log"].map(|name| folder.path().join(name));
        // Such a name would be taken for a flag, or for a file of flags.
        let is_plain = !source.to_string_lossy().starts_with(['-', '@']);
        let mut command = Command::new(&self.0);
        command
            .args(flags)
            .arg(Path::new(if is_plain { "" } else { "." }).join(source))
            .args(["-MD".as_ref(), "-MF".as_ref(), rule.as_os_str()])
            .args(["-o".as_ref(), assembly.as_os_str()])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log).map_err(failed)?);
        let child = command.spawn().map_err(failed)?;
        let status = interrupt::wait_for(child, Duration::MAX).map_err(failed)?;
        let messages = read_lossy(&log, MAX_OUTPUT_BYTES)?;
        let text = match status.success() {
            true if assembly.exists() => Ok(read_lossy(&assembly, MAX_OUTPUT_BYTES)?),
            true => return Err(Error::in_file(&self.0, "the compiler wrote no assembly")),
            false if messages.trim().is_empty() => Err(format!("the compiler ended with {status}")),
            false => Err(messages.trim_end().to_owned()),
        };
        // Any other status is a crash or an interrupt, which says nothing of the source.
        let is_verdict = matches!(status.code(), Some(0 | 1));
        let rule = std::fs::read_to_string(rule).ok().filter(|_| is_verdict);
        let read = prerequisites(&rule.unwrap_or_default());
        Ok(Outcome { text, read })
    }
}

/// The files after the colon of a Make rule.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let files = rule.split_once(": ").unwrap_or_default().1;
    let joined = files.replace("\\\n", " ").replace("\\ ", "\0");
    let plain = |name: &str| {
        name.replace('\0', " ")
            .replace("\\#", "#")
            .replace("$$", "$")
    };
    joined
        .split_whitespace()
        .map(plain)
        .map(PathBuf::from)
        .collect()
}
