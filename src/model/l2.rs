//! The L2: what misses, and how long its busiest channel is held.
//!
//! Physical pages scatter lines over the sets, so the number of other lines that enter a line's
//! set between two touches is Poisson, with mean `ways × distance / size`. The line is gone if
//! that number reaches `ways`. Workgroups that are resident together and read the same lines fall
//! into step, because the leader waits for memory and the others do not; they are only
//! `l2.drift` as far apart as evenly staggered ones.
//!
//! The L2 keeps its contents from one launch to the next, and is write-back. A store fetches
//! nothing.

use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{DramTraffic, L1Traffic, L2Traffic, LaunchKind, Lines, Locality};

/// The chance that a line has been evicted once `distance` of other data has passed.
fn miss_chance(distance: Bytes, device: &Device) -> f64 {
    if device.l2.size.0 == 0.0 {
        return 1.0;
    }
    let mean = f64::from(device.l2.ways) * (distance / device.l2.size);
    let terms = (1..=device.l2.ways).scan((-mean).exp(), |term, others| {
        let chance = *term;
        *term *= mean / f64::from(others);
        Some(chance)
    });
    (1.0 - terms.sum::<f64>()).max(0.0)
}

/// What an analysed launch asks of memory.
pub(super) struct Misses {
    pub l2: L2Traffic,
    pub dram: DramTraffic,
    /// The part of `dram.written` that is still in the L2 when the counters stop.
    pub written_late: Bytes,
}

pub(super) fn misses(locality: &Locality, device: &Device, kind: LaunchKind) -> Misses {
    let mut missed = Lines::default();
    let forgotten = match kind {
        LaunchKind::Cold => 1.0,
        LaunchKind::Warm | LaunchKind::Queued => miss_chance(locality.footprint, device),
    };
    missed.add(locality.first, forgotten);
    for reuse in &locality.reuses {
        let staggered = miss_chance(reuse.distance, device);
        let in_step = match reuse.concurrent {
            0.0 => 0.0,
            _ => miss_chance(reuse.distance * device.l2.drift, device),
        };
        missed.add(
            reuse.lines,
            staggered + reuse.concurrent * (in_step - staggered),
        );
    }
    let line = Bytes(f64::from(device.l2.line).max(super::coalesce::BLOCK_BYTES as f64));
    let written_share = (locality.first.dirtied / locality.footprint.max(line)).min(1.0);
    let kept = device.l2.size * device.l2.dirty_share * written_share;
    Misses {
        l2: L2Traffic {
            misses: missed.touched,
            ..locality.requests
        },
        dram: DramTraffic {
            read: line * missed.fetched,
            written: missed.dirtied,
        },
        written_late: match kind {
            LaunchKind::Warm => kept.min(locality.first.dirtied * forgotten),
            LaunchKind::Cold | LaunchKind::Queued => Bytes(0.0),
        },
    }
}

/// Clocks for which each channel is held, if the requests spread evenly.
pub(super) fn busy(l1: Option<&L1Traffic>, l2: &L2Traffic, device: &Device) -> Cycles {
    let read_bytes = l1.map_or(0.0, |l1| l1.read_requests * f64::from(device.l1.line));
    let reads = Cycles(l2.reads.max(read_bytes / device.l2.bandwidth) / device.l2.efficiency);
    let others = device.l2.write_busy * l2.writes + device.l2.atomic_busy * l2.atomics;
    (reads + others) / f64::from(device.l2.channels)
}
