//! One kernel of a file with its call, which parameters turn into a program.

use super::arguments::{Slot, lay_out};
use super::assume::Assumptions;
use super::code::Slice;
use super::file::Kernel;
use super::signature::split;
use super::{Bound, Call, Compiled, Outline};
use crate::error::{excerpt, suggest};
use crate::kernel::expr::{Names, Parser};
use crate::work::Launch;
use crate::{Arch, Error, Result};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

/// Profilers round a dispatch's LDS up to a multiple of this.
const LDS_GRANULE: u32 = 512;

#[derive(Debug, Clone)]
pub struct Invocation {
    file: Compiled,
    kernel: Arc<Kernel>,
    call: Call,
    /// `grid` and `workgroup`, where it stands in for a recorded dispatch.
    recorded: Vec<(&'static str, i64)>,
}

impl Compiled {
    /// The kernel that has a name or part of a name, to be launched as `call` says.
    pub(crate) fn invoke(&self, name: Option<&str>, arch: Arch, call: &Call) -> Result<Invocation> {
        Ok(Invocation::new(
            self,
            self.select(name, arch)?,
            call.clone(),
        ))
    }
}

impl Invocation {
    pub(super) fn new(file: &Compiled, kernel: Arc<Kernel>, call: Call) -> Self {
        Self {
            file: file.clone(),
            kernel,
            call,
            recorded: Vec::new(),
        }
    }

    /// Whether it gives a value to a struct, or to another type that its name does not explain.
    pub(crate) fn gives_an_unknown_type(&self) -> bool {
        let mut keys = self.call.arguments.iter().map(|(key, _)| key);
        keys.any(|key| Slot::has_unknown_type(self.kernel.slots(), key))
    }

    pub fn name(&self) -> &str {
        &self.kernel.signature.demangled
    }

    pub fn digest(&self) -> Option<[u8; 32]> {
        self.file.digest
    }

    pub fn parameter_names(&self) -> Vec<&str> {
        self.call.names()
    }

    /// The same for a recorded dispatch, whose total sizes fill in what the call leaves out.
    ///
    /// # Errors
    /// If the call is of another size, or leaves out a shape that the kernel depends on.
    pub fn for_dispatch(
        mut self,
        grid: Option<u64>,
        workgroup: Option<u32>,
        lds: Option<u32>,
        params: &[(String, String)],
    ) -> Result<Self> {
        let (descriptor, metadata) = (&self.kernel.descriptor, &self.kernel.metadata);
        let has_axes =
            descriptor.workgroup_ids[1..].contains(&true) || descriptor.last_work_item_axis > 0;
        if has_axes && (self.call.grid.is_none() || self.call.workgroup.is_none()) {
            return Err(Error::invalid(
                "it reads ids along y or z, and the trace has only totals: give --grid and --workgroup",
            ));
        }
        let dynamic_lds = lds
            .filter(|bytes| bytes.div_ceil(LDS_GRANULE) > metadata.lds_bytes.div_ceil(LDS_GRANULE));
        if self.fixed_lds().is_some() {
            self.call.lds = None;
        } else if let Some(bytes) = dynamic_lds {
            let dynamic = || (bytes - metadata.lds_bytes).to_string();
            self.call.lds.get_or_insert_with(dynamic);
        }
        let stated = [
            ("grid", &mut self.call.grid),
            ("workgroup", &mut self.call.workgroup),
        ];
        for ((name, stated), total) in stated.into_iter().zip([grid, workgroup.map(u64::from)]) {
            if let Some(total) = total {
                stated.get_or_insert_with(|| total.to_string());
                self.recorded.push((name, total as i64));
            }
        }
        let launch = self.launch(&self.values(params)?)?;
        let size = u64::from(launch.workgroup_size());
        if workgroup.is_some_and(|recorded| u64::from(recorded) != size)
            || grid.is_some_and(|recorded| recorded.div_ceil(size) != launch.workgroup_count())
        {
            let cause = format!(
                "its recorded size is not {} work-items in workgroups of {size}",
                launch.work_items()
            );
            return Err(Error::invalid(cause));
        }
        Ok(self)
    }

    /// The value of each parameter, which may be an expression of those before it.
    pub(crate) fn values(&self, params: &[(String, String)]) -> Result<Names> {
        let of_values = Vec::from_iter(
            params
                .iter()
                .flat_map(|(_, text)| Parser::new(text).names()),
        );
        let (used, sizes) = (self.call.names(), self.call.matrix_sizes(&of_values)?);
        let mut values = Names::of_integers(self.recorded.iter().copied().chain(sizes));
        for (name, text) in params {
            if !used.contains(&name.as_str()) && !of_values.contains(&name.as_str()) {
                let hint = suggest(name, used.iter().copied());
                let cause = format!(
                    "no --arg, --grid or --workgroup uses a parameter `{}`; {hint}",
                    excerpt(name)
                );
                return Err(Error::invalid(cause));
            }
            values.define(name, text)?;
        }
        match used.into_iter().find(|name| !values.has(name)).map(excerpt) {
            Some(name) => Err(Error::invalid(format!(
                "`{name}` is not a number: give it a value with --param {name}=VALUE, or sweep it with --vary"
            ))),
            None => Ok(values),
        }
    }

    /// What is known of it without running it: its outline, its launch and its file.
    pub(crate) fn at_rest(&self, params: &[(String, String)]) -> Result<(Outline, Launch, &Path)> {
        let launch = self.launch(&self.values(params)?)?;
        Ok((Outline::of(&self.kernel), launch, self.file.path()))
    }

    pub fn bind(&self, params: &[(String, String)], arch: Arch) -> Result<Bound> {
        let kernel = &self.kernel;
        if kernel.module.arch != arch {
            let name = Some(kernel.signature.mangled.as_str());
            return self.file.invoke(name, arch, &self.call)?.bind(params, arch);
        }
        let (code, names) = (
            kernel.code(self.file.path(), Slice::Addresses)?,
            self.values(params)?,
        );
        let launch = self.launch(&names)?;
        self.check_bounds(&launch)?;
        let arguments = lay_out(kernel, &launch, &self.call, &names)?;
        let mut assumptions = Assumptions::new(&self.call.assumptions, &self.file.origin, &names)?;
        assumptions.names_lines = self.recorded.is_empty() && self.call.memory.is_none();
        Bound::new(kernel.clone(), code, launch, arguments, assumptions)
    }

    fn launch(&self, names: &Names) -> Result<Launch> {
        let (metadata, arch, call) = (&self.kernel.metadata, self.kernel.module.arch, &self.call);
        let missing = |flag| {
            Error::invalid(format!(
                "a compiled kernel needs a launch: give {flag} X[,Y,Z] in work-items"
            ))
        };
        let grid = call.grid.as_ref().ok_or_else(|| missing("--grid"))?;
        let grid = sizes("--grid", grid, names)?.map(u64::from);
        let fixed = self
            .file
            .fixed
            .as_ref()
            .map(|fixed| [fixed.workgroup, 1, 1]);
        let workgroup = match &call.workgroup {
            Some(text) => {
                let stated = sizes("--workgroup", text, names)?;
                self.check_fixed(
                    "--workgroup",
                    text,
                    fixed.filter(|&own| own != stated).map(|[size, ..]| size),
                )?;
                stated
            }
            None => {
                (fixed.or(metadata.required_workgroup)).ok_or_else(|| missing("--workgroup"))?
            }
        };
        let dynamic_lds = match &call.lds {
            Some(text) => {
                let stated = (names.within(text, 0..=1 << 30))
                    .map_err(|cause| flagged("--lds", text, cause))?
                    as u32;
                self.check_fixed("--lds", text, self.fixed_lds().filter(|&own| own != stated))?;
                stated
            }
            None => self.fixed_lds().unwrap_or(0),
        };
        let mut resources = metadata.resources(arch);
        resources.lds_bytes = resources.lds_bytes.saturating_add(dynamic_lds);
        Launch::new(grid, workgroup, arch.wave_size(), resources)
    }

    fn fixed_lds(&self) -> Option<u32> {
        self.file.fixed.as_ref()?.lds_bytes
    }

    /// Refuses a flag for which Triton has compiled `another` value into the kernel.
    fn check_fixed(&self, flag: &str, text: &str, another: Option<u32>) -> Result<()> {
        self.file.fixed.as_ref().zip(another).map_or(Ok(()), |(fixed, value)| {
            let file = fixed.file.display();
            Err(flagged(flag, text, format!("Triton has compiled the kernel for {value}, as {file} says; leave the flag out")))
        })
    }

    /// Refuses what the runtime would.
    fn check_bounds(&self, launch: &Launch) -> Result<()> {
        let metadata = &self.kernel.metadata;
        let size = launch.workgroup_size();
        let largest = metadata.largest_workgroup.unwrap_or(1024).min(1024);
        let too_long = |axis: usize| {
            launch.workgroups[axis] * u64::from(launch.workgroup[axis]) > u32::MAX.into()
        };
        Err(Error::CannotLaunch(match metadata.required_workgroup {
            Some(required @ [x, y, z]) if required != launch.workgroup => {
                format!("it is compiled for workgroups of exactly {x},{y},{z}")
            }
            _ if size > largest => {
                format!("it is compiled for workgroups of at most {largest} work-items, not {size}")
            }
            _ if (0..3).any(too_long) => {
                "whole workgroups take the grid to 2^32 work-items along an axis".into()
            }
            _ => return Ok(()),
        }))
    }
}

fn flagged(flag: &str, text: &str, cause: impl Display) -> Error {
    Error::invalid(format!("{flag} {}: {cause}", excerpt(text)))
}

fn sizes(flag: &str, text: &str, names: &Names) -> Result<[u32; 3]> {
    let mut sizes = [1; 3];
    for (axis, part) in split(text).enumerate() {
        let size = sizes
            .get_mut(axis)
            .ok_or_else(|| flagged(flag, text, "there are at most three axes"))?;
        *size = names
            .within(part, 1..=u32::MAX.into())
            .map_err(|cause| flagged(flag, text, cause))? as u32;
    }
    Ok(sizes)
}
