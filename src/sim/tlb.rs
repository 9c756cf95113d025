//! Address translation: one cache of large pages for the whole device.
//!
//! Blind spots: the compute units share one cache, so each misses as often as all have of late.

use super::ways::Ways;
use crate::device::{Device, Replacement};
use crate::hardware::translation::pages_of;
use crate::units::Cycles;

/// Pages in the cache; together they cover `tlb.reach_mib`.
const ENTRIES: usize = 32;
/// The translations over which the share of misses is taken, and the share below which none queues.
const RECENT: f64 = 256.0;
const NEGLIGIBLE_MISSES: f64 = 0.05;

pub(super) struct Tlb {
    pages: Ways,
    pages_per_byte: f64,
    miss: Cycles,
    miss_interval: Cycles,
    latest: u64,
    /// The share of the recent translations that missed.
    missing: f64,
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
            miss_interval: device.tlb.miss_interval,
            latest: 0,
            missing: 0.0,
        }
    }

    /// What translating an address adds to its request.
    #[inline]
    pub fn delay(&mut self, address: u64) -> Cycles {
        let page = (address as i64 as f64 * self.pages_per_byte) as i64 as u64;
        if std::mem::replace(&mut self.latest, page) == page {
            return Cycles(0.0);
        }
        let missed = f64::from(!self.pages.touch(page));
        self.missing += (missed - self.missing) / RECENT;
        self.miss * missed
    }

    /// For how long the misses of an instruction with these addresses hold its compute unit.
    #[inline]
    pub fn busy(&self, addresses: impl Iterator<Item = u64>) -> Cycles {
        match self.missing > NEGLIGIBLE_MISSES {
            true => self.miss_interval * (self.missing * pages_of(addresses) as f64),
            false => Cycles(0.0),
        }
    }
}
