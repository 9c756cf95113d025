//! A wave as a stream. On entering a loop, a clone runs ahead to count its iterations.

use super::fast_forward::Watcher;
use super::{Place, Run, Stage, Wave};
use crate::kernel::compiled::assume::Note;
use crate::kernel::compiled::isa::Issue;
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use crate::work::sampler::pieces::PERIODS;
use crate::work::{Access, Class, Guesses, KernelInfo, Op, Program, SiteSource, Slack, WaveStream};
use crate::{Error, Result};
use std::sync::atomic::Ordering::Relaxed;

/// The most turns that are kept for a loop. Later ones are taken to repeat them.
const MAX_TURNS: usize = 10 * PERIODS + 1;

pub struct Stream<'a> {
    wave: Wave<'a>,
    run: Run,
    /// How many iterations each open loop has.
    totals: Vec<u64>,
    /// For each, the iterations that take another way than the one before.
    turns: Vec<Vec<u64>>,
    /// Whether the iteration that starts with the next instruction has had its marker.
    announced: bool,
    /// Instructions executed where no count of iterations guarantees an end.
    uncounted: u64,
    /// Whether a run of instructions of one class comes as one step.
    merges: bool,
    marks_loops: bool,
    access: Access,
}

impl Program for Bound {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn stream(&self, (workgroup, wave): (u64, u32), marks_loops: bool) -> Box<dyn WaveStream + '_> {
        Box::new(Stream {
            marks_loops,
            ..Stream::new(self, workgroup, wave)
        })
    }

    fn source_of(&self, site: u32) -> Option<SiteSource> {
        let (file, line) = self.provenance(site as usize);
        Some(SiteSource {
            file,
            line,
            may_be_dependent: self.info.has_contents
                || self.notes.has(site as usize, Note::Address),
        })
    }

    fn array_name(&self, buffer: u64) -> Option<String> {
        self.arguments.name_of(Region::of_buffer(buffer))
    }

    fn assumptions(&self) -> Vec<String> {
        let mut sentences = self.notes.sentences(&self.code, &self.assumptions);
        if self.lacks_lds() {
            sentences.push(
                "the kernel uses LDS and was given none, so the occupancy may be too high: give \
                 its dynamic LDS with --lds BYTES"
                    .to_owned(),
            );
        }
        sentences
    }

    fn may_wait(&self) -> bool {
        self.has_polled.load(Relaxed) || self.code.has_grid_barrier()
    }

    fn guesses(&self) -> Option<Guesses> {
        self.guessed()
    }
}

impl Bound {
    /// A wave's stream with a step for each instruction.
    pub fn instructions_of(&self, workgroup: u64, wave: u32) -> Stream<'_> {
        let mut stream = Stream::new(self, workgroup, wave);
        stream.merges = false;
        stream
    }
}

impl<'a> Stream<'a> {
    fn new(program: &'a Bound, workgroup: u64, wave: u32) -> Self {
        Self {
            wave: Wave::new(program, &program.code, (workgroup, wave), Stage::Stream),
            run: Run::default(),
            totals: Vec::new(),
            turns: Vec::new(),
            announced: false,
            uncounted: 0,
            merges: true,
            marks_loops: true,
            access: Access::IDLE,
        }
    }

    /// The place of the next instruction.
    pub fn at(&self) -> usize {
        self.wave.at
    }

    fn remaining(&self) -> u64 {
        self.totals
            .last()
            .map_or(0, |total| total.saturating_sub(self.wave.begun()))
    }

    /// Opens and closes loops without a marker.
    fn pass_markers(&mut self) -> Result<()> {
        loop {
            match self.wave.place() {
                Place::Within | Place::Top => return Ok(()),
                Place::Outside => _ = self.wave.loops.pop(),
                Place::Entering(id) => self.wave.enter(id)?,
            }
        }
    }

    fn marker(&mut self) -> Result<Option<Op<'static>>> {
        if !self.marks_loops {
            return self.pass_markers().map(|()| None);
        }
        Ok(Some(match self.wave.place() {
            Place::Within => return Ok(None),
            Place::Top if self.announced => return Ok(None),
            Place::Top => {
                self.announced = true;
                Op::Iteration {
                    remaining: self.remaining().max(1),
                }
            }
            Place::Outside => {
                self.wave.loops.pop();
                self.totals.pop();
                self.turns.pop();
                Op::LoopEnd
            }
            Place::Entering(id) => {
                self.wave.enter(id)?;
                let mut lookahead = self.wave.clone();
                let (mut turns, mut usual) = (Vec::new(), None);
                let watcher = &mut |iteration, instructions| {
                    let before = usual.replace(instructions);
                    if before.is_some_and(|before| before != instructions)
                        && turns.len() < MAX_TURNS
                    {
                        turns.push(iteration);
                    }
                };
                run_unseen(&mut lookahead, u64::MAX, &mut self.run, watcher)?;
                self.turns.push(turns);
                self.totals.push(lookahead.begun());
                Op::LoopStart
            }
        }))
    }

    fn execute(&mut self) -> Result<Issue> {
        (self.announced, self.access.lanes) = (false, 0);
        self.uncounted += u64::from(
            self.totals
                .last()
                .is_none_or(|&total| self.wave.begun() > total),
        );
        self.run.spent = self.uncounted;
        self.wave.execute(&mut self.run, Some(&mut self.access))
    }

    /// Whether the next instruction belongs to a run of this class.
    fn continues(&self, class: Class, lanes: u64) -> bool {
        let wave = &self.wave;
        matches!(wave.code.instructions[wave.at].issue, Ok(Issue::Class(next)) if next == class)
            && self.merges
            && class.merges()
            && wave.registers.exec() == lanes
            && matches!(wave.place(), Place::Within)
    }
}

/// Runs the innermost loop up to `limit` iterations, as no part of the stream.
fn run_unseen(wave: &mut Wave<'_>, limit: u64, run: &mut Run, watcher: Watcher<'_>) -> Result<()> {
    let slacks = run.slacks.take();
    run.spent = 0;
    let outcome = wave.run_loop(limit, run, watcher);
    run.slacks = slacks;
    outcome
}

impl WaveStream for Stream<'_> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        if let Some(marker) = self.marker()? {
            return Ok(Some(marker));
        }
        let lanes = self.wave.registers.exec();
        match (self.execute()?, self.access.lanes) {
            (_, 1..) => Ok(Some(Op::Access(&self.access))),
            (Issue::Class(class), _) => {
                let mut count = 1;
                while self.continues(class, lanes) {
                    self.execute()?;
                    count += 1;
                }
                let lanes = lanes.count_ones();
                Ok(Some(Op::Execute {
                    class,
                    count,
                    lanes,
                }))
            }
            // A trap in a function that a loop calls leaves that loop to be closed.
            (Issue::End | Issue::Trap, _) => self.marker(),
            (issue, _) => Ok(issue.op(lanes)),
        }
    }

    fn skip(&mut self, iterations: u64) -> Result<()> {
        if !self.announced || iterations >= self.remaining().max(1) {
            return Err(Error::invalid("a wave stream was skipped outside its loop"));
        }
        let limit = self.wave.begun() + iterations;
        run_unseen(&mut self.wave, limit, &mut self.run, &mut |_, _| {})?;
        self.announced = matches!(self.wave.place(), Place::Top);
        Ok(())
    }

    fn leave(&mut self) -> Result<()> {
        self.announced = false;
        run_unseen(&mut self.wave, u64::MAX, &mut self.run, &mut |_, _| {})
    }

    fn steady(&mut self) -> u64 {
        let turns = self.turns.last().map_or(&[][..], Vec::as_slice);
        let mut now = self.wave.begun();
        if let (MAX_TURNS, &[first, .., last]) = (turns.len(), turns)
            && now >= last
        {
            now = first + (now - first) % (last - first);
        }
        let next = turns.get(turns.partition_point(|&turn| turn <= now));
        next.map_or(u64::MAX, |turn| turn - now)
            .min(self.remaining())
    }

    fn slacks(&mut self) -> &mut Option<Vec<Slack>> {
        &mut self.run.slacks
    }

    fn effort(&self) -> u64 {
        self.run.effort()
    }

    fn check_effort(&self) -> Result<()> {
        // Skipping through a loop costs as much again as counting it did.
        match 2 * self.run.executed > self.wave.program.assumptions.budget {
            true => Err(self.wave.over_budget()),
            false => Ok(()),
        }
    }
}
