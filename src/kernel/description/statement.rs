//! The statements of a kernel's body, and the words that name them.

use crate::error::{excerpt, suggest};
use crate::kernel::expr::Expr;
use crate::work::{AccessKind, Class, MatrixInput};

const KEYWORDS: [&str; 10] = [
    "let", "if", "repeat", "unroll", "load", "store", "atomic", "matrix", "wait", "barrier",
];

const CLASSES: [(&str, Class); 27] = [
    ("add_f16", Class::AddF16),
    ("mul_f16", Class::MulF16),
    ("fma_f16", Class::FmaF16),
    ("trans_f16", Class::TransF16),
    ("add_f32", Class::AddF32),
    ("mul_f32", Class::MulF32),
    ("fma_f32", Class::FmaF32),
    ("trans_f32", Class::TransF32),
    ("packed_add_f16", Class::PackedAddF16),
    ("packed_mul_f16", Class::PackedMulF16),
    ("packed_fma_f16", Class::PackedFmaF16),
    ("packed_add_f32", Class::PackedAddF32),
    ("packed_mul_f32", Class::PackedMulF32),
    ("packed_fma_f32", Class::PackedFmaF32),
    ("add_f64", Class::AddF64),
    ("mul_f64", Class::MulF64),
    ("fma_f64", Class::FmaF64),
    ("trans_f64", Class::TransF64),
    ("int32", Class::Int32),
    ("mul_int32", Class::MulInt32),
    ("int64", Class::Int64),
    ("convert", Class::Convert),
    ("move", Class::Move),
    ("scalar", Class::Scalar),
    ("scalar_load", Class::ScalarLoad),
    ("branch", Class::Branch),
    ("nop", Class::Nop),
];

const MATRIX_INPUTS: [(&str, MatrixInput); 10] = [
    ("f64", MatrixInput::F64),
    ("f32", MatrixInput::F32),
    ("xf32", MatrixInput::Xf32),
    ("f16", MatrixInput::F16),
    ("bf16", MatrixInput::Bf16),
    ("older_bf16", MatrixInput::OlderBf16),
    ("i8", MatrixInput::I8),
    ("f8", MatrixInput::F8),
    ("f6", MatrixInput::F6F4),
    ("f4", MatrixInput::F6F4),
];

/// Words of HIP, and what a description has in their place.
const FROM_HIP: [(&[&str], &str); 5] = [
    (&["for", "while", "do"], "`repeat COUNT as k { ... }`"),
    (
        &["int", "long", "unsigned", "size_t", "auto", "const"],
        "`let name = ...`",
    ),
    (
        &["return", "break", "continue"],
        "`if CONDITION { ... }` around the rest",
    ),
    (&["__syncthreads"], "`barrier`"),
    (&["atomicAdd"], "`atomic a[i]`"),
];

#[derive(Debug)]
pub(super) struct Statement {
    pub line: u64,
    pub action: Action,
}

#[derive(Debug)]
pub(super) enum Action {
    Let {
        variable: usize,
        value: Expr,
    },
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop(Loop),
    Execute {
        class: Class,
        count: Expr,
    },
    Matrix {
        input: MatrixInput,
        /// M, N, K and perhaps the blocks.
        shape: Vec<Expr>,
        count: Expr,
    },
    Access(Reference),
    Wait {
        vector: Option<Expr>,
        scalar_and_lds: Option<Expr>,
    },
    Barrier,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub unrolled: bool,
    pub count: Expr,
    pub counter: usize,
    pub body: Vec<Statement>,
}

/// A load, store or atomic.
#[derive(Debug)]
pub(super) struct Reference {
    /// Which of the body's references this is.
    pub number: u64,
    pub kind: AccessKind,
    pub array: usize,
    pub index: Index,
    pub bytes: Option<Expr>,
    pub non_temporal: bool,
    pub dependent: bool,
    pub scalar: bool,
    pub retried: bool,
}

#[derive(Debug)]
pub(super) enum Index {
    Computed(Expr),
    Scattered {
        places: Expr,
        step: Expr,
        cyclic: bool,
    },
}

/// The class of instruction that a statement's first word names.
pub(super) fn class(word: &str) -> Result<Class, String> {
    match FROM_HIP.iter().find(|(words, _)| words.contains(&word)) {
        Some((_, instead)) => Err(format!("a description has no `{word}`; write {instead}")),
        None => look_up("statement", word, &CLASSES, &KEYWORDS),
    }
}

pub(super) fn matrix_input(word: &str) -> Result<MatrixInput, String> {
    look_up("matrix type", word, &MATRIX_INPUTS, &[])
}

fn look_up<T: Copy>(
    what: &str,
    word: &str,
    table: &[(&str, T)],
    others: &[&str],
) -> Result<T, String> {
    let found = table.iter().find(|(name, _)| *name == word);
    found.map(|&(_, item)| item).ok_or_else(|| {
        let known = others.iter().chain(table.iter().map(|(name, _)| name));
        let hint = suggest(word, known.copied());
        format!("unknown {what} `{}`; {hint}", excerpt(word))
    })
}
