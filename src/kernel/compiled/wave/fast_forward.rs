//! Loop fast-forward: runs a loop without issuing anything, to count its iterations or skip some.
//!
//! Two iterations show how each register moves and how fast the two sides of each comparison
//! close. If all move by constant steps, the wave skips to the last iteration before a comparison
//! would turn or a register wrap, and executes that one to check the extrapolation. A loop of any
//! other kind is executed in full, within the budget.
//!
//! Blind spot: a disturbance that comes and goes within the iterations skipped, and that no
//! comparison at either end shows.

use super::iteration::{IterationTrace, MAX_GAPS};
use super::{Place, Run, Wave};
use crate::Result;

/// A loop with more iterations than this counts as endless.
const MAX_ITERATIONS: u64 = 1 << 40;
/// Fewer iterations than this are quicker to execute.
const MIN_FAST_FORWARD: u64 = 8;
/// A search makes a choice in each of so many at most, and none of those may be left out.
const SEARCH_DEPTH: u64 = 64;

/// Is told the number of an iteration that has been executed, and its instructions outside inner loops.
pub(super) type Watcher<'a> = &'a mut dyn FnMut(u64, u64);

/// An iteration after which the loop went on, with the carried dwords that it left and whether
/// each is unknown.
struct Sample {
    trace: IterationTrace,
    words: Vec<(u32, bool)>,
}

/// A straight line through two iterations in a row, which are numbered 0 and 1.
struct Extrapolation([Sample; 2]);

fn extrapolate(first: i64, second: i64, iteration: u64) -> i128 {
    i128::from(first) + (i128::from(second) - i128::from(first)) * i128::from(iteration)
}

impl Extrapolation {
    /// `before` holds the dwords that the first iteration started from.
    fn new(before: &[(u32, bool)], samples: [Sample; 2]) -> Option<Self> {
        let [first, second] = &samples;
        let alike = first.trace.path == second.trace.path
            && first.trace.slacks.len() == second.trace.slacks.len()
            && first.trace.slacks.len() < MAX_GAPS
            && before.len() == second.words.len();
        let mut words = before.iter().zip(&first.words).zip(&second.words);
        let steady = words.all(|((a, b), c)| {
            b.1 == c.1 && (c.1 || extrapolate(a.0.into(), b.0.into(), 2) == c.0.into())
        });
        (alike && steady).then_some(Self(samples))
    }

    fn slacks(&self) -> impl Iterator<Item = (i64, i64)> {
        let [first, second] = self.0.each_ref().map(|sample| &sample.trace.slacks);
        first.iter().copied().zip(second.iter().copied())
    }

    /// Each dword after the two iterations, and whether it is unknown.
    fn words(&self) -> impl Iterator<Item = (i64, i64, bool)> {
        let [first, second] = &self.0;
        let pairs = first.words.iter().zip(&second.words);
        pairs.map(|(a, b)| (a.0.into(), b.0.into(), b.1))
    }

    /// The last iteration before a comparison turns or a dword wraps, which may carry into another.
    fn last_linear(&self) -> u64 {
        let turns = self.slacks().filter_map(|(first, second)| {
            let closing = first == 0 || (first < 0) == (first < second);
            (first != second && closing)
                .then(|| first.unsigned_abs().saturating_sub(1) / first.abs_diff(second))
        });
        let wraps = self.words().filter_map(|(first, second, unknown)| {
            let bound = if second > first { u32::MAX.into() } else { 0 };
            (first != second && !unknown).then(|| first.abs_diff(bound) / first.abs_diff(second))
        });
        turns.chain(wraps).min().unwrap_or(u64::MAX)
    }

    fn holds(&self, iteration: u64, sample: &Sample) -> bool {
        let slacks = self
            .slacks()
            .map(|(first, second)| extrapolate(first, second, iteration));
        let mut words = self.words().zip(&sample.words);
        sample.trace.path == self.0[0].trace.path
            && slacks.eq(sample.trace.slacks.iter().map(|&slack| i128::from(slack)))
            && words.all(|((first, second, unknown), word)| {
                unknown || !word.1 && extrapolate(first, second, iteration) == word.0.into()
            })
    }
}

impl Wave<'_> {
    /// From the top of the innermost loop, runs until it is left or `limit` iterations are begun
    /// and done. The iterations that `watcher` is not told of are like the one before.
    pub(super) fn run_loop(
        &mut self,
        limit: u64,
        run: &mut Run,
        watcher: Watcher<'_>,
    ) -> Result<()> {
        // After each attempt that fails, twice as many iterations pass before the next.
        let (mut pause, mut next_attempt) = (1, self.begun() + 1);
        while self.begun() < limit && run.survey.met.is_none() && matches!(self.place(), Place::Top)
        {
            if self.begun() > MAX_ITERATIONS {
                return Err(self.error(
                    "the loop is endless, or past the budget of 2^40 iterations: check the arguments and assumptions",
                ));
            }
            let is_searching = run.has_drawn && self.begun() < SEARCH_DEPTH;
            if is_searching
                || self.begun() < next_attempt
                || limit - self.begun() < MIN_FAST_FORWARD
            {
                self.iterate(run, watcher)?;
            } else {
                pause = if self.fast_forward(limit, run, watcher)? {
                    1
                } else {
                    2 * pause
                };
                next_attempt = self.begun() + pause;
            }
        }
        Ok(())
    }

    /// The iterations begun of the innermost loop.
    pub(super) fn begun(&self) -> u64 {
        self.loops.last().map_or(0, |open| open.begun)
    }

    /// Executes one iteration, and returns whether another follows.
    fn iterate(&mut self, run: &mut Run, watcher: Watcher<'_>) -> Result<bool> {
        let (number, mut instructions) = (self.begun(), 1);
        self.execute(run, None)?;
        loop {
            match self.place() {
                Place::Within => {
                    self.execute(run, None)?;
                    instructions += 1;
                }
                Place::Top => {
                    watcher(number, instructions);
                    return Ok(true);
                }
                Place::Outside => return Ok(false),
                Place::Entering(id) => {
                    self.enter(id)?;
                    self.run_loop(u64::MAX, run, &mut |_, _| {})?;
                    self.loops.pop();
                }
            }
        }
    }

    fn visit_carried(&mut self, visit: impl FnMut(u32, bool) -> u32) {
        if let Some(open) = self.loops.last() {
            self.registers
                .visit(&self.code.loops[open.id].carried, visit);
        }
    }

    fn carried(&mut self) -> Vec<(u32, bool)> {
        let mut words = Vec::new();
        self.visit_carried(|word, unknown| {
            words.push((word, unknown));
            word
        });
        words
    }

    fn sample(&mut self, run: &mut Run, watcher: Watcher<'_>) -> Result<Option<Sample>> {
        let outer = run.trace.replace(IterationTrace::default());
        let goes_on = self.iterate(run, watcher);
        let trace = std::mem::replace(&mut run.trace, outer).unwrap_or_default();
        if let Some(outer) = &mut run.trace {
            outer.decide(trace.path);
            outer.compare(trace.slacks.iter().copied());
        }
        Ok(goes_on?.then(|| Sample {
            trace,
            words: self.carried(),
        }))
    }

    /// Executes up to two iterations, then fast-forwards if it can. Returns whether it did.
    fn fast_forward(&mut self, limit: u64, run: &mut Run, watcher: Watcher<'_>) -> Result<bool> {
        let (start, before) = (self.begun(), self.carried());
        let Some(first) = self.sample(run, watcher)? else {
            return Ok(false);
        };
        let Some(second) = self.sample(run, watcher)? else {
            return Ok(false);
        };
        let Some(extrapolation) = Extrapolation::new(&before, [first, second]) else {
            return Ok(false);
        };
        let mut iteration = extrapolation
            .last_linear()
            .min(limit - start - 1)
            .min(MAX_ITERATIONS);
        while iteration >= MIN_FAST_FORWARD - 1 {
            let mut trial = self.clone();
            let mut words = extrapolation
                .words()
                .map(|(first, second, unknown)| match unknown {
                    true => second.into(),
                    false => extrapolate(first, second, iteration - 1),
                });
            trial.visit_carried(|word, _| words.next().map_or(word, |word| word as u32));
            if let Some(open) = trial.loops.last_mut() {
                open.begun = start + iteration;
            }
            // A wrong extrapolation can lead anywhere. A real fault is met again on the slow way.
            if let Ok(Some(sample)) = trial.sample(run, &mut |_, _| {})
                && extrapolation.holds(iteration, &sample)
            {
                *self = trial;
                return Ok(true);
            }
            iteration /= 4;
        }
        Ok(false)
    }
}
