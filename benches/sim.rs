//! The simulator: the million-element copy, wave instructions a second, the heaviest kinds of
//! microbenchmark row, and a matrix product.

use criterion::{Criterion, SamplingMode, Throughput};
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;
use wavecast::sim;
use wavecast::study::Engine;

/// A device, a kernel and its parameters.
const ROWS: [[&str; 3]; 7] = [
    ["mi210", "copy", "n=1048576"],
    ["mi210", "l1-stride", "element=8,stride=45,loads=1179648"],
    [
        "mi100",
        "stream-triad",
        "n=268435458,workgroup=1024,per_cu=2",
    ],
    [
        "mi210",
        "stream-scale",
        "n=1073741826,span=458721,workgroup=64,per_cu=2",
    ],
    ["mi100", "pointer-chase", "bytes=2195245696,steps=17150357"],
    [
        "mi100",
        "sliced-read",
        "element=16,loads=24,slices=884,workgroups=100000",
    ],
    [
        "mi210",
        "sliced-read",
        "element=8,loads=64,slices=804,workgroups=200000",
    ],
];

/// The lightest and the heaviest arithmetic of the recorded run.
const MIXBENCH: [&str; 3] = [
    "type=double,iterations=0",
    "type=float,iterations=16",
    "type=float,iterations=512",
];

/// A naive matrix product, whose long loops are thinned.
const PRODUCT: &str = r#"
format = 1
grid = [512, 512]
workgroup = [16, 16]
body = "repeat 1040 as k { load a[y * 1040 + k]; load b[k * 512 + x]; fma_f32 }; store c[y * 512 + x]"
arrays = { a.element = 4, b.element = 4, c.element = 4 }
"#;

fn job(device: &str, kernel: Description, params: &str) -> wavecast::Result<Job> {
    let params = params.split(',').filter_map(|param| param.split_once('='));
    let kernel = Kernel::from(kernel);
    let kernel = params.fold(kernel, |kernel, (name, value)| kernel.with(name, value));
    Ok(Job::new(kernel, Device::shipped(device)?))
}

fn main() -> wavecast::Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("sim");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let usual = Engine::Sim(sim::Options::default());
    for [device, kernel, params] in ROWS {
        let job = job(device, Description::shipped(kernel)?, params)?;
        group.bench_function(format!("{kernel}_{device}"), |bencher| {
            bencher.iter(|| usual.predict(&job).unwrap());
        });
    }
    let exact = Engine::Sim(sim::Options::default().exact(true));
    for params in MIXBENCH {
        let job = job("mi210", Description::shipped("mixbench")?, params)?;
        let instructions = exact.predict(&job)?.counters(&job.device)["SQ_INSTS"];
        group.throughput(Throughput::Elements(instructions as u64));
        group.bench_function(format!("mixbench_exact/{params}"), |bencher| {
            bencher.iter(|| exact.predict(&job).unwrap());
        });
    }
    let product = Description::parse("product.toml", PRODUCT)?;
    let job = job("mi210", product, "")?;
    group.throughput(Throughput::Elements(1));
    for (name, engine) in [("product", usual), ("product_exact", exact)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| engine.predict(&job).unwrap())
        });
    }
    group.finish();
    Ok(())
}
