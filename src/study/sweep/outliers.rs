//! The outlier filter: values that are slower than others close by, so that a little padding cures them.
//!
//! A value stands out by its prominence: its cost over the least that is reached on both of its sides.
//! So slopes and lasting steps pass, as they do a Hampel filter. That one's median would fail here, since
//! most values are slow where only the aligned ones are fast.

use super::sample::{Sample, place_of};
use crate::study::Cause;
use crate::study::cause::{Kind, Outcome};
use crate::units::Nanoseconds;
use std::ops::Range;

/// A value is worth avoiding if it costs this many times as much as one close by. That is less
/// than a cliff, since rows that start off a cache line cost about a fifth more.
pub(super) const NOTABLE: f64 = 1.15;
/// A cliff costs at least this many times as much as the value that avoids it.
pub(super) const STEEP: f64 = 1.25;
/// A value that costs at most this many times as much as another is as good.
pub(super) const AS_GOOD: f64 = 1.08;
/// A padding of one element is kept if it costs at most this many times as much as the best.
const ALL_BUT_BEST: f64 = 1.02;
/// Rows of a multiple of this many elements start on a cache line, from four bytes an element.
const ALIGNED: f64 = 32.0;
/// Values are close if they differ by at most this share, or are whole and within [`ALIGNED`].
const CLOSE: f64 = 0.125;
/// The fewest values close by among which one can be told for a fluke.
const CROWD: usize = 16;
/// The most values on each side that are looked at, which keeps long sweeps quick.
const MAX_CLOSE: usize = 256;

/// A value to avoid, and the one to use instead.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SlowValue {
    /// The value.
    pub value: f64,
    /// Its point, as a place in the result's `points`.
    pub point: usize,
    /// The time there.
    pub time: Nanoseconds,
    /// The nearest good value above it, or failing that below; an aligned one where alignment
    /// matters. The sweep may not hold it.
    pub instead: f64,
    /// The time at that value.
    pub instead_time: Nanoseconds,
    /// Time per useful byte at `value`, over that at `instead`.
    pub gain: f64,
    /// The mechanism.
    pub cause: Cause,
}

impl Sample<'_> {
    /// A slow value whose cure the sweep lacks may be as slow as all its neighbours.
    pub(super) fn stands_out(self, way: &SlowValue, line: &[Self]) -> bool {
        let below = place_of(line, self.value).and_then(|at| Some(line[at.checked_sub(1)?]));
        let is_faster = |other: Self| {
            is_close(self.value, other.value)
                && other.outcome.cost() * NOTABLE <= self.outcome.cost()
        };
        place_of(line, way.instead).is_some() || below.is_some_and(is_faster)
    }

    /// This value, set against another.
    pub(super) fn against(self, instead: f64, faster: Outcome<'_>) -> SlowValue {
        SlowValue {
            value: self.value,
            point: self.point,
            time: self.outcome.prediction.time,
            instead,
            instead_time: faster.prediction.time,
            gain: self.outcome.cost() / faster.cost(),
            cause: self.outcome.cause_against(faster),
        }
    }
}

pub(super) fn is_close(value: f64, other: f64) -> bool {
    let is_whole = value.fract() == 0.0 && other.fract() == 0.0;
    (other - value).abs() <= (value.abs() * CLOSE).max(if is_whole { ALIGNED } else { 0.0 })
}

/// Which to advise of some values and costs that are about as good as `best`, the nearest first.
/// Where one more element is not all that it takes, alignment matters, and an aligned value is the
/// safer of two that the model times alike.
fn advised(value: f64, best: f64, good: &[(f64, f64)]) -> Option<usize> {
    let &(nearest, cost) = good.first()?;
    if nearest == value + 1.0 && cost <= best * ALL_BUT_BEST {
        return Some(0);
    }
    let is_aligned = |&(other, _): &(f64, f64)| other > value && other % ALIGNED == 0.0;
    Some(good.iter().position(is_aligned).unwrap_or(0))
}

/// The slow values of a line, in order. `padded` has further values, which may only be used instead.
pub(super) fn along<'a>(
    line: &[Sample<'a>],
    padded: impl Iterator<Item = (f64, Outcome<'a>)>,
) -> Vec<SlowValue> {
    let swept = line.iter().map(|&own| (own.value, own.outcome, Some(own)));
    let mut all =
        Vec::from_iter(swept.chain(padded.map(|(value, outcome)| (value, outcome, None))));
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.dedup_by_key(|own| own.0);
    let column = |of: &dyn Fn(Outcome<'_>) -> f64| all.iter().map(|own| of(own.1)).collect();
    let curve = Curve {
        values: all.iter().map(|own| own.0).collect(),
        costs: column(&|own| own.cost()),
        times: column(&|own| own.prediction.time.0),
        cures: &|slow, other| {
            all[slow].1.conflicts() >= STEEP
                && all[slow].1.cause_against(all[other].1).kind() == Kind::Conflict
        },
    };
    let pair = |(slow, good): (usize, usize)| Some(all[slow].2?.against(all[good].0, all[good].1));
    curve.slow_places().into_iter().filter_map(pair).collect()
}

/// Times and costs along a variable, in order of its value.
pub(super) struct Curve<'a> {
    pub values: Vec<f64>,
    pub costs: Vec<f64>,
    pub times: Vec<f64>,
    /// Whether the second of two places lacks a conflict that the first has.
    pub cures: &'a dyn Fn(usize, usize) -> bool,
}

impl Curve<'_> {
    /// The place of each slow value, with that of the value to use instead.
    pub fn slow_places(&self) -> Vec<(usize, usize)> {
        let places = 0..self.values.len();
        let sure = |at: usize| {
            if self.is_fluke(at) {
                f64::INFINITY
            } else {
                self.costs[at]
            }
        };
        let sure: Vec<f64> = places.clone().map(sure).collect();
        let floors: Vec<f64> = places.clone().map(|at| self.floor(at, &sure)).collect();
        let is_slow = |at: usize| self.costs[at] >= floors[at] * NOTABLE;
        let instead = |at: usize| {
            let [below, above] = self.sides(at);
            // Padding adds, so a larger value is of more use than a nearer one.
            let mut near = above.chain(below.rev()).filter(|&other| {
                self.is_same_job(at, other)
                    && sure[other] * NOTABLE <= self.costs[at]
                    && !is_slow(other)
            });
            let good = near
                .clone()
                .filter(|&other| self.costs[other] <= floors[at] * AS_GOOD);
            let (good, figures): (Vec<_>, Vec<_>) = good
                .map(|other| (other, (self.values[other], self.costs[other])))
                .unzip();
            let advised = advised(self.values[at], floors[at], &figures).map(|place| good[place]);
            Some((at, advised.or_else(|| near.next())?))
        };
        places
            .filter(|&at| is_slow(at))
            .filter_map(instead)
            .collect()
    }

    /// More work at a better rate is no gain, and nor is less work. A square may be padded on both sides.
    fn is_same_job(&self, at: usize, other: usize) -> bool {
        let work = |place: usize| self.times[place] / self.costs[place];
        let change = work(at) / work(other);
        self.times[other] < self.times[at]
            && change.max(change.recip()) <= (1.0 + CLOSE).powi(2) * ALL_BUT_BEST
    }

    /// Whether a value beats its neighbours and nearly all close by, though it is no rounder. It
    /// would make every ordinary value one to avoid, on the word of a single prediction.
    fn is_fluke(&self, at: usize) -> bool {
        let [below, above] = self.sides(at);
        let neighbours = below
            .clone()
            .next_back()
            .into_iter()
            .chain(above.clone().next());
        let zeros = |place: usize| (self.values[place] as u64).trailing_zeros();
        let stands_out = neighbours
            .clone()
            .all(|other| self.costs[other] > self.costs[at]);
        if !stands_out || neighbours.clone().all(|other| zeros(other) < zeros(at)) {
            return false;
        }
        let close = below.chain(above);
        let peers = close
            .clone()
            .filter(|&other| self.costs[other] <= self.costs[at] * AS_GOOD);
        let close = close.count();
        close >= CROWD && peers.count() * 4 < close
    }

    /// The places of the values close below one, and close above it.
    fn sides(&self, at: usize) -> [Range<usize>; 2] {
        let is_near = |other: &&f64| is_close(self.values[at], **other);
        let below = self.values[..at].iter().rev().take(MAX_CLOSE);
        let above = self.values[at + 1..].iter().take(MAX_CLOSE);
        let (below, above) = (below.take_while(is_near), above.take_while(is_near));
        [at - below.count()..at, at + 1..at + 1 + above.count()]
    }

    /// The least cost that both sides reach, so that a slope or a lasting step is not slow.
    fn floor(&self, at: usize, sure: &[f64]) -> f64 {
        let least = |side: &mut dyn Iterator<Item = usize>| {
            side.fold(self.costs[at], |least, other| sure[other].min(least))
        };
        let [mut below, mut above] = self.sides(at);
        // Where the sweep ends, one side has to do. It is kept short, for a slope to stay small.
        let value = self.values[at];
        let is_within = |other: &usize| (self.values[*other] - value).abs() <= value.abs() * CLOSE;
        let last = self.values.len() - 1;
        let ends = [
            (below.start == 0 && is_within(&0)).then(|| above.clone()),
            (above.end > last && is_within(&last)).then(|| below.clone()),
        ];
        let alone = ends.into_iter().flatten();
        let alone = alone.map(|side| least(&mut side.filter(is_within)));
        // So does the side of the paddings, where they end a conflict.
        let is_cured = |&other: &usize| {
            self.costs[other] * NOTABLE <= self.costs[at] && (self.cures)(at, other)
        };
        let cured = least(&mut above.clone().filter(is_cured));
        alone.fold(
            least(&mut below).max(least(&mut above)).min(cured),
            f64::min,
        )
    }
}
