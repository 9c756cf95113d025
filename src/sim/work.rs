//! What some waves execute. It follows from the program alone, whatever the order of events.

use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{Instructions, L1Traffic};

/// The units in [`Work::loads`].
pub(super) const UNITS: usize = 5;

#[derive(Debug, Clone, Default)]
pub(super) struct Work {
    /// Operations of the wave streams, and the 64-byte blocks that their loads and their stores touch.
    pub operations: f64,
    pub blocks: [f64; 2],
    pub instructions: Instructions,
    /// Active lanes, summed over vector instructions.
    pub lanes: f64,
    /// All but the read requests, which depend on what the L1s hold.
    pub l1: L1Traffic,
    pub useful: Bytes,
    /// Time in use, summed over SIMDs.
    pub vector_busy: Cycles,
    pub matrix_busy: Cycles,
}

impl Work {
    pub fn add(&mut self, other: &Self, times: f64) {
        self.operations += other.operations * times;
        self.blocks = [0, 1].map(|side| self.blocks[side] + other.blocks[side] * times);
        self.instructions.add(&other.instructions, times);
        self.lanes += other.lanes * times;
        self.l1 += other.l1 * times;
        self.useful += other.useful * times;
        self.vector_busy += other.vector_busy * times;
        self.matrix_busy += other.matrix_busy * times;
    }

    pub fn events(&self) -> f64 {
        self.operations + self.blocks[0] + self.blocks[1]
    }

    /// Roughly for how many clocks it holds the whole device's issue logic, arithmetic units, LDS,
    /// L1, and what lies beyond, which a block holds for `block`. Only ratios of these are used.
    #[inline]
    pub fn loads(&self, device: &Device, block: Cycles) -> [f64; UNITS] {
        let arithmetic = self.vector_busy.max(self.matrix_busy) / f64::from(device.cu.simds);
        let lds = device.lds.bank_busy * self.instructions.lds_turns;
        let per_cu = f64::from(device.chip.cus).recip();
        [
            self.operations * per_cu,
            arithmetic.0 * per_cu,
            lds.0 * per_cu,
            self.l1.cycles.0 * per_cu,
            (self.blocks[0] + self.blocks[1]) * block.0,
        ]
    }
}
