//! Running an unmodified HIP program with no GPU, and predicting each of its launches.
//!
//! The runtime runs the program and hands each launch over before it executes. The `analysis` finds out how
//! much of the program's memory the launch depends on, and a `predictor` keeps that for as long as it holds.
//! A `record` writes the same knowledge down as a launch file.

mod analysis;
mod predictor;
mod profile;
mod record;

pub use crate::runtime::{Direction, Ending, Progress};
pub use profile::{Copies, KernelTotal, Profile};

use crate::Result;
use crate::input::Options;
use crate::runtime::{self, Settings};
use predictor::Predictor;
use record::Record;
use std::ffi::OsString;
use std::path::PathBuf;

/// A HIP program to run. It keeps this process's standard streams, folder and environment.
///
/// ```no_run
/// use wavecast::device::Device;
/// use wavecast::input::Options;
/// use wavecast::study::Application;
///
/// let options = Options::default().device(Device::shipped("mi210")?);
/// let profile = Application::new(["./solver", "--steps", "10"]).run(&options)?;
/// for kernel in &profile.kernels {
///     println!("{}: {} calls", kernel.name, kernel.calls);
/// }
/// # Ok::<(), wavecast::Error>(())
/// ```
#[must_use]
pub struct Application {
    command: Vec<OsString>,
    will_execute: bool,
    record: Option<PathBuf>,
    progress: Box<dyn Fn(&Progress)>,
}

impl Application {
    /// The program, and then its arguments.
    pub fn new(command: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            will_execute: true,
            record: None,
            progress: Box::new(|_| {}),
        }
    }

    /// Whether its kernels are run. If not, they are only predicted, and the program's results are void.
    pub fn execute(mut self, will_execute: bool) -> Self {
        self.will_execute = will_execute;
        self
    }

    /// Leaves a launch file in a folder, with the code and the arrays that it needs.
    pub fn record(mut self, folder: impl Into<PathBuf>) -> Self {
        self.record = Some(folder.into());
        self
    }

    /// Is told how far a long run has come, every few seconds.
    pub fn progress(mut self, tell: impl Fn(&Progress) + 'static) -> Self {
        self.progress = Box::new(tell);
        self
    }

    /// Runs it on the options' device. Within [`interruptible`](crate::interruptible), an interrupt ends the
    /// program, and this then gives what it has seen.
    ///
    /// # Errors
    /// If the options name no AMD device, the program cannot be started, or the record cannot be written.
    /// Whatever stops a program that has started is its [`Profile::ending`].
    pub fn run(&self, options: &Options) -> Result<Profile> {
        let device = options.resolve(|| options.unnamed_device())?;
        if device.arch().traits().is_nvidia {
            return Err(crate::Error::invalid(format!(
                "{} cannot run HIP programs; choose an AMD device",
                device.name()
            )));
        }
        let record = self.record.as_deref().map(Record::create).transpose()?;
        let settings = Settings {
            command: &self.command,
            device: &device,
            will_execute: self.will_execute,
            progress: &self.progress,
        };
        let mut outcome = runtime::run(&settings, || {
            Predictor::new(device.clone(), record.as_ref())
        })?;
        let entries =
            (outcome.profilers.iter_mut()).flat_map(|own| std::mem::take(&mut own.entries));
        let recorded = record
            .as_ref()
            .map(|record| record.finish(&device, entries));
        let mut profile = Profile::new(&self.command, device, self.will_execute, outcome);
        match recorded.transpose() {
            Ok(warning) => profile.warnings.extend(warning.flatten()),
            Err(cause) => profile.ending = Ending::Refused(cause),
        }
        Ok(profile)
    }
}
