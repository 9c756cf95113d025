//! The memory of a running program: its allocations and variables, at the addresses that it knows.

use super::contents::Array;
use super::layout::Region;
use crate::{Error, Result};
use std::sync::Arc;
use vm_memory::{Bytes, MmapRegion, VolatileMemory, VolatileSlice};

/// Pages that several threads, and another process, may read and write at once.
#[derive(Debug)]
pub struct Mapping(MmapRegion);

impl Mapping {
    /// Zeros, which take no memory until they are touched.
    pub fn zeroed(bytes: u64) -> Result<Arc<Self>> {
        Self::of(MmapRegion::new(bytes.max(1) as usize))
    }

    pub fn holding(bytes: &[u8]) -> Result<Arc<Self>> {
        let mapping = Self::zeroed(bytes.len() as u64)?;
        mapping.write(0, bytes);
        Ok(mapping)
    }

    /// The start of a file, which sees every write.
    #[cfg(runs_programs)]
    pub fn of_file(file: Arc<std::fs::File>, bytes: u64) -> Result<Arc<Self>> {
        let start = vm_memory::FileOffset::from_arc(file, 0);
        Self::of(MmapRegion::from_file(start, bytes as usize))
    }

    /// The same contents, whose pages are copied as they are written.
    pub fn private(&self) -> Result<Arc<Self>> {
        #[cfg(runs_programs)]
        if let Some(file) = self.0.file_offset() {
            use nix::sys::mman::MapFlags;
            let flags = (MapFlags::MAP_PRIVATE | MapFlags::MAP_NORESERVE).bits();
            let (file, size) = (Some(file.clone()), self.0.size());
            return Self::of(MmapRegion::build(file, size, self.0.prot(), flags));
        }
        Self::holding(&self.read(0, self.0.size() as u64))
    }

    fn of(region: std::result::Result<MmapRegion, impl std::fmt::Display>) -> Result<Arc<Self>> {
        let refusal =
            |cause| Error::invalid(format!("this machine cannot map the memory: {cause}"));
        Ok(Arc::new(Self(region.map_err(refusal)?)))
    }

    /// Those of the bytes that it has.
    pub fn slice(&self, offset: u64, bytes: u64) -> VolatileSlice<'_> {
        let start = (offset as usize).min(self.0.size());
        let count = (bytes as usize).min(self.0.size() - start);
        (self.0.get_slice(start, count)).expect("the range is within the mapping")
    }

    pub fn read(&self, offset: u64, bytes: u64) -> Vec<u8> {
        let slice = self.slice(offset, bytes);
        let mut copy = vec![0; slice.len()];
        slice.copy_to(&mut copy);
        copy
    }

    pub fn write(&self, offset: u64, bytes: &[u8]) {
        self.slice(offset, bytes.len() as u64).copy_from(bytes);
    }
}

#[derive(Debug, Clone)]
pub enum Contents {
    Unknown,
    Array(Array),
    /// From an offset on.
    Mapped(Arc<Mapping>, u64),
}

#[derive(Debug, Clone)]
pub struct Allocation {
    pub address: u64,
    pub bytes: u64,
    /// Launches whose allocations have one id meet the same data in the caches.
    pub id: u64,
    pub contents: Contents,
}

impl Allocation {
    #[inline]
    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.bytes
    }

    /// The place of the one that holds an address, among some in order of address.
    #[inline]
    pub fn find(all: &[Self], address: u64) -> Option<usize> {
        let last = all.partition_point(|own| own.address <= address);
        last.checked_sub(1).filter(|&at| all[at].holds(address))
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.contents, Contents::Unknown)
    }

    /// Up to 4 bytes, if they are known. Those past its end read as 0.
    pub fn read(&self, address: u64, count: u32) -> Option<u64> {
        let offset = address - self.address;
        let count = u64::from(count).min(self.bytes - offset);
        match &self.contents {
            Contents::Unknown => None,
            Contents::Array(array) => array.read(offset, count as u32),
            Contents::Mapped(mapping, start) => {
                let mut value = [0; 8];
                let slice = mapping.slice(start + offset, count);
                slice.read(&mut value, 0).ok()?;
                Some(u64::from_le_bytes(value))
            }
        }
    }

    /// A copy of its bytes, a piece at a time, if they are mapped.
    pub fn pieces(&self) -> impl Iterator<Item = Vec<u8>> {
        const PIECE: u64 = 256 << 10;
        let starts = (0..self.bytes).step_by(PIECE as usize);
        starts.map_while(|start| match &self.contents {
            Contents::Mapped(mapping, offset) => {
                Some(mapping.read(offset + start, PIECE.min(self.bytes - start)))
            }
            _ => None,
        })
    }

    /// Its bytes, if they are mapped.
    pub fn slice(&self) -> Option<VolatileSlice<'_>> {
        match &self.contents {
            Contents::Mapped(mapping, start) => Some(mapping.slice(*start, self.bytes)),
            _ => None,
        }
    }
}

/// What a launch finds in memory.
#[derive(Debug)]
pub struct Snapshot {
    /// In order of address.
    pub allocations: Vec<Allocation>,
    /// Whether its streams are to come from the emulator, as they must where it reads what it has written.
    pub is_emulated: bool,
    /// Whether they are of use even if they rest on a guess. If not, a long one that does is cut short.
    pub may_guess: bool,
}

impl Snapshot {
    /// Of allocations that a user has listed.
    pub fn new(mut allocations: Vec<Allocation>, is_emulated: bool) -> Result<Self> {
        allocations.sort_by_key(|own| own.address);
        let mut end = Region::IMAGE.base();
        for Allocation { address, bytes, .. } in &allocations {
            let last = address.saturating_add(*bytes).saturating_sub(1);
            let is_in = |region: Region| {
                region.addresses().contains(address) && region.addresses().contains(&last)
            };
            if *bytes == 0 || *address < end || !(is_in(Region::IMAGE) || is_in(Region::HEAP)) {
                let heap = Region::HEAP.addresses();
                return Err(Error::invalid(format!(
                    "the allocation at {address:#x} is empty, overlaps another, or is not from {:#x} to {:#x}",
                    heap.start, heap.end
                )));
            }
            end = last + 1;
        }
        Ok(Self {
            allocations,
            is_emulated,
            may_guess: true,
        })
    }
}
