//! How to take an input: on which device, with which parameters.

use crate::device::{Device, Override};
use crate::kernel::{Call, Compiled};
use crate::trace::ReadOptions;
use crate::{LaunchKind, Result};
use std::fmt;
use std::sync::Arc;

/// What a user may say beside an input. By default the input alone decides.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub(crate) device: Option<Device>,
    pub(crate) overrides: Vec<(String, String)>,
    pub(crate) params: Vec<(String, String)>,
    pub(crate) launch: Option<LaunchKind>,
    pub(crate) kernel: Option<String>,
    pub(crate) reading: Option<ReadOptions>,
    /// Whether inputs for other devices than the chosen one are expected, and will be left out.
    pub(crate) calibrating: bool,
    pub(crate) call: Call,
    pub(crate) with: Vec<Compiled>,
    pub(crate) progress: Progress,
}

impl Options {
    /// Uses this device, whichever the input names.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = Some(device);
        self
    }

    /// Overrides a parameter of whichever device is used, as [`Device::set`] does.
    #[must_use]
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.overrides.push((key.to_owned(), value.to_owned()));
        self
    }

    /// As [`Options::set`], with a number or an [`Override`] in place of the text.
    #[must_use]
    pub fn apply(self, key: &str, value: impl Into<Override>) -> Self {
        self.set(key, &value.into().to_string())
    }

    /// Sets a kernel parameter.
    #[must_use]
    pub fn param(mut self, name: &str, value: &str) -> Self {
        self.params.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Takes every dispatch as launched in this way.
    #[must_use]
    pub fn launch(mut self, kind: LaunchKind) -> Self {
        self.launch = Some(kind);
        self
    }

    /// Keeps only the kernels whose name, mangled or not, holds this text.
    #[must_use]
    pub fn kernel(mut self, part_of_name: &str) -> Self {
        self.kernel = Some(part_of_name.to_owned());
        self
    }

    /// Launches a compiled kernel in this way.
    #[must_use]
    pub fn call(mut self, call: Call) -> Self {
        self.call = call;
        self
    }

    /// Predicts a trace's dispatches from the kernels of this file that have their names.
    #[must_use]
    pub fn with(mut self, file: Compiled) -> Self {
        self.with.push(file);
        self
    }

    /// Reads traces in this way. By default only the counters that predictions rest on are kept.
    #[must_use]
    pub fn reading(mut self, reading: ReadOptions) -> Self {
        self.reading = Some(reading);
        self
    }

    /// Calls `report` now and then with the launches predicted and the launches in all.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Progress(Some(Arc::new(report)));
        self
    }

    pub(crate) fn read(&self) -> ReadOptions {
        let work_only = || ReadOptions::default().counters(|_| false);
        self.reading.clone().unwrap_or_else(work_only)
    }

    /// The user's device, or else the one that the input names, with the overrides applied.
    pub(crate) fn resolve(&self, named: impl FnOnce() -> Result<Device>) -> Result<Arc<Device>> {
        self.overridden(self.device.clone().map_or_else(named, Ok)?)
    }

    pub(crate) fn overridden(&self, mut device: Device) -> Result<Arc<Device>> {
        for (key, value) in &self.overrides {
            device.set(key, value)?;
        }
        Ok(Arc::new(device))
    }
}

/// Who is told how far the predictions are, if anyone.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<dyn Fn(u64, u64) + Send + Sync>>);

impl Progress {
    pub fn report(&self, done: usize, total: usize) {
        if let Some(report) = &self.0 {
            report(done as u64, total as u64);
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Progress").finish_non_exhaustive()
    }
}
