//! Reads assembly and code objects into one form: kernels, lines of code and constant data.

mod assembler;
mod assembly;
mod bundle;
mod comments;
mod debug;
mod disassembly;
mod image;
mod llvm;
mod loader;
mod metadata;
mod module;
mod object;
mod sections;
mod triton;
mod variables;

pub use bundle::extent;
pub use debug::{Field, MAX_FIELDS};
pub use image::{Image, Line};
pub use loader::Segments;
pub use metadata::{Argument, Descriptor, Metadata};
pub use module::Module;
pub use triton::Fixed;

use crate::files::has_extension;
use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

const MAX_ASSEMBLY_BYTES: u64 = 256 << 20;
const SOURCE_EXTENSIONS: [&str; 5] = ["hip", "cpp", "cu", "cc", "cxx"];
/// How LLVM's bitcode starts, bare and wrapped.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

impl Module {
    /// For assembly that the user has not seen: see [`Image::name_source_lines`].
    pub fn name_source_lines(&mut self, source: &Path) {
        let image = self.image.get_mut().and_then(|image| image.as_mut().ok());
        if let Some(image) = image.and_then(Arc::get_mut) {
            image.name_source_lines(source);
        }
    }

    fn decodes(&self) -> bool {
        let mut images = self.image.get().into_iter().flatten();
        images.all(|image| (image.lines.iter()).all(|line| image.decode(line, self.arch).is_ok()))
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

/// Whether a file is meant as HIP source, by its extension.
pub fn is_source(path: &Path) -> bool {
    has_extension(path, &SOURCE_EXTENSIONS)
}

/// Whether a file is meant as a compiled kernel, by its extension or its first bytes.
pub fn is_compiled(path: &Path) -> bool {
    let head = head(path);
    has_extension(path, &["s", "asm", "amdgcn", "co", "hsaco"])
        || bundle::is_binary(&head)
        || is_intermediate(&head)
        || memchr::memmem::find(&head, b".amdgcn_target").is_some()
}

/// Whether a file starts as LLVM's bitcode does, or its text form.
fn is_intermediate(head: &[u8]) -> bool {
    BITCODE_MAGICS.iter().any(|magic| head.starts_with(magic))
        || memchr::memmem::find(head, b"\ntarget triple = ").is_some()
}

/// Reads assembly as it stands if it can, and else through the assembler.
pub fn parse(file: &Path, text: &str) -> Result<Vec<Module>> {
    let plain = assembly::parse(file, text);
    // The assembler can make no more of a compiler's own output, or of a file that is cut short.
    let is_final = !plain.is_unexpanded
        && (text.contains("\t.ident\t") || !text.contains(".end_amdgpu_metadata"));
    if is_final {
        return plain.modules;
    }
    let decodes = (plain.modules.as_ref()).is_ok_and(|all| all.iter().all(Module::decodes));
    if decodes && !plain.counts_bytes {
        return plain.modules;
    }
    match assembler::assemble(file, text) {
        Err(_) if decodes || !plain.is_unexpanded => plain.modules,
        assembled => assembled,
    }
}

pub fn read(path: &Path) -> Result<Vec<Module>> {
    if is_source(path) {
        let cause = "is source code: compile it with `hipcc --offload-arch=gfx90a --cuda-device-only -O3 -S`, \
                     and give the assembly";
        return Err(Error::in_file(path, cause));
    }
    crate::files::check_input(path)?;
    let head = head(path);
    if is_intermediate(&head) {
        let cause = "is LLVM IR or bitcode, which has no machine instructions yet: get its assembly with \
                     `clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O3 -S FILE`, or compile \
                     the source with -S and without -emit-llvm";
        return Err(Error::in_file(path, cause));
    }
    match bundle::is_binary(&head) {
        true => object::read(path),
        false => parse(path, &crate::files::read_text(path, MAX_ASSEMBLY_BYTES)?),
    }
}
