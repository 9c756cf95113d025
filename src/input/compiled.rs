//! Compiled kernels as workloads, and as stand-ins for recorded dispatches.

use super::{Job, Kernel, Options, Workload};
use crate::device::{Card, Device};
use crate::kernel::Compiled;
use crate::kernel::compiled::Invocation;
use crate::trace::Dispatch;
use crate::{Arch, Error, Result, names};
use indexmap::IndexMap;
use std::sync::Arc;

impl Workload {
    /// One launch of a compiled kernel, which [`Options::kernel`] and [`Options::call`] state.
    ///
    /// # Errors
    /// If the options name no device that the file is compiled for, or not one of its kernels.
    pub fn of_compiled(file: &Compiled, options: &Options) -> Result<Self> {
        let name = file.path().display().to_string();
        if !options.with.is_empty() {
            return Err(Error::in_file(
                name,
                "is no trace, so --with has nothing to pair",
            ));
        }
        let device = options.resolve(|| device_for(file))?;
        let invocation = file.invoke(options.kernel.as_deref(), device.arch(), &options.call)?;
        let mut job = Job::new(Kernel::from(invocation).with_all(&options.params), device);
        job.launch = options.launch.unwrap_or(job.launch);
        Ok(Self {
            progress: options.progress.clone(),
            ..Self::new(&name, vec![job], Vec::new())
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

/// Refuses the options of compiled kernels for a workload that has none.
pub(super) fn check_use(workload: &Workload, options: &Options) -> Result<()> {
    let is_compiled = |job: &Job| job.kernel.as_ref().is_some_and(Kernel::is_compiled);
    let cause = match options.call.first_flag() {
        _ if workload.jobs.iter().any(is_compiled) => return Ok(()),
        _ if !options.with.is_empty() => {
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
    let mut known = IndexMap::new();
    for (dispatch, slot) in dispatches
        .iter()
        .zip(paired)
        .filter(|_| !options.with.is_empty())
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
            dispatch.resources(arch),
        );
        if !known.contains_key(&launch) {
            known.insert(launch, stand_in(name, dispatch, arch, options)?);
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
    arch: Arch,
    options: &Options,
) -> Result<Option<Result<Kernel>>> {
    let mut found = Vec::new();
    for file in &options.with {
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
    let invocation = |file: &Compiled, kernel| -> Result<Invocation> {
        let lds = dispatch.resources(arch).map(|held| held.lds_bytes);
        file.invoke(Some(kernel), arch, &options.call)?
            .for_dispatch(dispatch.grid, dispatch.workgroup, lds, &options.params)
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
