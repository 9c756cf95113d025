//! Executes one wave far enough to know its control flow and addresses.

mod alu;
mod extreme;
mod fast_forward;
mod findings;
mod guess;
mod iteration;
mod load;
mod memory;
mod neighbours;
mod shadow;
mod steering;
mod stream;
mod survey;
mod unknown;

pub use findings::{Findings, Rehearsals};
pub use unknown::Unknown;

use super::assume::{Branches, Note};
use super::code::{Code, Loop};
use super::isa::{Branch, EXEC, Issue, M0, Span, Step, VCC, Workspace};
use super::program::Bound;
use crate::hash::combine;
use crate::work::{Access, Class, Slack};
use crate::{Error, Result};
use extreme::Extreme;
use findings::{Rehearsal, Survey};
use iteration::IterationTrace;
use shadow::Shadowed;
use std::sync::Arc;

/// The most loops that can be open at once.
const MAX_DEPTH: usize = 32;
/// The instructions between two looks at whether a stream is still wanted.
const PATIENCE: u64 = 1 << 14;

/// The state of a wave, which is cloned to look ahead.
#[derive(Clone)]
struct Wave<'a> {
    program: &'a Bound,
    code: &'a Code,
    stage: Stage,
    /// Its place among all waves, in order of dispatch.
    number: u64,
    registers: Shadowed,
    /// The next instruction.
    at: usize,
    ended: bool,
    /// The open loops, the innermost last.
    loops: Vec<OpenLoop>,
    /// The places of the calls that have not returned.
    calls: Vec<usize>,
}

/// What a wave is run for. Each stage uses what those before it have found.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Diagnostics,
    Counters,
    Rehearsal,
    Stream,
}

#[derive(Clone, Copy)]
struct OpenLoop {
    id: usize,
    /// Iterations begun so far.
    begun: u64,
    lanes_at_entry: u64,
    lanes_at_top: u64,
}

/// Where a wave is, as seen from its innermost open loop.
enum Place {
    Within,
    Top,
    Outside,
    /// At the top of a loop that is not open yet.
    Entering(usize),
}

/// What a wave and its clones share while they run.
#[derive(Default)]
struct Run {
    /// Instructions executed, which the budget limits.
    spent: u64,
    /// Those of the whole stream, and the steps among them that went through all lanes.
    executed: u64,
    lane_steps: u64,
    trace: Option<IterationTrace>,
    /// The comparisons that steer the wave, if they are wanted.
    slacks: Option<Vec<Slack>>,
    extreme: Option<Box<Extreme>>,
    /// Whether a choice has been drawn by chance.
    has_drawn: bool,
    room: Workspace,
    survey: Survey,
    /// The rehearsal that the waves are in, and the one that a stream reads.
    lds: Rehearsal,
    rehearsal: Option<Arc<Rehearsal>>,
}

impl<'a> Wave<'a> {
    fn new(
        program: &'a Bound,
        code: &'a Code,
        (workgroup, wave): (u64, u32),
        stage: Stage,
    ) -> Self {
        let mut registers = Shadowed::new();
        for (register, offset) in program.start(&mut registers.values, workgroup, wave) {
            let (value, unknown) = program.arguments.read(offset, 4);
            registers.set_scalar(Span::new(register, 1), value, [unknown; 2]);
        }
        Self {
            program,
            code,
            stage,
            number: workgroup * u64::from(program.info.launch.waves_per_workgroup())
                + u64::from(wave),
            registers,
            at: code.entry,
            ended: false,
            loops: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// Tells this execution of an instruction from the wave's others. In one loop it counts the iterations.
    fn visit(&self) -> u64 {
        let calls = self
            .calls
            .iter()
            .fold(0, |all, &at| combine(all, at as u64 + 1));
        (self.loops.iter()).fold(calls, |visit, open| visit.rotate_left(21) ^ open.begun)
    }

    /// Executes the next instruction as no part of a stream, or a whole loop if that `may_hurry`.
    fn advance(
        &mut self,
        run: &mut Run,
        may_hurry: impl Fn(&Loop) -> bool,
    ) -> Result<Option<Issue>> {
        match self.place() {
            Place::Within | Place::Top => return self.execute(run, None).map(Some),
            Place::Outside => drop(self.loops.pop()),
            Place::Entering(id) => {
                self.enter(id)?;
                if may_hurry(&self.code.loops[id]) {
                    self.run_loop(u64::MAX, run, &mut |_, _| {})?;
                }
            }
        }
        Ok(None)
    }

    fn place(&self) -> Place {
        let code = self.code;
        let instruction = &code.instructions[self.at];
        let open = self.loops.last().map(|open| open.id);
        let same = open == instruction.within;
        if open.is_some_and(|id| self.ended || !same && !code.contains(id, self.at)) {
            return Place::Outside;
        }
        match instruction.within.filter(|_| instruction.is_header) {
            None => Place::Within,
            Some(_) if same => Place::Top,
            Some(id) => Place::Entering(id),
        }
    }

    fn enter(&mut self, id: usize) -> Result<()> {
        if self.loops.len() == MAX_DEPTH {
            return Err(self.error(format!("loops are nested past the limit of {MAX_DEPTH}")));
        }
        let lanes = self.registers.exec();
        self.loops.push(OpenLoop {
            id,
            begun: 0,
            lanes_at_entry: lanes,
            lanes_at_top: lanes,
        });
        Ok(())
    }

    #[cold]
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.code.error(self.at, cause)
    }

    /// Executes one instruction. If it accesses memory, fills in `access`.
    fn execute(&mut self, run: &mut Run, mut access: Option<&mut Access>) -> Result<Issue> {
        let instruction = &self.code.instructions[self.at];
        let issue = *instruction
            .issue
            .as_ref()
            .map_err(|fault| self.error(fault))?;
        run.spent += 1;
        run.executed += 1;
        if run.spent > self.program.assumptions.budget {
            return Err(self.over_budget());
        }
        if run.executed.is_multiple_of(PATIENCE) && self.program.is_in_vain() {
            return Err(self.error("the launch depends on data that is not known"));
        }
        if let Some(open) = self.loops.last_mut().filter(|_| instruction.is_header) {
            open.begun += 1;
            open.lanes_at_top = self.registers.exec();
            self.registers.commit_exec(open.lanes_at_top);
        }
        let mut next = self.at + 1;
        if self.registers.values.skips_vectors() && issue.is_vector() {
            self.at = next;
            return Ok(Issue::Class(Class::Nop));
        }
        for step in &instruction.steps {
            run.lane_steps += match step {
                Step::Alu(alu) => alu.vector.into(),
                Step::Memory(_) | Step::Permute(_) => 2,
                _ => 0,
            };
            match step {
                Step::Alu(alu) => self.alu(alu, run)?,
                Step::ReadLane { result, from, lane } => {
                    self.read_lane(*result, *from, lane.as_ref())
                }
                Step::WriteLane {
                    result,
                    value,
                    lane,
                } => self.write_lane(*result, value, lane),
                Step::Permute(permute) => self.permute(permute),
                Step::Product(product) => self.product(product),
                Step::Indexed(indexed) => match self.registers.unknown_scalar(M0) {
                    Unknown::NONE => self.alu(&self.registers.values.resolve(indexed), run)?,
                    index => {
                        let all = if indexed.moves_result {
                            indexed.reach()
                        } else {
                            indexed.result
                        };
                        self.registers.forget(all, self.registers.exec(), index);
                    }
                },
                Step::Sense(result) | Step::Uncomputed(Some(result)) => {
                    self.registers
                        .forget(*result, self.registers.exec(), Unknown::VARYING);
                }
                Step::Indexing(_) | Step::GridBarrier | Step::Uncomputed(None) => {}
                &Step::ScalarLoad {
                    result,
                    dwords,
                    wanted,
                    ref address,
                } => {
                    self.scalar_load(
                        (result, dwords, wanted),
                        address,
                        run,
                        access.as_deref_mut(),
                    )?;
                }
                Step::Memory(memory) => self.memory(memory, run, access.as_deref_mut())?,
                Step::Branch(branch) => next = self.branch(branch, run)?,
                &Step::Jump { address, call } => next = self.jump(address, call, run)?,
            }
        }
        if issue == Issue::Trap {
            self.meet_diagnostic(run);
        }
        self.ended = issue.ends_wave();
        if !self.ended {
            self.at = next;
        }
        Ok(issue)
    }

    #[cold]
    fn over_budget(&self) -> Error {
        let header = self
            .loops
            .last()
            .map(|open| self.code.loops[open.id].header);
        (self.code).over_budget(header.unwrap_or(self.at), self.program.assumptions.budget)
    }

    /// Says that an instruction has rested on an assumption about these arrays.
    fn note(&self, at: usize, note: Note, arrays: u16) {
        if self.stage == Stage::Stream {
            self.program.notes.add(at, note, arrays);
        }
    }

    fn note_branch(&self, unknown: Unknown) {
        match unknown.has(Unknown::GUESS | Unknown::DATA) {
            true => self.note(self.at, Note::Branch, unknown.arrays),
            false => self.note(self.at, Note::Ordinary, 0),
        }
    }

    /// Notes a shared load that the user could give the value of.
    fn note_shared(&self, unknown: Unknown) {
        let is_load = |&(at, _): &(usize, u32)| self.code.instructions[at].accesses_memory();
        if let Some((load, _)) = unknown.origin().filter(is_load) {
            self.note(load, Note::Shared, unknown.arrays);
        }
    }

    fn meet_diagnostic(&self, run: &mut Run) {
        if self.stage == Stage::Diagnostics {
            run.survey
                .meet(self.calls.first().copied().unwrap_or(self.at));
        }
    }

    /// Takes a value as the ground for an address or a decision, and asks for a missing argument.
    fn rely_on(&self, unknown: Unknown, run: &mut Run) -> Result<()> {
        if let Some(offset) = unknown.missing_offset() {
            return Err(self.error(self.program.arguments.ask_for(offset)));
        }
        self.note_shared(unknown);
        // What is drawn anew in each iteration cannot be extrapolated.
        if let Some(trace) = run.trace.as_mut().filter(|_| unknown.has(Unknown::DRAWN)) {
            trace.decide(self.visit());
        }
        Ok(())
    }

    /// The instruction that follows a branch.
    fn branch(&mut self, branch: &Branch, run: &mut Run) -> Result<usize> {
        let (target, after) = (branch.target as usize, self.at + 1);
        let Some((tested, _)) = branch.test else {
            return Ok(target);
        };
        let unknown = self.registers.unknown_scalar(tested);
        let mut next = if self.registers.values.takes(branch) {
            target
        } else {
            after
        };
        if unknown.is_some() {
            self.rely_on(unknown, run)?;
            let is_open = unknown.has(Unknown::OPEN | Unknown::DATA);
            if !is_open && !unknown.has(Unknown::LIKELY | Unknown::ORDINARY) {
                // Chance has decided it, and is followed as data would be.
                self.note_branch(unknown);
            } else if let Some(way) = self.assumed_trip(
                [target, after],
                (!is_open).then_some(next),
                (tested, unknown),
                run,
            ) {
                next = way;
            } else if tested != EXEC {
                self.note_branch(unknown);
                next = match self.program.assumptions.branches() {
                    _ if !unknown.has(Unknown::GUESS | Unknown::DATA) => next,
                    Branches::Likely if !is_open => next,
                    Branches::Likely | Branches::Enter => after,
                    Branches::Skip => target,
                };
            }
        }
        self.registers.commit_exec(self.registers.exec());
        if let Some(trace) = &mut run.trace {
            trace.decide(next as u64);
        }
        Ok(next)
    }

    /// If one of two ways leaves the loop, the one to take for it to run as often as assumed.
    /// It ends sooner if that is the `likely` way, as at the known bound of a search.
    fn assumed_trip(
        &mut self,
        ways: [usize; 2],
        likely: Option<usize>,
        (tested, unknown): (Span, Unknown),
        run: &mut Run,
    ) -> Option<usize> {
        let (open, code) = (*self.loops.last()?, self.code);
        let [stay, leave] = match ways
            .map(|way| code.contains(open.id, way) && !self.leaves_by_flag(open.id, way))
        {
            [true, false] => ways,
            [false, true] => [ways[1], ways[0]],
            _ => return None,
        };
        let (note, trips) = match code.loops[open.id].retries {
            true => (Note::Retry, 1),
            false => (Note::Trips, self.program.assumptions.trips()),
        };
        self.note(self.at, note, unknown.arrays);
        if let Some(trace) = &mut run.trace {
            trace.compare([open.begun as i64 - trips as i64]);
        }
        let stays = open.begun < trips && likely != Some(leave);
        if tested == EXEC {
            self.registers.commit_exec(if stays {
                open.lanes_at_top
            } else {
                open.lanes_at_entry
            });
        }
        Some(if stays { stay } else { leave })
    }

    /// Whether a way within a loop leads straight out of it. For a `break`, compilers set a mask to a
    /// constant on each way, and test that where the two meet.
    fn leaves_by_flag(&self, id: usize, way: usize) -> bool {
        let instructions = &self.code.instructions;
        let next = instructions.get(way + 1).map_or(&[][..], |own| &own.steps);
        let ([Step::Alu(test)], [Step::Branch(branch)]) = (&instructions[way].steps[..], next)
        else {
            return false;
        };
        let (true, Some(flag), Some((VCC, when_set))) = (
            test.sources[0] == EXEC.into(),
            test.sources[1].span(),
            branch.test,
        ) else {
            return false;
        };
        let is_taken = (self.registers.values.scalar_alu(test).0 != 0) == when_set;
        let is_reset = |step: &Step| matches!(step, Step::Alu(alu) if alu.result == Some(flag) && step.reads().next().is_none());
        let within = instructions.iter().filter(|own| own.within == Some(id));
        !self.code.contains(
            id,
            if is_taken {
                branch.target as usize
            } else {
                way + 2
            },
        ) && within.flat_map(|own| &own.steps).any(is_reset)
    }

    fn jump(&mut self, address: Span, is_call: bool, run: &mut Run) -> Result<usize> {
        let unknown = self.registers.unknown_scalar(address);
        self.rely_on(unknown, run)?;
        let address =
            self.registers.values.scalar(address) * u64::from(!unknown.has(Unknown::DATA));
        let next = self.code.jump(self.at, address)?;
        self.calls.pop_if(|call| *call + 1 == next);
        self.calls.extend(is_call.then_some(self.at));
        Ok(next)
    }
}
