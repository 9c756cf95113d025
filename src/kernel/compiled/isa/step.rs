//! Decoded instructions: registers, operands and the steps that act on them.

use super::Operation;
use crate::work::{AccessKind, Class, MatrixInput, Wait};
use std::ops::Range;

/// A 32-bit register. Scalar ones have the hardware's numbers.
pub type Reg = u16;

pub const VCC: Span = Span::new(106, 2);
pub const M0: Span = Span::new(124, 1);
/// While this is set, vector, memory and LDS instructions are skipped. The hardware has a mode bit.
pub const VSKIP: Span = Span::new(125, 1);
pub const EXEC: Span = Span::new(126, 2);
pub const SCC: Span = Span::new(128, 1);
/// Stands for all of the wave's scratch memory, through which spilled values flow.
pub const SCRATCH: Reg = 129;
/// Holds a value between the steps of one instruction; likewise the next.
pub const SCALAR_TEMPORARY: Span = Span::new(130, 2);
pub const VECTOR_TEMPORARY: Span = Span::new(255, 1);
pub const FIRST_VGPR: Reg = 256;
pub const FIRST_AGPR: Reg = 512;
pub const REGISTERS: usize = 768;

pub fn is_vector(register: Reg) -> bool {
    register >= VECTOR_TEMPORARY.first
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
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    Constant(u64),
    /// One or two registers.
    Registers(Span),
    /// A scalar pair, of which each lane reads its own bit.
    Mask(Span),
    LaneNumber,
    /// A value that is not computed.
    Unknown,
}

/// Some of the bits of a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Field {
        shift: u32,
        bits: u32,
        signed: bool,
    },
    /// Two halves, each taken from the given shift.
    Halves([u32; 2]),
    /// A floating-point absolute value or negation: bits to clear, then bits to flip.
    Sign {
        clear: u64,
        flip: u64,
    },
}

impl Part {
    pub fn field(shift: u32, bits: u32, signed: bool) -> Self {
        Self::Field {
            shift,
            bits,
            signed,
        }
    }

    pub fn of(self, value: u64) -> u64 {
        match self {
            Self::Field {
                shift,
                bits,
                signed,
            } => {
                let top = value << (64 - shift - bits);
                match signed {
                    true => (top as i64 >> (64 - bits)) as u64,
                    false => top >> (64 - bits),
                }
            }
            Self::Halves([low, high]) => (value >> low & 0xffff) | (value >> high & 0xffff) << 16,
            Self::Sign { clear, flip } => value & !clear ^ flip,
        }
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
            Origin::Registers(span) | Origin::Mask(span) => Some(span),
            _ => None,
        }
    }
}

impl From<Span> for Source {
    fn from(span: Span) -> Self {
        Self::new(Origin::Registers(span))
    }
}

pub type Decoded = (Issue, Vec<Step>);

/// What an instruction is to the engines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Issue {
    Class(Class),
    Matrix {
        input: MatrixInput,
        operations: u32,
    },
    /// Its [`Step::Memory`] says the rest.
    Memory,
    Wait(Wait),
    Barrier,
    End,
}

impl Issue {
    /// Whether it has lanes.
    pub fn is_vector(self) -> bool {
        match self {
            Self::Class(class) => class.is_vector(),
            other => matches!(other, Self::Matrix { .. } | Self::Memory),
        }
    }
}

/// A scalar operation, or a vector one on the active lanes.
#[derive(Debug, Clone, Copy)]
pub struct Alu {
    pub operation: Operation,
    pub vector: bool,
    pub sources: [Source; 3],
    pub result: Option<Span>,
    /// Takes the condition: SCC, or a mask with a bit for each lane.
    pub flag: Option<Span>,
}

/// How a memory instruction forms its addresses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Addressing {
    Global,
    /// The addresses themselves say whether they are global, LDS or scratch.
    Flat,
    Scratch,
    /// An instruction with two addresses per lane is `paired`.
    Lds {
        paired: bool,
    },
    /// A lane shuffle, which passes through the LDS unit and no bank twice.
    Shuffle,
    Buffer {
        descriptor: Span,
        index: Source,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct Memory {
    pub addressing: Addressing,
    pub kind: AccessKind,
    /// Bytes per lane and address.
    pub width: u32,
    /// The address is the sum of this and the next two.
    pub vector: Source,
    pub scalar: Source,
    pub offset: i64,
    pub result: Option<Span>,
    /// What a store writes, if it may be to scratch.
    pub data: Option<Span>,
    /// How a narrow load fills its register: with the sign, or with zeros. `None` keeps half.
    pub signed: Option<bool>,
    pub non_temporal: bool,
    pub coherent: bool,
    /// Whether it is a compare-and-swap.
    pub compares: bool,
}

impl Memory {
    pub fn may_be_scratch(&self) -> bool {
        matches!(
            self.addressing,
            Addressing::Flat | Addressing::Scratch | Addressing::Buffer { .. }
        )
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Branch {
    /// The register tested, and whether the branch is taken when it is not zero.
    pub test: Option<(Span, bool)>,
    /// An address as decoded, and an instruction's index once linked.
    pub target: u64,
}

#[derive(Debug, Clone, Copy)]
pub enum Step {
    Alu(Alu),
    /// Makes registers unknown.
    Clobber(Span),
    /// Without a `lane`, reads the first active one.
    ReadLane {
        result: Reg,
        from: Reg,
        lane: Option<Source>,
    },
    WriteLane {
        result: Reg,
        value: Source,
        lane: Source,
    },
    ScalarLoad {
        result: Span,
        address: [Source; 3],
    },
    Memory(Memory),
    Branch(Branch),
    /// Goes to the address in a scalar pair, and comes back if it is a `call`.
    Jump {
        address: Span,
        call: bool,
    },
}

impl Step {
    pub fn copy(result: Span, from: impl Into<Source>) -> Self {
        Self::Alu(Alu {
            operation: Operation::COPY,
            vector: is_vector(result.first),
            sources: [from.into(), Source::ZERO, Source::ZERO],
            result: Some(result),
            flag: None,
        })
    }

    /// The registers that it reads, besides EXEC as the mask of active lanes.
    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        let one = |register| Some(Span::new(register, 1));
        match *self {
            Self::Alu(Alu { sources, .. }) => registers_in(&sources.map(|source| source.span())),
            Self::ScalarLoad { address, .. } => registers_in(&address.map(|part| part.span())),
            Self::Clobber(_) => registers_in(&[]),
            Self::ReadLane { from, lane, .. } => {
                registers_in(&[one(from), lane.and_then(|lane| lane.span())])
            }
            Self::WriteLane {
                result,
                value,
                lane,
            } => registers_in(&[one(result), value.span(), lane.span()]),
            Self::Memory(memory) => {
                let (descriptor, index) = match memory.addressing {
                    Addressing::Buffer { descriptor, index } => (Some(descriptor), index.span()),
                    _ => (None, None),
                };
                let (vector, scalar) = (memory.vector.span(), memory.scalar.span());
                registers_in(&[vector, scalar, descriptor, index, memory.data])
            }
            Self::Branch(branch) => registers_in(&[branch.test.map(|(span, _)| span)]),
            Self::Jump { address, .. } => registers_in(&[Some(address)]),
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = Reg> + use<> {
        let spans = match *self {
            Self::Alu(alu) => [alu.result, alu.flag],
            Self::Clobber(result) | Self::ScalarLoad { result, .. } => [Some(result), None],
            Self::ReadLane { result, .. } | Self::WriteLane { result, .. } => {
                [Some(Span::new(result, 1)), None]
            }
            Self::Memory(memory) => [memory.result, None],
            Self::Branch(_) | Self::Jump { .. } => [None; 2],
        };
        spans.into_iter().flatten().flat_map(Span::registers)
    }

    pub fn writes_mask(&self) -> bool {
        self.writes().any(is_mask)
    }
}

/// The registers of up to five spans.
fn registers_in(spans: &[Option<Span>]) -> impl Iterator<Item = Reg> + use<> {
    let spans: [_; 5] = std::array::from_fn(|index| *spans.get(index)?);
    spans.into_iter().flatten().flat_map(Span::registers)
}
