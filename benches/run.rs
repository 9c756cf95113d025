//! The time and memory of `wavecast run` on the programs of `run.hip`. It needs `hipcc` and `python3`.

mod python;

use criterion::{Criterion, SamplingMode};
use python::{peak_megabytes, run_wavecast};
use std::error::Error;
use std::process::{Command, Stdio};

/// Each with its launches, its floats and its steps of arithmetic.
const CASES: [(&str, [&str; 3]); 4] = [
    ("no launch", ["0", "0", "0"]),
    ("20,000 tiny launches", ["20000", "256", "0"]),
    ("a saxpy of 128 MiB", ["1", "16777216", "0"]),
    ("arithmetic", ["1", "1048576", "200"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("run").display().to_string();
    let flags = [
        "--offload-arch=gfx90a",
        "-O3",
        "benches/run.hip",
        "-o",
        &program,
    ];
    assert!(
        Command::new("hipcc")
            .args(flags)
            .stderr(Stdio::null())
            .status()?
            .success()
    );
    let command = |arguments: [&'static str; 3]| {
        [&["run", "--device", "mi210", &program][..], &arguments].concat()
    };
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("run");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, arguments) in CASES {
        group.bench_function(name, |bencher| {
            bencher.iter(|| run_wavecast(&command(arguments)))
        });
        println!(
            "{name} peaks at {:.0} MB",
            peak_megabytes(&command(arguments))
        );
    }
    let mut on_one_core = Command::new(env!("CARGO_BIN_EXE_wavecast"));
    on_one_core
        .args(command(CASES[3].1))
        .env("RAYON_NUM_THREADS", "1")
        .stderr(Stdio::null());
    group.bench_function("arithmetic on one core", |bencher| {
        bencher.iter(|| on_one_core.status())
    });
    group.finish();
    Ok(())
}
