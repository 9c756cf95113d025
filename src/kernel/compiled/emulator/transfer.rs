//! Loads, stores and atomics, lane by lane from the first.

use super::fault::Cause;
use super::memory::Window;
use super::workgroup::{DWORDS, Wave, Worker};
use crate::kernel::compiled::isa::{
    Addressing, Memory, Registers, Segment, Span, Target, Transfer, Update, each_lane,
};
use crate::kernel::compiled::read::Image;
use crate::work::{AccessKind, LANES};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use vm_memory::{ByteValued, VolatileMemory, VolatileSlice};

const STACK_OVERFLOW: &str = "a private array's index is out of range, or the stack has overflowed";
const UNALIGNED: &str = "the address of an atomic is no multiple of its size";

/// What an instruction moves at one address of each lane.
struct Move<'a> {
    memory: &'a Memory,
    transfer: Transfer,
    addresses: &'a [u64; LANES],
    registers: &'a Registers,
    loaded: &'a mut [[u32; LANES]; DWORDS],
    /// Whether it has stored anything, or an atomic has changed its word.
    has_changed: bool,
}

impl Worker<'_, '_> {
    pub(super) fn memory(
        &mut self,
        memory: &Memory,
        wave: &mut Wave,
        lds: &mut [u8],
    ) -> Result<(), Cause> {
        let mut lanes = wave.registers.exec();
        while lanes != 0 {
            let target = wave.registers.target(memory, lanes, true, &mut self.room);
            self.describe(memory, &target, wave);
            if memory.addressing == Addressing::Shuffle {
                break;
            }
            for (half, transfer) in memory.transfers().enumerate() {
                self.transfer(memory, (&target, transfer, half), wave, lds)?;
            }
            for (transfer, loaded) in memory.transfers().zip(&*self.loaded) {
                let results = transfer.result.into_iter().flat_map(Span::registers);
                for (register, values) in results.zip(loaded) {
                    (wave.registers).set_vector(register, lanes & !target.elsewhere, values);
                }
            }
            lanes = target.elsewhere;
        }
        Ok(())
    }

    fn transfer(
        &mut self,
        memory: &Memory,
        (target, transfer, half): (&Target, Transfer, usize),
        wave: &mut Wave,
        lds: &mut [u8],
    ) -> Result<(), Cause> {
        let loaded = &mut self.loaded[half];
        // A lane out of a buffer's range or the LDS's reads 0.
        loaded[..transfer
            .result
            .map_or(0, |own| own.count.into())
            .min(DWORDS)]
            .fill([0; LANES]);
        let mut moved = Move {
            memory,
            transfer,
            addresses: &target.addresses,
            registers: &wave.registers,
            loaded,
            has_changed: false,
        };
        match target.segment {
            Segment::Lds => {
                let lds = Window {
                    start: 0,
                    bytes: lds.into(),
                };
                let addresses =
                    (target.addresses).map(|own| own.wrapping_add(transfer.distance) & 0xffff_ffff);
                moved.addresses = &addresses;
                moved.within(lds, target.lanes, false).map(drop)
            }
            Segment::Scratch => {
                let furthest = each_lane(target.lanes)
                    .map(|lane| target.addresses[lane])
                    .max();
                let wanted = furthest.unwrap_or(0) + u64::from(memory.width);
                let (bytes, each) = wave
                    .scratch
                    .with(wanted)
                    .ok_or(Cause::OfKernel(STACK_OVERFLOW))?;
                let addresses =
                    std::array::from_fn(|lane| lane as u64 * each + target.addresses[lane]);
                moved.addresses = &addresses;
                let bytes = bytes.into();
                moved
                    .within(Window { start: 0, bytes }, target.lanes, false)
                    .map(drop)
            }
            Segment::Global => {
                let mut lanes = target.lanes;
                while let Some(lane) = each_lane(lanes).next() {
                    let (address, bytes, kind) =
                        (target.addresses[lane], memory.width, memory.kind);
                    let window = self.global.window(address, kind != AccessKind::Load);
                    let window = window.filter(|own| own.holds(address, bytes));
                    let stray = Cause::Stray {
                        address,
                        bytes,
                        kind,
                    };
                    lanes = moved.within(window.ok_or(stray)?, lanes, true)?;
                }
                let has_changed = moved.has_changed;
                self.after_global(memory, target, has_changed, wave)
            }
        }
    }

    /// A dword that a scalar load reads, which may be in the file's table of addresses. The compiler may
    /// widen such a load past what the source reads, so one byte of it in an allocation will do.
    pub(super) fn dword(&mut self, address: u64) -> Option<u32> {
        let whole = self.global.window(address, false);
        if let Some(word) = whole.and_then(|own| {
            own.bytes
                .get_ref::<u32>((address - own.start) as usize)
                .ok()
                .map(|own| own.load())
        }) {
            return Some(word);
        }
        let bytes = [0, 1, 2, 3].map(|byte| {
            let address = address.wrapping_add(byte);
            let window = self.global.window(address, false)?;
            Some(
                window
                    .bytes
                    .get_ref::<u8>((address - window.start) as usize)
                    .ok()?
                    .load(),
            )
        });
        if bytes.iter().any(Option::is_some) {
            return Some(u32::from_le_bytes(bytes.map(Option::unwrap_or_default)));
        }
        let base = self.launch.code.image.base;
        let entry = Image::table_entry(address.checked_sub(base)? & !7)?;
        Some(((base + entry) >> (address % 8 * 8)) as u32)
    }
}

impl Move<'_> {
    /// Moves the data of those lanes whose bytes are in a window, and gives the others.
    fn within(&mut self, window: Window<'_>, lanes: u64, is_shared: bool) -> Result<u64, Cause> {
        if let Some(update) = self.memory.update {
            return self.update(window, lanes, update, is_shared);
        }
        let extended = |value: u32| [self.memory.extended(value)];
        Ok(match self.memory.width {
            1 => self.copy(
                window,
                lanes,
                |own: u8| extended(own.into()),
                |[own]| own as u8,
            ),
            2 => self.copy(
                window,
                lanes,
                |own: u16| extended(own.into()),
                |[own]| own as u16,
            ),
            4 => self.copy(window, lanes, |own: u32| [own], |[own]| own),
            8 => self.copy(window, lanes, |own: [u32; 2]| own, |own| own),
            12 => self.copy(window, lanes, |own: [u32; 3]| own, |own| own),
            _ => self.copy(window, lanes, |own: [u32; 4]| own, |own| own),
        })
    }

    #[inline]
    fn copy<T: ByteValued, const N: usize>(
        &mut self,
        Window { start, bytes }: Window<'_>,
        lanes: u64,
        dwords: impl Fn(T) -> [u32; N],
        element: impl Fn([u32; N]) -> T,
    ) -> u64 {
        let (mut outside, last) = (0, (bytes.len() as u64).checked_sub(size_of::<T>() as u64));
        let mut place = |lane: usize| {
            let offset = self.addresses[lane].wrapping_sub(start);
            let is_inside = last.is_some_and(|last| offset <= last);
            outside |= u64::from(!is_inside) << lane;
            is_inside
                .then(|| bytes.get_ref::<T>(offset as usize).ok())
                .flatten()
        };
        if self.memory.kind == AccessKind::Load {
            for lane in each_lane(lanes) {
                let Some(place) = place(lane) else { continue };
                for (loaded, dword) in self.loaded.iter_mut().zip(dwords(place.load())) {
                    loaded[lane] = dword;
                }
            }
        } else {
            let data = self.transfer.data[0].unwrap_or(Span::new(0, 1));
            let data: [_; N] =
                std::array::from_fn(|at| self.registers.vector(data.at(at as u16).first));
            for lane in each_lane(lanes) {
                let Some(place) = place(lane) else { continue };
                place.store(element(data.map(|register| register[lane])));
            }
            self.has_changed = true;
        }
        outside
    }

    fn update(
        &mut self,
        window: Window<'_>,
        lanes: u64,
        update: Update,
        is_shared: bool,
    ) -> Result<u64, Cause> {
        let (mut outside, is_wide) = (0, self.memory.width == 8);
        for lane in each_lane(lanes) {
            if !window.holds(self.addresses[lane], self.memory.width) {
                outside |= 1 << lane;
                continue;
            }
            let updated = |old| {
                let new = self.registers.updated(update, &self.transfer, lane, old);
                if is_wide { new } else { new & 0xffff_ffff }
            };
            let offset = (self.addresses[lane] - window.start) as usize;
            let old = match is_shared {
                true => atomically(window.bytes, offset, is_wide, updated),
                false => plainly(window.bytes, offset, is_wide, updated),
            };
            let old = old.ok_or(Cause::OfKernel(UNALIGNED))?;
            self.has_changed |= updated(old) != old;
            (self.loaded[0][lane], self.loaded[1][lane]) = (old as u32, (old >> 32) as u32);
        }
        Ok(outside)
    }
}

/// Updates a word that other threads may update too, and gives what it was.
fn atomically(
    bytes: VolatileSlice<'_>,
    offset: usize,
    is_wide: bool,
    updated: impl Fn(u64) -> u64,
) -> Option<u64> {
    if is_wide {
        let word = bytes.get_atomic_ref::<AtomicU64>(offset).ok()?;
        return word
            .fetch_update(SeqCst, SeqCst, |old| Some(updated(old)))
            .ok();
    }
    let word = bytes.get_atomic_ref::<AtomicU32>(offset).ok()?;
    let old = word.fetch_update(SeqCst, SeqCst, |old| Some(updated(old.into()) as u32));
    old.ok().map(u64::from)
}

/// The same for one that is this thread's alone.
fn plainly(
    bytes: VolatileSlice<'_>,
    offset: usize,
    is_wide: bool,
    updated: impl Fn(u64) -> u64,
) -> Option<u64> {
    if is_wide {
        let word = bytes.get_ref::<u64>(offset).ok()?;
        let old = word.load();
        word.store(updated(old));
        return Some(old);
    }
    let word = bytes.get_ref::<u32>(offset).ok()?;
    let old = word.load().into();
    word.store(updated(old) as u32);
    Some(old)
}
