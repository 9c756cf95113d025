//! The addresses of vector memory and LDS instructions.
//!
//! Blind spots: the lanes of a flat access all go where its first lane does, and a load straight
//! into the LDS is not charged for its write.

use super::registers::{Lanes, each_lane};
use super::{OpenLoop, Run, Unknown, Wave};
use crate::kernel::compiled::assume::{Addresses, NARROW_BITS, Note};
use crate::kernel::compiled::isa::{Addressing, Memory, Source, Span};
use crate::kernel::compiled::layout::{
    FIRST_LOADED_BUFFER, LDS_APERTURE, Region, SCRATCH_APERTURE,
};
use crate::kernel::description::scatter;
use crate::units::Bytes;
use crate::work::{Access, LANES, LaneAddresses, Scatter, Space, buffer_base};
use crate::{Error, Result};

/// Waves take turns in this many areas of scratch: about the wave slots of one die.
const SCRATCH_AREAS: u64 = 4096;

/// What a lane's address counts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Segment {
    Global,
    Lds,
    /// The lane's own scratch.
    Scratch,
}

/// An access as the kernel computes it.
pub struct Target<'a> {
    pub segment: Segment,
    pub lanes: u64,
    pub addresses: &'a Lanes,
    pub unknown: Unknown,
}

impl Target<'_> {
    pub fn first(&self) -> u64 {
        self.addresses[self.lanes.trailing_zeros() as usize % LANES]
    }
}

/// The dword of scratch at which all lanes start an access of whole dwords, as in a spill.
pub(super) fn spill_slot(memory: &Memory, target: &Target<'_>) -> Option<u32> {
    let offset = target.first();
    let is_whole =
        target.segment == Segment::Scratch && memory.width >= 4 && offset.is_multiple_of(4);
    let is_spill = is_whole && each_lane(target.lanes).all(|lane| target.addresses[lane] == offset);
    (is_spill && target.lanes != 0).then_some((offset / 4) as u32)
}

impl Wave<'_> {
    pub(super) fn memory(
        &mut self,
        memory: &Memory,
        run: &mut Run,
        access: Option<&mut Access>,
    ) -> Result<()> {
        if access.is_none() && memory.result.is_none() && memory.data.is_none() {
            return Ok(());
        }
        let target = self.target(memory, &mut run.temp);
        if target.segment == Segment::Global && !target.unknown.is_some() {
            let addresses = each_lane(target.lanes).map(|lane| target.addresses[lane]);
            self.check_contents(addresses, memory.width)?;
        }
        if let Some(access) = access {
            self.describe(memory, &target, access)?;
        }
        if let Some(data) = memory.data.filter(|_| target.segment == Segment::Scratch) {
            self.store_scratch(memory, data, &target);
        }
        if let Some(result) = memory.result {
            self.vector_load(memory, result, &target);
        }
        Ok(())
    }

    /// Refuses an access that does not fit a buffer whose contents are given.
    pub(super) fn check_contents(
        &self,
        mut addresses: impl Iterator<Item = u64>,
        width: u32,
    ) -> Result<()> {
        let arguments = &self.program.arguments;
        if !arguments.has_contents() {
            return Ok(());
        }
        let fault = addresses.find_map(|address| {
            let region = Region::of(address);
            let buffer = arguments.filled(region)?;
            let cause = (buffer.array).fault(address.wrapping_sub(region.base()) as i64, width)?;
            Some(format!("argument {}: {cause}", buffer.argument))
        });
        fault.map_or(Ok(()), |cause| {
            let (file, line) = self.program.provenance(self.at);
            Err(Error::at_line(file, line, cause))
        })
    }

    fn target<'a>(&self, memory: &Memory, [temp, .., addresses]: &'a mut [Lanes; 4]) -> Target<'a> {
        let registers = &self.registers;
        let mut lanes = registers.exec();
        let mut unknown =
            registers.unknown(&memory.vector, lanes) | registers.unknown(&memory.scalar, lanes);
        let scalar = registers.uniform(&memory.scalar);
        let shift = scalar.wrapping_add_signed(memory.offset);
        for (address, part) in addresses
            .iter_mut()
            .zip(registers.lanes(&memory.vector, temp))
        {
            *address = part.wrapping_add(shift);
        }
        let aperture = addresses[lanes.trailing_zeros() as usize % LANES] >> 48 << 48;
        let segment = match memory.addressing {
            Addressing::Flat if aperture == LDS_APERTURE => Segment::Lds,
            Addressing::Flat if aperture == SCRATCH_APERTURE => Segment::Scratch,
            Addressing::Flat | Addressing::Global => Segment::Global,
            Addressing::Scratch => Segment::Scratch,
            Addressing::Lds { .. } => Segment::Lds,
            Addressing::Shuffle => {
                *addresses = std::array::from_fn(|lane| 4 * lane as u64);
                Segment::Lds
            }
            Addressing::Buffer { descriptor, index } => {
                let head = Span::new(descriptor.first, 2);
                unknown |= registers.unknown_scalar(head) | registers.unknown(&index, lanes);
                self.in_buffer(descriptor, &index, scalar, addresses, &mut lanes)
            }
        };
        if segment != Segment::Global {
            *addresses = addresses.map(|address| address & 0xffff_ffff);
        }
        Target {
            segment,
            lanes,
            addresses,
            unknown,
        }
    }

    /// Turns offsets, which include `scalar`, into addresses, and drops the lanes out of range.
    fn in_buffer(
        &self,
        descriptor: Span,
        index: &Source,
        scalar: u64,
        addresses: &mut Lanes,
        lanes: &mut u64,
    ) -> Segment {
        let head = self.registers.scalar(Span::new(descriptor.first, 2));
        let (base, stride) = (head & ((1 << 48) - 1), head >> 48 & 0x3fff);
        if Region::of(base) == Region::SCRATCH {
            // The scalar parts count the bytes of a whole wave.
            let frame = base
                .wrapping_sub(Region::SCRATCH.base())
                .wrapping_add(scalar)
                / LANES as u64;
            *addresses = addresses.map(|address| address.wrapping_sub(scalar).wrapping_add(frame));
            return Segment::Scratch;
        }
        let records = Span::new(descriptor.first + 2, 1);
        let limit = match self.registers.unknown_scalar(records).is_some() {
            true => u64::MAX,
            false => self.registers.scalar(records),
        };
        let mut temp = [0; LANES];
        for (lane, &index) in self.registers.lanes(index, &mut temp).iter().enumerate() {
            let offset = addresses[lane].wrapping_sub(scalar) & 0xffff_ffff;
            *lanes &= !(u64::from(if stride == 0 { offset } else { index } >= limit) << lane);
            addresses[lane] = base + (scalar & 0xffff_ffff) + index * stride + offset;
        }
        Segment::Global
    }

    /// Writes an access as the engines see it.
    fn describe(&self, memory: &Memory, target: &Target<'_>, access: &mut Access) -> Result<()> {
        access.site = self.at as u32;
        access.space = if target.segment == Segment::Lds {
            Space::Lds
        } else {
            Space::Global
        };
        access.kind = memory.kind;
        access.width = memory.width;
        access.lanes = target.lanes;
        access.non_temporal = memory.non_temporal;
        access.coherent = memory.coherent;
        access.scratch = target.segment == Segment::Scratch;
        access.paired = memory.addressing == Addressing::Lds { paired: true };
        access.scatter = None;
        let is_retrying = |open: &OpenLoop| self.program.code.loops[open.id].retries;
        access.retried = memory.compares && self.loops.last().is_some_and(is_retrying);
        let base = self.base(target);
        match target.segment {
            _ if target.lanes == 0 => return Ok(()),
            Segment::Lds => access.addresses = LaneAddresses::Listed(*target.addresses),
            Segment::Global => {
                let shift = base.wrapping_sub(Region::of(target.first()).base());
                access.addresses =
                    LaneAddresses::from_fn(|lane| target.addresses[lane].wrapping_add(shift));
            }
            // The lanes' dwords are interleaved.
            Segment::Scratch => {
                let width = u64::from(memory.width.max(4));
                let place = |offset: u64, lane| {
                    base + offset / 4 * 4 * LANES as u64 + lane * width + offset % 4
                };
                // A spill takes as long with half of its lanes as with all: its halves lie in two
                // pseudo-channels, and the busier one sets the pace.
                let is_spill = spill_slot(memory, target).is_some();
                let offset = |lane| {
                    if is_spill {
                        target.first()
                    } else {
                        target.addresses[lane]
                    }
                };
                access.addresses = LaneAddresses::from_fn(|lane| place(offset(lane), lane as u64));
                if is_spill {
                    access.lanes |= access.lanes.rotate_left(32);
                }
            }
        }
        if matches!(memory.addressing, Addressing::Lds { .. }) && !target.unknown.is_some() {
            // Having no LDS at all is reported once, for the whole kernel.
            let size = u64::from(self.program.info.launch.resources.lds_bytes);
            let may_be_past = size > 0 && target.addresses.iter().any(|&address| address >= size);
            if may_be_past && access.active().any(|address| address >= size) {
                self.program.notes.add(self.at, Note::PastLds);
            }
        }
        if target.unknown.has(Unknown::VARYING) && target.segment != Segment::Scratch {
            self.assume_addresses(base, target.unknown.bits, access);
        } else if target.unknown.is_some() {
            self.rely_on(target.unknown)?;
            if target.unknown.has(Unknown::GUESS | Unknown::VARYING) {
                self.program.notes.add(self.at, Note::Branch);
            }
        }
        Ok(())
    }

    /// The start of what an access is in, among the streams' addresses.
    fn base(&self, target: &Target<'_>) -> u64 {
        match (target.segment, Region::of(target.first())) {
            (Segment::Lds, _) => 0,
            (Segment::Scratch, _) => {
                let area = u64::from(self.program.kernel.metadata.scratch_bytes) * LANES as u64;
                buffer_base(Region::SCRATCH.buffer()) + self.number % SCRATCH_AREAS * area
            }
            (Segment::Global, region) if self.program.arguments.points_at(region) => {
                buffer_base(region.buffer())
            }
            // Each pointer that is loaded from memory is taken to lead to a buffer of its own.
            (Segment::Global, _) => {
                let (load, dword) = target.unknown.origin().unwrap_or_default();
                buffer_base(
                    FIRST_LOADED_BUFFER + (8 * load as u32 + dword / 2) % FIRST_LOADED_BUFFER,
                )
            }
        }
    }

    /// Places an access whose addresses depend on so many bits of each lane's own data. A narrow
    /// index counts from the part of the address that is known.
    fn assume_addresses(&self, base: u64, bits: u8, access: &mut Access) {
        let (program, launch) = (self.program, &self.program.info.launch);
        let (pattern, span) = (program.assumptions).on_line(&program.code.line(self.at).named);
        program.notes.add_address(self.at, bits);
        let (width, is_narrow) = (
            u64::from(access.width),
            bits <= NARROW_BITS && span.is_none(),
        );
        let slots = match (access.space, span) {
            (Space::Lds, _) => (u64::from(launch.resources.lds_bytes) / width).min(1 << bits),
            (Space::Global, Some(span)) => span / width,
            (Space::Global, None) if is_narrow => 1 << bits,
            (Space::Global, None) => launch.work_items().min(1 << 40),
        };
        let first = access.active().next();
        let is_from_one_place = !is_narrow || access.active().all(|known| Some(known) == first);
        let law = Scatter {
            slots: slots.max(1),
            spacing: Bytes(width as f64),
            cyclic: false,
        };
        let visit = self
            .loops
            .iter()
            .fold(0_u64, |visit, open| visit.rotate_left(21) ^ open.begun);
        let addresses = access.addresses.all_mut();
        for lane in each_lane(access.lanes) {
            let work_item = self.number * LANES as u64 + lane as u64;
            let slot = match pattern {
                Addresses::Random => scatter::place(&law, access.site.into(), work_item, visit),
                Addresses::Contiguous => {
                    work_item.wrapping_add(visit.wrapping_mul(launch.work_items())) % law.slots
                }
                Addresses::Same => 0,
            };
            let start = if is_narrow { addresses[lane] } else { base };
            addresses[lane] = start.wrapping_add(slot * width);
        }
        let scattered = pattern == Addresses::Random && access.space == Space::Global;
        access.scatter = (scattered && is_from_one_place).then_some(law);
    }
}
