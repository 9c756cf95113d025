//! A sweep over variants of the tuned convolution that the cache already holds, and a sparse product.
//! It needs `WAVECAST_DATA` and clang-19.

use criterion::{Criterion, SamplingMode, Throughput};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use std::path::Path;
use std::time::Duration;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::kernel::Call;
use wavecast::study::{Axis, Engine, Sweep};

const ACROSS: &str = "ceil_div(4096, block_size_x * tile_size_x) * block_size_x";
const DOWN: &str = "ceil_div(4096, block_size_y * tile_size_y) * block_size_y";

/// Workgroups that do not divide the image make the kernel spill kilobytes.
fn convolutions(criterion: &mut Criterion) {
    let data = std::env::var_os("WAVECAST_DATA").expect("WAVECAST_DATA names the recordings");
    let source = Path::new(&data).join("tuning/convolution.hip");
    let call = Call::default().grid(format!("{ACROSS}, {DOWN}"));
    let mut options = Options::default().device(Device::shipped("mi250x").unwrap());
    options = options
        .compiler("clang-19")
        .call(call.workgroup("block_size_x, block_size_y"));
    for (name, value) in [
        ("tile_size_x", "1"),
        ("read_only", "1"),
        ("use_padding", "0"),
    ] {
        options = options.define(name, value);
    }
    let mut group = criterion.benchmark_group("convolution");
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(10)
        .throughput(Throughput::Elements(8));
    for (name, width) in [("even", 64), ("spilling", 112)] {
        let sweep = || {
            let axes = [
                Axis::new("block_size_x", [width]),
                Axis::new("block_size_y", [1, 8]),
                Axis::new("tile_size_y", [1, 2]),
                Axis::new("use_shmem", [0, 1]),
            ];
            Sweep::over(axes)?.run(Workload::open(&source, &options)?)
        };
        sweep().unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| sweep().unwrap()));
    }
}

/// A million rows of eight scattered entries, once the file has been read.
fn sparse_product(criterion: &mut Criterion) {
    const SIDE: u64 = 1 << 20;
    let mut random = StdRng::seed_from_u64(0);
    let entry = |at: u64| format!("{} {}\n", at / 8 + 1, random.random_range(1..=SIDE));
    let head = format!(
        "%%MatrixMarket matrix coordinate pattern general\n{SIDE} {SIDE} {}\n",
        8 * SIDE
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, head + &(0..8 * SIDE).map(entry).collect::<String>()).unwrap();
    let call = Call::new(SIDE, 256)
        .matrix(file.path())
        .arg(0, SIDE)
        .arg(1, "csr.offsets")
        .arg(2, "csr.indices");
    let options = Options::default()
        .device(Device::shipped("mi210").unwrap())
        .kernel("spmv")
        .call(call);
    let workload = Workload::open("examples/hip/spmv.s", &options).unwrap();
    let predict = || Engine::Analytic.predict(&workload.jobs[0]).unwrap();
    predict();
    let mut group = criterion.benchmark_group("real_data");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.bench_function("spmv", |bencher| bencher.iter(predict));
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .configure_from_args();
    convolutions(&mut criterion);
    sparse_product(&mut criterion);
    criterion.final_summary();
}
