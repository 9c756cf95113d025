//! Predicts a compiled transpose, with and without padding in its LDS tile.

use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::kernel::{Call, Compiled};
use wavecast::study::Engine;

fn main() -> wavecast::Result<()> {
    let file = Compiled::parse("transpose.s", include_str!("hip/transpose.s"))?;
    let call = Call::new([8192, 8192], [32, 32]).arg(2, 8192);
    let options = Options::default()
        .device(Device::shipped("mi210")?)
        .call(call);
    for kernel in ["transpose_tiled<0>", "transpose_tiled<1>"] {
        let workload = Workload::of_compiled(&file, &options.clone().kernel(kernel))?;
        let prediction = Engine::Analytic.predict(&workload.jobs[0])?;
        let instructions = workload.listing()?.instructions;
        let conflicts: f64 = instructions
            .iter()
            .filter_map(|row| row.conflict_cycles)
            .sum();
        println!(
            "{kernel}: {:.0} µs, {conflicts} clocks of conflicts per wave",
            prediction.time.0 / 1e3
        );
    }
    Ok(())
}
