//! How to take an input: on which device, with which parameters.

use super::source::{Build, SourceFile};
use crate::device::{Card, Device, Override};
use crate::kernel::compiled::is_source;
use crate::kernel::{Call, Compiled};
use crate::trace::ReadOptions;
use crate::{Arch, Error, LaunchKind, Result};
use std::fmt;
use std::path::{Path, PathBuf};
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
    pub(crate) keeps: Keeps,
    /// The device of a kernel, if nothing else names one.
    pub(crate) default_device: Option<Device>,
    /// The device that a run is to be carried to.
    pub(crate) target: Option<Device>,
    /// How many mixes the input lies within.
    pub(crate) mix_depth: usize,
    /// Whether `device` is only that of such a mix, and so gives way to that of a mix within it.
    pub(crate) is_device_of_mix: bool,
    pub(crate) call: Call,
    pub(crate) with: Vec<Compiled>,
    /// Those that are source, and are compiled once a recording's target is known.
    pub(crate) with_sources: Vec<PathBuf>,
    pub(crate) build: Build,
    /// Whether the input is one of two to compare.
    pub(crate) comparing: bool,
    pub(crate) progress: Progress,
}

/// Which recordings stay on the card that they name, though a device is chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Keeps {
    #[default]
    Nothing,
    OtherArchitectures,
    /// All but those of a card that is built like the chosen one.
    OwnCard,
}

impl Options {
    /// Uses this device, whichever the input names.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = Some(device);
        self
    }

    /// Uses this device for a kernel that names none, unless [`Options::device`] gives one.
    #[must_use]
    pub fn default_device(mut self, device: Device) -> Self {
        self.default_device = Some(device);
        self
    }

    /// Says which device a what-if will ask about. A trace with shapes then opens even if its own card
    /// is not modelled, and is predicted afresh.
    #[must_use]
    pub fn target(mut self, device: Device) -> Self {
        self.target = Some(device);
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

    /// As [`Options::with`], for a file that is compiled or is source.
    ///
    /// # Errors
    /// As [`Compiled::load`].
    pub fn with_file(mut self, file: impl Into<PathBuf>) -> Result<Self> {
        match file.into() {
            source if is_source(&source) => self.with_sources.push(source),
            compiled => self.with.push(Compiled::load(compiled)?),
        }
        Ok(self)
    }

    /// Compiles source with this program, in place of the first hipcc or clang that knows the target.
    #[must_use]
    pub fn compiler(mut self, program: impl Into<PathBuf>) -> Self {
        self.build.compiler = Some(program.into());
        self
    }

    /// Defines a macro for source. A parameter of the same name replaces it.
    #[must_use]
    pub fn define(mut self, name: &str, value: &str) -> Self {
        (self.build.defines).push((name.to_owned(), value.to_owned()));
        self
    }

    /// Lets source include the headers in a folder.
    #[must_use]
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.build.includes.push(folder.into());
        self
    }

    /// Gives the compiler one more argument.
    #[must_use]
    pub fn compiler_flag(mut self, flag: impl Into<String>) -> Self {
        self.build.flags.push(flag.into());
        self
    }

    /// Compiles source, with the parameters that it may use as macros.
    pub(crate) fn compile(&self, source: &Path, arch: Arch) -> Result<Compiled> {
        let (file, mut macros) = (
            SourceFile::open(source, self.build.clone(), arch)?,
            self.params.clone(),
        );
        macros.retain(|(name, _)| file.may_use(name));
        file.compile(arch, macros, false)
    }

    pub(crate) fn has_stand_ins(&self) -> bool {
        !self.with.is_empty() || !self.with_sources.is_empty()
    }

    /// Refuses the options of source for an input that has none.
    pub(crate) fn refuse_build(&self, input: impl AsRef<Path>) -> Result<()> {
        match self
            .build
            .first_flag()
            .filter(|_| self.with_sources.is_empty())
        {
            Some(flag) => Err(Error::in_file(
                input,
                format!("{flag} is for HIP source, and this is none"),
            )),
            None => Ok(()),
        }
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

    /// The user's device, unless an input that names its `own` is to keep that.
    pub(crate) fn replacing(&self, own: Option<&Device>) -> Option<&Device> {
        self.device
            .as_ref()
            .filter(|chosen| match (self.keeps, own) {
                (Keeps::Nothing, _) | (_, None) => true,
                (Keeps::OtherArchitectures, Some(own)) => own.arch() == chosen.arch(),
                (Keeps::OwnCard, Some(own)) => own.is_built_like(chosen),
            })
    }

    /// The device of a kernel that names none, or the error that lists the choices.
    pub(crate) fn unnamed_device(&self) -> Result<Device> {
        (self.default_device.clone()).map_or_else(|| Device::for_card(&Card::default()), Ok)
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
