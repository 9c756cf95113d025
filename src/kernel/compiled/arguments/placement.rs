//! Arguments that point into a program's own memory, and what a launch is found to depend on.
//!
//! Registers keep the program's addresses, so pointers may be loaded and compared. Only an access is
//! moved: each allocation that an argument points at becomes the buffer that `predict` would give it.

use crate::kernel::compiled::allocation::{Allocation, Snapshot};
use crate::kernel::compiled::layout::Region;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

/// An allocation of at most so many bytes holds parameters, and cannot tell many workgroups apart.
pub const PARAMETER_BYTES: u64 = 256;

/// What a launch does with an allocation.
#[derive(Debug, Clone, Copy)]
pub enum Use {
    Loads,
    Stores,
    /// With a compare-and-swap that is repeated until it succeeds.
    Retries,
    /// An address or a branch may follow what it holds.
    Follows,
}

#[derive(Debug)]
pub struct Placement {
    pub snapshot: Arc<Snapshot>,
    /// For each allocation that an argument points at: its place, its region, and that pointer's offset.
    buffers: Vec<(usize, Region, usize)>,
    /// For each allocation, a bit for each use. Waves on any thread add to these.
    uses: Vec<AtomicU8>,
    /// For each dword of the arguments, whether a wave has needed it.
    needed: Vec<AtomicBool>,
}

/// The pointers among some arguments: the offset of each, and the place of its allocation. A pointer may
/// be one past the end.
pub fn pointers(arguments: &[u8], all: &[Allocation]) -> impl Iterator<Item = (usize, usize)> {
    let words = arguments.as_chunks().0.iter().enumerate();
    words.filter_map(move |(at, word)| {
        let address = u64::from_le_bytes(*word);
        let past = || Allocation::find(all, address.wrapping_sub(1));
        Some((8 * at, Allocation::find(all, address).or_else(past)?))
    })
}

impl Placement {
    /// `region` gives the buffer for the pointer at an offset.
    pub(super) fn new(
        snapshot: Arc<Snapshot>,
        arguments: &[u8],
        mut region: impl FnMut(usize) -> Region,
    ) -> Self {
        let mut buffers = Vec::<(usize, Region, usize)>::new();
        for (offset, place) in pointers(arguments, &snapshot.allocations) {
            if buffers.iter().all(|own| own.0 != place) {
                buffers.push((place, region(offset), offset));
            }
        }
        Self {
            buffers,
            uses: Vec::from_iter(snapshot.allocations.iter().map(|_| AtomicU8::new(0))),
            needed: Vec::from_iter(arguments.chunks(4).map(|_| AtomicBool::new(false))),
            snapshot,
        }
    }

    /// Whether it has real data, beyond a few parameters.
    pub fn has_contents(&self) -> bool {
        let mut all = self.snapshot.allocations.iter();
        all.any(|own| own.is_known() && own.bytes > PARAMETER_BYTES)
    }

    #[inline]
    pub fn find(&self, address: u64) -> Option<(usize, &Allocation)> {
        let all = &self.snapshot.allocations;
        Allocation::find(all, address).map(|place| (place, &all[place]))
    }

    /// The places of the allocations that hold any of some addresses.
    pub fn overlapping(&self, addresses: Range<u64>) -> Range<usize> {
        let all = &self.snapshot.allocations;
        let first = all.partition_point(|own| own.address + own.bytes <= addresses.start);
        first..all.partition_point(|own| own.address < addresses.end)
    }

    /// What moves an address in an allocation into its buffer.
    pub fn shift(&self, place: usize) -> u64 {
        let start = self.snapshot.allocations[place].address;
        let buffer = self.buffers.iter().find(|own| own.0 == place);
        buffer.map_or(0, |own| own.1.base().wrapping_sub(start))
    }

    /// The offset of the pointer whose buffer is a region, and its allocation.
    pub fn pointer_to(&self, region: Region) -> Option<(usize, &Allocation)> {
        let &(place, _, offset) = self.buffers.iter().find(|own| own.1 == region)?;
        Some((offset, &self.snapshot.allocations[place]))
    }

    /// The offset of the first pointer to an allocation.
    pub fn pointer_of(&self, place: usize) -> Option<usize> {
        let buffer = self.buffers.iter().find(|own| own.0 == place);
        buffer.map(|own| own.2)
    }

    pub fn has(&self, place: usize, usage: Use) -> bool {
        self.uses[place].load(Relaxed) >> usage as u8 & 1 == 1
    }

    #[inline]
    pub fn note(&self, place: usize, usage: Use) {
        if !self.has(place, usage) {
            self.uses[place].fetch_or(1 << usage as u8, Relaxed);
        }
    }

    /// The places of the allocations that the streams so far have used.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        (0..self.uses.len()).filter(|&place| self.uses[place].load(Relaxed) != 0)
    }

    pub(super) fn note_needed(&self, offset: u64, count: u32) {
        let (first, last) = (offset / 4, (offset + u64::from(count) - 1) / 4);
        for dword in (first..=last).filter_map(|dword| self.needed.get(dword as usize)) {
            if !dword.load(Relaxed) {
                dword.store(true, Relaxed);
            }
        }
    }

    /// For each dword of the arguments, whether the streams so far have needed it.
    pub fn needed(&self) -> impl Iterator<Item = bool> {
        self.needed.iter().map(|own| own.load(Relaxed))
    }
}
