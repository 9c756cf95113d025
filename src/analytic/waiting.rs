//! Where a wave's time goes, and how long its requests take under load.
//!
//! Little's law gives the time from one wave in a slot to the next. What that exceeds the unloaded
//! lifetime by is spent in queues. Each unit has a share of it in proportion to the length of its
//! M/D/1 queue, `ρ² / 2(1 − ρ)`, as in the fixed-population-mean approximation (Whitt, 1984).
//!
//! The queues towards memory are finite, and fill together. A wave whose loads are in them is blocked.
//! One that finds them full is ready, and one that queues for the dispatcher is not yet alive.
//!
//! Blind spot: waves that wait at a barrier for a sibling in a queue count as being in that queue.

use super::l1;
use super::timing::Timing;
use super::uneven::Filling;
use crate::device::Device;
use crate::prediction::Unit;
use crate::units::Cycles;
use crate::work::{Demand, Durations, Stall};

/// The requests of one instruction, at most. Those of the next have their turns as these return.
const MOST_IN_A_BURST: f64 = 64.0;

/// The shares of a wave's queueing that are spent at each unit. The rest is the dispatcher's.
struct Queues {
    valu: f64,
    matrix: f64,
    scalar: f64,
    lds: f64,
    l1: f64,
    l2: f64,
    memory: f64,
    /// The waves of a compute unit that would queue beyond its L1 if they came at random.
    beyond_l1: f64,
}

impl Queues {
    fn of(filling: &Filling, timing: &Timing<'_>, waves_per_cu: f64, device: &Device) -> Self {
        // No queue is longer than there are waves.
        let busiest = 1.0 - 0.5 / (waves_per_cu + 1.0);
        let per_clock = (filling.lasting + timing.code_wait)
            .later(Cycles(1.0))
            .0
            .recip();
        let length = |busy: Cycles| {
            let load = (busy.0 * per_clock).min(busiest);
            load * load / (2.0 * (1.0 - load))
        };
        let on_chip = |unit| length(filling.busy[unit] * timing.stretch);
        let simds = f64::from(device.cu.simds);
        let lengths = [
            on_chip(Unit::Valu) * simds,
            on_chip(Unit::Matrix) * simds,
            on_chip(Unit::Scalar),
            on_chip(Unit::Lds),
            on_chip(Unit::L1),
            on_chip(Unit::L2),
            length(timing.beyond_l2()),
            on_chip(Unit::Dispatch),
        ];
        let scale = lengths.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip();
        let [valu, matrix, scalar, lds, l1, l2, memory, _] = lengths.map(|own| own * scale);
        Self {
            valu,
            matrix,
            scalar,
            lds,
            l1,
            l2,
            memory,
            beyond_l1: lengths[5] + lengths[6],
        }
    }

    fn to_memory(&self) -> f64 {
        (self.l1 + self.l2 + self.memory).max(f64::MIN_POSITIVE)
    }
}

/// What the mean wave spends in queues while the device is full. The last round drains one by one, unless
/// it has empty slots anyway. So does the first, as far as it queues where the oldest wave goes first.
fn queueing(filling: &Filling, queues: &Queues, timing: &Timing<'_>) -> Cycles {
    let (rounds, held) = (
        filling.rounds.workgroups / filling.rounds.resident,
        filling.held,
    );
    let steady = filling.lasting.min(timing.running) / timing.stretch / rounds - held;
    let in_turn = queues.lds + queues.to_memory();
    let draining = steady * ((1.0 - in_turn / rounds) / 2.0);
    let unused = (held * (rounds.ceil() - rounds)).later(draining);
    // Where a workgroup's waves differ, the shorter ones are not there to queue all the while.
    (steady - unused / rounds).later(Cycles(0.0)) * (timing.lifetime.whole / held).min(1.0)
}

/// The waves' time in the queues towards memory.
struct Backlog {
    /// While their instructions are in those queues, and while they find them full.
    blocked: Cycles,
    turned_away: Cycles,
    /// The share of the former that they wait for stores and atomics.
    by_stores: f64,
    /// How full the queues are, from 0 to 1.
    fill: f64,
    /// What that adds to a read's time beyond the L1, and beyond the L2.
    beyond_l1: Cycles,
    beyond_l2: Cycles,
}

impl Backlog {
    /// From the time that all waves queue there, and for which the device and its compute units are busy.
    fn of(
        queued: Cycles,
        [busy, cu_busy]: [Cycles; 2],
        queues: &Queues,
        timing: &Timing<'_>,
        device: &Device,
    ) -> Self {
        let (work, unloaded) = (&timing.work, &timing.lifetime);
        // Little's law: what a full queue of some depth adds to the time of each of so many requests.
        let when_full = |depth: f64, requests: f64, time: Cycles, unloaded: Cycles| {
            (time * (depth / requests.max(1.0)) - unloaded).later(Cycles(0.0))
        };
        let requests = work.l1.read_requests + work.l1.write_requests + work.l1.atomic_requests;
        let [beyond_l1, beyond_l2] =
            [queues.l2 + queues.memory, queues.memory].map(|part| part / queues.to_memory());
        // Atomics come in a phase of their own, in which no load waits behind them.
        let beside_loads = 1.0 - work.l1.atomic_requests / requests.max(1.0);
        let trips = work.waits.loads * beside_loads + work.waits.stores;
        let before_l1 = when_full(
            device.l1.queue_depth,
            work.issued.memory(),
            cu_busy,
            Cycles(0.0),
        );
        let to_l2 = when_full(
            device.l1.misses_in_flight,
            requests,
            cu_busy,
            unloaded.miss_latency,
        );
        let room = (before_l1 + to_l2 * beyond_l1) * trips;
        let blocked = queued.min(room);
        let fill = blocked / room.later(Cycles(1.0));

        // Waves in step fill their own L1's queue, but no more beyond it than the load there allows.
        let fill_beyond =
            (fill * beyond_l1).min(cu_busy * queues.beyond_l1 / room.later(Cycles(1.0)));
        let to_l2 = (to_l2 * fill_beyond).min(blocked / trips.max(1.0)) * beside_loads;
        let lines = work.memory.fabric.total().0 / f64::from(device.l2.line);
        let in_fabric = f64::from(device.sim.l2_misses) * f64::from(device.l2.channels);
        let to_memory = when_full(in_fabric, lines, busy, unloaded.fabric_latency);
        Self {
            blocked,
            turned_away: (queued - blocked) * (1.0 - device.queueing.unstarted * beyond_l1),
            by_stores: work.waits.stores / trips.max(1.0),
            fill,
            beyond_l1: to_l2,
            beyond_l2: (to_memory * (fill * beyond_l2)).min(to_l2),
        }
    }
}

pub(super) fn durations(demand: &Demand, timing: &Timing<'_>, device: &Device) -> Durations {
    let (work, unloaded, launch) = (&timing.work, &timing.lifetime, &demand.launch);
    let even = Filling {
        rounds: timing.rounds,
        held: timing.held,
        lasting: timing.running - timing.code_wait,
        busy: timing.busy,
        in_tail: Cycles(0.0),
    };
    let filling = timing.filling.as_ref().unwrap_or(&even);
    let (rounds, busy) = (filling.rounds, timing.running / timing.stretch);
    let cus = launch.workgroup_count().min(device.chip.cus.into()) as f64;
    let cu_busy = ((filling.lasting + timing.code_wait) / timing.stretch * cus + filling.in_tail)
        .min(busy * cus);
    let queues = Queues::of(
        filling,
        timing,
        rounds.resident * f64::from(launch.waves_per_workgroup()),
        device,
    );
    let queued = queueing(filling, &queues, timing) * launch.waves();
    let backlog = Backlog::of(
        queued * queues.to_memory(),
        [busy, cu_busy],
        &queues,
        timing,
        device,
    );
    let first_waves = launch.waves() * rounds.resident / rounds.workgroups;

    let mut waves = unloaded.parts * launch.waves();
    waves[Stall::Memory] += backlog.blocked * (1.0 - backlog.by_stores);
    waves[Stall::Draining] += backlog.blocked * backlog.by_stores;
    waves[Stall::ScalarOrLds] += timing.code_wait * first_waves;
    waves[Stall::L1Busy] += backlog.turned_away;
    waves[Stall::ValuBusy] += queued * queues.valu;
    waves[Stall::MatrixBusy] += queued * queues.matrix;
    waves[Stall::ScalarBusy] += queued * queues.scalar;
    waves[Stall::LdsBusy] += queued * queues.lds;

    let serving = l1::busy(&work.l1, device).min(cu_busy);
    // The address unit stops once both the queues behind it are full, and while misses wait for a way.
    let stopped = (cu_busy - serving) * (backlog.fill * backlog.fill);
    let for_ways = demand
        .l1
        .map_or(Cycles(0.0), |own| work.l1.cycles - own.cycles)
        .min(serving);
    // The lines of one trip come back one after another.
    let burst = (work.l1.read_requests / work.waits.beyond_l1.max(1.0)).clamp(1.0, MOST_IN_A_BURST);
    let in_turn = device.l1.fill * ((burst - 1.0) / 2.0);
    let fetches = work.memory.fabric.read.0 / device.arch().traits().fabric_read_bytes as f64;
    Durations {
        elapsed: timing.time.at(device.chip.clock) / timing.stretch,
        busy,
        cu_busy,
        waves,
        l1_misses: (unloaded.miss_latency + in_turn + backlog.beyond_l1) * work.l1.read_requests,
        l2_misses: (unloaded.fabric_latency + backlog.beyond_l2) * fetches,
        l1_held: serving + stopped,
        l1_full: stopped + for_ways,
    }
}
