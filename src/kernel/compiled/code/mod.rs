//! One kernel's code, decoded and made ready to execute.

mod instruction;
mod loads;
mod loops;
mod order;
mod slice;

pub use instruction::Selection;
pub use loops::Loop;

use super::isa::{Addressing, Issue, Step, index_registers};
use super::place::Place;
use super::read::{Descriptor, Image, Line, Module};
use crate::{Arch, Error, Result};
use instruction::Instruction;
use loads::Load;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Which steps of a kernel's code are kept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slice {
    /// Those that an address or a branch can depend on within one wave.
    Addresses,
    /// And those that another wave's can, through the LDS.
    ThroughLds,
    Whole,
}

/// A kernel and the functions that it may call.
#[derive(Debug)]
pub struct Code {
    pub file: PathBuf,
    pub image: Arc<Image>,
    /// In order of address. Each function is followed by one that stands for running past it.
    pub instructions: Vec<Instruction>,
    pub entry: usize,
    pub loops: Vec<Loop>,
    loads: Vec<Load>,
    /// Whether any instruction does.
    pub needs_order: bool,
}

impl Code {
    /// The code of the kernel `name`.
    pub fn new(
        file: &Path,
        (module, image): (&Module, Arc<Image>),
        name: &str,
        descriptor: &Descriptor,
        kept: Slice,
    ) -> Result<Self> {
        let arch = module.arch;
        let start = (image.line_at(descriptor.entry))
            .ok_or_else(|| Error::in_file(file, format!("`{name}` has no code")))?;
        let lines = image.function_around(start);
        let mut code = Self {
            file: file.to_owned(),
            image: image.clone(),
            instructions: Vec::new(),
            entry: 0,
            loops: Vec::new(),
            loads: Vec::new(),
            needs_order: false,
        };
        code.add_function(lines.clone(), arch);
        // A code object may hold data and padding where no wave goes.
        if image.lines[start].encoding.is_none() {
            code.check(lines.len())?;
        }
        let mut steps = code.instructions.iter().flat_map(|one| &one.steps);
        if steps.any(|step| matches!(step, Step::Jump { call: true, .. })) {
            let entries = module.kernels.iter().map(|(_, other)| other.entry);
            let kernels: Vec<usize> = entries.filter_map(|at| image.line_at(at)).collect();
            code.instructions.clear();
            for &function in &image.functions {
                if function == start || !kernels.contains(&function) {
                    code.add_function(image.function_around(function), arch);
                }
            }
        }
        // Before a kernel with preloaded arguments is a prologue for firmware that cannot do that.
        let after_prologue = (start + 1..lines.end)
            .find(|&line| descriptor.preloaded > 0 && image.lines[line].padded);
        code.entry = code.place_of(after_prologue.unwrap_or(start)).unwrap_or(0);
        if kept == Slice::Whole {
            code.needs_order = order::mark(&mut code.instructions);
            return Ok(code);
        }
        code.loops = loops::find(&mut code.instructions);
        slice::prune(
            &mut code.instructions,
            &mut code.loops,
            kept == Slice::ThroughLds,
        );
        slice::mark_steering(&mut code.instructions);
        code.loads = loads::find(
            &code.instructions,
            &image,
            code.entry,
            descriptor.supplied_sgprs(),
        );
        Ok(code)
    }

    fn add_function(&mut self, lines: Range<usize>, arch: Arch) {
        let (image, function) = (&self.image, self.instructions.len());
        let place = |address: u64| {
            let line = image.line_at(address).filter(|line| lines.contains(line));
            function + line.unwrap_or(lines.end) - lines.start
        };
        let blank = |line, issue| Instruction {
            line,
            function,
            issue,
            steps: Vec::new(),
            within: None,
            is_header: false,
            steers: false,
            selects: None,
            is_before_lds_load: false,
            needs_order: false,
        };
        let mut indexed = [false; 4];
        for index in lines.clone() {
            let line = &image.lines[index];
            let (issue, mut steps) = match image.decode(line, arch) {
                Ok((issue, steps)) => (Ok(issue), steps),
                Err(fault) => (Err(fault.into()), Vec::new()),
            };
            for step in &mut steps {
                match step {
                    Step::Branch(branch) => branch.target = place(branch.target) as u64,
                    Step::Indexing(operands) => indexed = *operands,
                    _ => {}
                }
            }
            if indexed.contains(&true) {
                steps = index_registers(steps, indexed);
            }
            self.instructions.push(Instruction {
                steps,
                ..blank(index, issue)
            });
        }
        let fault = "a wave runs past the end of the code, with no `s_endpgm`: the file is truncated or damaged";
        self.instructions
            .push(blank(lines.end - 1, Err(fault.into())));
    }

    /// Reports the first of so many instructions that cannot be decoded, reached or not.
    fn check(&self, count: usize) -> Result<()> {
        let mut faults =
            (0..count).filter_map(|at| Some((at, self.instructions[at].issue.as_ref().err()?)));
        let Some((at, fault)) = faults.next() else {
            return Ok(());
        };
        Err(match faults.count() {
            0 => self.error(at, fault),
            more => self.error(at, format!("{fault}, and {more} more lines cannot be read")),
        })
    }

    /// The instruction that a line of the image became.
    pub fn place_of(&self, line: usize) -> Option<usize> {
        let at = self.instructions.partition_point(|one| one.line < line);
        (self.instructions.get(at)?.line == line).then_some(at)
    }

    pub fn line(&self, at: usize) -> &Line {
        &self.image.lines[self.instructions[at].line]
    }

    /// The loads on a line that an address or branch may depend on: those of data, if it has any.
    pub fn loads_on(&self, place: &Place) -> Vec<Load> {
        let on_line = self
            .loads
            .iter()
            .filter(|load| place.covers(&self.line(load.at).named));
        let (supplied, of_data): (Vec<Load>, Vec<Load>) =
            on_line.partition(|load| load.is_supplied);
        if of_data.is_empty() {
            supplied
        } else {
            of_data
        }
    }

    pub fn error(&self, at: usize, cause: impl Display) -> Error {
        Error::at_line(&self.file, self.line(at).number, cause)
    }

    #[cold]
    pub fn over_budget(&self, at: usize, budget: u64) -> Error {
        let cause = format!(
            "the loop has not ended within the budget of {budget} instructions: if it is not endless, \
             check the arguments or raise the budget with --assume budget=N"
        );
        self.error(at, cause)
    }

    /// The instruction at an address.
    pub fn place_at(&self, address: u64) -> Option<usize> {
        self.place_of(self.image.line_at(address.wrapping_sub(self.image.base))?)
    }

    /// The same for a jump from some place.
    pub fn jump(&self, at: usize, address: u64) -> Result<usize> {
        let cause = "calls a function that is not in the file, or through a pointer that is loaded from memory";
        self.place_at(address).ok_or_else(|| self.error(at, cause))
    }

    /// Whether an instruction is the kernel's own, and not of a function that it calls.
    pub fn is_in_kernel(&self, at: usize) -> bool {
        self.instructions[at].function == self.instructions[self.entry].function
    }

    pub fn has_grid_barrier(&self) -> bool {
        let mut steps = self.instructions.iter().flat_map(|own| &own.steps);
        steps.any(|step| matches!(step, Step::GridBarrier))
    }

    pub fn has_traps(&self) -> bool {
        self.instructions.iter().any(|own| own.is(Issue::Trap))
    }

    /// Whether an address or a branch can depend on what an atomic in global memory returns, other than
    /// one that is tried until it succeeds.
    pub fn follows_atomics(&self) -> bool {
        let others = (0..self.instructions.len()).filter(|&at| !self.retries_in_place(at));
        let steps = others.flat_map(|at| &self.instructions[at].steps);
        let mut atomics = steps
            .filter_map(Step::memory)
            .filter(|own| own.update.is_some());
        atomics.any(|own| own.result.is_some() && own.addressing != Addressing::Lds)
    }

    /// Whether an instruction is in a loop that tries a compare-and-swap on the same word again.
    pub fn retries_in_place(&self, at: usize) -> bool {
        (self.instructions[at].within).is_some_and(|id| self.loops[id].retries_in_place)
    }

    /// Whether an address or a branch can depend on what an instruction finds that another workgroup has just
    /// written. A load that only gives a compare-and-swap its first value waits for nobody.
    pub fn polls(&self, at: usize) -> bool {
        let accesses = |at: usize| self.instructions[at].steps.iter().filter_map(Step::memory);
        let next = || (at + 1..self.instructions.len()).find(|&own| accesses(own).next().is_some());
        accesses(at).any(|own| own.coherent && own.result.is_some())
            && !next().is_some_and(|next| self.retries_in_place(next))
    }

    /// Whether an address or a branch can depend on what a wave loads from the LDS.
    pub fn follows_lds(&self) -> bool {
        self.instructions.iter().any(|own| own.is_before_lds_load)
    }

    /// Whether a wave at an instruction is still in a loop, as it is in a function that the loop calls.
    pub fn contains(&self, id: usize, at: usize) -> bool {
        let instruction = &self.instructions[at];
        std::iter::successors(instruction.within, |&inner| self.loops[inner].outer)
            .any(|around| around == id)
            || instruction.function != self.instructions[self.loops[id].header].function
    }
}
