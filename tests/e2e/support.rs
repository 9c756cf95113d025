//! Running the command, and finding the recordings.

use assert_cmd::Command;
use serde_json::Value;
use std::path::PathBuf;

pub fn wavecast(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavecast"));
    command.args(args);
    command
}

/// What a command that succeeds prints with `--json`.
pub fn json(args: &[&str]) -> Value {
    let run = wavecast(args).arg("--json").assert().success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

/// The message of a command that is refused as bad input.
pub fn refusal(args: &[&str]) -> String {
    let run = wavecast(args).assert().code(2).stdout("");
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

/// A path in the folder of recordings.
pub fn data(path: &str) -> String {
    let folder = std::env::var_os("WAVECAST_DATA").expect("WAVECAST_DATA names the recordings");
    PathBuf::from(folder).join(path).display().to_string()
}
