//! How far a kernel lies from those that a calibration recorded, by its mix of instructions.

use crate::work::Activity;
use serde::Deserialize;

const TRAITS: usize = 6;
/// A launch's size counts by this root, since a kernel behaves alike over a wide range of sizes.
const SIZE_ROOT: f64 = 4.0;

/// What kind of kernel a launch is, whatever its name. Each trait is in doublings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mix([f64; TRAITS]);

/// The least and the most of each trait, over the launches of one family.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct MixRange([[f64; 2]; TRAITS]);

impl Mix {
    /// A wave's global accesses; then, for each of those, its vector instructions, its requests to
    /// the L2, its LDS and matrix instructions, and (from 0 to 2) whether it writes; last, the
    /// launch's size.
    pub fn of(launch: &Activity) -> Option<Self> {
        let (issued, l1) = (launch.instructions.as_ref()?, launch.l1?);
        let accesses = issued.memory().max(launch.waves).max(1.0);
        let counts = [
            issued.memory() / launch.waves.max(1.0),
            issued.vector() / accesses,
            (l1.read_requests + l1.write_requests + l1.atomic_requests) / accesses,
            (issued.lds + issued.matrix) / accesses,
            3.0 * (issued.stores + issued.atomics) / accesses,
            accesses.powf(SIZE_ROOT.recip()),
        ];
        Some(Self(counts.map(|count| (1.0 + count).log2())))
    }

    /// From 0 within one of the ranges, to 1 where some trait is a doubling or more from each.
    pub fn distance<'a>(self, ranges: impl IntoIterator<Item = &'a MixRange>) -> f64 {
        let outside = |range: &MixRange| {
            let traits = self.0.into_iter().zip(range.0);
            let gaps = traits.map(|(own, [least, most])| (least - own).max(own - most));
            gaps.fold(0.0, f64::max)
        };
        ranges.into_iter().map(outside).fold(1.0, f64::min)
    }
}

impl MixRange {
    /// The range that holds some launches, widened to whole tenths.
    pub fn of(launches: impl Iterator<Item = Mix>) -> Option<Self> {
        let tenths = |own: f64| [(own * 10.0).floor() / 10.0, (own * 10.0).ceil() / 10.0];
        let ranges = launches.map(|mix| mix.0.map(tenths));
        let join = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let all = ranges.reduce(|a, b| std::array::from_fn(|at| join(a[at], b[at])));
        all.map(Self)
    }

    pub fn ends(self) -> [[f64; 2]; TRAITS] {
        self.0
    }
}
