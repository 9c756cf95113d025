//! The time and memory of `wavecast what-if` and `compare` on a million dispatches.
//!
//! The profile is the rows of a small one repeated. It needs `python3`.

mod python;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use python::{peak_megabytes, run_wavecast};
use std::io::{BufWriter, Write};
use tempfile::NamedTempFile;

const DISPATCHES: usize = 1_000_000;
const PROFILE: &str = include_str!("../tests/fixtures/invented-profile.csv");

fn long_profile() -> NamedTempFile {
    let file = NamedTempFile::with_suffix(".csv").unwrap();
    let mut out = BufWriter::new(file.reopen().unwrap());
    let (header, rows) = PROFILE.split_once('\n').unwrap();
    writeln!(out, "{header}").unwrap();
    for (index, row) in (0..DISPATCHES).zip(rows.lines().cycle()) {
        writeln!(out, "{index},{}", row.split_once(',').unwrap().1).unwrap();
    }
    out.flush().unwrap();
    file
}

fn long_runs(criterion: &mut Criterion) {
    let file = long_profile();
    let path = file.path().to_str().unwrap();
    let what_if = ["what-if", path, "--device", "mi210", "--set", "cus=2x"];
    let compare = ["compare", path, path, "--device", "mi210"];
    for command in [&what_if[..], &compare] {
        let mut group = criterion.benchmark_group("million");
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.bench_function(command[0], |bencher| bencher.iter(|| run_wavecast(command)));
        group.finish();
        for format in [&[][..], &["--json"]] {
            let peak = peak_megabytes(&[command, format].concat());
            println!("{} {} peaks at {peak:.0} MB", command[0], format.concat());
        }
    }
}

criterion_group!(benches, long_runs);
criterion_main!(benches);
