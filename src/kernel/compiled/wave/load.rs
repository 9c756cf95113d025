//! What loads from global memory and scratch return. Arguments, the dispatch packet, the file's constants,
//! buffers whose contents are given and what a wave has put in scratch are known; anything else is data.

use super::shadow::Word;
use super::{Run, Stage, Unknown, Wave};
use crate::Result;
use crate::hash::combine;
use crate::kernel::compiled::arguments::Use;
use crate::kernel::compiled::assume::Note;
use crate::kernel::compiled::isa::{Memory, Purpose, Segment, Source, Span, Target, each_lane};
use crate::kernel::compiled::layout::Region;
use crate::work::{Access, AccessKind};

impl Wave<'_> {
    /// The value that the user has given to a dword of this load.
    fn given(&self, dword: u16) -> Option<(u64, Unknown)> {
        let words = self.program.given.get(&self.at)?;
        Some((u64::from(*words.get(usize::from(dword))?), Unknown::NONE))
    }

    /// A dword of data that all lanes load from one address.
    fn shared_data(&self, address: u64, placed: Unknown, dword: u16, bits: u8) -> Unknown {
        let own = address.wrapping_add(4 * u64::from(dword));
        let identity = match placed.is_some() {
            true => combine(combine(own, placed.identity.into()), self.visit()) >> 16,
            false => own,
        };
        Unknown::shared(self.at, dword, identity, bits).of(Region::of(address).array_bit())
    }

    /// A dword of data that a vector instruction returns.
    pub(super) fn unread(
        &self,
        memory: &Memory,
        target: &Target,
        address: Unknown,
        dword: u16,
    ) -> Unknown {
        let bits = 8 * memory.width.min(4) as u8;
        let is_shared = memory.kind == AccessKind::Load
            && target.segment != Segment::Scratch
            && !address.has(Unknown::VARYING | Unknown::GUESS);
        match is_shared && target.is_uniform() {
            true if target.segment == Segment::Lds => {
                Unknown::shared(self.at, dword, self.chance(), bits)
            }
            true => self.shared_data(target.first(), address, dword, bits),
            false => Unknown::varying(bits).of(Region::of(target.first()).array_bit()),
        }
    }

    pub(super) fn scalar_load(
        &mut self,
        (result, dwords, wanted): (Option<Span>, u16, u16),
        parts: &[Source; 3],
        run: &mut Run,
        access: Option<&mut Access>,
    ) -> Result<()> {
        let address = self.registers.values.scalar_address(parts);
        let unknown = (parts.iter()).fold(Unknown::NONE, |all, part| {
            all | self.registers.unknown(part, 0)
        });
        if !unknown.is_some() {
            if self.is_with_host(address, run) {
                result.inspect(|&result| self.registers.forget(result, 0, Unknown::NONE));
                return Ok(());
            }
            // The compiler may widen a scalar load past what the source reads.
            self.check_contents([address].into_iter(), 1)?;
        }
        // An argument that only this address depends on is not asked for.
        if let Some(access) = access.filter(|_| !unknown.has(Unknown::MISSING)) {
            self.program
                .describe_scalar(self.at, address, dwords, access);
            self.place_access(address, unknown, run, access)?;
        }
        let registers = (0..).zip(result.into_iter().flat_map(Span::registers));
        for (dword, register) in registers.filter(|(dword, _)| wanted >> dword & 1 == 1) {
            let known = || {
                let (value, own) = self
                    .program
                    .read(address.wrapping_add(4 * u64::from(dword)), 4)?;
                (!unknown.has(Unknown::DATA)).then_some((value, own | unknown))
            };
            let data = || (0, self.shared_data(address, unknown, dword, 32));
            let (value, unknown) = self.given(dword).or_else(known).unwrap_or_else(data);
            self.registers
                .set_scalar(Span::new(register, 1), value, [unknown; 2]);
        }
        Ok(())
    }

    pub(super) fn vector_load(
        &mut self,
        memory: &Memory,
        result: Span,
        target: &Target,
        address: Unknown,
        run: &mut Run,
    ) {
        if !address.is_some() && self.draw_tickets(memory, result, target, run).is_some() {
            return;
        }
        let region = Region::of(target.first());
        let is_known = target.segment == Segment::Scratch
            || self.program.arguments.filled(region).is_some()
            || match self.program.allocation_at(target.first()) {
                Some((placement, place, allocation)) => {
                    placement.note(place, Use::Follows);
                    // What a load that passes the L1 by finds there is up to the other workgroups.
                    allocation.is_known() && !memory.coherent
                }
                None => region.is_constant(),
            };
        let is_readable =
            memory.kind == AccessKind::Load && is_known && !address.has(Unknown::DATA);
        let slot = target.spill_slot(memory.width).filter(|_| is_readable);
        for (dword, register) in (0..).zip(result.registers()) {
            let mut word = Word::ZERO;
            if let Some((value, _)) = self.given(dword) {
                word.values.fill(value as u32);
            } else if let Some(spilled) =
                slot.and_then(|slot| self.registers.scratch(slot + u32::from(dword)))
            {
                word = spilled.clone();
                word.doubt.add(target.lanes, address);
            } else if is_readable {
                for lane in each_lane(target.lanes) {
                    let read = self
                        .read(memory, target, lane, dword)
                        .map(|(value, own)| (value, own | address));
                    word.set(
                        lane,
                        read.unwrap_or_else(|| (0, self.unread(memory, target, address, dword))),
                    );
                }
            } else {
                word.doubt
                    .set(target.lanes, self.unread(memory, target, address, dword));
            }
            self.registers.set_word(register, target.lanes, &word);
        }
    }

    /// What one lane loads into one register, if it is known.
    fn read(
        &self,
        memory: &Memory,
        target: &Target,
        lane: usize,
        dword: u16,
    ) -> Option<(u32, Unknown)> {
        let address = target.addresses[lane].wrapping_add(4 * u64::from(dword));
        let (value, unknown) = match target.segment {
            // Programs read private memory that they have not written only where the value does not matter.
            Segment::Scratch => match self.registers.scratch((address / 4) as u32) {
                Some(word) => (
                    word.values[lane] >> (address % 4 * 8),
                    word.doubt.of(1 << lane).mixed(),
                ),
                None => (!self.registers.is_scratch_full()).then_some((0, Unknown::NONE))?,
            },
            _ => self
                .program
                .read(address, memory.width.min(4))
                .map(|(value, unknown)| (value as u32, unknown))?,
        };
        Some((memory.extended(value), unknown))
    }

    pub(super) fn store_scratch(
        &mut self,
        memory: &Memory,
        data: Span,
        target: &Target,
        address: Unknown,
    ) {
        if address.has(Unknown::DATA) {
            return self.forget_private_array(memory, target, address);
        }
        let slot = target.spill_slot(memory.width);
        for (dword, register) in (0..).zip(data.registers()) {
            let mut source = self.registers.word(register);
            source.doubt.add(target.lanes, address);
            if let Some(slot) = slot {
                (self.registers.scratch_mut(slot + dword).into_iter())
                    .for_each(|word| word.copy(target.lanes, &source));
                continue;
            }
            for lane in each_lane(target.lanes) {
                let offset = target.addresses[lane];
                let Some(word) = self.registers.scratch_mut((offset / 4) as u32 + dword) else {
                    continue;
                };
                let shift = offset % 4 * 8;
                let field = u32::MAX >> (32 - 8 * memory.width.min(4)) << shift;
                let kept = word.doubt.of(1 << lane).only_if(memory.width < 4);
                let value = word.values[lane] & !field | source.values[lane] << shift & field;
                word.set(lane, (value, source.doubt.of(1 << lane).mixed() | kept));
            }
        }
    }

    /// After a store at an unknown index. An array is taken to end before the next pointer.
    fn forget_private_array(&mut self, memory: &Memory, target: &Target, address: Unknown) {
        let (first, lane) = (
            (target.first() / 4) as u32,
            target.lanes.trailing_zeros() as usize,
        );
        let end = self.program.info.scratch_bytes.div_ceil(4).max(first + 1);
        for dword in (first..end).take(address.reach(memory.width)) {
            let high = self
                .registers
                .scratch(dword + 1)
                .map_or(0, |word| word.values[lane]);
            let is_pointer = self
                .program
                .arguments
                .points_at(Region::of(u64::from(high) << 32));
            match self.registers.scratch_mut(dword).filter(|_| !is_pointer) {
                Some(word) => word
                    .doubt
                    .add(target.lanes, Unknown::VARYING.of(address.arrays)),
                None => return,
            }
        }
    }

    /// Gives an atomic sum its result, if it draws from a counter that the workgroups share.
    fn draw_tickets(
        &mut self,
        memory: &Memory,
        result: Span,
        target: &Target,
        run: &mut Run,
    ) -> Option<()> {
        let update = memory
            .update
            .filter(|own| own.purpose == Purpose::Count && self.given(0).is_none())?;
        let (transfer, counter) = (memory.transfers().next()?, target.first());
        let is_known = !self
            .registers
            .unknown(&transfer.data[0]?.into(), target.lanes)
            .is_some();
        (is_known && target.is_uniform() && self.stage != Stage::Diagnostics).then_some(())?;
        let amounts = Vec::from_iter(
            each_lane(target.lanes)
                .map(|lane| self.registers.values.updated(update, &transfer, lane, 0)),
        );
        if self.stage == Stage::Counters {
            run.survey
                .draws
                .entry(counter)
                .or_insert(amounts.iter().fold(0, |all, own| own.wrapping_add(all)));
            return None;
        }
        let (shares, launch) = (
            self.program.shares().get(&counter)?,
            &self.program.info.launch,
        );
        let sum = |shares: &[u64]| shares.iter().fold(0, |all, own| own.wrapping_add(all));
        let (workgroup, wave) = (
            self.number / shares.len() as u64,
            self.number as usize % shares.len(),
        );
        let draws = self.registers.draws.entry(counter).or_default();
        let round = u64::from(std::mem::replace(draws, draws.wrapping_add(1)));
        let before = (round * launch.workgroup_count() + workgroup).wrapping_mul(sum(shares));
        let start = self.program.read(counter, 4).map_or(0, |(value, _)| value);
        let (mut next, mut words) = (
            before
                .wrapping_add(start)
                .wrapping_add(sum(&shares[..wave])),
            [Word::ZERO; 2],
        );
        for (lane, amount) in each_lane(target.lanes).zip(amounts) {
            (words[0].values[lane], words[1].values[lane]) = (next as u32, (next >> 32) as u32);
            next = next.wrapping_add(amount);
        }
        (result.registers().zip(&words))
            .for_each(|(register, word)| self.registers.set_word(register, target.lanes, word));
        self.program.notes.add(self.at, Note::Tickets, 0);
        Some(())
    }
}
