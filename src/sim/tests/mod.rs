mod behaviour;
mod closed_forms;
mod memory;
mod sampling;

use super::{Options, simulate};
use crate::device::Device;
use crate::kernel::Description;
use crate::prediction::{Prediction, Simulation};
use crate::{LaunchKind, Result};

const EXACT: Options = Options {
    exact: true,
    ..Options::DEFAULT
};

/// An MI210 with no overhead, fall of the clock or translation, so that times have simple formulas.
fn plain(settings: &[(&str, &str)]) -> Device {
    let mut device = Device::shipped("mi210").unwrap();
    let absent = [
        "clock_droop",
        "power.cap_w",
        "tlb.miss_interval_cycles",
        "launch.warm_ns",
        "launch.cold_extra_ns",
        "tlb.miss_cycles",
        "dram.ramp_ns",
        "l2.latency_spread",
        "sim.wave_end_cycles",
    ];
    for (key, value) in absent.map(|key| (key, "0")).iter().chain(settings) {
        device.set(key, value).unwrap();
    }
    device
}

/// A kernel over the global arrays `a` and `b` of doubles, and `tile` in the LDS.
fn kernel(grid: u64, workgroup: u32, body: &str) -> Description {
    let text = format!(
        "format = 1\ngrid = {grid}\nworkgroup = {workgroup}\nvgprs = 8\nbody = '''{body}'''\n\
         arrays = {{ a.element = 8, b.element = 8, tile = {{ element = 4, length = 2048, lds = true }} }}"
    );
    Description::parse("test.toml", &text).unwrap()
}

fn run(
    kernel: &Description,
    params: &[(&str, &str)],
    device: &Device,
    kind: LaunchKind,
    options: Options,
) -> Result<(Prediction, Simulation)> {
    let params: Vec<_> = (params.iter())
        .map(|&(name, value)| (name.into(), value.into()))
        .collect();
    let program = kernel.bind(&params, device.arch())?;
    let mut prediction = simulate(&*program, device, (kind, crate::units::Bytes(0.0)), options)?;
    let simulation = *prediction.simulation.take().unwrap();
    Ok((prediction, simulation))
}

/// Runs a whole launch on empty caches.
fn cold(kernel: &Description, device: &Device) -> (Prediction, Simulation) {
    run(kernel, &[], device, LaunchKind::Cold, EXACT).unwrap()
}

fn clocks(kernel: &Description, device: &Device) -> f64 {
    cold(kernel, device).0.time.at(device.chip.clock).0
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    let error = (found - expected).abs();
    assert!(
        error <= share * expected,
        "{found} is not within {share} of {expected}"
    );
}
