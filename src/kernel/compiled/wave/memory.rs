//! Vector memory and LDS instructions, and where an access goes whose address depends on data.
//!
//! Blind spot: only the lanes of a flat access that go where its first lane does are timed.

use super::shadow::Word;
use super::{OpenLoop, Run, Stage, Unknown, Wave};
use crate::hash::draw;
use crate::kernel::compiled::assume::{Addresses, NARROW_BITS, Note, Spread};
use crate::kernel::compiled::isa::{Addressing, Memory, Purpose, Segment, Span, each_lane};
use crate::kernel::compiled::layout::{HOST_PAGE, Region};
use crate::kernel::description::scatter;
use crate::units::Bytes;
use crate::work::{Access, FIRST_LOADED_BUFFER, LANES, LOADED_BYTES, Scatter, Space, buffer_base};
use crate::{Error, Result};

/// The pointers that one instruction loads lead to so many allocations.
const LOADED_POINTERS: u64 = 1 << 20;

impl Wave<'_> {
    pub(super) fn memory(
        &mut self,
        memory: &Memory,
        run: &mut Run,
        access: Option<&mut Access>,
    ) -> Result<()> {
        let (registers, lanes) = (&self.registers, self.registers.exec());
        let is_needed =
            memory.result.is_some() || memory.data[0].is_some() || self.stage == Stage::Diagnostics;
        if lanes == 0 || access.is_none() && !is_needed {
            return Ok(());
        }
        let mut address =
            registers.unknown(&memory.vector, lanes) | registers.unknown(&memory.scalar, lanes);
        let mut is_bounded = true;
        if let Addressing::Buffer { descriptor, index } = memory.addressing {
            let index = index.map_or(Unknown::NONE, |index| {
                registers.unknown(&index.into(), lanes)
            });
            address |= registers.unknown(&descriptor.halves()[0].into(), 0) | index;
            is_bounded = !registers.unknown_scalar(descriptor.at(2)).is_some();
        }
        let target = registers
            .values
            .target(memory, lanes, is_bounded, &mut run.room);
        if target.segment == Segment::Global && !address.is_some() {
            if target.lanes != 0 && self.is_with_host(target.first(), run) {
                self.answer_for_host(memory);
                return Ok(());
            }
            self.check_contents(
                each_lane(target.lanes).map(|lane| target.addresses[lane]),
                memory.width,
            )?;
        }
        if let Some(access) = access.filter(|access| access.lanes == 0 && target.lanes != 0) {
            self.program
                .describe((self.at, self.number), memory, &target, access);
            let is_retrying = |open: &OpenLoop| self.code.loops[open.id].retries;
            access.retried = memory.is_for(Purpose::CompareAndSwap)
                && self.loops.last().is_some_and(is_retrying);
            if memory.addressing == Addressing::Lds && !address.is_some() {
                self.check_lds(&target.addresses, access);
            }
            self.place_access(target.first(), address, run, access)?;
        }
        match (target.segment, memory.result, memory.data[0]) {
            _ if !is_needed || memory.addressing == Addressing::Shuffle => {}
            (Segment::Lds, ..) => self.in_lds(memory, &target, address, run),
            (_, Some(result), _) => self.vector_load(memory, result, &target, address, run),
            (Segment::Scratch, _, Some(data)) if target.lanes != 0 => {
                self.store_scratch(memory, data, &target, address)
            }
            _ => {}
        }
        // A lane out of a buffer's range reads 0.
        if let Some(result) = memory.result.filter(|_| target.lanes != lanes) {
            self.registers
                .forget(result, lanes & !target.lanes, address);
            self.registers
                .forget(result, target.elsewhere, Unknown::VARYING);
        }
        Ok(())
    }

    /// Whether a known address is one at which `printf` and `assert` talk to the host.
    pub(super) fn is_with_host(&self, address: u64, run: &mut Run) -> bool {
        let is_with_host = HOST_PAGE.contains(&address) && self.program.calls_host();
        if is_with_host {
            self.meet_diagnostic(run);
        }
        is_with_host
    }

    /// The host answers at once: every load gives 0, and every compare-and-swap succeeds.
    fn answer_for_host(&mut self, memory: &Memory) {
        let lanes = self.registers.exec();
        for (dword, register) in (0..).zip(memory.result.into_iter().flat_map(Span::registers)) {
            let word = memory.data[1].map_or(Word::ZERO, |expected| {
                self.registers.word(expected.at(dword).first)
            });
            self.registers.set_word(register, lanes, &word);
        }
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
        addresses
            .find_map(|address| arguments.fault(address, width))
            .map_or(Ok(()), |cause| {
                let (file, line) = self.program.provenance(self.at);
                Err(Error::at_line(file, line, cause))
            })
    }

    /// Having no LDS at all is reported once, for the whole kernel.
    fn check_lds(&self, addresses: &[u64; LANES], access: &Access) {
        let size = u64::from(self.program.info.launch.resources.lds_bytes);
        let may_be_past = size > 0 && addresses.iter().any(|&address| address >= size);
        if may_be_past && access.active().any(|address| address >= size) {
            self.note(self.at, Note::PastLds, 0);
        }
    }

    /// Moves an access whose first lane has this address, as far as that is unknown.
    pub(super) fn place_access(
        &self,
        first: u64,
        unknown: Unknown,
        run: &mut Run,
        access: &mut Access,
    ) -> Result<()> {
        let (region, is_global) = (
            Region::of(self.program.placed(first)),
            access.space == Space::Global && !access.scratch,
        );
        let is_loaded = is_global && !self.program.arguments.points_at(region);
        if access.lanes == 0 || !is_loaded && !unknown.is_some() {
            return Ok(());
        }
        let mut base = buffer_base(region.buffer()) * u64::from(is_global);
        if is_loaded {
            // Each pointer that is loaded from memory is taken to lead to an allocation of its own.
            let (load, dword) = unknown.origin().unwrap_or_default();
            let buffer = FIRST_LOADED_BUFFER + (8 * load as u32 + dword / 2) % FIRST_LOADED_BUFFER;
            let known = base.wrapping_sub(region.base());
            base = buffer_base(buffer)
                + u64::from(unknown.identity) / 8 % LOADED_POINTERS * LOADED_BYTES;
            for address in access.addresses.all_mut() {
                *address =
                    base.wrapping_add_signed(Region::offset_from_null(address.wrapping_sub(known)));
            }
        }
        if unknown.has(Unknown::VARYING) && !access.scratch {
            self.spread_lanes(base, unknown, access);
            return Ok(());
        }
        self.rely_on(unknown, run)?;
        if unknown.has(Unknown::SHARED) && is_global && !is_loaded {
            self.spread_waves(unknown, access);
        } else if unknown.has(Unknown::DRAWN) {
            self.note_address(Spread::Drawn, unknown);
        } else if unknown.has(Unknown::GUESS | Unknown::VARYING) {
            self.note_branch(unknown);
        }
        Ok(())
    }

    fn note_address(&self, spread: Spread, unknown: Unknown) {
        if self.stage == Stage::Stream {
            self.program
                .notes
                .add_address(self.at, spread, unknown.arrays);
        }
    }

    /// Places an access whose addresses depend on each lane's own data. A narrow index counts from the
    /// part of the address that is known, and any other from the `base` of its buffer.
    fn spread_lanes(&self, base: u64, unknown: Unknown, access: &mut Access) {
        let (assumptions, launch, bits) = (
            &self.program.assumptions,
            &self.program.info.launch,
            unknown.bits,
        );
        let (pattern, span) = assumptions.on_line(&self.code.line(self.at).named);
        self.note_address(Spread::Lanes(bits), unknown);
        let (width, is_narrow) = (
            u64::from(access.width),
            bits <= NARROW_BITS && span.is_none(),
        );
        let slots = match (access.space, span) {
            (Space::Lds, _) => (u64::from(launch.resources.lds_bytes) / width).min(1 << bits),
            (Space::Global, Some(span)) => span / width,
            (Space::Global, None) if is_narrow => 1 << bits,
            (Space::Global, None) => assumptions.range(launch.work_items()),
        };
        let first = access.active().next();
        let is_from_one_place = !is_narrow || access.active().all(|known| Some(known) == first);
        let law = Scatter {
            slots: slots.max(1),
            spacing: Bytes(width as f64),
            cyclic: false,
        };
        let (visit, addresses) = (self.visit(), access.addresses.all_mut());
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

    /// Moves all lanes alike, by an index that they share. It is the same wherever it is loaded from the
    /// same place.
    fn spread_waves(&self, unknown: Unknown, access: &mut Access) {
        let (assumptions, step) = (&self.program.assumptions, u64::from(unknown.step));
        let (pattern, span) = assumptions.on_line(&self.code.line(self.at).named);
        self.note_address(Spread::Waves, unknown);
        let usual = assumptions
            .range(self.program.info.launch.workgroup_count())
            .min(1 << unknown.bits);
        let slots = span
            .map_or(usual, |span| span / step.max(1))
            .clamp(1, (1 << 48) / step.max(1));
        let slot = match pattern {
            Addresses::Random => draw(u64::from(unknown.identity) + 1, slots),
            Addresses::Contiguous => u64::from(unknown.identity) / 4 % slots,
            Addresses::Same => 0,
        };
        let first = access.active().next();
        if pattern == Addresses::Random && access.active().all(|own| Some(own) == first) {
            let (spacing, cyclic) = (Bytes(step.max(1) as f64), false);
            access.scatter = Some(Scatter {
                slots,
                spacing,
                cyclic,
            });
        }
        (access.addresses.all_mut().iter_mut())
            .for_each(|address| *address = address.wrapping_add(slot * step));
    }
}
