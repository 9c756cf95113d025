//! A description with its parameters bound: a flat list of steps that every wave walks.

use super::kernel::Kernel;
use crate::kernel::expr::{Expr, Value};
use crate::work::{AccessKind, Class, KernelInfo, Op, Role, Scatter, Space, Wait};
use std::ops::RangeInclusive;
use std::sync::Arc;

pub(super) struct Bound {
    pub kernel: Arc<Kernel>,
    pub info: KernelInfo,
    pub steps: Vec<Step>,
    /// For each step, what its comparisons decide.
    pub roles: Vec<Option<Role>>,
    /// How many variables a wave needs.
    pub variables: usize,
    pub local_ids: Vec<[Value; 3]>,
}

/// Jumps name the place of a step. A block keeps its state in the wave's variables.
pub(super) enum Step {
    Execute {
        class: Class,
        count: u32,
    },
    /// An instruction that is the same in every wave: a matrix operation or a barrier.
    Issue(Op<'static>),
    Access(Box<Site>),
    Wait(Wait),
    Let {
        variable: usize,
        value: Expr,
        line: u64,
    },
    /// Saves the active lanes and narrows them. With none left, goes to `skip`.
    If {
        condition: Expr,
        saved: usize,
        skip: usize,
        line: u64,
    },
    /// Turns to the other saved lanes. With none, goes to `skip`.
    Else {
        saved: usize,
        skip: usize,
    },
    EndIf {
        saved: usize,
    },
    /// Starts a loop of as many iterations as any lane needs. With none, goes to `skip`.
    Loop {
        count: Expr,
        state: LoopState,
        /// Whether nothing in its body reads its counter.
        is_alike: bool,
        skip: usize,
        line: u64,
    },
    Iteration(LoopState),
    /// Goes `back` for the next iteration, or ends the loop.
    EndLoop {
        state: LoopState,
        back: usize,
    },
}

impl Step {
    /// What it works out.
    pub fn expression(&self) -> Option<&Expr> {
        match self {
            Self::Let { value: expr, .. }
            | Self::If {
                condition: expr, ..
            }
            | Self::Loop { count: expr, .. } => Some(expr),
            Self::Access(site) => Some(&site.index),
            _ => None,
        }
    }
}

/// The variables of a loop.
#[derive(Clone, Copy)]
pub(super) struct LoopState {
    pub counter: usize,
    pub total: usize,
}

/// One memory instruction.
pub(super) struct Site {
    pub number: u32,
    pub line: u64,
    pub array: usize,
    pub space: Space,
    pub kind: AccessKind,
    pub width: u32,
    pub non_temporal: bool,
    pub scalar: bool,
    pub retried: bool,
    pub dependent: bool,
    /// The address of element 0.
    pub base: u64,
    /// Bytes from one element to the next.
    pub element: i64,
    /// The indexes at which the whole access is inside its array.
    pub valid: RangeInclusive<i64>,
    /// The element; or, if scattered, how many times the statement has run before.
    pub index: Expr,
    /// The law of scattered addresses, and their seed.
    pub scatter: Option<(Scatter, u64)>,
}
