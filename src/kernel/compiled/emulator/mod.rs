//! The emulator: runs whole workgroups on real memory, and computes every value. It knows no clock.
//!
//! The `dispatcher` deals workgroups out to the cores, so that results are those of running them one after
//! another. A `workgroup`'s waves take turns, and `transfer` moves their data in `memory`. The `services`
//! are what a runtime gives a kernel besides, such as `printf`. A `recording` keeps what the waves did.

mod dispatcher;
mod fault;
mod memory;
mod printf;
mod recording;
mod services;
mod transfer;
mod workgroup;

pub use fault::Fault;
pub use memory::around;
pub use printf::{Output, Printer};
pub use services::{KERNELS_HEAP, Services};

use super::allocation::Allocation;
use super::code::{Code, Slice};
use super::program::Bound;
use crate::Result;
use crate::work::Access;
use memory::Variables;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// The workgroups that may wait for each other where no device says how many fit.
const ANY_RESIDENT: u64 = 1 << 14;

/// What a launch has left in memory.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Emulation {
    /// The instructions that its waves executed.
    pub instructions: u64,
    /// By the position of their argument, the bytes of the arrays that were given.
    pub arrays: Vec<(usize, Vec<u8>)>,
}

/// An instruction that a wave has executed.
struct Executed<'a> {
    /// In order of dispatch.
    wave: u64,
    at: usize,
    lanes: u64,
    access: Option<&'a Access>,
}

/// Is told of each, and gives whether the run is to go on.
type Watcher<'a> = &'a mut dyn FnMut(Executed<'_>) -> bool;

/// What a launch runs on.
pub struct Machine<'a> {
    /// In order of address, and all mapped.
    pub memory: &'a [Allocation],
    pub services: &'a Services,
    pub printer: Printer<'a>,
    /// The workgroups that the device holds at once.
    pub resident: u64,
    /// Takes the number of workgroups that have ended, as they do.
    pub ended: &'a AtomicU64,
}

/// What a launch has done.
#[derive(Default)]
pub struct Tally {
    pub instructions: u64,
    /// The addresses of the allocations that it has written, some more than once.
    pub written: Vec<u64>,
}

/// One launch, as all of its threads share it.
struct Execution<'a> {
    program: &'a Bound,
    code: &'a Code,
    machine: &'a Machine<'a>,
    /// The instructions that a wave may execute.
    budget: u64,
    /// The arrivals at the barrier of the whole grid.
    arrivals: AtomicU64,
}

/// A launch's sizes and code, ready to be run any number of times.
pub struct Executable {
    program: Bound,
    code: Arc<Code>,
}

impl Executable {
    pub fn new(program: Bound) -> Result<Self> {
        let code = program.whole_code()?;
        Ok(Self { program, code })
    }

    pub fn program(&self) -> &Bound {
        &self.program
    }

    /// Runs it on all cores, for as long as it takes.
    pub fn run(
        &self,
        arguments: &[u8],
        machine: &Machine<'_>,
    ) -> std::result::Result<Tally, Fault> {
        machine.services.prepare(&self.program, arguments);
        Execution::new(&self.program, &self.code, machine, u64::MAX).run(None)
    }
}

impl<'a> Execution<'a> {
    fn new(program: &'a Bound, code: &'a Code, machine: &'a Machine<'a>, budget: u64) -> Self {
        Self {
            program,
            code,
            machine,
            budget,
            arrivals: AtomicU64::new(0),
        }
    }
}

impl Bound {
    fn whole_code(&self) -> Result<Arc<Code>> {
        self.kernel.code(&self.code.file, Slice::Whole)
    }

    /// Runs the whole launch.
    pub(crate) fn emulate(&self) -> Result<Emulation> {
        let memory = self.own_memory(Variables::Zeroed)?;
        Ok(Emulation {
            instructions: self.emulate_on(&memory, None)?.instructions,
            arrays: self.arrays_in(&memory),
        })
    }

    /// What it prints is lost.
    fn emulate_on(&self, memory: &[Allocation], watcher: Option<Watcher<'_>>) -> Result<Tally> {
        let (code, services) = (self.whole_code()?, Services::new()?);
        services.prepare(self, &[]);
        let machine = Machine {
            memory,
            services: &services,
            printer: &|_, _| {},
            resident: ANY_RESIDENT,
            ended: &AtomicU64::new(0),
        };
        let execution = Execution::new(self, &code, &machine, self.assumptions.budget);
        execution.run(watcher).map_err(|fault| fault.of_call(self))
    }
}
