//! The addresses of vector memory and LDS instructions.

use super::{Registers, Workspace, each_lane};
use crate::kernel::compiled::isa::operation::vectorised;
use crate::kernel::compiled::isa::{Addressing, Memory, Span};
use crate::kernel::compiled::layout::{LDS_APERTURE, Region, SCRATCH_APERTURE};
use crate::work::LANES;

/// What a lane's address counts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Segment {
    Global,
    Lds,
    /// The lane's own scratch.
    Scratch,
}

/// An access as the kernel computes it.
pub struct Target {
    pub segment: Segment,
    /// The lanes that make it. Those out of a buffer's range do not.
    pub lanes: u64,
    /// Those of a flat access that go to another segment than the first.
    pub elsewhere: u64,
    pub addresses: [u64; LANES],
}

impl Target {
    pub fn first(&self) -> u64 {
        self.addresses[self.lanes.trailing_zeros() as usize % LANES]
    }

    /// Whether all its lanes have one address.
    pub fn is_uniform(&self) -> bool {
        each_lane(self.lanes).all(|lane| self.addresses[lane] == self.first())
    }

    /// The dword of scratch at which all lanes start an access of whole dwords, as in a spill.
    pub fn spill_slot(&self, width: u32) -> Option<u32> {
        let is_whole =
            self.segment == Segment::Scratch && width >= 4 && self.first().is_multiple_of(4);
        (is_whole && self.lanes != 0 && self.is_uniform()).then_some((self.first() / 4) as u32)
    }
}

fn segment_of(flat: u64) -> Segment {
    match flat >> 48 << 48 {
        LDS_APERTURE => Segment::Lds,
        SCRATCH_APERTURE => Segment::Scratch,
        _ => Segment::Global,
    }
}

impl Registers {
    /// That of some lanes. A buffer's range counts only if it `is_bounded`.
    pub fn target(
        &self,
        memory: &Memory,
        lanes: u64,
        is_bounded: bool,
        room: &mut Workspace,
    ) -> Target {
        let scalar = self.at(&memory.scalar, 0);
        let shift = scalar.wrapping_add_signed(memory.offset);
        let [low, high] = self.lanes(&memory.vector, room.first());
        let mut target = Target {
            segment: Segment::Global,
            lanes,
            elsewhere: 0,
            addresses: [0; LANES],
        };
        vectorised(
            #[inline(always)]
            || {
                for (lane, address) in target.addresses.iter_mut().enumerate() {
                    *address =
                        (u64::from(low[lane]) | u64::from(high[lane]) << 32).wrapping_add(shift);
                }
            },
        );
        match memory.addressing {
            Addressing::Global => {}
            Addressing::Scratch => target.segment = Segment::Scratch,
            Addressing::Lds => target.segment = Segment::Lds,
            Addressing::Flat => {
                target.segment = segment_of(target.first());
                let others = each_lane(lanes)
                    .filter(|&lane| segment_of(target.addresses[lane]) != target.segment);
                target.elsewhere = others.fold(0, |all, lane| all | 1 << lane);
                target.lanes &= !target.elsewhere;
            }
            Addressing::Shuffle => {
                target.addresses = std::array::from_fn(|lane| 4 * lane as u64);
                target.segment = Segment::Lds;
            }
            Addressing::Buffer { descriptor, index } => {
                self.in_buffer(descriptor, index, (scalar, is_bounded), &mut target)
            }
        }
        if target.segment != Segment::Global {
            (target.addresses.iter_mut()).for_each(|address| *address &= 0xffff_ffff);
        }
        target
    }

    /// Turns offsets, which include the `scalar` one, into addresses, and drops the lanes out of range.
    fn in_buffer(
        &self,
        descriptor: Span,
        index: Option<Span>,
        (scalar, is_bounded): (u64, bool),
        target: &mut Target,
    ) {
        let [head, tail] = descriptor.halves().map(|half| self.scalar(half));
        let (base, stride) = (head & ((1 << 48) - 1), head >> 48 & 0x3fff);
        if Region::of(base) == Region::SCRATCH {
            // The scalar parts count the bytes of a whole wave.
            let frame = base
                .wrapping_sub(Region::SCRATCH.base())
                .wrapping_add(scalar)
                / LANES as u64;
            target.addresses =
                (target.addresses).map(|address| address.wrapping_sub(scalar).wrapping_add(frame));
            target.segment = Segment::Scratch;
            return;
        }
        let (records, adds_lane) = (tail & 0xffff_ffff, tail >> (119 - 64) & 1);
        for (lane, address) in target.addresses.iter_mut().enumerate() {
            let offset = (address.wrapping_sub(scalar) & 0xffff_ffff) + (scalar & 0xffff_ffff);
            let record = index.map_or(0, |index| self.pair(index, lane)) + adds_lane * lane as u64;
            let checked = if index.is_some() && stride > 0 {
                record
            } else {
                offset
            };
            target.lanes &= !(u64::from(is_bounded && checked >= records) << lane);
            *address = base + record * stride + offset;
        }
    }
}
