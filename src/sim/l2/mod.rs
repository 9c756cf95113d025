//! The L2: a queue and a slice of the tags for each channel, on each die.
//!
//! Every queue from the L1 to memory is first come, first served, so a request's whole way is
//! known as it leaves the L1. A request for a line that is on its way hits, and waits for it. A
//! channel with `sim.l2_misses` in flight stops. Stores fetch nothing. A non-temporal line is the
//! first of its set to leave.
//!
//! Blind spots: code and scalar loads without an address do not pass through it, and the dies' L2s
//! are not coherent.

mod ageing;
mod placement;
mod write_back;

pub(super) use ageing::Visitor;

use super::dram::{Conditions, Dram};
use super::in_flight::InFlight;
use super::tags::{Lookup, Tags};
use super::tally::Tally;
use super::tlb::Tlb;
use crate::device::Device;
use crate::hardware::channel::channels_per_die;
use crate::hardware::coalesce::{self, Block};
use crate::hardware::shape::Shape;
use crate::statistics::draw;
use crate::units::{Bytes, Cycles};
use crate::work::{AccessKind, BLOCK_BYTES};
use ageing::Ageing;
use placement::{Location, Placement};
use std::collections::VecDeque;

const SECTOR_BYTES: u64 = coalesce::SECTOR_BYTES as u64;
/// A request has a bit for each sector, so a longer piece takes several.
const MOST_PIECE_BITS: u32 = (SECTOR_BYTES * u64::BITS as u64).ilog2();

/// Quicker than `count_ones`, unless the build is for processors that have an instruction for that.
#[inline(always)]
fn count_bits(sectors: u16) -> u32 {
    static COUNTS: [u8; 256] = {
        let (mut counts, mut byte) = ([0; 256], 0);
        while byte < counts.len() {
            counts[byte] = byte.count_ones() as u8;
            byte += 1;
        }
        counts
    };
    let [low, high] = sectors.to_le_bytes().map(|byte| COUNTS[usize::from(byte)]);
    (low + high).into()
}

/// How many different latencies there are.
const LATENCIES: usize = 64;

/// The channels' pieces of memory lie at different distances. Under a Gumbel law the slowest of `k`
/// is later than the mean by `l2.latency_spread × ln k`, as that key is defined.
fn latencies(device: &Device) -> [Cycles; LATENCIES] {
    let quantile = |step: usize| -(-((step as f64 + 0.5) / LATENCIES as f64).ln()).ln();
    let mean = (0..LATENCIES).map(quantile).sum::<f64>() / LATENCIES as f64;
    let factor = |step| 1.0 + device.l2.latency_spread * (quantile(step) - mean);
    std::array::from_fn(|step| device.l2.latency * factor(step).max(0.0))
}

/// What one load wants of one piece: the neighbouring lines that a channel is dealt together.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub piece: u64,
    /// A bit for each sector.
    pub sectors: u64,
    pub non_temporal: bool,
}

/// When all that a [`Request`] wants is back at the L1, and how long its L1 lines have waited in sum.
pub(super) struct Answer {
    pub latest: Cycles,
    pub waited: Cycles,
}

#[derive(Clone, Copy, Default)]
struct Line {
    /// When what was fetched is there.
    arrives: Cycles,
    /// How often this place has turned dirty or been overwritten, to tell a stale [`Dirtied`].
    generation: u32,
    valid: u16,
    dirty: u16,
}

/// The valid sectors of a line and when they are there. For a new line that is known without a look.
type Held = (u16, Cycles);

/// A line in its channel's list of dirty ones. It may have been written back since.
#[derive(Clone, Copy)]
struct Dirtied {
    due: Cycles,
    place: u32,
    generation: u32,
}

#[derive(Clone)]
pub(super) struct Channel {
    free_at: Cycles,
    misses: InFlight,
    dirtied: VecDeque<Dirtied>,
    pub requests: u64,
    pub busy: Cycles,
    /// Clocks that requests have waited, summed.
    pub queued: Cycles,
}

pub(super) struct L2<'a> {
    pub device: &'a Device,
    pub channels: Vec<Channel>,
    pub dram: Dram<'a>,
    tlb: Tlb,
    tags: Tags<Line>,
    /// Where there is no cache, each channel has one line, which forgets at once.
    caches: bool,
    lines_per_channel: usize,
    /// How many of a set's newest lines may be dirty.
    dirty_ranks: usize,
    line_bits: u32,
    piece_bits: u32,
    /// The sectors that fill one line of an L1.
    fill_sectors: u32,
    /// The sectors of each part of a line that is fetched singly.
    parts: [u16; 2],
    placement: Placement<'a>,
    /// Clocks for which a read holds its channel: at least, and for each L1 line.
    read_busy: [Cycles; 2],
    latencies: [Cycles; LATENCIES],
    clean_after: Cycles,
    /// The share of the sets whose empty ways stand for lines that the launch before left.
    pub retained: f64,
    /// Only where loops are cut.
    pub ageing: Option<Ageing>,
}

impl<'a> L2<'a> {
    pub fn line_bytes(device: &Device) -> u64 {
        BLOCK_BYTES.max(device.l2.line.max(device.l1.line).into())
    }

    pub fn lines(device: &Device) -> usize {
        (device.l2.size.0 / Self::line_bytes(device) as f64) as usize
    }

    pub fn new(device: &'a Device, conditions: Conditions, has_cut_loops: bool) -> Self {
        let channels_per_die = channels_per_die(device) as usize;
        let channels = channels_per_die * device.chip.dies as usize;
        let per_channel = Self::lines(device) / channels;
        let ways = per_channel.clamp(1, device.l2.ways as usize);
        let sets = (per_channel / ways).max(1);
        let line_bits = Self::line_bytes(device).ilog2();
        let sectors = Self::line_bytes(device) / SECTOR_BYTES;
        let [whole, first_part] =
            [1, device.l2.parts].map(|parts| (1u32 << (sectors / u64::from(parts))) - 1);
        let idle = Channel {
            free_at: Cycles(0.0),
            misses: InFlight::new(device.sim.l2_misses),
            dirtied: VecDeque::new(),
            requests: 0,
            busy: Cycles(0.0),
            queued: Cycles(0.0),
        };
        Self {
            device,
            channels: vec![idle; channels],
            dram: Dram::new(device, channels, conditions),
            tlb: Tlb::new(device),
            tags: Tags::new(sets * channels, ways, device.sim.replacement),
            caches: per_channel > 0,
            lines_per_channel: sets * ways,
            dirty_ranks: ((ways as f64 * device.l2.dirty_share).round() as usize).max(1),
            line_bits,
            piece_bits: (device.l2.interleave.ilog2()).clamp(line_bits, MOST_PIECE_BITS),
            fill_sectors: (BLOCK_BYTES.max(device.l1.line.into()) / SECTOR_BYTES) as u32,
            parts: [first_part as u16, (whole ^ first_part) as u16],
            placement: Placement::new(device, line_bits, channels_per_die, sets),
            read_busy: [1.0, f64::from(device.l1.line) / device.l2.bandwidth]
                .map(|clocks| Cycles(clocks / device.l2.efficiency)),
            latencies: latencies(device),
            clean_after: device.sim.clean_after.at(device.chip.clock),
            retained: 0.0,
            ageing: has_cut_loops
                .then(|| Ageing::new(sets * channels * ways, conditions.dies, device.l2.evenness)),
        }
    }

    /// The request that fills one line of an L1.
    #[inline(always)]
    pub fn fill(&self, address: u64) -> Request {
        let offset = address & ((1 << self.piece_bits) - 1);
        Request {
            piece: address >> self.piece_bits,
            sectors: ((1 << self.fill_sectors) - 1) << (offset / SECTOR_BYTES),
            non_temporal: false,
        }
    }

    /// Puts in a line that an earlier launch left, and says whether it was new and found room.
    pub fn preload(&mut self, die: usize, address: u64) -> bool {
        let line = address >> self.line_bits;
        let set = self.placement.locate(die, line).set;
        let added = self.tags.preload(set, line);
        added.map(|line| line.valid = u16::MAX).is_some()
    }

    /// The way to its channel and back is the same for all its lines, which are served in turn.
    pub fn read(&mut self, die: usize, request: Request, now: Cycles, tally: &mut Tally) -> Answer {
        let address = request.piece << self.piece_bits;
        let dealt = address >> self.device.l2.interleave.ilog2();
        let latency = self.latencies[draw(dealt, LATENCIES as u64) as usize];
        // Only the first line waits for the translation.
        let mut back = latency + self.tlb.delay(address);
        let per_line = self.line_bits - SECTOR_BYTES.ilog2();
        let (mut wanted, whole) = (request.sectors, u64::from(self.parts[0] | self.parts[1]));
        let mut answer = Answer {
            latest: now,
            waited: Cycles(0.0),
        };
        while wanted != 0 {
            let nth = wanted.trailing_zeros() >> per_line;
            let sectors = (wanted >> (nth << per_line) & whole) as u16;
            wanted &= !(whole << (nth << per_line));
            let l1_lines = f64::from(count_bits(sectors) >> self.fill_sectors.trailing_zeros());
            let line = (address >> self.line_bits) + u64::from(nth);
            let busy = self.read_busy[0].later(self.read_busy[1] * l1_lines);
            let Location { channel, set } = self.placement.locate(die, line);
            let turn = self.queue(channel, busy, now, tally);
            let (place, held, _) =
                self.allocate((channel, set), line, request.non_temporal, turn, tally);
            let there = self.fetch(channel, (place, held), sectors, turn, tally);
            if !self.caches {
                self.evict(channel, place, there, tally);
            }
            tally.l2.reads += 1.0;
            let arrival = there + std::mem::replace(&mut back, latency);
            answer.latest = answer.latest.later(arrival);
            answer.waited += (arrival - now) * l1_lines;
        }
        answer
    }

    /// When a store is acknowledged, or an atomic that takes so many turns.
    #[inline]
    pub fn write(
        &mut self,
        die: usize,
        block: Block,
        (shape, turns): (&Shape, f64),
        now: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        let (l2, kind) = (&self.device.l2, shape.kind);
        let [low, high] = block.sectors().map(|bytes| u32::from(bytes != 0));
        let (line, offset) = (
            block.address >> self.line_bits,
            block.address & ((1 << self.line_bits) - 1),
        );
        let sectors = ((low | high << 1) << (offset / SECTOR_BYTES)) as u16;
        let merging = l2.merge_busy * f64::from(block.partial_sectors() > 0);
        let (count, busy) = match kind {
            AccessKind::Atomic => (&mut tally.l2.atomics, l2.atomic_busy * turns),
            _ => (&mut tally.l2.writes, l2.write_busy + merging),
        };
        *count += 1.0;
        let Location { channel, set } = self.placement.locate(die, line);
        let turn = self.queue(channel, busy, now, tally);
        let (place, held, mut done) =
            self.allocate((channel, set), line, shape.non_temporal, turn, tally);
        if kind == AccessKind::Atomic {
            done = done.later(self.fetch(channel, (place, held), sectors, turn, tally));
        }
        self.mark_dirty(channel, place, sectors, turn);
        if !self.caches {
            done = self.evict(channel, place, done, tally);
        }
        done + l2.write_latency + self.tlb.delay(block.address)
    }

    /// When a request that holds its channel for `busy` gets its turn.
    #[inline(always)]
    fn queue(&mut self, index: usize, busy: Cycles, now: Cycles, tally: &mut Tally) -> Cycles {
        let channel = &mut self.channels[index];
        let turn = now.later(channel.free_at);
        channel.free_at = turn + busy;
        channel.requests += 1;
        channel.busy += busy;
        channel.queued += turn - now;
        tally.l2_busy += busy;
        if channel.dirtied.front().is_some_and(|line| line.due < turn) {
            self.clean(index, turn, tally);
        }
        turn
    }

    /// The place of a line, what that holds of it, and when what had to be written back for it has left.
    #[inline(always)]
    fn allocate(
        &mut self,
        (channel, set): (usize, usize),
        line: u64,
        non_temporal: bool,
        turn: Cycles,
        tally: &mut Tally,
    ) -> (usize, Held, Cycles) {
        let was_left = self.retained > 0.0 && self.tags.has_room(set) && self.retains(set);
        let Lookup { place, hit, rank } = match non_temporal {
            true => self.tags.touch_in_place(set, line),
            false => self.tags.touch(set, line),
        };
        let is_kept = (self.ageing.as_mut()).map_or(hit, |ageing| ageing.keeps(set, place, hit));
        let mut cleared = turn;
        let held = if was_left && !hit {
            let line = self.tags.state(place);
            line.valid = u16::MAX;
            (line.valid, line.arrives)
        } else if is_kept && self.caches {
            let line = self.tags.state(place);
            (line.valid, line.arrives)
        } else {
            tally.l2.misses += 1.0;
            cleared = self.evict(channel, place, turn, tally);
            (0, Cycles(0.0))
        };
        if rank >= self.dirty_ranks && !non_temporal && !self.channels[channel].dirtied.is_empty() {
            let aged = self.tags.place(set, self.dirty_ranks);
            cleared = cleared.later(self.write_back(channel, aged, turn, tally));
        }
        (place, held, cleared)
    }

    /// A launch that repeats finds in a set either all its lines or, if they overflow it, none.
    fn retains(&self, set: usize) -> bool {
        const STEPS: u64 = 1 << 16;
        (draw(set as u64, STEPS) as f64) < self.retained * STEPS as f64
    }

    #[inline(always)]
    fn evict(&mut self, channel: usize, place: usize, at: Cycles, tally: &mut Tally) -> Cycles {
        let line = self.tags.state(place);
        (line.valid, line.arrives) = (0, Cycles(0.0));
        // The old line is most likely not in the host's cache, so it is read only if it may be dirty.
        match self.channels[channel].dirtied.is_empty() {
            true => at,
            false => self.write_back(channel, place, at, tally),
        }
    }

    /// When these sectors of a line are there. Memory is read in whole parts of a line.
    #[inline(always)]
    fn fetch(
        &mut self,
        index: usize,
        (place, (valid, mut arrives)): (usize, Held),
        sectors: u16,
        turn: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        let missing = sectors & !valid;
        if missing != 0 {
            let [low, high] = self
                .parts
                .map(|part| if missing & part != 0 { part } else { 0 });
            let bytes = Bytes(f64::from(count_bits(low | high) * SECTOR_BYTES as u32));
            let queue = self.dram.queue_of(index, place);
            arrives = arrives.later(self.dram.read(queue, bytes, turn));
            let line = self.tags.state(place);
            (line.valid, line.arrives) = (valid | low | high, arrives);
            tally.dram.read += bytes;
            tally.dram_busy += self.dram.per_byte * bytes.0;
            let channel = &mut self.channels[index];
            channel.free_at = channel.free_at.later(channel.misses.add(1, arrives));
        }
        turn.later(arrives)
    }
}
