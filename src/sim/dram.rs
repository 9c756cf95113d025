//! Device memory: a queue behind each L2 channel, with an equal share of the bandwidth.
//!
//! A transfer holds its channel for as long as its bytes take at the efficiency that
//! [`crate::model::dram`] gives for the recent traffic. Writes go in bursts: one that finds the bus
//! turned to reads turns it around, and reads then wait until `sim.write_burst_ns` have passed.
//!
//! Blind spots: banks, rows and refresh are only in that efficiency, and nothing is reordered.

use crate::device::Device;
use crate::model::dram::busy;
use crate::units::{Bytes, Cycles, Megahertz};
use crate::work::DramTraffic;

/// The share of the recent traffic that still counts as recent at the next adjustment.
const MEMORY: f64 = 0.875;

#[derive(Clone, Copy, Default)]
pub(super) struct Channel {
    pub free_at: Cycles,
    /// When the latest burst of writes ends.
    reads_resume: Cycles,
    pub read: Bytes,
    pub written: Bytes,
    /// Clocks that reads have waited, summed.
    pub queued: Cycles,
}

pub(super) struct Dram<'a> {
    device: &'a Device,
    pub channels: Vec<Channel>,
    /// How long a byte holds a channel.
    pub per_byte: Cycles,
    latency: Cycles,
    burst: Cycles,
    recent: DramTraffic,
}

impl<'a> Dram<'a> {
    pub fn new(device: &'a Device, channels: usize) -> Self {
        let mut dram = Self {
            device,
            channels: vec![Channel::default(); channels],
            per_byte: Cycles(0.0),
            latency: Cycles(0.0),
            burst: Cycles(0.0),
            recent: DramTraffic::default(),
        };
        dram.adjust(device.chip.clock);
        dram
    }

    /// Follows the traffic, and the clock in which time is counted.
    pub fn adjust(&mut self, clock: Megahertz) {
        // One byte more keeps an idle memory's efficiency defined.
        let recent = DramTraffic {
            read: self.recent.read + Bytes(1.0),
            ..self.recent
        };
        let share = (recent.read + recent.written).0 / self.channels.len() as f64;
        self.per_byte = busy(recent, self.device).at(clock) / share;
        self.latency = self.device.dram.latency.at(clock);
        self.burst = self.device.sim.write_burst.at(clock);
        self.recent.read = self.recent.read * MEMORY;
        self.recent.written = self.recent.written * MEMORY;
    }

    /// From now on there are only writes.
    pub fn drain(&mut self) {
        self.recent = DramTraffic {
            read: Bytes(0.0),
            written: self.device.dram.size,
        };
        self.adjust(self.device.chip.clock);
    }

    /// Queues a read, and says when its data is back.
    #[inline]
    pub fn read(&mut self, channel: usize, bytes: Bytes, at: Cycles) -> Cycles {
        let start = self.transfer(channel, bytes, at);
        self.recent.read += bytes;
        let channel = &mut self.channels[channel];
        let start = start.max(channel.reads_resume);
        channel.read += bytes;
        channel.queued += start - at;
        start + self.latency
    }

    /// Queues a write, and says when its turn comes.
    #[inline]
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

    #[inline]
    fn transfer(&mut self, channel: usize, bytes: Bytes, at: Cycles) -> Cycles {
        let channel = &mut self.channels[channel];
        let start = at.max(channel.free_at);
        channel.free_at = start + self.per_byte * bytes.0;
        start
    }

    /// Bytes that have been moved by now, which leaves out those that still queue.
    pub fn moved(&self, now: Cycles) -> Bytes {
        let moved = |channel: &Channel| {
            let backlog = (channel.free_at - now).max(Cycles(0.0)) / self.per_byte;
            channel.read + channel.written - Bytes(backlog)
        };
        self.channels.iter().map(moved).sum()
    }
}
