//! Running the command, and finding the recordings.

use assert_cmd::Command;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use tempfile::TempDir;

/// Where compiled variants are kept.
pub const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/variants");

pub fn wavecast(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavecast"));
    command.args(args).env("WAVECAST_CACHE", CACHE);
    command
}

/// What a command that succeeds prints with `--json`.
pub fn json(args: &[&str]) -> Value {
    let run = wavecast(args).arg("--json").assert().success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

/// The same draws on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Config::default()
    }
}

pub fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

/// The same for a command whose arguments hold no spaces.
pub fn run(command: &str) -> Value {
    json(&words(command))
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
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

/// One of the small copies of files that users have.
pub fn fixture(name: &str) -> String {
    format!("tests/fixtures/files/{name}")
}

/// What a command that succeeds prints.
pub fn text(args: &[&str]) -> String {
    let run = wavecast(args).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

/// The page that `validate` writes.
pub fn report(args: &[&str]) -> String {
    let folder = Scratch::new();
    let file = folder.path("report.html");
    text(&[&["validate", "--report", &file], args].concat());
    std::fs::read_to_string(file).unwrap()
}

pub fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

/// One field of every row.
pub fn column(output: &Value, field: &str) -> Vec<Value> {
    let rows = output["rows"].as_array().unwrap();
    rows.iter().map(|row| row[field].clone()).collect()
}

/// A folder of files that goes when the test ends.
pub struct Scratch(TempDir);

impl Scratch {
    /// The file of a device that has no fitted values.
    pub fn unfitted_device(&self) -> String {
        self.file(
            "new.toml",
            "format = 1\nextends = \"mi210\"\narch = \"gfx942\"",
        )
    }

    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, and gives its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// The same for a shell script.
    pub fn script(&self, name: &str, commands: &str) -> String {
        let path = self.file(name, format!("#!/bin/sh\n{commands}\n"));
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    }
}

/// What `numpy.save` writes for an array of a shape such as `2, 3` or `6,`.
pub fn npy(dtype: &str, shape: &str, bytes: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let header = format!("{header:117}\n");
    let start = b"\x93NUMPY\x01\x00\x76\x00".iter().copied();
    start.chain(header.bytes()).chain(bytes).collect()
}

/// A profile with a dispatch for each name and duration. Each does more work than the one before.
pub fn profile(dispatches: &[(&str, u64)]) -> String {
    let header = "Index,KernelName,grd,wgr,lds,arch_vgpr,accum_vgpr,sgpr,SQ_INSTS_VALU,\
                  SQ_INSTS_VMEM,TCP_TOTAL_CACHE_ACCESSES_sum,TCP_TCC_READ_REQ_sum,FETCH_SIZE,\
                  WRITE_SIZE,SQ_WAVE_CYCLES,DurationNs\n";
    let row = |(index, (name, time)): (usize, &(&str, u64))| {
        let (valu, cycles) = (163_840 << index, time * 1000);
        format!(
            "{index},\"{name}\",1048576,256,0,8,0,16,{valu},32768,524288,131072,8192,8192,{cycles},\
             {time}\n"
        )
    };
    header.to_owned() + &dispatches.iter().enumerate().map(row).collect::<String>()
}

/// A profile with these columns, in place of any that have their names.
pub fn with_counters(profile: &str, columns: &[(&str, Vec<f64>)]) -> String {
    let mut lines = Vec::from_iter(
        profile
            .lines()
            .map(|line| Vec::from_iter(line.split(',').map(str::to_owned))),
    );
    for (name, values) in columns {
        let old = lines[0].iter().position(|heading| heading == name);
        let cells = [name.to_string()]
            .into_iter()
            .chain(values.iter().map(f64::to_string));
        for (line, cell) in lines.iter_mut().zip(cells) {
            match old {
                Some(at) => line[at] = cell,
                None => line.push(cell),
            }
        }
    }
    lines.iter().map(|line| line.join(",") + "\n").collect()
}
