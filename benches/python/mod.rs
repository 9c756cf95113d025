//! Runs the command, and the Python that it is measured against.

use std::process::{Command, Stdio};

const WAVECAST: &str = env!("CARGO_BIN_EXE_wavecast");

/// Prints the peak resident KiB of a command, as Linux counts them.
const PEAK_MEMORY: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

/// The number that a script prints.
pub fn python(script: &str, args: &[&str]) -> f64 {
    let mut python = Command::new("python3");
    let run = python.args(["-c", script]).args(args).output().unwrap();
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    String::from_utf8_lossy(&run.stdout).trim().parse().unwrap()
}

pub fn run_wavecast(args: &[&str]) {
    let mut command = Command::new(WAVECAST);
    command
        .args(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    assert!(command.status().unwrap().success());
}

pub fn peak_megabytes(args: &[&str]) -> f64 {
    python(PEAK_MEMORY, &[&[WAVECAST], args].concat()) * 1024.0 / 1e6
}
