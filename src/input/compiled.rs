//! Compiled kernels as workloads, and as stand-ins for recorded dispatches.

use super::source::{SourceFile, Variants};
use super::{Job, Kernel, Options, Workload};
use crate::device::{Card, Device};
use crate::error::excerpt;
use crate::kernel::Compiled;
use crate::kernel::compiled::Invocation;
use crate::trace::{Dispatch, LaunchLds};
use crate::{Arch, Error, Result, names};
use indexmap::IndexMap;
use std::path::Path;
use std::sync::Arc;

pub(super) const IDLE_MATRIX: &str = "nothing uses the matrix: give a pointer csr.offsets, csr.indices or csr.values, or use csr.rows in a size";

impl Workload {
    /// One launch of a compiled kernel, which [`Options::kernel`] and [`Options::call`] state.
    ///
    /// # Errors
    /// If the options name no device that the file is compiled for, or not one of its kernels.
    pub fn of_compiled(file: &Compiled, options: &Options) -> Result<Self> {
        let device = options.resolve(|| {
            device_for(file).or_else(|fault| options.default_device.clone().ok_or(fault))
        })?;
        let invoke = |name| {
            file.invoke(name, device.arch(), &options.call)
                .map(Kernel::from)
        };
        let kernels = match options.kernel.as_deref() {
            None if options.comparing => file
                .symbols(device.arch())?
                .into_iter()
                .map(Some)
                .map(invoke)
                .collect(),
            name => invoke(name).map(|kernel| vec![kernel]),
        };
        Self::of_calls(file.path(), kernels?, device, options)
    }

    /// The same for a kernel in source, which is compiled when it is predicted.
    pub(super) fn of_source(path: &Path, options: &Options) -> Result<Self> {
        let device = options.resolve(|| options.unnamed_device())?;
        let file = Arc::new(SourceFile::open(
            path,
            options.build.clone(),
            device.arch(),
        )?);
        let names = match &options.kernel {
            None if options.comparing => {
                let compiled = options.compile(path, device.arch())?;
                (compiled.symbols(device.arch())?.into_iter())
                    .map(|name| Some(name.to_owned()))
                    .collect()
            }
            name => vec![name.clone()],
        };
        let kernel = |kernel| {
            let (file, call) = (file.clone(), options.call.clone());
            Kernel::from(Variants {
                file,
                kernel,
                call,
                macros: None,
            })
            .with_defaults(&options.build.defines)
        };
        let kernels: Vec<_> = names.into_iter().map(kernel).collect();
        if let Some((name, _)) = options
            .params
            .iter()
            .find(|(name, _)| !kernels[0].takes(name))
        {
            let cause = format!(
                "neither it nor --arg, --grid or --workgroup uses `{}`",
                excerpt(name)
            );
            return Err(Error::in_file(path, cause));
        }
        Self::of_calls(path, kernels, device, options)
    }

    fn of_calls(
        path: &Path,
        kernels: Vec<Kernel>,
        device: Arc<Device>,
        options: &Options,
    ) -> Result<Self> {
        if options.has_stand_ins() {
            return Err(Error::in_file(
                path,
                "is no trace, so --with has nothing to pair",
            ));
        }
        check_matrix(options)?;
        let job = |kernel: Kernel| {
            let job = Job::new(kernel.with_all(&options.params), device.clone());
            Job {
                launch: options.launch.unwrap_or(job.launch),
                ..job
            }
        };
        Ok(Self {
            progress: options.progress.clone(),
            overrides: options.overrides.clone(),
            ..Self::of_jobs(&path.display().to_string(), kernels.into_iter().map(job))
        })
    }
}

/// The one shipped device that can run a file.
fn device_for(file: &Compiled) -> Result<Device> {
    let targets = file.architectures();
    let fitting: Vec<&Device> = Device::all_shipped()
        .iter()
        .filter(|device| targets.contains(&device.arch()))
        .collect();
    if let [only] = fitting[..] {
        return Ok(only.clone());
    }
    let names: Vec<&str> = fitting.iter().map(|device| device.name()).collect();
    Err(Error::in_file(
        file.path(),
        format!(
            "names no device; choose one with --device: {}",
            names.join(", ")
        ),
    ))
}

fn check_matrix(options: &Options) -> Result<()> {
    let values = options.params.iter().chain(&options.build.defines);
    match options
        .call
        .has_idle_matrix(values.map(|(_, text)| text.as_str()))
    {
        true => Err(Error::invalid(format!("--matrix: {IDLE_MATRIX}"))),
        false => Ok(()),
    }
}

/// Refuses the options of compiled kernels for a workload that has none.
pub(super) fn check_use(workload: &Workload, options: &Options) -> Result<()> {
    let is_compiled = |job: &Job| job.kernel.as_ref().is_some_and(Kernel::is_compiled);
    let cause = match options.call.first_flag() {
        _ if workload.jobs.iter().any(is_compiled) => return check_matrix(options),
        _ if options.has_stand_ins() => {
            "--with finds no recorded dispatch of any of its kernels here".to_owned()
        }
        Some(flag) => format!("{flag} is for a compiled kernel, as the input or after --with"),
        None => return Ok(()),
    };
    Err(Error::in_file(&workload.name, cause))
}

/// Gives each dispatch that is named like a kernel of [`Options::with`] that kernel.
pub(super) fn pair(
    dispatches: &[Dispatch],
    paired: &mut [Option<Kernel>],
    arch_of: impl Fn(&Arc<Card>) -> Arch,
    options: &Options,
) -> Result<Vec<String>> {
    let (mut known, mut files) = (IndexMap::new(), IndexMap::new());
    for (dispatch, slot) in dispatches
        .iter()
        .zip(paired)
        .filter(|_| options.has_stand_ins())
    {
        let Some(name) = dispatch.kernel.as_deref() else {
            continue;
        };
        let arch = arch_of(&dispatch.card);
        let launch = (
            name,
            arch,
            dispatch.grid,
            dispatch.workgroup,
            dispatch.lds(),
        );
        if !known.contains_key(&launch) {
            if !files.contains_key(&arch) {
                let built =
                    (options.with_sources.iter()).map(|source| options.compile(source, arch));
                let all: Result<Vec<_>> =
                    options.with.iter().cloned().map(Ok).chain(built).collect();
                files.insert(arch, all?);
            }
            known.insert(
                launch,
                stand_in(name, dispatch, (&files[&arch], arch), options)?,
            );
        }
        if let Some(Ok(kernel)) = &known[&launch] {
            *slot = Some(kernel.clone());
        }
    }
    let paired_any = known.values().flatten().any(|outcome| outcome.is_ok());
    let notes = known.iter().filter_map(|((name, ..), outcome)| {
        let name = names::readable(name);
        Some(match outcome.as_ref()? {
            Ok(_) => return None,
            Err(why) => format!("`{name}` is not paired with its compiled kernel: {why}"),
        })
    });
    let notes: Vec<String> = notes.collect();
    match notes.first() {
        Some(note) if !paired_any => Err(Error::invalid(note)),
        _ => Ok(notes),
    }
}

/// The kernel for a dispatch, or why the one of its name will not do.
fn stand_in(
    name: &str,
    dispatch: &Dispatch,
    (files, arch): (&[Compiled], Arch),
    options: &Options,
) -> Result<Option<Result<Kernel>>> {
    let mut found = Vec::new();
    for file in files {
        found.extend(
            file.kernels_named(name, arch)?
                .into_iter()
                .map(|kernel| (file, kernel)),
        );
    }
    let part = options.kernel.as_deref().unwrap_or_default();
    if !names::holds(name, part) || found.len() > 1 {
        found.retain(|(_, kernel)| names::holds(kernel, part));
    }
    // Beside source, a parameter may be a macro alone.
    let mut params = options.params.clone();
    params.retain(|(name, _)| {
        options.with_sources.is_empty() || options.call.names().contains(&name.as_str())
    });
    let invocation = |file: &Compiled, kernel| -> Result<Invocation> {
        let lds = dispatch.lds().and_then(LaunchLds::whole);
        let call = (options.call.clone()).or_lds(dispatch.lds().and_then(LaunchLds::dynamic));
        file.invoke(Some(kernel), arch, &call)?.for_dispatch(
            dispatch.grid,
            dispatch.workgroup,
            lds,
            &params,
        )
    };
    Ok(match found[..] {
        [] => None,
        [(file, kernel)] => Some(invocation(file, kernel).map(Kernel::from)),
        _ => Some(Err(Error::invalid(format!(
            "{} kernels have that name; choose one with --kernel",
            found.len()
        )))),
    })
}
