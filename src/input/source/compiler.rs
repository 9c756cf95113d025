//! Finds a HIP compiler and runs it. Its flags are arguments of the process, and no shell sees them.

use super::report::Report;
use crate::files::{exchange, in_rocm, llvm_versions, on_path};
use crate::{Arch, Error, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

/// The first version of clang that can name a kernel's arguments.
const OLDEST_CLANG: u32 = 15;
/// hipcc does not take `-` for an input.
const STDIN: &str = "/dev/stdin";

const NONE_FOUND: &str = "compiling it needs hipcc or clang 15 or later, and neither is in \
    $ROCM_PATH, /opt/rocm or the PATH: install ROCm or the `clang` package, or name one with --compiler";

#[derive(Debug)]
pub(super) struct Compiler(PathBuf);

/// The assembly, or else the compiler's messages.
pub(super) type Outcome = std::result::Result<String, String>;

/// A source with its headers written into it, and its macros left as they are.
#[derive(PartialEq)]
pub(super) struct Unit {
    /// All that the compiler has read.
    pub text: Vec<u8>,
    /// Where the source starts. The headers before it are those that the compiler includes unasked.
    start: usize,
    pub report: Report,
}

/// The files that the compiler reads for a source, and the folders in which it looks for headers.
pub(super) struct Headers {
    pub read: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

impl Compiler {
    pub fn named(name: &Path) -> Result<Self> {
        let found = match name.components().count() {
            1 => on_path(name),
            _ => name.is_file().then(|| name.to_owned()),
        };
        let cause = "no such compiler; give --compiler a path, or a name on the PATH";
        found.map(Self).ok_or_else(|| Error::in_file(name, cause))
    }

    /// Of hipcc and then each clang, the first that has the target and all that it
    /// needs for it, such as ROCm's device libraries.
    pub fn first_to_accept(
        source: &Path,
        arch: Arch,
        flags: impl Fn(&Self) -> Vec<OsString>,
    ) -> Result<Self> {
        let clangs = llvm_versions(OLDEST_CLANG).map(|version| format!("clang-{version}"));
        let names = ["hipcc".to_owned()]
            .into_iter()
            .chain(clangs)
            .chain(["clang".into()]);
        let mut refusals = String::new();
        for compiler in (in_rocm("bin/hipcc")
            .into_iter()
            .chain(names.filter_map(on_path)))
        .map(Self)
        {
            // With `-###` it only says what it would run, and its status is 0 even after an error.
            let plan = compiler.run(&flags(&compiler), &["-###"], source, &[])?;
            let messages = String::from_utf8_lossy(&plan.stderr);
            match messages.lines().find(|line| line.contains("error: ")) {
                None if plan.status.success() => return Ok(compiler),
                error => {
                    let cause = error.or(messages.lines().next()).unwrap_or("it fails");
                    refusals += &format!("\n  {}: {cause}", compiler.0.display());
                }
            }
        }
        let needs = (arch.traits().needs_llvm)
            .map(|version| format!(", which needs clang {version} or later"))
            .unwrap_or_default();
        Err(match refusals.is_empty() {
            true => Error::in_file(source, NONE_FOUND),
            false => Error::in_file(
                source,
                format!(
                    "no compiler here can compile it for {arch}{needs}; name one with --compiler{refusals}"
                ),
            ),
        })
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

    fn run(
        &self,
        flags: &[OsString],
        more: &[&str],
        source: &Path,
        input: &[u8],
    ) -> Result<Output> {
        // Such a name would be taken for a flag, or for a file of flags.
        let is_plain = !source.to_string_lossy().starts_with(['-', '@']);
        let mut command = Command::new(&self.0);
        command
            .args(flags)
            .args(more)
            .arg(Path::new(if is_plain { "" } else { "." }).join(source));
        // hipcc would print its own command among the output.
        command.args(["-o", "-"]).env_remove("HIPCC_VERBOSE");
        exchange(&mut command, input, Duration::MAX)
            .map_err(|cause| Error::in_file(&self.0, format!("cannot run the compiler: {cause}")))
    }

    fn rewrite(&self, flags: &[OsString], source: &Path) -> Result<Output> {
        self.run(flags, &["-E", "-frewrite-includes", "-v"], source, &[])
    }

    /// As far as the compiler gets, which may stop at a macro that is yet to be set.
    pub fn headers(&self, flags: &[OsString], source: &Path) -> Result<Headers> {
        let Output { stdout, stderr, .. } = self.rewrite(flags, source)?;
        let text = String::from_utf8_lossy(&stdout);
        let entered = text
            .lines()
            .filter_map(|line| line.strip_prefix("# 1 \"")?.rsplit_once("\" 1"));
        Ok(Headers {
            read: entered.map(|(file, _)| file.into()).collect(),
            folders: Report::search_path(&stderr),
        })
    }

    /// `None` if the source has a fault, or the compiler does not report as clang does.
    pub fn unit(&self, flags: &[OsString], source: &Path) -> Result<Option<Unit>> {
        let Output {
            status,
            stdout,
            stderr,
        } = self.rewrite(flags, source)?;
        let report = Report::of(&stderr, source).filter(|_| status.success());
        Ok(start_of_source(&stdout)
            .zip(report)
            .map(|(start, report)| Unit {
                text: stdout,
                start,
                report,
            }))
    }

    /// The assembly of just that text. `None` if it is refused, or the compiler has changed meanwhile.
    pub fn compile_unit(&self, flags: &[OsString], unit: &Unit) -> Result<Option<String>> {
        let run = self.run(flags, &["-v"], STDIN.as_ref(), &unit.text[unit.start..])?;
        let is_same = Report::of(&run.stderr, STDIN.as_ref())
            .is_some_and(|own| own.tools == unit.report.tools);
        Ok((run.status.success() && is_same)
            .then(|| String::from_utf8_lossy(&run.stdout).into_owned()))
    }

    /// The outcome for the files as they are now, and whether it is a verdict on them: any other status
    /// is a crash or an interrupt.
    pub fn compile_file(&self, flags: &[OsString], source: &Path) -> Result<(Outcome, bool)> {
        let Output {
            status,
            stdout,
            stderr,
        } = self.run(flags, &[], source, &[])?;
        let messages = String::from_utf8_lossy(&stderr);
        let outcome = match status.success() {
            true if stdout.is_empty() => {
                return Err(Error::in_file(&self.0, "the compiler wrote no assembly"));
            }
            true => Ok(String::from_utf8_lossy(&stdout).into_owned()),
            false if messages.trim().is_empty() => Err(format!("the compiler ended with {status}")),
            false => Err(messages.trim_end().to_owned()),
        };
        Ok((outcome, matches!(status.code(), Some(0 | 1))))
    }
}

/// The offset of the first line marker that leaves the compiler's own preamble for good. A marker that
/// enters a header or returns from one ends in a flag.
fn start_of_source(unit: &[u8]) -> Option<usize> {
    let mut offset = 0;
    let mut depth = 0_u32;
    unit.split_inclusive(|&byte| byte == b'\n')
        .find_map(|line| {
            let start = offset;
            offset += line.len();
            let marker = std::str::from_utf8(line)
                .ok()?
                .trim_end()
                .strip_prefix("# ")?;
            let (file, flags) = marker
                .strip_prefix(|c: char| c.is_ascii_digit())?
                .split_once(" \"")?
                .1
                .rsplit_once('"')?;
            match flags.split_whitespace().next() {
                Some("1") => depth += 1,
                Some("2") => depth = depth.saturating_sub(1),
                _ if depth == 0 && !file.starts_with('<') => return Some(start),
                _ => {}
            }
            None
        })
}
