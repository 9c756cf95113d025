//! A wave's registers and scratch memory, and beside them what is unknown of each.

use super::Unknown;
use crate::kernel::compiled::isa::{
    COUNTERS, EXEC, Lanes, Origin, Part, Reg, Registers, SCALARS, SCRATCH, Source, Span, blend,
    is_vector,
};
use crate::work::LANES;
use std::collections::BTreeMap;

/// The most dwords of scratch whose values are kept. Others read as loaded data.
const MAX_SCRATCH_WORDS: usize = 4096;

/// The lanes of a dword that are unknown, and why.
#[derive(Clone, Copy, Default)]
pub struct Doubt {
    pub lanes: u64,
    unknown: Unknown,
}

impl Doubt {
    #[inline]
    pub fn of(&self, lanes: u64) -> Unknown {
        self.unknown.only_if(self.lanes & lanes != 0)
    }

    #[inline]
    pub fn set(&mut self, lanes: u64, unknown: Unknown) {
        self.unknown = self.of(!lanes) | unknown.only_if(lanes != 0);
        self.lanes = self.lanes & !lanes | if unknown.is_some() { lanes } else { 0 };
    }

    /// Takes over some lanes of another.
    pub fn copy(&mut self, lanes: u64, from: &Self) {
        self.set(lanes, Unknown::NONE);
        self.set(lanes & from.lanes, from.unknown);
    }

    /// Makes some lanes unknown for one more reason.
    pub fn add(&mut self, lanes: u64, unknown: Unknown) {
        if unknown.is_some() {
            self.set(lanes, self.of(lanes).mixed() | unknown.mixed());
        }
    }
}

/// A dword for each lane, outside the registers.
#[derive(Clone)]
pub struct Word {
    pub values: Lanes,
    pub doubt: Doubt,
}

impl Word {
    pub const ZERO: Self = Self {
        values: [0; LANES],
        doubt: Doubt {
            lanes: 0,
            unknown: Unknown::NONE,
        },
    };

    pub fn set(&mut self, lane: usize, (value, unknown): (u32, Unknown)) {
        self.values[lane] = value;
        self.doubt.set(1 << lane, unknown);
    }

    pub fn copy(&mut self, lanes: u64, from: &Self) {
        blend(&mut self.values, lanes, &from.values);
        self.doubt.copy(lanes, &from.doubt);
    }
}

#[derive(Clone)]
pub struct Shadowed {
    pub values: Registers,
    scalars: [Unknown; SCALARS],
    /// By the registers' slots.
    vectors: Vec<Doubt>,
    /// By dword.
    scratch: BTreeMap<u32, Word>,
    /// How often the wave has drawn from the counter at each address.
    pub draws: BTreeMap<u64, u32>,
}

impl Shadowed {
    pub fn new() -> Self {
        Self {
            values: Registers::default(),
            scalars: [Unknown::NONE; SCALARS],
            vectors: Vec::new(),
            scratch: BTreeMap::new(),
            draws: BTreeMap::new(),
        }
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.values.exec()
    }

    #[inline]
    pub fn set_scalar(&mut self, span: Span, value: u64, halves: [Unknown; 2]) {
        self.values.set_scalar(span, value);
        for (register, unknown) in span.registers().zip(halves) {
            self.scalars[usize::from(register)] = unknown;
        }
    }

    pub fn doubt_scalar(&mut self, register: Reg, unknown: Unknown) {
        self.scalars[usize::from(register)] = unknown;
    }

    /// Why a branch on a register would rest on an assumption.
    pub fn unknown_scalar(&self, span: Span) -> Unknown {
        (span.registers()).fold(Unknown::NONE, |all, register| {
            all | self.scalars[usize::from(register)]
        })
    }

    /// Makes the active lanes a fact, once any assumption behind them has been noted.
    pub fn commit_exec(&mut self, lanes: u64) {
        self.set_scalar(EXEC, lanes, [Unknown::NONE; 2]);
    }

    #[inline]
    pub fn doubt(&self, register: Reg) -> Doubt {
        self.vectors
            .get(self.values.slot(register))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn doubt_mut(&mut self, register: Reg) -> &mut Doubt {
        self.values.vector_mut(register);
        let slot = self.values.slot(register);
        if self.vectors.len() <= slot {
            self.vectors.resize(slot + 8, Doubt::default());
        }
        &mut self.vectors[slot]
    }

    pub fn word(&self, register: Reg) -> Word {
        Word {
            values: *self.values.vector(register),
            doubt: self.doubt(register),
        }
    }

    pub fn set_word(&mut self, register: Reg, lanes: u64, word: &Word) {
        self.values.set_vector(register, lanes, &word.values);
        self.doubt_mut(register).copy(lanes, &word.doubt);
    }

    /// Makes some lanes of some registers read as 0, for the given reason.
    pub fn forget(&mut self, span: Span, lanes: u64, unknown: Unknown) {
        for register in span.registers() {
            if is_vector(register) {
                self.values.set_vector(register, lanes, &[0; LANES]);
                self.doubt_mut(register).set(lanes, unknown);
            } else {
                self.set_scalar(Span::new(register, 1), 0, [unknown; 2]);
            }
        }
    }

    pub fn scratch(&self, dword: u32) -> Option<&Word> {
        self.scratch.get(&dword)
    }

    pub fn is_scratch_full(&self) -> bool {
        self.scratch.len() >= MAX_SCRATCH_WORDS
    }

    pub fn scratch_mut(&mut self, dword: u32) -> Option<&mut Word> {
        let has_room = !self.is_scratch_full() || self.scratch.contains_key(&dword);
        has_room.then(|| self.scratch.entry(dword).or_insert(Word::ZERO))
    }

    /// Whether some lanes of all the registers that a source names are known.
    #[inline]
    pub fn knows(&self, source: &Source, lanes: u64) -> bool {
        let is_known = |register: Reg| match is_vector(register) {
            true => (self.vectors.get(self.values.slot(register)))
                .is_none_or(|own| own.lanes & lanes == 0),
            false => !self.scalars[usize::from(register)].is_some(),
        };
        match source.origin {
            Origin::Registers(span) | Origin::Mask(span) | Origin::IsZero(span) => {
                is_known(span.first) && (span.count == 1 || is_known(span.first + 1))
            }
            Origin::Constant(_) | Origin::LaneNumber => true,
        }
    }

    /// Why a source's low and high halves are unknown. A single register counts as both.
    #[inline]
    pub fn unknown_halves(&self, source: &Source, lanes: u64) -> [Unknown; 2] {
        let of = |register: Reg| match register {
            _ if is_vector(register) => self.doubt(register).of(lanes),
            // What is computed under an assumed mask is no less known for that.
            _ if EXEC.registers().contains(&register) => Unknown::NONE,
            _ => self.scalars[usize::from(register)],
        };
        match source.origin {
            Origin::Registers(Span { first, count: 1 }) => {
                let whole = of(first);
                let is_read = |part: Part| part.bytes() & !whole.known_bytes != 0;
                [source
                    .part
                    .map_or(whole, |part| whole.mixed().only_if(is_read(part))); 2]
            }
            Origin::Registers(span) => [of(span.first), of(span.first + 1)],
            Origin::Mask(span) | Origin::IsZero(span) => {
                [of(span.first) | of(span.first + span.count - 1); 2]
            }
            Origin::Constant(_) | Origin::LaneNumber => [Unknown::NONE; 2],
        }
    }

    #[inline]
    pub fn unknown(&self, source: &Source, lanes: u64) -> Unknown {
        let [low, high] = self.unknown_halves(source, lanes);
        (low | high).stepping(low.step)
    }

    /// Hands over every dword of some registers, with whether it is unknown, and takes it back.
    pub fn visit(&mut self, registers: &[Reg], mut visit: impl FnMut(u32, bool) -> u32) {
        fn in_lanes(values: &mut Lanes, unknown: u64, visit: &mut impl FnMut(u32, bool) -> u32) {
            for (lane, value) in values.iter_mut().enumerate() {
                *value = visit(*value, unknown >> lane & 1 == 1);
            }
        }
        for &register in registers {
            if register == SCRATCH {
                (self.scratch.values_mut())
                    .for_each(|word| in_lanes(&mut word.values, word.doubt.lanes, &mut visit));
            } else if register == COUNTERS {
                (self.draws.values_mut()).for_each(|draws| *draws = visit(*draws, false));
            } else if let Some(unknown) = self.scalars.get(usize::from(register)) {
                let span = Span::new(register, 1);
                let value = visit(self.values.scalar(span) as u32, unknown.is_some());
                self.values.set_scalar(span, value.into());
            } else if self.values.slot(register) != 0 {
                let unknown = self.doubt(register).lanes;
                in_lanes(self.values.vector_mut(register), unknown, &mut visit);
            }
        }
    }
}
