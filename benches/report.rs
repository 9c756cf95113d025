//! The validation report on every recorded application. It needs `WAVECAST_DATA`.

use criterion::{Criterion, SamplingMode};
use std::path::Path;
use wavecast::device::Device;
use wavecast::input::Options;
use wavecast::study::{Engine, Validation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let data = std::env::var_os("WAVECAST_DATA").ok_or("set WAVECAST_DATA to the recordings")?;
    let folders = std::fs::read_dir(Path::new(&data).join("apps"))?;
    let folders: Result<Vec<_>, _> = folders.map(|entry| entry.map(|own| own.path())).collect();
    let (mut inputs, options) = (
        folders?,
        Options::default().device(Device::shipped("mi250")?),
    );
    inputs.sort();
    let report = || Validation::run(&inputs, &options, Engine::Analytic).map(|all| all.to_html());
    println!("report/apps takes {:.1} MB", report()?.len() as f64 / 1e6);
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("report");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("apps", |bencher| bencher.iter(|| report().unwrap()));
    group.finish();
    Ok(())
}
