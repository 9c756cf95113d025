//! One prediction from a dispatch's work counters.

use criterion::Criterion;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::Engine;

const PROFILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/invented-profile.csv"
);

fn main() -> wavecast::Result<()> {
    let options = Options::default().device(Device::shipped("mi210")?);
    let workload = Workload::open(PROFILE, &options)?;
    let mut jobs = workload.jobs.iter().cycle();
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("counters/one_prediction", |bencher| {
        bencher.iter(|| Engine::Analytic.predict(jobs.next().unwrap()).unwrap());
    });
    Ok(())
}
