//! Finding out what an input is, and turning it into jobs.

use super::{Job, Kernel, Options, measurements, recorded};
use crate::device::Device;
use crate::error::suggest;
use crate::kernel::Description;
use crate::trace::{Card, ReadOptions, Recording, Trace};
use crate::{Error, Result};
use std::path::Path;

/// The launches that an input describes or recorded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Workload {
    /// The input as the user named it.
    pub name: String,
    /// The launches, in the order of the input.
    pub jobs: Vec<Job>,
    /// What the user should know of the input.
    pub warnings: Vec<String>,
}

impl Workload {
    /// Opens a shipped kernel by its name, a kernel description, a measurement table or a trace.
    ///
    /// # Errors
    /// If the input is none of these, is malformed, or does not go with the options.
    pub fn open(input: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = input.as_ref();
        let name = path.display().to_string();
        if let Some(description) = described(path, &name)? {
            return Self::of_kernel(description.into(), options);
        }
        let work_only = || ReadOptions::default().counters(|_| false);
        let reading = options.reading.clone().unwrap_or_else(work_only);
        match Recording::read(path, &reading)? {
            Recording::Trace(trace) => Self::of_trace(&name, trace, options),
            Recording::Measurements(table) => measurements::read(*table, options)?.narrow(options),
        }
    }

    /// One launch of a kernel.
    ///
    /// # Errors
    /// If the options name no device.
    pub fn of_kernel(kernel: Kernel, options: &Options) -> Result<Self> {
        let device = options.resolve(|| Device::for_card(&Card::default()))?;
        let workload = Self {
            name: kernel.name().to_owned(),
            jobs: vec![Job::new(kernel.with_all(&options.params), device)],
            warnings: Vec::new(),
        };
        workload.narrow(options)
    }

    /// Every dispatch of a trace.
    ///
    /// # Errors
    /// If neither the trace nor the options name a modelled device.
    pub fn of_trace(name: &str, trace: Trace, options: &Options) -> Result<Self> {
        recorded::workload(name, trace, options)?.narrow(options)
    }

    /// Applies the options that hold for every kind of input.
    fn narrow(mut self, options: &Options) -> Result<Self> {
        if let Some(part) = &options.kernel {
            (self.jobs).retain(|job| job.name().is_some_and(|name| name.contains(part)));
            if self.jobs.is_empty() {
                let cause = format!("no kernel's name holds `{part}`");
                return Err(Error::in_file(&self.name, cause));
            }
        }
        for job in &mut self.jobs {
            job.launch = options.launch.unwrap_or(job.launch);
        }
        Ok(self)
    }
}

/// The description that an input names, unless it is some other kind of file.
fn described(path: &Path, name: &str) -> Result<Option<Description>> {
    let extension = path.extension();
    if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Description::load(path).map(Some);
    }
    let is_bare_word = extension.is_none() && path.components().count() == 1 && name != "-";
    match Description::shipped(name) {
        Ok(description) => Ok(Some(description)),
        Err(_) if is_bare_word && !path.exists() => {
            let hint = suggest(
                name,
                Description::all_shipped().iter().map(Description::name),
            );
            let cause = format!("no such file, and no shipped kernel of that name; {hint}");
            Err(Error::in_file(path, cause))
        }
        Err(_) => Ok(None),
    }
}
