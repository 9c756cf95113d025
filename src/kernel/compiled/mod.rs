//! Compiled kernels: AMDGPU assembly and code objects, executed far enough to give wave streams.
//!
//! A file is read into lines and metadata (`read`). One kernel's lines are decoded (`isa`) and
//! prepared (`code`), bound to a launch and arguments (`call`, `invocation`, `program`), and then
//! run a wave at a time (`wave`). What depends on data is assumed, and said (`assume`).

mod arguments;
mod assume;
mod call;
mod code;
mod invocation;
mod isa;
mod layout;
mod program;
mod read;
mod signature;
#[cfg(test)]
mod tests;
mod wave;

pub use call::Call;
pub(crate) use invocation::Invocation;
pub(crate) use program::Bound;
pub(crate) use read::is_compiled;

use crate::{Arch, Error, Result};
use code::Code;
use read::{Descriptor, Metadata, Module};
use rustc_hash::FxHashSet;
use signature::Signature;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A file of compiled kernels: assembly, a code object, or a program or library that bundles
/// some. Cheap to clone.
///
/// ```
/// use wavecast::kernel::Compiled;
///
/// let file = Compiled::load("examples/hip/transpose.s")?;
/// assert_eq!(file.architectures(), [wavecast::Arch::Gfx90a]);
/// assert!(file.kernel_names().contains(&"transpose_naive(float const*, float*, int)"));
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Compiled(Arc<File>);

#[derive(Debug)]
struct File {
    path: PathBuf,
    modules: Vec<Module>,
    kernels: Vec<Kernel>,
}

#[derive(Debug)]
struct Kernel {
    module: usize,
    arch: Arch,
    signature: Signature,
    metadata: Metadata,
    descriptor: Descriptor,
    code: OnceLock<Result<Arc<Code>>>,
}

impl Compiled {
    /// Reads a file. A code object's instructions are read later, with `llvm-objdump`.
    ///
    /// # Errors
    /// If the file cannot be read, is truncated, or has no kernel for gfx908, gfx90a or gfx942.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(path.as_ref(), read::read(path.as_ref())?))
    }

    /// Parses assembly. `file` is for messages.
    ///
    /// # Errors
    /// If the text is truncated, or has no kernel for gfx908, gfx90a or gfx942.
    pub fn parse(file: impl AsRef<Path>, assembly: &str) -> Result<Self> {
        Ok(Self::new(
            file.as_ref(),
            read::parse(file.as_ref(), assembly)?,
        ))
    }

    fn new(path: &Path, modules: Vec<Module>) -> Self {
        // A library holds a template's kernel once for each file that uses it, and for each mode.
        let mut seen = FxHashSet::default();
        let mut kernels = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            let fresh = module
                .kernels
                .iter()
                .filter(|(metadata, _)| seen.insert((module.arch, metadata.name.clone())));
            kernels.extend(fresh.map(|(metadata, descriptor)| Kernel {
                module: index,
                arch: module.arch,
                signature: Signature::new(&metadata.name),
                metadata: metadata.clone(),
                descriptor: *descriptor,
                code: OnceLock::new(),
            }));
        }
        Self(Arc::new(File {
            path: path.to_owned(),
            modules,
            kernels,
        }))
    }

    /// The file as it was named.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What its kernels are compiled for.
    pub fn architectures(&self) -> Vec<Arch> {
        let present = |arch: &Arch| self.0.kernels.iter().any(|kernel| kernel.arch == *arch);
        Arch::ALL.into_iter().filter(present).collect()
    }

    /// The demangled name of each kernel, in the order of the file.
    pub fn kernel_names(&self) -> Vec<&str> {
        let names = self
            .0
            .kernels
            .iter()
            .map(|kernel| kernel.signature.demangled.as_str());
        names
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// The kernel that has a name or part of a name, to be launched as `call` says.
    pub(crate) fn invoke(&self, name: Option<&str>, arch: Arch, call: &Call) -> Result<Invocation> {
        let (places, signatures) = self.kernels_for(arch)?;
        let chosen = signature::select(&signatures, name)
            .map_err(|cause| Error::in_file(self.path(), cause))?;
        Ok(Invocation::new(self.clone(), places[chosen], call.clone()))
    }

    /// The mangled names of the kernels that a profiler's name could stand for.
    pub(crate) fn namesakes(&self, recorded: &str, arch: Arch) -> Result<Vec<&str>> {
        let (_, signatures) = self.kernels_for(arch)?;
        let mut found = signature::best_fits(&signatures, recorded);
        if found.is_empty() {
            found = signature::best_fits(&signatures, Signature::new(recorded).name());
        }
        Ok(found
            .into_iter()
            .map(|index| signatures[index].mangled.as_str())
            .collect())
    }

    /// The places and signatures of the kernels for an architecture.
    fn kernels_for(&self, arch: Arch) -> Result<(Vec<usize>, Vec<&Signature>)> {
        let kernels = self
            .0
            .kernels
            .iter()
            .enumerate()
            .filter(|(_, kernel)| kernel.arch == arch);
        let found: (Vec<_>, Vec<_>) = kernels
            .map(|(place, kernel)| (place, &kernel.signature))
            .unzip();
        if found.0.is_empty() {
            let held: Vec<&str> = self.architectures().into_iter().map(Arch::name).collect();
            let remedy = match arch.traits().is_nvidia {
                true => String::new(),
                false => format!(", or compile with --offload-arch={arch}"),
            };
            let cause = format!(
                "compiled for {}, but the device is {arch}: choose another device{remedy}",
                held.join(" and ")
            );
            return Err(Error::in_file(self.path(), cause));
        }
        Ok(found)
    }

    fn code(&self, kernel: &Kernel) -> Result<Arc<Code>> {
        let prepare = || {
            let module = &self.0.modules[kernel.module];
            let names = module
                .kernels
                .iter()
                .map(|(metadata, _)| metadata.name.as_str());
            let entry = (kernel.metadata.name.as_str(), &kernel.descriptor);
            Code::new(
                self.path(),
                module.image(self.path())?,
                kernel.arch,
                entry,
                names,
            )
            .map(Arc::new)
        };
        kernel.code.get_or_init(prepare).clone()
    }
}
