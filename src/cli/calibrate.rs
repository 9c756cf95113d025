//! `wavecast calibrate`.

use super::engine::EngineFlags;
use super::flags::InputFlags;
use super::output::{Outcome, Output, progress, reserve};
use crate::device::Device;
use crate::study::Calibrator;
use crate::write_file;
use clap::Args;
use std::path::PathBuf;

/// Fit a device to measurements, and write it as a device file
#[derive(Args)]
pub struct Calibrate {
    /// Measurement tables, traces or validation cases
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write the fitted device to this file, and name it after the file
    #[arg(short, long = "output", value_name = "FILE.toml")]
    out: Option<PathBuf>,
    /// Edit the fitted values into the file that --device names, and keep its other lines
    #[arg(long, requires = "device", conflicts_with = "out")]
    in_place: bool,
    /// Fit these keys, and not those whose source is `fitted`; `none` only measures the errors
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    fit: Option<Vec<String>>,
    /// Leave out the bootstrap and the cross-validation; the values are the same
    #[arg(long)]
    quick: bool,
    /// Seed of the bootstrap
    #[arg(long, default_value_t = 0, conflicts_with = "quick")]
    seed: u64,
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    output: Output,
}

impl Calibrate {
    pub fn run(self) -> Outcome {
        let edited = self.flags.device.device.as_ref().filter(|_| self.in_place);
        if let Some(name) = edited.filter(|name| Device::shipped(name).is_ok()) {
            return Err(
                format!("--in-place needs a device file, and {name} is built in; use -o").into(),
            );
        }
        let out = reserve(self.out.as_deref())?;
        let mut calibrator = Calibrator::open(&self.inputs, &self.flags.options()?)?;
        if let Some(keys) = &self.fit {
            calibrator = calibrator.keys(
                keys.iter()
                    .map(|key| key.trim())
                    .filter(|&key| key != "none"),
            );
        }
        if let Some(file) = &out {
            let path = file.path()?;
            calibrator = calibrator.name(&path.file_stem().unwrap_or_default().to_string_lossy());
        }
        let calibrator = calibrator
            .engine(self.engine.engine()?)
            .quick(self.quick)
            .seed(self.seed);
        let calibration = calibrator.progress(progress("fitting")).run()?;
        if let Some(file) = &out {
            write_file(file.path()?, calibration.device.to_toml().as_bytes())?;
        }
        if let Some(path) = edited {
            calibration.device.update_file(path)?;
        }
        self.output.print(&calibration)
    }
}
