//! Waves and workgroups: what each holds while it is resident.

use super::decode::InstructionBuffer;
use crate::units::Cycles;

/// A wait counter: when each of a wave's latest requests is answered, in the order of issue.
#[derive(Default)]
pub(super) struct Counter {
    ring: Vec<Cycles>,
    issued: usize,
    latest: Cycles,
}

impl Counter {
    /// The most that it can count; a wave that reaches this stalls.
    pub const MOST: u8 = 63;
    const RING: usize = Self::MOST as usize + 1;

    #[inline]
    pub fn push(&mut self, answered: Cycles) {
        self.latest = self.latest.later(answered);
        match self.ring.get_mut(self.issued % Self::RING) {
            Some(place) => *place = self.latest,
            None => self.ring.push(self.latest),
        }
        self.issued += 1;
    }

    /// From when no more than `count` requests are outstanding. The wave must wait until then.
    #[inline]
    pub fn down_to(&mut self, count: u8) -> Cycles {
        // The usual wait needs no look at the ring, which is seldom in the host's cache.
        if count == 0 {
            return self.drain();
        }
        let settled = self
            .issued
            .checked_sub(usize::from(count.min(Self::MOST)) + 1);
        settled.map_or(Cycles(0.0), |last| self.ring[last % Self::RING])
    }

    /// Starts afresh, and says when all that it counted are answered.
    pub fn drain(&mut self) -> Cycles {
        self.issued = 0;
        std::mem::take(&mut self.latest)
    }
}

/// A wave slot, and the wave that is in it or was last.
#[derive(Default)]
pub(super) struct Wave<'a> {
    pub buffer: InstructionBuffer<'a>,
    /// The time up to which the wave's lifetime is accounted for. It runs ahead of the event queue
    /// through steps that no other wave can affect.
    pub time: Cycles,
    /// Its place in the order of dispatch.
    pub dispatch_order: u64,
    /// The clock at which it reached its first access since its latest wait.
    pub clause: Option<u64>,
    /// Whether it has made a global access since it last waited for one.
    pub on_round_trip: bool,
    pub slot: usize,
    pub cu: usize,
    /// The first port of its SIMD, and that of its compute unit's first SIMD.
    pub simd_ports: usize,
    pub cu_ports: usize,
    pub vector: Counter,
    pub scalar_and_lds: Counter,
    pub started: Cycles,
    pub running: bool,
}

/// Room for a workgroup, and the workgroup that is in it or was last.
#[derive(Clone, Default)]
pub(super) struct WorkgroupSlot {
    pub workgroup: u64,
    pub started: Cycles,
    /// Waves that have not ended, and those of them that wait at a barrier.
    pub running: usize,
    pub at_barrier: usize,
    /// When the latest wave ended or reached the barrier.
    pub latest: Cycles,
}
