//! The reuse in a buffer whose addresses are summarised.
//!
//! Interleave blocks are drawn by drawing an access and one of its blocks, and the summary is solved
//! for all that touches each. A block that is accessed twice as much is drawn twice as often, so it
//! counts for half: the estimator of a union's size by Karp, Luby and Madras (1989). The result is
//! scaled to the bytes that are known to be accessed, so dense arrays need few draws. A small buffer is solved whole.

use super::history::{Historian, Reuses};
use crate::analytic::analysis::dispatch::Dispatch;
use crate::analytic::analysis::summary::{Lattice, Query};
use crate::interrupt;
use crate::statistics::Ratio;
use crate::work::sampler::evenly;
use rustc_hash::FxHashSet;

/// Drawing ends once the standard error is under this share, at so many steps. It may grow with their
/// root, so that a costly buffer is known less well.
const ERROR: f64 = 0.01;
const FEW_STEPS: u64 = 8_000;
/// The fewest blocks that tell an error; more are drawn where they are cheap.
const DRAWS: [u64; 2] = [8, 64];

/// Those of some blocks, and the weight of those. `None` if a block has too many touches to list.
pub(super) fn reuses(
    lattices: &[Lattice],
    historian: &Historian,
    dispatch: &Dispatch<'_>,
) -> Option<(Reuses, f64)> {
    let total: f64 = lattices.iter().map(Lattice::measure).sum();
    let query = || Query::new(historian.shape, dispatch);
    let draws = || {
        let shares = (1..).zip(evenly().take_while(|_| total > 0.0));
        shares.map(|(count, share)| draw(lattices, share * total, count, historian))
    };
    if let Some(all) = of_all_blocks(lattices, draws(), total, query(), historian) {
        return Some((all, 1.0));
    }
    let (mut reuses, mut query) = (Reuses::default(), query());
    let mut ratio = Ratio::default();
    for address in draws() {
        interrupt::check();
        let found = query.solve(lattices, address)?;
        let weight = if found.measure > 0.0 {
            total / found.measure
        } else {
            0.0
        };
        let stays = historian.add(query.touches(), weight, &mut reuses);
        ratio.add(weight * stays, weight * found.bytes);
        let spent = query.steps as f64 / FEW_STEPS as f64;
        let fewest = DRAWS[usize::from(spent < 2.0)];
        if ratio.count >= fewest && ratio.error() <= ERROR * spent.sqrt() {
            break;
        }
    }
    let bytes: f64 = lattices.iter().map(Lattice::bytes).sum();
    Some((reuses, bytes / ratio.sums[1].max(f64::MIN_POSITIVE)))
}

/// The `count`th address, at this `place` in the lattices' measure.
fn draw(lattices: &[Lattice], mut place: f64, count: u64, historian: &Historian) -> u64 {
    let mut lattice = &lattices[0];
    for next in lattices {
        lattice = next;
        if place < next.measure() {
            break;
        }
        place -= next.measure();
    }
    lattice.draw(place / lattice.measure(), count, historian.shape)
}

/// Solves each block that is drawn once, until they hold the `total` measure. `None` as soon as that
/// looks like taking more than a few steps, and more blocks than drawing would.
fn of_all_blocks(
    lattices: &[Lattice],
    draws: impl Iterator<Item = u64>,
    total: f64,
    mut query: Query<'_>,
    historian: &Historian,
) -> Option<Reuses> {
    let (mut reuses, mut met, mut covered) = (Reuses::default(), FxHashSet::default(), 0.0);
    for address in draws.take(FEW_STEPS as usize) {
        if met.insert(address >> historian.shape.interleave_bits) {
            covered += query.solve(lattices, address)?.measure / total;
            let is_cheap = query.steps as f64 <= FEW_STEPS as f64 * covered;
            (is_cheap || met.len() as f64 <= DRAWS[0] as f64 * covered).then_some(())?;
            historian.add(query.touches(), 1.0, &mut reuses);
        }
        if covered > 1.0 - 1e-6 {
            return Some(reuses);
        }
    }
    None
}
