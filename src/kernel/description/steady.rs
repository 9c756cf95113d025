//! Finds how long a loop goes on before one of its guards turns.
//!
//! The guards' slacks are followed for as long as they lie on straight lines, which finds the wrap of a
//! remainder too. After some such stretches, the rest is bisected.
//!
//! Blind spot: a guard that turns and turns back within that rest.

use super::program::{Bound, Step};
use super::slacks::Recorder;
use crate::kernel::expr::{Linear, Value, Wave};
use crate::work::affine::{bisect, run};
use crate::work::{Role, Slack};
use std::convert::Infallible;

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
    pub fn steady(&mut self, first: u64, end: u64) -> u64 {
        let (own, mut from) = (signs(&self.slacks(first)), first);
        for _ in 0..STRETCHES {
            from = self.straight(from, end);
            if from == end || signs(&self.slacks(from)) != own {
                return from - first;
            }
        }
        let mut is_same = |iteration| Ok::<_, Infallible>(signs(&self.slacks(iteration)) == own);
        let Ok(turn) = match is_same(end - 1) {
            Ok(true) => Ok(end),
            Ok(false) => bisect(from..end - 1, is_same),
        };
        turn - first
    }

    /// The first iteration at which a slack leaves the line that it follows from `first`, or turns.
    fn straight(&mut self, first: u64, end: u64) -> u64 {
        let [start, next] = [first, (first + 1).min(end - 1)].map(|own| self.slacks(own));
        let Ok(turn) = run(first..end, |iteration| {
            let (found, steps) = (self.slacks(iteration), i128::from(iteration - first));
            let mut ends = ends(&start).zip(ends(&next)).zip(ends(&found));
            let is_on_line =
                ends.all(|((start, next), found)| start + (next - start) * steps == found);
            Ok::<_, Infallible>(is_on_line && signs(&found) == signs(&start))
        });
        turn
    }

    /// An iteration's slacks, with inner loops in their first iteration. `None` on a fault, which the
    /// stream will meet itself.
    fn slacks(&mut self, iteration: u64) -> Option<Vec<Slack>> {
        let (mut at, mut active) = (self.body.start, self.active);
        let (mut slacks, mut saved) = (Vec::new(), Vec::new());
        let wave = &mut self.wave;
        wave.values[self.counter] = Value::Linear(Linear::uniform(iteration as i64));
        while at < self.body.end {
            let step = &self.program.steps[at];
            let steers =
                self.program.roles[at] == Some(Role::Guard) && !matches!(step, Step::Access(_));
            if steers {
                let (slacks, role) = (&mut slacks, Role::Guard);
                Recorder {
                    wave,
                    slacks,
                    at,
                    role,
                }
                .step(step, active);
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
