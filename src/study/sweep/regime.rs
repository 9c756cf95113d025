//! Regimes: the ranges of a variable over which one thing sets the time.

use super::change_points::{MAX_SEGMENTS, Segment, Trend, segments};
use super::outliers::AS_GOOD;
use super::sample::Sample;
use crate::prediction::Unit;
use crate::study::Cause;
use indexmap::IndexMap;
use std::ops::Range;

/// A range of a variable over which the time is level, or follows one slope, for one reason.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Regime {
    /// The variable, as a place in the result's `variables`. The others are held.
    pub variable: usize,
    /// The point at which it starts, as a place in the result's `points`.
    pub first: usize,
    /// The point at which it ends.
    pub last: usize,
    /// The points that it describes, in order of value: all from `first` to `last`, less the values
    /// to avoid that stand out from their neighbours. Empty where the kernel cannot launch.
    pub points: Vec<usize>,
    /// The least and the most time per useful byte at those, over the least along the variable.
    pub slowdown: Option<[f64; 2]>,
    /// The unit that limits most of them.
    pub bound: Option<Unit>,
    /// Why it is slower than the faster values beside it, if it is and a mechanism explains that.
    pub cause: Option<Cause>,
    /// In place of that: what held up the slower regime before it, and does so less here.
    pub relief: Option<Cause>,
}

impl Regime {
    /// One that says nothing of its points.
    pub(super) fn bare(variable: usize, points: &[usize]) -> Self {
        Self {
            variable,
            first: points[0],
            last: points[points.len() - 1],
            points: Vec::new(),
            slowdown: None,
            bound: None,
            cause: None,
            relief: None,
        }
    }
}

/// Neighbouring points without their outliers, cut at their change points.
pub(super) struct Ground<'a> {
    pub samples: &'a [Sample<'a>],
    pub parts: Vec<Part>,
}

/// A segment, and what sets its time.
pub(super) struct Part {
    pub places: Range<usize>,
    pub trend: Trend,
    why: Why,
}

#[derive(Clone, Copy, PartialEq)]
struct Why {
    bound: Unit,
    cause: Option<Cause>,
    relief: Option<Cause>,
}

impl<'a> Ground<'a> {
    /// `best` is the cheapest point of the whole line, if mechanisms can be compared.
    pub fn new(samples: &'a [Sample<'a>], best: Option<Sample<'a>>) -> Self {
        let segments = cut(samples);
        let mut parts: Vec<Part> = Vec::new();
        for (index, Segment { places, trend }) in segments.iter().cloned().enumerate() {
            let (cause, relief) = best.map_or((None, None), |best| {
                explain(samples, &segments, index, best)
            });
            let why = Why {
                bound: commonest_bound(&samples[places.clone()]),
                cause,
                relief,
            };
            match parts.last_mut() {
                Some(last) if (last.trend, last.why) == (trend, why) => {
                    last.places.end = places.end
                }
                _ => parts.push(Part { places, trend, why }),
            }
        }
        let mut ground = Self { samples, parts };
        ground.free_the_feet();
        ground
    }

    /// A slope's cause does not hold at its foot, so at an end of the line that stands alone.
    fn free_the_feet(&mut self) {
        let alone = |at: usize| Part {
            places: at..at + 1,
            trend: Trend::Level,
            why: Why {
                bound: self.samples[at].outcome.prediction.bound,
                cause: None,
                relief: None,
            },
        };
        let is_foot = |part: &&mut Part, trend| {
            part.trend == trend && part.why.cause.is_some() && part.places.len() > 1
        };
        if let Some(first) = self
            .parts
            .first_mut()
            .filter(|part| is_foot(part, Trend::Rising))
        {
            first.places.start = 1;
            self.parts.insert(0, alone(0));
        }
        if let Some(last) = self
            .parts
            .last_mut()
            .filter(|part| is_foot(part, Trend::Falling))
        {
            last.places.end -= 1;
            self.parts.push(alone(self.samples.len() - 1));
        }
    }

    /// Regimes that hold each point of `run` once. Those that are no sample go with the regime after them.
    pub fn regimes(&self, run: &[Sample<'_>], least_cost: f64) -> Vec<Regime> {
        let end_of = |count: usize| match count {
            0 => 0,
            _ if count == self.samples.len() => run.len(),
            _ => run.partition_point(|own| own.value <= self.samples[count - 1].value),
        };
        let regime = |Part { places, why, .. }: &Part| {
            let own = &self.samples[places.clone()];
            let slowdowns = own.iter().map(|at| [at.outcome.cost() / least_cost; 2]);
            let ends = [end_of(places.start), end_of(places.end) - 1].map(|at| run[at].point);
            Regime {
                points: own.iter().map(|at| at.point).collect(),
                slowdown: slowdowns.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
                bound: Some(why.bound),
                cause: why.cause,
                relief: why.relief,
                ..Regime::bare(own[0].variable, &ends)
            }
        };
        self.parts.iter().map(regime).collect()
    }
}

/// The segments, cut again where the limiting unit changes.
fn cut(samples: &[Sample<'_>]) -> Vec<Segment> {
    let (values, costs): (Vec<_>, Vec<_>) = samples
        .iter()
        .map(|at| (at.value, at.outcome.cost()))
        .unzip();
    let is_alike =
        |a: &Sample<'_>, b: &Sample<'_>| a.outcome.prediction.bound == b.outcome.prediction.bound;
    // Two units that are about as busy take turns at random, which marks no regime.
    let is_steady = samples.chunk_by(is_alike).count() <= MAX_SEGMENTS;
    let mut pieces: Vec<Segment> = Vec::new();
    for Segment { places, trend } in segments(&values, &costs) {
        for piece in samples[places].chunk_by(|a, b| !is_steady || is_alike(a, b)) {
            let start = pieces.last().map_or(0, |last| last.places.end);
            pieces.push(Segment {
                places: start..start + piece.len(),
                trend,
            });
        }
    }
    pieces
}

fn commonest_bound(samples: &[Sample<'_>]) -> Unit {
    let mut limits = IndexMap::<Unit, usize>::new();
    for sample in samples {
        *limits.entry(sample.outcome.prediction.bound).or_default() += 1;
    }
    (limits.into_iter().max_by_key(|&(_, count)| count)).map_or(Unit::Launch, |(unit, _)| unit)
}

/// A segment's cause and its relief. A slope is set against its own foot. A level is set against what
/// comes before it, then against what follows, and then against the best.
fn explain(
    samples: &[Sample<'_>],
    segments: &[Segment],
    index: usize,
    best: Sample<'_>,
) -> (Option<Cause>, Option<Cause>) {
    let against = |slower: Sample<'_>, faster: Sample<'_>| {
        let is_slower = slower.outcome.cost() >= faster.outcome.cost() * AS_GOOD;
        let cause = is_slower.then(|| slower.outcome.cause_against(faster.outcome));
        cause.filter(|&cause| cause != Cause::Other)
    };
    let foot_of = |index: usize| Some(top_and_foot(samples, segments.get(index)?)[1]);
    let [own, foot] = top_and_foot(samples, &segments[index]);
    let before = index.checked_sub(1).and_then(foot_of);
    let cause = against(own, foot).or_else(|| against(own, before?));
    let after = foot_of(index + 1).and_then(|after| against(own, after));
    let is_level = segments[index].trend == Trend::Level;
    let relief = (before.filter(|_| is_level && cause.is_none()))
        .and_then(|before| against(before, own))
        // What still holds it up is no relief.
        .filter(|&relief| after != Some(relief));
    match relief {
        Some(_) => (None, relief),
        None => (cause.or(after).or_else(|| against(own, best)), None),
    }
}

/// Of a slope: its costliest point, and the cheaper of its other end and the point beyond. Of a level:
/// its median, twice.
fn top_and_foot<'a>(
    samples: &[Sample<'a>],
    Segment { places, trend }: &Segment,
) -> [Sample<'a>; 2] {
    let (first, last) = (places.start, places.end - 1);
    match trend {
        Trend::Rising => {
            [last, cheaper(samples, first, first.saturating_sub(1))].map(|at| samples[at])
        }
        Trend::Falling => [first, cheaper(samples, last, last + 1)].map(|at| samples[at]),
        Trend::Level => {
            let mut own = samples[places.clone()].to_vec();
            [*own.select_nth_unstable_by(places.len() / 2, Sample::by_cost)
                .1; 2]
        }
    }
}

/// Of a place and one beside it, which may be past the end.
pub(super) fn cheaper(samples: &[Sample<'_>], own: usize, beside: usize) -> usize {
    match samples.get(beside) {
        Some(other) if other.by_cost(&samples[own]).is_lt() => beside,
        _ => own,
    }
}
