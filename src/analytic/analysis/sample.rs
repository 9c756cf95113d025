//! Chooses the workgroups that stand for a launch.

use crate::hash::scramble;
use crate::work::{Tile, WorkgroupClass};
use std::ops::Range;

/// A tile is large if this many of its size would hold its class.
const LARGE_TILES: u64 = 3;

/// One member of each of `count` equal parts of a range, with the size of its part. Its place in
/// the part is scrambled, so that no period in the kernel lines up with the samples.
pub(crate) fn stratified(range: Range<u64>, count: u64) -> impl Iterator<Item = (u64, f64)> {
    let length = range.end.saturating_sub(range.start);
    let count = count.min(length);
    let edge = move |part: u64| {
        range.start + (u128::from(length) * u128::from(part) / u128::from(count)) as u64
    };
    (0..count).map(move |part| {
        let size = edge(part + 1) - edge(part);
        let member = (scramble(part + 1, 29) >> 11) % size;
        (edge(part) + member, size as f64)
    })
}

/// About `count` members of a class, each with the number that it stands for. With `by_edges`, the
/// edges of its large tiles are sampled apart, and so are its strata.
pub(super) fn members(class: &WorkgroupClass, count: u64, by_edges: bool) -> Vec<(u64, f64)> {
    let (mut chosen, mut rest) = (Vec::new(), WorkgroupClass::default());
    let part = |members: u64| (count * members).div_ceil(class.count);
    if by_edges && !class.strata.is_empty() {
        let of = |own: &WorkgroupClass| {
            members(own, part(own.count), own.count * LARGE_TILES >= class.count)
        };
        return class.strata.iter().flat_map(of).collect();
    }
    for (tile, stand_in) in &class.tiles {
        let is_large = tile.count() >= class.count.div_ceil(LARGE_TILES);
        if by_edges && is_large && stand_in.is_none() && tile.axes.len() == 3 {
            chosen.extend(with_edges(tile, part(tile.count())));
        } else {
            rest.count += tile.count();
            rest.tiles.push((tile.clone(), *stand_in));
        }
    }
    let sampled = stratified(0..rest.count, part(rest.count));
    chosen.extend(sampled.map(|(member, weight)| (rest.member(member), weight)));
    chosen
}

/// The first workgroups along an axis open the lines that the others share, as in a matrix product.
fn with_edges(tile: &Tile, count: u64) -> Vec<(u64, f64)> {
    let last = tile.member(tile.count() - 1);
    let mut chosen = vec![(tile.first, 1.0), (last, 1.0)];
    chosen.dedup();
    for inner_axes in 1..8 {
        let mut part = tile.clone();
        for (index, axis) in part.axes.iter_mut().enumerate() {
            if inner_axes >> index & 1 == 1 {
                part.first += axis.pitch;
                axis.count -= 1;
            } else {
                axis.count = 1;
            }
        }
        let mut members = part.count();
        if members > 0 && part.member(members - 1) == last {
            members -= 1;
        }
        let samples = (count * members).div_ceil(tile.count().max(3) - 2);
        let sampled = stratified(0..members, samples);
        chosen.extend(sampled.map(|(member, weight)| (part.member(member), weight)));
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::{Launch, Resources};

    #[test]
    fn the_weights_add_up_to_the_launch() {
        for grid in [
            [1, 1, 1],
            [2, 1, 1],
            [1000, 1, 1],
            [1, 7, 1],
            [2, 512, 512],
            [30, 1, 40],
        ] {
            let launch = Launch::new(grid, [1; 3], 64, Resources::default()).unwrap();
            let total: f64 = with_edges(&Tile::of(&launch), 12)
                .iter()
                .map(|sample| sample.1)
                .sum();
            assert_eq!(total, launch.workgroup_count() as f64, "{grid:?}");
        }
    }
}
