//! All that a process has allocated, and whether each allocation has changed.
//!
//! The card's memory is in an arena that only wavecast has. Pinned and managed memory is in one that the
//! program maps too, as all memory is on a device that shares the host's.

use super::arena::{Arena, CAPACITY};
use super::process::Process;
use super::status::{Answer, Failure, Status};
use crate::Error;
use crate::device::Device;
use crate::kernel::compiled::{Allocation, Contents, HEAP, KERNELS_HEAP};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

/// The machine is not asked about less memory than this.
const SURE_BYTES: u64 = 64 << 20;
/// Comparing so many bytes is quicker than anything that their being the same can save.
const COMPARED_BYTES: u64 = 1 << 12;
/// What kernels may allocate for themselves: at first, and at most.
pub(super) const HEAP_BYTES: [u64; 2] = [128 << 20, 512 << 20];
const GIB: f64 = (1 << 30) as f64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Device,
    Pinned,
    Managed,
    /// A copy of the program's own memory at an address, which is kept in step around launches.
    Registered(u64),
    /// A part of a loaded code object: a variable, or what lies between them.
    Variable,
    Constant,
}

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub address: u64,
    pub bytes: u64,
    pub kind: Kind,
    /// Those that it was asked for with.
    pub flags: u32,
    /// In its arena.
    pub offset: u64,
    pub is_shared: bool,
    /// Whether the machine has room for it. If not, what is copied to it is dropped.
    pub is_kept: bool,
    /// Whether a kernel that was not executed would have written it.
    pub is_void: bool,
    /// Whether kernels have been given its address.
    pub is_lent: bool,
    id: u64,
    version: u64,
}

pub(crate) struct Memory {
    /// The card's, and the shared one.
    arenas: [Arena; 2],
    held: BTreeMap<u64, Held>,
    /// What is held as kernels see it: all of it, and all but the constants.
    tables: OnceCell<[Vec<Allocation>; 2]>,
    /// The last id or version.
    count: u64,
    pub(super) card_bytes: u64,
    pub(super) on_card: u64,
    kept: u64,
    is_unified: bool,
    will_execute: bool,
}

impl Held {
    pub fn is_on_card(&self) -> bool {
        matches!(self.kind, Kind::Device | Kind::Variable | Kind::Constant)
    }
}

/// What this machine, or the job or container that wavecast is in, could still give.
fn available_bytes() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else {
        return u64::MAX;
    };
    system.refresh_memory();
    let of_group = (system.cgroup_limits()).map(|own| own.total_memory.saturating_sub(own.rss));
    system.available_memory().min(of_group.unwrap_or(u64::MAX))
}

impl Memory {
    pub(super) fn new(device: &Device, will_execute: bool) -> Answer<Self> {
        Ok(Self {
            arenas: [
                Arena::new(HEAP.start, false)?,
                Arena::new(HEAP.start + CAPACITY, true)?,
            ],
            held: BTreeMap::new(),
            tables: OnceCell::new(),
            count: 0,
            card_bytes: device.dram.size.0 as u64,
            on_card: 0,
            kept: 0,
            is_unified: device.shares_host_memory(),
            will_execute,
        })
    }

    /// Lets kernels allocate so many bytes for themselves, within limits. It never shrinks.
    pub(super) fn grow_heap(&mut self, bytes: u64, process: &Process) -> Answer {
        let [least, most] = HEAP_BYTES;
        // It is the first that the card's arena gives.
        let heap = match self.find(KERNELS_HEAP) {
            Some(heap) => heap,
            None => Held {
                address: KERNELS_HEAP,
                bytes: least,
                kind: Kind::Variable,
                flags: 0,
                offset: self.arenas[0]
                    .take(most, process)?
                    .ok_or(Status::OutOfMemory)?,
                is_shared: false,
                is_kept: true,
                is_void: false,
                is_lent: false,
                id: 0,
                version: 0,
            },
        };
        let bytes = bytes.clamp(heap.bytes, most);
        self.insert(Held { bytes, ..heap });
        Ok(())
    }

    pub(super) fn arena(&self, held: &Held) -> &Arena {
        &self.arenas[usize::from(held.is_shared)]
    }

    pub(super) fn allocate(
        &mut self,
        bytes: u64,
        kind: Kind,
        flags: u32,
        process: &Process,
    ) -> Answer<Held> {
        let free = self.card_bytes - self.on_card;
        if kind == Kind::Device && bytes > free {
            let [asked, free, all] = [bytes, free, self.card_bytes].map(|own| own as f64 / GIB);
            let cause = format!(
                "{asked:.1} GiB are asked for, and {free:.1} of the card's {all:.1} GiB of memory are free"
            );
            return Err(Failure::Explained(Status::OutOfMemory, cause));
        }
        let is_shared =
            matches!(kind, Kind::Pinned | Kind::Managed) || kind == Kind::Device && self.is_unified;
        let is_kept = self.has_room(bytes)?;
        let arena = &mut self.arenas[usize::from(is_shared)];
        let offset = arena.take(bytes, process)?.ok_or(Status::OutOfMemory)?;
        let held = Held {
            address: arena.address + offset,
            bytes,
            kind,
            flags,
            offset,
            is_shared,
            is_kept,
            is_void: !is_kept,
            is_lent: false,
            id: 0,
            version: 0,
        };
        self.on_card += bytes * u64::from(kind == Kind::Device);
        self.kept += bytes * u64::from(is_kept);
        self.insert(held);
        Ok(held)
    }

    /// Whether the machine could hold all allocations and so many bytes more. A run that executes needs that.
    fn has_room(&self, bytes: u64) -> Answer<bool> {
        if bytes < SURE_BYTES && (self.kept + bytes) / SURE_BYTES == self.kept / SURE_BYTES {
            return Ok(true);
        }
        let untouched = (self.kept).saturating_sub(self.arenas.iter().map(Arena::resident).sum());
        let room = available_bytes().saturating_sub(untouched);
        match self.will_execute {
            // The program needs memory of its own for what it copies.
            false => Ok(bytes <= room / 2),
            true if bytes <= room || bytes > CAPACITY / 2 => Ok(true),
            true => Err(Failure::Refusal(Error::invalid(format!(
                "the program asks for {:.1} GiB, and this machine has only {:.1} GiB of memory left: \
                 give it a smaller problem, or add --no-execute to predict without running its kernels",
                bytes as f64 / GIB,
                room as f64 / GIB
            )))),
        }
    }

    fn insert(&mut self, held: Held) {
        self.count += 1;
        let (id, version) = (self.count, self.count);
        self.held.insert(
            held.address,
            Held {
                id,
                version,
                ..held
            },
        );
        self.tables.take();
    }

    pub(super) fn free(&mut self, held: Held) -> Answer {
        self.forget(held.address..held.address + 1);
        self.on_card -= held.bytes * u64::from(held.kind == Kind::Device);
        self.kept -= held.bytes * u64::from(held.is_kept);
        Ok(self.arenas[usize::from(held.is_shared)].give_back(held.offset, held.bytes)?)
    }

    /// Lets kernels find the parts of an allocation at other addresses, and no longer at its own.
    pub(super) fn show_as(&mut self, whole: Held, parts: impl Iterator<Item = (Kind, Allocation)>) {
        self.forget(whole.address..whole.address + 1);
        for (
            kind,
            Allocation {
                address,
                bytes,
                contents,
                ..
            },
        ) in parts
        {
            if let Contents::Mapped(_, offset) = contents {
                self.insert(Held {
                    address,
                    bytes,
                    kind,
                    offset,
                    ..whole
                });
            }
        }
    }

    pub(super) fn forget(&mut self, addresses: std::ops::Range<u64>) {
        self.held.extract_if(addresses, |_, _| true).for_each(drop);
        self.tables.take();
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Held> {
        self.held.values()
    }

    /// The allocation that holds an address.
    pub(super) fn find(&self, address: u64) -> Option<Held> {
        let (_, last) = self.held.range(..=address).next_back()?;
        (address - last.address < last.bytes).then_some(*last)
    }

    /// Notes that the allocation at an address has been written, perhaps with what is not known.
    pub(super) fn change(&mut self, address: u64, is_void: bool) {
        self.count += 1;
        if let Some(held) = self.held.get_mut(&address) {
            (held.version, held.is_void) = (self.count, is_void || !held.is_kept);
        }
    }

    /// Notes that kernels have been given an address.
    pub(super) fn lend(&mut self, address: u64) -> u64 {
        let holder = self.held.range_mut(..=address).next_back();
        holder.into_iter().for_each(|(_, held)| held.is_lent = true);
        address
    }

    /// Notes that the host has written most of it, past the caches.
    pub(super) fn replace(&mut self, address: u64) {
        if let Some(&held) = self.held.get(&address) {
            self.insert(held);
        }
    }

    pub(super) fn allocation(&self, held: &Held) -> Allocation {
        Allocation {
            address: held.address,
            bytes: held.bytes,
            id: held.id,
            contents: Contents::Mapped(self.arena(held).mapping.clone(), held.offset),
        }
    }

    fn tables(&self) -> &[Vec<Allocation>; 2] {
        self.tables.get_or_init(|| {
            let data = self.all().filter(|own| own.kind != Kind::Constant);
            [
                self.all().map(|own| self.allocation(own)).collect(),
                data.map(|own| self.allocation(own)).collect(),
            ]
        })
    }

    /// All that kernels can reach, in order of address.
    pub(super) fn reachable(&self) -> &[Allocation] {
        &self.tables()[0]
    }

    /// The same without the code objects' constants.
    pub fn allocations(&self) -> &[Allocation] {
        &self.tables()[1]
    }

    /// Whether what an allocation holds is not what it would on a card.
    pub fn is_void(&self, allocation: &Allocation) -> bool {
        self.held[&allocation.address].is_void
    }

    /// Whether a kernel reaches an allocation over the link.
    pub fn is_on_host(&self, allocation: &Allocation) -> bool {
        !self.is_unified && !self.held[&allocation.address].is_on_card()
    }

    /// A number that changes with an allocation's contents. The program may write shared memory at any
    /// time, so only a digest of that can tell.
    pub fn stamp(&self, allocation: &Allocation) -> u64 {
        let held = &self.held[&allocation.address];
        if held.is_void {
            return 0;
        }
        if !held.is_shared && held.bytes > COMPARED_BYTES {
            return held.version;
        }
        let mut hasher = DefaultHasher::new();
        allocation.pieces().for_each(|piece| hasher.write(&piece));
        hasher.finish()
    }
}
