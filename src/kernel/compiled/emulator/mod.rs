//! The emulator: runs whole workgroups on real memory, and computes every value.
//!
//! Workgroups run one after another in order of dispatch. The waves of one take turns, each until a
//! barrier or for a while, so that they may also wait for each other in a loop. It knows no clock.
//!
//! Blind spot: a workgroup that waits for a later one waits for ever, and is stopped by the budget.

mod memory;
mod recording;
mod transfer;

pub use memory::Variables;

use super::access::describe_scalar;
use super::code::{Code, Slice};
use super::isa::{Issue, Registers, Span, Step, Workspace};
use super::program::Bound;
use crate::work::{Access, Class, Op};
use crate::{Error, Result, interrupt};
use memory::{Global, Scratch};
use std::sync::Arc;

/// The instructions of a wave's turn.
const TURN: u32 = 4096;

/// What a launch has left in memory.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Emulation {
    /// The instructions that its waves executed.
    pub instructions: u64,
    /// By the position of their argument, the bytes of the arrays that were given.
    pub arrays: Vec<(usize, Vec<u8>)>,
}

/// Is told each operation of each wave, by the wave's number in order of dispatch, and may stop the run.
type Watcher<'a> = &'a mut dyn FnMut(u64, Op<'_>) -> Result<()>;

#[derive(Default)]
struct Wave {
    number: u64,
    registers: Registers,
    scratch: Scratch,
    at: usize,
    state: State,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Running,
    AtBarrier,
    Ended,
}

struct Emulator<'a> {
    program: &'a Bound,
    code: Arc<Code>,
    global: Global,
    lds: Vec<u8>,
    room: Workspace,
    executed: u64,
    watcher: Option<Watcher<'a>>,
    access: Access,
}

impl Bound {
    /// Runs the whole launch.
    pub(crate) fn emulate(&self) -> Result<Emulation> {
        self.emulate_with(Variables::Zeroed, None)
    }

    fn emulate_with<'a>(
        &'a self,
        variables: Variables,
        watcher: Option<Watcher<'a>>,
    ) -> Result<Emulation> {
        let launch = &self.info.launch;
        let mut emulator = Emulator {
            program: self,
            code: self.kernel.code(&self.code.file, Slice::Whole)?,
            global: Global::of(self, variables)?,
            lds: vec![0; launch.resources.lds_bytes as usize],
            room: Workspace::default(),
            executed: 0,
            watcher,
            access: Access::IDLE,
        };
        let mut waves = Vec::from_iter((0..launch.waves_per_workgroup()).map(|_| Wave::default()));
        for workgroup in 0..launch.workgroup_count() {
            emulator.workgroup(workgroup, &mut waves)?;
        }
        Ok(Emulation {
            instructions: emulator.executed,
            arrays: emulator.global.into_arrays(),
        })
    }
}

impl Emulator<'_> {
    fn workgroup(&mut self, workgroup: u64, waves: &mut [Wave]) -> Result<()> {
        let count = waves.len() as u64;
        for (place, wave) in (0..).zip(waves.iter_mut()) {
            wave.registers.clear();
            wave.scratch.clear();
            _ = self.program.start(&mut wave.registers, workgroup, place);
            (wave.number, wave.at) = (workgroup * count + u64::from(place), self.code.entry);
            wave.state = State::Running;
        }
        self.lds.fill(0);
        let budget = self.program.assumptions.budget;
        let (code, limit) = (self.code.clone(), self.executed + budget * count);
        while waves.iter().any(|wave| wave.state != State::Ended) {
            interrupt::check();
            let is_met = waves.iter().all(|wave| wave.state != State::Running);
            for wave in waves.iter_mut() {
                if is_met && wave.state == State::AtBarrier {
                    wave.state = State::Running;
                }
                self.turn(&code, wave)?;
                if self.executed > limit {
                    return Err(code.over_budget(wave.at, budget));
                }
            }
        }
        Ok(())
    }

    fn turn(&mut self, code: &Code, wave: &mut Wave) -> Result<()> {
        for _ in 0..TURN {
            if wave.state != State::Running {
                break;
            }
            let (instruction, lanes) = (&code.instructions[wave.at], wave.registers.exec());
            let mut issue =
                *(instruction.issue.as_ref()).map_err(|fault| code.error(wave.at, fault))?;
            let mut next = wave.at + 1;
            self.access.lanes = 0;
            if wave.registers.skips_vectors() && issue.is_vector() {
                issue = Issue::Class(Class::Nop);
            } else {
                for step in &instruction.steps {
                    self.step(step, wave, &mut next)?;
                }
            }
            match issue {
                Issue::Barrier => wave.state = State::AtBarrier,
                Issue::End => wave.state = State::Ended,
                Issue::Trap => {
                    return Err(self.fault(wave, "the kernel traps, as a failed assertion does"));
                }
                _ => {}
            }
            if let Some(watcher) = &mut self.watcher {
                let access = (self.access.lanes != 0).then_some(Op::Access(&self.access));
                access
                    .or(issue.op(lanes))
                    .map_or(Ok(()), |op| watcher(wave.number, op))?;
            }
            (wave.at, self.executed) = (next, self.executed + 1);
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, step: &Step, wave: &mut Wave, next: &mut usize) -> Result<()> {
        let registers = &mut wave.registers;
        match step {
            Step::Alu(alu) if alu.vector => {
                let mask = registers.vector_alu(alu, &mut self.room);
                alu.flag.inspect(|&flag| registers.set_scalar(flag, mask));
            }
            Step::Alu(alu) => {
                let (value, condition) = registers.scalar_alu(alu);
                alu.flag
                    .inspect(|&flag| registers.set_scalar(flag, condition.into()));
                alu.result
                    .inspect(|&result| registers.set_scalar(result, value));
            }
            Step::ReadLane { result, from, lane } => {
                _ = registers.read_lane(*result, *from, lane.as_ref())
            }
            Step::WriteLane {
                result,
                value,
                lane,
            } => _ = registers.write_lane(*result, value, lane),
            Step::Permute(permute) => _ = registers.permute(permute),
            Step::Product(product) => registers.product(product),
            Step::Indexed(indexed) => {
                let plain = Step::Alu(registers.resolve(indexed));
                return self.step(&plain, wave, next);
            }
            Step::Indexing(_) => {}
            &Step::ScalarLoad {
                result,
                dwords,
                ref address,
            } => {
                let address = registers.scalar_address(address);
                describe_scalar(wave.at, address, dwords, &mut self.access);
                for (dword, register) in (0..).zip(result.into_iter().flat_map(Span::registers)) {
                    // The compiler may widen a scalar load past what the source reads.
                    let value = self
                        .global
                        .dword(address.wrapping_add(4 * dword))
                        .or((dword > 0).then_some(0));
                    let value = value.ok_or_else(|| self.stray(wave, address))?;
                    wave.registers
                        .set_scalar(Span::new(register, 1), value.into());
                }
            }
            Step::Memory(memory) => self.memory(memory, wave)?,
            Step::Branch(branch) if registers.takes(branch) => *next = branch.target as usize,
            Step::Branch(_) => {}
            Step::Jump { address, .. } => {
                *next = self.code.jump(wave.at, registers.scalar(*address))?
            }
            // A clock has 64 bits.
            Step::Sense(result) => {
                registers.set_scalar(*result, self.executed * u64::from(result.count > 1))
            }
            Step::Uncomputed(_) => {
                let text = &self.code.line(wave.at).text;
                return Err(self.fault(wave, format!("`{text}` cannot be emulated")));
            }
        }
        Ok(())
    }

    #[cold]
    fn fault(&self, wave: &Wave, cause: impl std::fmt::Display) -> Error {
        let (file, line) = self.program.provenance(wave.at);
        Error::at_line(file, line, cause)
    }

    #[cold]
    fn stray(&self, wave: &Wave, address: u64) -> Error {
        self.fault(wave, self.program.arguments.outside(address))
    }
}
