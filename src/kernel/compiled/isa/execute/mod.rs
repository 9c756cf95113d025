//! A wave's registers, and the steps that need nothing else. The interpreter and the emulator add memory.

mod address;
mod alu;
mod lanes;
mod matrix;

pub use address::{Segment, Target};
pub use alu::Workspace;

use super::operation::vectorised;
use super::{
    Alu, Branch, EXEC, Indexed, Lanes, M0, Origin, REGISTERS, Reg, SCALARS, Source, Span, Transfer,
    Update, VSKIP, is_vector,
};
use crate::work::LANES;

pub fn each_lane(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[derive(Clone, Hash)]
pub struct Registers {
    scalars: [u32; SCALARS],
    /// Where each register is in `vectors`. Those never written share the first, which is zero.
    slots: [u16; REGISTERS],
    vectors: Vec<Lanes>,
}

impl Default for Registers {
    fn default() -> Self {
        let mut vectors = Vec::with_capacity(16);
        vectors.push([0; LANES]);
        Self {
            scalars: [0; SCALARS],
            slots: [0; REGISTERS],
            vectors,
        }
    }
}

impl Registers {
    /// Sets all to 0, and keeps their room.
    pub fn clear(&mut self) {
        self.scalars.fill(0);
        self.slots.fill(0);
        self.vectors.truncate(1);
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.scalar(EXEC)
    }

    #[inline]
    pub fn skips_vectors(&self) -> bool {
        self.scalar(VSKIP) != 0
    }

    /// The value of one or two scalar registers.
    #[inline]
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

    #[inline]
    pub fn set_scalar(&mut self, span: Span, value: u64) {
        self.scalars[usize::from(span.first)] = value as u32;
        if span.count > 1 {
            self.scalars[usize::from(span.first) + 1] = (value >> 32) as u32;
        }
    }

    /// A small number that only this vector register has, or 0 if it has never been written.
    #[inline]
    pub fn slot(&self, register: Reg) -> usize {
        self.slots[usize::from(register)].into()
    }

    #[inline]
    pub fn vector(&self, register: Reg) -> &Lanes {
        &self.vectors[self.slot(register)]
    }

    #[inline]
    pub fn vector_mut(&mut self, register: Reg) -> &mut Lanes {
        let slot = &mut self.slots[usize::from(register)];
        if *slot == 0 {
            *slot = self.vectors.len() as u16;
            self.vectors.push([0; LANES]);
        }
        &mut self.vectors[usize::from(*slot)]
    }

    #[inline]
    pub fn set_vector(&mut self, register: Reg, lanes: u64, values: &Lanes) {
        blend(self.vector_mut(register), lanes, values);
    }

    /// What one lane reads from a source.
    #[inline]
    pub fn at(&self, source: &Source, lane: usize) -> u64 {
        let value = match source.origin {
            Origin::Constant(value) => value,
            Origin::Registers(span) if is_vector(span.first) => self.pair(span, lane),
            Origin::Registers(span) => self.scalar(span),
            Origin::Mask(span) => self.scalar(span) >> lane & 1,
            Origin::IsZero(span) => (self.scalar(span) == 0).into(),
            Origin::LaneNumber => lane as u64,
        };
        source.part.map_or(value, |part| part.of(value))
    }

    /// One lane of one or two vector registers.
    #[inline]
    pub fn pair(&self, span: Span, lane: usize) -> u64 {
        let high = if span.count > 1 {
            self.vector(span.first + 1)[lane]
        } else {
            0
        };
        u64::from(self.vector(span.first)[lane]) | u64::from(high) << 32
    }

    /// The lane that a source names, or else the first active one.
    fn lane(&self, source: Option<&Source>) -> usize {
        let first = self.exec().trailing_zeros().into();
        source.map_or(first, |source| self.at(source, 0)) as usize % LANES
    }

    /// This and the next return the lane.
    pub fn read_lane(&mut self, result: Reg, from: Reg, lane: Option<&Source>) -> usize {
        let lane = self.lane(lane);
        self.set_scalar(Span::new(result, 1), self.vector(from)[lane].into());
        lane
    }

    pub fn write_lane(&mut self, result: Reg, value: &Source, lane: &Source) -> usize {
        let (lane, value) = (self.lane(Some(lane)), self.at(value, 0));
        self.vector_mut(result)[lane] = value as u32;
        lane
    }

    #[inline]
    pub fn takes(&self, branch: &Branch) -> bool {
        (branch.test).is_none_or(|(tested, when_set)| (self.scalar(tested) != 0) == when_set)
    }

    pub fn scalar_address(&self, parts: &[Source; 3]) -> u64 {
        (parts.iter()).fold(0_u64, |sum, part| sum.wrapping_add(self.at(part, 0))) & !3
    }

    /// What one lane's atomic makes of a word.
    pub fn updated(&self, update: Update, transfer: &Transfer, lane: usize, old: u64) -> u64 {
        let [a, b] = transfer
            .data
            .map(|datum| datum.map_or(0, |span| self.pair(span, lane)));
        (update.operation.apply)([old, a, b])
    }

    /// The plain move that an indexed one is at present.
    pub fn resolve(&self, indexed: &Indexed) -> Alu {
        let (mut sides, reach) = ([indexed.from, indexed.result], indexed.reach());
        let moved = &mut sides[usize::from(indexed.moves_result)];
        moved.first += self
            .scalar(M0)
            .min(reach.count.saturating_sub(moved.count).into()) as Reg;
        Alu::copy(sides[1], sides[0])
    }
}

/// Gives some lanes new values.
#[inline]
pub fn blend(register: &mut Lanes, lanes: u64, values: &Lanes) {
    vectorised(
        #[inline(always)]
        || {
            if lanes == u64::MAX {
                return *register = *values;
            }
            let halves = register.chunks_exact_mut(32).zip(values.chunks_exact(32));
            for ((own, values), mask) in halves.zip([lanes as u32, (lanes >> 32) as u32]) {
                for (bit, (own, &value)) in own.iter_mut().zip(values).enumerate() {
                    let chosen = (mask >> bit & 1).wrapping_neg();
                    *own = *own & !chosen | value & chosen;
                }
            }
        },
    );
}
