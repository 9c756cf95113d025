//! Registers, and the operands that are read from them.

use std::ops::Range;

/// A 32-bit register. Scalar ones have the hardware's numbers.
pub type Reg = u16;

pub const VCC: Span = Span::new(106, 2);
pub const M0: Span = Span::new(124, 1);
/// While this is set, vector, memory and LDS instructions are skipped. The hardware has a mode bit.
pub const VSKIP: Span = Span::new(125, 1);
pub const EXEC: Span = Span::new(126, 2);
pub const SCC: Span = Span::new(128, 1);
/// These stand for what values flow through besides registers: the wave's scratch memory, the
/// workgroup's LDS, and the counters that the wave draws from.
pub const SCRATCH: Reg = 129;
pub const LDS: Reg = 130;
pub const COUNTERS: Reg = 131;
/// Holds a value between the steps of one instruction; likewise [`temporary`].
pub const SCALAR_TEMPORARY: Span = Span::new(132, 2);
pub const OTHER_SCALAR_TEMPORARY: Span = Span::new(134, 2);
pub const SCALARS: usize = 136;
const FIRST_TEMPORARY: Reg = 240;
pub const FIRST_VGPR: Reg = 256;
pub const FIRST_AGPR: Reg = 512;
pub const REGISTERS: usize = 768;

/// One of eight pairs of vector registers, or its low half. A longer span takes the next pair too.
pub const fn temporary(pair: u16, count: u16) -> Span {
    Span::new(FIRST_TEMPORARY + 2 * pair, count)
}

pub fn is_vector(register: Reg) -> bool {
    register >= FIRST_TEMPORARY
}

/// Whether a register decides which lanes run, so that every vector instruction depends on it.
pub fn is_mask(register: Reg) -> bool {
    register == VSKIP.first || EXEC.registers().contains(&register)
}

/// Consecutive registers, the least significant first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub first: Reg,
    pub count: u16,
}

impl Span {
    pub const fn new(first: Reg, count: u16) -> Self {
        Self { first, count }
    }

    pub fn registers(self) -> Range<Reg> {
        self.first..self.first + self.count
    }

    /// One of its registers, or the last if it has too few.
    pub fn at(self, index: u16) -> Self {
        Self::new(self.first + index.min(self.count - 1), 1)
    }

    pub fn halves(self) -> [Self; 2] {
        let count = self.count / 2;
        [0, count].map(|skipped| Self::new(self.first + skipped, count))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    Constant(u64),
    /// One or two registers.
    Registers(Span),
    /// A scalar pair, of which each lane reads its own bit.
    Mask(Span),
    /// Whether a scalar pair is 0.
    IsZero(Span),
    LaneNumber,
}

/// What an operand's modifiers make of a value: a field of it, and then its sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Part {
    pub shift: u8,
    pub bits: u8,
    pub signed: bool,
    /// The place of a floating-point sign, whether it is cleared, and whether it is then flipped.
    pub sign: u8,
    pub absolute: bool,
    pub negated: bool,
}

impl Part {
    pub const WHOLE: Self = Self::field(0, 64, false);

    pub const fn field(shift: u8, bits: u8, signed: bool) -> Self {
        Self {
            shift,
            bits,
            signed,
            sign: 31,
            absolute: false,
            negated: false,
        }
    }

    #[inline]
    pub fn of(self, value: u64) -> u64 {
        let (top, unused) = (value << (64 - self.shift - self.bits), 64 - self.bits);
        let field = match self.signed {
            true => (top as i64 >> unused) as u64,
            false => top >> unused,
        };
        field & !(u64::from(self.absolute) << self.sign) ^ u64::from(self.negated) << self.sign
    }

    /// A bit for each byte that it reads of a register.
    pub fn bytes(self) -> u8 {
        (((1_u16 << self.bits.div_ceil(8)) - 1) << (self.shift / 8)) as u8 & 15
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Source {
    pub origin: Origin,
    pub part: Option<Part>,
}

impl Source {
    pub const ZERO: Self = Self::constant(0);

    pub const fn new(origin: Origin) -> Self {
        Self { origin, part: None }
    }

    pub const fn constant(value: u64) -> Self {
        Self::new(Origin::Constant(value))
    }

    pub fn span(&self) -> Option<Span> {
        match self.origin {
            Origin::Registers(span) | Origin::Mask(span) | Origin::IsZero(span) => Some(span),
            Origin::Constant(_) | Origin::LaneNumber => None,
        }
    }

    /// A field of it, with the same modifiers of the sign.
    pub fn field(self, shift: u8, bits: u8, signed: bool) -> Self {
        let part = Some(Part {
            shift,
            bits,
            signed,
            ..self.part.unwrap_or(Part::WHOLE)
        });
        Self { part, ..self }
    }

    /// The same modifiers on other registers.
    pub fn moved(self, span: Span) -> Self {
        let origin = Origin::Registers(span);
        Self { origin, ..self }
    }
}

impl From<Span> for Source {
    fn from(span: Span) -> Self {
        Self::new(Origin::Registers(span))
    }
}
