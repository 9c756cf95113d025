//! The flags that several commands share.

use super::compiled::CompiledFlags;
use super::output::progress;
use super::values::{assignment, each_once};
use crate::device::Device;
use crate::input::Options;
use crate::trace::ReadOptions;
use crate::{LaunchKind, Result};
use clap::Args;

#[derive(Args)]
pub struct DeviceFlags {
    /// A shipped device (see `wavecast devices`) or a device file; optional where the input names it
    #[arg(long, value_name = "NAME|FILE")]
    pub device: Option<String>,
    /// Override a device parameter, absolutely or by factor (cus=2x)
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

impl DeviceFlags {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        if let Some(name) = &self.device {
            options = options.device(Device::open(name)?);
        }
        let set = |options: Options, (key, value): &(String, String)| options.set(key, value);
        Ok(self.set.iter().fold(options, set))
    }
}

#[derive(Args)]
pub struct InputFlags {
    #[command(flatten)]
    pub device: DeviceFlags,
    /// Set a kernel parameter
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub param: Vec<(String, String)>,
    /// A process's first dispatch, a repeated one, or one of many back to back
    #[arg(long, value_name = "cold|warm|queued")]
    pub launch: Option<LaunchKind>,
    /// Keep only the kernels whose name holds this text, or choose a compiled file's kernel
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    #[command(flatten)]
    compiled: CompiledFlags,
}

impl InputFlags {
    pub fn options(&self) -> Result<Options> {
        each_once("--param", &self.param)?;
        let mut options = reading(self.device.options()?).progress(progress("predicting"));
        for (name, value) in &self.param {
            options = options.param(name, value);
        }
        if let Some(kind) = self.launch {
            options = options.launch(kind);
        }
        if let Some(name) = &self.kernel {
            options = options.kernel(name);
        }
        self.compiled.apply(options)
    }
}

/// Reads traces with a progress bar, keeping only the counters that predictions rest on.
pub fn reading(options: Options) -> Options {
    let work_only = ReadOptions::default().counters(|_| false);
    options.reading(work_only.progress(progress("reading")))
}
