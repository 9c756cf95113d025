//! Ranks the variants of a kernel: which are best, which the model cannot tell apart, and why.

use super::Point;
use crate::prediction::Prediction;
use crate::study::cause::{Difference, Outcome, Reason};

/// The most variants that are suggested for a run on a card.
const WORTH_RUNNING: usize = 5;
/// Variants with the same limit and occupancy whose times are this close are likely to err alike.
const TWINS: f64 = 1.01;

/// A point's place among the others.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// Its place in the result's `points`.
    pub point: usize,
    /// Its time over the best one's.
    pub slowdown: f64,
    /// Whether either time lies in the other's interval, so that it may be the best on a card.
    pub is_tied: bool,
    /// Whether it is one of the few tied variants, unlike each other, that a run should decide between.
    pub is_worth_running: bool,
    /// Why it is slower than the best.
    pub reason: Option<Reason>,
}

/// The points that have a prediction, the fastest first.
pub(super) fn rank(points: &[Point]) -> Vec<Ranked> {
    let timed = (points.iter().enumerate())
        .filter_map(|(at, point)| Some((at, point.prediction.as_ref()?)));
    let mut timed: Vec<_> = timed.collect();
    timed.sort_by(|a, b| a.1.time.0.total_cmp(&b.1.time.0));
    let Some(&(first, best)) = timed.first() else {
        return Vec::new();
    };
    let readings = |at: usize| points[at].outcome().map(Outcome::readings);
    let mut chosen = Vec::<&Prediction>::new();
    let ranked = timed.into_iter().map(|(point, own)| {
        let intervals = points[first].interval.zip(points[point].interval);
        let is_tied = intervals
            .is_some_and(|(of_best, of_own)| own.time <= of_best.high || of_own.low <= best.time);
        let is_twin = |other: &&Prediction| {
            (other.bound, other.occupancy) == (own.bound, own.occupancy)
                && own.time < other.time * TWINS
        };
        let is_worth_running =
            is_tied && chosen.len() < WORTH_RUNNING && !chosen.iter().any(is_twin);
        chosen.extend(is_worth_running.then_some(own));
        let slowdown = own.time / best.time;
        Ranked {
            point,
            slowdown,
            is_tied,
            is_worth_running,
            reason: (readings(point).zip(readings(first)))
                .and_then(|(own, best)| own.against(&best))
                .filter(|_| slowdown >= TWINS)
                .map(Difference::as_loss),
        }
    });
    ranked.collect()
}
