//! Address translation: one cache of large pages for the whole device.
//!
//! Blind spots: a miss delays only the request that meets it, and page walks do not queue.

use super::ways::Ways;
use crate::device::{Device, Replacement};
use crate::units::Cycles;

/// Pages in the cache; together they cover `tlb.reach_mib`.
const ENTRIES: usize = 32;

pub(super) struct Tlb {
    pages: Ways,
    pages_per_byte: f64,
    miss: Cycles,
    latest: u64,
}

impl Tlb {
    pub fn new(device: &Device) -> Self {
        let reach = device.tlb.reach.0;
        Self {
            pages: Ways::new(ENTRIES, Replacement::Lru),
            pages_per_byte: if reach > 0.0 {
                ENTRIES as f64 / reach
            } else {
                0.0
            },
            miss: device.tlb.miss,
            latest: 0,
        }
    }

    /// What translating an address adds to its request.
    #[inline]
    pub fn delay(&mut self, address: u64) -> Cycles {
        let page = (address as i64 as f64 * self.pages_per_byte) as i64 as u64;
        if std::mem::replace(&mut self.latest, page) == page || self.pages.touch(page) {
            Cycles(0.0)
        } else {
            self.miss
        }
    }
}
