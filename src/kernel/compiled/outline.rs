//! What a file says of its kernels, without running them.

use super::Compiled;
use super::arguments::Slot;
use super::file::Kernel;
use super::isa::{Addressing, Issue, Step};
use crate::work::Class;
use crate::{Arch, Resources};
use indexmap::IndexMap;
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

/// The kinds of instruction that [`Outline::instructions`] counts.
const KINDS: [&str; 8] = [
    "valu",
    "matrix",
    "scalar",
    "scalar_memory",
    "branch",
    "memory",
    "lds",
    "unknown",
];

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Outline {
    pub kernel: String,
    pub symbol: String,
    pub arch: &'static str,
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
    pub lds_bytes: u32,
    /// For each work-item.
    pub scratch_bytes: u32,
    pub largest_workgroup: Option<u32>,
    pub required_workgroup: Option<[u32; 3]>,
    pub arguments: Vec<Slot>,
    #[serde(skip)]
    whole: Arc<Kernel>,
}

impl Compiled {
    /// Those of the kernels whose name, mangled or not, holds a text.
    pub(crate) fn outlines(&self, part: &str) -> Vec<Outline> {
        let named = (self.kernels.iter()).filter(|kernel| kernel.signature.holds(part));
        named.map(Outline::of).collect()
    }
}

impl Outline {
    pub(super) fn of(kernel: &Arc<Kernel>) -> Self {
        let (metadata, arch) = (&kernel.metadata, kernel.module.arch);
        let resources = metadata.resources(arch);
        Self {
            kernel: kernel.signature.demangled.clone(),
            symbol: metadata.name.clone(),
            arch: arch.name(),
            vgprs: resources.vgprs,
            agprs: resources.agprs,
            sgprs: resources.sgprs,
            lds_bytes: resources.lds_bytes,
            scratch_bytes: metadata.scratch_bytes,
            largest_workgroup: metadata.largest_workgroup,
            required_workgroup: metadata.required_workgroup,
            arguments: kernel.slots().to_vec(),
            whole: kernel.clone(),
        }
    }

    pub fn target(&self) -> Arch {
        self.whole.module.arch
    }

    pub fn resources(&self) -> Resources {
        self.whole.metadata.resources(self.target())
    }

    /// How many instructions of each kind its code has, however often they run. Waits, barriers and
    /// padding are left out.
    pub fn instructions(&self, file: &Path) -> crate::Result<IndexMap<&'static str, u32>> {
        let entry = self.whole.descriptor.entry;
        let image = self.whole.module.image(file, entry)?;
        let lines = (image.line_at(entry)).map_or(0..0, |start| image.function_around(start));
        let mut counts = IndexMap::from(KINDS.map(|kind| (kind, 0)));
        for line in &image.lines[lines] {
            let kind = match image.decode(line, self.target()) {
                Err(_) => "unknown",
                Ok((Issue::Matrix { .. }, _)) => "matrix",
                Ok((Issue::Memory, steps)) if steps.iter().any(is_in_lds) => "lds",
                Ok((Issue::Memory, _)) => "memory",
                Ok((Issue::Class(Class::Scalar), _)) => "scalar",
                Ok((Issue::Class(Class::ScalarLoad), _)) => "scalar_memory",
                Ok((Issue::Class(Class::Branch), _)) => "branch",
                Ok((issue, _)) if issue.is_vector() => "valu",
                Ok(_) => continue,
            };
            counts[kind] += 1;
        }
        Ok(counts)
    }
}

fn is_in_lds(step: &Step) -> bool {
    matches!(step, Step::Memory(memory)
        if matches!(memory.addressing, Addressing::Lds | Addressing::Shuffle))
}
