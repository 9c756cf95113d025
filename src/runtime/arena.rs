//! A sparse file in memory, from which allocations are cut. Only pages that are touched take any room.

use super::process::Process;
use super::status::Answer;
use crate::kernel::compiled::Mapping;
use nix::fcntl::{FallocateFlags, fallocate};
use nix::sys::memfd::{MFdFlags, memfd_create};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

/// The addresses that one has.
pub(super) const CAPACITY: u64 = 1 << 40;
const FIRST_SIZE: u64 = 64 << 20;
const PAGE: u64 = 1 << 12;
/// ROCm aligns large allocations to this.
const FRAGMENT: u64 = 2 << 20;
const WIDEST_GAP: u64 = 1 << 30;

pub(super) struct Arena {
    /// That of its first byte.
    pub address: u64,
    pub file: Arc<File>,
    pub mapping: Arc<Mapping>,
    /// Whether the program has it at that address too.
    is_shared: bool,
    size: u64,
    top: u64,
    /// The offsets of free slots, by their size.
    free: FxHashMap<u64, Vec<u64>>,
}

/// As much again stays empty, up to [`WIDEST_GAP`], so that an index out of range seldom reaches another allocation.
fn slot_for(bytes: u64) -> u64 {
    (bytes + bytes.min(WIDEST_GAP))
        .next_power_of_two()
        .max(PAGE)
}

impl Arena {
    pub fn new(address: u64, is_shared: bool) -> Answer<Self> {
        let file = memfd_create("wavecast", MFdFlags::MFD_CLOEXEC).map_err(io::Error::from)?;
        Ok(Self {
            address,
            file: Arc::new(file.into()),
            mapping: Mapping::zeroed(0)?,
            is_shared,
            size: 0,
            top: 0,
            free: FxHashMap::default(),
        })
    }

    /// The offset of so many zeros, unless it has no addresses left.
    pub fn take(&mut self, bytes: u64, process: &Process) -> Answer<Option<u64>> {
        let slot = slot_for(bytes.min(CAPACITY));
        if let Some(offset) = self.free.get_mut(&slot).and_then(Vec::pop) {
            return Ok(Some(offset));
        }
        let offset = self.top.next_multiple_of(slot.min(FRAGMENT));
        if offset + slot > CAPACITY {
            return Ok(None);
        }
        self.top = offset + slot;
        if self.top > self.size {
            let size = self.top.next_power_of_two().max(FIRST_SIZE);
            self.file.set_len(size)?;
            self.mapping = Mapping::of_file(self.file.clone(), size)?;
            if self.is_shared {
                process.map(&self.file, self.address, self.size..size);
            }
            self.size = size;
        }
        Ok(Some(offset))
    }

    pub fn give_back(&mut self, offset: u64, bytes: u64) -> io::Result<()> {
        self.free.entry(slot_for(bytes)).or_default().push(offset);
        self.clear(offset, slot_for(bytes))
    }

    /// Sets bytes to 0, and frees their pages.
    pub fn clear(&self, offset: u64, bytes: u64) -> io::Result<()> {
        let hole = FallocateFlags::FALLOC_FL_PUNCH_HOLE | FallocateFlags::FALLOC_FL_KEEP_SIZE;
        Ok(fallocate(&*self.file, hole, offset as i64, bytes as i64)?)
    }

    /// The bytes of the machine's memory that it takes.
    pub fn resident(&self) -> u64 {
        self.file.metadata().map_or(0, |about| 512 * about.blocks())
    }
}
