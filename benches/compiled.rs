//! Compiled kernels: from assembly text to an analytic prediction.

use criterion::{Criterion, criterion_group, criterion_main};
use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::kernel::{Call, Compiled};
use wavecast::study::Engine;

const STENCILS: &str = include_str!("../examples/hip/stencil.s");
const LINES: usize = 25_000;

/// The stencils, then copies of them under other names, until the file is long enough.
fn long_file() -> String {
    let copies = (1..=LINES / STENCILS.lines().count()).map(|copy| {
        let renamed = STENCILS.replace("laplacian_", &format!("other{copy:04}_"));
        renamed.replace("marching_", &format!("more{copy:04}_"))
    });
    std::iter::once(STENCILS.to_owned()).chain(copies).collect()
}

fn predict(text: &str, kernel: &str, call: &Call) -> wavecast::Result<f64> {
    let options = Options::default().device(Device::shipped("mi250")?);
    let options = options.kernel(kernel).call(call.clone());
    let workload = Workload::of_compiled(&Compiled::parse("stencil.s", text)?, &options)?;
    Ok(Engine::Analytic.predict(&workload.jobs[0])?.time.0)
}

fn stencils(criterion: &mut Criterion) {
    let text = long_file();
    assert!(text.lines().count() >= LINES);
    let laplacian = Call::default().grid("512,512,512").workgroup(256);
    let laplacian = (2..6).fold(laplacian, |call, position| call.arg(position, 512));
    let marching = Call::default().grid("512,512").workgroup("64,8");
    let marching = marching.arg(2, 576).arg(3, "576*520").arg(4, 512);
    let mut group = criterion.benchmark_group("25000 lines, 512 cubed");
    group.sample_size(10);
    for (kernel, call) in [("laplacian", laplacian), ("marching", marching)] {
        group.bench_function(kernel, |bencher| {
            bencher.iter(|| predict(&text, kernel, &call).unwrap())
        });
    }
}

criterion_group!(benches, stencils);
criterion_main!(benches);
