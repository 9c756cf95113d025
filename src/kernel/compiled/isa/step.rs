//! Decoded instructions: what the engines see of one, and the steps that it takes.

use super::Operation;
use super::register::*;
use crate::work::{AccessKind, Class, LANES, MatrixInput, Op, Wait};

/// The most registers that an index can reach, which is the longest vector that compilers keep in them.
const INDEXED: u16 = 32;

pub type Decoded = (Issue, Vec<Step>);

/// What an instruction is to the engines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Issue {
    Class(Class),
    /// It holds its wave for so many turns to issue.
    Pause(u32),
    Matrix {
        input: MatrixInput,
        operations: u32,
    },
    /// Its [`Step::Memory`] says the rest.
    Memory,
    Wait(Wait),
    Barrier,
    End,
    Trap,
}

impl Issue {
    /// Whether it has lanes.
    pub fn is_vector(self) -> bool {
        match self {
            Self::Class(class) => class.is_vector(),
            other => matches!(other, Self::Matrix { .. } | Self::Memory),
        }
    }

    pub fn ends_wave(self) -> bool {
        matches!(self, Self::End | Self::Trap)
    }

    /// What a stream gives for it with these lanes active, unless it has made an access.
    pub fn op(self, lanes: u64) -> Option<Op<'static>> {
        let execute = |class, count| Op::Execute {
            class,
            count,
            lanes: lanes.count_ones(),
        };
        Some(match self {
            Self::Class(class) => execute(class, 1),
            Self::Pause(turns) => execute(Class::Nop, turns),
            Self::Memory => execute(Class::Nop, 1),
            Self::Matrix { input, operations } => Op::Matrix {
                input,
                operations,
                count: 1,
            },
            Self::Wait(wait) => Op::Wait(wait),
            Self::Barrier => Op::Barrier,
            Self::End | Self::Trap => return None,
        })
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
    /// A mask that narrows the active lanes.
    pub only: Option<Span>,
}

impl Alu {
    /// One that leaves its condition unused. Missing sources are 0.
    pub fn new(operation: Operation, result: Span, sources: &[Source]) -> Self {
        Self {
            operation,
            vector: is_vector(result.first),
            sources: std::array::from_fn(|at| sources.get(at).copied().unwrap_or(Source::ZERO)),
            result: Some(result),
            flag: None,
            only: None,
        }
    }

    pub fn copy(result: Span, from: impl Into<Source>) -> Self {
        let operation = [Operation::COPY, Operation::COPY_PAIR][usize::from(result.count > 1)];
        Self::new(operation, result, &[from.into()])
    }
}

/// How a memory instruction forms its addresses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Addressing {
    Global,
    /// The addresses themselves say whether they are global, LDS or scratch.
    Flat,
    Scratch,
    Lds,
    /// A lane shuffle, which passes through the LDS unit and no bank twice.
    Shuffle,
    Buffer {
        descriptor: Span,
        index: Option<Span>,
    },
}

/// What an atomic does to a word.
#[derive(Debug, Clone, Copy)]
pub struct Update {
    /// The new value, from the old one and the data.
    pub operation: Operation,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It adds to an integer, and so may draw from a counter.
    Count,
    /// It swaps in its first datum if the word is its second.
    CompareAndSwap,
    /// It adds floating-point numbers of up to 32 bits.
    FloatSum,
    Other,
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
    /// The distance to a second address, which has the upper half of the result and the second datum.
    pub second: Option<i64>,
    pub result: Option<Span>,
    pub data: [Option<Span>; 2],
    /// Whether a narrow load fills its register with the sign.
    pub signed: bool,
    pub update: Option<Update>,
    pub non_temporal: bool,
    pub coherent: bool,
}

/// What a memory instruction moves at one of a lane's addresses.
#[derive(Clone, Copy)]
pub struct Transfer {
    /// From the first address.
    pub distance: u64,
    pub result: Option<Span>,
    pub data: [Option<Span>; 2],
}

impl Memory {
    pub fn new(addressing: Addressing, kind: AccessKind, width: u32) -> Self {
        Self {
            addressing,
            kind,
            width,
            vector: Source::ZERO,
            scalar: Source::ZERO,
            offset: 0,
            second: None,
            result: None,
            data: [None; 2],
            signed: false,
            update: None,
            non_temporal: false,
            coherent: false,
        }
    }

    pub fn may_be_scratch(&self) -> bool {
        use Addressing::*;
        matches!(self.addressing, Flat | Scratch | Buffer { .. })
    }

    pub fn may_be_lds(&self) -> bool {
        matches!(self.addressing, Addressing::Flat | Addressing::Lds)
    }

    pub fn is_for(&self, purpose: Purpose) -> bool {
        self.update.is_some_and(|update| update.purpose == purpose)
    }

    pub fn transfers(&self) -> impl Iterator<Item = Transfer> + use<> {
        let (result, data) = (self.result, self.data);
        let half = |half: usize, distance| Transfer {
            distance,
            result: result.map(|both| both.halves()[half]),
            data: [data[half], None],
        };
        let whole = Transfer {
            distance: 0,
            result,
            data,
        };
        let both = |distance| [Some(half(0, 0)), Some(half(1, distance as u64))];
        self.second
            .map_or([Some(whole), None], both)
            .into_iter()
            .flatten()
    }

    /// A loaded dword, of which only the width's bytes count.
    pub fn extended(&self, dword: u32) -> u32 {
        Part::field(0, 8 * self.width.min(4) as u8, self.signed).of(dword.into()) as u32
    }
}

/// Which lane each lane takes its value from.
#[derive(Debug, Clone, Copy)]
pub enum Pattern {
    /// [`Pattern::NO_LANE`] where there is none.
    Fixed([u8; LANES]),
    /// Each lane names the one that it reads, or the one that it writes, by an address and an offset.
    Pull(Reg, u32),
    Push(Reg, u32),
}

impl Pattern {
    pub const NO_LANE: u8 = u8::MAX;
}

/// Moves values between lanes. A lane that has no active one to read gets 0.
#[derive(Debug, Clone, Copy)]
pub struct Permute {
    pub result: Reg,
    pub from: Reg,
    pub pattern: Pattern,
    /// Takes the mask of the lanes that had one.
    pub found: Option<Span>,
    /// Whether an inactive lane will do as well.
    pub reads_inactive: bool,
}

/// The type of a matrix's elements.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Element {
    F64,
    F32,
    Xf32,
    F16,
    Bf16,
    I8,
    /// gfx942's 8-bit floats.
    Fp8,
    Bf8,
    /// The Open Compute Project's, by the bits of their exponents and mantissas.
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    E2M1,
}

/// `blocks` products of a `size` × `depth` matrix and its transpose's like.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub size: u8,
    pub depth: u8,
    pub blocks: u8,
    pub elements: [Element; 2],
    /// Whether the first factor holds two of every four elements, and a register says which.
    pub is_sparse: bool,
}

/// A matrix multiply-add.
#[derive(Debug, Clone, Copy)]
pub struct Product {
    pub shape: Shape,
    pub result: Span,
    pub factors: [Span; 2],
    /// Registers like the result's, or a constant.
    pub addend: Result<Span, u64>,
    pub indexes: Option<Span>,
    /// For each factor, the exponent by which a lane's elements are scaled.
    pub scales: Option<[Source; 2]>,
    /// The modifiers `cbsz`, `abid` and `blgp`.
    pub broadcast: [u8; 3],
    pub negated: [bool; 3],
}

/// A move of which one side lies as many registers on as M0 says.
#[derive(Debug, Clone, Copy)]
pub struct Indexed {
    pub result: Span,
    pub from: Span,
    pub moves_result: bool,
}

impl Indexed {
    /// The registers that the indexed side can be.
    pub fn reach(&self) -> Span {
        let first = [self.from, self.result][usize::from(self.moves_result)].first;
        let end = if is_vector(first) {
            first / 256 * 256 + 256
        } else {
            VCC.first
        };
        Span::new(first, INDEXED.min(end.saturating_sub(first)).max(1))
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
    Permute(Permute),
    Product(Product),
    Indexed(Indexed),
    /// From here on, these of the three sources and the result of vector operations are indexed. It is
    /// resolved as the code is prepared.
    Indexing([bool; 4]),
    /// Loads so many `dwords`, whether or not their `result` is wanted.
    ScalarLoad {
        result: Option<Span>,
        dwords: u16,
        /// A bit for each of them that is.
        wanted: u16,
        address: [Source; 3],
    },
    Memory(Memory),
    Branch(Branch),
    /// Goes to the address in a scalar pair, and comes back if it is a `call`.
    Jump {
        address: Span,
        call: bool,
    },
    /// Reads a clock, or where in the chip the wave runs.
    Sense(Span),
    /// Waits until a wave of every workgroup has come to it.
    GridBarrier,
    /// Something that no compiler emits for a compute kernel, or whose exact result is not known. It is
    /// timed, but not computed.
    Uncomputed(Option<Span>),
}

impl From<Alu> for Step {
    fn from(alu: Alu) -> Self {
        Self::Alu(alu)
    }
}

impl Step {
    pub fn copy(result: Span, from: impl Into<Source>) -> Self {
        Alu::copy(result, from).into()
    }

    pub fn memory(&self) -> Option<&Memory> {
        match self {
            Self::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    /// The registers that it reads, besides EXEC as the mask of active lanes. Those that it may leave
    /// as they are count too.
    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        let one = |register| Some(Span::new(register, 1));
        match *self {
            Self::Alu(alu) => {
                let [a, b, c] = alu.sources.map(|source| source.span());
                registers_in(&[a, b, c, alu.only, alu.only.and(alu.result)])
            }
            Self::ScalarLoad { address, .. } => registers_in(&address.map(|part| part.span())),
            Self::ReadLane { from, lane, .. } => {
                registers_in(&[one(from), lane.and_then(|lane| lane.span())])
            }
            Self::WriteLane {
                result,
                value,
                lane,
            } => registers_in(&[one(result), value.span(), lane.span()]),
            Self::Permute(Permute { from, pattern, .. }) => match pattern {
                Pattern::Fixed(_) => registers_in(&[one(from)]),
                Pattern::Pull(by, _) | Pattern::Push(by, _) => registers_in(&[one(from), one(by)]),
            },
            Self::Product(Product {
                factors: [a, b],
                addend,
                indexes,
                scales,
                ..
            }) => {
                let [x, y] = [0, 1].map(|side| scales?[side].span());
                registers_in(&[Some(a), Some(b), addend.ok(), indexes, x, y])
            }
            Self::Indexed(moved) => {
                registers_in(&[Some(M0), Some(moved.from), Some(moved.reach())])
            }
            Self::Memory(memory) => {
                let (descriptor, index) = match memory.addressing {
                    Addressing::Buffer { descriptor, index } => (Some(descriptor), index),
                    _ => (None, None),
                };
                let (vector, scalar, [a, b]) =
                    (memory.vector.span(), memory.scalar.span(), memory.data);
                registers_in(&[vector, scalar, descriptor, index, a, b])
            }
            Self::Branch(branch) => registers_in(&[branch.test.map(|(span, _)| span)]),
            Self::Jump { address, .. } => registers_in(&[Some(address)]),
            Self::Indexing(_) | Self::Sense(_) | Self::GridBarrier | Self::Uncomputed(_) => {
                registers_in(&[])
            }
        }
    }

    pub fn writes(&self) -> impl Iterator<Item = Reg> + use<> {
        let one = |register| Some(Span::new(register, 1));
        let spans = match *self {
            Self::Alu(alu) => [alu.result, alu.flag],
            Self::ReadLane { result, .. } | Self::WriteLane { result, .. } => [one(result), None],
            Self::Permute(permute) => [one(permute.result), permute.found],
            Self::Product(Product { result, .. }) | Self::Sense(result) => [Some(result), None],
            Self::Indexed(moved) => [
                Some(moved.result),
                moved.moves_result.then(|| moved.reach()),
            ],
            Self::ScalarLoad { result, .. }
            | Self::Memory(Memory { result, .. })
            | Self::Uncomputed(result) => [result, None],
            Self::Indexing(_) | Self::GridBarrier | Self::Branch(_) | Self::Jump { .. } => {
                [None; 2]
            }
        };
        spans.into_iter().flatten().flat_map(Span::registers)
    }

    pub fn writes_mask(&self) -> bool {
        self.writes().any(is_mask)
    }
}

/// The registers of up to six spans.
fn registers_in(spans: &[Option<Span>]) -> impl Iterator<Item = Reg> + use<> {
    let spans: [_; 6] = std::array::from_fn(|index| *spans.get(index)?);
    spans.into_iter().flatten().flat_map(Span::registers)
}
