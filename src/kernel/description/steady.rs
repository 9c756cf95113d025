//! Finds how long a loop goes on before one of its guards turns.
//!
//! The guards' slacks are followed for as long as they lie on straight lines, which finds the wrap of a
//! remainder too. After some such stretches, the rest is bisected.
//!
//! Blind spot: a guard that turns and turns back within that rest.

use super::program::{Bound, Step};
use super::slacks::Recorder;
use crate::kernel::expr::{Linear, Value, Wave};
use crate::work::Slack;

/// A shorter loop is read in full anyway.
const SHORTEST: i64 = 8;
/// The most straight stretches that are followed for one answer.
const STRETCHES: usize = 16;

/// A copy of a wave at the top of an iteration, which tries other iterations.
pub(super) struct Trial<'a> {
    program: &'a Bound,
    wave: Wave,
    active: u64,
    /// The steps of the loop's body, and its counter.
    body: std::ops::Range<usize>,
    counter: usize,
    /// The steps taken.
    pub effort: u64,
}

impl<'a> Trial<'a> {
    /// For the loop whose body starts at step `at`, unless it is short or has no guard.
    pub fn new(program: &'a Bound, wave: &Wave, active: u64, at: usize, left: i64) -> Option<Self> {
        let &Step::Loop { state, skip, .. } = program.steps.get(at.checked_sub(2)?)? else {
            return None;
        };
        let is_guard = |step: &Step| matches!(step, Step::If { .. });
        (left >= SHORTEST && program.steps[at..skip].iter().any(is_guard)).then(|| Self {
            program,
            wave: wave.clone(),
            active,
            body: at..skip - 1,
            counter: state.counter,
            effort: 0,
        })
    }

    /// How many iterations from `first` on, and before `end`, have the outcomes of `first`.
    pub fn steady(&mut self, first: i64, end: i64) -> i64 {
        let (own, mut from) = (signs(&self.slacks(first)), first);
        for _ in 0..STRETCHES {
            from = self.straight(from, end);
            if from == end || signs(&self.slacks(from)) != own {
                return from - first;
            }
        }
        let is_same = |trial: &mut Self, iteration| signs(&trial.slacks(iteration)) == own;
        match is_same(self, end - 1) {
            true => end - first,
            false => self.bisect(from, end - 1, is_same) - first,
        }
    }

    /// The first iteration at which a slack leaves the line that it follows from `first`, or turns.
    fn straight(&mut self, first: i64, end: i64) -> i64 {
        let start = self.slacks(first);
        if end - first < 2 {
            return end;
        }
        let next = self.slacks(first + 1);
        let is_straight = |trial: &mut Self, iteration: i64| {
            let found = trial.slacks(iteration);
            let steps = i128::from(iteration - first);
            let mut ends = ends(&start).zip(ends(&next)).zip(ends(&found));
            signs(&found) == signs(&start)
                && ends.all(|((start, next), found)| start + (next - start) * steps == found)
        };
        let (mut last, mut stride) = (first, 1i64);
        while last < end - 1 {
            let tried = first.saturating_add(stride).min(end - 1);
            if !is_straight(self, tried) {
                return self.bisect(last, tried, is_straight);
            }
            (last, stride) = (tried, stride.saturating_mul(2));
        }
        end
    }

    /// The first iteration for which something fails, between one for which it holds and one for
    /// which it does not.
    fn bisect(
        &mut self,
        mut good: i64,
        mut bad: i64,
        holds: impl Fn(&mut Self, i64) -> bool,
    ) -> i64 {
        while bad - good > 1 {
            let middle = good + (bad - good) / 2;
            match holds(self, middle) {
                true => good = middle,
                false => bad = middle,
            }
        }
        bad
    }

    /// An iteration's slacks, with inner loops in their first iteration. `None` on a fault, which the
    /// stream will meet itself.
    fn slacks(&mut self, iteration: i64) -> Option<Vec<Slack>> {
        let (mut at, mut active) = (self.body.start, self.active);
        let (mut slacks, mut saved) = (Vec::new(), Vec::new());
        let wave = &mut self.wave;
        wave.values[self.counter] = Value::Linear(Linear::uniform(iteration));
        while at < self.body.end {
            let step = &self.program.steps[at];
            let steers = self.program.steers[at] && !matches!(step, Step::Access(_));
            if steers {
                let slacks = &mut slacks;
                Recorder { wave, slacks, at }.step(step, active);
            }
            at += 1;
            self.effort += 1;
            match step {
                Step::Let {
                    variable, value, ..
                } if steers => wave.assign(*variable, value, active).ok()?,
                Step::If { condition, .. } => {
                    saved.push(active);
                    active = wave.holds(condition, active).ok()?;
                }
                Step::Else { .. } => active = saved.last()? & !active,
                Step::EndIf { .. } => active = saved.pop()?,
                Step::Loop { state, .. } => {
                    wave.values[state.counter] = Value::Linear(Linear::uniform(0))
                }
                _ => {}
            }
            if let (0, Step::If { skip, .. } | Step::Else { skip, .. }) = (active, step) {
                at = *skip;
            }
        }
        Some(slacks)
    }
}

fn signs(slacks: &Option<Vec<Slack>>) -> Option<Vec<[i64; 2]>> {
    Some(slacks.as_ref()?.iter().map(Slack::signs).collect())
}

fn ends(slacks: &Option<Vec<Slack>>) -> impl Iterator<Item = i128> {
    slacks
        .iter()
        .flatten()
        .flat_map(Slack::ends)
        .map(i128::from)
}
