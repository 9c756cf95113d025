//! `wavecast what-if`.

use super::compiled::CallFlags;
use super::flags::reading;
use super::output::{Outcome, Output, reserve};
use super::values::{assignment, each_once, html_file};
use crate::device::Device;
use crate::input::{Options, Workload};
use crate::kernel::Call;
use crate::study::{Change, Run};
use crate::{LaunchKind, Result, write_file};
use clap::Args;
use std::path::PathBuf;

/// Predict a recorded run, a kernel or a mix of them on other hardware, and rank what to improve
#[derive(Args)]
pub struct WhatIf {
    /// A profile (file or folder), a PyTorch trace, a kernel, a table of operators, a launch file, a validation case or a mix
    input: PathBuf,
    /// The device to start from, where the input does not say
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<String>,
    /// The device to run on: a shipped one or a device file
    #[arg(long, value_name = "NAME|FILE")]
    to: Option<String>,
    /// Change a parameter of the device to run on, absolutely or by factor (cus=2x)
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Keep only the kernels whose name holds this text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Take every dispatch as a process's first, a repeated one, or one of many back to back
    #[arg(long, value_name = "cold|warm|queued")]
    launch: Option<LaunchKind>,
    /// Give each kernel this many vector registers; choose kernels with --kernel
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    vgprs: Option<u32>,
    /// Give each kernel this many accumulation registers
    #[arg(long, value_name = "COUNT")]
    agprs: Option<u32>,
    /// Give each kernel this much LDS per workgroup
    #[arg(long, value_name = "BYTES")]
    lds: Option<u32>,
    /// Also write the answer as one HTML page
    #[arg(long, value_name = "FILE.html", value_parser = html_file)]
    report: Option<PathBuf>,
    /// Set a parameter of a kernel or a launch file
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    param: Vec<(String, String)>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    call: CallFlags,
}

impl WhatIf {
    pub fn run(self) -> Outcome {
        let report = reserve(self.report.as_deref())?;
        let change = self.change()?;
        let run = Run::new(Workload::open(&self.input, &self.options()?)?)?;
        let answer = run.what_if_streamed(&change)?;
        if let Some(file) = report {
            write_file(file.path()?, answer.to_html().as_bytes())?;
        }
        self.output.print(&answer)
    }

    fn options(&self) -> Result<Options> {
        each_once("--param", &self.param)?;
        let mut options = (self.call).apply(reading(Options::default()), Call::default())?;
        for (name, value) in &self.param {
            options = options.param(name, value);
        }
        if let Some(name) = &self.device {
            options = options.device(Device::open(name)?);
        }
        if let Some(name) = &self.to {
            options = options.target(Device::open(name)?);
        }
        if let Some(name) = &self.kernel {
            options = options.kernel(name);
        }
        Ok(self.launch.into_iter().fold(options, Options::launch))
    }

    fn change(&self) -> Result<Change> {
        let mut change = Change::default();
        if let Some(name) = &self.to {
            change = change.to(Device::open(name)?);
        }
        for (key, value) in &self.set {
            change = change.set(key, value);
        }
        change = self.vgprs.into_iter().fold(change, Change::vgprs);
        change = self.agprs.into_iter().fold(change, Change::agprs);
        Ok(self.lds.into_iter().fold(change, Change::lds_bytes))
    }
}
