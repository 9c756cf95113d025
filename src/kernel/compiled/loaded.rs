//! Code that a running program has loaded, and its kernels as that program calls them: with bytes for arguments.

use super::allocation::Snapshot;
use super::arguments::Slot;
use super::file::Kernel;
use super::layout::Region;
use super::read::{Module, Segments};
use super::{Call, Compiled, Invocation};
use crate::{Arch, Resources, Result};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// The addresses at which a program's allocations lie.
pub const HEAP: Range<u64> = Region::HEAP.addresses();

/// One code object, at an address of its own.
#[derive(Debug, Clone)]
pub struct Loaded {
    file: Compiled,
    module: Arc<Module>,
}

impl Loaded {
    /// The code for a target in a code object or a bundle, so many bytes after where the first is loaded.
    pub fn new(file: &Path, image: &[u8], arch: Arch, offset: u64) -> Result<Self> {
        let mut module = Module::for_target(file, image, arch)?;
        module.load_offset = offset;
        let module = Arc::new(module);
        Ok(Self {
            file: Compiled::of_modules(file, [module.clone()]),
            module,
        })
    }

    pub fn address(&self) -> u64 {
        self.module.base()
    }

    pub fn offset(&self) -> u64 {
        self.module.load_offset
    }

    /// The code object as a file.
    pub fn object(&self) -> &[u8] {
        self.module.object()
    }

    pub fn segments(&self) -> Result<Segments> {
        self.module.segments(self.file.path())
    }

    /// The kernel of a mangled name.
    pub fn function(&self, name: &str) -> Option<Function> {
        let mut kernels = self.file.kernels.iter();
        Some(Function {
            kernel: kernels.find(|own| own.metadata.name == name)?.clone(),
            code: self.clone(),
        })
    }
}

/// The sizes of a launch, as HIP takes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Geometry {
    pub workgroups: [u32; 3],
    pub workgroup: [u32; 3],
    pub dynamic_lds: u32,
}

impl Geometry {
    /// The work-items along each axis.
    pub fn grid(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| u64::from(self.workgroups[axis]) * u64::from(self.workgroup[axis]))
    }
}

#[derive(Debug, Clone)]
pub struct Function {
    code: Loaded,
    kernel: Arc<Kernel>,
}

impl Function {
    pub fn code(&self) -> &Loaded {
        &self.code
    }

    /// The file that messages name.
    pub fn file(&self) -> &Path {
        self.code.file.path()
    }

    /// What tells it from every other function while it lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.kernel).addr()
    }

    pub fn mangled_name(&self) -> &str {
        &self.kernel.metadata.name
    }

    pub fn name(&self) -> &str {
        &self.kernel.signature.demangled
    }

    pub fn resources(&self) -> Resources {
        self.kernel.metadata.resources(self.kernel.module.arch)
    }

    /// Of a work-item.
    pub fn scratch_bytes(&self) -> u32 {
        self.kernel.metadata.scratch_bytes
    }

    pub fn largest_workgroup(&self) -> u32 {
        (self.kernel.metadata.largest_workgroup).map_or(1024, |own| own.min(1024))
    }

    /// Where each argument that the program passes lies among their bytes.
    pub fn arguments(&self) -> impl Iterator<Item = Range<usize>> {
        self.kernel.slots().iter().map(|slot| slot.layout.bytes())
    }

    /// Each of some arguments, as a launch file has it.
    pub fn spelt(&self, arguments: &[u8]) -> impl Iterator<Item = String> {
        let spell = |slot: &Slot| slot.spell(&arguments[slot.layout.bytes()]);
        self.kernel.slots().iter().map(spell)
    }

    /// A launch of which only the sizes are known.
    pub fn sized(&self, geometry: Geometry) -> Invocation {
        Invocation::new(&self.code.file, self.kernel.clone(), call(geometry))
    }

    /// A launch on some memory, in which a wave may take so many instructions to count its loops.
    pub fn invoke(
        &self,
        (geometry, arguments): (Geometry, &[u8]),
        memory: Snapshot,
        budget: Option<u64>,
    ) -> Invocation {
        let call = call(geometry).on(Arc::new(memory));
        let call = (budget.into_iter()).fold(call, |call, budget| call.assume("budget", budget));
        let spelt = self.spelt(arguments).enumerate();
        let call = spelt.fold(call, |call, (position, text)| call.arg(position, text));
        Invocation::new(&self.code.file, self.kernel.clone(), call)
    }
}

fn call(geometry: Geometry) -> Call {
    Call::new(geometry.grid(), geometry.workgroup.map(u64::from)).lds(geometry.dynamic_lds)
}
