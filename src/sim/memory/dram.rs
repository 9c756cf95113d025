//! DRAM: a queue for each channel's bus, with an equal share of the bandwidth, in front of its banks.
//!
//! The rules are those of [`crate::hardware::dram`], applied to what has lately been counted here:
//! the mix of reads and writes sets the bus's efficiency, and row activations overlap with the
//! transfers. A sector that is written in part is read first. Writes go in bursts: one that finds the
//! bus turned to reads turns it around, and reads then wait until `sim.write_burst_ns` have passed.
//!
//! Blind spots: a channel's bus serves its requests in the order of arrival.

use super::banks::{Banks, Overheads};
use crate::device::Device;
use crate::hardware::dram::{busy, crowding};
use crate::sim::tally::MemoryTally;
use crate::units::{Bytes, Cycles, Megahertz, Nanoseconds};
use crate::work::{DramCosts, DramTraffic, LaunchKind};

/// What holds for a whole launch.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Conditions {
    pub kind: LaunchKind,
    pub footprint: Bytes,
    /// The resident waves that count towards crowding.
    pub crowding_waves: f64,
}

/// A line that is written back: its dirty sectors, and those of them that are written in part.
#[derive(Clone, Copy)]
pub(in crate::sim) struct WriteBack {
    pub line: u64,
    pub bytes: Bytes,
    pub partial: Bytes,
    pub overheads: Overheads,
}

#[derive(Clone, Copy, Default)]
pub(in crate::sim) struct Channel {
    pub free_at: Cycles,
    /// When the latest burst of writes ends.
    reads_resume: Cycles,
    pub moved: Bytes,
    /// The share of `dram.ramp_ns` that it has still to lose in getting up to speed.
    ramp_left: f64,
    /// How long its latest transfer held it for each byte.
    per_byte: Cycles,
}

pub(in crate::sim) struct Dram<'a> {
    device: &'a Device,
    conditions: Conditions,
    pub channels: Vec<Channel>,
    pub(super) banks: Banks,
    /// How long a byte of traffic holds a channel, and a byte of what read-modify-writes cost.
    per_byte: Cycles,
    per_merging_byte: Cycles,
    burst: Cycles,
    ramp: Cycles,
    recent: MemoryTally,
    /// The memory round trips that waves have lately set out on.
    recent_round_trips: f64,
}

/// What each mechanism alone would take, on channels that are evenly loaded.
pub(in crate::sim) fn costs(counted: &MemoryTally, device: &Device) -> DramCosts {
    let dram = &device.dram;
    DramCosts {
        transfers: busy(counted.dram, device),
        merges: counted.merging / dram.bandwidth,
        rows: dram.row_cost * counted.activations / dram.bandwidth,
        bank: dram.bank_cost * counted.in_busiest_bank / dram.bandwidth,
    }
}

impl<'a> Dram<'a> {
    pub fn new(device: &'a Device, channels: usize, conditions: Conditions) -> Self {
        let is_idle = conditions.kind != LaunchKind::Queued && device.dram.ramp > Nanoseconds(0.0);
        let idle = Channel {
            ramp_left: f64::from(is_idle),
            ..Channel::default()
        };
        Self {
            device,
            conditions,
            channels: vec![idle; channels],
            banks: Banks::new(device, channels),
            per_byte: Cycles(0.0),
            per_merging_byte: Cycles(0.0),
            burst: Cycles(0.0),
            ramp: Cycles(0.0),
            recent: MemoryTally::default(),
            recent_round_trips: 0.0,
        }
    }

    /// Follows the clock and the traffic, of which the L2s have lately made `fabric`.
    pub(super) fn adjust(&mut self, clock: Megahertz, fabric: Bytes) {
        let (device, conditions) = (self.device, self.conditions);
        // One byte more keeps an idle memory's efficiency defined.
        self.recent.dram.read += Bytes(1.0);
        let (costs, moved) = (costs(&self.recent, device), self.recent.dram.total());
        let in_flight = fabric / self.recent_round_trips.max(1.0) * conditions.crowding_waves;
        let stretch = costs.joined() / (costs.transfers + costs.merges)
            * crowding(in_flight, conditions.footprint, device)
            / (1.0 - device.sim.dram_loss);
        let channels = self.channels.len() as f64;
        let at_peak = (Bytes(channels) / device.dram.bandwidth).at(clock);
        self.per_byte = costs.transfers.at(clock) * (stretch * channels / moved.0);
        self.per_merging_byte = at_peak * stretch;
        self.banks.row_cycle = at_peak * device.dram.bank_cost.0;
        self.burst = device.sim.write_burst.at(clock);
        self.ramp = device.dram.ramp.at(clock);
        self.recent = self.recent * device.empirical.traffic_retention;
        self.recent_round_trips *= device.empirical.traffic_retention;
    }

    #[inline(always)]
    pub fn count_round_trip(&mut self) {
        self.recent_round_trips += 1.0;
    }

    /// Takes memory to have been at work for long.
    pub fn bring_up_to_speed(&mut self) {
        (self.channels.iter_mut()).for_each(|channel| channel.ramp_left = 0.0);
    }

    pub(super) fn drain(&mut self) {
        let DramTraffic { read, written } = &mut self.recent.dram;
        *written += std::mem::take(read);
    }

    /// Queues a read, and says when its turn comes; likewise `write`.
    #[inline(always)]
    pub(super) fn read(
        &mut self,
        channel: usize,
        address: u64,
        bytes: Bytes,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let bank = self.banks.note_read(channel, address);
        let ready = bank.map_or(at, |bank| self.activate(channel, bank, false, at, tally));
        let start = self.transfer(channel, bytes, self.per_byte * bytes.0, at, tally);
        tally.dram.read += bytes;
        self.recent.dram.read += bytes;
        ready
            .later(start)
            .later(self.channels[channel].reads_resume)
    }

    #[inline(always)]
    pub(super) fn write(
        &mut self,
        channel: usize,
        bank: Option<usize>,
        WriteBack {
            bytes,
            partial,
            overheads,
            ..
        }: WriteBack,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let ready = bank.map_or(at, |bank| self.activate(channel, bank, true, at, tally));
        let mut held = self.per_byte * bytes.0;
        if partial.0 > 0.0 {
            let (dram, turns) = (&self.device.dram, overheads.turns_around);
            let merging = partial / dram.read_efficiency + dram.merge_cost * f64::from(turns);
            held += self.per_merging_byte * merging.0;
            tally.merging += merging;
            self.recent.merging += merging;
        }
        let start = self.transfer(channel, bytes, held, at, tally);
        tally.dram.written += bytes;
        self.recent.dram.written += bytes;
        let channel = &mut self.channels[channel];
        if start >= channel.reads_resume {
            channel.reads_resume = start + self.burst;
        }
        ready.later(start)
    }

    /// When the row is open.
    #[inline(always)]
    fn activate(
        &mut self,
        channel: usize,
        bank: usize,
        is_write: bool,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let activation = self.banks.activate(channel, bank, is_write, at);
        self.recent.activations += 1.0;
        tally.activations += 1.0;
        tally.in_busiest_bank += f64::from(activation.in_busiest_bank);
        activation.ready
    }

    #[inline(always)]
    fn transfer(
        &mut self,
        channel: usize,
        bytes: Bytes,
        mut held: Cycles,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let channel = &mut self.channels[channel];
        tally.dram_busy += held;
        if channel.ramp_left > 0.0 {
            // After a busy time b, it has lost ramp × b / (b + ramp).
            let left = (channel.ramp_left.recip() + held / self.ramp).recip();
            held += self.ramp * (channel.ramp_left - left);
            channel.ramp_left = left;
        }
        let start = at.later(channel.free_at);
        (channel.free_at, channel.per_byte) = (start + held, held / bytes.0);
        channel.moved += bytes;
        start
    }

    /// Bytes that have been moved by now, which leaves out those that still queue.
    pub fn moved(&self, now: Cycles) -> Bytes {
        let moved = |channel: &Channel| match channel.free_at > now {
            true => channel.moved - Bytes((channel.free_at - now) / channel.per_byte),
            false => channel.moved,
        };
        self.channels.iter().map(moved).sum()
    }
}
