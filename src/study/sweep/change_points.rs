//! Cuts a curve into a few segments, each of which is level, rising or falling.
//!
//! The method is optimal partitioning (Jackson et al., 2005), the search that PELT prunes: it minimises
//! the squared error of a fit to each segment, plus a penalty for each fitted value. A level segment has
//! one such value and a sloping one two. The axes are logarithmic, and a point counts for its share of the axis.

use super::outliers::AS_GOOD;
use std::ops::Range;

/// The most segments that a reader takes in.
pub(super) const MAX_SEGMENTS: usize = 8;
/// A long curve is cut only at so many even steps along its axis, and at so many of its largest jumps.
const CANDIDATES: usize = 128;

/// A slope's penalty over a level's. It is above 1, so that two clusters are two levels, and no line.
const SLOPE: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    Level,
    Rising,
    Falling,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Segment {
    pub places: Range<usize>,
    pub trend: Trend,
}

/// Segments that hold every place once. The values are in order, and the costs above 0.
pub(super) fn segments(values: &[f64], costs: &[f64]) -> Vec<Segment> {
    let curve = Sums::of(values, costs);
    // A step halfway along the axis leaves a line with a sixteenth of its square as error.
    let mut penalty = AS_GOOD.ln().powi(2) / 16.0;
    loop {
        match curve.partition(penalty) {
            (_, found) if found.len() <= MAX_SEGMENTS => return found,
            _ => penalty *= 2.0,
        }
    }
}

/// A curve as running sums, from which any segment's fit follows at once.
struct Sums {
    x: Vec<f64>,
    /// Before each place: of w, wx, wy, wx², wxy and wy².
    before: Vec<[f64; 6]>,
    /// The places at which a segment may start or end.
    cuts: Vec<usize>,
}

impl Sums {
    fn of(values: &[f64], costs: &[f64]) -> Self {
        let (count, is_positive) = (
            values.len(),
            values.first().is_some_and(|&least| least > 0.0),
        );
        let x = Vec::from_iter(
            values
                .iter()
                .map(|&at| if is_positive { at.ln() } else { at }),
        );
        let x = Vec::from_iter(
            x.iter()
                .map(|at| (at - x[0]) / (x[count - 1] - x[0]).max(f64::MIN_POSITIVE)),
        );
        let y = Vec::from_iter(costs.iter().map(|cost| (cost / costs[0]).ln()));
        let mut before = vec![[0.0; 6]];
        for (at, (&own, &y)) in x.iter().zip(&y).enumerate() {
            let share = (x[(at + 1).min(count - 1)] - x[at.saturating_sub(1)]) / 2.0;
            let weight = share.max(1.0 / count as f64);
            let terms = [1.0, own, y, own * own, own * y, y * y];
            before.push(std::array::from_fn(|term| {
                before[at][term] + weight * terms[term]
            }));
        }
        let jump = |&at: &usize| (y[at] - y[at - 1]).abs();
        let mut cuts = Vec::from_iter(1..count);
        cuts.sort_by(|a, b| jump(b).total_cmp(&jump(a)));
        cuts.truncate(CANDIDATES);
        let step = |at: usize| (before[at][0] / before[count][0] * CANDIDATES as f64) as usize;
        cuts.extend(
            (1..count)
                .filter(|&at| step(at) != step(at - 1))
                .chain([0, count]),
        );
        cuts.sort_unstable();
        cuts.dedup();
        Self { x, before, cuts }
    }

    /// The cheaper of a level and a line through some places, with its penalty.
    fn fit(&self, places: Range<usize>, penalty: f64) -> (f64, Trend) {
        let (from, to) = (self.before[places.start], self.before[places.end]);
        let [w, x, y, xx, xy, yy] = std::array::from_fn(|term| to[term] - from[term]);
        let (xx, xy, yy) = (xx - x * x / w, xy - x * y / w, yy - y * y / w);
        let (slope, length) = (xy / xx, self.x[places.end - 1] - self.x[places.start]);
        let explained = slope * xy;
        // Any two points lie on a line.
        if places.len() < 3 || !slope.is_normal() || explained <= SLOPE * penalty {
            return (yy + penalty, Trend::Level);
        }
        let trend = match slope * length {
            rise if rise.abs() < AS_GOOD.ln() => Trend::Level,
            0.0.. => Trend::Rising,
            _ => Trend::Falling,
        };
        (yy - explained + (1.0 + SLOPE) * penalty, trend)
    }

    /// The best segments, and their cost.
    fn partition(&self, penalty: f64) -> (f64, Vec<Segment>) {
        // For each cut: the least cost up to it, and the start and the trend of the last segment there.
        let mut best = vec![(0.0, 0, Trend::Level)];
        for &end in &self.cuts[1..] {
            let lasts =
                best.iter()
                    .zip(&self.cuts)
                    .enumerate()
                    .map(|(cut, (&(so_far, ..), &start))| {
                        let (cost, trend) = self.fit(start..end, penalty);
                        (so_far + cost, cut, trend)
                    });
            let least = lasts.min_by(|a, b| a.0.total_cmp(&b.0));
            best.extend(least);
        }
        let (mut found, mut cut) = (Vec::new(), best.len() - 1);
        while cut > 0 {
            let (_, start, trend) = best[cut];
            let places = self.cuts[start]..self.cuts[cut];
            found.push(Segment { places, trend });
            cut = start;
        }
        found.reverse();
        (best[best.len() - 1].0, found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::study::sweep::tests::seeded(200))]

        #[test]
        fn no_partition_costs_less(costs in prop::collection::vec(1.0..3.0_f64, 1..10), penalty in 1e-4..0.05) {
            let (count, values) = (costs.len(), Vec::from_iter((1..=costs.len() as u32).map(f64::from)));
            let curve = Sums::of(&values, &costs);
            let cost_of = |cuts: u32| {
                let inner = (1..count).filter(|at| cuts >> (at - 1) & 1 == 1);
                let ends = Vec::from_iter([0].into_iter().chain(inner).chain([count]));
                ends.windows(2).map(|pair| curve.fit(pair[0]..pair[1], penalty).0).sum::<f64>()
            };
            let least = (0..1 << (count - 1)).map(cost_of).fold(f64::MAX, f64::min);
            let (cost, found) = curve.partition(penalty);
            let stated: f64 = found.into_iter().map(|own| curve.fit(own.places, penalty).0).sum();
            prop_assert!((cost - least).abs() < 1e-12 && (stated - least).abs() < 1e-12);
        }
    }
}
