//! One library operator from its shape, and a PyTorch trace of 100,000 kernels with shapes.
//!
//! The trace has each kernel's operator and launching call, and 1,000 distinct shapes. It needs `python3`.

mod python;

use criterion::{Criterion, SamplingMode};
use python::{peak_megabytes, run_wavecast};
use serde_json::{Value, json};
use std::io::{BufWriter, Write};
use tempfile::NamedTempFile;
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::study::Engine;

const KERNELS: u64 = 100_000;
const SHAPES: u64 = 1000;

fn events(id: u64) -> [Value; 3] {
    let rows = 64 + id % SHAPES;
    let (name, sizes) = match id % 4 {
        0 => ("aten::mm", json!([[rows, 4096], [4096, 4096]])),
        1 => ("aten::add", json!([[rows, 4096], [rows, 4096]])),
        2 => ("aten::_softmax", json!([[rows, 4096]])),
        _ => ("aten::native_layer_norm", json!([[rows, 4096]])),
    };
    let start = 100 * id;
    [
        json!({"ph": "X", "cat": "cpu_op", "name": name, "pid": 1, "tid": 1, "ts": start, "dur": 20,
            "args": {"External id": id, "Input Dims": sizes, "Input Strides": [[4096, 1], [4096, 1]],
                "Input type": ["c10::BFloat16", "c10::BFloat16"], "Concrete Inputs": ["", ""]}}),
        json!({"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 1, "tid": 1,
            "ts": start + 5, "dur": 5, "args": {"External id": id, "correlation": id,
                "grid": [rows, 1, 1], "block": [256, 1, 1], "shared memory": 0}}),
        json!({"ph": "X", "cat": "kernel", "name": format!("kernel_of_{name}"), "pid": 0, "tid": 0,
            "ts": start + 30, "dur": 50, "args": {"External id": id, "correlation": id, "device": 0}}),
    ]
}

fn long_trace() -> std::io::Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    let mut out = BufWriter::new(file.reopen()?);
    let mut separator = r#"{"schemaVersion": 1, "traceEvents": ["#;
    for event in (0..KERNELS).flat_map(events) {
        writeln!(out, "{}{event}", std::mem::replace(&mut separator, ","))?;
    }
    write!(out, "]}}")?;
    out.flush()?;
    Ok(file)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["gemm", "elementwise", "softmax", "layer-norm", "attention"] {
        let job = Job::new(Kernel::shipped(name)?, Device::shipped("mi300x")?);
        criterion.bench_function(&format!("operators/{name}"), |bencher| {
            bencher.iter(|| Engine::Analytic.predict(&job).unwrap());
        });
    }
    let file = long_trace()?;
    let path = file.path().to_str().ok_or("the path is not text")?;
    let mut group = criterion.benchmark_group("trace");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, flags) in [
        ("predict", &["predict"][..]),
        ("predict --json", &["predict", "--json"]),
        ("what-if", &["what-if", "--to", "mi210"]),
    ] {
        let command = [flags, &[path, "--device", "mi300x"]].concat();
        group.bench_function(name, |bencher| bencher.iter(|| run_wavecast(&command)));
        println!("trace/{name} peaks at {:.0} MB", peak_megabytes(&command));
    }
    Ok(())
}
