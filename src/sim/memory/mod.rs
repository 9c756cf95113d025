//! What lies beyond the L2: each XCD's link, the last-level cache, and DRAM.
//!
//! A transfer books its time in every queue on its way at once, and is done when the slowest has
//! served it. Queues that several L2 channels share are booked as the request leaves its L1, since
//! only those moments come in order. Like memory's bus, a link loses `sim.dram_loss` of its rate.

mod banks;
mod dram;
mod llc;

use super::tally::MemoryTally;
use crate::device::Device;
use crate::hardware::channel::{ChannelMap, channels_per_xcd, memory_channels};
use crate::hardware::llc as rules;
use crate::units::{Bytes, Cycles};
use crate::work::DramTraffic;
pub(super) use banks::Overheads;
use dram::Dram;
pub(super) use dram::{Conditions, WriteBack, costs};
use llc::Llc;

/// A line that is read, and how much of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Fill {
    pub line: u64,
    pub bytes: Bytes,
}

/// First-come, first-served queues that all move a byte in the same time.
struct Queues {
    free_at: Vec<Cycles>,
    per_byte: Cycles,
}

impl Queues {
    fn new(count: usize) -> Self {
        Self {
            free_at: vec![Cycles(0.0); count],
            per_byte: Cycles(0.0),
        }
    }

    /// When the transfer's turn comes.
    #[inline(always)]
    fn book(&mut self, queue: usize, bytes: Bytes, at: Cycles) -> Cycles {
        let start = at.later(self.free_at[queue]);
        self.free_at[queue] = start + self.per_byte * bytes.0;
        start
    }
}

pub(super) struct Memory<'a> {
    device: &'a Device,
    line_bits: u32,
    l2_channels_per_xcd: usize,
    /// Memory's channels, unless they are those of the L2.
    own_channels: Option<ChannelMap>,
    links: Option<Queues>,
    llc: Option<(Llc, Queues)>,
    pub dram: Dram<'a>,
    /// What a hit in the last-level cache, and a miss, add to an L2 hit.
    latencies: [Cycles; 2],
    /// The traffic of late, whose mix of reads and writes sets the links' rate.
    recent: DramTraffic,
    /// When the request that is being served left its L1.
    pub now: Cycles,
    /// For each channel of the L2, the clocks that its reads have waited here, summed.
    pub queued: Vec<Cycles>,
}

impl<'a> Memory<'a> {
    pub fn new(device: &'a Device, line_bits: u32, conditions: Conditions) -> Self {
        let (structure, xcds) = (device.structure(), device.chip.dies as usize);
        let l2_channels_per_xcd = channels_per_xcd(&structure) as usize;
        let l2_channels = l2_channels_per_xcd * xcds;
        let channels = memory_channels(&structure).map_or(l2_channels, |own| own as usize);
        let has_links = device.llc.die_read.0 > 0.0 || device.llc.die_write.0 > 0.0;
        let mut memory = Self {
            device,
            line_bits,
            l2_channels_per_xcd,
            own_channels: ChannelMap::of_memory(&structure),
            links: has_links.then(|| Queues::new(xcds)),
            llc: (device.has_llc()).then(|| (Llc::new(device, line_bits), Queues::new(channels))),
            dram: Dram::new(device, channels, conditions),
            latencies: Default::default(),
            recent: DramTraffic::default(),
            now: Cycles(0.0),
            queued: vec![Cycles(0.0); l2_channels],
        };
        memory.adjust();
        memory
    }

    /// Follows the traffic.
    pub fn adjust(&mut self) {
        let (device, clock) = (self.device, self.device.chip.clock);
        // One byte more keeps an idle link's rate defined.
        self.recent.read += Bytes(1.0);
        if let Some(links) = &mut self.links {
            let busy = rules::busy(self.recent, 0.0, 1.0, device);
            links.per_byte =
                busy.at(clock) / (self.recent.total().0 * (1.0 - device.sim.dram_loss));
        }
        if let Some((_, channels)) = self.llc.as_mut().filter(|_| device.llc.bandwidth.0 > 0.0) {
            let one_each = Bytes(channels.free_at.len() as f64);
            channels.per_byte = (one_each / device.llc.bandwidth).at(clock);
        }
        self.dram.adjust(clock, self.recent.total());
        self.recent = self.recent * device.empirical.traffic_retention;
        self.latencies = [0.0, 1.0].map(|missing| rules::latency(missing, device).at(clock));
    }

    /// From now on there are only writes.
    pub fn drain(&mut self, now: Cycles) {
        self.now = now;
        self.recent.written += std::mem::take(&mut self.recent.read);
        self.dram.drain();
        self.adjust();
    }

    /// Memory's channel for a line, and when a request that is ready `at` some time books it.
    #[inline(always)]
    fn route(&self, l2_channel: usize, line: u64, at: Cycles) -> (usize, Cycles) {
        match &self.own_channels {
            Some(map) => (map.channel(line << self.line_bits), at.min(self.now)),
            None => (l2_channel, at),
        }
    }

    /// When a transfer has had its turns on the link and in the last-level cache.
    #[inline(always)]
    fn cross(
        &mut self,
        [l2_channel, channel]: [usize; 2],
        bytes: Bytes,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let (booked, mut turn) = (at.min(self.now), at);
        if let Some(links) = &mut self.links {
            turn = turn.later(links.book(l2_channel / self.l2_channels_per_xcd, bytes, booked));
            tally.link_busy += links.per_byte * bytes.0;
        }
        if let Some((_, channels)) = &mut self.llc {
            turn = turn.later(channels.book(channel, bytes, booked));
        }
        turn
    }

    /// Says whether the last-level cache spares memory an access, and takes the line in if not.
    #[inline(always)]
    pub fn catches(&mut self, line: u64, is_write: bool) -> bool {
        (self.llc.as_mut()).is_some_and(|(tags, _)| tags.touch(line, is_write))
    }

    /// Reads lines of one interleave block, and says when the last is back.
    #[inline(always)]
    pub fn read(
        &mut self,
        l2_channel: usize,
        fills: &[Fill],
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let (channel, booked) = self.route(l2_channel, fills[0].line, at);
        let mut back = at;
        for &Fill { line, bytes } in fills {
            let mut turn = self.cross([l2_channel, channel], bytes, at, tally);
            let is_missed = !self.catches(line, false);
            if is_missed {
                let address = line << self.line_bits;
                turn = turn.later(self.dram.read(channel, address, bytes, booked, tally));
            }
            tally.fabric.read += bytes;
            self.recent.read += bytes;
            self.queued[l2_channel] += turn - at;
            back = back.later(turn + self.latencies[usize::from(is_missed)]);
        }
        back
    }

    /// For a line that turns dirty in the L2.
    #[inline]
    pub fn note_store(&mut self, l2_channel: usize, line: u64, is_partial: bool) -> Overheads {
        let (channel, _) = self.route(l2_channel, line, self.now);
        (self.dram.banks).note_store(channel, line << self.line_bits, is_partial)
    }

    /// Writes a line, and says when it has left the L2.
    #[inline]
    pub fn write(
        &mut self,
        l2_channel: usize,
        write: WriteBack,
        at: Cycles,
        tally: &mut MemoryTally,
    ) -> Cycles {
        let (channel, booked) = self.route(l2_channel, write.line, at);
        let turn = self.cross([l2_channel, channel], write.bytes, at, tally);
        tally.fabric.written += write.bytes;
        self.recent.written += write.bytes;
        let bank = self.dram.banks.note_write_back(channel, write.overheads);
        if self.catches(write.line, true) {
            return turn;
        }
        turn.later(self.dram.write(channel, bank, write, booked, tally))
    }

    /// The same in no time.
    #[inline]
    pub fn write_at_once(&mut self, l2_channel: usize, line: u64, overheads: Overheads) {
        let (channel, _) = self.route(l2_channel, line, self.now);
        self.dram.banks.note_write_back(channel, overheads);
        self.catches(line, true);
    }

    /// From when a write of a line would find no queue.
    #[inline]
    pub fn idle_from(&self, l2_channel: usize, line: u64) -> Cycles {
        let (channel, _) = self.route(l2_channel, line, self.now);
        let links = self.links.as_ref();
        let link = links.map(|links| links.free_at[l2_channel / self.l2_channels_per_xcd]);
        let bank = self.dram.banks.free_at(channel);
        (self.dram.channels[channel].free_at.later(bank)).later(link.unwrap_or_default())
    }

    /// When every queue is empty.
    pub fn idle(&self) -> Cycles {
        let caches = self.llc.iter().map(|(_, channels)| channels);
        let queues = self.links.iter().chain(caches);
        let channels = self.dram.channels.iter().map(|channel| channel.free_at);
        (queues.flat_map(|queues| queues.free_at.iter().copied()))
            .chain(channels)
            .fold(self.dram.banks.idle(), Cycles::max)
    }
}
