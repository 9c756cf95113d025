//! The analytic engine as a whole, on kernels whose answer is known or bounded.

mod generated;
mod kinds;
mod locality;
mod oracle;
mod properties;
mod sampler;
mod strata;
mod timing;
mod worked_example;
mod xcds;

use super::{analyse, predict};
use crate::device::Device;
use crate::kernel::Description;
use crate::prediction::Prediction;
use crate::work::{Demand, LaunchKind};

const MIB: f64 = (1 << 20) as f64;

fn device(name: &str, settings: &[(&str, &str)]) -> Device {
    let mut device = Device::shipped(name).unwrap();
    for (key, value) in settings {
        device.set(key, value).unwrap();
    }
    device
}

/// The demand of a shipped kernel, or of a description's text.
fn demand(kernel: &str, params: &[(&str, u64)], device: &Device) -> Demand {
    let description = Description::shipped(kernel)
        .or_else(|_| Description::parse("test.toml", &format!("format = 1\n{kernel}")))
        .unwrap();
    let params: Vec<_> = (params.iter())
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    analyse(
        &*description.bind(&params, device.arch()).unwrap(),
        &device.structure(),
    )
    .unwrap()
}

fn run(kernel: &str, params: &[(&str, u64)], device: &Device, kind: LaunchKind) -> Prediction {
    predict(&demand(kernel, params, device), device, kind).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value / expected - 1.0).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}
