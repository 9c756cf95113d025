//! A full calibration: 1,200 rows, 35 keys, the bootstrap and the cross-validation.

use criterion::{Criterion, SamplingMode};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wavecast::device::Device;
use wavecast::input::{Job, Kernel, Workload};
use wavecast::kernel::Description;
use wavecast::study::{Calibrator, Engine};

const KEYS: usize = 35;
const ROWS_PER_KERNEL: u32 = 120;

/// Each kernel with the parameter that is varied, and its least and greatest value.
const CURVES: [(&str, &str, f64, f64); 10] = [
    ("copy", "n", 1e3, 1e9),
    ("stream-init", "n", 1e3, 1e9),
    ("stream-read", "n", 1e3, 1e9),
    ("stream-scale", "n", 1e3, 1e9),
    ("stream-triad", "n", 1e3, 1e9),
    ("queued-scale", "n", 1e3, 1e8),
    ("pointer-chase", "bytes", 2e3, 1e9),
    ("sliced-read", "slices", 100.0, 1e4),
    ("l1-stride", "stride", 100.0, 1e4),
    ("mixbench", "iterations", 20.0, 1e4),
];

/// The fitted keys, made up to [`KEYS`] with other delays.
fn keys(device: &Device) -> Vec<&'static str> {
    let fitted = device
        .parameters()
        .filter(|known| known.is_fitted() && !known.key.starts_with("sim."));
    let delays = device
        .parameters()
        .filter(|known| !known.is_fitted() && known.unit == "cycles");
    fitted
        .chain(delays)
        .map(|known| known.key)
        .take(KEYS)
        .collect()
}

/// Times of a card whose every key is a little off, with 5% of noise.
fn measurements(start: &Device) -> wavecast::Result<Workload> {
    let mut random = StdRng::seed_from_u64(1);
    let mut truth = start.clone();
    for key in keys(start) {
        truth.set(key, &format!("{}x", random.random_range(0.8..1.0)))?;
    }
    let mut jobs = Vec::new();
    for (name, parameter, least, most) in CURVES {
        for row in 0..ROWS_PER_KERNEL {
            let value = least * (most / least).powf(f64::from(row) / f64::from(ROWS_PER_KERNEL));
            let kernel = Kernel::from(Description::shipped(name)?).with(parameter, value.round());
            let exact = Engine::Analytic.predict(&Job::new(kernel.clone(), truth.clone()))?;
            let mut job = Job::new(kernel, start.clone());
            job.measured = Some(exact.time * random.random_range(0.95..1.05));
            jobs.push(job);
        }
    }
    Ok(Workload::of_jobs("synthetic", jobs))
}

fn main() -> wavecast::Result<()> {
    let start = Device::shipped("mi210")?;
    let workload = measurements(&start)?;
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("calibrate");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, quick) in [("quick", true), ("full", false)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let calibrator = Calibrator::new(start.clone(), vec![workload.clone()]);
                calibrator.keys(keys(&start)).quick(quick).run().unwrap()
            });
        });
    }
    group.finish();
    Ok(())
}
