//! Finds and runs LLVM's assembler and disassembler.

use crate::files::{exchange, in_rocm, on_path};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// A few lines of macros can ask for any amount of work.
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Tool(PathBuf);

impl Tool {
    /// ROCm's, or else the newest on the path, as an old one lacks the newer targets.
    pub fn find(name: &str) -> Option<Self> {
        let names = (14..40).rev().map(|version| format!("{name}-{version}"));
        let mut names = names.chain([format!("{name}{}", std::env::consts::EXE_SUFFIX)]);
        let found = in_rocm(format!("llvm/bin/{name}")).or_else(|| names.find_map(on_path));
        found.map(Self)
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
