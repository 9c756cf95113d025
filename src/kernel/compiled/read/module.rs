//! The output of one compilation, and which architectures are supported.

use super::debug::Dwarf;
use super::image::Image;
use super::metadata::{Descriptor, Metadata};
use crate::kernel::compiled::layout::Region;
use crate::{Arch, Error, Result};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A module, or else the name of its architecture, which is not supported.
pub type Found = std::result::Result<Module, String>;

/// What one compilation made for one architecture.
#[derive(Debug)]
pub struct Module {
    pub arch: Arch,
    pub kernels: Vec<(Metadata, Descriptor)>,
    pub dwarf: Dwarf,
    /// How far after a program's first code object it is loaded.
    pub load_offset: u64,
    /// A code object, which is disassembled when its code is first asked for.
    pub(super) object: Vec<u8>,
    pub(super) image: OnceLock<Result<Arc<Image>>>,
}

impl Module {
    /// Where it is loaded.
    pub fn base(&self) -> u64 {
        Region::IMAGE.base() + self.load_offset
    }
}

/// The architecture of a target such as `amdgcn-amd-amdhsa--gfx90a:xnack-`, or else its name.
pub fn architecture(target: &str) -> std::result::Result<Arch, String> {
    let name = target.find("gfx").map_or(target, |start| &target[start..]);
    let name = name.split([':', '+']).next().unwrap_or_default();
    Arch::of_target(name).ok_or_else(|| name.to_owned())
}

/// Keeps the modules of known architectures, or says what the file holds instead.
pub fn supported(file: &Path, found: Vec<Found>) -> Result<Vec<Module>> {
    let others = found.iter().filter_map(|module| module.as_ref().err());
    let others: BTreeSet<String> = others.cloned().collect();
    let modules: Vec<Module> = found.into_iter().flatten().collect();
    if modules.iter().any(|module| !module.kernels.is_empty()) {
        return Ok(modules);
    }
    let cause = match modules.is_empty() {
        true => format!(
            "compiled for {}; compile it with --offload-arch=gfx908, gfx90a, gfx942 or gfx950",
            Vec::from_iter(others).join(" and ")
        ),
        false => "holds no kernels; a template needs to be instantiated".to_owned(),
    };
    Err(Error::in_file(file, cause))
}
