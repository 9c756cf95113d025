//! From a run's tallies to a prediction.

use super::clock::Clock;
use super::machine::Outcome;
use super::memory;
use super::sampling::Estimate;
use super::setup::Setup;
use crate::device::Device;
use crate::hardware::dispatch::{busiest_cu_workgroups, dispatch_busy, with_overhead, xcds_in_use};
use crate::hardware::issue::scalar_cycles;
use crate::hardware::{Occupancy, lds};
use crate::prediction::{
    Cause, PerUnit, Prediction, Simulation, Uncertainty, Unit, Utilisation, warnings,
};
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Activity, DramTraffic, Durations, L1Traffic, L2Traffic, LaunchKind};

/// A unit that is busy for less than this share of the run is not what limits it.
const SATURATED: f64 = 0.7;

/// The standard errors to either side that make an 80% interval.
const STANDARD_ERRORS: f64 = 1.28;

const EXTRAPOLATED: &str =
    "part of the launch was simulated and the rest extrapolated; --exact simulates all of it";
const RAN_OUT: &str = "the simulator's work budget ran out before a steady state was measured, so \
    the rest was extrapolated in proportion to its events, which is rough";

/// For how long the busiest instance of each unit is in use.
pub(super) fn busy(setup: &Setup<'_>, outcome: &Outcome) -> PerUnit<Cycles> {
    let (device, launch) = (setup.device, setup.program.launch());
    let Outcome {
        work,
        tally,
        spread,
        ..
    } = outcome;
    let (issued, caches, memory) = (&work.instructions, tally.both(), tally.memory);
    let per_cu = busiest_cu_workgroups(launch, device) / setup.workgroups() as f64;
    let per_simd = per_cu / f64::from(device.cu.simds);
    let mut busy = PerUnit::default();
    busy[Unit::Dispatch] = dispatch_busy(launch, 0.0, device);
    busy[Unit::Valu] = work.vector_busy * per_simd;
    busy[Unit::Matrix] = work.matrix_busy * per_simd;
    busy[Unit::Scalar] = device.issue.simple * scalar_cycles(issued).0 * per_simd;
    busy[Unit::Lds] = lds::busy(issued, device) * per_cu;
    busy[Unit::L1] = caches.l1_busy * per_cu;
    busy[Unit::L2] = caches.l2_busy * spread.l2.busiest_share();
    busy[Unit::Dram] = memory.dram_busy * spread.dram.busiest_share();
    // Without a last-level cache, the links lead straight to memory and count as part of it.
    let linked = if device.has_llc() {
        Unit::Llc
    } else {
        Unit::Dram
    };
    busy[linked] = busy[linked].max(memory.link_busy / xcds_in_use(launch, device) as f64);
    let updating = Unit::of_atomics(device);
    busy[updating] = busy[updating].max(outcome.busy * spread.hot_line);
    busy
}

/// How long the waves take, and how long the dispatch takes.
fn duration(setup: &Setup<'_>, clock: &Clock, device: &Device) -> (Nanoseconds, Nanoseconds) {
    let running = clock.running.at(device.chip.clock);
    let hidden = match setup.kind {
        LaunchKind::Queued => device.sim.queued_overlap.min(device.launch.queued),
        LaunchKind::Cold | LaunchKind::Warm => Nanoseconds(0.0),
    };
    (running, with_overhead(running - hidden, setup.kind, device))
}

fn activity(setup: &Setup<'_>, estimate: &Estimate, elapsed: Cycles) -> Activity {
    let (device, launch, outcome) = (setup.device, setup.program.launch(), &estimate.outcome);
    let Outcome {
        work,
        tally,
        spread,
        ..
    } = outcome;
    let (caches, beyond) = (tally.both(), tally.memory);
    let l2 = L2Traffic {
        reads: caches.l2_reads,
        writes: work.l1.write_requests,
        atomics: work.l1.atomic_requests,
        misses: caches.l2_misses,
    };
    let uncached = beyond.dram.total() / beyond.fabric.total().max(Bytes(1.0));
    Activity {
        has_gaps: false,
        workgroups: setup.workgroups() as f64,
        waves: launch.waves(),
        instructions: Some(
            work.instructions
                .clone()
                .with_lanes(work.lanes, launch)
                .into(),
        ),
        l1: Some(L1Traffic {
            read_requests: caches.l1_reads,
            ..work.l1
        }),
        l2: Some(l2),
        dram: Some(DramTraffic {
            read: caches.fetched,
            written: match setup.waits_for_flush() {
                true => caches.dirtied,
                false => (caches.dirtied - outcome.flushed).max(Bytes(0.0)),
            },
        }),
        l1_set_full: 0.0,
        crowding: 0.0,
        compulsory: None,
        translating: Cycles(0.0),
        untranslated: 0.0,
        awaiting_fills: 0.0,
        hot_line: spread.hot_line,
        round_trips: None,
        cached: device.has_llc().then_some((1.0 - uncached).max(0.0)),
        replicated: Bytes(0.0),
        dram_costs: memory::costs(&beyond, device),
        channel_shares: match l2.requests() > 0.0 {
            true => spread.l2.channels.clone(),
            false => vec![1.0; spread.l2.channels.len()],
        },
        channel_imbalance: Some(spread.l2.imbalance()),
        useful: Some(work.useful),
        durations: Durations {
            elapsed,
            busy: outcome.busy,
            cu_busy: estimate.cu_busy,
            waves: tally.wave,
            l1_misses: caches.read_latency,
            l2_misses: caches.fetch_latency / device.arch().traits().fabric_read_bytes as f64,
            l1_held: (work.l1.cycles + caches.l1_full).min(estimate.cu_busy),
            l1_full: caches.l1_full.min(estimate.cu_busy),
        },
    }
}

fn simulation(estimate: Estimate) -> Simulation {
    let (outcome, extrapolated) = (estimate.outcome, estimate.is_extrapolated);
    let lifetime = outcome.tally.wave.total();
    Simulation {
        stalls: outcome.tally.wave.shares(),
        mean_waves_per_cu: lifetime / estimate.cu_busy,
        events: outcome.events,
        extrapolated,
        simulated_share: (outcome.events as f64 / outcome.work.events()).min(1.0),
        timeline: outcome.timeline,
    }
}

fn warnings(setup: &Setup<'_>, estimate: &Estimate) -> Vec<String> {
    let mut warnings = setup.program.assumptions();
    warnings.extend(warnings::too_large(estimate.extent, setup.device));
    warnings.extend(warnings::uncalibrated(setup.device));
    warnings.extend(estimate.is_extrapolated.then(|| EXTRAPOLATED.to_owned()));
    warnings.extend(estimate.is_truncated.then(|| RAN_OUT.to_owned()));
    warnings.extend(estimate.caveat.iter().map(ToString::to_string));
    warnings
}

pub(super) fn prediction(
    setup: &Setup<'_>,
    estimate: Estimate,
    clock: &Clock,
    device: &Device,
) -> Prediction {
    let outcome = &estimate.outcome;
    let (busy, elapsed) = (busy(setup, outcome), outcome.busy + outcome.flushing);
    let (running, time) = duration(setup, clock, device);
    let point = (clock.load).operating_point((clock.stretch, clock.running), time, device);
    let (mut utilisation, mut bound) = (Utilisation::default(), Unit::Latency);
    let mut busiest = SATURATED;
    for &unit in Unit::RATED {
        let share = (busy[unit] / elapsed).min(1.0);
        utilisation.0[unit] = Some((share * (running / time)) as f32);
        if share > busiest {
            (bound, busiest) = (unit, share);
        }
    }
    let high = (STANDARD_ERRORS * estimate.relative_error).exp();
    let mut prediction = Prediction {
        depends_on_data: None,
        library: None,
        time,
        clock: point.clock,
        power: point.power,
        bound: if time > running * 2.0 {
            Unit::Launch
        } else {
            bound
        },
        utilisation,
        occupancy: Occupancy::of_launch(&device.structure(), setup.program.launch()),
        unvalidated: Vec::new(),
        uncertainties: Vec::new(),
        warnings: warnings(setup, &estimate),
        activity: activity(setup, &estimate, time.at(point.clock)).into(),
        reuse_method: None,
        simulation: Some(Box::new(simulation(estimate))),
    };
    prediction.widen(
        Uncertainty::new(Cause::Sampling, high.recip(), high),
        device,
    );
    prediction
}
