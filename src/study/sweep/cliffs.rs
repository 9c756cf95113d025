//! The cliffs of a line of points: its conflicts, spikes and steps, each with the way round.

use super::Cause;
use super::line::{Found, Line, STEEP};
use super::sample::Sample;
use super::slow::SlowValue;
use crate::prediction::Unit;
use rustc_hash::FxHashMap;

/// A value at which a kernel takes at least 25% longer per useful byte than at one nearby.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cliff {
    /// The variable that crosses it, as a place in the result's `variables`.
    pub variable: usize,
    /// Where it starts.
    pub value: f64,
    /// Where it is deepest: `value` itself, unless the cost goes on rising.
    pub worst: f64,
    /// The nearest value that avoids it, which may be one that the sweep does not hold.
    pub avoid: f64,
    /// Time per useful byte at `worst`, over that at `avoid`.
    pub slowdown: f64,
    /// The mechanism.
    pub cause: Cause,
    /// The limiting unit at `worst`.
    pub bound: Unit,
    /// The point at `worst`, as a place in the result's `points`.
    pub point: usize,
}

impl Sample<'_> {
    fn cliff(self, way: &SlowValue) -> Cliff {
        Cliff {
            variable: self.variable,
            value: self.value,
            worst: self.value,
            avoid: way.instead,
            slowdown: way.gain,
            cause: way.cause,
            bound: self.outcome.prediction.bound,
            point: self.point,
        }
    }
}

/// The cliffs of one line, given what is slow at each of its places, and the conflicts by point.
pub(super) fn along(
    samples: &[Sample<'_>],
    slow: &[Option<SlowValue>],
    conflicts: &FxHashMap<usize, SlowValue>,
) -> Vec<Cliff> {
    let (mut cliffs, mut others) = (Vec::new(), Vec::new());
    // A value to avoid keeps its advice as a cliff, so that the two lists agree.
    for (&sample, slow) in samples.iter().zip(slow) {
        let steep = slow.as_ref().filter(|way| way.gain >= STEEP);
        match steep.or(conflicts.get(&sample.point)) {
            Some(way) => cliffs.push(sample.cliff(way)),
            None => others.push(sample),
        }
    }
    let line = Line {
        values: others.iter().map(|sample| sample.value).collect(),
        costs: others.iter().map(|at| at.outcome.cost()).collect(),
        cause: &|slow, fast| (others[slow].outcome).cause_against(others[fast].outcome),
    };
    let mut found = line.spikes();
    let is_spike = |at: &usize| found.binary_search_by_key(at, |spike| spike.edge).is_ok();
    let mut rest: Vec<usize> = (0..others.len()).filter(|at| !is_spike(at)).collect();
    found.extend(line.steps(&rest));
    rest.reverse();
    found.extend(line.steps(&rest));
    let cliff = |found: Found| {
        let (worst, avoid) = (others[found.worst], others[found.avoid]);
        Cliff {
            value: others[found.edge].value,
            cause: found.cause,
            ..worst.cliff(&worst.against(avoid.value, avoid.outcome))
        }
    };
    cliffs.extend(found.into_iter().map(cliff));
    cliffs
}
