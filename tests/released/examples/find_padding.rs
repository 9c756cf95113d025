//! Finds the row lengths at which a naive transpose would be slow without a channel hash, and the
//! padding that cures each.

use wavecast::device::Device;
use wavecast::input::{Options, Workload};
use wavecast::study::{Axis, Sweep};

fn main() -> wavecast::Result<()> {
    let options = Options::default()
        .device(Device::shipped("mi210")?)
        .set("l2.hash", "none")
        .param("n", "4096");
    let pitches = Axis::new("pitch", (4096..=8192).step_by(1024));
    let result = Sweep::over([pitches])?.run(Workload::open("transpose", &options)?)?;
    for slow in result.values_to_avoid.iter().flat_map(|set| &set.values) {
        println!(
            "pitch {} is {:.1} times as slow as {}: {}",
            slow.value,
            slow.gain,
            slow.instead,
            slow.cause.explanation()
        );
    }
    Ok(())
}
