//! Waves and workgroups: what each holds while it is resident.

use super::fetch::InstructionBuffer;
use crate::units::Cycles;
use std::collections::VecDeque;

/// A wait counter: when each of a wave's requests is answered, in the order of issue.
#[derive(Default)]
pub(super) struct Counter(VecDeque<Cycles>);

impl Counter {
    /// The most that it can count; a wave that reaches this stalls.
    pub const MOST: u8 = 63;

    #[inline]
    pub fn push(&mut self, answered: Cycles) {
        let in_order = self.0.back().map_or(answered, |last| answered.later(*last));
        self.0.push_back(in_order);
    }

    /// From when no more than `count` requests are outstanding.
    #[inline]
    pub fn down_to(&mut self, count: u8) -> Cycles {
        let mut answered = Cycles(0.0);
        while self.0.len() > count.into() {
            answered = self.0.pop_front().unwrap_or(answered);
        }
        answered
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
    pub on_trip: bool,
    /// The batch of workgroups in whose tally it counts.
    pub batch: usize,
    pub slot: usize,
    pub cu: usize,
    /// The first port of its SIMD, and that of its compute unit's first SIMD.
    pub simd_ports: usize,
    pub cu_ports: usize,
    pub vector: Counter,
    pub scalar_and_lds: Counter,
    pub started: Cycles,
    /// Where loops are cut, the misses that the whole ones would have made before it started.
    pub missed_before: f64,
    pub running: bool,
}

/// Room for a workgroup, and the workgroup that is in it or was last.
#[derive(Clone, Default)]
pub(super) struct WorkgroupSlot {
    pub workgroup: u64,
    pub batch: usize,
    pub started: Cycles,
    /// Waves that have not ended, and those of them that wait at a barrier.
    pub running: usize,
    pub at_barrier: usize,
    /// When the latest wave ended or reached the barrier.
    pub latest: Cycles,
}
