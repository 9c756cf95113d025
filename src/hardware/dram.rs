//! Device memory: how long it takes to move a launch's traffic.
//!
//! ```text
//! time = (read / read_efficiency + written / write_efficiency) / bandwidth
//!        × (1 + turnaround × 4w(1 − w))       w: the share of writes
//!        × (1 + stream_cost × log₂(streams / free_streams))
//!        × (1 + isolated_cost × the share of lines with no neighbour)
//!        × (1 + crowding × how far the bytes in flight and the footprint are past their knees)
//! ```
//!
//! A sector that is written in part is read first, for its error-correcting code. Memory that has
//! stood idle, with its translations dropped, loses up to `dram.ramp_ns` in getting up to speed.
//!
//! Blind spots: banks and rows are not followed, so these factors stand for their conflicts. No
//! recording covers isolated lines or partial writes. The cause of crowding is not known.

use crate::device::Device;
use crate::units::{Bytes, Nanoseconds};
use crate::work::{DramTraffic, LaunchKind, Locality};

/// How a launch's traffic is laid out in memory.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pattern {
    pub footprint: Bytes,
    pub streams: f64,
    pub isolated: f64,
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
    /// The share of its lines that the L2 still holds from the launch before.
    pub retained: f64,
    /// What must be fetched for the lines that it does not hold.
    pub compulsory: Bytes,
}

impl ExpectedTraffic {
    /// The share of the traffic that no last-level cache catches.
    pub fn past_cache(&self) -> f64 {
        let total = |traffic: DramTraffic| traffic.read + traffic.written + Bytes(1.0);
        (total(self.dram) / total(self.fabric)).min(1.0)
    }
}

/// What an L2 miss adds to an L2 hit, if this share of the misses passes the last-level cache.
pub(crate) fn latency(past_cache: f64, device: &Device) -> Nanoseconds {
    match device.llc.latency.min(device.dram.latency) {
        Nanoseconds(0.0) => device.dram.latency,
        hit => hit + (device.dram.latency - hit) * past_cache,
    }
}

impl Pattern {
    pub fn of(locality: &Locality) -> Self {
        Self {
            footprint: locality.footprint,
            streams: locality.streams,
            isolated: locality.isolated,
            partial_writes: locality.partial_writes,
            imbalance: locality.dram_imbalance,
        }
    }

    /// A copy's pattern, for where addresses are not known.
    pub fn orderly(footprint: Bytes) -> Self {
        Self {
            footprint,
            streams: 0.0,
            isolated: 0.0,
            partial_writes: 0.0,
            imbalance: 1.0,
        }
    }

    /// How many times longer memory takes than for a copy, with so many bytes in flight.
    pub fn slowdown(&self, in_flight: Bytes, device: &Device) -> f64 {
        let (dram, empirical) = (&device.dram, &device.empirical);
        // Isolated lines pay for their rows once, and not again as streams.
        let streams =
            (self.streams / empirical.free_streams).max(1.0).log2() * (1.0 - self.isolated);
        let past = |size: Bytes, knee: Bytes, steepness| match size.0 {
            0.0 => 0.0,
            _ => 1.0 / (1.0 + (knee / size).powi(steepness)),
        };
        let crowded = past(
            in_flight,
            dram.crowding_in_flight,
            empirical.crowding_steepness as i32,
        ) * past(self.footprint, dram.crowding_footprint, 1);
        (1.0 + dram.stream_cost * streams)
            * (1.0 + dram.isolated_cost * self.isolated)
            * (1.0 + dram.crowding * crowded)
    }

    /// The time for which the busiest channel is held.
    pub(crate) fn busy(
        &self,
        traffic: DramTraffic,
        in_flight: Bytes,
        device: &Device,
    ) -> Nanoseconds {
        let read = traffic.read + traffic.written * self.partial_writes;
        busy(DramTraffic { read, ..traffic }, device)
            * self.slowdown(in_flight, device)
            * self.imbalance
    }
}

/// The time for which memory is busy, if the traffic is orderly and spreads evenly.
pub(crate) fn busy(traffic: DramTraffic, device: &Device) -> Nanoseconds {
    let dram = &device.dram;
    let total = traffic.read + traffic.written;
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

/// The time for which the last-level cache is busy, where there is one.
pub(crate) fn cache_busy(fabric: DramTraffic, device: &Device) -> Nanoseconds {
    match device.llc.bandwidth.0 {
        0.0 => Nanoseconds(0.0),
        _ => (fabric.read + fabric.written) / device.llc.bandwidth,
    }
}
