//! Finds and runs LLVM's assembler and disassembler.

use crate::files::{in_rocm, on_path};
use crate::interrupt;
use std::io::{self, Read, Seek, Write};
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
        let outcome = self.exchange(flags, input);
        outcome.map_err(|cause| format!("cannot run {}: {cause}", self.0.display()))?
    }

    fn exchange(&self, flags: &[String], input: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
        let [stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile());
        let (mut stdin, stdout, stderr) = (stdin?, stdout?, stderr?);
        stdin.write_all(input)?;
        stdin.rewind()?;
        let child = (Command::new(&self.0).args(flags).arg("-").stdin(stdin))
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;
        let status = interrupt::wait_for(child, TIME_LIMIT)?;
        let (mut told, mut bytes) = (if status.success() { stdout } else { stderr }, Vec::new());
        told.rewind()?;
        told.read_to_end(&mut bytes)?;
        if status.success() {
            return Ok(Ok(bytes));
        }
        let complaint = String::from_utf8_lossy(&bytes);
        let error = complaint.lines().find(|line| line.contains("error"));
        Ok(Err(error.map_or_else(|| status.to_string(), str::to_owned)))
    }
}
