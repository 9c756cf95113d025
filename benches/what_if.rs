//! A design study: 1,000 device variants over 1,000 dispatches.

use criterion::{Criterion, SamplingMode};
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::{Change, Run};

const PROFILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/invented-profile.csv"
);

fn main() -> wavecast::Result<()> {
    let options = Options::default().device(Device::shipped("mi210")?);
    let mut workload = Workload::open(PROFILE, &options)?;
    // A run times every dispatch, repeated or not.
    workload.jobs = workload.jobs.iter().cycle().take(1000).cloned().collect();
    let variant = |index: u32| {
        let (cus, bandwidth) = (60 + index / 10, 800 + 200 * (index % 10));
        Change::default()
            .set("cus", &cus.to_string())
            .set("dram.bandwidth_gbs", &bandwidth.to_string())
    };
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("what_if");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("1000_variants_of_1000_dispatches", |bencher| {
        bencher.iter(|| {
            let run = Run::new(workload.clone()).unwrap();
            (0..1000)
                .map(|index| run.speedup(&variant(index)).unwrap())
                .sum::<f64>()
        });
    });
    group.finish();
    Ok(())
}
