//! The machine's counters: what depends on the order of events, and not on the program alone.

use crate::units::{Bytes, Cycles};
use crate::work::{DramTraffic, WaveTime};
use derive_more::{Add, AddAssign, Mul};

/// The sides of [`Tally::caches`].
pub(super) const LOADS: usize = 0;
pub(super) const STORES: usize = 1;

/// What the loads, or the stores and atomics, do in the L1s and the L2.
#[derive(Debug, Clone, Copy, Default, Add, AddAssign, Mul)]
pub(super) struct CacheTally {
    /// The 64-byte blocks that they touch.
    pub blocks: f64,
    /// Read requests of the L1s, and the clocks until their data came, summed.
    pub l1_reads: f64,
    pub read_latency: Cycles,
    pub l2_reads: f64,
    pub l2_misses: f64,
    pub fetched: Bytes,
    /// The clocks until those came, summed over bytes.
    pub fetch_latency: Cycles,
    /// What turns dirty, and so is written back sooner or later.
    pub dirtied: Bytes,
    /// Time in use, summed over the instances.
    pub l1_busy: Cycles,
    pub l2_busy: Cycles,
    /// Time for which the address units wait for room in their L1s.
    pub l1_full: Cycles,
}

/// What happens beyond the L2.
#[derive(Debug, Clone, Copy, Default, Add, AddAssign, Mul)]
pub(super) struct MemoryTally {
    /// What leaves the L2s, and the part of it that no last-level cache catches.
    pub fabric: DramTraffic,
    pub dram: DramTraffic,
    /// Row activations, and those of them in whichever bank was the busiest at the time.
    pub activations: f64,
    pub in_busiest_bank: f64,
    /// What the bus could have moved while it read sectors that are written in part.
    pub merging: Bytes,
    /// Time in use, summed over the XCDs' links, and over memory's channels.
    pub link_busy: Cycles,
    pub dram_busy: Cycles,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub caches: [CacheTally; 2],
    pub memory: MemoryTally,
    pub wave: WaveTime,
}

impl Tally {
    pub fn add(&mut self, other: &Self, times: f64) {
        for (own, &more) in self.caches.iter_mut().zip(&other.caches) {
            *own += more * times;
        }
        self.memory += other.memory * times;
        self.wave = self.wave + other.wave * times;
    }

    /// What has been counted since an earlier tally.
    pub fn since(mut self, earlier: &Self) -> Self {
        self.add(earlier, -1.0);
        self
    }

    pub fn both(&self) -> CacheTally {
        self.caches[LOADS] + self.caches[STORES]
    }
}
