//! Fits an MI210's launch overhead and memory efficiency to timings held in memory.

use wavecast::device::Device;
use wavecast::input::{Job, Kernel, Workload};
use wavecast::kernel::Description;
use wavecast::study::Calibrator;
use wavecast::units::Nanoseconds;

/// Elements read, and the time taken. Invented figures: put your own here.
const TIMINGS: [(u64, f64); 6] = [
    (1 << 12, 9_100.0),
    (1 << 14, 9_400.0),
    (1 << 16, 9_500.0),
    (1 << 25, 251_000.0),
    (1 << 26, 499_000.0),
    (1 << 27, 980_000.0),
];

fn main() -> wavecast::Result<()> {
    let device = Device::shipped("mi210")?;
    let kernel = Kernel::from(Description::shipped("stream-read")?);
    let jobs = TIMINGS.map(|(n, time)| {
        let mut job = Job::new(kernel.clone().with("n", n), device.clone());
        job.measured = Some(Nanoseconds(time));
        job
    });

    let calibration = Calibrator::new(device, vec![Workload::of_jobs("timings", jobs)])
        .keys(["launch.warm_ns", "dram.read_efficiency"])
        .name("my-card")
        .run()?;

    for estimate in &calibration.estimates {
        println!("{}: {} → {}", estimate.key, estimate.start, estimate.value);
    }
    // `calibration.device` predicts as it is, and its `to_toml()` is the device file.
    Ok(())
}
