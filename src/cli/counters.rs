//! `wavecast counters`.

use super::output::{Outcome, Output};
use crate::device::Device;
use crate::trace::CounterPlan;
use clap::Args;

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
