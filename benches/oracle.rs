//! The oracle: line accesses a second, where most hit in the L1, in the L2, and nowhere.

use criterion::{Criterion, SamplingMode, Throughput};
use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;

const PRODUCT: &str = "
format = 1
grid = [512, 512]
workgroup = [16, 16]
body = '''
repeat 272 as k { load a[y * 272 + k]; load b[k * 512 + x]; fma_f32 }
store c[y * 512 + x]
'''
arrays = { a.element = 4, b.element = 4, c.element = 4 }
";

fn main() -> wavecast::Result<()> {
    let shipped = |name| Description::shipped(name).map(Kernel::from);
    let laplacian = shipped("laplacian")?.with("nx", "256").with("ny", "256");
    let kernels = [
        ("product", Description::parse("product", PRODUCT)?.into()),
        ("laplacian", laplacian.with("nz", "64")),
        ("copy", shipped("copy")?.with("n", "8388608")),
    ];
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("oracle");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, kernel) in kernels {
        for device in ["mi210", "mi300x"] {
            let job = Job::new(kernel.clone(), Device::shipped(device)?);
            group.throughput(Throughput::Elements(job.replay_caches()?.line_accesses));
            group.bench_function(format!("{name}_{device}"), |bencher| {
                bencher.iter(|| job.replay_caches().unwrap());
            });
        }
    }
    group.finish();
    Ok(())
}
