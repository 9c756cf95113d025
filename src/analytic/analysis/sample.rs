//! Chooses the workgroups that stand for a launch.

use crate::work::Launch;
use std::ops::Range;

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
        let scrambled = (part + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let scrambled = (scrambled ^ scrambled >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (edge(part) + (scrambled >> 11) % size, size as f64)
    })
}

/// About `count` workgroups, each with the number that it stands for. The first along an axis open
/// the lines that the others share, as in a matrix product, so each such edge is sampled apart.
pub(super) fn workgroups(launch: &Launch, count: u64) -> Vec<(u64, f64)> {
    let ([x, y, _], last) = (launch.workgroups, launch.workgroup_count() - 1);
    let mut chosen = vec![(0, 1.0), (last, 1.0)];
    chosen.dedup();
    for inner_axes in 1..8 {
        let is_inner = |axis: usize| inner_axes >> axis & 1 == 1;
        let sizes = [0, 1, 2].map(|axis| {
            if is_inner(axis) {
                launch.workgroups[axis] - 1
            } else {
                1
            }
        });
        let workgroup = |member: u64| {
            let places = [
                member % sizes[0],
                member / sizes[0] % sizes[1],
                member / (sizes[0] * sizes[1]),
            ];
            let id = |axis: usize| places[axis] + u64::from(is_inner(axis));
            id(0) + x * (id(1) + y * id(2))
        };
        let mut members: u64 = sizes.iter().product();
        if members > 0 && workgroup(members - 1) == last {
            members -= 1;
        }
        let samples = (count * members).div_ceil(last.max(2) - 1);
        let sampled = stratified(0..members, samples);
        chosen.extend(sampled.map(|(member, weight)| (workgroup(member), weight)));
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::Resources;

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
            let total: f64 = workgroups(&launch, 12).iter().map(|sample| sample.1).sum();
            assert_eq!(total, launch.workgroup_count() as f64, "{grid:?}");
        }
    }
}
