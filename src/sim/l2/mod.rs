//! The L2: a queue and a slice of the tags for each channel, on each XCD.
//!
//! Every queue from the L1 to memory is first come, first served, so a request's whole way is
//! known as it leaves the L1. A request is what one instruction wants of one segment: the lines of
//! an interleave block (see [`placement`]). Only the tags go line by line.
//!
//! A line that is on its way is a hit, and is waited for. A channel with `sim.l2_misses` in flight
//! stops. A non-temporal line is the first of its set to leave.
//!
//! Blind spots: code and scalar loads without an address do not pass through it, and the XCDs' L2s
//! are not coherent.

mod atomic;
mod costs;
mod placement;
mod read;
mod warm;
mod write;
mod write_back;

pub(super) use read::Request;

use super::memory::{Conditions, Memory, Overheads};
use super::mshr::Mshrs;
use super::tags::{Lookup, Tags};
use super::tally::Tally;
use super::tlb::Tlb;
use crate::device::Device;
use crate::hardware::channel::channels_per_xcd;
use crate::units::Cycles;
use crate::work::BLOCK_BYTES;
use atomic::AtomicLines;
use costs::{ReadCosts, SECTOR_BYTES};
use placement::Placement;
use std::collections::VecDeque;

/// A segment's misses overrun `sim.l2_misses` together, so segments are cut until that holds this many.
const SEGMENTS_IN_FLIGHT: u32 = 16;

#[derive(Clone, Copy, Default)]
struct Line {
    /// When what was fetched is there.
    arrives: Cycles,
    /// How often this place has turned dirty or been overwritten, to tell a stale [`Dirtied`].
    generation: u16,
    /// A bit for each sector. A partial one has been written in part, and the rest never fetched.
    valid: u16,
    dirty: u16,
    partial: u16,
    overheads: Overheads,
}

/// The valid sectors of a line and when they are there. For a new line that is known without a look.
type Held = (u16, Cycles);

/// A request that has got to the head of its channel's queue.
#[derive(Clone, Copy)]
struct Turn {
    at: Cycles,
    channel: usize,
    /// Whether it counts with the loads or the stores.
    side: usize,
    non_temporal: bool,
    /// If not, no line that makes way need be looked at. Most are not in the host's cache.
    has_dirty_lines: bool,
}

/// A line in its channel's list of dirty ones. It may have been written back since.
#[derive(Clone, Copy)]
struct Dirtied {
    due: Cycles,
    place: u32,
    generation: u16,
}

#[derive(Clone)]
pub(super) struct Channel {
    free_at: Cycles,
    mshrs: Mshrs,
    dirtied: VecDeque<Dirtied>,
    pub requests: u64,
    pub busy: Cycles,
    /// Clocks that requests have waited, summed.
    pub queued: Cycles,
}

pub(super) struct L2<'a> {
    pub device: &'a Device,
    pub channels: Vec<Channel>,
    pub memory: Memory<'a>,
    pub atomic_lines: AtomicLines,
    pub tlb: Tlb,
    tags: Tags<Line>,
    /// For each partial sector of each place, a bit for each byte that has been written.
    written: Vec<u32>,
    /// Where there is no cache, each channel has one line, which forgets at once.
    caches: bool,
    lines_per_channel: usize,
    /// How many of a set's newest lines may be dirty.
    dirty_ranks: usize,
    line_bits: u32,
    /// A segment has 2 to this power lines.
    segment_bits: u32,
    placement: Placement,
    reads: ReadCosts,
    clean_after: Cycles,
}

impl<'a> L2<'a> {
    pub fn line_bytes(device: &Device) -> u64 {
        BLOCK_BYTES.max(device.l2.line.max(device.l1.line).into())
    }

    pub fn lines(device: &Device) -> usize {
        (device.l2.size.0 / Self::line_bytes(device) as f64) as usize
    }

    pub fn new(device: &'a Device, conditions: Conditions) -> Self {
        let channels_per_xcd = channels_per_xcd(&device.structure()) as usize;
        let channels = channels_per_xcd * device.chip.dies as usize;
        let per_channel = Self::lines(device) / channels;
        let ways = per_channel.clamp(1, device.l2.ways as usize);
        let sets = (per_channel / ways).max(1);
        let line_bits = Self::line_bytes(device).ilog2();
        let placement = Placement::new(device, line_bits, channels_per_xcd, sets);
        let most_lines = match device.sim.l2_misses {
            0 => u32::MAX,
            limit => (limit / SEGMENTS_IN_FLIGHT).max(1),
        };
        let idle = Channel {
            free_at: Cycles(0.0),
            mshrs: Mshrs::new(device.sim.l2_misses),
            dirtied: VecDeque::new(),
            requests: 0,
            busy: Cycles(0.0),
            queued: Cycles(0.0),
        };
        Self {
            device,
            channels: vec![idle; channels],
            memory: Memory::new(device, line_bits, conditions),
            written: vec![0; (sets * channels * ways) << (line_bits - SECTOR_BYTES.ilog2())],
            atomic_lines: AtomicLines::default(),
            tlb: Tlb::new(device),
            tags: Tags::new(sets * channels, ways, device.sim.replacement),
            caches: per_channel > 0,
            lines_per_channel: sets * ways,
            dirty_ranks: ((ways as f64 * device.l2.dirty_share).round() as usize).max(1),
            line_bits,
            segment_bits: placement.run_bits.min(most_lines.ilog2()),
            placement,
            reads: ReadCosts::new(device, Self::line_bytes(device)),
            clean_after: device.sim.clean_after.at(device.chip.clock),
        }
    }

    #[inline(always)]
    fn turn(
        &mut self,
        channel: usize,
        (side, non_temporal): (usize, bool),
        now: Cycles,
        tally: &mut Tally,
    ) -> Turn {
        self.memory.now = now;
        let own = &self.channels[channel];
        let (at, has_dirty_lines) = (now.later(own.free_at), !own.dirtied.is_empty());
        if own.dirtied.front().is_some_and(|line| line.due < at) {
            self.clean(channel, at, tally);
        }
        Turn {
            at,
            channel,
            side,
            non_temporal,
            has_dirty_lines,
        }
    }

    /// Lets a request that was made at `now` hold its channel. The counters take it for `count`.
    #[inline(always)]
    fn hold(&mut self, turn: Turn, (count, busy): (u32, Cycles), now: Cycles, tally: &mut Tally) {
        let channel = &mut self.channels[turn.channel];
        channel.free_at = turn.at + busy;
        channel.requests += u64::from(count);
        channel.busy += busy;
        channel.queued += (turn.at - now) * f64::from(count) + busy * (f64::from(count - 1) / 2.0);
        tally.caches[turn.side].l2_busy += busy;
    }

    /// The place of a line, what that holds of it, and when what had to be written back for it has left.
    #[inline(always)]
    fn allocate(
        &mut self,
        turn: Turn,
        set: usize,
        line: u64,
        tally: &mut Tally,
    ) -> (usize, Held, Cycles) {
        let Lookup {
            place,
            hit,
            rank,
            evicted,
        } = self.tags.touch(set, line, !turn.non_temporal);
        let mut cleared = turn.at;
        let held = if hit && self.caches {
            let line = self.tags.state(place);
            (line.valid, line.arrives)
        } else {
            tally.caches[turn.side].l2_misses += 1.0;
            if turn.has_dirty_lines {
                cleared = self.write_line(turn.channel, place, evicted, turn.at, tally);
            }
            self.forget(place);
            (0, Cycles(0.0))
        };
        if turn.has_dirty_lines && rank >= self.dirty_ranks && !turn.non_temporal {
            let aged = self.tags.place(set, self.dirty_ranks);
            cleared = cleared.later(self.write_back(turn.channel, aged, turn.at, tally));
        }
        (place, held, cleared)
    }

    #[inline(always)]
    fn forget(&mut self, place: usize) {
        let line = self.tags.state(place);
        (line.valid, line.partial, line.arrives) = (0, 0, Cycles(0.0));
    }
}
