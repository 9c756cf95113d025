//! Scalar and vector arithmetic, and moves between lanes.

use super::registers::each_lane;
use super::{Doubt, Run, Wave};
use crate::Result;
use crate::kernel::compiled::assume::{Branches, Note};
use crate::kernel::compiled::isa::{Alu, EXEC, Flag, Guess, Nature, Reg, Source, Span, is_vector};
use crate::work::LANES;

impl Wave<'_> {
    /// The doubt about the low and high halves of a result.
    fn doubts(&self, alu: &Alu, lanes: u64) -> [Doubt; 2] {
        let [mut low, mut high] = [Doubt::NONE; 2];
        for source in &alu.sources {
            let doubts = self.registers.doubts(source, lanes);
            low |= doubts[0];
            high |= doubts[1];
        }
        match alu.operation.nature {
            Nature::Halves => [low, high],
            Nature::Upward => [low, low | high],
            _ => [low | high; 2],
        }
    }

    /// The assumed outcome of a comparison of unknown data, and the doubt about it.
    fn guess(&self, alu: &Alu, doubt: Doubt) -> Option<(bool, Doubt)> {
        let Flag::Test(guess) = alu.operation.flag else {
            return None;
        };
        if !doubt.has(Doubt::DATA) {
            return None;
        }
        // No argument can change a guess, so one that is missing is not asked for.
        let origin = doubt.origin().filter(|_| !doubt.has(Doubt::VARYING));
        if let Some((load, _)) = origin {
            self.program.notes.add(load, Note::Shared);
        }
        Some(match (self.program.assumptions.branches, guess) {
            (Branches::Likely, Guess::False) => (false, Doubt::LIKELY),
            (Branches::Likely, Guess::True) => (true, Doubt::LIKELY),
            (branches, _) => (branches != Branches::Skip, Doubt::OPEN),
        })
    }

    /// Writes scalar registers. A write to EXEC decides which lanes run.
    fn set_scalar(
        &mut self,
        span: Span,
        value: u64,
        doubts: [Doubt; 2],
        run: &mut Run,
    ) -> Result<()> {
        if span == EXEC {
            let doubt = doubts[0] | doubts[1];
            self.rely_on(doubt)?;
            if doubt.is_some() && value & !self.registers.exec() == 0 && !self.ends_iteration() {
                self.program.notes.add(self.at, Note::Branch);
            }
            if let Some(trace) = &mut run.trace {
                trace.decide(value);
            }
        }
        self.registers.set_scalar(span, value, doubts);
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

    pub(super) fn scalar_alu(&mut self, alu: &Alu, run: &mut Run) -> Result<()> {
        let doubts = self.doubts(alu, 0);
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
            let doubt = doubts[0] | doubts[1];
            let (outcome, doubt) = self.guess(alu, doubt).unwrap_or((outcome, doubt));
            if let (Some(trace), Nature::Order(gap), false) =
                (&mut run.trace, alu.operation.nature, doubt.is_some())
            {
                trace.compare([gap(a, b)]);
            }
            self.registers.set_word(flag.first, outcome.into(), doubt);
        }
        alu.result
            .map_or(Ok(()), |result| self.set_scalar(result, value, doubts, run))
    }

    pub(super) fn vector_alu(&mut self, alu: &Alu, run: &mut Run) -> Result<()> {
        let lanes = self.registers.exec();
        let doubts = self.doubts(alu, lanes);
        let doubt = doubts[0] | doubts[1];
        if let (Some(flag), Some((outcome, doubt))) = (alu.flag, self.guess(alu, doubt)) {
            return self.set_scalar(flag, if outcome { lanes } else { 0 }, [doubt; 2], run);
        }
        if let (Nature::Float, Some(result), true) =
            (alu.operation.nature, alu.result, doubt.has(Doubt::VARYING))
        {
            self.forget(result, doubt);
            return Ok(());
        }
        let [a, b, c, values] = &mut run.spare;
        let (registers, sources) = (&self.registers, &alu.sources);
        let (a, b) = (
            registers.lanes(&sources[0], a),
            registers.lanes(&sources[1], b),
        );
        (alu.operation.evaluate)(values, [a, b, registers.lanes(&sources[2], c)]);
        if let (Some(trace), Nature::Order(gap), false) =
            (&mut run.trace, alu.operation.nature, doubt.is_some())
        {
            trace.compare(each_lane(lanes).map(|lane| gap(a[lane], b[lane])));
        }
        for (half, register) in (0..).zip(alu.result.into_iter().flat_map(Span::registers)) {
            self.registers.vector_mut(register).set(
                lanes,
                values,
                32 * half,
                doubts[usize::from(half)],
            );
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
        self.set_scalar(flag, mask & lanes, [doubt; 2], run)
    }

    /// Makes registers read as 0, for the given reason.
    pub(super) fn forget(&mut self, span: Span, doubt: Doubt) {
        let lanes = self.registers.exec();
        for register in span.registers() {
            match is_vector(register) {
                true => self
                    .registers
                    .vector_mut(register)
                    .set(lanes, &[0; LANES], 0, doubt),
                false => self.registers.set_word(register, 0, doubt),
            }
        }
    }

    pub(super) fn read_lane(&mut self, result: Reg, from: Reg, lane: Option<&Source>) {
        let registers = &mut self.registers;
        let first_active = u64::from(registers.exec().trailing_zeros());
        let number = lane.map_or(first_active, |lane| registers.uniform(lane)) as usize % LANES;
        let vector = registers.vector(from);
        let doubt =
            vector.doubt(1 << number) | lane.map_or(Doubt::NONE, |lane| registers.doubt(lane, 0));
        registers.set_word(result, vector.lanes[number], doubt);
    }

    pub(super) fn write_lane(&mut self, result: Reg, value: &Source, lane: &Source) {
        let registers = &mut self.registers;
        let doubt = registers.doubt(value, 0) | registers.doubt(lane, 0);
        let (lane, value) = (
            registers.uniform(lane) as usize % LANES,
            registers.uniform(value),
        );
        registers.vector_mut(result).set_lane(lane, value, doubt);
    }
}
