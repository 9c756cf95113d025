//! Guesses the outcome of a comparison of unknown data. In this order:
//!
//! 1. One that would lead to a trap, a failed assertion or a `printf` has the other outcome.
//! 2. Floats are of ordinary size, so a test for huge, tiny or special ones fails.
//! 3. One that only chooses between values is drawn by chance, so that a search spreads over its tree.
//! 4. Unknown values differ, and code under any other condition runs.

use super::{Run, Stage, Unknown, Wave};
use crate::hash::{combine, scramble};
use crate::kernel::compiled::assume::{Addresses, Branches};
use crate::kernel::compiled::code::Selection;
use crate::kernel::compiled::isa::{Alu, Flag, Guess, Type};
use crate::work::LANES;
use std::ops::Range;

/// The sizes of an ordinary float, and those that a tolerance or a threshold may have.
const ORDINARY: Range<f64> = 1.0 / 16384.0..16384.0;
const MEANINGFUL: Range<f64> = 1e-30..1e30;

/// Whether a maths library may take its long way from this size on. Those are powers of two, where a
/// program's own bounds, which data may well pass, are mostly powers of ten.
fn is_a_librarys_bound(real: f64) -> bool {
    let (size, is_power_of_two) = (real.abs(), real.to_bits() << 12 == 0);
    size > 0.0 && (!MEANINGFUL.contains(&size) || is_power_of_two && !ORDINARY.contains(&size))
}

impl Wave<'_> {
    /// A number that is the same whenever this wave is at this point of its run, and otherwise random.
    pub(super) fn chance(&self) -> u64 {
        scramble(
            combine(combine(self.number, self.at as u64), self.visit()),
            32,
        )
    }

    /// The assumed outcome in some lanes, and why it is only assumed.
    #[inline]
    pub(super) fn guess(
        &self,
        alu: &Alu,
        unknown: Unknown,
        lanes: u64,
        run: &mut Run,
    ) -> Option<(u64, Unknown)> {
        match alu.operation.flag {
            Flag::Test(guess) if unknown.has(Unknown::DATA) => {
                Some(self.assume(alu, guess, unknown, lanes, run))
            }
            _ => None,
        }
    }

    fn assume(
        &self,
        alu: &Alu,
        guess: Guess,
        unknown: Unknown,
        lanes: u64,
        run: &mut Run,
    ) -> (u64, Unknown) {
        let (assumptions, instruction) =
            (&self.program.assumptions, &self.code.instructions[self.at]);
        let all =
            |outcome: bool, why: Unknown| (lanes * u64::from(outcome), why.of(unknown.arrays));
        let avoiding = match self.stage {
            Stage::Diagnostics => run.survey.guess(self.at, instruction.steers),
            _ => self.program.avoided().get(&self.at).copied(),
        };
        if let Some(outcome) = avoiding {
            return (lanes * u64::from(outcome), Unknown::NONE);
        }
        if let Some(outcome) = self
            .for_ordinary_floats(alu, guess, lanes)
            .filter(|_| !assumptions.states_branches())
        {
            return all(outcome, Unknown::ORDINARY);
        }
        // No argument can change a guess, so one that is missing is not asked for.
        if !unknown.has(Unknown::VARYING) {
            self.note_shared(unknown);
        }
        let only_chooses = !instruction.steers
            || instruction.selects == Some(Selection::OfValues) && !assumptions.states_trips();
        match (run.survey.branches.unwrap_or(assumptions.branches()), guess) {
            (Branches::Likely, Guess::False) => all(false, Unknown::LIKELY),
            (Branches::Likely, Guess::True) => all(true, Unknown::LIKELY),
            (Branches::Likely, _)
                if only_chooses
                    && assumptions.on_line(&self.code.line(self.at).named).0
                        == Addresses::Random =>
            {
                run.has_drawn = true;
                let (chance, why) = (self.chance(), Unknown::DRAWN.of(unknown.arrays));
                match alu.vector && unknown.has(Unknown::VARYING) {
                    true => (lanes & chance, why),
                    false => all(chance >> 63 == 1, why),
                }
            }
            (branches, _) => all(branches != Branches::Skip, Unknown::OPEN),
        }
    }

    /// The outcome for an unknown float of 1, if the comparison is one that only others could turn.
    fn for_ordinary_floats(&self, alu: &Alu, guess: Guess, lanes: u64) -> Option<bool> {
        let (kind, lane) = (
            alu.operation.sources[0],
            lanes.trailing_zeros() as usize % LANES,
        );
        let is_data = |side: usize| {
            self.registers
                .unknown(&alu.sources[side], lanes)
                .has(Unknown::DATA)
        };
        let mut sources = alu
            .sources
            .each_ref()
            .map(|source| self.registers.values.at(source, lane));
        // Libraries also compare a float's bits.
        let real = |word| {
            kind.real(word).or(Type::F32
                .real(word)
                .filter(|own| kind == Type::B32 && *own > 1.0))
        };
        let is_extraordinary = |word: u64| real(word).is_some_and(is_a_librarys_bound);
        let is_decided = guess == Guess::Ordinary
            || (0..2).any(|side| !is_data(side) && is_extraordinary(sources[side]));
        for side in (0..2).filter(|&side| is_data(side)) {
            let is_negated = alu.sources[side].part.is_some_and(|part| part.negated);
            sources[side] = kind.word(if is_negated { -1.0 } else { 1.0 });
        }
        is_decided.then(|| (alu.operation.apply)(sources) & 1 == 1)
    }
}
