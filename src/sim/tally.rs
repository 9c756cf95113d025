//! What the events add up to.

use crate::prediction::Stall;
use crate::units::{Bytes, Cycles};
use crate::work::{DramTraffic, Instructions, L1Traffic, L2Traffic};

#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    /// Operations read from the streams, and the 64-byte blocks that they touch.
    pub events: f64,
    pub instructions: Instructions,
    /// Active lanes, summed over vector instructions.
    pub lanes: f64,
    pub l1: L1Traffic,
    pub l2: L2Traffic,
    pub dram: DramTraffic,
    /// The part of `dram.written` that leaves after the last wave.
    pub flushed: Bytes,
    pub useful: Bytes,
    /// Waves' lifetimes, indexed by [`Stall`].
    pub wave: [Cycles; Stall::ALL.len()],
    /// Clocks from L1 read requests to their data, summed.
    pub read_latency: Cycles,
    /// Time with a workgroup resident, summed over compute units; likewise the time in use below.
    pub cu_busy: Cycles,
    pub vector_busy: Cycles,
    pub matrix_busy: Cycles,
    pub l1_busy: Cycles,
    pub l2_busy: Cycles,
    pub dram_busy: Cycles,
}

impl Tally {
    pub fn add(&mut self, other: &Self, weight: f64) {
        self.events += other.events * weight;
        self.instructions.add(&other.instructions, weight);
        self.lanes += other.lanes * weight;
        self.l1 += other.l1 * weight;
        self.l2 += other.l2 * weight;
        self.dram += other.dram * weight;
        self.flushed += other.flushed * weight;
        self.useful += other.useful * weight;
        let clocks = [
            (&mut self.read_latency, other.read_latency),
            (&mut self.cu_busy, other.cu_busy),
            (&mut self.vector_busy, other.vector_busy),
            (&mut self.matrix_busy, other.matrix_busy),
            (&mut self.l1_busy, other.l1_busy),
            (&mut self.l2_busy, other.l2_busy),
            (&mut self.dram_busy, other.dram_busy),
        ];
        for (total, more) in self.wave.iter_mut().zip(other.wave).chain(clocks) {
            *total += more * weight;
        }
    }

    pub fn drop_writes(&mut self) {
        (self.l1.write_requests, self.l1.atomic_requests) = (0.0, 0.0);
        (self.l2.writes, self.l2.atomics) = (0.0, 0.0);
        self.dram.written = Bytes(0.0);
    }

    /// Raises to 0 what can come out below it by chance in the difference of two runs.
    pub fn drop_losses(&mut self) {
        self.flushed = Bytes(0.0);
        let Self { l1, l2, dram, .. } = self;
        let counts = [
            &mut l1.read_requests,
            &mut l2.reads,
            &mut l2.misses,
            &mut dram.read.0,
            &mut dram.written.0,
            &mut self.read_latency.0,
            &mut self.cu_busy.0,
            &mut self.l2_busy.0,
            &mut self.dram_busy.0,
        ];
        for count in (self.wave.iter_mut().map(|clocks| &mut clocks.0)).chain(counts) {
            *count = count.max(0.0);
        }
    }
}
