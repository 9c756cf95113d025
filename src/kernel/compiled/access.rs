//! Turns an access as a kernel computes it into one as the engines see it.
//!
//! Blind spot: a load straight into the LDS is not charged for its write.

use super::allocation::Allocation;
use super::arguments::Use;
use super::isa::{Memory, Purpose, Segment, Target, each_lane};
use super::layout::Region;
use super::program::Bound;
use crate::work::{Access, AccessKind, LANES, LaneAddresses, Space, buffer_base};
use std::sync::atomic::Ordering::Relaxed;

/// Waves take turns in this many areas of scratch: about the wave slots of one XCD.
const SCRATCH_AREAS: u64 = 4096;
/// The most bytes that a lane accesses.
const WIDEST: u32 = 16;

/// What is added to a global address to give it among the streams' addresses.
fn shift_of(address: u64) -> u64 {
    let region = Region::of(address);
    buffer_base(region.buffer()).wrapping_sub(region.base())
}

impl Bound {
    /// For the instruction at a place, in the wave that has some number in order of dispatch.
    pub(super) fn describe(
        &self,
        (at, wave): (usize, u64),
        memory: &Memory,
        target: &Target,
        access: &mut Access,
    ) {
        if memory.coherent && target.segment == Segment::Global && self.code.polls(at) {
            self.has_polled.store(true, Relaxed);
        }
        access.site = at as u32;
        access.space = if target.segment == Segment::Lds {
            Space::Lds
        } else {
            Space::Global
        };
        (access.kind, access.width, access.lanes) = (memory.kind, memory.width, target.lanes);
        (access.non_temporal, access.coherent) = (memory.non_temporal, memory.coherent);
        (access.scratch, access.paired) =
            (target.segment == Segment::Scratch, memory.second.is_some());
        (access.scalar, access.retried, access.scatter) = (false, false, None);
        access.float_sum = memory.is_for(Purpose::FloatSum);
        access.addresses = match target.segment {
            Segment::Lds => LaneAddresses::Listed(target.addresses),
            Segment::Global if self.placement().is_some() => {
                self.in_allocations(at, memory, target)
            }
            Segment::Global => {
                let shift = shift_of(target.first());
                LaneAddresses::from_fn(|lane| target.addresses[lane].wrapping_add(shift))
            }
            // The lanes' dwords are interleaved.
            Segment::Scratch => {
                let area = u64::from(self.kernel.metadata.scratch_bytes) * LANES as u64;
                let base = buffer_base(Region::SCRATCH.buffer()) + wave % SCRATCH_AREAS * area;
                let place = |offset: u64| base + offset / 4 * 4 * LANES as u64 + offset % 4;
                let step = u64::from(memory.width.max(4));
                // A spill takes as long with half of its lanes as with all: its halves lie in two
                // pseudo-channels, and the busier one sets the pace.
                if target.spill_slot(memory.width).is_some() {
                    access.lanes |= access.lanes.rotate_left(32);
                    let first = place(target.first());
                    LaneAddresses::Strided { first, step }
                } else {
                    LaneAddresses::from_fn(|lane| {
                        place(target.addresses[lane]) + lane as u64 * step
                    })
                }
            }
        };
    }

    /// An address in a program's own memory, moved into the buffer of its allocation.
    pub(super) fn placed(&self, address: u64) -> u64 {
        let found = self.allocation_at(address);
        address.wrapping_add(found.map_or(0, |(placement, place, _)| placement.shift(place)))
    }

    /// The same for an access, which is noted among the uses of each allocation that it reaches.
    fn in_allocations(&self, at: usize, memory: &Memory, target: &Target) -> LaneAddresses {
        let uses: &[Use] = match memory.kind {
            AccessKind::Load => &[Use::Loads],
            AccessKind::Store => &[Use::Stores],
            AccessKind::Atomic if self.code.retries_in_place(at) => &[Use::Loads, Use::Retries],
            AccessKind::Atomic => &[Use::Loads, Use::Stores],
        };
        let (mut addresses, mut latest, mut shift) = (target.addresses, None::<&Allocation>, 0);
        for lane in each_lane(target.lanes) {
            let address = addresses[lane];
            if !latest.is_some_and(|own| own.holds(address)) {
                let found = self.allocation_at(address);
                if let Some((placement, place, _)) = found {
                    uses.iter().for_each(|&usage| placement.note(place, usage));
                }
                let placed = self.placed(address);
                shift = (placed.wrapping_add(shift_of(placed))).wrapping_sub(address);
                latest = found.map(|own| own.2);
            }
            addresses[lane] = address.wrapping_add(shift);
        }
        LaneAddresses::Listed(addresses)
    }

    /// A scalar load. Every launch reads its arguments and its dispatch packet, so the cost of that is in
    /// the latency of any scalar load, and they make no access.
    pub(super) fn describe_scalar(
        &self,
        at: usize,
        address: u64,
        dwords: u16,
        access: &mut Access,
    ) {
        if Region::of(address).is_of_launch() {
            return;
        }
        let bytes = 4 * u32::from(dwords);
        // It may take in several variables.
        if let Some(placement) = self.placement() {
            let reached = placement.overlapping(address..address.saturating_add(bytes.into()));
            reached.for_each(|place| placement.note(place, Use::Loads));
        }
        let address = self.placed(address);
        *access = Access {
            site: at as u32,
            width: bytes.min(WIDEST),
            lanes: (1 << bytes.div_ceil(WIDEST)) - 1,
            addresses: LaneAddresses::Strided {
                first: (address & !3).wrapping_add(shift_of(address)),
                step: WIDEST.into(),
            },
            scalar: true,
            ..Access::IDLE
        };
    }
}
