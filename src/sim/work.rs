//! What some waves execute. It follows from the program alone, whatever the order of events.

use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{Instructions, L1Traffic};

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

    /// A rough measure of the time that it takes the whole device, as if no units overlapped. Only
    /// its ratios are used.
    #[inline]
    pub fn size(&self, device: &Device) -> Cycles {
        let arithmetic = (self.vector_busy + self.matrix_busy) / f64::from(device.cu.simds);
        let lds = device.lds.bank_busy * self.instructions.lds_turns;
        let in_cus = Cycles(self.operations) + arithmetic + lds + self.l1.cycles;
        let in_l2 = Cycles(self.blocks[0] + self.blocks[1]);
        in_cus / f64::from(device.chip.cus) + in_l2 / f64::from(device.l2.channels)
    }
}
