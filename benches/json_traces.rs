//! `wavecast inspect` on 500 MB of JSON, beside Python's `json.load` on the same file.
//!
//! The traces are the records of two small ones repeated. The PyTorch one has each kernel's operator,
//! launching call and flow, as real ones do. The rocprofv3 one has nothing but dispatches, which is
//! the worst case for memory. It needs `python3`, and 4 GB of memory for it.

mod python;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use python::{peak_megabytes, python, run_wavecast};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::time::Duration;
use tempfile::NamedTempFile;

const BYTES: u64 = 500_000_000;

/// Prints the seconds that reading takes, without Python's start.
const LOAD: &str = "import json, sys, time
start = time.perf_counter()
trace = json.load(open(sys.argv[1]))
print(time.perf_counter() - start)";

/// A sample, the JSON pointer to its long list, and the one to the number that tells its records apart.
const TRACES: [(&str, &str, &str); 2] = [
    ("pytorch-trace.json", "/traceEvents", "/args/correlation"),
    (
        "rocprofv3-trace.json",
        "/rocprofiler-sdk-tool/0/buffer_records/kernel_dispatch",
        "/dispatch_info/dispatch_id",
    ),
];

fn long_trace(sample: &str, list: &str, id: &str) -> NamedTempFile {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/files");
    let mut whole: Value =
        serde_json::from_slice(&fs::read(samples.join(sample)).unwrap()).unwrap();
    let mut records = std::mem::replace(whole.pointer_mut(list).unwrap(), "RECORDS".into());
    let whole = whole.to_string();
    let (before, after) = whole.split_once("\"RECORDS\"").unwrap();
    let file = NamedTempFile::new().unwrap();
    let mut out = BufWriter::new(File::create(&file).unwrap());
    write!(out, "{before}").unwrap();
    let mut separator = '[';
    while out.get_ref().stream_position().unwrap() < BYTES {
        for record in records.as_array_mut().unwrap() {
            write!(out, "{}{record}", std::mem::replace(&mut separator, ',')).unwrap();
            if let Some(id) = record.pointer_mut(id) {
                *id = (id.as_u64().unwrap() + 10).into();
            }
        }
    }
    write!(out, "]{after}").unwrap();
    out.flush().unwrap();
    file
}

fn long_traces(criterion: &mut Criterion) {
    for (sample, list, id) in TRACES {
        let file = long_trace(sample, list, id);
        let path = file.path().to_str().unwrap();
        let mut group = criterion.benchmark_group(sample);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Bytes(BYTES));
        group.bench_function("inspect", |bencher| {
            bencher.iter(|| run_wavecast(&["inspect", path]));
        });
        group.bench_function("json.load", |bencher| {
            let read = |_| Duration::from_secs_f64(python(LOAD, &[path]));
            bencher.iter_custom(|runs| (0..runs).map(read).sum());
        });
        group.finish();
        let peak = peak_megabytes(&["inspect", path]);
        println!("{sample}/inspect peaks at {peak:.0} MB");
    }
}

criterion_group!(benches, long_traces);
criterion_main!(benches);
