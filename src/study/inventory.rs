//! What a compiled file or a source holds: its kernels with their resources, occupancy, instructions
//! and arguments. None of it needs a kernel to be executed.

use crate::device::Device;
use crate::hardware::Occupancy;
use crate::input::{Job, Kernel, Options};
use crate::kernel::Compiled;
use crate::kernel::compiled::{Outline, is_compiled, is_source};
use crate::{Arch, Error, Result};
use indexmap::IndexMap;
use serde::Serialize;
use std::path::Path;

/// The most kernels that are shown in full. A library's take long to disassemble.
pub(crate) const MOST_IN_FULL: usize = 12;

/// The kernels of a file, to be [printed](crate::report::Printable).
#[derive(Debug, Clone)]
pub struct Inventory {
    pub(crate) name: String,
    pub(crate) kernels: Vec<Entry>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub outline: Outline,
    /// In its largest workgroups, without dynamic LDS.
    pub occupancy: Option<Occupancy>,
    pub instructions: Option<IndexMap<&'static str, u32>>,
}

impl Inventory {
    /// `None` if the file is neither compiled nor source. Source is compiled with debug information,
    /// for the options' device or else for gfx90a.
    ///
    /// # Errors
    /// If it is malformed or does not compile, or has no kernel that the options name.
    pub fn open(file: impl AsRef<Path>, options: &Options) -> Result<Option<Self>> {
        let (path, arch) = (
            file.as_ref(),
            options.device.as_ref().map(|device| device.arch()),
        );
        let compiled = match is_source(path) {
            true => {
                (options.clone().compiler_flag("-g")).compile(path, arch.unwrap_or(Arch::Gfx90a))?
            }
            false => {
                options.refuse_build(path)?;
                match is_compiled(path) {
                    true => Compiled::load(path)?,
                    false => return Ok(None),
                }
            }
        };
        let part = options.kernel.as_deref().unwrap_or_default();
        let mut kernels = compiled.outlines(part);
        if let Some(arch) = arch {
            compiled.symbols(arch)?;
            kernels.retain(|kernel| kernel.arch == arch.name());
        }
        if kernels.is_empty() {
            return Err(Error::in_file(
                path,
                format!("no kernel's name holds `{part}`"),
            ));
        }
        let (is_few, mut warnings) = (kernels.len() <= MOST_IN_FULL, Vec::new());
        let entry = |outline: Outline| {
            let instructions = is_few.then(|| outline.instructions(path)).transpose();
            if let Err(fault) = &instructions {
                warnings = vec![format!("{fault}; so its instructions are not counted")];
            }
            Entry {
                occupancy: occupancy(&outline, options.device.as_ref()),
                instructions: instructions.ok().flatten(),
                outline,
            }
        };
        Ok(Some(Self {
            name: path.display().to_string(),
            kernels: kernels.into_iter().map(entry).collect(),
            warnings,
        }))
    }
}

/// The shipped devices of one architecture have the same compute units.
fn occupancy(kernel: &Outline, chosen: Option<&Device>) -> Option<Occupancy> {
    let mut devices = chosen.into_iter().chain(Device::all_shipped());
    let device = devices.find(|device| device.arch() == kernel.target())?;
    let required =
        (kernel.required_workgroup).map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
    let workgroup = required.or(kernel.largest_workgroup)?;
    Some(Occupancy::of(device, workgroup, kernel.resources()))
}

/// As in `4 valu, 2 memory`.
pub(crate) fn mix(instructions: &IndexMap<&str, u32>) -> String {
    let present = instructions.iter().filter(|(_, count)| **count > 0);
    let parts = present.map(|(kind, count)| format!("{count} {}", kind.replace('_', " ")));
    Vec::from_iter(parts).join(", ")
}

/// A fault in executing a compiled kernel, with what is known of the kernel all the same.
pub(super) fn with_what_is_known(mut fault: Error, job: &Job) -> Error {
    if let Error::File { cause, .. } = &mut fault
        && let Some((outline, launch, file)) = job.kernel.as_ref().and_then(Kernel::at_rest)
        && let Ok(instructions) = outline.instructions(file)
    {
        let (held, fit) = (
            launch.resources,
            Occupancy::of_launch(&job.device.structure(), &launch),
        );
        *cause += &format!(
            "\nIt holds {} VGPRs, {} AGPRs, {} SGPRs and {} bytes of LDS, for an occupancy of {} waves \
             per CU. Its instructions: {}",
            held.vgprs,
            held.agprs,
            held.sgprs,
            held.lds_bytes,
            fit.waves_per_cu,
            mix(&instructions)
        );
    }
    fault
}
