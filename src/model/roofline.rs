//! The datasheet roofline that predictions are compared with: the longer of the traffic at peak
//! memory bandwidth and the arithmetic at its peak rate.

use super::issue::{issue_cycles, matrix_rate};
use crate::device::Device;
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Class, Demand, MatrixInput, Origin};

pub(crate) fn roofline(demand: &Demand, device: &Device) -> Nanoseconds {
    let bytes = match &demand.origin {
        Origin::Profile { dram, .. } => dram.map_or(Bytes(0.0), |dram| dram.read + dram.written),
        Origin::Streams { locality, .. } => locality.useful,
    };
    let arithmetic = demand.instructions.as_ref().map_or(Cycles(0.0), |issued| {
        let classes = Class::ALL.into_iter().filter(|class| class.is_vector());
        let vector: Cycles = classes
            .map(|class| issue_cycles(class, device) * issued.of(class))
            .sum();
        let matrix = MatrixInput::ALL.into_iter().filter_map(|input| {
            Some(issued.matrix_operations[input as usize] / matrix_rate(input, device).ok()?)
        });
        vector.max(Cycles(matrix.sum()))
    });
    let simds = f64::from(device.chip.cus * device.cu.simds);
    (bytes / device.dram.bandwidth).max((arithmetic / simds).at(device.chip.clock))
}
