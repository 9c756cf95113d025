//! Executes one wave far enough to know its control flow and addresses.

mod alu;
mod extreme;
mod fast_forward;
mod iteration;
mod load;
mod memory;
mod registers;
mod start;
mod steering;
mod stream;
mod unknown;

pub use unknown::Unknown;

use super::assume::{Branches, Note};
use super::isa::{Branch, EXEC, Issue, Span, Step, VSKIP};
use super::layout::Region;
use super::program::Bound;
use crate::work::{Access, Class, LANES, Slack};
use crate::{Error, Result};
use extreme::Extreme;
use iteration::IterationTrace;
use registers::{Lanes, Registers};

/// The most loops that can be open at once.
const MAX_DEPTH: usize = 32;

/// The state of a wave, which is cloned to look ahead.
#[derive(Clone)]
struct Wave<'a> {
    program: &'a Bound,
    /// Its place among all waves, in order of dispatch.
    number: u64,
    registers: Registers,
    /// The next instruction.
    at: usize,
    ended: bool,
    /// The open loops, the innermost last.
    loops: Vec<OpenLoop>,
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
    /// Room for three sources and a result.
    temp: [Lanes; 4],
}

impl Run {
    fn new() -> Self {
        Self {
            spent: 0,
            executed: 0,
            lane_steps: 0,
            trace: None,
            slacks: None,
            extreme: None,
            temp: [[0; LANES]; 4],
        }
    }
}

impl Wave<'_> {
    fn place(&self) -> Place {
        let code = &self.program.code;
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
        self.program.code.error(self.at, cause)
    }

    /// Executes one instruction. If it accesses memory, fills in `access`.
    fn execute(&mut self, run: &mut Run, mut access: Option<&mut Access>) -> Result<Issue> {
        let instruction = &self.program.code.instructions[self.at];
        let issue = *instruction
            .issue
            .as_ref()
            .map_err(|fault| self.error(fault))?;
        run.spent += 1;
        run.executed += 1;
        if run.spent > self.program.assumptions.budget {
            return Err(self.over_budget());
        }
        if let Some(open) = self.loops.last_mut().filter(|_| instruction.is_header) {
            open.begun += 1;
            open.lanes_at_top = self.registers.exec();
            self.registers.commit_exec(open.lanes_at_top);
        }
        let mut next = self.at + 1;
        if self.registers.scalar(VSKIP) != 0 && issue.is_vector() {
            self.at = next;
            return Ok(Issue::Class(Class::Nop));
        }
        for step in &instruction.steps {
            run.lane_steps += match step {
                Step::Alu(alu) => alu.vector.into(),
                Step::Memory(_) => 2,
                _ => 0,
            };
            match step {
                Step::Alu(alu) if alu.vector => self.vector_alu(alu, run)?,
                Step::Alu(alu) => self.scalar_alu(alu, run)?,
                Step::Clobber(span) => self.clobber(*span, Unknown::VARYING),
                Step::ReadLane { result, from, lane } => {
                    self.read_lane(*result, *from, lane.as_ref())
                }
                Step::WriteLane {
                    result,
                    value,
                    lane,
                } => self.write_lane(*result, value, lane),
                Step::ScalarLoad { result, address } => self.scalar_load(*result, address)?,
                Step::Memory(memory) => self.memory(memory, run, access.as_deref_mut())?,
                Step::Branch(branch) => next = self.branch(branch, run)?,
                Step::Jump { address, .. } => next = self.jump(*address)?,
            }
        }
        self.ended = issue == Issue::End;
        if !self.ended {
            self.at = next;
        }
        Ok(issue)
    }

    #[cold]
    fn over_budget(&self) -> Error {
        let budget = self.program.assumptions.budget;
        let header = self
            .loops
            .last()
            .map(|open| self.program.code.loops[open.id].header);
        let cause = format!(
            "the loop has not ended within the budget of {budget} instructions: if it is not endless, \
             check the arguments or raise the budget with --assume budget=N"
        );
        self.program.code.error(header.unwrap_or(self.at), cause)
    }

    /// Takes a value as the ground for an address or a decision: asks for a missing argument, and
    /// notes a shared load that the user could give the value of.
    fn rely_on(&self, unknown: Unknown) -> Result<()> {
        if let Some(offset) = unknown.missing_offset() {
            return Err(self.error(self.program.arguments.ask_for(offset)));
        }
        if let Some((load, _)) = unknown.origin() {
            self.program.notes.add(load, Note::Shared);
        }
        Ok(())
    }

    /// The instruction that follows a branch.
    fn branch(&mut self, branch: &Branch, run: &mut Run) -> Result<usize> {
        let (target, after) = (branch.target as usize, self.at + 1);
        let Some((tested, when_set)) = branch.test else {
            return Ok(target);
        };
        let unknown = self.registers.unknown_scalar(tested);
        let mut next = if (self.registers.scalar(tested) != 0) == when_set {
            target
        } else {
            after
        };
        if unknown.is_some() {
            self.rely_on(unknown)?;
            let is_open = unknown.has(Unknown::OPEN | Unknown::DATA);
            if let Some(way) =
                self.assumed_trip([target, after], (!is_open).then_some(next), tested, run)
            {
                next = way;
            } else if tested != EXEC {
                self.program.notes.add(self.at, Note::Branch);
                next = match self.program.assumptions.branches {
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
        tested: Span,
        run: &mut Run,
    ) -> Option<usize> {
        let (open, code) = (*self.loops.last()?, &self.program.code);
        let [stay, leave] = match ways.map(|way| code.contains(open.id, way)) {
            [true, false] => ways,
            [false, true] => [ways[1], ways[0]],
            _ => return None,
        };
        let (note, trips) = match code.loops[open.id].retries {
            true => (Note::Retry, 1),
            false => (Note::Trips, self.program.assumptions.trips),
        };
        self.program.notes.add(self.at, note);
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

    fn jump(&self, address: Span) -> Result<usize> {
        let (unknown, code) = (self.registers.unknown_scalar(address), &self.program.code);
        self.rely_on(unknown)?;
        let line = code.image.line_at(
            self.registers
                .scalar(address)
                .wrapping_sub(Region::IMAGE.base()),
        );
        line.and_then(|line| code.place_of(line)).filter(|_| !unknown.has(Unknown::DATA)).ok_or_else(|| {
            self.error("calls a function that is not in the file, or through a pointer that is loaded from memory")
        })
    }
}
