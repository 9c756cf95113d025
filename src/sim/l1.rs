//! A compute unit's address unit and vector L1.
//!
//! An instruction holds the unit for the clocks that coalescing gives it. Loads allocate; stores
//! and atomics write through. Data returns in the order of the instructions, whichever wave they
//! are from, so a hit waits for the misses ahead of it. With `sim.l1_requests` in flight the unit
//! finishes its instruction and then stops. So it does when all ways of a set wait for their lines. A
//! non-temporal or coherent load passes the cache by.
//!
//! Blind spots: a store does not allocate, and the L1 stands in for the scalar cache.

use super::in_flight::InFlight;
use super::l2::{L2, Request};
use super::tally::Tally;
use super::ways::{self, Ways};
use crate::device::Device;
use crate::hardware::coalesce::L1Cost;
use crate::hardware::shape::Shape;
use crate::statistics::modulo;
use crate::units::Cycles;
use crate::work::{AccessKind, BLOCK_BYTES};

/// Lines per set: a tag bank of the MI100's and MI200's L1.
const WAYS: usize = ways::MOST;
/// Instructions with fewer misses than this in one set are taken never to fill it.
const CROWDING_MISSES: u32 = 8;

/// When an instruction lets go of the unit, and when its wave has the answer.
pub(super) struct Served {
    pub free_at: Cycles,
    pub answered: Cycles,
}

pub(super) struct L1 {
    die: usize,
    sets: Vec<Ways>,
    line_bits: u32,
    in_flight: InFlight,
    sets_in_flight: Vec<InFlight>,
    /// The cost of the latest access, and when the unit was done with it.
    latest: (L1Cost, Cycles),
    /// When the latest load's data is delivered.
    delivered: Cycles,
}

impl L1 {
    pub fn lines(device: &Device) -> usize {
        (device.l1.size.0 / f64::from(device.l1.line)) as usize
    }

    pub fn new(device: &Device, die: usize) -> Self {
        let lines = Self::lines(device);
        let sets = lines.div_ceil(WAYS);
        Self {
            die,
            sets: (0..sets)
                .map(|_| Ways::new(lines / sets, device.sim.replacement))
                .collect(),
            line_bits: BLOCK_BYTES.max(device.l1.line.into()).ilog2(),
            in_flight: InFlight::new(device.sim.l1_requests),
            sets_in_flight: vec![InFlight::new((lines / sets.max(1)) as u32); sets.max(1)],
            latest: Default::default(),
            delivered: Cycles(0.0),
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
        tally.l1_busy += held - shape.l1.cycles;
        self.latest = (shape.l1, now + held);
        Served {
            free_at: (now + held).max(room),
            answered,
        }
    }

    /// When the line of a scalar load is in the cache.
    pub fn scalar_load(
        &mut self,
        address: u64,
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> Cycles {
        let line = address >> self.line_bits;
        if self.hits(line) {
            return now;
        }
        let request = l2.fill(line << self.line_bits);
        l2.read(self.die, request, now, tally).latest
    }

    #[inline]
    fn set_of(&self, line: u64) -> usize {
        modulo(line, self.sets_in_flight.len() as u64) as usize
    }

    #[inline(always)]
    fn hits(&mut self, line: u64) -> bool {
        let set = self.set_of(line);
        self.sets.get_mut(set).is_some_and(|ways| ways.touch(line))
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
        let (mut arrived, mut filled, mut previous) = (now, 0, None);
        let (mut first_set, mut in_first_set) = (None, 0);
        let mut open = Request {
            piece: 0,
            sectors: 0,
            non_temporal: shape.non_temporal,
        };
        let (die, mut waited) = (self.die, Cycles(0.0));
        let mut send = |request: Request, l2: &mut L2<'_>| {
            let answer = l2.read(die, request, now, tally);
            arrived = arrived.later(answer.latest);
            waited += answer.waited;
        };
        for block in shape.blocks_at(origin) {
            let line = block.address >> self.line_bits;
            if previous.replace(line) == Some(line) || (is_cached && self.hits(line)) {
                continue;
            }
            filled += 1;
            let set = self.set_of(line);
            in_first_set += u32::from(*first_set.get_or_insert(set) == set);
            let request = l2.fill(line << self.line_bits);
            if request.piece != open.piece && open.sectors != 0 {
                send(open, l2);
                open.sectors = 0;
            }
            (open.piece, open.sectors) = (request.piece, open.sectors | request.sectors);
        }
        if open.sectors != 0 {
            send(open, l2);
        }
        tally.l1.read_requests += f64::from(filled);
        tally.read_latency += waited;
        let filling = device.l1.fill * f64::from(filled);
        tally.l1_busy += shape.l1.cycles.later(filling);
        let unhindered = arrived + device.l1.latency + shape.l1.cycles;
        self.delivered = unhindered.later(self.delivered + filling);
        let mut room = self.in_flight.add(filled, arrived);
        if let Some(set) = first_set.filter(|_| in_first_set >= CROWDING_MISSES) {
            room =
                room.later(self.sets_in_flight[set].add(in_first_set, arrived + device.l1.latency));
        }
        (self.delivered, room)
    }

    fn write(
        &mut self,
        shape: &Shape,
        origin: u64,
        now: Cycles,
        l2: &mut L2<'_>,
        tally: &mut Tally,
    ) -> (Cycles, Cycles) {
        let mut acknowledged = now;
        let turns = 1.0 + f64::from(shape.l1.atomic_repeats) / shape.blocks.len() as f64;
        for block in shape.blocks_at(origin) {
            let back = l2.write(self.die, block, (shape, turns), now, tally);
            acknowledged = acknowledged.later(back);
        }
        *match shape.kind {
            AccessKind::Atomic => &mut tally.l1.atomic_requests,
            _ => &mut tally.l1.write_requests,
        } += shape.blocks.len() as f64;
        let sending = l2.device.l1.write_busy * shape.blocks.len() as f64;
        tally.l1_busy += shape.l1.cycles.later(sending);
        let room = self.in_flight.add(shape.blocks.len() as u32, acknowledged);
        (acknowledged + shape.l1.cycles, room.later(now + sending))
    }
}
