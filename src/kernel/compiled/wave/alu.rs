//! Scalar and vector arithmetic, and moves between lanes.

use super::extreme::Extreme;
use super::registers::each_lane;
use super::{Run, Unknown, Wave};
use crate::Result;
use crate::kernel::compiled::assume::{Branches, Note};
use crate::kernel::compiled::isa::{
    Alu, EXEC, Flag, Guess, Reg, Source, Span, Taint, VSKIP, is_vector,
};
use crate::work::LANES;

/// Values of unknown data that between them turn each bit on and off, alone and beside its neighbours.
const PROBES: [u64; 4] = [0xffff_ffff, 0x5555_5555, 0xaaaa_aaaa, 0x9e37_79b9];

impl Wave<'_> {
    /// Why the low and high halves of a result are unknown.
    fn unknown_halves(&self, alu: &Alu, lanes: u64) -> [Unknown; 2] {
        let [mut low, mut high] = [Unknown::NONE; 2];
        for source in &alu.sources {
            let halves = self.registers.unknown_halves(source, lanes);
            low |= halves[0];
            high |= halves[1];
        }
        match alu.operation.taint {
            Taint::Halves => [low, high],
            Taint::Upward => [low, low | high],
            _ => [low | high; 2],
        }
    }

    /// How many bits of a result the one source that is data can change, as after a mask or a shift.
    fn varying_bits(&self, alu: &Alu, lanes: u64, known: [u64; 3]) -> Option<u8> {
        let is_data = |&at: &usize| self.registers.unknown(&alu.sources[at], lanes).is_some();
        let mut data = (0..3).filter(is_data);
        let at = data.next().filter(|_| data.next().is_none())?;
        let result = |probe: u64| {
            let (mut sources, mut value) = (known, [0]);
            sources[at] = alu.sources[at].part.map_or(probe, |part| part.of(probe));
            (alu.operation.evaluate)(&mut value, sources.each_ref().map(std::slice::from_ref));
            value[0] as u32
        };
        let changed =
            (PROBES.iter()).fold(0, |changed, &probe| changed | result(probe) ^ result(0));
        Some(changed.count_ones() as u8).filter(|&bits| bits > 0)
    }

    /// The assumed outcome of a comparison of unknown data, and why it is only assumed.
    fn guess(&self, alu: &Alu, unknown: Unknown) -> Option<(bool, Unknown)> {
        let Flag::Test(guess) = alu.operation.flag else {
            return None;
        };
        if !unknown.has(Unknown::DATA) {
            return None;
        }
        // No argument can change a guess, so one that is missing is not asked for.
        let origin = unknown.origin().filter(|_| !unknown.has(Unknown::VARYING));
        if let Some((load, _)) = origin {
            self.program.notes.add(load, Note::Shared);
        }
        Some(match (self.program.assumptions.branches, guess) {
            (Branches::Likely, Guess::False) => (false, Unknown::LIKELY),
            (Branches::Likely, Guess::True) => (true, Unknown::LIKELY),
            (branches, _) => (branches != Branches::Skip, Unknown::OPEN),
        })
    }

    /// Writes scalar registers. A write to EXEC decides which lanes run.
    fn set_scalar(
        &mut self,
        span: Span,
        value: u64,
        halves: [Unknown; 2],
        run: &mut Run,
    ) -> Result<()> {
        if span == EXEC {
            let unknown = halves[0] | halves[1];
            self.rely_on(unknown)?;
            if unknown.is_some() && value & !self.registers.exec() == 0 && !self.ends_iteration() {
                self.program.notes.add(self.at, Note::Branch);
            }
            if let Some(trace) = &mut run.trace {
                trace.decide(value);
            }
        }
        self.registers.set_scalar(span, value, halves);
        Ok(())
    }

    /// Whether the next instruction can leave the loop, and so has a note of its own.
    fn ends_iteration(&self) -> bool {
        let code = &self.program.code;
        let ways = code.instructions[self.at + 1]
            .target()
            .map(|target| [target, self.at + 2]);
        let open = self.loops.last().zip(ways);
        open.is_some_and(|(open, ways)| ways.iter().any(|&way| !code.contains(open.id, way)))
    }

    /// Decides [`VSKIP`], which is a branch around the vector instructions that follow.
    fn skips(&self, mut outcome: bool, unknown: Unknown, run: &mut Run) -> Result<bool> {
        if unknown.is_some() {
            self.rely_on(unknown)?;
            self.program.notes.add(self.at, Note::Branch);
            outcome = self.program.assumptions.branches == Branches::Skip;
        }
        if let Some(trace) = &mut run.trace {
            trace.decide(outcome.into());
        }
        Ok(outcome)
    }

    pub(super) fn scalar_alu(&mut self, alu: &Alu, run: &mut Run) -> Result<()> {
        let halves = self.unknown_halves(alu, 0);
        let [a, b, c] = alu
            .sources
            .each_ref()
            .map(|source| self.registers.uniform(source));
        let mut value = [0];
        (alu.operation.evaluate)(&mut value, [&[a], &[b], &[c]]);
        let [value] = value;
        if let Some(flag) = alu.flag {
            let wide = alu.result.is_some_and(|result| result.count == 2);
            let outcome = match alu.operation.flag {
                Flag::NonZero if wide => value != 0,
                Flag::NonZero => value as u32 != 0,
                Flag::Carry => value >> 32 & 1 == 1,
                Flag::Test(_) | Flag::None => value & 1 == 1,
            };
            let unknown = halves[0] | halves[1];
            let (outcome, unknown) = self.guess(alu, unknown).unwrap_or((outcome, unknown));
            if let (Some(trace), Taint::Order(slack), false) =
                (&mut run.trace, alu.operation.taint, unknown.is_some())
            {
                trace.compare([slack(a, b)]);
            }
            if let Some(slacks) = run.slacks.as_mut().filter(|_| !unknown.is_some()) {
                slacks.extend(self.slack(alu, [(a, b)].into_iter()));
            }
            let (outcome, unknown) = match flag {
                VSKIP => (self.skips(outcome, unknown, run)?, Unknown::NONE),
                _ => (outcome, unknown),
            };
            self.registers.set_word(flag.first, outcome.into(), unknown);
        }
        alu.result
            .map_or(Ok(()), |result| self.set_scalar(result, value, halves, run))
    }

    pub(super) fn vector_alu(&mut self, alu: &Alu, run: &mut Run) -> Result<()> {
        let lanes = self.registers.exec();
        let mut halves = self.unknown_halves(alu, lanes);
        let unknown = halves[0] | halves[1];
        if let (Some(flag), Some((outcome, unknown))) = (alu.flag, self.guess(alu, unknown)) {
            return self.set_scalar(flag, if outcome { lanes } else { 0 }, [unknown; 2], run);
        }
        if let (Taint::Float, Some(result), true) = (
            alu.operation.taint,
            alu.result,
            unknown.has(Unknown::VARYING),
        ) {
            self.clobber(result, unknown);
            return Ok(());
        }
        let [a, b, c, values] = &mut run.temp;
        let (registers, sources) = (&self.registers, &alu.sources);
        let a = registers.lanes(&sources[0], a);
        let b = registers.lanes(&sources[1], b);
        let c = registers.lanes(&sources[2], c);
        (alu.operation.evaluate)(values, [a, b, c]);
        if unknown.has(Unknown::VARYING) && alu.result.is_some_and(|result| result.count == 1) {
            let known = [a, b, c].map(|source| source[lanes.trailing_zeros() as usize % LANES]);
            let bits = self.varying_bits(alu, lanes, known);
            halves[0].bits = bits.map_or(unknown.bits, |bits| bits.min(unknown.bits));
        }
        if let (Some(trace), Taint::Order(slack), false) =
            (&mut run.trace, alu.operation.taint, unknown.is_some())
        {
            trace.compare(each_lane(lanes).map(|lane| slack(a[lane], b[lane])));
        }
        if let Some(slacks) = run.slacks.as_mut().filter(|_| !unknown.is_some()) {
            self.note_slacks(alu, [a, b], run.extreme.as_deref(), slacks);
            if let Some(extreme) = Extreme::of(alu, [a, b, c], values) {
                run.extreme = Some(Box::new(extreme));
            }
        }
        for (half, register) in (0..).zip(alu.result.into_iter().flat_map(Span::registers)) {
            let vector = self.registers.vector_mut(register);
            vector.set(lanes, values, 32 * half, halves[usize::from(half)]);
        }
        let Some(flag) = alu.flag else { return Ok(()) };
        let bit = if alu.operation.flag == Flag::Carry {
            1 << 32
        } else {
            1
        };
        let mask = match values.iter().fold(0, |any, value| any | value) & bit {
            0 => 0,
            _ => values
                .iter()
                .rev()
                .fold(0, |mask, value| mask << 1 | u64::from(value & bit != 0)),
        };
        self.set_scalar(flag, mask & lanes, [unknown; 2], run)
    }

    /// Makes registers read as 0, for the given reason.
    pub(super) fn clobber(&mut self, span: Span, unknown: Unknown) {
        let lanes = self.registers.exec();
        for register in span.registers() {
            if is_vector(register) {
                let vector = self.registers.vector_mut(register);
                vector.set(lanes, &[0; LANES], 0, unknown);
            } else {
                self.registers.set_word(register, 0, unknown);
            }
        }
    }

    pub(super) fn read_lane(&mut self, result: Reg, from: Reg, lane: Option<&Source>) {
        let registers = &mut self.registers;
        let first_active = u64::from(registers.exec().trailing_zeros());
        let number = lane.map_or(first_active, |lane| registers.uniform(lane)) as usize % LANES;
        let vector = registers.vector(from);
        let unknown = vector.unknown(1 << number)
            | lane.map_or(Unknown::NONE, |lane| registers.unknown(lane, 0));
        registers.set_word(result, vector.lanes[number], unknown);
    }

    pub(super) fn write_lane(&mut self, result: Reg, value: &Source, lane: &Source) {
        let registers = &mut self.registers;
        let unknown = registers.unknown(value, 0) | registers.unknown(lane, 0);
        let lane = registers.uniform(lane) as usize % LANES;
        let value = registers.uniform(value);
        registers.vector_mut(result).set_lane(lane, value, unknown);
    }
}
