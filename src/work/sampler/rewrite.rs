//! A program with some of its accesses replaced. It follows the loops, so that a [`Rewrite`] need not.

use crate::Result;
use crate::work::{Access, KernelInfo, Op, Program, SiteSource, Slack, WaveStream};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A wave, by its workgroup and its place there.
pub(crate) type WaveId = (u64, u32);

/// An operation that owns its access.
#[expect(clippy::large_enum_variant, reason = "a script has few")]
pub(crate) enum Scripted {
    Op(Op<'static>),
    Access(Access),
}

/// What takes an access's place: one operation, and then a loop.
pub(crate) struct Script {
    pub first: Scripted,
    pub body: Vec<Scripted>,
    pub iterations: u64,
}

impl From<Scripted> for Script {
    fn from(first: Scripted) -> Self {
        let (body, iterations) = (Vec::new(), 0);
        Self {
            first,
            body,
            iterations,
        }
    }
}

/// A map over the accesses of a program.
pub(crate) trait Rewrite: Send + Sync {
    /// Whether it may replace an access by what differs from one visit to the next.
    const FOLLOWS_VISITS: bool;

    /// `None` leaves an access as it is. Its instruction has had so many `visits` before.
    fn replace(&self, access: &Access, wave: WaveId, visits: u64) -> Option<Script>;

    /// What a wave does last, if this was the first access that it replaced.
    fn epilogue(&self, _replaced: &Access, _wave: WaveId) -> Vec<Scripted> {
        Vec::new()
    }

    /// The workgroup whose work one does.
    fn original(&self, workgroup: u64) -> u64 {
        workgroup
    }
}

pub(crate) struct Rewritten<R> {
    pub program: Arc<dyn Program>,
    pub info: KernelInfo,
    pub rewrite: R,
}

impl<R: Rewrite> Program for Rewritten<R> {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn stream(&self, (workgroup, wave): WaveId, marks_loops: bool) -> Box<dyn WaveStream + '_> {
        let original = (self.rewrite.original(workgroup), wave);
        Box::new(Stream {
            inner: self.program.stream(original, marks_loops),
            rewrite: &self.rewrite,
            wave: (workgroup, wave),
            visits: Visits::default(),
            replaced: None,
            has_ended: false,
            playing: Playing::default(),
        })
    }

    fn source_of(&self, site: u32) -> Option<SiteSource> {
        self.program.source_of(site)
    }

    fn may_wait(&self) -> bool {
        self.program.may_wait()
    }

    fn assumptions(&self) -> Vec<String> {
        self.program.assumptions()
    }
}

/// Counts an instruction's executions, those in skipped iterations too.
#[derive(Default)]
struct Visits {
    /// For each open loop: its iterations, and those that remain with the present one.
    loops: Vec<[u64; 2]>,
    /// By site, outside any marked loop.
    unmarked: FxHashMap<u32, u64>,
}

impl Visits {
    fn follow(&mut self, op: &Op<'_>) {
        match (op, self.loops.last_mut()) {
            (Op::LoopStart, _) => self.loops.push([0; 2]),
            (&Op::Iteration { remaining }, Some(open)) => {
                *open = [remaining.max(open[0]), remaining]
            }
            (Op::LoopEnd, _) => drop(self.loops.pop()),
            _ => {}
        }
    }

    fn before(&mut self, site: u32) -> u64 {
        if self.loops.is_empty() {
            let visits = self.unmarked.entry(site).or_default();
            return std::mem::replace(visits, *visits + 1);
        }
        let inward = |visits: u64, &[all, left]: &[u64; 2]| {
            visits.wrapping_mul(all).wrapping_add(all - left)
        };
        self.loops.iter().fold(0, inward)
    }
}

/// A script on its way, with the markers of its loop written in.
#[derive(Default)]
struct Playing {
    steps: Vec<Scripted>,
    at: usize,
    remaining: u64,
    effort: u64,
}

impl Playing {
    /// The place of the marker that opens an iteration.
    const TOP: usize = 2;

    fn start(&mut self, script: Script) {
        self.steps.clear();
        self.steps.push(script.first);
        if script.iterations > 0 {
            let top = Op::Iteration { remaining: 0 };
            self.steps.extend([Op::LoopStart, top].map(Scripted::Op));
            self.steps.extend(script.body);
            self.steps.push(Scripted::Op(Op::LoopEnd));
        }
        (self.at, self.remaining) = (0, script.iterations);
    }

    fn is_on(&self) -> bool {
        self.at < self.steps.len()
    }

    fn next(&mut self) -> Option<Op<'_>> {
        if self.at + 1 == self.steps.len() && self.remaining > 1 {
            (self.at, self.remaining) = (Self::TOP, self.remaining - 1);
        }
        let (step, remaining) = (self.steps.get(self.at)?, self.remaining);
        (self.at, self.effort) = (self.at + 1, self.effort + 1);
        Some(match step {
            Scripted::Op(Op::Iteration { .. }) => Op::Iteration { remaining },
            Scripted::Op(op) => *op,
            Scripted::Access(access) => Op::Access(access),
        })
    }
}

struct Stream<'a, R> {
    inner: Box<dyn WaveStream + 'a>,
    rewrite: &'a R,
    wave: WaveId,
    visits: Visits,
    replaced: Option<Access>,
    has_ended: bool,
    playing: Playing,
}

impl<R: Rewrite> WaveStream for Stream<'_, R> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        if self.playing.is_on() || self.has_ended {
            return Ok(self.playing.next());
        }
        let op = self.inner.next()?;
        match &op {
            Some(Op::Access(access)) => {
                let visits = R::FOLLOWS_VISITS.then(|| self.visits.before(access.site));
                let Some(script) = self.rewrite.replace(access, self.wave, visits.unwrap_or(0))
                else {
                    return Ok(op);
                };
                self.replaced.get_or_insert_with(|| (*access).clone());
                self.playing.start(script);
            }
            Some(other) => {
                self.visits.follow(other);
                return Ok(op);
            }
            None => {
                let epilogue = |replaced| self.rewrite.epilogue(replaced, self.wave);
                self.playing.steps = self.replaced.as_ref().map_or_else(Vec::new, epilogue);
                (self.playing.at, self.playing.remaining, self.has_ended) = (0, 0, true);
            }
        }
        Ok(self.playing.next())
    }

    fn skip(&mut self, iterations: u64) -> Result<()> {
        if self.playing.is_on() {
            self.playing.remaining -= iterations.min(self.playing.remaining - 1);
            return Ok(());
        }
        if let Some([_, left]) = self.visits.loops.last_mut() {
            *left = left.saturating_sub(iterations);
        }
        self.inner.skip(iterations)
    }

    fn leave(&mut self) -> Result<()> {
        if !self.playing.is_on() {
            return self.inner.leave();
        }
        (self.playing.at, self.playing.remaining) = (self.playing.steps.len() - 1, 1);
        Ok(())
    }

    fn steady(&mut self) -> u64 {
        match self.playing.is_on() {
            true => self.playing.remaining,
            false => self.inner.steady(),
        }
    }

    fn repeats_exactly(&self) -> bool {
        self.playing.is_on() || !R::FOLLOWS_VISITS && self.inner.repeats_exactly()
    }

    fn slacks(&mut self) -> &mut Option<Vec<Slack>> {
        self.inner.slacks()
    }

    fn effort(&self) -> u64 {
        self.inner.effort() + self.playing.effort
    }

    fn check_effort(&self) -> Result<()> {
        self.inner.check_effort()
    }
}
