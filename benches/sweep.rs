//! Sweeps, and predictions from descriptions.

use criterion::{BenchmarkId, Criterion, SamplingMode};
use std::time::Duration;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::{Engine, Sweep};

fn workload(kernel: &str, device: &str, n: Option<u64>) -> Workload {
    let options = Options::default().device(Device::shipped(device).unwrap());
    let options = n
        .into_iter()
        .fold(options, |options, n| options.param("n", &n.to_string()));
    Workload::open(kernel, &options).unwrap()
}

/// 1,024 strides with their cliffs, on all cores, at grids from small to far past any card.
fn strides(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("stride_sweep");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for kernel in ["strided-read", "copy"] {
        for bits in [20, 28, 32] {
            let workload = workload(kernel, "mi210", Some(1 << bits));
            let sweep = || Sweep::over(["stride=1..1024".parse()?])?.run(workload.clone());
            let id = BenchmarkId::new(kernel, format!("2^{bits}"));
            group.bench_function(id, |bencher| bencher.iter(|| sweep().unwrap()));
        }
    }
}

/// 1,024 strides of the kernels that loop, and as many pitches of those that have rows.
fn others(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("other_sweeps");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let sweeps = [
        ("l1-stride", "stride=1..1024"),
        ("l1-tile", "stride=1..1024"),
        ("transpose", "pitch=8192..9215"),
        ("transpose-padded", "pitch=8192..9215"),
        ("laplacian", "pitch=512..1535"),
    ];
    for (kernel, axis) in sweeps {
        let workload = workload(kernel, "mi210", None);
        let sweep = || Sweep::over([axis.parse()?])?.run(workload.clone());
        group.bench_function(kernel, |bencher| bencher.iter(|| sweep().unwrap()));
    }
}

/// One prediction, whose time must not grow with the grid.
fn descriptions(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("description");
    let mut bench = |name: String, workload: Workload| {
        let predict = || Engine::Analytic.predict(&workload.jobs[0]).unwrap();
        group.bench_function(name, |bencher| bencher.iter(predict));
    };
    for bits in [20, 30, 40] {
        let copy = workload("copy", "mi210", Some(1 << bits));
        bench(format!("copy/2^{bits}"), copy);
    }
    bench(
        "laplacian/512^3".into(),
        workload("laplacian", "mi250", None),
    );
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    strides(&mut criterion);
    others(&mut criterion);
    descriptions(&mut criterion);
    criterion.final_summary();
}
