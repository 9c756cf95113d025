//! The emulator's wave instructions a second, on one core.

use criterion::{Criterion, SamplingMode, Throughput};
use std::error::Error;
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::kernel::Call;

const ITEMS: usize = 1 << 22;

/// A file of so many floats.
fn floats(count: usize) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}");
    let values = (0..count).flat_map(|at| (at as f32 / count as f32).to_le_bytes());
    let header = [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
    ]
    .concat();
    header.into_iter().chain(values).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("emulator");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (kernel, items) in [("copy", ITEMS), ("arithmetic", ITEMS / 256)] {
        let call = Call::default().grid(items).workgroup(256);
        let call = (call.arg(0, "a.npy").arg(1, "a.npy")).npy("a.npy", floats(items));
        let options = Options::default()
            .device(Device::shipped("mi210")?)
            .kernel(kernel)
            .call(call);
        let job = &Workload::open("benches/emulator.hip", &options)?.jobs[0];
        group.throughput(Throughput::Elements(job.emulate()?.instructions));
        group.bench_function(kernel, |bencher| bencher.iter(|| job.emulate().unwrap()));
    }
    group.finish();
    Ok(())
}
