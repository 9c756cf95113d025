//! `wavecast counters`.

use super::Outcome;
use super::output::Output;
use clap::Args;
use wavecast::device::Device;
use wavecast::trace::CounterPlan;

/// Print a profiler input file for the counters that predictions read
#[derive(Args)]
pub struct Counters {
    /// A shipped device (see `wavecast devices`) or a device file
    #[arg(long, value_name = "NAME|FILE")]
    device: String,
    #[command(flatten)]
    output: Output,
}

impl Counters {
    pub fn run(self) -> Outcome {
        self.output
            .print(&CounterPlan::new(&Device::open(&self.device)?))
    }
}
