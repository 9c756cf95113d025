//! `wavecast validate` on a long profile, beside `pandas.read_csv` on the same file.
//!
//! The profile is the rows of a real one repeated: 70 MB, and then ten times that. It needs
//! `WAVECAST_DATA`, and `python3` with pandas.

mod python;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use python::{peak_megabytes, python, run_wavecast};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

/// Prints the seconds that reading takes, without Python's start and the import.
const PANDAS: &str = "import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start)";

fn write_profile(folder: &Path, repeats: usize) -> PathBuf {
    let data = std::env::var_os("WAVECAST_DATA").expect("WAVECAST_DATA names the recordings");
    let recording = Path::new(&data).join("workloads/mixbench-mi210");
    fs::copy(recording.join("sysinfo.csv"), folder.join("sysinfo.csv")).unwrap();
    let text = fs::read_to_string(recording.join("pmc_perf.csv")).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let path = folder.join("pmc_perf.csv");
    let mut file = File::create(&path).unwrap();
    writeln!(file, "{header}").unwrap();
    (0..repeats).for_each(|_| file.write_all(rows.as_bytes()).unwrap());
    path
}

fn long_profiles(criterion: &mut Criterion) {
    for (name, repeats, beside_pandas) in [("70 MB", 100, true), ("700 MB", 1000, false)] {
        let folder = TempDir::new().unwrap();
        let path = write_profile(folder.path(), repeats);
        let profile = path.to_str().unwrap();
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Bytes(path.metadata().unwrap().len()));
        group.bench_function("validate", |bencher| {
            bencher.iter(|| run_wavecast(&["validate", profile]));
        });
        if beside_pandas {
            group.bench_function("pandas.read_csv", |bencher| {
                let read = |_| Duration::from_secs_f64(python(PANDAS, &[profile]));
                bencher.iter_custom(|runs| (0..runs).map(read).sum());
            });
        }
        group.finish();
        let peak = peak_megabytes(&["validate", profile]);
        println!("{name}/validate peaks at {peak:.0} MB");
    }
}

criterion_group!(benches, long_profiles);
criterion_main!(benches);
