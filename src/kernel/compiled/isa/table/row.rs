//! What a row of the opcode table holds, and how rows are written.

use crate::Arch::{self, *};
use crate::kernel::compiled::isa::{Addressing, Issue, Operation, Shape, Span, Update};
use crate::work::{AccessKind, Class, MatrixInput};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

pub(super) const ALL: &[Arch] = &[Gfx908, Gfx90a, Gfx942, Gfx950];
pub(super) const SINCE_CDNA2: &[Arch] = &[Gfx90a, Gfx942, Gfx950];
pub(super) const SINCE_CDNA3: &[Arch] = &[Gfx942, Gfx950];
pub(super) const SINCE_CDNA4: &[Arch] = &[Gfx950];
pub(super) const BEFORE_CDNA3: &[Arch] = &[Gfx908, Gfx90a];

#[derive(Clone, Copy)]
pub struct Opcode {
    /// By target, where it exists.
    classes: [Option<Class>; Arch::ALL.len()],
    pub form: Form,
}

#[derive(Clone, Copy)]
pub enum Form {
    Arithmetic(Arithmetic),
    Control(Control),
    Lanes(LaneMove),
    Matrix(Shape, MatrixInput),
    /// A matrix instruction whose modifiers give each factor's format. Two operands may scale them.
    MixedMatrix {
        shape: Shape,
        is_scaled: bool,
    },
    Memory(Moving),
    /// A scalar load of so many dwords, from an address or from a buffer.
    ScalarLoad {
        dwords: u16,
        is_buffer: bool,
    },
}

/// Where an operation's source comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    /// A written source, counted from 0.
    Written(usize),
    /// One that is a 16-bit constant, and whether that has a sign.
    Short(usize, bool),
    /// The byte of the first written source that the first two bits of `op_sel` choose.
    Byte,
    /// Whether the target's 8-bit floats are the Open Compute Project's.
    IsOcp,
    /// What the result's registers held.
    Result,
    Scc,
    Exec,
    LaneNumber,
    Constant(u64),
}

/// How an operation is laid over its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Plain,
    /// A mask is written after the result, and takes the carry or the `other` operation's result.
    Flagged,
    /// The result is SCC or a mask. A vector one may go to EXEC too.
    Test {
        narrows: bool,
    },
    /// It goes to EXEC, and the written result takes EXEC as it was before, or else after.
    Masking {
        saves: bool,
    },
    /// It is applied to each half of its operands, which `op_sel` and `op_sel_hi` choose.
    Packed,
    /// Its first two sources are pairs of halves, which are chosen likewise.
    Pairs,
    /// Each source is a float or a half. The result is a float, or the low or the high half.
    Mixed(Option<bool>),
    /// The lanes of VCC take the `other` operation's result.
    Unscaling,
    /// Its result is so many bits of a register, at the place that `op_sel` gives.
    Inserting(u8),
    /// It is the function of three bits whose truth table `bitop3` gives.
    Tabulated,
}

#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub operation: Operation,
    pub feeds: [Feed; 3],
    pub layout: Layout,
    pub other: Option<Operation>,
    /// What an integer operation becomes with `clamp`.
    pub saturating: Option<Operation>,
}

#[derive(Clone, Copy)]
pub enum Control {
    /// It does nothing that matters here but issue.
    Inert,
    Issues(Issue),
    /// It holds its wave for so many turns, plus as many for each count of its operand.
    Pause {
        first: u32,
        each: u32,
        most: u32,
    },
    Wait,
    /// The register tested, and whether the branch is taken when it is not zero.
    Branch(Option<(Span, bool)>),
    ProgramCounter,
    Jump,
    Call {
        is_relative: bool,
    },
    SkipVectors(Operation),
    /// It sets the index of vector registers, or which operands take it, or both.
    Index {
        sets_index: bool,
        sets_operands: bool,
    },
    /// A scalar move of so many registers.
    MoveIndexed {
        count: u16,
        moves_result: bool,
    },
    Sense,
    GridBarrier,
    /// Whether its first operand is a result, always or with `glc`.
    Uncomputed {
        returns: Option<bool>,
    },
}

#[derive(Clone, Copy)]
pub enum LaneMove {
    Read,
    ReadFirst,
    Write,
    Swap,
    /// It swaps the odd runs of so many lanes in one register with the even runs in another.
    SwapRuns(u8),
    MovePair,
    Swizzle,
    Pull,
    Push,
}

/// A vector memory or LDS instruction.
#[derive(Clone, Copy)]
pub struct Moving {
    /// `None` for a buffer, whose descriptor is an operand.
    pub addressing: Option<Addressing>,
    pub kind: AccessKind,
    pub width: u32,
    pub signed: bool,
    pub update: Option<Update>,
    /// Whether it moves the high half of its register, if it moves only a half.
    pub half: Option<bool>,
    pub variant: Variant,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    /// An LDS atomic that returns a value.
    Returning,
    /// It has two addresses, whose offsets count so many elements.
    Paired(i64),
    /// Each lane's address in the LDS follows from its number and M0.
    ByLane,
    /// It loads straight into the LDS.
    IntoLds,
    /// Each 16 lanes read a matrix of elements of so many bits, and take a column each.
    Transposing(u8),
    /// It converts by a format, or has another effect that is not computed.
    Uncomputed,
}

#[derive(Default)]
pub(super) struct Table(pub FxHashMap<Cow<'static, str>, Opcode>);

impl Table {
    pub(super) fn add(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        class: Class,
        form: Form,
    ) -> &mut Opcode {
        let classes = Arch::ALL.map(|arch| ALL.contains(&arch).then_some(class));
        let row = self
            .0
            .entry(name.into())
            .insert_entry(Opcode { classes, form });
        row.into_mut()
    }

    pub(super) fn vector(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        class: Class,
        operation: Operation,
    ) -> &mut Opcode {
        let arithmetic = Arithmetic {
            operation,
            feeds: [0, 1, 2].map(Feed::Written),
            layout: Layout::Plain,
            other: None,
            saturating: None,
        };
        self.add(name, class, Form::Arithmetic(arithmetic))
    }

    pub(super) fn scalar(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        operation: Operation,
    ) -> &mut Opcode {
        self.vector(name, Class::Scalar, operation)
    }
}

impl Opcode {
    pub fn class(&self, arch: Arch) -> Option<Class> {
        self.classes[arch as usize]
    }

    /// Leaves it only to these targets.
    pub(super) fn on(&mut self, targets: &[Arch]) -> &mut Self {
        for arch in Arch::ALL.into_iter().filter(|arch| !targets.contains(arch)) {
            self.classes[arch as usize] = None;
        }
        self
    }

    /// Gives it another class on one target.
    pub(super) fn but(&mut self, arch: Arch, class: Class) -> &mut Self {
        self.classes[arch as usize] = Some(class);
        self
    }

    pub(super) fn with(&mut self, change: impl FnOnce(&mut Arithmetic)) -> &mut Self {
        if let Form::Arithmetic(arithmetic) = &mut self.form {
            change(arithmetic);
        }
        self
    }

    pub(super) fn fed(&mut self, feeds: &[Feed]) -> &mut Self {
        self.with(|own| own.feeds[..feeds.len()].copy_from_slice(feeds))
    }

    pub(super) fn reversed(&mut self) -> &mut Self {
        self.with(|own| own.feeds.swap(0, 1))
    }

    /// Its third source is not written.
    pub(super) fn third(&mut self, feed: Feed) -> &mut Self {
        self.with(|own| own.feeds[2] = feed)
    }

    pub(super) fn laid(&mut self, layout: Layout) -> &mut Self {
        self.with(|own| own.layout = layout)
    }

    pub(super) fn beside(&mut self, layout: Layout, other: Operation) -> &mut Self {
        self.with(|own| (own.layout, own.other) = (layout, Some(other)))
    }

    pub(super) fn saturating(&mut self, operation: Operation) -> &mut Self {
        self.with(|own| own.saturating = Some(operation))
    }
}
