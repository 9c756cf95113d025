//! `wavecast inspect`.

use super::Outcome;
use super::output::{Output, progress};
use clap::Args;
use std::path::PathBuf;
use wavecast::device::Device;
use wavecast::study::Inspection;
use wavecast::trace::ReadOptions;

/// Show what a trace holds, as understood
#[derive(Args)]
pub struct Inspect {
    /// What a profiler wrote (a file, a gzipped file, a folder, or - for standard input), or a case
    trace: PathBuf,
    /// The device that recorded it, where the trace does not say
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<String>,
    /// Keep only the kernels whose name holds this text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Inspect {
    pub fn run(self) -> Outcome {
        let device = self.device.as_deref().map(Device::open).transpose()?;
        let reading = ReadOptions::default().progress(progress("reading"));
        let mut inspection = Inspection::open(&self.trace, &reading)?;
        if let Some(device) = device {
            inspection = inspection.recorded_on(device);
        }
        if let Some(part) = &self.kernel {
            inspection = inspection.kernel(part)?;
        }
        self.output.print(&inspection)
    }
}
