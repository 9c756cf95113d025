//! Device, pinned, managed, pitched and registered memory.

use crate::runtime::memory::{Held, Kind};
use crate::runtime::process::Words;
use crate::runtime::session::Session;
use crate::runtime::status::{Answer, Status, require};

/// Rows start at multiples of this.
pub(super) const PITCH_ALIGNMENT: u64 = 256;
/// From this release on, `hipMemoryType` has the numbers of CUDA's.
const RENUMBERS_TYPES: u32 = 6;

impl Session<'_> {
    pub(super) fn allocation_call(&mut self, name: &str, words: Words) -> Answer<Option<()>> {
        let ([a, b, c, d, _, _, width, height, depth, ..], process) = (words, self.process);
        match name {
            "hipMalloc" => self.allocate(a, b, Kind::Device, 0)?,
            "hipExtMallocWithFlags" => self.allocate(a, b, Kind::Device, c as u32)?,
            "hipMallocAsync" => self
                .timeline
                .stream(c)
                .and_then(|_| self.allocate(a, b, Kind::Device, 0))?,
            "hipMallocManaged" => self.allocate(a, b, Kind::Managed, c as u32)?,
            "hipHostMalloc" | "hipHostAlloc" => self.allocate(a, b, Kind::Pinned, c as u32)?,
            "hipMallocHost" | "hipMemAllocHost" => self.allocate(a, b, Kind::Pinned, 0)?,
            "hipMallocPitch" | "hipMemAllocPitch" => self.allocate_rows([a, b], c, d)?,
            "hipMalloc3D" => {
                self.allocate_rows([a, a.wrapping_add(8)], width, height.saturating_mul(depth))?;
                process.write(a + 16, [width, height].map(u64::to_le_bytes).as_flattened())?;
            }
            "hipFree" | "hipHostFree" | "hipFreeHost" => {
                self.free(a).map(|()| self.timeline.drain())?
            }
            "hipFreeAsync" => self.timeline.stream(b).and_then(|_| self.free(a))?,
            "hipHostRegister" => self.register(a, b, c as u32)?,
            "hipHostUnregister" => {
                let copy = self
                    .registered
                    .remove(&a)
                    .and_then(|copy| self.memory.find(copy));
                self.memory
                    .free(copy.ok_or(Status::HostMemoryNotRegistered)?)?;
            }
            "hipHostGetDevicePointer" => self
                .on_host(b)
                .and_then(|(_, address)| process.set_word(a, self.memory.lend(address)))?,
            "hipHostGetFlags" => process.set_int(a, self.on_host(b)?.0.flags)?,
            "hipMemGetInfo" => {
                process.set_word(a, self.memory.card_bytes - self.memory.on_card)?;
                process.set_word(b, self.memory.card_bytes)?;
            }
            "hipMemPtrGetInfo" => process.set_word(b, self.holder(a)?.0.bytes)?,
            "hipMemGetAddressRange" => {
                let held = self.memory.find(c).ok_or(Status::NotFound)?;
                let mut wanted = [(a, held.address), (b, held.bytes)]
                    .into_iter()
                    .filter(|own| own.0 != 0);
                wanted.try_for_each(|(address, value)| process.set_word(address, value))?;
            }
            "hipPointerGetAttributes" => self.describe_pointer(a, b)?,
            // Where managed memory lies is not modelled, and a warning says so wherever a kernel uses it.
            "hipMemAdvise" | "hipMemPrefetchAsync" => {
                let (held, address) = self.holder(a)?;
                require(
                    b <= held.address + held.bytes - address,
                    Status::InvalidValue,
                )?;
            }
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    /// Gives the program its address at `pointer`.
    fn allocate(&mut self, pointer: u64, bytes: u64, kind: Kind, flags: u32) -> Answer {
        self.process.set_word(pointer, 0)?;
        if bytes > 0 {
            let held = self.memory.allocate(bytes, kind, flags, self.process)?;
            self.process.set_word(pointer, held.address)?;
        }
        Ok(())
    }

    fn allocate_rows(&mut self, [pointer, pitch]: [u64; 2], width: u64, rows: u64) -> Answer {
        let row = width
            .checked_next_multiple_of(PITCH_ALIGNMENT)
            .ok_or(Status::OutOfMemory)?;
        self.process.set_word(pitch, row)?;
        self.allocate(pointer, row.saturating_mul(rows), Kind::Device, 0)
    }

    fn free(&mut self, address: u64) -> Answer {
        let is_own = |held: &Held| matches!(held.kind, Kind::Device | Kind::Pinned | Kind::Managed);
        match self.memory.find(address).filter(is_own) {
            Some(held) if held.address == address => self.memory.free(held),
            _ => require(address == 0, Status::InvalidValue),
        }
    }

    fn register(&mut self, address: u64, bytes: u64, flags: u32) -> Answer {
        let last = address
            .checked_add(bytes)
            .filter(|_| bytes > 0)
            .ok_or(Status::InvalidValue)?
            - 1;
        let is_new =
            self.holder(address).is_err() && self.registered.range(address..=last).next().is_none();
        require(is_new, Status::HostMemoryAlreadyRegistered)?;
        self.process
            .gather(&[(address, 1), (last, 1)], &mut [0; 2])?;
        let copy = self
            .memory
            .allocate(bytes, Kind::Registered(address), flags, self.process)?;
        self.registered.insert(address, copy.address);
        Ok(())
    }

    /// The address at which kernels find the program's own, if it is registered.
    pub(super) fn registered_copy(&self, address: u64) -> Option<u64> {
        let (start, &copy) = self.registered.range(..=address).next_back()?;
        (address - start < self.memory.find(copy)?.bytes).then(|| copy + (address - start))
    }

    /// The allocation that a pointer leads into, and the address at which kernels find that place.
    pub(super) fn holder(&self, pointer: u64) -> Answer<(Held, u64)> {
        let address = self.registered_copy(pointer).unwrap_or(pointer);
        Ok((
            self.memory.find(address).ok_or(Status::InvalidValue)?,
            address,
        ))
    }

    fn on_host(&self, pointer: u64) -> Answer<(Held, u64)> {
        let found = self.holder(pointer)?;
        require(!found.0.is_on_card(), Status::InvalidValue).map(|()| found)
    }

    /// Fills in a `hipPointerAttribute_t`: a type and a device, two pointers, and whether it is managed beside flags.
    fn describe_pointer(&mut self, attributes: u64, pointer: u64) -> Answer {
        let is_renumbered = self.release >= RENUMBERS_TYPES;
        let words = match self.holder(pointer) {
            Err(_) if is_renumbered && pointer != 0 => [u64::from(-2_i32 as u32) << 32, 0, 0, 0],
            found => {
                let (held, address) = found?;
                let (types, on_host) = match held.kind {
                    Kind::Managed => ([0, 3], address),
                    Kind::Pinned => ([0, 1], address),
                    Kind::Registered(start) => ([0, 1], start + (address - held.address)),
                    _ => ([1, 2], 0),
                };
                let last = u64::from(held.kind == Kind::Managed) | u64::from(held.flags) << 32;
                [
                    types[usize::from(is_renumbered)],
                    self.memory.lend(address),
                    on_host,
                    last,
                ]
            }
        };
        self.process
            .write(attributes, words.map(u64::to_le_bytes).as_flattened())
    }
}
