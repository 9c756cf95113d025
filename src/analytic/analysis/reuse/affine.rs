//! The reuse in a buffer whose addresses are summarised.
//!
//! Interleave blocks are drawn by drawing an access and one of its blocks, and the summary is solved
//! for all that touches each. A block that is accessed twice as much is drawn twice as often, so it
//! counts for half: the estimator of a union's size by Karp, Luby and Madras (1989). Dense arrays need
//! few draws, since all blocks count the same.

use super::history::{Historian, Reuses};
use crate::analytic::analysis::dispatch::Dispatch;
use crate::analytic::analysis::summary::{Lattice, Query};
use crate::interrupt;
use crate::work::sampler::evenly;

/// Drawing ends once there are so many blocks, their standard error is under this share, and they
/// have taken so many steps.
const ENOUGH: [(u64, f64, u64); 4] = [
    (64, 0.002, 0),
    (16, 0.015, 8_000),
    (12, 0.04, 60_000),
    (6, f64::INFINITY, 600_000),
];

/// `None` if a block has too many touches to list.
pub(super) fn reuses(
    lattices: &[Lattice],
    historian: &Historian,
    dispatch: &Dispatch<'_>,
) -> Option<(Reuses, f64)> {
    let (mut reuses, mut query) = (Reuses::default(), Query::new(historian.shape, dispatch));
    let total: f64 = lattices.iter().map(Lattice::measure).sum();
    let (mut count, mut sum, mut squares) = (0, 0.0, 0.0);
    for share in evenly().take_while(|_| total > 0.0) {
        interrupt::check();
        count += 1;
        let mut place = share * total;
        let mut lattice = &lattices[0];
        for next in lattices {
            lattice = next;
            if place < next.measure() {
                break;
            }
            place -= next.measure();
        }
        let address = lattice.draw(place / lattice.measure(), count, historian.shape);
        let measure = query.solve(lattices, address)?;
        let weight = if measure > 0.0 { total / measure } else { 0.0 };
        let stays = weight * historian.add(query.touches(), weight, &mut reuses);
        (sum, squares) = (sum + stays, squares + stays * stays);
        let error = (squares / (sum * sum) - 1.0 / count as f64).max(0.0).sqrt();
        let is_met = |&(blocks, share, steps): &(u64, f64, u64)| {
            count >= blocks && error <= share && query.steps >= steps
        };
        if ENOUGH.iter().any(is_met) {
            break;
        }
    }
    if std::env::var("WT").is_ok() { eprint!("[draws {count} steps {}] ", query.steps); } // DEBUG
    Some((reuses, 1.0 / count.max(1) as f64))
}
