//! A compute unit's address unit and vector L1.
//!
//! An instruction holds the unit for the clocks that coalescing gives it. Loads allocate; stores
//! and atomics write through. Data returns in the order of the instructions, whichever wave they
//! are from, so a hit waits for the misses ahead of it. With `l1.misses_in_flight` in flight the unit
//! finishes its instruction and then stops. So it does when all ways of a set wait for their lines. A
//! non-temporal or coherent load passes the cache by.
//!
//! Blind spots: a store does not allocate, and each compute unit has a scalar cache to itself.

use super::l2::{L2, Request};
use super::mshr::Mshrs;
use super::sets::Sets;
use super::tally::{LOADS, STORES, Tally};
use crate::device::Device;
use crate::hardware::coalesce::{L1Cost, l1_line_bytes};
use crate::hardware::shape::Shape;
use crate::units::Cycles;
use crate::work::AccessKind;
use std::collections::VecDeque;
use std::ops::Range;

/// Instructions with fewer misses than this in one set are taken never to fill it.
const CROWDING_MISSES: u32 = 8;

/// When the queue had room for an instruction, when that lets go of the unit, and when its wave has the answer.
pub(super) struct Served {
    pub queued: Cycles,
    pub free_at: Cycles,
    pub answered: Cycles,
}

/// Gathers the lines that one load misses into a request for each segment, and sends those.
struct Misses {
    xcd: usize,
    now: Cycles,
    fill_bits: u32,
    open: Request,
    lines: u32,
    /// When all that were sent are back, and how long they have waited in sum.
    arrived: Cycles,
    waited: Cycles,
}

impl Misses {
    #[inline(always)]
    fn new(xcd: usize, non_temporal: bool, now: Cycles, l2: &L2<'_>) -> Self {
        Self {
            xcd,
            now,
            fill_bits: l2.fill_bits(),
            open: Request {
                segment: 0,
                fills: 0,
                non_temporal,
            },
            lines: 0,
            arrived: now,
            waited: Cycles(0.0),
        }
    }

    /// Adds consecutive lines of one segment.
    #[inline(always)]
    fn add(&mut self, first: u64, count: u32, l2: &mut L2<'_>, tally: &mut Tally) {
        let segment = first >> self.fill_bits;
        if segment != self.open.segment {
            self.send(l2, tally);
            self.open.segment = segment;
        }
        self.open.fills |= u32::MAX >> (u32::BITS - count) << (first - (segment << self.fill_bits));
        self.lines += count;
    }

    #[inline(always)]
    fn send(&mut self, l2: &mut L2<'_>, tally: &mut Tally) {
        if self.open.fills != 0 {
            let answer = l2.read(self.xcd, self.open, self.now, tally);
            self.arrived = self.arrived.later(answer.latest);
            self.waited += answer.waited;
            self.open.fills = 0;
        }
    }
}

pub(super) struct L1 {
    xcd: usize,
    sets: Sets,
    scalar: Sets,
    line_bits: u32,
    mshrs: Mshrs,
    pending_ways: Vec<Mshrs>,
    /// The cost of the latest access, and when the unit was done with it.
    latest: (L1Cost, Cycles),
    /// When the latest load's data is delivered.
    delivered: Cycles,
    /// When the latest instructions left its queue.
    dequeued: VecDeque<Cycles>,
}

impl L1 {
    pub fn lines(device: &Device) -> usize {
        (device.l1.size.0 / f64::from(device.l1.line)) as usize
    }

    pub fn new(device: &Device, xcd: usize) -> Self {
        let sets = Sets::new(Self::lines(device), device.sim.replacement);
        Self {
            xcd,
            scalar: Sets::new(
                (device.arch().traits().scalar_cache.0 / f64::from(device.l1.line)) as usize,
                device.sim.replacement,
            ),
            line_bits: l1_line_bytes(&device.structure()).ilog2(),
            mshrs: Mshrs::new(device.l1.misses_in_flight.ceil() as u32),
            pending_ways: vec![Mshrs::new(sets.ways as u32); sets.count as usize],
            sets,
            latest: Default::default(),
            delivered: Cycles(0.0),
            dequeued: VecDeque::new(),
        }
    }

    pub fn serve(
        &mut self,
        (shape, origin): (&Shape, u64),
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> Served {
        let (answered, room) = match shape.kind {
            AccessKind::Load => self.load(shape, origin, now, l2, tally),
            AccessKind::Store | AccessKind::Atomic => self.write(shape, origin, now, l2, tally),
        };
        let (previous, done) = self.latest;
        let held = if now <= done {
            shape.l1.after(previous).cycles
        } else {
            shape.l1.cycles
        };
        let translating = l2
            .tlb
            .busy(shape.blocks_at(origin).map(|block| block.address));
        let room = room.later(now + translating);
        let side = &mut tally.caches[usize::from(shape.kind != AccessKind::Load)];
        side.l1_busy += (translating - held).later(Cycles(0.0));
        side.blocks += shape.blocks.len() as f64;
        side.l1_busy += held - shape.l1.cycles;
        side.l1_full += (room - now - held).later(Cycles(0.0));
        self.latest = (shape.l1, now + held);
        // An instruction enters the queue as the one that is its depth ahead leaves.
        self.dequeued.push_back(now);
        let is_full = self.dequeued.len() as f64 > l2.device.l1.queue_depth;
        Served {
            queued: is_full
                .then(|| self.dequeued.pop_front())
                .flatten()
                .unwrap_or_default(),
            free_at: (now + held).max(room),
            answered,
        }
    }

    pub fn empty(&mut self) {
        self.sets.empty();
    }

    /// When the line of a scalar load is in the scalar cache.
    pub fn scalar_load(
        &mut self,
        address: u64,
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> Cycles {
        let line = address >> self.line_bits;
        tally.caches[LOADS].blocks += 1.0;
        if self.scalar.touch(line) {
            return now;
        }
        let mut misses = Misses::new(self.xcd, false, now, l2);
        misses.add(line, 1, l2, tally);
        misses.send(l2, tally);
        misses.arrived
    }

    /// When the data is delivered, and when there is room for more requests; likewise `write`.
    fn load(
        &mut self,
        shape: &Shape,
        origin: u64,
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> (Cycles, Cycles) {
        let (device, is_cached) = (l2.device, !shape.non_temporal && !shape.coherent);
        let mut misses = Misses::new(self.xcd, shape.non_temporal, now, l2);
        let (mut first_set, mut in_first_set) = (None, 0);
        if let Some(rows) = self.whole_rows(shape, origin) {
            let (length, run) = (self.sets.count, self.sets.count.min(1 << misses.fill_bits));
            for row in rows.map(|row| row * length) {
                if !(is_cached && self.sets.touch_row(row)) {
                    (first_set, in_first_set) = (Some(0), in_first_set + 1);
                    let mut line = row;
                    while line < row + length {
                        misses.add(line, run as u32, l2, tally);
                        line += run;
                    }
                }
            }
        } else {
            let mut previous = None;
            for line in shape
                .blocks_at(origin)
                .map(|block| block.address >> self.line_bits)
            {
                if previous.replace(line) != Some(line) && !(is_cached && self.sets.touch(line)) {
                    let set = self.sets.set_of(line);
                    in_first_set += u32::from(*first_set.get_or_insert(set) == set);
                    misses.add(line, 1, l2, tally);
                }
            }
        }
        misses.send(l2, tally);
        let Misses {
            lines: filled,
            arrived,
            waited,
            ..
        } = misses;
        // More lines than may be in flight at once go in several trips.
        let trips = self.mshrs.trips(filled);
        let arrived = arrived + (arrived - now) * (trips - 1.0);
        tally.caches[LOADS].l1_reads += f64::from(filled);
        tally.caches[LOADS].read_latency += waited;
        let filling = device.l1.fill * f64::from(filled);
        tally.caches[LOADS].l1_busy += shape.l1.cycles.later(filling);
        let unhindered = arrived + device.l1.latency + shape.l1.cycles;
        self.delivered = unhindered.later(self.delivered + filling);
        let mut room = self.mshrs.add(filled, arrived);
        if let Some(set) = first_set.filter(|_| in_first_set >= CROWDING_MISSES) {
            room =
                room.later(self.pending_ways[set].add(in_first_set, arrived + device.l1.latency));
        }
        (self.delivered, room)
    }

    /// The rows that an access covers, if it covers nothing else and the sets can take them whole.
    #[inline(always)]
    fn whole_rows(&self, shape: &Shape, origin: u64) -> Option<Range<u64>> {
        let bits = self.line_bits + self.sets.row_bits()?;
        let span = shape.unbroken.as_ref()?;
        let [start, end] = [span.start, span.end].map(|offset| offset.wrapping_add(origin));
        ((start | end).trailing_zeros() >= bits).then_some(start >> bits..end >> bits)
    }

    fn write(
        &mut self,
        shape: &Shape,
        origin: u64,
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> (Cycles, Cycles) {
        let acknowledged = l2.write(self.xcd, (shape, origin), now, tally);
        let sending = l2.device.l1.write_busy
            * (shape.blocks.len() as f64 - f64::from(shape.l1.short_writes) / 2.0);
        tally.caches[STORES].l1_busy += shape.l1.cycles.later(sending);
        let room = self.mshrs.add(shape.blocks.len() as u32, acknowledged);
        (acknowledged + shape.l1.cycles, room.later(now + sending))
    }
}
