//! `wavecast counters`.

use super::Outcome;
use super::flags::open_device;
use super::output::Output;
use clap::Args;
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
            .print(&CounterPlan::new(&open_device(&self.device)?))
    }
}
