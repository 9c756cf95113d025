//! The range of addresses that some requests reach in each buffer.

use super::walk::Log;
use crate::hardware::coalesce::Block;
use crate::units::Bytes;
use crate::work::BUFFER_BITS;
use std::collections::BTreeMap;

/// The lowest and highest address in each buffer.
#[derive(Default)]
pub(super) struct Extents(BTreeMap<u64, (u64, u64)>);

impl Extents {
    /// Takes in the blocks of one request.
    pub fn add(&mut self, blocks: &[Block]) {
        if let (Some(low), Some(high)) = (blocks.first(), blocks.last()) {
            let buffer = self.0.entry(low.address >> BUFFER_BITS);
            let extent = buffer.or_insert((u64::MAX, 0));
            *extent = (extent.0.min(low.address), extent.1.max(high.address));
        }
    }

    pub fn add_log(&mut self, log: &Log) {
        log.requests().for_each(|(_, blocks)| self.add(blocks));
    }

    pub fn range(&self, buffer: u64) -> Bytes {
        Bytes((self.0.get(&buffer)).map_or(0, |(low, high)| high - low) as f64)
    }

    /// Each buffer, with the distance from its lowest address to its highest.
    pub fn ranges(&self) -> impl Iterator<Item = (u64, Bytes)> {
        self.0.keys().map(|&buffer| (buffer, self.range(buffer)))
    }
}
