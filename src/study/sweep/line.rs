//! The shapes that a cliff takes along one variable: a spike, or a step.

use super::Cause;

/// A cliff costs at least this many times as much as the value that avoids it.
pub(super) const STEEP: f64 = 1.25;
/// Costs within this factor of each other are level.
const LEVEL: f64 = 1.05;
/// A step goes on for as long as each point costs this many times as much as the last.
const RISING: f64 = 1.01;
/// The most neighbouring points in one spike. A wider one is a step up and a step down.
const WIDEST_SPIKE: usize = 4;

/// Points along one variable, in order of its value.
pub(super) struct Line<'a> {
    pub values: Vec<f64>,
    pub costs: Vec<f64>,
    /// Why the first of two points costs more than the second.
    pub cause: &'a dyn Fn(usize, usize) -> Cause,
}

/// A cliff, as places on its line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Found {
    /// The first point that is steeply slower than `avoid`, and the slowest of those after it.
    pub edge: usize,
    pub worst: usize,
    pub avoid: usize,
    pub cause: Cause,
}

impl Line<'_> {
    /// Points that cost much more than those on both sides.
    pub fn spikes(&self) -> Vec<Found> {
        let spike = |at: usize| {
            let floor = self.floor(at);
            if self.costs[at] < floor * STEEP {
                return None;
            }
            let near = at.saturating_sub(WIDEST_SPIKE)..self.costs.len().min(at + WIDEST_SPIKE + 1);
            let good = (floor * LEVEL).min(self.costs[at] / STEEP).max(floor);
            let distance = |place: usize| (self.values[place] - self.values[at]).abs();
            // Of two that are as near, the larger is a padding.
            let level = near.rev().filter(|&place| self.costs[place] <= good);
            let avoid = level.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
            Some(Found {
                edge: at,
                worst: at,
                avoid,
                cause: (self.cause)(at, avoid),
            })
        };
        (0..self.costs.len()).filter_map(spike).collect()
    }

    /// What a point would cost with every peak narrower than a window cut off.
    fn floor(&self, at: usize) -> f64 {
        let lowest = |end: usize| {
            let window = end.saturating_sub(WIDEST_SPIKE)..self.costs.len().min(end + 1);
            self.costs[window].iter().copied().fold(f64::MAX, f64::min)
        };
        (at..=at + WIDEST_SPIKE).map(lowest).fold(0.0, f64::max)
    }

    /// Lasting rises in cost, met when walking these places in order. A rise that no mechanism
    /// explains is the plain effect of the variable, and no cliff.
    pub fn steps(&self, places: &[usize]) -> Vec<Found> {
        let cost = |at: usize| self.costs[places[at]];
        let cause = |slow: usize, fast: usize| (self.cause)(places[slow], places[fast]);
        let mut steps: Vec<Found> = Vec::new();
        let (mut lowest, mut foot, mut at) = (0, 0, 0);
        while at < places.len() {
            if cost(at) < cost(lowest) {
                lowest = at;
            }
            if cost(at) <= cost(lowest) * LEVEL {
                foot = at;
            }
            if cost(at) >= cost(foot) * STEEP {
                let (edge, why) = (at, cause(at, foot));
                let rises = |to: usize| cost(to) >= cost(to - 1) * RISING;
                while at + 1 < places.len() && rises(at + 1) && cause(at + 1, at) == why {
                    at += 1;
                }
                steps.extend((why != Cause::Other).then_some(Found {
                    edge,
                    worst: at,
                    avoid: foot,
                    cause: why,
                }));
                (lowest, foot) = (at, at);
            }
            at += 1;
        }
        // A slow or uneven rise is found in pieces, with little or no level ground between them.
        steps.dedup_by(|later, earlier| {
            let gap = later.avoid - earlier.worst;
            let joins = later.cause == earlier.cause
                && gap <= (earlier.worst - earlier.avoid) / 2
                && cost(later.avoid) * STEEP > cost(earlier.worst);
            if joins {
                earlier.worst = later.worst;
            }
            joins
        });
        let on_line = |step: Found| Found {
            edge: places[step.edge],
            worst: places[step.worst],
            avoid: places[step.avoid],
            ..step
        };
        steps.into_iter().map(on_line).collect()
    }
}
