//! The cliffs of a line of points: its steep outliers, and the steep edges of its regimes.

use super::change_points::Trend;
use super::outliers::{STEEP, SlowValue};
use super::regime::{Ground, Part, cheaper};
use super::sample::Sample;
use crate::prediction::Unit;
use crate::study::Cause;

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
    /// The cliff that a value to avoid is, if it is steep.
    pub(super) fn cliff(self, way: &SlowValue) -> Option<Cliff> {
        (way.gain >= STEEP).then_some(Cliff {
            variable: self.variable,
            value: self.value,
            worst: self.value,
            avoid: way.instead,
            slowdown: way.gain,
            cause: way.cause,
            bound: self.outcome.prediction.bound,
            point: self.point,
        })
    }
}

impl Ground<'_> {
    /// A rise that no mechanism explains is the plain effect of the variable, unless it falls again.
    pub fn cliffs(&self) -> impl Iterator<Item = Cliff> {
        self.parts.iter().filter_map(|part| {
            match [false, true].map(|is_from_above| self.edge(part, is_from_above)) {
                // Of two that are as near, the larger is a padding.
                [Some(below), Some(above)]
                    if below.value - below.avoid < above.avoid - above.value =>
                {
                    Some(below)
                }
                [Some(_), Some(above)] => Some(above),
                [below, above] => below.or(above).filter(|cliff| cliff.cause != Cause::Other),
            }
        })
    }

    /// The cliff that is met on the way into a regime from one side.
    fn edge(&self, Part { places, trend, .. }: &Part, is_from_above: bool) -> Option<Cliff> {
        let (samples, mut way) = (self.samples, Vec::from_iter(places.clone()));
        let (beside, downhill) = match is_from_above {
            true => (places.end, Trend::Rising),
            false => (places.start.saturating_sub(1), Trend::Falling),
        };
        if is_from_above {
            way.reverse();
        }
        let foot = samples[cheaper(samples, way[0], beside)];
        let steep = way
            .iter()
            .map(|&at| samples[at])
            .filter(|own| own.outcome.cost() >= foot.outcome.cost() * STEEP);
        let edge = steep.clone().next().filter(|_| *trend != downhill)?;
        let worst = steep
            .filter(|_| *trend != Trend::Level)
            .max_by(Sample::by_cost)
            .unwrap_or(edge);
        let cliff = worst.cliff(&worst.against(foot.value, foot.outcome))?;
        Some(Cliff {
            value: edge.value,
            ..cliff
        })
    }
}
