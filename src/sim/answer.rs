//! From a run's tallies to a prediction.

use super::machine::Outcome;
use super::setup::Setup;
use crate::hardware::dispatch::{busiest_cu_workgroups, dispatch_busy, with_overhead};
use crate::hardware::issue::scalar_cycles;
use crate::hardware::{Occupancy, lds};
use crate::prediction::{
    PerUnit, Prediction, Simulation, Stall, Stalls, Unit, Utilisation, warnings,
};
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Activity, Demand, DramTraffic, Durations, LaunchKind};

/// A unit that is busy for less than this share of the run is not what limits it.
const SATURATED: f64 = 0.7;

const EXTRAPOLATED: &str =
    "part of the launch was simulated and the rest extrapolated; --exact simulates all of it";
const RAN_OUT: &str = "the simulator's work budget ran out before a steady state was measured, so \
    the rest was extrapolated in proportion to its events, which is rough";

/// For how long the busiest instance of each unit is in use.
pub(super) fn busy(setup: &Setup<'_>, outcome: &Outcome) -> PerUnit<Cycles> {
    let (device, tally, spread) = (setup.device, &outcome.tally, &outcome.spread);
    let (launch, issued) = (setup.program.launch(), &tally.instructions);
    let per_cu = busiest_cu_workgroups(launch, device) / setup.workgroups() as f64;
    let per_simd = per_cu / f64::from(device.cu.simds);
    let channels = spread.l2.channels.len() as f64;
    let mut busy = PerUnit::default();
    busy[Unit::Dispatch] = dispatch_busy(launch, 0.0, device);
    busy[Unit::Valu] = tally.vector_busy * per_simd;
    busy[Unit::Matrix] = tally.matrix_busy * per_simd;
    busy[Unit::Scalar] = device.issue.simple * scalar_cycles(issued).0 * per_simd;
    busy[Unit::Lds] = lds::busy(issued, device) * per_cu;
    busy[Unit::L1] = tally.l1_busy * per_cu;
    busy[Unit::L2] = tally.l2_busy / channels * spread.l2.imbalance();
    let beyond_l2 = tally.dram_busy / channels * spread.dram.imbalance();
    // One queue stands for both, and the slower sets its pace.
    let [cache, memory] = setup.expected.busy(Bytes(0.0), device);
    (busy[Unit::Llc], busy[Unit::Dram]) = match cache > memory {
        true => (beyond_l2, beyond_l2 * (memory / cache)),
        false => (
            beyond_l2 * (cache / memory.max(Nanoseconds(1.0))),
            beyond_l2,
        ),
    };
    busy
}

/// How long the waves take at the clock that their load allows, and how long the dispatch takes.
fn duration(setup: &Setup<'_>, outcome: &Outcome) -> (Nanoseconds, Nanoseconds) {
    let (device, tally, clock) = (setup.device, &outcome.tally, setup.device.chip.clock);
    let simds = f64::from(device.chip.cus * device.cu.simds);
    let arithmetic = tally.vector_busy.max(tally.matrix_busy) / simds;
    let clocks = if setup.waits_for_flush() {
        outcome.elapsed
    } else {
        outcome.busy
    };
    let running = (clocks + arithmetic * device.chip.clock_droop).at(clock);
    let hidden = match setup.kind {
        LaunchKind::Queued => device.sim.queued_overlap.min(device.launch.queued),
        LaunchKind::Cold | LaunchKind::Warm => Nanoseconds(0.0),
    };
    (running, with_overhead(running - hidden, setup.kind, device))
}

fn activity(setup: &Setup<'_>, outcome: &Outcome, time: Nanoseconds) -> Activity {
    let (launch, tally) = (setup.program.launch(), &outcome.tally);
    let spent = |wanted: fn(Stall) -> bool| -> Cycles {
        let kinds = Stall::ALL.into_iter().filter(|&stall| wanted(stall));
        kinds.map(|stall| tally.wave[stall as usize]).sum()
    };
    let any_requests = tally.l2.requests() > 0.0;
    Activity {
        has_gaps: false,
        workgroups: setup.workgroups() as f64,
        waves: launch.waves(),
        instructions: Some(
            tally
                .instructions
                .clone()
                .with_lanes(tally.lanes, launch)
                .into(),
        ),
        l1: Some(tally.l1),
        l2: Some(tally.l2),
        dram: Some(DramTraffic {
            written: match setup.waits_for_flush() {
                true => tally.dram.written,
                false => tally.dram.written - tally.flushed,
            },
            ..tally.dram
        }),
        l1_set_full: 0.0,
        round_trips: None,
        cached: setup.expected.cached(setup.device),
        strayed: setup.expected.strayed,
        dram_costs: setup.expected.costs(setup.device),
        channel_shares: match any_requests {
            true => outcome.spread.l2.channels.clone(),
            false => vec![1.0; outcome.spread.l2.channels.len()],
        },
        channel_imbalance: Some(outcome.spread.l2.imbalance()),
        useful: Some(tally.useful),
        durations: Durations {
            elapsed: time.at(setup.device.chip.clock),
            busy: outcome.busy,
            cu_busy: tally.cu_busy,
            wave: spent(|_| true),
            blocked: spent(|stall| stall != Stall::Executing && !stall.is_ready()),
            ready: spent(Stall::is_ready),
            read_latency: tally.read_latency / tally.l1.read_requests.max(1.0),
        },
    }
}

fn simulation(outcome: Outcome) -> Simulation {
    let tally = outcome.tally;
    let lifetime: Cycles = tally.wave.into_iter().sum();
    Simulation {
        stalls: Stalls(tally.wave.map(|spent| spent / lifetime)),
        mean_waves_per_cu: lifetime / tally.cu_busy,
        events: outcome.events,
        extrapolated: outcome.extrapolated,
        simulated_share: (outcome.events as f64 / tally.events).min(1.0),
        timeline: outcome.timeline,
    }
}

pub(super) fn prediction(setup: &Setup<'_>, demand: &Demand, outcome: Outcome) -> Prediction {
    let (device, busy) = (setup.device, busy(setup, &outcome));
    let (running, time) = duration(setup, &outcome);
    let (mut utilisation, mut bound) = (Utilisation::default(), Unit::Latency);
    let mut busiest = SATURATED;
    for &unit in Unit::RATED {
        let share = (busy[unit] / outcome.elapsed).min(1.0);
        utilisation.0[unit] = Some((share * (running / time)) as f32);
        if share > busiest {
            (bound, busiest) = (unit, share);
        }
    }
    let mut warnings = warnings::of(demand, device);
    warnings.extend(outcome.extrapolated.then(|| EXTRAPOLATED.to_owned()));
    warnings.extend(outcome.ran_out.then(|| RAN_OUT.to_owned()));
    let missed = setup.classes.caveat().filter(|_| outcome.extrapolated);
    warnings.extend(
        missed
            .filter(|own| !demand.caveats.contains(own))
            .map(|own| own.to_string()),
    );
    Prediction {
        time,
        bound: if time > running * 2.0 {
            Unit::Launch
        } else {
            bound
        },
        utilisation,
        occupancy: Occupancy::of_launch(&device.structure(), setup.program.launch()),
        unvalidated: Vec::new(),
        uncertainties: Vec::new(),
        warnings,
        activity: activity(setup, &outcome, time).into(),
        reuse_method: None,
        simulation: Some(Box::new(simulation(outcome))),
    }
    .with_uncertainties(demand, device)
}
