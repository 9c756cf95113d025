//! What a file says of its kernels, without a launch.

use super::Compiled;
use super::arguments::Slot;
use serde::Serialize;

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
}

impl Compiled {
    /// Those of the kernels whose name, mangled or not, holds a text.
    pub(crate) fn outlines(&self, part: &str) -> Vec<Outline> {
        let named = (self.kernels.iter()).filter(|kernel| kernel.signature.holds(part));
        let outlines = named.map(|kernel| {
            let (metadata, arch) = (&kernel.metadata, kernel.module.arch);
            let resources = metadata.resources(arch);
            Outline {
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
            }
        });
        outlines.collect()
    }
}
