//! The timing equations: from a [`Demand`] and a device to a [`Prediction`].

use super::issue::{issue_cycles, matrix_rate};
use super::{Occupancy, PerUnit, Prediction, Unit, Utilisation, dram, l2};
use crate::device::Device;
use crate::units::{Bytes, Cycles, Nanoseconds};
use crate::work::{Activity, Class, Demand, Durations, LaunchKind, MatrixInput, Origin, Waits};
use crate::{Error, Result};

/// The time alone, for studies that ask many times.
pub(crate) fn time(demand: &Demand, device: &Device, kind: LaunchKind) -> Result<Nanoseconds> {
    Ok(predict(demand, device, kind)?.time)
}

pub(crate) fn predict(demand: &Demand, device: &Device, kind: LaunchKind) -> Result<Prediction> {
    let launch = &demand.launch;
    if let Some(obstacle) = Occupancy::obstacle(device, launch.workgroup_size(), launch.resources) {
        return Err(Error::CannotLaunch(obstacle));
    }
    let occupancy = Occupancy::of_launch(device, launch);
    let (workgroups, waves) = (launch.workgroup_count() as f64, launch.waves());
    let (clock, cus) = (device.chip.clock, f64::from(device.chip.cus));
    let issued = demand.instructions.clone().unwrap_or_default();
    let (l2, traffic, late, waits, locality) = match &demand.origin {
        Origin::Profile { l2, dram } => {
            let loads = (issued.loads / 4.0).max(waves);
            let waits = Waits {
                loads,
                beyond_l1: loads,
                stores: waves,
                scalar: waves,
                lds: issued.lds / 4.0,
            };
            (*l2, *dram, Bytes(0.0), waits, None)
        }
        Origin::Streams { waits, locality } => {
            let misses = l2::misses(locality, device, kind);
            (
                Some(misses.l2),
                Some(misses.dram),
                misses.written_late,
                *waits,
                Some(locality),
            )
        }
    };
    let per_cu = (workgroups / cus).ceil();
    let share = per_cu / workgroups;
    let simds = f64::from(device.cu.simds);
    let mut busy = PerUnit::<Cycles>::default();
    let cost = |class: Class| issue_cycles(class, device) * issued.of(class);
    let vector: Cycles = Class::ALL
        .into_iter()
        .filter(|class| class.is_vector())
        .map(cost)
        .sum();
    busy[Unit::Valu] = (vector + device.matrix.hold * issued.matrix) * share / simds;
    for input in MatrixInput::ALL
        .into_iter()
        .filter(|&input| issued.matrix_operations[input as usize] > 0.0)
    {
        busy[Unit::Matrix] +=
            Cycles(issued.matrix_operations[input as usize] / matrix_rate(input, device)?) * share
                / simds;
    }
    busy[Unit::Scalar] = Cycles(issued.of(Class::Scalar) + issued.of(Class::ScalarLoad)) * share;
    busy[Unit::Lds] = device.lds.bank_busy * issued.lds_turns * share;
    busy[Unit::L1] = demand.l1.unwrap_or_default().cycles * share;
    busy[Unit::L2] = l2::busy(demand.l1.as_ref(), &l2.unwrap_or_default(), device)
        * locality.map_or(1.0, |at| at.l2_imbalance);
    busy[Unit::Dram] = dram::busy(traffic.unwrap_or_default(), device).at(clock)
        * locality.map_or(1.0, |at| at.dram_imbalance);
    busy[Unit::Dispatch] = (device.launch.workgroup_interval * workgroups)
        .max(device.launch.wave_interval * waves / f64::from(device.chip.shader_engines));
    let fetched = traffic.unwrap_or_default().read.0 / f64::from(device.l2.line);
    let missing = (fetched / l2.unwrap_or_default().reads.max(1.0)).min(1.0);
    let beyond = device.l2.latency + device.dram.latency.at(clock) * missing;
    let blocked = device.l1.latency * waits.loads
        + beyond * waits.beyond_l1
        + device.l2.write_latency * waits.stores
        + device.issue.scalar_load * waits.scalar
        + device.lds.latency * waits.lds;
    let life = (blocked + Class::ALL.into_iter().map(cost).sum()) / waves + device.launch.turnover;
    busy[Unit::Latency] = life * (per_cu / f64::from(occupancy.workgroups_per_cu)).ceil();
    let units = || Unit::RATED.iter().copied().chain([Unit::Latency]);
    let mut bound = units()
        .max_by(|&a, &b| busy[a].0.total_cmp(&busy[b].0))
        .unwrap_or(Unit::Latency);
    let running = busy[bound]
        * units()
            .map(|unit| (busy[unit] / busy[bound]).powi(8))
            .sum::<f64>()
            .powf(0.125);
    let stretched =
        (running + busy[Unit::Valu].max(busy[Unit::Matrix]) * device.chip.clock_droop).at(clock);
    let time: Nanoseconds = match kind {
        LaunchKind::Cold => stretched + device.launch.warm + device.launch.cold_extra,
        LaunchKind::Warm => stretched + device.launch.warm,
        LaunchKind::Queued => (stretched + device.launch.queued).max(device.launch.queue_interval),
    };
    if time > stretched * 2.0 {
        bound = Unit::Launch;
    }
    let mut utilisation = Utilisation::default();
    for &unit in Unit::RATED {
        utilisation.0[unit] = Some((busy[unit] / time.at(clock)) as f32);
    }
    let resident = (waves / cus).min(occupancy.waves_per_cu.into());
    Ok(Prediction {
        time,
        bound,
        utilisation,
        occupancy,
        unvalidated: Vec::new(),
        warnings: demand.warnings.clone(),
        simulation: None,
        activity: Box::new(Activity {
            workgroups,
            waves,
            instructions: demand.instructions.clone(),
            l1: demand.l1,
            l2,
            dram: traffic.map(|traffic| crate::work::DramTraffic {
                written: traffic.written - late,
                ..traffic
            }),
            channel_shares: locality
                .map(|at| at.channel_shares.clone())
                .unwrap_or_default(),
            channel_imbalance: locality.map(|at| at.l2_imbalance),
            useful: locality.map(|at| at.useful),
            durations: Durations {
                elapsed: time.at(clock),
                busy: running,
                cu_busy: running * cus.min(workgroups),
                wave: running * cus * resident,
                blocked,
                ready: Cycles(0.0),
                read_latency: beyond,
            },
        }),
    })
}
