//! Executes arithmetic and moves between lanes, and works out what is unknown of their results.

use super::extreme::Extreme;
use super::{Run, Unknown, Wave};
use crate::Result;
use crate::kernel::compiled::assume::Branches;
use crate::kernel::compiled::isa::{
    Alu, EXEC, Pattern, Permute, Product, Reg, Source, Span, Step, Taint, VSKIP, each_lane,
    is_vector,
};
use crate::work::LANES;

/// Values of unknown data that between them turn each bit on and off, alone and beside its neighbours.
const PROBES: [u64; 4] = [0xffff_ffff, 0x5555_5555, 0xaaaa_aaaa, 0x9e37_79b9];

impl Wave<'_> {
    /// Why the low and high halves of a result are unknown in some lanes.
    fn unknown_halves(&self, alu: &Alu, lanes: u64) -> [Unknown; 2] {
        let [a, b, c] = alu
            .sources
            .each_ref()
            .map(|source| self.registers.unknown_halves(source, lanes));
        let (low, high) = (a[0] | b[0] | c[0], a[1] | b[1] | c[1]);
        if !low.is_some() && !high.is_some() {
            return [Unknown::NONE; 2];
        }
        let values = &self.registers.values;
        let halves = match alu.operation.taint {
            Taint::Select if !alu.vector && !c[0].is_some() => {
                return [a, b][values.at(&alu.sources[2], 0) as usize & 1];
            }
            Taint::Halves if alu.operation.sources.len() == 1 => return [low, high],
            Taint::Insert => return [inserted(a[0], b[0], values.at(&alu.sources[2], 0)); 2],
            Taint::Halves | Taint::Select => [low, high],
            Taint::Upward => [low, low | high],
            _ => [low | high; 2],
        };
        let mut halves = halves.map(Unknown::mixed);
        if low.has(Unknown::DATA)
            && alu.result.is_some()
            && !matches!(alu.operation.taint, Taint::Float)
        {
            self.follow_data(alu, lanes, [a[0], b[0], c[0]], &mut halves[0]);
        }
        halves
    }

    /// Finds how many bits of a result one source that is data can change, as after a mask or a shift,
    /// and how far the result moves with shared data.
    fn follow_data(&self, alu: &Alu, lanes: u64, sources: [Unknown; 3], result: &mut Unknown) {
        let lane = lanes.trailing_zeros() as usize % LANES;
        let known = alu
            .sources
            .each_ref()
            .map(|source| self.registers.values.at(source, lane));
        let apply = |sources| (alu.operation.apply)(sources) as u32;
        if !result.has(Unknown::VARYING) {
            let moved = [0, 1, 2].map(|at| known[at].wrapping_add(sources[at].step.into()));
            let step = (apply(moved).wrapping_sub(apply(known)) as i32).unsigned_abs();
            result.step = if step > 0 { step } else { result.step };
        }
        let mut data = (0..3).filter(|&at| sources[at].is_some());
        if let (Some(at), None, Some(1)) =
            (data.next(), data.next(), alu.result.map(|span| span.count))
        {
            let with = |probe: u64| {
                let mut sources = known;
                sources[at] = alu.sources[at].part.map_or(probe, |part| part.of(probe));
                apply(sources)
            };
            let changed =
                (PROBES.iter()).fold(0, |changed, &probe| changed | with(probe) ^ with(0));
            if changed != 0 {
                result.bits = result.bits.min(changed.count_ones() as u8);
            }
        }
    }

    /// Writes scalar registers. A write to EXEC decides which lanes run.
    #[inline(always)]
    fn set_scalar(
        &mut self,
        span: Span,
        value: u64,
        halves: [Unknown; 2],
        run: &mut Run,
    ) -> Result<()> {
        if span == EXEC {
            let unknown = halves[0] | halves[1];
            self.rely_on(unknown, run)?;
            if unknown.is_some() && value & !self.registers.exec() == 0 && !self.ends_iteration() {
                self.note_branch(unknown);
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
        let ways = self.code.instructions[self.at + 1]
            .target()
            .map(|target| [target, self.at + 2]);
        let open = self.loops.last().zip(ways);
        open.is_some_and(|(open, ways)| ways.iter().any(|&way| !self.code.contains(open.id, way)))
    }

    /// Decides [`VSKIP`], which is a branch around the vector instructions that follow.
    fn skips(&self, mut outcome: bool, unknown: Unknown, run: &mut Run) -> Result<bool> {
        if unknown.is_some() {
            self.rely_on(unknown, run)?;
            self.note_branch(unknown);
            outcome = self.program.assumptions.branches() == Branches::Skip;
        }
        if let Some(trace) = &mut run.trace {
            trace.decide(outcome.into());
        }
        Ok(outcome)
    }

    pub(super) fn alu(&mut self, alu: &Alu, run: &mut Run) -> Result<()> {
        let lanes = match alu.vector {
            true => self.registers.values.active(alu),
            false => 0,
        };
        // Most instructions read nothing unknown, and get code of their own by inlining.
        let is_known = (alu.sources.iter()).all(|source| self.registers.knows(source, lanes));
        match (alu.vector, is_known) {
            (true, true) => self.vector_alu(alu, lanes, [Unknown::NONE; 2], run),
            (true, false) => self.vector_alu(alu, lanes, self.unknown_halves(alu, lanes), run),
            (false, true) => self.scalar_alu(alu, [Unknown::NONE; 2], run),
            (false, false) => self.scalar_alu(alu, self.unknown_halves(alu, lanes), run),
        }
    }

    #[inline(always)]
    fn scalar_alu(&mut self, alu: &Alu, halves: [Unknown; 2], run: &mut Run) -> Result<()> {
        let (value, condition) = self.registers.values.scalar_alu(alu);
        if let Some(flag) = alu.flag {
            let unknown = halves[0] | halves[1];
            if !unknown.is_some() {
                self.watch_comparison(alu, 1, run);
            }
            let (outcome, unknown) = self
                .guess(alu, unknown, 1, run)
                .unwrap_or((condition.into(), unknown));
            let (outcome, unknown) = match flag {
                VSKIP => (
                    self.skips(outcome != 0, unknown, run)?.into(),
                    Unknown::NONE,
                ),
                _ => (outcome, unknown),
            };
            self.registers.set_scalar(flag, outcome, [unknown; 2]);
        }
        (alu.result).map_or(Ok(()), |result| self.set_scalar(result, value, halves, run))
    }

    #[inline(always)]
    fn vector_alu(
        &mut self,
        alu: &Alu,
        lanes: u64,
        halves: [Unknown; 2],
        run: &mut Run,
    ) -> Result<()> {
        let (all, unknown) = (self.registers.exec(), halves[0] | halves[1]);
        if let (Some(flag), Some((mask, unknown))) =
            (alu.flag, self.guess(alu, unknown, lanes, run))
        {
            return self.set_scalar(flag, mask, [unknown; 2], run);
        }
        if let (Taint::Float, Some(result), true) =
            (alu.operation.taint, alu.result, unknown.has(Unknown::DATA))
        {
            self.registers.forget(result, lanes, unknown);
            return Ok(());
        }
        if !unknown.is_some() {
            self.watch_comparison(alu, lanes, run);
        }
        let extreme = (run.slacks.as_ref()).and_then(|_| Extreme::of(alu, &self.registers.values));
        let doubted = self.doubted_lanes(alu, lanes, unknown);
        let mask = self.registers.values.vector_alu(alu, &mut run.room);
        if let Some(extreme) = extreme.filter(|_| !unknown.is_some()) {
            run.extreme = Some(Box::new(extreme.with_result(&self.registers.values)));
        }
        let narrowing = alu
            .only
            .map_or(Unknown::NONE, |mask| self.registers.unknown_scalar(mask));
        for (register, unknown) in alu.result.into_iter().flat_map(Span::registers).zip(halves) {
            let doubt = self.registers.doubt_mut(register);
            doubt.set(lanes & !doubted, Unknown::NONE);
            doubt.set(doubted, unknown);
            doubt.add(all, narrowing);
        }
        (alu.flag).map_or(Ok(()), |flag| {
            self.set_scalar(flag, mask, [unknown; 2], run)
        })
    }

    /// Those of some lanes in which a result is unknown, if it is in any.
    #[inline]
    fn doubted_lanes(&self, alu: &Alu, lanes: u64, unknown: Unknown) -> u64 {
        if !unknown.is_some() {
            return 0;
        }
        let [a, b, c] = alu.sources.each_ref().map(|source| match source.span() {
            _ if !self.registers.unknown(source, lanes).is_some() => 0,
            Some(span) if is_vector(span.first) => {
                (span.registers()).fold(0, |all, own| all | self.registers.doubt(own).lanes)
            }
            _ => u64::MAX,
        });
        lanes
            & match (alu.operation.taint, alu.sources[2].span()) {
                (Taint::Select, Some(mask)) => {
                    let chosen = self.registers.values.scalar(mask);
                    a & !chosen | b & chosen | c
                }
                _ => a | b | c,
            }
    }

    pub(super) fn read_lane(&mut self, result: Reg, from: Reg, lane: Option<&Source>) {
        let registers = &mut self.registers;
        let which = lane.map_or(Unknown::NONE, |lane| registers.unknown(lane, 0));
        let lane = registers.values.read_lane(result, from, lane);
        let mut unknown = registers.doubt(from).of(1 << lane) | which;
        // What was one lane's own is now the same in all.
        if unknown.has(Unknown::VARYING) && self.code.instructions[self.at].broadcasts() {
            unknown = Unknown::shared(self.at, 0, self.chance(), unknown.bits).of(unknown.arrays);
        }
        self.registers.doubt_scalar(result, unknown);
    }

    pub(super) fn write_lane(&mut self, result: Reg, value: &Source, lane: &Source) {
        let registers = &mut self.registers;
        let unknown = registers.unknown(value, 0) | registers.unknown(lane, 0);
        let lane = registers.values.write_lane(result, value, lane);
        registers.doubt_mut(result).set(1 << lane, unknown);
    }

    pub(super) fn permute(&mut self, permute: &Permute) {
        let (lanes, registers) = (self.registers.exec(), &mut self.registers);
        let which = match permute.pattern {
            Pattern::Fixed(_) => Unknown::NONE,
            Pattern::Pull(by, _) | Pattern::Push(by, _) => registers.doubt(by).of(lanes),
        };
        let (from, sources) = (
            registers.doubt(permute.from),
            registers.values.permute(permute),
        );
        let is_doubted =
            |&lane: &usize| sources[lane].is_some_and(|own| from.lanes >> own & 1 == 1);
        let doubted = each_lane(lanes)
            .filter(is_doubted)
            .fold(0, |all, lane| all | 1 << lane);
        let doubt = registers.doubt_mut(permute.result);
        doubt.set(lanes, Unknown::NONE);
        doubt.set(
            doubted,
            from.of(if permute.reads_inactive {
                u64::MAX
            } else {
                lanes
            }),
        );
        doubt.add(lanes, which);
        (permute.found.into_iter().flat_map(Span::registers))
            .for_each(|own| registers.doubt_scalar(own, Unknown::NONE));
    }

    pub(super) fn product(&mut self, product: &Product) {
        let doubts = Step::Product(*product)
            .reads()
            .map(|own| self.registers.doubt(own).of(u64::MAX));
        match doubts.fold(Unknown::NONE, |all, own| all | own) {
            Unknown::NONE => {
                self.registers.values.product(product);
                (product.result.registers())
                    .for_each(|own| self.registers.doubt_mut(own).set(u64::MAX, Unknown::NONE));
            }
            unknown => self
                .registers
                .forget(product.result, u64::MAX, unknown.mixed()),
        }
    }
}

/// That of a register into whose `mask` a value has been put.
fn inserted(value: Unknown, rest: Unknown, mask: u64) -> Unknown {
    let field = (0..4).fold(0, |bytes, byte| {
        bytes | u8::from(mask >> (8 * byte) & 1 == 1) << byte
    });
    let of_rest = if rest.is_some() { rest.known_bytes } else { 15 };
    let mut both = value | rest;
    both.known_bytes = if value.is_some() { 0 } else { field } | of_rest & !field;
    both.only_if(both.known_bytes != 15)
}
