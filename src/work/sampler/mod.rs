//! The one walk through a wave's loops: stratified sampling of their iterations, each operation with
//! its Horvitz–Thompson weight (Horvitz and Thompson, 1952).
//!
//! Nested loops multiply their samples, so a wave that has spent its budget is truncated: one
//! iteration then stands for all that are left of each loop.

mod choice;
pub(crate) mod pieces;
pub(crate) mod rewrite;
mod stretch;
mod window;

use super::{Op, Space, WaveStream};
use crate::Result;
use crate::hash::scramble;
use choice::Choice;
pub(crate) use choice::Transition;
use std::ops::Range;
pub(crate) use stretch::LAP;
use stretch::Stretch;
use window::Window;

/// The steps of wave streams that one reading of a launch may take.
pub(crate) const BUDGET: u64 = 12_000_000;

/// Which iterations of each loop are read.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Plan<'a> {
    /// Both ends, and from the middle a warm-up and a stretch that stands for the rest. Each of those
    /// two has about so many accesses.
    Stretch(u64),
    /// The first and the last. The first stands for those before a branch flips, or else for half.
    Ends,
    /// One, for all: the iteration that is given for the loop's depth, or else the first. A loop that
    /// ends sooner is passed over.
    At(&'a [u64]),
    /// One, for all: the iteration at this share of the loop.
    Around(f64),
    /// Every one from this share of the loop on, each for itself. It is for readers that stop early.
    From(f64),
    /// A window of consecutive ones, such that a nest of loops shrinks by about this factor.
    Thinned(f64),
}

impl Plan<'_> {
    /// Long enough to warm an L1, and as short as a stretch can be.
    pub const FULL: Self = Self::Stretch(512);
    pub const BRIEF: Self = Self::Stretch(0);
    /// Every iteration, whatever the budget.
    pub const ALL: Self = Self::Thinned(1.0);
}

/// What comes next in a sampled wave.
pub(crate) enum Step<'a> {
    /// An instruction, and how many executions it stands for.
    Op(Op<'a>, f64),
    /// The innermost loop is at the top of an iteration, or is being passed over.
    Iteration(Transition),
    /// A loop has ended.
    Exit,
    /// Nothing that a reader need act on.
    Idle,
}

/// A loop that a wave is in.
#[derive(Default)]
pub(crate) struct OpenLoop {
    pub trip_count: u64,
    /// The present iteration, from 0, and how many have been read with it.
    pub iteration: u64,
    pub read: u64,
    /// The iterations that none has stood for yet.
    owed: f64,
    outer_weight: f64,
    /// The global accesses that had been read as it began.
    accesses_before: u64,
    stretch: Stretch,
    window: Window,
}

pub(crate) struct Sampler<'a, S: ?Sized = dyn WaveStream + 'a> {
    stream: Box<S>,
    plan: Plan<'a>,
    budget: u64,
    loops: Vec<OpenLoop>,
    weight: f64,
    /// What the stream has just said of a loop, and its effort before that.
    marker: Option<(Marker, u64)>,
    /// Operations and accesses that have been read; of those, the global ones.
    operations: u64,
    accesses: u64,
    global_accesses: u64,
    /// The reader's own steps, and those of the stream that no truncation would save.
    charged: u64,
    unavoidable: u64,
    pub is_truncated: bool,
}

#[derive(Clone, Copy)]
enum Marker {
    Start,
    Top { remaining: u64 },
}

impl<'a, S: WaveStream + ?Sized> Sampler<'a, S> {
    /// Its loops are truncated once it has taken `budget` steps.
    pub fn new(stream: Box<S>, plan: Plan<'a>, budget: u64) -> Self {
        Self {
            stream,
            plan,
            budget,
            loops: Vec::new(),
            weight: 1.0,
            marker: None,
            operations: 0,
            accesses: 0,
            global_accesses: 0,
            charged: 0,
            unavoidable: 0,
            is_truncated: false,
        }
    }

    pub fn stream(&mut self) -> &mut S {
        &mut self.stream
    }

    /// The open loops, the outermost first.
    pub fn loops(&self) -> &[OpenLoop] {
        &self.loops
    }

    /// Counts the reader's own work against the budget.
    pub fn charge(&mut self, steps: u64) {
        self.charged += steps;
    }

    /// Takes the latest global access for none, so that a loop of such may be passed over.
    pub fn disregard_access(&mut self) {
        self.global_accesses -= 1;
    }

    /// The steps taken so far.
    pub fn cost(&self) -> u64 {
        self.stream.effort() + self.charged
    }

    /// Those of them that went into counting and skipping outermost loops.
    pub fn unavoidable_cost(&self) -> u64 {
        self.unavoidable
    }

    /// How many executions an operation stands for at this place.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// `None` at the end of the wave.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Step<'_>>> {
        if let Some((marker, before)) = self.marker.take() {
            return self.follow(marker, before).map(Some);
        }
        let before = if self.loops.len() <= 1 {
            self.stream.effort()
        } else {
            0
        };
        self.operations += 1;
        Ok(self.stream.next()?.map(|op| match op {
            Op::LoopStart => {
                self.marker = Some((Marker::Start, before));
                Step::Idle
            }
            Op::Iteration { remaining } => {
                self.marker = Some((Marker::Top { remaining }, before));
                Step::Idle
            }
            Op::LoopEnd => {
                self.weight = self.loops.pop().map_or(1.0, |ended| ended.outer_weight);
                Step::Exit
            }
            Op::Access(access) => {
                self.accesses += 1;
                self.global_accesses += u64::from(access.space == Space::Global);
                Step::Op(op, self.weight)
            }
            _ => Step::Op(op, self.weight),
        }))
    }

    fn follow(&mut self, marker: Marker, before: u64) -> Result<Step<'static>> {
        let step = match marker {
            Marker::Start => {
                self.stream.check_effort()?;
                if let Some(outer) = self.loops.last_mut() {
                    outer.window.has_inner_loops = true;
                }
                self.loops.push(OpenLoop {
                    outer_weight: self.weight,
                    accesses_before: self.global_accesses,
                    ..OpenLoop::default()
                });
                Step::Idle
            }
            Marker::Top { remaining } => Step::Iteration(self.iterate(remaining)?),
        };
        // Counting and skipping an outermost loop cost the same however little of it is read.
        if self.loops.len() == 1 {
            self.unavoidable += self.stream.effort() - before;
        }
        Ok(step)
    }

    /// Moves the stream on to the next iteration that is wanted.
    fn iterate(&mut self, remaining: u64) -> Result<Transition> {
        let is_spent = self.cost() - self.unavoidable > self.budget;
        let depth = self.loops.len().saturating_sub(1);
        let Some((open, outer)) = self.loops.split_last_mut() else {
            return Ok(Transition::default());
        };
        let is_first = open.read == 0;
        if is_first {
            (open.trip_count, open.owed) = (remaining, remaining as f64);
        }
        let only = |skip, weight| Choice {
            skip,
            weight,
            ..Choice::default()
        };
        let choice = match self.plan {
            Plan::At(counters) => {
                let wanted = counters.get(depth).copied().unwrap_or(0);
                Choice {
                    leaves: !is_first || wanted >= remaining,
                    ..only(wanted, open.owed)
                }
            }
            Plan::Around(share) => {
                let place = remaining as f64 * share;
                if is_first {
                    self.plan = Plan::Around(place.fract());
                }
                Choice {
                    leaves: !is_first,
                    ..only(place as u64, open.owed)
                }
            }
            Plan::From(share) if is_first => {
                // What is left of the share gives an inner loop a place of its own.
                let place = remaining as f64 * share;
                self.plan = Plan::From(place.fract());
                only(place as u64, 1.0)
            }
            Plan::From(_) => {
                let is_barren = self.global_accesses == open.accesses_before;
                only(u64::from(is_barren || is_spent) * (remaining - 1), 1.0)
            }
            Plan::Thinned(factor) => {
                let factor = (outer.last()).map_or(factor, |outer| outer.window.inner_factor);
                (open.window).choose(
                    &mut *self.stream,
                    remaining,
                    (factor, depth > 0),
                    open.read,
                )?
            }
            Plan::Ends if is_first && !is_spent && remaining > 1 => match self.stream.steady() {
                steady if steady < remaining => only(0, steady as f64),
                _ => only(0, remaining as f64 / 2.0),
            },
            Plan::Ends => only(remaining - 1, open.owed),
            Plan::Stretch(_) if is_spent => {
                self.is_truncated |= remaining > 1;
                Choice {
                    leaves: open.owed < 0.5,
                    transition: open.stretch.abandon(),
                    ..only((remaining - 1) / 2, open.owed)
                }
            }
            Plan::Stretch(accesses) => {
                let read = self.accesses + self.operations / stretch::OPERATIONS_PER_ACCESS;
                (open.stretch).choose(&mut *self.stream, remaining, accesses, read)?
            }
        };
        open.iteration = open.trip_count.saturating_sub(remaining) + choice.skip;
        open.read += 1;
        open.owed -= choice.weight;
        self.weight = open.outer_weight * choice.weight;
        match choice.skip {
            _ if choice.leaves => self.stream.leave()?,
            0 => {}
            skip => self.stream.skip(skip)?,
        }
        Ok(choice.transition)
    }
}

/// One member of each of `count` equal strata of a range, with the size of its stratum. Its place
/// there is scrambled, so that no period in the kernel lines up with the samples.
pub(crate) fn stratified(range: Range<u64>, count: u64) -> impl Iterator<Item = (u64, f64)> {
    let length = range.end.saturating_sub(range.start);
    let count = count.min(length);
    let edge = move |part: u64| {
        range.start + (u128::from(length) * u128::from(part) / u128::from(count)) as u64
    };
    (0..count).map(move |part| {
        let size = edge(part + 1) - edge(part);
        let member = (scramble(part + 1, 29) >> 11) % size;
        (edge(part) + member, size as f64)
    })
}

/// Places from 0 to 1 that are spread evenly however many are taken: steps of the golden ratio.
pub(crate) fn evenly() -> impl Iterator<Item = f64> {
    (0u32..).map(|step| (0.5 + f64::from(step) * 0.618_033_988_749_895).fract())
}
