//! The datasheet roofline that predictions are compared with: the longest of the traffic at each
//! level's peak bandwidth and the arithmetic at its peak rate.
//!
//! It is given the same traffic as the model, recorded or predicted, and every vector instruction
//! counts, so it is a stronger rival than a roofline of useful bytes and floating-point operations.

use super::resolved::ResolvedDemand;
use crate::device::Device;
use crate::hardware::issue::{matrix_cycles, vector_cycles};
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Demand, LaunchKind, Origin};
use std::convert::Infallible;

pub(crate) fn roofline(demand: &Demand, device: &Device) -> Nanoseconds {
    let Ok(time) = demand.in_all(|launch| Ok::<_, Infallible>(of_launch(launch, device)));
    time
}

fn of_launch(demand: &Demand, device: &Device) -> Nanoseconds {
    let work = ResolvedDemand::of(demand, device, LaunchKind::Warm);
    let mut memory = work.memory.dram.total() / device.dram.bandwidth;
    if device.has_llc() && device.llc.bandwidth.0 > 0.0 {
        memory = memory.max(work.memory.fabric.total() / device.llc.bandwidth);
    }
    let from_l2 = Bytes(work.l1.read_requests * f64::from(device.l1.line));
    let from_l1 = match &demand.origin {
        Origin::Streams { locality, .. } => Cycles(locality.useful.0 / device.l1.bandwidth),
        Origin::Profile { .. } => Cycles(0.0),
    };
    let matrix = matrix_cycles(&work.issued, device, |_| true).unwrap_or_default();
    let arithmetic =
        vector_cycles(&work.issued, 1.0, device).max(matrix) / f64::from(device.cu.simds);
    let cus = (demand.launch.workgroup_count()).min(device.chip.cus.into());
    let per_cu = arithmetic.max(from_l1) / cus as f64;
    (memory.max(from_l2 / device.l2_bandwidth())).max(per_cu.at(device.chip.clock))
}
