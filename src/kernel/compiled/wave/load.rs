//! What loads return. Arguments, the dispatch packet, the file's constants and what a wave has put
//! in scratch are known; anything else is data.

use super::memory::{Home, Reach};
use super::registers::each_lane;
use super::{Doubt, Wave};
use crate::kernel::compiled::isa::{Memory, Part, Source, Span};
use crate::kernel::compiled::layout::Region;
use crate::work::{AccessKind, LANES};

impl Wave<'_> {
    /// The value that the user has given to a dword of this load.
    fn given(&self, dword: u16) -> Option<(u64, Doubt)> {
        let words = self.program.given.get(&self.at)?;
        Some((u64::from(*words.get(usize::from(dword))?), Doubt::NONE))
    }

    pub(super) fn scalar_load(&mut self, result: Span, parts: &[Source; 3]) {
        let registers = &self.registers;
        let address = parts
            .iter()
            .fold(0_u64, |sum, part| sum.wrapping_add(registers.uniform(part)))
            & !3;
        let doubt = parts
            .iter()
            .fold(Doubt::NONE, |doubt, part| doubt | registers.doubt(part, 0));
        for (dword, register) in (0..).zip(result.registers()) {
            let known = || {
                let (value, own) = self
                    .program
                    .read(address.wrapping_add(4 * u64::from(dword)), 4)?;
                (!doubt.has(Doubt::DATA)).then_some((value, own | doubt))
            };
            let (value, doubt) = self
                .given(dword)
                .or_else(known)
                .unwrap_or((0, Doubt::shared(self.at, dword)));
            self.registers.set_word(register, value, doubt);
        }
    }

    pub(super) fn vector_load(&mut self, memory: &Memory, result: Span, reach: &Reach<'_>) {
        let is_load = memory.kind == AccessKind::Load;
        let same = reach.home != Home::Scratch
            && each_lane(reach.lanes).all(|lane| reach.addresses[lane] == reach.first());
        let known_memory = match reach.home {
            Home::Global => Region::of(reach.first()).is_constant(),
            Home::Scratch => true,
            Home::Lds => false,
        };
        // A load into half of a register is not followed.
        let readable =
            is_load && known_memory && memory.signed.is_some() && !reach.doubt.has(Doubt::DATA);
        let is_shared = is_load && same && !reach.doubt.is_some();
        for (dword, register) in (0..).zip(result.registers()) {
            let unknown = if is_shared {
                Doubt::shared(self.at, dword)
            } else {
                Doubt::VARYING
            };
            let in_lane = |wave: &Self, lane| {
                let read = || {
                    readable
                        .then(|| wave.read(memory, reach, lane, dword))
                        .flatten()
                };
                wave.given(dword).or_else(read).unwrap_or((0, unknown))
            };
            if same || !readable {
                let (value, doubt) = in_lane(self, reach.lanes.trailing_zeros() as usize % LANES);
                let lanes = self.registers.exec();
                self.registers
                    .vector_mut(register)
                    .set(lanes, &[value; LANES], 0, doubt);
                continue;
            }
            for lane in each_lane(reach.lanes) {
                let (value, doubt) = in_lane(self, lane);
                self.registers
                    .vector_mut(register)
                    .set_lane(lane, value, doubt);
            }
        }
    }

    /// What one lane loads into one register, if it is known.
    fn read(
        &self,
        memory: &Memory,
        reach: &Reach<'_>,
        lane: usize,
        dword: u16,
    ) -> Option<(u64, Doubt)> {
        let address = reach.addresses[lane].wrapping_add(4 * u64::from(dword));
        let bytes = memory.width.min(4);
        let (value, doubt) = match reach.home {
            Home::Scratch => self.read_scratch(address, lane)?,
            _ => self.program.read(address, bytes)?,
        };
        let loaded = Part::Field {
            shift: 0,
            bits: 8 * bytes,
            signed: memory.signed == Some(true),
        };
        Some((loaded.of(value), doubt | reach.doubt))
    }

    fn read_scratch(&self, offset: u64, lane: usize) -> Option<(u64, Doubt)> {
        let word = self.registers.scratch((offset / 4) as u32)?;
        Some((word.lanes[lane] >> (offset % 4 * 8), word.doubt(1 << lane)))
    }

    pub(super) fn store_scratch(&mut self, memory: &Memory, data: Span, reach: &Reach<'_>) {
        // A store from the upper half of a register is not followed.
        let doubt = reach.doubt
            | if memory.signed.is_none() {
                Doubt::VARYING
            } else {
                Doubt::NONE
            };
        for (dword, register) in (0..).zip(data.registers()) {
            let source = self.registers.vector(register).clone();
            for lane in each_lane(reach.lanes) {
                let offset = reach.addresses[lane];
                let Some(word) = self.registers.scratch_mut((offset / 4) as u32 + dword) else {
                    continue;
                };
                let shift = offset % 4 * 8;
                let field = ((1 << (8 * memory.width.min(4))) - 1) << shift;
                let kept = if memory.width < 4 {
                    word.doubt(1 << lane)
                } else {
                    Doubt::NONE
                };
                let value = word.lanes[lane] & !field | source.lanes[lane] << shift & field;
                word.set_lane(lane, value, source.doubt(1 << lane) | kept | doubt);
            }
        }
    }
}
