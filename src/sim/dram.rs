//! Device memory: a queue behind each L2 channel, with an equal share of the bandwidth.
//!
//! A transfer holds its channel for as long as its bytes take at the efficiency that
//! [`crate::hardware::dram`] gives for the recent traffic, less `sim.dram_loss`. Writes go in
//! bursts: one that finds the bus turned to reads turns it around, and reads then wait until
//! `sim.write_burst_ns` have passed. A channel starts at half its rate, until it has lost what
//! `dram.ramp_ns` gives for the launch.
//!
//! Where memory has channels of its own, a die's requests take its queues at random. With a last-level
//! cache a queue stands for a part of the die's link too, and is as slow as the slower of the two.
//!
//! Blind spots: banks, rows, refresh and that cache's hits are only in that efficiency and in
//! the mean latency, and nothing is reordered.

use crate::device::Device;
use crate::hardware::channel::{channels_per_die, memory_channels};
use crate::hardware::dram::{ExpectedTraffic, Pattern, busy, ramp};
use crate::hardware::llc;
use crate::hash::draw;
use crate::units::{Bytes, Cycles, Megahertz, Nanoseconds};
use crate::work::{DramTraffic, LaunchKind};

/// What sets memory's efficiency and holds for a whole launch.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub pattern: Pattern,
    /// The share of the traffic that no last-level cache catches, and of the reads.
    past_cache: [f64; 2],
    /// The share of the dies that is in use.
    pub dies: f64,
    pub resident_waves: f64,
    /// The time that each channel loses in getting up to speed.
    pub ramp: Nanoseconds,
}

impl Conditions {
    pub fn of(
        expected: ExpectedTraffic,
        device: &Device,
        kind: LaunchKind,
        resident_waves: f64,
    ) -> Self {
        let ExpectedTraffic { pattern, dram, .. } = expected;
        Self {
            // The queues show the imbalance themselves, unless memory has other channels.
            pattern: Pattern {
                imbalance: memory_channels(&device.structure()).map_or(1.0, |_| pattern.imbalance),
                ..pattern
            },
            past_cache: [expected.past_cache(), expected.reads_past_cache()],
            dies: expected.dies / f64::from(device.chip.dies),
            resident_waves,
            ramp: ramp(busy(dram, device), kind, device),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Channel {
    pub free_at: Cycles,
    /// When the latest burst of writes ends.
    reads_resume: Cycles,
    /// What it has still to lose in getting up to speed.
    owed: Cycles,
    slow_until: Cycles,
    pub read: Bytes,
    pub written: Bytes,
    /// Clocks that reads have waited, summed.
    pub queued: Cycles,
}

/// Lines that are read together.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub lines: u32,
    pub bytes: Bytes,
    /// The part of that before the last line.
    pub ahead: Bytes,
}

pub(super) struct Dram<'a> {
    device: &'a Device,
    pub channels: Vec<Channel>,
    /// The queues of a die, where its L2's channels do not each have their own.
    shared: Option<usize>,
    /// How long a byte holds a channel.
    pub per_byte: Cycles,
    latency: Cycles,
    burst: Cycles,
    conditions: Conditions,
    recent: DramTraffic,
    /// The round trips that waves have lately set out on.
    recent_trips: f64,
}

impl<'a> Dram<'a> {
    pub fn new(device: &'a Device, channels: usize, conditions: Conditions) -> Self {
        let idle = Channel {
            owed: conditions.ramp.at(device.chip.clock),
            ..Channel::default()
        };
        let mut dram = Self {
            device,
            channels: vec![idle; channels],
            shared: memory_channels(&device.structure())
                .map(|_| channels_per_die(&device.structure()) as usize),
            per_byte: Cycles(0.0),
            latency: Cycles(0.0),
            burst: Cycles(0.0),
            conditions,
            recent: DramTraffic::default(),
            recent_trips: 0.0,
        };
        dram.adjust(device.chip.clock);
        dram
    }

    /// The queue for the line at a place in a channel of the L2.
    #[inline(always)]
    pub fn queue_of(&self, channel: usize, place: usize) -> usize {
        self.shared.map_or(channel, |queues| {
            channel - channel % queues + draw(place as u64, queues as u64) as usize
        })
    }

    /// Follows the traffic, and the clock in which time is counted.
    pub fn adjust(&mut self, clock: Megahertz) {
        // One byte more keeps an idle memory's efficiency defined.
        let recent = DramTraffic {
            read: self.recent.read + Bytes(1.0),
            ..self.recent
        };
        let (device, conditions) = (self.device, self.conditions);
        let moved = recent.total();
        let in_flight = moved / self.recent_trips.max(1.0) * conditions.resident_waves;
        let (pattern, [past_cache, reads_past_cache]) = (conditions.pattern, conditions.past_cache);
        // Idle dies leave their share of what all have in common to the others.
        let memory = pattern.busy(recent, in_flight, device) * (past_cache * conditions.dies);
        let crowded = pattern.imbalance * conditions.dies;
        let cache = llc::busy(recent, crowded, device.chip.dies.into(), device);
        let busy = (memory / (1.0 - device.sim.dram_loss)).max(cache);
        self.per_byte = busy.at(clock) * (self.channels.len() as f64 / moved.0);
        let retention = device.empirical.traffic_retention;
        self.recent_trips *= retention;
        self.latency = llc::latency(reads_past_cache, device).at(clock);
        // A read that the last-level cache answers does not wait for memory's bus.
        self.burst = device.sim.write_burst.at(clock) * past_cache;
        self.recent = self.recent * retention;
    }

    #[inline(always)]
    pub fn count_trip(&mut self) {
        self.recent_trips += 1.0;
    }

    /// From now on there are only writes.
    pub fn drain(&mut self) {
        self.recent.written += std::mem::take(&mut self.recent.read);
        self.adjust(self.device.chip.clock);
    }

    /// Queues a read, and says when its last line is back.
    #[inline(always)]
    pub fn read(&mut self, channel: usize, read: Read, at: Cycles) -> Cycles {
        let start = self.transfer(channel, read.bytes, at);
        self.recent.read += read.bytes;
        let channel = &mut self.channels[channel];
        let first = start.later(channel.reads_resume);
        let last = first.later(start + self.per_byte * read.ahead.0);
        channel.read += read.bytes;
        channel.queued += ((first + last) / 2.0 - at) * f64::from(read.lines);
        last + self.latency
    }

    /// Queues a write, and says when its turn comes.
    #[inline(always)]
    pub fn write(&mut self, channel: usize, bytes: Bytes, at: Cycles) -> Cycles {
        let start = self.transfer(channel, bytes, at);
        self.recent.written += bytes;
        let channel = &mut self.channels[channel];
        channel.written += bytes;
        if start >= channel.reads_resume {
            channel.reads_resume = start + self.burst;
        }
        start
    }

    #[inline(always)]
    fn transfer(&mut self, channel: usize, bytes: Bytes, at: Cycles) -> Cycles {
        let channel = &mut self.channels[channel];
        let start = at.later(channel.free_at);
        let held = self.per_byte * bytes.0;
        channel.free_at = start + held;
        if channel.owed.0 > 0.0 {
            let lost = held.min(channel.owed);
            channel.owed = channel.owed - lost;
            channel.slow_until = start + lost * 2.0;
            channel.free_at += lost;
        }
        start
    }

    /// Bytes that have been moved by now, which leaves out those that still queue.
    pub fn moved(&self, now: Cycles) -> Bytes {
        let moved = |channel: &Channel| {
            let [queued, slow] =
                [channel.free_at, channel.slow_until].map(|until| (until - now).max(Cycles(0.0)));
            channel.read + channel.written - Bytes((queued - slow / 2.0) / self.per_byte)
        };
        self.channels.iter().map(moved).sum()
    }
}
