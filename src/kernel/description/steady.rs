//! Finds how long a loop goes on before one of its guards turns, by bisection.
//!
//! Blind spot: a guard that turns and turns back, and so is the same at both ends.

use super::gaps::Recorder;
use super::program::{Bound, Step};
use crate::kernel::expr::{Linear, Value, Wave};
use crate::work::Gap;

/// A shorter loop is read in full anyway.
const SHORTEST: i64 = 8;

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
        let own = self.outcomes(first);
        let (mut same, mut turned) = (first, end - 1);
        if self.outcomes(turned) == own {
            return end - first;
        }
        while turned - same > 1 {
            let middle = same + (turned - same) / 2;
            match self.outcomes(middle) == own {
                true => same = middle,
                false => turned = middle,
            }
        }
        turned - first
    }

    /// The signs of an iteration's gaps, with inner loops in their first iteration. `None` on a
    /// fault, which the stream will meet itself.
    fn outcomes(&mut self, iteration: i64) -> Option<Vec<[i64; 2]>> {
        let (mut at, mut active) = (self.body.start, self.active);
        let (mut gaps, mut saved) = (Vec::new(), Vec::new());
        let wave = &mut self.wave;
        wave.values[self.counter] = Value::Linear(Linear::uniform(iteration));
        while at < self.body.end {
            let step = &self.program.steps[at];
            let steers = self.program.steers[at] && !matches!(step, Step::Access(_));
            if steers {
                let gaps = &mut gaps;
                Recorder { wave, gaps, at }.step(step, active);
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
        Some(gaps.iter().map(Gap::signs).collect())
    }
}
