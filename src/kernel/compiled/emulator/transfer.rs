//! Vector loads, stores and atomics, lane by lane from the first.

use super::{Emulator, Wave};
use crate::Result;
use crate::kernel::compiled::isa::{
    Addressing, Lanes, Memory, Segment, Span, Target, Transfer, each_lane,
};
use crate::work::{AccessKind, LANES};

/// The most dwords at one address.
const DWORDS: usize = 4;

impl Emulator<'_> {
    pub(super) fn memory(&mut self, memory: &Memory, wave: &mut Wave) -> Result<()> {
        let mut lanes = wave.registers.exec();
        while lanes != 0 {
            let target = wave.registers.target(memory, lanes, true, &mut self.room);
            if self.watcher.is_some() && self.access.lanes == 0 {
                (self.program).describe((wave.at, wave.number), memory, &target, &mut self.access);
            }
            if memory.addressing == Addressing::Shuffle {
                break;
            }
            // A lane out of a buffer's range or the LDS's reads 0.
            let mut loaded = [[[0; LANES]; DWORDS]; 2];
            for (transfer, loaded) in memory.transfers().zip(&mut loaded) {
                self.transfer(memory, (&target, transfer), wave, loaded)?;
            }
            for (transfer, loaded) in memory.transfers().zip(&loaded) {
                for (register, values) in transfer
                    .result
                    .into_iter()
                    .flat_map(Span::registers)
                    .zip(loaded)
                {
                    wave.registers
                        .set_vector(register, lanes & !target.elsewhere, values);
                }
            }
            lanes = target.elsewhere;
        }
        Ok(())
    }

    fn transfer(
        &mut self,
        memory: &Memory,
        (target, transfer): (&Target, Transfer),
        wave: &mut Wave,
        loaded: &mut [Lanes; DWORDS],
    ) -> Result<()> {
        let (width, registers) = (memory.width as usize, &wave.registers);
        let stored = transfer.data[0].unwrap_or(Span::new(0, 1));
        let stored: [&Lanes; DWORDS] =
            std::array::from_fn(|dword| registers.vector(stored.at(dword as u16).first));
        for lane in each_lane(target.lanes) {
            let address = target.addresses[lane].wrapping_add(transfer.distance);
            let bytes = match target.segment {
                Segment::Global => self.global.bytes(address, width),
                Segment::Lds => (self.lds.get_mut(address as u32 as usize..))
                    .and_then(|rest| rest.get_mut(..width)),
                Segment::Scratch => wave.scratch.bytes(lane, address as usize, width),
            };
            let Some(bytes) = bytes else {
                match target.segment {
                    Segment::Lds => continue,
                    Segment::Global => return Err(self.stray(wave, address)),
                    Segment::Scratch => {
                        return Err(self.fault(
                            wave,
                            "a private array's index is out of range, or the stack has overflowed",
                        ));
                    }
                }
            };
            let (dwords, rest) = bytes.as_chunks_mut::<4>();
            if memory.kind != AccessKind::Store {
                for (loaded, dword) in loaded.iter_mut().zip(&*dwords) {
                    loaded[lane] = u32::from_le_bytes(*dword);
                }
                if !rest.is_empty() {
                    loaded[0][lane] = memory.extended(
                        rest.iter()
                            .rfold(0, |all, &byte| all << 8 | u32::from(byte)),
                    );
                }
            }
            if let Some(update) = memory.update {
                let old = u64::from(loaded[0][lane]) | u64::from(loaded[1][lane]) << 32;
                let new = registers.updated(update, &transfer, lane, old);
                bytes.copy_from_slice(&new.to_le_bytes()[..width]);
            } else if memory.kind == AccessKind::Store {
                for (dword, stored) in dwords.iter_mut().zip(stored) {
                    *dword = stored[lane].to_le_bytes();
                }
                (rest.iter_mut().zip(stored[0][lane].to_le_bytes()))
                    .for_each(|(own, byte)| *own = byte);
            }
        }
        Ok(())
    }
}
