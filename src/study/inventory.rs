//! What a compiled file or a source holds: its kernels, their resources and their arguments.

use crate::input::Options;
use crate::kernel::Compiled;
use crate::kernel::compiled::{Outline, is_compiled, is_source};
use crate::{Arch, Error, Result};
use std::path::Path;

/// The kernels of a file, to be [printed](crate::report::Printable).
#[derive(Debug, Clone)]
pub struct Inventory {
    pub(crate) name: String,
    pub(crate) kernels: Vec<Outline>,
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
        let name = path.display().to_string();
        Ok(Some(Self { name, kernels }))
    }
}
