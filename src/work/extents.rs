//! The range of addresses that some requests reach in each buffer.

use super::{BUFFER_BITS, FIRST_LOADED_BUFFER, LOADED_BYTES};
use crate::units::Bytes;
use std::collections::BTreeMap;

/// The lowest and highest address in each buffer.
#[derive(Default)]
pub(crate) struct Extents(BTreeMap<u64, [u64; 2]>);

impl Extents {
    pub fn add(&mut self, [low, high]: [u64; 2]) {
        // An access's lanes may lie in several buffers, and the room between those is nobody's.
        if low >> BUFFER_BITS != high >> BUFFER_BITS {
            return [low, high].into_iter().for_each(|end| self.add([end; 2]));
        }
        let extent = self.0.entry(low >> BUFFER_BITS).or_insert([low, high]);
        *extent = [extent[0].min(low), extent[1].max(high)];
    }

    /// A buffer's range, up to the end of its last `line`.
    pub fn of(&self, buffer: u64, line: Bytes) -> Bytes {
        let range = self.0.get(&buffer).map_or(0, |[low, high]| high - low);
        Bytes(range as f64) + line
    }

    pub fn total(&self, line: Bytes) -> Bytes {
        // The room between the allocations that loaded pointers lead to is not theirs.
        let most = |buffer| {
            if buffer < FIRST_LOADED_BUFFER.into() {
                f64::INFINITY
            } else {
                LOADED_BYTES as f64
            }
        };
        (self.0.keys())
            .map(|&buffer| self.of(buffer, line).min(Bytes(most(buffer))))
            .sum()
    }
}
