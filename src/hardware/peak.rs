//! The time that some work takes at a card's peak rates, which no answer may beat.

use super::issue::{matrix_cycles, vector_cycles};
use crate::device::Device;
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::Instructions;

/// Of some instructions, and the bytes that reach memory.
pub(crate) fn least_time(
    issued: Option<&Instructions>,
    moved: Bytes,
    device: &Device,
) -> Nanoseconds {
    let arithmetic = issued.map_or(Cycles(0.0), |issued| {
        let matrix = matrix_cycles(issued, device, |_| true).unwrap_or_default();
        vector_cycles(issued, 1.0, device).max(matrix)
            / f64::from(device.chip.cus * device.cu.simds)
    });
    (moved / device.dram.bandwidth).max(arithmetic.at(device.chip.clock))
}
