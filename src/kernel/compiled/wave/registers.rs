//! A wave's registers and scratch memory.

use super::Unknown;
use crate::kernel::compiled::isa::{
    EXEC, Origin, REGISTERS, Reg, SCALAR_TEMPORARY, SCRATCH, Source, Span, is_vector,
};
use crate::work::LANES;
use std::collections::BTreeMap;

pub type Lanes = [u64; LANES];

const SCALARS: usize = (SCALAR_TEMPORARY.first + SCALAR_TEMPORARY.count) as usize;
/// The most dwords of scratch whose values are kept. Others read as loaded data.
const MAX_SCRATCH_WORDS: usize = 4096;
const LOW: u64 = 0xffff_ffff;

pub fn each_lane(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A dword for each lane, kept in 64 bits so that operations can read it in place.
#[derive(Clone)]
pub struct Vector {
    pub lanes: Lanes,
    unknown_lanes: u64,
    unknown: Unknown,
}

impl Vector {
    const ZERO: Self = Self {
        lanes: [0; LANES],
        unknown_lanes: 0,
        unknown: Unknown::NONE,
    };

    pub fn unknown(&self, lanes: u64) -> Unknown {
        self.unknown.only_if(self.unknown_lanes & lanes != 0)
    }

    /// Why these lanes are unknown, if that is the same for all of them.
    pub fn unknown_alike(&self, lanes: u64) -> Option<Unknown> {
        [0, lanes]
            .contains(&(self.unknown_lanes & lanes))
            .then(|| self.unknown(lanes))
    }

    pub fn set_unknown(&mut self, lanes: u64, unknown: Unknown) {
        self.unknown = self.unknown(!lanes) | unknown;
        self.unknown_lanes =
            self.unknown_lanes & !lanes | if unknown.is_some() { lanes } else { 0 };
    }

    pub fn set_lane(&mut self, lane: usize, value: u64, unknown: Unknown) {
        self.lanes[lane] = value & LOW;
        self.set_unknown(1 << lane, unknown);
    }

    /// Gives some lanes the dword at `shift` in their `values`.
    pub fn set(&mut self, lanes: u64, values: &Lanes, shift: u16, unknown: Unknown) {
        if lanes == u64::MAX {
            for (lane, value) in self.lanes.iter_mut().zip(values) {
                *lane = value >> shift & LOW;
            }
        } else {
            each_lane(lanes).for_each(|lane| self.lanes[lane] = values[lane] >> shift & LOW);
        }
        self.set_unknown(lanes, unknown);
    }
}

#[derive(Clone)]
pub struct Registers {
    scalars: [u32; SCALARS],
    unknown: [Unknown; SCALARS],
    /// Where each register is in `vectors`. Those never written share the first, which is zero.
    slots: [u16; REGISTERS],
    /// Likewise for each dword of scratch.
    scratch: BTreeMap<u32, u16>,
    vectors: Vec<Vector>,
}

impl Registers {
    pub fn new() -> Self {
        let mut vectors = Vec::with_capacity(16);
        vectors.push(Vector::ZERO);
        Self {
            scalars: [0; SCALARS],
            unknown: [Unknown::NONE; SCALARS],
            slots: [0; REGISTERS],
            scratch: BTreeMap::new(),
            vectors,
        }
    }

    pub fn exec(&self) -> u64 {
        self.scalar(EXEC)
    }

    /// The value of one or two scalar registers.
    pub fn scalar(&self, span: Span) -> u64 {
        let word = |register: Reg| {
            self.scalars
                .get(usize::from(register))
                .map_or(0, |&word| u64::from(word))
        };
        match span.count {
            ..=1 => word(span.first),
            _ => word(span.first) | word(span.first + 1) << 32,
        }
    }

    pub fn set_word(&mut self, register: Reg, value: u64, unknown: Unknown) {
        self.scalars[usize::from(register)] = value as u32;
        self.unknown[usize::from(register)] = unknown;
    }

    pub fn set_scalar(&mut self, span: Span, value: u64, halves: [Unknown; 2]) {
        self.set_word(span.first, value, halves[0]);
        if span.count > 1 {
            self.set_word(span.first + 1, value >> 32, halves[1]);
        }
    }

    /// Why a branch on a register would rest on an assumption.
    pub fn unknown_scalar(&self, span: Span) -> Unknown {
        span.registers().fold(Unknown::NONE, |unknown, register| {
            unknown | self.unknown[usize::from(register)]
        })
    }

    /// Makes the active lanes a fact, once any assumption behind them has been noted.
    pub fn commit_exec(&mut self, lanes: u64) {
        self.set_scalar(EXEC, lanes, [Unknown::NONE; 2]);
    }

    pub fn vector(&self, register: Reg) -> &Vector {
        &self.vectors[usize::from(self.slots[usize::from(register)])]
    }

    pub fn vector_mut(&mut self, register: Reg) -> &mut Vector {
        Self::own(&mut self.vectors, &mut self.slots[usize::from(register)])
    }

    fn own<'a>(vectors: &'a mut Vec<Vector>, slot: &mut u16) -> &'a mut Vector {
        if *slot == 0 {
            *slot = vectors.len() as u16;
            vectors.push(Vector::ZERO);
        }
        &mut vectors[usize::from(*slot)]
    }

    pub fn scratch(&self, dword: u32) -> Option<&Vector> {
        self.scratch
            .get(&dword)
            .map(|&slot| &self.vectors[usize::from(slot)])
    }

    pub fn scratch_mut(&mut self, dword: u32) -> Option<&mut Vector> {
        let has_room = self.scratch.len() < MAX_SCRATCH_WORDS || self.scratch.contains_key(&dword);
        has_room.then(|| Self::own(&mut self.vectors, self.scratch.entry(dword).or_default()))
    }

    /// Why a source's low and high halves are unknown. A single register counts as both.
    pub fn unknown_halves(&self, source: &Source, lanes: u64) -> [Unknown; 2] {
        let of = |register: Reg| match register {
            _ if is_vector(register) => self.vector(register).unknown(lanes),
            // What is computed under an assumed mask is no less known for that.
            _ if EXEC.registers().contains(&register) => Unknown::NONE,
            _ => self.unknown[usize::from(register)],
        };
        match source.origin {
            Origin::Registers(span) => [of(span.first), of(span.first + span.count - 1)],
            Origin::Mask(span) => [of(span.first) | of(span.first + span.count - 1); 2],
            Origin::Unknown => [Unknown::VARYING; 2],
            Origin::Constant(_) | Origin::LaneNumber => [Unknown::NONE; 2],
        }
    }

    pub fn unknown(&self, source: &Source, lanes: u64) -> Unknown {
        let [low, high] = self.unknown_halves(source, lanes);
        low | high
    }

    /// A source that is the same in all lanes.
    pub fn uniform(&self, source: &Source) -> u64 {
        let value = match source.origin {
            Origin::Constant(value) => value,
            Origin::Registers(span) => self.scalar(span),
            _ => 0,
        };
        source.part.map_or(value, |part| part.of(value))
    }

    /// A source in every lane: in place, or else written to `temp`.
    pub fn lanes<'a>(&'a self, source: &Source, temp: &'a mut Lanes) -> &'a Lanes {
        match source.origin {
            Origin::Constant(0) if source.part.is_none() => return &self.vectors[0].lanes,
            Origin::Registers(Span { first, count: 1 }) if is_vector(first) => match source.part {
                None => return &self.vector(first).lanes,
                Some(_) => *temp = self.vector(first).lanes,
            },
            Origin::Registers(Span { first, .. }) if is_vector(first) => {
                let (low, high) = (&self.vector(first).lanes, &self.vector(first + 1).lanes);
                for lane in 0..LANES {
                    temp[lane] = low[lane] | high[lane] << 32;
                }
            }
            Origin::Mask(span) => {
                let mask = self.scalar(span);
                match mask {
                    0 => return &self.vectors[0].lanes,
                    _ => *temp = std::array::from_fn(|lane| mask >> lane & 1),
                }
            }
            Origin::LaneNumber => *temp = std::array::from_fn(|lane| lane as u64),
            _ => {
                temp.fill(self.uniform(source));
                return temp;
            }
        }
        if let Some(part) = source.part {
            *temp = temp.map(|value| part.of(value));
        }
        temp
    }

    /// Hands over every dword of some registers, with whether it is unknown, and takes it back.
    pub fn visit(&mut self, registers: &[Reg], mut visit: impl FnMut(u32, bool) -> u32) {
        let mut slots = Vec::new();
        for index in registers.iter().map(|&register| usize::from(register)) {
            if index == usize::from(SCRATCH) {
                slots.extend(self.scratch.values());
            } else if index < SCALARS {
                self.scalars[index] = visit(self.scalars[index], self.unknown[index].is_some());
            } else if self.slots[index] != 0 {
                slots.push(self.slots[index]);
            }
        }
        for slot in slots {
            let vector = &mut self.vectors[usize::from(slot)];
            for (lane, value) in vector.lanes.iter_mut().enumerate() {
                *value = visit(*value as u32, vector.unknown_lanes >> lane & 1 == 1).into();
            }
        }
    }
}
