//! Predicts a vector copy at a few strides, on an MI210 and on one with twice the bandwidth.

use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;
use wavecast::study::Engine;

fn main() -> wavecast::Result<()> {
    let copy = Kernel::from(Description::shipped("copy")?).with("n", 1 << 24);
    let today = Device::shipped("mi210")?;
    let mut faster = today.clone();
    faster.set("dram.bandwidth_gbs", "2x")?;
    for (name, device) in [("mi210", today), ("2x bandwidth", faster)] {
        for stride in [1, 2, 8] {
            let job = Job::new(copy.clone().with("stride", stride), device.clone());
            let prediction = Engine::Analytic.predict(&job)?;
            let (time, bound) = (prediction.time.0 / 1e3, prediction.bound);
            println!("{name}, stride {stride}: {time:.0} µs, bound by {bound}");
        }
    }
    Ok(())
}
