//! The datasheet roofline that predictions are compared with: the longer of the traffic at peak
//! memory bandwidth and the arithmetic at its peak rate.

use super::issue::{matrix_cycles, vector_cycles};
use crate::device::Device;
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Demand, Origin};

pub(crate) fn roofline(demand: &Demand, device: &Device) -> Nanoseconds {
    let bytes = match &demand.origin {
        Origin::Profile { dram, .. } => dram.map_or(Bytes(0.0), |dram| dram.read + dram.written),
        Origin::Streams { locality, .. } => locality.useful,
    };
    let arithmetic = demand.instructions.as_ref().map_or(Cycles(0.0), |issued| {
        let matrix = matrix_cycles(issued, device, |_| true);
        vector_cycles(issued, device).max(matrix.unwrap_or_default())
    });
    let simds = f64::from(device.chip.cus * device.cu.simds);
    (bytes / device.dram.bandwidth).max((arithmetic / simds).at(device.chip.clock))
}
