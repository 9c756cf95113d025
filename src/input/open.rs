//! Finding out what an input is, and turning it into jobs.

use super::case::Case;
use super::launches::{LAUNCH_FILE, LaunchFile, MAX_LAUNCH_FILE_BYTES};
use super::mix::MixFile;
use super::{
    BUNDLED_CASES, Job, Kernel, Options, Workload, compiled, measurements, recorded, source,
};
use crate::error::suggest;
use crate::files::{MAX_TOML_BYTES, has_extension, read_text};
use crate::kernel::compiled::{is_compiled, is_source};
use crate::kernel::operator::Signature;
use crate::kernel::{Call, Compiled, Description};
use crate::trace::{Recording, Trace, source_name};
use crate::{Error, Result};
use std::path::Path;

impl Workload {
    /// Opens a shipped kernel, a library operator or a bundled case by its name, or else a kernel description, a case,
    /// a launch file, a mix, HIP source, a compiled kernel, a measurement table or a trace.
    ///
    /// # Errors
    /// If the input is none of these, is malformed, or does not go with the options.
    pub fn open(input: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let workload = Self::recognise(input.as_ref(), options)?;
        if !workload.has_source() {
            options.refuse_build(&workload.name)?;
        }
        Ok(workload)
    }

    /// Opens inputs of which only some need be able to use the options of source.
    pub(crate) fn open_all<P: AsRef<Path>>(
        inputs: &[P],
        options: &Options,
        mut open: impl FnMut(&Path) -> Result<Self>,
    ) -> Result<Vec<Self>> {
        let all: Vec<_> =
            (inputs.iter().map(|input| open(input.as_ref()))).collect::<Result<_>>()?;
        match all.first() {
            Some(first)
                if !all
                    .iter()
                    .any(|own| own.has_source() || own.jobs.is_empty()) =>
            {
                options.refuse_build(&first.name).map(|()| all)
            }
            _ => Ok(all),
        }
    }

    /// Opens HIP source, assembly or a kernel description that is not in a file. The ending of `name`
    /// says which. Source is put in the compiler's cache, so its own headers need [`Options::include`].
    ///
    /// # Errors
    /// As [`Workload::open`].
    pub fn of_text(name: impl AsRef<Path>, text: &str, options: &Options) -> Result<Self> {
        let name = name.as_ref();
        if is_source(name) {
            return Self::of_source(&source::store(name, text)?, options);
        }
        options.refuse_build(name)?;
        match is_toml(name) {
            true => Self::of_kernel(Description::parse(name, text)?.into(), options),
            false => Self::of_compiled(&Compiled::parse(name, text)?, options),
        }
    }

    /// Opens two inputs to compare. What only one of them can use is kept from the other.
    pub(crate) fn open_pair<T>(
        inputs: [(&Path, &Options); 2],
        sum_up: impl Fn(Self) -> Result<T>,
    ) -> Result<[T; 2]> {
        let is_code = |path: &Path| is_source(path) || is_compiled(path);
        let any_is = |is: &dyn Fn(&Path) -> bool| inputs.iter().any(|(path, _)| is(path));
        let [before, after] = inputs.map(|(path, options)| {
            let mut options = Options {
                comparing: true,
                ..options.clone()
            };
            if any_is(&is_code) && !is_code(path) && !options.has_stand_ins() {
                options.call = Call::default();
            }
            match any_is(&is_source) {
                true => Self::recognise(path, &options),
                false => Self::open(path, &options),
            }
            .and_then(&sum_up)
        });
        Ok([before?, after?])
    }

    pub(crate) fn recognise(path: &Path, options: &Options) -> Result<Self> {
        let name = path.display().to_string();
        if let Some(case) = Case::bundled(&name) {
            return case.workload(options)?.narrow(options);
        }
        let recorded = path.join(LAUNCH_FILE);
        let path = if recorded.is_file() { &recorded } else { path };
        if let Some(text) = toml_text(path)? {
            if let Some(mix) = MixFile::of_text(path, &text) {
                return mix.workload(options, open_beside)?.narrow(options);
            }
            if let Some(launches) = LaunchFile::of_text(path, &text) {
                return launches.workload(options)?.narrow(options);
            }
            return match Case::of_text(path, &text) {
                Some(case) => case.workload(options)?.narrow(options),
                None if is_device_file(&text) => {
                    Err(Error::in_file(path, "a device file; give it to --device"))
                }
                None => Self::of_kernel(Description::parse(path, &text)?.into(), options),
            };
        }
        if let Some(kernel) = shipped(path, &name)? {
            return Self::of_kernel(kernel, options);
        }
        if is_source(path) {
            return Self::of_source(path, options);
        }
        if is_compiled(path) {
            return Self::of_compiled(&Compiled::load(path)?, options);
        }
        match Recording::read(path, &options.read())? {
            Recording::Trace(trace) => Self::of_trace(&source_name(path), trace, options),
            Recording::Measurements(table) => measurements::read(*table, options)?.narrow(options),
        }
    }

    /// One launch of a kernel.
    ///
    /// # Errors
    /// If the options name no device.
    pub fn of_kernel(kernel: Kernel, options: &Options) -> Result<Self> {
        let device = options.resolve(|| options.unnamed_device())?;
        let name = kernel.name().to_owned();
        let job = Job::new(kernel.with_all(&options.params), device);
        Self::new(&name, vec![job], Vec::new()).narrow(options)
    }

    /// Every dispatch of a trace.
    ///
    /// # Errors
    /// If neither the trace nor the options name a modelled device.
    pub fn of_trace(name: &str, trace: Trace, options: &Options) -> Result<Self> {
        recorded::workload(name, trace, Vec::new(), options)?.narrow(options)
    }

    /// Applies the options that hold for every kind of input.
    fn narrow(mut self, options: &Options) -> Result<Self> {
        compiled::check_use(&self, options)?;
        if let Some(part) = &options.kernel {
            (self.jobs).retain(|job| job.is_named(part));
            if self.jobs.is_empty() {
                let cause = format!("no kernel's name holds `{part}`");
                return Err(Error::in_file(&self.name, cause));
            }
        }
        self.progress = options.progress.clone();
        self.overrides.clone_from(&options.overrides);
        for job in &mut self.jobs {
            job.launch = options.launch.unwrap_or(job.launch);
        }
        Ok(self)
    }
}

/// The text of a file whose name ends in `.toml`. Only a launch file may be long.
pub(crate) fn toml_text(path: &Path) -> Result<Option<String>> {
    let has_launches = |text: &String| text.contains("[[launch]]");
    let long = (path
        .metadata()
        .is_ok_and(|about| about.len() > MAX_TOML_BYTES)
        && is_toml(path))
    .then(|| read_text(path, MAX_LAUNCH_FILE_BYTES))
    .transpose()?;
    match long.filter(has_launches) {
        None if is_toml(path) => read_text(path, MAX_TOML_BYTES).map(Some),
        long => Ok(long),
    }
}

fn is_toml(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

fn is_device_file(text: &str) -> bool {
    text.parse().is_ok_and(|keys: toml::Table| {
        (keys.contains_key("extends") || keys.contains_key("arch")) && !keys.contains_key("body")
    })
}

/// The shipped kernel that an input names, unless it is a file.
fn shipped(path: &Path, name: &str) -> Result<Option<Kernel>> {
    let is_bare_word = path.extension().is_none() && path.components().count() == 1 && name != "-";
    if !is_bare_word {
        return Ok(None);
    }
    match Kernel::shipped(name) {
        Err(_) if !path.exists() => Err(no_such_input(path, name)),
        // Many a profile lies in a folder that is named after the operator it records.
        Ok(kernel) if kernel.is_operator() && path.exists() => Ok(None),
        found => Ok(found.ok()),
    }
}

fn shipped_names() -> impl Iterator<Item = &'static str> + Clone {
    let kernels = Description::all_shipped().iter().map(Description::name);
    let operators = Signature::shipped().iter().map(|own| own.name);
    kernels
        .chain(operators)
        .chain(BUNDLED_CASES.iter().copied())
}

/// Whether it is the name of a shipped kernel or a bundled case.
fn is_shipped(name: &str) -> bool {
    shipped_names().any(|known| known == name)
}

fn no_such_input(path: &Path, name: &str) -> Error {
    let hint = suggest(name, shipped_names());
    Error::in_file(
        path,
        format!("no such file, shipped kernel or bundled case; {hint}"),
    )
}

/// A shipped name, or else a path from a folder.
fn open_beside(folder: &Path, name: &str, options: &Options) -> Result<Workload> {
    let path = folder.join(name);
    match name {
        _ if is_shipped(name) => Workload::recognise(Path::new(name), options),
        _ if name.is_empty() || !path.exists() => Err(no_such_input(&path, name)),
        _ => Workload::recognise(&path, options),
    }
}
