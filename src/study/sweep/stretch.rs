//! Cuts a curve into a few stretches, each of which is level, rising or falling.
//!
//! The corners are those that Ramer, Douglas and Peucker's method keeps, on logarithmic axes.

use std::ops::Range;

/// The factor by which a point may stray from its stretch's line, unless that makes too many.
const TOLERANCE: f64 = 1.07;
/// The most stretches that a reader takes in.
pub(super) const MAX_STRETCHES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    Level,
    Rising,
    Falling,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Stretch {
    pub places: Range<usize>,
    pub trend: Trend,
}

/// Stretches that hold every place once. The values are in order, and the costs above 0.
pub(super) fn stretches(values: &[f64], costs: &[f64]) -> Vec<Stretch> {
    let is_positive = values.first().is_some_and(|&least| least > 0.0);
    let along = |&value: &f64| if is_positive { value.ln() } else { value };
    let x: Vec<f64> = values.iter().map(along).collect();
    let y: Vec<f64> = costs
        .iter()
        .map(|cost| cost.max(f64::MIN_POSITIVE).ln())
        .collect();
    let mut tolerance = TOLERANCE.ln();
    loop {
        let found = corners(&x, &y, tolerance).map(|corners| between(&corners, &y, tolerance));
        match found {
            Some(found) if found.len() <= MAX_STRETCHES => return found,
            _ => tolerance *= 1.5,
        }
    }
}

/// `None` if there are far too many.
fn corners(x: &[f64], y: &[f64], tolerance: f64) -> Option<Vec<usize>> {
    let mut corners: Vec<usize> = (0..x.len().min(1)).chain(x.len().checked_sub(1)).collect();
    let mut edge = 0;
    while let Some(&[from, to]) = corners.get(edge..edge + 2) {
        let slope = (y[to] - y[from]) / (x[to] - x[from]);
        let stray = |at: usize| (y[at] - y[from] - slope * (x[at] - x[from])).abs();
        let farthest = (from + 1..to).max_by(|&a, &b| stray(a).total_cmp(&stray(b)));
        match farthest.filter(|&at| stray(at) > tolerance) {
            Some(_) if corners.len() > 8 * MAX_STRETCHES => return None,
            Some(at) => corners.insert(edge + 1, at),
            None => edge += 1,
        }
    }
    Some(corners)
}

/// A corner goes to the level stretch beside it, or else to the slope that climbs to it. One at the
/// foot of its slopes stands alone.
fn between(corners: &[usize], y: &[f64], tolerance: f64) -> Vec<Stretch> {
    let trend = |edge: &[usize]| match y[edge[1]] - y[edge[0]] {
        rise if rise > 2.0 * tolerance => Trend::Rising,
        rise if rise < -2.0 * tolerance => Trend::Falling,
        _ => Trend::Level,
    };
    let trends: Vec<Trend> = corners.windows(2).map(trend).collect();
    let mut found: Vec<Stretch> = Vec::new();
    let mut add = |end: usize, trend: Trend| {
        let start = found.last().map_or(0, |last| last.places.end);
        let is_even = |from: usize| {
            let ends = y[from..end].iter().map(|&y| (y, y));
            let ends = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            ends.is_some_and(|(least, most)| most - least <= 3.5 * tolerance)
        };
        match found.last_mut() {
            _ if start >= end => (),
            Some(last)
                if [last.trend, trend] == [Trend::Level; 2] && is_even(last.places.start) =>
            {
                last.places.end = end;
            }
            _ => found.push(Stretch {
                places: start..end,
                trend,
            }),
        }
    };
    for (edge, &trend) in trends.iter().enumerate() {
        let (from, to, next) = (corners[edge], corners[edge + 1], trends.get(edge + 1));
        if trend == Trend::Rising {
            add(from + 1, Trend::Level);
        }
        let keeps_end = match trend {
            Trend::Level => true,
            Trend::Rising => next != Some(&Trend::Level),
            Trend::Falling => false,
        };
        add(to + usize::from(keeps_end), trend);
    }
    add(y.len(), Trend::Level);
    found
}
