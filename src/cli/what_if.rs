//! `wavecast what-if`.

use super::Outcome;
use super::flags::{InputFlags, html_file, open_device};
use super::output::Output;
use clap::Args;
use std::path::PathBuf;
use wavecast::study::{Change, Run, Workload};
use wavecast::write_file;

/// Predict a recorded run on other hardware, and rank what to improve
#[derive(Args)]
#[command(
    mut_arg("device", |arg| arg.help("The device that recorded the trace, where the trace does not say")),
    mut_arg("set", |arg| arg.help("Change a parameter of the device to run on, absolutely or by factor (cus=2x)")),
    mut_arg("param", |arg| arg.hide(true))
)]
pub struct WhatIf {
    /// A profile (file or folder) or a validation case
    trace: PathBuf,
    /// The device to run on: a shipped one or a device file
    #[arg(long, value_name = "NAME|FILE")]
    to: Option<String>,
    /// Give each kernel this many vector registers; choose kernels with --kernel
    #[arg(long, value_name = "COUNT")]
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
    #[command(flatten)]
    flags: InputFlags,
    #[command(flatten)]
    output: Output,
}

impl WhatIf {
    pub fn run(mut self) -> Outcome {
        let change = self.take_change()?;
        let run = Run::new(Workload::open(&self.trace, &self.flags.options()?)?)?;
        let answer = run.what_if(&change)?;
        if let Some(path) = &self.report {
            write_file(path, answer.to_html().as_bytes())?;
        }
        self.output.print(&answer)
    }

    /// Takes `--set` out of the flags, since it changes the target and not the recorded device.
    fn take_change(&mut self) -> wavecast::Result<Change> {
        let mut change = Change::default();
        if let Some(name) = &self.to {
            change = change.to(open_device(name)?);
        }
        for (key, value) in self.flags.device.set.drain(..) {
            change = change.set(&key, &value);
        }
        change = self.vgprs.into_iter().fold(change, Change::vgprs);
        change = self.agprs.into_iter().fold(change, Change::agprs);
        Ok(self.lds.into_iter().fold(change, Change::lds_bytes))
    }
}
