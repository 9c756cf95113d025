//! The points of a design study that no other beats in both cost and time.

use super::Point;

/// A design must save this share of the time to be worth more.
const LEAST_GAIN: f64 = 1e-3;

/// The places in `points` of the Pareto front, the cheapest first.
pub(super) fn front(points: &[Point]) -> Vec<usize> {
    let priced = (points.iter().enumerate())
        .filter_map(|(at, point)| Some((at, point.cost?, point.prediction.as_ref()?.time.0)));
    let mut priced: Vec<_> = priced.collect();
    priced.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2)));
    let mut fastest = f64::INFINITY;
    priced.retain(|&(_, _, time)| {
        let is_better = time < fastest * (1.0 - LEAST_GAIN);
        fastest = if is_better { time } else { fastest };
        is_better
    });
    priced.into_iter().map(|(at, ..)| at).collect()
}
