//! What loads return. Arguments, the dispatch packet, the file's constants and what a wave has put
//! in scratch are known; anything else is data.

use super::memory::{Home, Reach};
use super::registers::each_lane;
use super::{Doubt, Wave};
use crate::kernel::compiled::isa::{Memory, Source, Span};
use crate::kernel::compiled::layout::Region;
use crate::work::AccessKind;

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
        let readable = is_load
            && !reach.doubt.has(Doubt::DATA)
            && match reach.home {
                Home::Global => Region::of(reach.first()).is_constant(),
                Home::Scratch => true,
                Home::Lds => false,
            };
        let shared = is_load
            && reach.home != Home::Scratch
            && !reach.doubt.is_some()
            && each_lane(reach.lanes).all(|lane| reach.addresses[lane] == reach.first());
        for (dword, register) in (0..).zip(result.registers()) {
            let unknown = if shared {
                Doubt::shared(self.at, dword)
            } else {
                Doubt::VARYING
            };
            self.forget(Span::new(register, 1), unknown);
            let given = self.given(dword);
            if given.is_none() && !(readable && (memory.signed.is_some() || memory.width >= 4)) {
                continue;
            }
            let bytes = memory.width.min(4);
            for lane in each_lane(reach.lanes) {
                let address = reach.addresses[lane].wrapping_add(4 * u64::from(dword));
                let known = || match reach.home {
                    Home::Scratch => self.read_scratch(address, lane),
                    _ => self.program.read(address, bytes),
                };
                if let Some((value, doubt)) =
                    given.or_else(|| known().map(|(value, doubt)| (value, doubt | reach.doubt)))
                {
                    let unused = 64 - 8 * bytes;
                    let value = match memory.signed {
                        Some(true) => ((value << unused) as i64 >> unused) as u64,
                        _ => value << unused >> unused,
                    };
                    self.registers
                        .vector_mut(register)
                        .set_lane(lane, value, doubt);
                }
            }
        }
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
