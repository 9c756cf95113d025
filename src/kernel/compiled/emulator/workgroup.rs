//! One workgroup on one thread. Its waves take turns, each until a barrier or for a while, so that they may
//! also wait for each other in a loop.

use super::fault::{Cause, Fault};
use super::memory::{Global, Scratch};
use super::{Executed, Execution, Watcher};
use crate::interrupt;
use crate::kernel::compiled::isa::{Issue, Memory, Registers, Span, Step, Target, Workspace};
use crate::kernel::compiled::layout::Region;
use crate::work::{Access, AccessKind, LANES};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The instructions of a wave's turn.
const TURN: u32 = 4096;
/// A loop that polls more places than this is not seen to wait.
const POLLS: usize = 8;
/// What a kernel's clock counts for an instruction.
const CLOCKS: u64 = 4;
/// The most dwords at one address.
pub(super) const DWORDS: usize = 4;

/// What the lanes load at each of their two addresses, a dword after another.
pub(super) type Loaded = [[[u32; LANES]; DWORDS]; 2];

#[derive(Default)]
pub(super) struct Wave {
    /// In order of dispatch.
    pub number: u64,
    pub registers: Registers,
    pub scratch: Scratch,
    pub at: usize,
    state: State,
    executed: u64,
    /// The instructions and addresses of its latest looks at what other workgroups may change.
    polls: Vec<(usize, u64)>,
    /// Whether it has just looked at one of them again.
    is_waiting: bool,
    /// The arrivals at the grid's barrier that let it go on, while it is there.
    awaited: Option<u64>,
}

#[derive(Default, PartialEq, Hash)]
enum State {
    #[default]
    Running,
    AtBarrier,
    Ended,
}

/// Consecutive workgroups, of which the first is under way. It can be taken up by any thread.
#[derive(Default)]
pub(super) struct Workgroups {
    pub numbers: Range<u64>,
    waves: Vec<Wave>,
    lds: Vec<u8>,
    /// The wave whose turn it is, and the instructions that it has had of it.
    turn: (usize, u32),
    /// Whether a wave has been seen to wait in this round of turns.
    is_waiting: bool,
}

/// Why workgroups are not run further.
pub(super) enum Pause {
    Ended,
    /// The next instruction must come after those of all earlier workgroups.
    NeedsOrder,
    /// A wave waits for another workgroup.
    Waits,
    /// The thread has had its share, or the launch has failed elsewhere.
    Preempted,
}

/// What one thread needs to run workgroups.
pub(super) struct Worker<'a, 'w> {
    pub launch: &'a Execution<'a>,
    pub global: Global<'a>,
    pub room: Workspace,
    pub loaded: Box<Loaded>,
    pub executed: u64,
    /// The instructions after which it gives its work back.
    pub share: u64,
    /// Counts its stores to global memory.
    pub changes: u64,
    watcher: Option<(Watcher<'w>, Box<Access>)>,
}

impl Workgroups {
    /// Whether two states are the same, as far as a hash tells.
    pub fn digest(&self, hasher: &mut impl Hasher) {
        self.lds.hash(hasher);
        for wave in &self.waves {
            (wave.at, &wave.state, &wave.registers, &wave.scratch).hash(hasher);
        }
    }

    /// A fault at the instruction of the first wave that is running.
    pub fn fault(&self, cause: Cause) -> Fault {
        let running = self.waves.iter().find(|wave| wave.state == State::Running);
        Fault {
            at: running.unwrap_or(&self.waves[0]).at,
            workgroup: self.numbers.start,
            cause,
        }
    }
}

impl<'a, 'w> Worker<'a, 'w> {
    pub fn new(launch: &'a Execution<'a>, watcher: Option<Watcher<'w>>) -> Self {
        Self {
            launch,
            global: Global::new([launch.machine.services.allocations(), launch.machine.memory]),
            room: Workspace::default(),
            loaded: Box::new([[[0; LANES]; DWORDS]; 2]),
            executed: 0,
            share: u64::MAX,
            changes: 0,
            watcher: watcher.map(|watcher| (watcher, Box::new(Access::IDLE))),
        }
    }

    /// Sets the first of some workgroups up, in the room of any that came before.
    pub fn start(&mut self, group: &mut Workgroups) {
        let (program, number) = (self.launch.program, group.numbers.start);
        let count = program.info.launch.waves_per_workgroup();
        group.waves.resize_with(count as usize, Wave::default);
        for (place, wave) in (0..).zip(&mut group.waves) {
            wave.registers.clear();
            wave.scratch.clear();
            wave.polls.clear();
            for (register, offset) in program.start(&mut wave.registers, number, place) {
                let dword = self.dword(Region::ARGUMENTS.base() + offset).unwrap_or(0);
                (wave.registers).set_scalar(Span::new(register, 1), dword.into());
            }
            wave.number = number * u64::from(count) + u64::from(place);
            (wave.at, wave.state, wave.executed) = (self.launch.code.entry, State::Running, 0);
        }
        group.lds.clear();
        (group.lds).resize(program.info.launch.resources.lds_bytes as usize, 0);
    }

    /// `is_in_order` says that all earlier workgroups have ended, or wait.
    pub fn run(
        &mut self,
        group: &mut Workgroups,
        is_in_order: bool,
        must_stop: &AtomicBool,
    ) -> Result<Pause, Fault> {
        loop {
            while let Some(wave) = group.waves.get_mut(group.turn.0) {
                let turn = self.turn(wave, &mut group.lds, &mut group.turn.1, is_in_order);
                let (at, workgroup) = (wave.at, group.numbers.start);
                if !turn.map_err(|cause| Fault {
                    at,
                    workgroup,
                    cause,
                })? {
                    return Ok(Pause::NeedsOrder);
                }
                group.is_waiting |= std::mem::take(&mut wave.is_waiting);
                group.turn = (group.turn.0 + 1, 0);
            }
            group.turn.0 = 0;
            if group.waves.iter().all(|wave| wave.state == State::Ended) {
                (group.numbers.start, group.is_waiting) = (group.numbers.start + 1, false);
                if group.numbers.is_empty() {
                    return Ok(Pause::Ended);
                }
                self.start(group);
            } else if group.waves.iter().all(|wave| wave.state != State::Running) {
                let waiting =
                    (group.waves.iter_mut()).filter(|wave| wave.state == State::AtBarrier);
                waiting.for_each(|wave| wave.state = State::Running);
            }
            interrupt::check();
            if std::mem::take(&mut group.is_waiting) {
                return Ok(Pause::Waits);
            }
            if self.executed > self.share || must_stop.load(Relaxed) {
                return Ok(Pause::Preempted);
            }
        }
    }

    /// Gives whether the turn is over. If not, the wave is at an instruction that needs order.
    fn turn(
        &mut self,
        wave: &mut Wave,
        lds: &mut [u8],
        had: &mut u32,
        is_in_order: bool,
    ) -> Result<bool, Cause> {
        while wave.state == State::Running && *had < TURN && !wave.is_waiting {
            let (instruction, lanes) = (
                &self.launch.code.instructions[wave.at],
                wave.registers.exec(),
            );
            if instruction.needs_order && !is_in_order {
                return Ok(false);
            }
            let issue = (instruction.issue.as_ref())
                .map_err(|fault| Cause::Unsupported(fault.to_string()))?;
            let mut next = wave.at + 1;
            if !(wave.registers.skips_vectors() && issue.is_vector()) {
                for step in &instruction.steps {
                    self.step(step, wave, lds, &mut next)?;
                }
            }
            match issue {
                Issue::Barrier => wave.state = State::AtBarrier,
                Issue::End => wave.state = State::Ended,
                Issue::Trap => {
                    return Err(Cause::OfKernel(
                        "the kernel traps, as a failed assertion does",
                    ));
                }
                _ => {}
            }
            if let Some((watcher, access)) = &mut self.watcher {
                let executed = Executed {
                    wave: wave.number,
                    at: wave.at,
                    lanes,
                    access: (access.lanes != 0).then_some(access),
                };
                if !watcher(executed) {
                    return Err(Cause::Unsupported(
                        "the launch is too long to record".to_owned(),
                    ));
                }
                access.lanes = 0;
            }
            (wave.at, *had) = (next, *had + 1);
            wave.executed += 1;
            self.executed += 1;
        }
        match wave.executed > self.launch.budget {
            true => Err(Cause::OverBudget),
            false => Ok(true),
        }
    }

    #[inline]
    fn step(
        &mut self,
        step: &Step,
        wave: &mut Wave,
        lds: &mut [u8],
        next: &mut usize,
    ) -> Result<(), Cause> {
        let registers = &mut wave.registers;
        match step {
            Step::Alu(alu) if alu.vector => {
                let mask = registers.vector_alu(alu, &mut self.room);
                alu.flag.inspect(|&flag| registers.set_scalar(flag, mask));
            }
            Step::Alu(alu) => {
                let (value, condition) = registers.scalar_alu(alu);
                (alu.flag).inspect(|&flag| registers.set_scalar(flag, condition.into()));
                (alu.result).inspect(|&result| registers.set_scalar(result, value));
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
                return self.step(&plain, wave, lds, next);
            }
            Step::Indexing(_) => {}
            Step::ScalarLoad {
                result,
                dwords,
                address,
                ..
            } => {
                let address = registers.scalar_address(address);
                self.scalar_load((*result, *dwords), address, wave)?;
            }
            Step::Memory(memory) => self.memory(memory, wave, lds)?,
            Step::Branch(branch) if registers.takes(branch) => *next = branch.target as usize,
            Step::Branch(_) => {}
            Step::Jump { address, .. } => {
                let target = self.launch.code.place_at(registers.scalar(*address));
                let cause = "it calls a function that is not in its own code object";
                *next = target.ok_or_else(|| Cause::Unsupported(cause.to_owned()))?;
            }
            // A clock has 64 bits.
            Step::Sense(result) => {
                let now = CLOCKS * (wave.executed + 1);
                registers.set_scalar(*result, now * u64::from(result.count > 1));
            }
            Step::GridBarrier if self.passes_grid_barrier(wave) => {}
            Step::GridBarrier => (*next, wave.is_waiting) = (wave.at, true),
            Step::Uncomputed(_) => {
                let text = &self.launch.code.line(wave.at).text;
                return Err(Cause::Unsupported(format!("`{text}` cannot be emulated")));
            }
        }
        Ok(())
    }

    fn scalar_load(
        &mut self,
        (result, dwords): (Option<Span>, u16),
        address: u64,
        wave: &mut Wave,
    ) -> Result<(), Cause> {
        if let Some((_, access)) = &mut self.watcher {
            (self.launch.program).describe_scalar(wave.at, address, dwords, access);
        }
        for (dword, register) in (0..).zip(result.into_iter().flat_map(Span::registers)) {
            // The compiler may widen a scalar load past what the source reads.
            let value = self.dword(address.wrapping_add(4 * dword));
            let value = value.or((dword > 0).then_some(0)).ok_or(Cause::Stray {
                address,
                bytes: 4 * u32::from(dwords),
                kind: AccessKind::Load,
            })?;
            (wave.registers).set_scalar(Span::new(register, 1), value.into());
        }
        Ok(())
    }

    /// One wave of each workgroup comes to it.
    fn passes_grid_barrier(&mut self, wave: &mut Wave) -> bool {
        let (arrivals, count) = (
            &self.launch.arrivals,
            self.launch.program.info.launch.workgroup_count(),
        );
        let awaited = *wave.awaited.get_or_insert_with(|| {
            self.changes += 1;
            (arrivals.fetch_add(1, Relaxed) + 1).next_multiple_of(count)
        });
        (wave.awaited.take_if(|_| arrivals.load(Relaxed) >= awaited)).is_some()
    }

    /// Tells the watcher of an access, unless it is one to the host.
    pub fn describe(&mut self, memory: &Memory, target: &Target, wave: &Wave) {
        if let Some((_, access)) = &mut self.watcher
            && access.lanes == 0
            && target.lanes != 0
            && !self.launch.machine.services.holds(target.first())
        {
            (self.launch.program).describe((wave.at, wave.number), memory, target, access);
        }
    }

    /// Notes what an access to global memory means for the other workgroups and the host.
    pub fn after_global(
        &mut self,
        memory: &Memory,
        target: &Target,
        has_changed: bool,
        wave: &mut Wave,
    ) -> Result<(), Cause> {
        self.changes += u64::from(has_changed);
        if !self.launch.code.instructions[wave.at].needs_order || target.lanes == 0 {
            return Ok(());
        }
        let poll = (wave.at, target.first());
        if has_changed {
            wave.polls.clear();
        } else if wave.polls.contains(&poll) {
            wave.is_waiting = true;
        } else if memory.result.is_some() {
            wave.polls.truncate(POLLS - 1);
            wave.polls.insert(0, poll);
        }
        let machine = self.launch.machine;
        machine
            .services
            .answer(target.first(), machine.printer, &mut self.global)
    }
}
