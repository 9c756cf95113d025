//! `wavecast inspect`.

use super::output::{Outcome, Output, progress};
use super::source::SourceFlags;
use crate::device::Device;
use crate::input::Options;
use crate::study::{Inspection, Inventory};
use crate::trace::ReadOptions;
use clap::Args;
use std::path::PathBuf;

/// Show what a trace, a compiled file or HIP source holds, as understood
#[derive(Args)]
pub struct Inspect {
    /// What a profiler wrote (a file, a gzipped file, a folder, or - for standard input), a case,
    /// a compiled file or source
    file: PathBuf,
    /// The device that recorded it, where the trace does not say; or the one to compile for
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<String>,
    /// Keep only the kernels whose name holds this text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    output: Output,
}

impl Inspect {
    pub fn run(self) -> Outcome {
        let device = self.device.as_deref().map(Device::open).transpose()?;
        let mut options = device
            .iter()
            .cloned()
            .fold(self.source.apply(Options::default()), Options::device);
        options = self
            .kernel
            .as_deref()
            .into_iter()
            .fold(options, Options::kernel);
        if let Some(inventory) = Inventory::open(&self.file, &options)? {
            return self.output.print(&inventory);
        }
        let reading = ReadOptions::default().progress(progress("reading"));
        let mut inspection = Inspection::open(&self.file, &reading)?;
        if let Some(device) = device {
            inspection = inspection.recorded_on(device);
        }
        if let Some(part) = &self.kernel {
            inspection = inspection.kernel(part)?;
        }
        self.output.print(&inspection)
    }
}
