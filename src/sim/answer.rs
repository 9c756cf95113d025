//! From a run's tallies to a prediction.

use super::Setup;
use super::machine::Outcome;
use crate::model::{Occupancy, PerUnit, Prediction, Simulation, Stall, Stalls, Unit, Utilisation};
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Activity, Class, DramTraffic, Durations, Instructions, LaunchKind};

/// A unit that is busy for less than this share of the run is not what limits it.
const SATURATED: f64 = 0.7;

const EXTRAPOLATED: &str =
    "part of the launch was simulated and the rest extrapolated; --exact simulates all of it";

/// For how long the busiest instance of each unit is in use.
fn busy(setup: &Setup<'_>, outcome: &Outcome) -> PerUnit<Cycles> {
    let (device, tally, spread) = (setup.device, &outcome.tally, &outcome.spread);
    let (workgroups, issued) = (setup.workgroups() as f64, &tally.instructions);
    let per_cu = (workgroups / f64::from(device.chip.cus)).ceil() / workgroups;
    let per_simd = per_cu / f64::from(device.cu.simds);
    let channels = spread.l2.channels.len() as f64;
    let scalar = issued.of(Class::Scalar) + issued.of(Class::ScalarLoad);
    let per_engine = setup.program.launch().waves() / f64::from(device.chip.shader_engines);
    let mut busy = PerUnit::default();
    busy[Unit::Dispatch] = (device.launch.workgroup_interval * workgroups)
        .max(device.launch.wave_interval * per_engine);
    busy[Unit::Valu] = tally.vector_busy * per_simd;
    busy[Unit::Matrix] = tally.matrix_busy * per_simd;
    busy[Unit::Scalar] = device.issue.simple * scalar * per_simd;
    busy[Unit::Lds] = device.lds.bank_busy * issued.lds_turns * per_cu;
    busy[Unit::L1] = tally.l1_busy * per_cu;
    busy[Unit::L2] = tally.l2_busy / channels * spread.l2.imbalance();
    busy[Unit::Dram] = tally.dram_busy / channels * spread.dram.imbalance();
    busy
}

fn activity(setup: &Setup<'_>, outcome: &Outcome, time: Nanoseconds) -> Activity {
    let (launch, tally) = (setup.program.launch(), &outcome.tally);
    let lanes = tally.instructions.vector() * f64::from(launch.wave_size);
    let spent = |wanted: fn(Stall) -> bool| -> Cycles {
        let kinds = Stall::ALL.into_iter().filter(|&stall| wanted(stall));
        kinds.map(|stall| tally.wave[stall as usize]).sum()
    };
    let any_requests = tally.l2.requests() > 0.0;
    Activity {
        workgroups: setup.workgroups() as f64,
        waves: launch.waves(),
        instructions: Some(Instructions {
            active_share: if lanes > 0.0 {
                tally.lanes / lanes
            } else {
                1.0
            },
            ..tally.instructions.clone()
        }),
        l1: Some(tally.l1),
        l2: Some(tally.l2),
        dram: Some(DramTraffic {
            written: match setup.kind {
                // The counters of a lone dispatch stop before its last lines are written back.
                LaunchKind::Warm => tally.dram.written - tally.flushed,
                LaunchKind::Cold | LaunchKind::Queued => tally.dram.written,
            },
            ..tally.dram
        }),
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
    let life: Cycles = tally.wave.into_iter().sum();
    Simulation {
        stalls: Stalls(tally.wave.map(|spent| spent / life)),
        mean_waves_per_cu: life / tally.cu_busy,
        events: outcome.events,
        extrapolated: outcome.extrapolated,
        simulated_share: (outcome.events as f64 / tally.events).min(1.0),
        timeline: outcome.timeline,
    }
}

pub(super) fn prediction(setup: &Setup<'_>, outcome: Outcome) -> Prediction {
    let (device, busy) = (setup.device, busy(setup, &outcome));
    let simds = f64::from(device.chip.cus * device.cu.simds);
    let arithmetic = outcome.tally.vector_busy.max(outcome.tally.matrix_busy) / simds;
    let stretch = 1.0 + device.chip.clock_droop * (arithmetic / outcome.elapsed);
    let running = (outcome.elapsed * stretch).at(device.chip.clock);
    let time = match setup.kind {
        LaunchKind::Cold => running + device.launch.warm + device.launch.cold_extra,
        LaunchKind::Warm => running + device.launch.warm,
        LaunchKind::Queued => (running + device.launch.queued).max(device.launch.queue_interval),
    };
    let (mut utilisation, mut bound) = (Utilisation::default(), Unit::Latency);
    let mut busiest = SATURATED;
    for &unit in Unit::RATED {
        let share = (busy[unit] / outcome.elapsed).min(1.0);
        utilisation.0[unit] = Some((share * (running / time)) as f32);
        if share > busiest {
            (bound, busiest) = (unit, share);
        }
    }
    let mut warnings = setup.program.assumptions();
    warnings.extend(outcome.extrapolated.then(|| EXTRAPOLATED.to_owned()));
    Prediction {
        time,
        bound: if time > running * 2.0 {
            Unit::Launch
        } else {
            bound
        },
        utilisation,
        occupancy: Occupancy::of_launch(device, setup.program.launch()),
        unvalidated: Vec::new(),
        warnings,
        activity: Box::new(activity(setup, &outcome, time)),
        simulation: Some(Box::new(simulation(outcome))),
    }
}
