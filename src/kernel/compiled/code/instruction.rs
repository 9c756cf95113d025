//! A decoded instruction, with its place in the control flow.

use crate::kernel::compiled::isa::{Branch, Issue, Step};

/// What a condition chooses between.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Selection {
    OfValues,
    /// It is only written out as a number.
    OfConstants,
}

#[derive(Debug)]
pub struct Instruction {
    /// Its place among the lines of the image.
    pub(super) line: usize,
    /// The place of its function's first instruction.
    pub(super) function: usize,
    /// What is wrong, if a wave must not get here.
    pub issue: Result<Issue, Box<str>>,
    /// Those that an address or a branch can depend on.
    pub steps: Vec<Step>,
    /// The innermost loop around it.
    pub within: Option<usize>,
    /// Whether iterations of that loop start here.
    pub is_header: bool,
    /// Whether it sets a condition that a branch, a mask or an LDS address can depend on.
    pub steers: bool,
    /// Whether a condition that it sets is first used to choose between values.
    pub selects: Option<Selection>,
    /// Whether a wave can come from here to a load from the LDS whose result matters.
    pub is_before_lds_load: bool,
    /// Whether the emulator must execute it after all of the earlier workgroups'.
    pub needs_order: bool,
}

impl Instruction {
    pub fn target(&self) -> Option<usize> {
        match self.steps.last() {
            Some(Step::Branch(branch)) => Some(branch.target as usize),
            _ => None,
        }
    }

    pub(super) fn falls_through(&self) -> bool {
        let leaves = matches!(
            self.steps.last(),
            Some(Step::Branch(Branch { test: None, .. }) | Step::Jump { call: false, .. })
        );
        !leaves && self.issue.as_ref().is_ok_and(|issue| !issue.ends_wave())
    }

    pub fn accesses_memory(&self) -> bool {
        (self.steps.iter()).any(|step| matches!(step, Step::Memory(_) | Step::ScalarLoad { .. }))
    }

    pub fn loads_from_lds(&self) -> bool {
        let mut accesses = self.steps.iter().filter_map(Step::memory);
        accesses.any(|own| own.may_be_lds() && own.result.is_some())
    }

    /// Whether it gives the whole wave its first lane's value, and does not just reload a spilled one.
    pub fn broadcasts(&self) -> bool {
        matches!(self.steps[..], [Step::ReadLane { lane: None, .. }])
    }

    pub(super) fn is(&self, issue: Issue) -> bool {
        self.issue.as_ref() == Ok(&issue)
    }
}
