//! Recognises addresses that are drawn at random from a window, as a hash or a table of indexes
//! gives them.
//!
//! Such a line's earlier users cannot be solved for, and a sample would miss nearly all of them. So
//! their reuse follows from the law of chance, for which the window's size is enough.
//!
//! Blind spot: a window is taken to be drawn from evenly.

use crate::units::Bytes;
use crate::work::{Access, Scatter};
use rustc_hash::FxHashMap;

/// Fewer lanes than this cannot show that they follow no pattern.
const LEAST_LANES: usize = 16;
/// A window of fewer places for each work-item is shared with few enough workgroups to follow them.
const LEAST_PLACES: f64 = 3.0;

/// The law that an access's addresses suggest, if it states none and they follow no pattern.
pub(super) fn of(access: &Access) -> Option<Scatter> {
    let lanes = access.lanes.count_ones() as usize;
    let steps = || (access.active().zip(access.active().skip(1))).map(|(a, b)| b.wrapping_sub(a));
    let descents = steps().filter(|&step| (step as i64) < 0).count();
    let wanders = (lanes / 4..=lanes * 3 / 4).contains(&descents);
    if access.scatter.is_some() || lanes < LEAST_LANES || !wanders {
        return None;
    }
    // Tiles, swizzles and wraps go back and forth too, but by a few steps that recur.
    let mut steps: Vec<u64> = steps().collect();
    steps.sort_unstable();
    steps.dedup();
    if steps.len() < lanes / 2 {
        return None;
    }
    let mut addresses: Vec<u64> = access.active().collect();
    addresses.sort_unstable();
    let gaps = || addresses.windows(2).map(|pair| pair[1] - pair[0]);
    let spacing = gaps().fold(0, common_divisor).max(1);
    // The widest gap is left out, since a window may wrap around the end of its array.
    let covered = (gaps().sum::<u64>() - gaps().max()?) as f64;
    let widest: f64 = (1..lanes).map(|rank| (rank as f64).recip()).sum();
    let window = covered * (lanes + 1) as f64 / (lanes as f64 - 1.0 - widest);
    Some(Scatter {
        slots: (window / spacing as f64).ceil() as u64,
        spacing: Bytes(spacing as f64),
        cyclic: false,
    })
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// The instructions of a pilot that draw from windows too large to follow, each with its law.
/// `suggested` is what [`of`] gave for them, and `executions` counts an instruction's accesses.
pub(super) fn laws(
    suggested: &[(u32, Scatter)],
    executions: impl Fn(u32) -> usize,
    work_items: u32,
) -> impl Iterator<Item = (u32, Scatter)> {
    let mut by_site = FxHashMap::<u32, Vec<Scatter>>::default();
    for &(site, law) in suggested {
        by_site.entry(site).or_default().push(law);
    }
    by_site.into_iter().filter_map(move |(site, seen)| {
        let spacing = (seen.iter().map(|law| law.spacing)).reduce(Bytes::min)?;
        let sizes = seen.iter().map(|law| law.spacing * law.slots as f64);
        let slots = sizes.sum::<Bytes>() / spacing / seen.len() as f64;
        let law = Scatter {
            slots: slots as u64,
            spacing,
            cyclic: false,
        };
        let is_usual = 2 * seen.len() > executions(site);
        (is_usual && slots >= LEAST_PLACES * f64::from(work_items)).then_some((site, law))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::draw;
    use crate::work::LaneAddresses;

    fn law(address: impl Fn(u64) -> u64) -> Option<Scatter> {
        of(&Access {
            lanes: u64::MAX,
            addresses: LaneAddresses::from_fn(|lane| address(lane as u64)),
            ..Access::IDLE
        })
    }

    #[test]
    fn a_window_is_measured_even_where_it_wraps() {
        for start in [0, (1 << 30) - 30_000] {
            let law = law(|lane| (start + draw(lane * lane + 77, 100_000)) % (1 << 30) * 24);
            let law = law.unwrap();
            assert_eq!(law.spacing, Bytes(24.0));
            assert!((85_000..115_000).contains(&law.slots), "{law:?}");
        }
    }

    #[test]
    fn patterns_are_not_taken_for_chance() {
        assert_eq!(law(|lane| lane * lane * 8), None);
        assert_eq!(law(|lane| lane % 2 * 4096 + lane / 2 * 8), None);
        assert_eq!(law(|lane| lane * 40_503 % 65_536), None);
        assert_eq!(law(|lane| lane.reverse_bits() >> 50), None);
    }
}
