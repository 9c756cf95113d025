//! The address unit and L1: how long they are held.
//!
//! They take an instruction's lanes at the rate that `coalesce` gives, and at the same time fill
//! the lines that miss and send on the writes. The slower of the two sets the pace.

use crate::device::Device;
use crate::units::{Cycles, Megahertz};
use crate::work::L1Traffic;

/// Clocks summed over all compute units.
pub(super) fn busy(l1: &L1Traffic, device: &Device) -> Cycles {
    (l1.cycles).max(device.l1.fill * l1.read_requests + device.l1.write_busy * l1.full_writes())
}

/// The share of the ways within its reach that a miss holds, if the sets are so unevenly loaded.
/// Misses that spread evenly are held up by the rate of fills first, and count for nothing.
pub(super) fn crowding(set_imbalance: f64, device: &Device) -> f64 {
    let (sets, lines) = (
        f64::from(device.l1.tag_banks),
        device.l1.size.0 / f64::from(device.l1.line),
    );
    match set_imbalance > 1.0 && lines > 0.0 {
        true => (set_imbalance - 1.0) / (sets - 1.0) * sets / lines,
        false => 0.0,
    }
}

/// The share of a profile's loads whose neighbouring lanes reach different rows of a matrix, as the
/// lookups beyond those of coalesced accesses show.
pub(super) fn across_rows(l1: &L1Traffic, device: &Device) -> f64 {
    let lookups = l1.lookups * f64::from(device.l1.tag_banks);
    ((lookups - l1.lane_reads - l1.lane_writes) / l1.lane_reads.max(1.0)).clamp(0.0, 1.0)
}

/// Clocks for which so many misses of such loads hold the L1s. A pitch is nearly always a multiple of
/// 256 bytes, which puts the rows' lines in one set, and each holds a way until it is back. The
/// recorded `TA_TA_BUSY` of tiled products agrees with that.
pub(super) fn in_one_set(misses: f64, to_memory: f64, clock: Megahertz, device: &Device) -> Cycles {
    let ways = device.l1.size.0 / f64::from(device.l1.line * device.l1.tag_banks);
    let memory = device.dram.latency.at(clock) * to_memory;
    match ways > 0.0 {
        true => (device.l1.latency + device.l2.latency + memory) * (misses / ways),
        false => Cycles(0.0),
    }
}
