//! The range of addresses that some requests reach in each buffer.

use crate::units::Bytes;
use crate::work::BUFFER_BITS;
use std::collections::BTreeMap;

/// The lowest and highest address in each buffer.
#[derive(Default)]
pub(super) struct Extents(BTreeMap<u64, [u64; 2]>);

impl Extents {
    pub fn add(&mut self, [low, high]: [u64; 2]) {
        let extent = self.0.entry(low >> BUFFER_BITS).or_insert([low, high]);
        *extent = [extent[0].min(low), extent[1].max(high)];
    }

    /// The sum of the buffers' ranges, each up to the end of its last `line`.
    pub fn total(&self, line: Bytes) -> Bytes {
        let ranges = self.0.values();
        ranges
            .map(|[low, high]| Bytes((high - low) as f64) + line)
            .sum()
    }
}
