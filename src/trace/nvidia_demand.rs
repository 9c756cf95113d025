//! The work in a compute capability 1.x profiler's counters.
//!
//! That profiler watches one multiprocessor for instructions and one cluster of three for memory
//! transactions, so its counts are scaled to the whole launch. `gst_64b` is not read: in the one
//! log recorded it follows the time, not the stores.

use super::WorkCounter::*;
use super::WorkCounters;
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{Class, DramTraffic, Instructions, L1Traffic, L2Traffic, Launch};
use std::sync::Arc;

type Work = (
    Option<Arc<Instructions>>,
    Option<L1Traffic>,
    Option<L2Traffic>,
    Option<DramTraffic>,
);

pub(super) fn work(counters: &WorkCounters, launch: &Launch, device: &Device) -> Work {
    let or_zero = |counter| counters.get(counter).unwrap_or(0.0);
    let workgroups = launch.workgroup_count() as f64;
    let cus = f64::from(device.chip.cus).min(workgroups);
    let instructions = counters.get(SmInstructions).map(|total| {
        let (loads, stores, branches) = (or_zero(SmLoads), or_zero(SmStores), or_zero(SmBranches));
        let replays = or_zero(SmReplays) * cus;
        let mut issued = Instructions {
            loads: loads * cus,
            stores: stores * cus,
            lds_turns: replays,
            lds_conflicts: replays,
            active_share: 1.0,
            ..Instructions::default()
        };
        issued.by_class[Class::Branch as usize] = branches * cus;
        issued.by_class[Class::Move as usize] = (total - loads - stores - branches).max(0.0) * cus;
        Arc::new(issued)
    });
    let watched = counters.get(TpcWorkgroups).filter(|&watched| watched > 0.0);
    let clusters = watched.map_or(
        f64::from(device.chip.shader_engines).min(workgroups),
        |watched| workgroups / watched,
    );
    let bytes = |global: &[_], local| -> Bytes {
        let each = global.iter().copied().chain([(local, 64.0)]);
        each.map(|(counter, size)| Bytes(or_zero(counter) * size))
            .sum::<Bytes>()
            * clusters
    };
    let loads = [(TpcLoads32, 32.0), (TpcLoads64, 64.0), (TpcLoads128, 128.0)];
    let stores = [(TpcStores32, 32.0), (TpcStores128, 128.0)];
    let is_recorded = |&(counter, _): &_| counters.get(counter).is_some();
    let recorded = loads.iter().chain(&stores).any(is_recorded);
    let dram = recorded.then(|| DramTraffic {
        read: bytes(&loads, TpcLocalLoads),
        written: bytes(&stores, TpcLocalStores),
    });
    (instructions, None, None, dram)
}
