//! What loads return. Arguments, the dispatch packet, the file's constants, buffers whose contents are
//! given and what a wave has put in scratch are known; anything else is data.

use super::memory::{Segment, Target, spill_slot};
use super::registers::each_lane;
use super::{Unknown, Wave};
use crate::Result;
use crate::kernel::compiled::isa::{Memory, Part, Source, Span};
use crate::kernel::compiled::layout::Region;
use crate::work::{AccessKind, LANES};

impl Wave<'_> {
    /// The value that the user has given to a dword of this load.
    fn given(&self, dword: u16) -> Option<(u64, Unknown)> {
        let words = self.program.given.get(&self.at)?;
        Some((u64::from(*words.get(usize::from(dword))?), Unknown::NONE))
    }

    pub(super) fn scalar_load(&mut self, result: Span, parts: &[Source; 3]) -> Result<()> {
        let registers = &self.registers;
        let (mut address, mut unknown) = (0_u64, Unknown::NONE);
        for part in parts {
            address = address.wrapping_add(registers.uniform(part));
            unknown |= registers.unknown(part, 0);
        }
        // The compiler may widen a scalar load past what the source reads.
        if !unknown.is_some() {
            self.check_contents([address].into_iter(), 1)?;
        }
        for (dword, register) in (0..).zip(result.registers()) {
            let known = || {
                let address = (address & !3).wrapping_add(4 * u64::from(dword));
                let (value, own) = self.program.read(address, 4)?;
                (!unknown.has(Unknown::DATA)).then_some((value, own | unknown))
            };
            let (value, unknown) = self
                .given(dword)
                .or_else(known)
                .unwrap_or((0, Unknown::shared(self.at, dword)));
            self.registers.set_word(register, value, unknown);
        }
        Ok(())
    }

    pub(super) fn vector_load(&mut self, memory: &Memory, result: Span, target: &Target<'_>) {
        let is_load = memory.kind == AccessKind::Load;
        let same = target.segment != Segment::Scratch
            && each_lane(target.lanes).all(|lane| target.addresses[lane] == target.first());
        let known_memory = match target.segment {
            Segment::Global => {
                let region = Region::of(target.first());
                region.is_constant() || self.program.arguments.filled(region).is_some()
            }
            Segment::Scratch => true,
            Segment::Lds => false,
        };
        // A load into half of a register is not followed.
        let readable = is_load
            && known_memory
            && memory.signed.is_some()
            && !target.unknown.has(Unknown::DATA);
        let is_shared = is_load && same && !target.unknown.is_some();
        let slot = spill_slot(memory, target).filter(|_| readable);
        for (dword, register) in (0..).zip(result.registers()) {
            if let Some(word) =
                slot.and_then(|slot| self.registers.scratch(slot + u32::from(dword)))
                && let (Some(unknown), None) = (word.unknown_alike(target.lanes), self.given(dword))
            {
                let values = word.lanes;
                let vector = self.registers.vector_mut(register);
                vector.set(target.lanes, &values, 0, unknown | target.unknown);
                continue;
            }
            let unread = if is_shared {
                Unknown::shared(self.at, dword)
            } else {
                Unknown::varying(8 * memory.width.min(4) as u8)
            };
            let in_lane = |wave: &Self, lane| {
                let read = || readable.then(|| wave.read(memory, target, lane, dword))?;
                wave.given(dword).or_else(read).unwrap_or((0, unread))
            };
            if same || !readable {
                let (value, unknown) =
                    in_lane(self, target.lanes.trailing_zeros() as usize % LANES);
                let lanes = self.registers.exec();
                self.registers
                    .vector_mut(register)
                    .set(lanes, &[value; LANES], 0, unknown);
                continue;
            }
            for lane in each_lane(target.lanes) {
                let (value, unknown) = in_lane(self, lane);
                self.registers
                    .vector_mut(register)
                    .set_lane(lane, value, unknown);
            }
        }
    }

    /// What one lane loads into one register, if it is known.
    fn read(
        &self,
        memory: &Memory,
        target: &Target<'_>,
        lane: usize,
        dword: u16,
    ) -> Option<(u64, Unknown)> {
        let address = target.addresses[lane].wrapping_add(4 * u64::from(dword));
        let bytes = memory.width.min(4);
        let (value, unknown) = match target.segment {
            Segment::Scratch => self.read_scratch(address, lane)?,
            _ => self.program.read(address, bytes)?,
        };
        let loaded = Part::field(0, 8 * bytes, memory.signed == Some(true));
        Some((loaded.of(value), unknown | target.unknown))
    }

    fn read_scratch(&self, offset: u64, lane: usize) -> Option<(u64, Unknown)> {
        let word = self.registers.scratch((offset / 4) as u32)?;
        Some((
            word.lanes[lane] >> (offset % 4 * 8),
            word.unknown(1 << lane),
        ))
    }

    pub(super) fn store_scratch(&mut self, memory: &Memory, data: Span, target: &Target<'_>) {
        // A store from the upper half of a register is not followed.
        let unknown = target.unknown | Unknown::VARYING.only_if(memory.signed.is_none());
        let slot = spill_slot(memory, target);
        for (dword, register) in (0..).zip(data.registers()) {
            let source = self.registers.vector(register).clone();
            if let (Some(slot), Some(own)) = (slot, source.unknown_alike(target.lanes)) {
                if let Some(word) = self.registers.scratch_mut(slot + dword) {
                    word.set(target.lanes, &source.lanes, 0, own | unknown);
                }
                continue;
            }
            for lane in each_lane(target.lanes) {
                let offset = target.addresses[lane];
                let Some(word) = self.registers.scratch_mut((offset / 4) as u32 + dword) else {
                    continue;
                };
                let shift = offset % 4 * 8;
                let field = ((1 << (8 * memory.width.min(4))) - 1) << shift;
                let kept = word.unknown(1 << lane).only_if(memory.width < 4);
                let value = word.lanes[lane] & !field | source.lanes[lane] << shift & field;
                word.set_lane(lane, value, source.unknown(1 << lane) | kept | unknown);
            }
        }
    }
}
