//! Simulates a kernel under two arbitration policies, and shows where its waves' time goes.

use wavecast::device::Device;
use wavecast::input::{Job, Kernel};
use wavecast::kernel::Description;
use wavecast::sim;
use wavecast::study::Engine;

fn main() -> wavecast::Result<()> {
    let kernel = Kernel::from(Description::shipped("mixbench")?).with("iterations", 32);
    for policy in ["oldest", "round_robin"] {
        let mut device = Device::shipped("mi210")?;
        device.set("sim.arbitration", policy)?;
        let job = Job::new(kernel.clone(), device);
        let prediction = Engine::Sim(sim::Options::default()).predict(&job)?;
        println!("{policy}: {:.1} µs", prediction.time.0 / 1e3);
        let stalls = prediction
            .simulation
            .iter()
            .flat_map(|run| run.stalls.iter());
        for (stall, share) in stalls.filter(|&(_, share)| share >= 0.01) {
            println!("  {:4.1}% {stall}", 100.0 * share);
        }
    }
    Ok(())
}
