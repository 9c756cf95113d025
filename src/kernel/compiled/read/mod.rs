//! Reads assembly and code objects into one form: kernels, lines of code and constant data.

mod assembly;
mod debug;
mod image;
mod metadata;
mod module;
mod object;
mod variables;

pub use assembly::parse;
pub use debug::Field;
pub use image::{Image, Line};
pub use metadata::{Argument, Descriptor, Metadata};
pub use module::Module;

use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

const MAX_ASSEMBLY_BYTES: u64 = 256 << 20;
const SOURCE_EXTENSIONS: [&str; 5] = ["hip", "cpp", "cu", "cc", "cxx"];

impl Module {
    /// For assembly that the user has not seen: see [`Image::name_source_lines`].
    pub fn name_source_lines(&mut self) {
        let image = self.image.get_mut().and_then(|image| image.as_mut().ok());
        if let Some(image) = image.and_then(Arc::get_mut) {
            image.name_source_lines();
        }
    }

    pub fn image(&self, file: &Path) -> Result<Arc<Image>> {
        let disassemble = || object::disassemble(file, &self.object).map(Arc::new);
        self.image.get_or_init(disassemble).clone()
    }
}

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    // A pipe cannot be read twice, and a file that cannot be read is reported by its reader.
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
    }
    head
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file is meant as HIP source, by its extension.
pub fn is_source(path: &Path) -> bool {
    has_extension(path, &SOURCE_EXTENSIONS)
}

/// Whether a file is meant as a compiled kernel, by its extension or its first bytes.
pub fn is_compiled(path: &Path) -> bool {
    let head = head(path);
    has_extension(path, &["s", "asm", "co", "hsaco"])
        || object::is_binary(&head)
        || memchr::memmem::find(&head, b".amdgcn_target").is_some()
}

pub fn read(path: &Path) -> Result<Vec<Module>> {
    if is_source(path) {
        let cause = "is source code: compile it with `hipcc --offload-arch=gfx90a --cuda-device-only -O3 -S`, \
                     and give the assembly";
        return Err(Error::in_file(path, cause));
    }
    crate::files::check_input(path)?;
    match object::is_binary(&head(path)) {
        true => object::read(path),
        false => parse(path, &crate::files::read_text(path, MAX_ASSEMBLY_BYTES)?),
    }
}
