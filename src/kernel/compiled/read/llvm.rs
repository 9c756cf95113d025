//! Finds and runs LLVM's assembler and disassembler.

use crate::Arch;
use crate::files::{exchange, in_rocm, llvm_versions, on_path};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// A few lines of macros can ask for any amount of work.
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Tool(PathBuf);

impl Tool {
    /// ROCm's, or else one on the path, that has the target. Without one, it gives the LLVM to install.
    pub fn find(name: &str, arch: Option<Arch>) -> Result<Self, String> {
        let names = llvm_versions(14).map(|version| format!("{name}-{version}"));
        let names = names.chain([format!("{name}{}", std::env::consts::EXE_SUFFIX)]);
        let found = in_rocm(format!("llvm/bin/{name}")).into_iter();
        let mut tools = found.chain(names.filter_map(on_path)).map(Self);
        match arch.and_then(|arch| Some((arch, arch.traits().needs_llvm?))) {
            None => (tools.next()).ok_or_else(|| "LLVM (the `llvm` package)".to_owned()),
            Some((arch, version)) => (tools.find(|tool| tool.knows(arch)))
                .ok_or_else(|| format!("LLVM {version} or later, which has {arch},")),
        }
    }

    /// It has to be asked, for it crashes on a target that it lacks, or goes on without one.
    fn knows(&self, arch: Arch) -> bool {
        let mut command = Command::new(&self.0);
        command.args(["--triple=amdgcn-amd-amdhsa", "--mcpu=help"]);
        exchange(&mut command, &[], TIME_LIMIT).is_ok_and(|run| {
            String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).contains(arch.name())
        })
    }

    /// What it prints for an input, or else the first line of its complaint.
    pub fn run(&self, flags: &[String], input: &[u8]) -> Result<Vec<u8>, String> {
        let run = exchange(
            Command::new(&self.0).args(flags).arg("-"),
            input,
            TIME_LIMIT,
        )
        .map_err(|cause| format!("cannot run {}: {cause}", self.0.display()))?;
        if run.status.success() {
            return Ok(run.stdout);
        }
        let complaint = String::from_utf8_lossy(&run.stderr);
        let error = complaint.lines().find(|line| line.contains("error"));
        Err(error.map_or_else(|| run.status.to_string(), str::to_owned))
    }
}
