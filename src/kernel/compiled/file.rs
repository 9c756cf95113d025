//! A file of compiled kernels, and finding a kernel in it.

use super::arguments::Slot;
use super::code::{Code, Slice};
use super::read::{self, Descriptor, Fixed, Image, Metadata, Module};
use super::signature::{self, Signature};
use crate::{Arch, Error, Result};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A file of compiled kernels: assembly, a code object, or a program or library that holds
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
pub struct Compiled {
    path: Arc<Path>,
    pub(super) kernels: Arc<[Arc<Kernel>]>,
    /// Of assembly that was compiled here. Variants of a source often come out the same.
    pub(super) digest: Option<[u8; 32]>,
    /// The file that the user has given: this one, or its source.
    pub(super) origin: Arc<Path>,
    /// The launch that Triton has compiled it for.
    pub(super) fixed: Option<Arc<Fixed>>,
}

#[derive(Debug)]
pub(super) struct Kernel {
    pub module: Arc<Module>,
    pub signature: Signature,
    pub metadata: Metadata,
    pub descriptor: Descriptor,
    image: OnceLock<Result<Arc<Image>>>,
    code: [OnceLock<Result<Arc<Code>>>; 3],
    slots: OnceLock<Vec<Slot>>,
}

impl Kernel {
    pub fn slots(&self) -> &[Slot] {
        self.slots
            .get_or_init(|| Slot::all(&self.metadata, &self.signature, &self.module))
    }

    /// Decoded when it is first asked for. `file` is for messages.
    pub fn code(&self, file: &Path, slice: Slice) -> Result<Arc<Code>> {
        let decode = || {
            let image = (self.image).get_or_init(|| self.module.image(file, self.descriptor.entry));
            let (name, module) = (&self.metadata.name, (&*self.module, image.clone()?));
            Code::new(file, module, name, &self.descriptor, slice)
        };
        self.code[slice as usize]
            .get_or_init(|| decode().map(Arc::new))
            .clone()
    }
}

impl Compiled {
    /// Reads a file. A code object's instructions are read later, with `llvm-objdump`.
    ///
    /// # Errors
    /// If the file cannot be read, is truncated, or has no kernel for a known target.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut file = Self::new(path.as_ref(), read::read(path.as_ref())?);
        if let [only] = &file.kernels[..] {
            file.fixed = Fixed::of(path.as_ref(), &only.metadata, only.module.arch)?.map(Arc::new);
        }
        Ok(file)
    }

    /// Parses assembly. `file` is for messages.
    ///
    /// # Errors
    /// If the text is truncated, or has no kernel for a known target.
    pub fn parse(file: impl AsRef<Path>, assembly: &str) -> Result<Self> {
        let file = file.as_ref();
        Ok(Self::new(file, read::parse(file, assembly)?))
    }

    /// The same for assembly that was compiled here, whose warnings name lines of the source.
    pub(crate) fn of_source(source: &Path, assembly: &str) -> Result<Self> {
        let file = std::path::PathBuf::from(format!("{} (assembly)", source.display()));
        let mut modules = read::parse(&file, assembly)?;
        (modules.iter_mut()).for_each(|module| module.name_source_lines(source));
        // Clang makes this symbol's name from its flags.
        let parts = assembly.split("__hip_cuid_");
        let lasting = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit()));
        Ok(Self {
            digest: Some(
                lasting
                    .fold(Sha256::new(), Sha256::chain_update)
                    .finalize()
                    .into(),
            ),
            origin: source.into(),
            ..Self::new(&file, modules)
        })
    }

    /// Reads a code object that a program has loaded so many bytes after its first.
    pub(crate) fn load_at(path: &Path, offset: u64) -> Result<Self> {
        let mut modules = read::read(path)?;
        (modules.iter_mut()).for_each(|module| module.load_offset = offset);
        Ok(Self::new(path, modules))
    }

    fn new(path: &Path, modules: Vec<Module>) -> Self {
        Self::of_modules(path, modules.into_iter().map(Arc::new))
    }

    pub(super) fn of_modules(path: &Path, modules: impl IntoIterator<Item = Arc<Module>>) -> Self {
        // A library holds a template's kernel once for each file that uses it, and for each mode.
        let mut seen = FxHashSet::default();
        let mut kernels = Vec::new();
        for module in modules {
            for (metadata, descriptor) in &module.kernels {
                if seen.insert((module.arch, metadata.name.clone())) {
                    kernels.push(Arc::new(Kernel {
                        module: module.clone(),
                        signature: Signature::new(&metadata.name),
                        metadata: metadata.clone(),
                        descriptor: *descriptor,
                        image: OnceLock::new(),
                        code: Default::default(),
                        slots: OnceLock::new(),
                    }));
                }
            }
        }
        Self {
            path: path.into(),
            kernels: kernels.into(),
            digest: None,
            origin: path.into(),
            fixed: None,
        }
    }

    /// The file as it was named.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What its kernels are compiled for.
    pub fn architectures(&self) -> Vec<Arch> {
        let present = |arch: &Arch| {
            self.kernels
                .iter()
                .any(|kernel| kernel.module.arch == *arch)
        };
        Arch::ALL.into_iter().filter(present).collect()
    }

    /// The demangled name of each kernel, in the order of the file.
    pub fn kernel_names(&self) -> Vec<&str> {
        let signatures = self.kernels.iter().map(|kernel| &kernel.signature);
        let names: IndexSet<&str> = signatures.map(|one| one.demangled.as_str()).collect();
        Vec::from_iter(names)
    }

    /// The kernel that has a name or part of a name.
    pub(super) fn select(&self, name: Option<&str>, arch: Arch) -> Result<Arc<Kernel>> {
        let (kernels, signatures) = self.kernels_for(arch)?;
        let chosen = signature::select(&signatures, name)
            .map_err(|cause| Error::in_file(self.path(), cause))?;
        Ok(kernels[chosen].clone())
    }

    /// The mangled names of the kernels that a profiler's name could stand for.
    pub(crate) fn kernels_named(&self, recorded: &str, arch: Arch) -> Result<Vec<&str>> {
        let (_, signatures) = self.kernels_for(arch)?;
        let mut found = signature::best_fits(&signatures, recorded);
        if found.is_empty() {
            found = signature::best_fits(&signatures, Signature::new(recorded).name());
        }
        let mangled = |index: usize| signatures[index].mangled.as_str();
        Ok(found.into_iter().map(mangled).collect())
    }

    /// The mangled names of the kernels for an architecture.
    pub(crate) fn symbols(&self, arch: Arch) -> Result<Vec<&str>> {
        let (_, signatures) = self.kernels_for(arch)?;
        Ok(signatures.iter().map(|one| one.mangled.as_str()).collect())
    }

    /// The kernels for an architecture, and their signatures.
    fn kernels_for(&self, arch: Arch) -> Result<(Vec<&Arc<Kernel>>, Vec<&Signature>)> {
        let kernels = self.kernels.iter().filter(|one| one.module.arch == arch);
        let found: (Vec<_>, Vec<_>) = kernels.map(|one| (one, &one.signature)).unzip();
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
}
