//! The code that a process has registered or loaded, with its kernels and variables.
//!
//! A registered binary is read only when something in it is used, so a library's code costs nothing until then.

use super::memory::{Held, Kind, Memory};
use super::process::Process;
use super::status::{Answer, Failure, Status};
use crate::Arch;
use crate::kernel::compiled::{Allocation, Contents, Function, Loaded, around, extent};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Enough for the header of any bundle.
const HEAD_BYTES: u64 = 1 << 16;
const MAX_IMAGE_BYTES: u64 = 2 << 30;
/// Code objects are loaded at multiples of this, up to a limit.
const SPACING: u64 = 1 << 20;
const MAX_LOAD_OFFSET: u64 = 1 << 36;

/// What a program's constructors tell the runtime. A binary's handle is its address.
#[derive(Default, Clone)]
pub(super) struct Registry {
    /// By its address on the host, the binary and the name of each kernel and variable.
    pub symbols: FxHashMap<u64, (u64, String)>,
    /// Each managed variable's binary and name, and where its memory is.
    pub managed: Vec<(u64, String, u64)>,
}

struct Module {
    code: Loaded,
    variables: FxHashMap<String, Range<u64>>,
    room: Held,
}

#[derive(Default)]
pub(super) struct Modules {
    /// A fork starts with a copy.
    pub registry: Arc<Mutex<Registry>>,
    loaded: FxHashMap<u64, Module>,
    /// By an address on the host or a handle, each with its module's handle.
    functions: FxHashMap<u64, (u64, Function)>,
    next_offset: u64,
}

/// What loading needs.
pub(super) struct Loader<'a> {
    pub process: &'a Process,
    pub memory: &'a mut Memory,
    pub arch: Arch,
}

impl Loader<'_> {
    /// The code object or bundle at an address, and the file that it comes from.
    pub fn image_at(&self, address: u64) -> Answer<(PathBuf, Vec<u8>)> {
        let bytes = extent(&self.process.read_up_to(address, HEAD_BYTES)?);
        let bytes = bytes
            .filter(|&own| own <= MAX_IMAGE_BYTES)
            .ok_or(Status::InvalidImage)?;
        let file = self
            .process
            .files()
            .into_iter()
            .find(|own| own.0.contains(&address));
        let file = file.map_or("a module in the program's memory".into(), |own| own.1);
        Ok((file, self.process.read_up_to(address, bytes)?))
    }
}

impl Modules {
    pub fn registry(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load(
        &mut self,
        handle: u64,
        file: &Path,
        image: &[u8],
        loader: &mut Loader<'_>,
    ) -> Answer {
        let code = Loaded::new(file, image, loader.arch, self.next_offset)?;
        let segments = code.segments()?;
        let next_offset = (self.next_offset.saturating_add(segments.bytes)).min(MAX_LOAD_OFFSET);
        self.next_offset = (next_offset < MAX_LOAD_OFFSET)
            .then_some(next_offset + 1)
            .ok_or(Status::OutOfMemory)?
            .next_multiple_of(SPACING);
        let room =
            (loader.memory).allocate(segments.bytes.max(1), Kind::Device, 0, loader.process)?;
        let mapping = loader.memory.arena(&room).mapping.clone();
        for (start, bytes) in &segments.data {
            mapping.write(room.offset + start, bytes);
        }
        let variables = FxHashMap::from_iter(segments.variables.iter().cloned());
        for (_, name, address) in self.registry().managed.iter().filter(|own| own.0 == handle) {
            let pointer = variables.get(name).ok_or(Status::InvalidSymbol)?;
            mapping.write(room.offset + pointer.start, &address.to_le_bytes());
        }
        let part = |range: &Range<u64>| Allocation {
            address: code.address() + range.start,
            bytes: range.end - range.start,
            id: 0,
            contents: Contents::Mapped(mapping.clone(), room.offset + range.start),
        };
        let named = Vec::from_iter(segments.variables.iter().map(|(_, range)| part(range)));
        let constants = around(&part(&(0..segments.bytes)), &named).into_iter();
        let named = named.into_iter().map(|own| (Kind::Variable, own));
        (loader.memory).show_as(
            room,
            named.chain(constants.map(|own| (Kind::Constant, own))),
        );
        self.loaded.insert(
            handle,
            Module {
                code,
                variables,
                room,
            },
        );
        Ok(())
    }

    /// Gives whether it was loaded.
    pub fn unload(&mut self, handle: u64, memory: &mut Memory) -> Answer<bool> {
        self.functions.retain(|_, own| own.0 != handle);
        let Some(Module { code, room, .. }) = self.loaded.remove(&handle) else {
            return Ok(false);
        };
        memory.forget(code.address()..code.address() + room.bytes);
        memory.free(room).map(|()| true)
    }

    /// Its variables start anew when a registered binary is next used.
    pub fn unload_all(&mut self, memory: &mut Memory) -> Answer {
        let handles = Vec::from_iter(self.loaded.keys().copied());
        handles
            .into_iter()
            .try_for_each(|handle| self.unload(handle, memory).map(drop))
    }

    /// The binary and the name that are registered for an address. That binary is then loaded.
    fn symbol(&mut self, address: u64, loader: &mut Loader<'_>) -> Answer<Option<(u64, String)>> {
        let symbol = self.registry().symbols.get(&address).cloned();
        if let Some(&(binary, _)) = symbol
            .as_ref()
            .filter(|own| !self.loaded.contains_key(&own.0))
        {
            let (file, image) = loader.image_at(binary)?;
            self.load(binary, &file, &image, loader)?;
        }
        Ok(symbol)
    }

    /// The kernel that an address on the host or a handle stands for.
    pub fn function(&mut self, key: u64, loader: &mut Loader<'_>) -> Answer<Function> {
        if !self.functions.contains_key(&key) {
            let (binary, name) = self
                .symbol(key, loader)?
                .ok_or(Status::InvalidDeviceFunction)?;
            self.name_function(key, binary, &name).map_err(|_| {
                let cause = format!("its code for {} has no kernel `{name}`", loader.arch);
                Failure::Explained(Status::InvalidDeviceFunction, cause)
            })?;
        }
        Ok(self.functions[&key].1.clone())
    }

    pub fn name_function(&mut self, key: u64, module: u64, name: &str) -> Answer {
        let code = &self.loaded.get(&module).ok_or(Status::InvalidHandle)?.code;
        let function = code.function(name).ok_or(Status::NotFound)?;
        self.functions.insert(key, (module, function));
        Ok(())
    }

    /// The addresses on the device of the variable that an address on the host stands for.
    pub fn variable(&mut self, key: u64, loader: &mut Loader<'_>) -> Answer<Range<u64>> {
        if let Some(held) = loader
            .memory
            .find(key)
            .filter(|own| own.kind == Kind::Managed)
        {
            return Ok(held.address..held.address + held.bytes);
        }
        let (binary, name) = self.symbol(key, loader)?.ok_or(Status::InvalidSymbol)?;
        self.variable_named(binary, &name)
            .or(Err(Status::InvalidSymbol.into()))
    }

    pub fn variable_named(&self, module: u64, name: &str) -> Answer<Range<u64>> {
        let module = self.loaded.get(&module).ok_or(Status::InvalidHandle)?;
        let range = module.variables.get(name).ok_or(Status::NotFound)?;
        Ok(module.code.address() + range.start..module.code.address() + range.end)
    }
}
