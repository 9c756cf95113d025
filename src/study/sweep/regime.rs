//! Regimes: the ranges of a variable over which one thing sets the time.

use super::cause::Outcome;
use super::slow::NOTABLE;
use super::stretch::{MAX_STRETCHES, Stretch, Trend, stretches};
use super::{Cause, Point};
use crate::prediction::Unit;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// Neighbours with one reason are one regime if their costs lie within this factor.
const ALIKE: f64 = 1.35;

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
}

/// One line of a sweep.
pub(super) struct Course<'a> {
    pub points: &'a [Point],
    pub variable: usize,
    /// The points that are slower than their neighbours, and so say nothing of a regime.
    pub outliers: &'a FxHashSet<usize>,
    /// A sum of launches, or a profile, has no mechanisms to compare.
    pub has_causes: bool,
}

/// A stretch, and what sets its time.
struct Part {
    stretch: Stretch,
    bound: Unit,
    cause: Option<Cause>,
}

impl Course<'_> {
    /// Regimes that hold each point of the line once. A word is a regime of its own.
    pub fn regimes(&self, line: &[usize]) -> Vec<Regime> {
        let outcome = |&point: &usize| self.points[point].outcome();
        let by_cost = |a: &Outcome<'_>, b: &Outcome<'_>| a.cost().total_cmp(&b.cost());
        let best = line.iter().filter_map(outcome).min_by(by_cost);
        let is_number = |&point: &usize| self.points[point].number(self.variable).is_some();
        let goes_on = |a: &usize, b: &usize| {
            is_number(a) && is_number(b) && outcome(a).is_some() == outcome(b).is_some()
        };
        let mut regimes = Vec::new();
        for run in line.chunk_by(goes_on) {
            match best.filter(|_| outcome(&run[0]).is_some()) {
                Some(best) => regimes.extend(self.of_run(run, best)),
                None => regimes.push(self.bare(run)),
            }
        }
        regimes
    }

    fn bare(&self, run: &[usize]) -> Regime {
        Regime {
            variable: self.variable,
            first: run[0],
            last: run[run.len() - 1],
            points: Vec::new(),
            slowdown: None,
            bound: None,
            cause: None,
        }
    }

    /// The regimes of points that all have a prediction.
    fn of_run(&self, run: &[usize], best: Outcome<'_>) -> Vec<Regime> {
        let mut kept: Vec<usize> = (0..run.len()).collect();
        if !run.iter().all(|point| self.outliers.contains(point)) {
            kept.retain(|&at| !self.outliers.contains(&run[at]));
        }
        let points = kept.iter().map(|&at| &self.points[run[at]]);
        let outcomes: Vec<_> = points.clone().filter_map(Point::outcome).collect();
        let values = points.map(|point| point.number(self.variable).unwrap_or(0.0));
        let ground = Ground::new(&values.collect::<Vec<_>>(), &outcomes, best);
        let regime = |part: Part| {
            let places = part.stretch.places;
            let start = if places.start == 0 {
                0
            } else {
                kept[places.start - 1] + 1
            };
            let end = if places.end == kept.len() {
                run.len()
            } else {
                kept[places.end - 1] + 1
            };
            let slowdowns = outcomes[places.clone()]
                .iter()
                .map(|at| at.cost() / best.cost());
            let ends = slowdowns.map(|slowdown| [slowdown; 2]);
            Regime {
                points: kept[places].iter().map(|&at| run[at]).collect(),
                slowdown: ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
                bound: Some(part.bound),
                cause: part.cause,
                ..self.bare(&run[start..end])
            }
        };
        ground
            .parts(self.has_causes)
            .into_iter()
            .map(regime)
            .collect()
    }
}

/// The shape of some outcomes along a variable.
struct Ground<'a> {
    outcomes: &'a [Outcome<'a>],
    stretches: Vec<Stretch>,
    /// The cheapest on the whole line, if it is none of these.
    best: Option<Outcome<'a>>,
}

impl<'a> Ground<'a> {
    fn new(values: &[f64], outcomes: &'a [Outcome<'a>], best: Outcome<'a>) -> Self {
        let costs: Vec<f64> = outcomes.iter().map(|outcome| outcome.cost()).collect();
        let mut stretches = stretches(values, &costs);
        let bound = |at: usize| outcomes[at].prediction.bound;
        let turns: Vec<usize> = (1..costs.len())
            .filter(|&at| bound(at) != bound(at - 1))
            .collect();
        // Two units that are about as busy take turns at random, which marks no regime.
        if turns.len() < MAX_STRETCHES {
            let cut = |Stretch { places, trend }: Stretch| {
                let inner = (turns.iter().copied())
                    .filter(|at| (places.start + 1..places.end).contains(at));
                let ends: Vec<_> = [places.start]
                    .into_iter()
                    .chain(inner)
                    .chain([places.end])
                    .collect();
                let piece = |ends: &[usize]| Stretch {
                    places: ends[0]..ends[1],
                    trend,
                };
                ends.windows(2).map(piece).collect::<Vec<_>>()
            };
            stretches = stretches.into_iter().flat_map(cut).collect();
        }
        Self {
            outcomes,
            stretches,
            best: costs.iter().all(|&cost| cost > best.cost()).then_some(best),
        }
    }

    /// The stretches, joined where one goes on as the other began and for the same reason.
    fn parts(&self, has_causes: bool) -> Vec<Part> {
        let part = |(index, stretch): (usize, &Stretch)| {
            let outcomes = &self.outcomes[stretch.places.clone()];
            let mut limits = IndexMap::<Unit, usize>::new();
            for outcome in outcomes {
                *limits.entry(outcome.prediction.bound).or_default() += 1;
            }
            let commonest = limits.into_iter().max_by_key(|&(_, count)| count);
            Part {
                stretch: stretch.clone(),
                bound: commonest.map_or(Unit::Launch, |(unit, _)| unit),
                cause: self.cause(index).filter(|_| has_causes),
            }
        };
        let mut parts: Vec<Part> = self.stretches.iter().enumerate().map(part).collect();
        parts.dedup_by(|later, earlier| {
            let (a, b) = (&mut earlier.stretch, &later.stretch);
            // A level stretch far shorter than a slope is only a pause in it.
            let is_pause = |level: &Stretch, slope: &Stretch| {
                level.places.len() <= (slope.places.len() / 10).max(1)
            };
            let trend = match (a.trend, b.trend) {
                (Trend::Level, trend) if trend != Trend::Level && is_pause(a, b) => Some(trend),
                (trend, Trend::Level) if trend != Trend::Level && is_pause(b, a) => Some(trend),
                (trend, next) => (trend == next && trend != Trend::Level).then_some(trend),
            };
            let is_alike = (earlier.bound, earlier.cause) == (later.bound, later.cause);
            let is_even = || {
                let costs = self.outcomes[a.places.start..b.places.end]
                    .iter()
                    .map(|at| at.cost());
                costs.clone().fold(0.0, f64::max) <= costs.fold(f64::MAX, f64::min) * ALIKE
            };
            let trend = trend
                .or_else(|| is_even().then_some(Trend::Level))
                .filter(|_| is_alike);
            if let Some(trend) = trend {
                (a.places.end, a.trend) = (b.places.end, trend);
            }
            trend.is_some()
        });
        parts
    }

    /// A slope is set against its own foot, and a level stretch against the nearest cheaper ground
    /// on the way to the cheapest. So a cause is what that stretch adds.
    fn cause(&self, index: usize) -> Option<Cause> {
        let [own, foot] = self.top_and_foot(&self.stretches[index]);
        let cost = |index: usize| self.top_and_foot(&self.stretches[index])[1].cost();
        let cheapest = (0..self.stretches.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
        let way: Vec<usize> = match cheapest < index {
            true => (cheapest..index).rev().collect(),
            false => (index + 1..=cheapest).collect(),
        };
        let feet = way
            .iter()
            .map(|&at| self.top_and_foot(&self.stretches[at])[1]);
        let mut cheaper = ([foot].into_iter().chain(feet).chain(self.best))
            .filter(|other| other.cost() * NOTABLE <= own.cost());
        let causes = [cheaper.next(), cheaper.next_back()].into_iter().flatten();
        (causes.map(|other| own.cause_against(other))).find(|&cause| cause != Cause::Other)
    }

    /// Of a slope: its costliest point, and the one below its other end. Of a level stretch: its
    /// median, twice.
    fn top_and_foot(&self, Stretch { places, trend }: &Stretch) -> [Outcome<'a>; 2] {
        let last = self.outcomes.len() - 1;
        match trend {
            Trend::Rising => {
                [places.end - 1, places.start.saturating_sub(1)].map(|at| self.outcomes[at])
            }
            Trend::Falling => [places.start, places.end.min(last)].map(|at| self.outcomes[at]),
            Trend::Level => {
                let mut outcomes = self.outcomes[places.clone()].to_vec();
                let by_cost = |a: &Outcome<'_>, b: &Outcome<'_>| a.cost().total_cmp(&b.cost());
                [*outcomes.select_nth_unstable_by(places.len() / 2, by_cost).1; 2]
            }
        }
    }
}
