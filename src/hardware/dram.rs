//! Device memory: how long it takes to move a launch's traffic.
//!
//! ```text
//! bus  = (read / read_efficiency + written / write_efficiency)
//!        × (1 + turnaround × 4w(1 − w))       w: the share of writes
//!        + merges × merge_cost
//! rows = the greater of activations × row_cost, and those of the busiest bank × bank_cost
//! time = √(bus² + rows²) / bandwidth
//!        × (1 + crowding × how far the bytes in flight and the footprint are past their knees)
//! ```
//!
//! Memory is dealt to the channels in interleave blocks, several of which make a row. A lone block takes
//! a row activation. A stream finds its row open for all of its blocks but the first, unless other
//! streams come between them: then each gets its share of a row. Rows open while the bus serves other
//! banks, so the two times overlap, though not perfectly.
//!
//! A sector that is written in part is read first, for its error-correcting code, and the bus turns
//! around once for all those of a block. Memory that has stood idle, with its translations dropped,
//! loses up to `dram.ramp_ns` in getting up to speed.
//!
//! Blind spots: the mapping of addresses to banks is not public, and the one that [`bank_of`] gives
//! rests on one pitch of one card. The cause of crowding is not known.

use super::llc;
use crate::device::{Device, Structure};
use crate::statistics::modulo;
use crate::units::{Bytes, Nanoseconds};
use crate::work::{DramCosts, DramTraffic, LaunchKind, Lines, Locality};

/// The most workgroups on a compute unit in the recordings that show crowding.
const CROWDING_PER_CU: f64 = 2.0;

/// How many groups of addresses there are that each meet in one bank of every channel.
#[inline]
pub(crate) fn banks(device: &Structure) -> usize {
    (device.dram.bank_span.0 as i64 as usize >> device.l2.interleave.ilog2()).max(1)
}

/// The group of an address, below [`banks`].
#[inline]
pub(crate) fn bank_of(address: u64, device: &Structure) -> usize {
    modulo(
        address >> device.l2.interleave.ilog2(),
        banks(device) as u64,
    ) as usize
}

/// How a launch's traffic is laid out in memory.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pattern {
    pub footprint: Bytes,
    /// For each byte moved: the row activations, and those of the busiest bank.
    pub rows: f64,
    pub same_bank: f64,
    /// For each byte written: the blocks that must be read first, and the bytes that they read.
    pub merges: f64,
    pub partial_writes: f64,
    pub imbalance: f64,
}

/// What a launch will ask of memory, as far as that is known before it is timed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ExpectedTraffic {
    pub pattern: Pattern,
    /// What leaves the L2, and the part of it that no last-level cache catches.
    pub fabric: DramTraffic,
    pub dram: DramTraffic,
    /// The XCDs that it uses, and what they fetch only because they do not share one L2.
    pub xcds: f64,
    pub replicated: Bytes,
}

impl ExpectedTraffic {
    pub fn costs(&self, device: &Device) -> DramCosts {
        self.pattern.costs(self.dram, device)
    }

    /// The share of the traffic that a last-level cache catches, if there is one.
    pub fn cached(&self, device: &Device) -> Option<f64> {
        let past = self.dram.total() / self.fabric.total().max(Bytes(1.0));
        device.has_llc().then(|| (1.0 - past).max(0.0))
    }

    /// The share of the reads that it does not catch.
    pub fn reads_past_cache(&self) -> f64 {
        ((self.dram.read + Bytes(1.0)) / (self.fabric.read + Bytes(1.0))).min(1.0)
    }

    /// The times for which the last-level cache and memory are held, with so many bytes in flight.
    /// Without such a cache, the XCDs' links lead straight to memory and count as part of it.
    pub fn busy(&self, in_flight: Bytes, device: &Device) -> [Nanoseconds; 2] {
        let cache = llc::busy(self.fabric, self.pattern.imbalance, self.xcds, device);
        let memory = self.pattern.busy(self.dram, in_flight, device);
        match device.has_llc() {
            true => [cache, memory],
            false => [Nanoseconds(0.0), memory.max(cache)],
        }
    }
}

impl Pattern {
    /// That of the lines which miss every cache.
    pub fn of(locality: &Locality, missed: Lines, device: &Device) -> Self {
        let activations = missed.activations;
        let moved = (missed.fetched + missed.dirtied).0.max(1.0);
        let written = missed.dirtied.0.max(1.0);
        let (all, [reads, writes]) = (
            activations.reading + activations.writing,
            locality.bank_shares,
        );
        // A spilled register is one interleave block, and its neighbours are wanted at other times.
        let adjoining = activations.adjoining * (1.0 - locality.spilled);
        let finding_open = adjoining * (1.0 - opening_share(locality.streams, device));
        Self {
            footprint: locality.footprint,
            rows: (all - finding_open).max(0.0) / moved,
            same_bank: (activations.reading * reads + activations.writing * writes) / moved,
            merges: activations.merging.max(0.0) / written,
            partial_writes: (missed.partial.0 / written).clamp(0.0, 1.0),
            imbalance: locality.dram_imbalance,
        }
    }

    /// That of so many streams, for where addresses are not known.
    pub fn orderly(footprint: Bytes, streams: f64, device: &Device) -> Self {
        Self {
            footprint,
            rows: opening_share(streams, device) / f64::from(device.l2.interleave),
            same_bank: 0.0,
            merges: 0.0,
            partial_writes: 0.0,
            imbalance: 1.0,
        }
    }

    /// How many times longer memory takes with so many bytes in flight.
    pub fn crowding(&self, in_flight: Bytes, device: &Device) -> f64 {
        let dram = &device.dram;
        let past = |size: Bytes, knee: Bytes, steepness| match size.0 {
            0.0 => 0.0,
            _ => 1.0 / (1.0 + (knee / size).powi(steepness)),
        };
        let steepness = device.empirical.crowding_steepness as i32;
        let crowded = past(in_flight, dram.crowding_in_flight, steepness)
            * past(self.footprint, dram.crowding_footprint, 1);
        1.0 + dram.crowding * crowded
    }

    /// What each mechanism alone would take, on channels that are evenly loaded.
    fn costs(&self, traffic: DramTraffic, device: &Device) -> DramCosts {
        let (dram, moved) = (&device.dram, traffic.total().0);
        let rereading = traffic.written * self.partial_writes / dram.read_efficiency;
        let turning = dram.merge_cost * (traffic.written.0 * self.merges);
        DramCosts {
            transfers: busy(traffic, device),
            merges: (rereading + turning) / dram.bandwidth,
            rows: dram.row_cost * (moved * self.rows) / dram.bandwidth,
            bank: dram.bank_cost * (moved * self.same_bank) / dram.bandwidth,
        }
    }

    /// The time for which the busiest channel is held.
    pub fn busy(&self, traffic: DramTraffic, in_flight: Bytes, device: &Device) -> Nanoseconds {
        self.costs(traffic, device).joined() * self.crowding(in_flight, device) * self.imbalance
    }
}

/// How many times longer memory takes with so many bytes in flight over a footprint.
pub(crate) fn crowding(in_flight: Bytes, footprint: Bytes, device: &Device) -> f64 {
    Pattern::orderly(footprint, 1.0, device).crowding(in_flight, device)
}

/// How many of so many resident workgroups count towards that. Only large ones have shown it.
pub(crate) fn crowding_workgroups(resident: f64, device: &Device) -> f64 {
    resident.min(CROWDING_PER_CU * f64::from(device.chip.cus))
}

/// The share of a stream's blocks that open a row, among so many streams.
fn opening_share(streams: f64, device: &Device) -> f64 {
    (streams.max(1.0) * f64::from(device.l2.interleave) / device.dram.row.0).min(1.0)
}

/// The time for which the bus moves some traffic, if that spreads evenly.
pub(crate) fn busy(traffic: DramTraffic, device: &Device) -> Nanoseconds {
    let dram = &device.dram;
    let total = traffic.total();
    if total.0 == 0.0 {
        return Nanoseconds(0.0);
    }
    let written = traffic.written / total;
    let plain = traffic.read / dram.read_efficiency + traffic.written / dram.write_efficiency;
    plain * (1.0 + dram.turnaround * 4.0 * written * (1.0 - written)) / dram.bandwidth
}

/// What memory loses at the start of `busy`: at first half its rate, and in the end a fixed time.
pub(crate) fn ramp(busy: Nanoseconds, kind: LaunchKind, device: &Device) -> Nanoseconds {
    let most = device.dram.ramp;
    if kind == LaunchKind::Queued || most.0 == 0.0 {
        return Nanoseconds(0.0);
    }
    most * (busy / (busy + most))
}
