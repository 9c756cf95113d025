//! The analytic engine's answer: from a [`Demand`] and a device to a [`Prediction`].

use super::resolved::ResolvedDemand;
use super::timing::Timing;
use super::{l1, latency, uncertainties, waiting};
use crate::Result;
use crate::device::Device;
use crate::hardware::dram::ExpectedTraffic;
use crate::hardware::peak::least_time;
use crate::hardware::power::OperatingPoint;
use crate::prediction::{Cause, Prediction, Total, Uncertainty, Unit, Utilisation, warnings};
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Activity, Demand, Durations, LaunchKind, Origin};
use derive_more::{Add, Mul};
use std::sync::Arc;

/// How many more long workgroups than in the median may share the busiest compute unit: at best
/// they fall evenly.
const CROWDING: [f64; 2] = [f64::NEG_INFINITY, 2.0];

/// The time alone, for studies that ask many times.
pub(crate) fn time(demand: &Demand, device: &Device, kind: LaunchKind) -> Result<Nanoseconds> {
    demand.in_all(|launch| Ok(Timing::of(launch, device, kind)?.time))
}

/// That, and the time at the card's peak rates.
pub(crate) fn time_and_least(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
) -> Result<[Nanoseconds; 2]> {
    /// A pair that adds up.
    #[derive(Add, Mul)]
    struct Times(Nanoseconds, Nanoseconds);
    let of_launch = |launch: &Demand| -> Result<Times> {
        let timing = Timing::of(launch, device, kind)?;
        let moved = timing.work.memory.dram.total();
        Ok(Times(
            timing.time,
            least_time(launch.instructions.as_deref(), moved, device),
        ))
    };
    let Times(time, least) = demand.in_all(of_launch)?;
    Ok([time, least])
}

/// What the timing counters are named from, for a calibration.
pub(crate) fn durations(demand: &Demand, device: &Device, kind: LaunchKind) -> Result<Durations> {
    Ok(waiting::durations(
        demand,
        &Timing::of(demand, device, kind)?,
        device,
    ))
}

/// The clock and the power alone, likewise.
pub(crate) fn operating_point(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
) -> Result<OperatingPoint> {
    Ok(Timing::of(demand, device, kind)?.operating_point(device))
}

/// What a launch asks of memory, for the advice.
pub(crate) fn expected_traffic(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
) -> ExpectedTraffic {
    ResolvedDemand::of(demand, device, kind).memory
}

/// One launch's answer, before its warnings and uncertainties.
fn answer(demand: &Demand, timing: &Timing<'_>, device: &Device) -> Prediction {
    let activity = Arc::new(activity(demand, timing, device));
    let point = timing.operating_point(device);
    Prediction {
        time: timing.time,
        clock: point.clock,
        power: point.power,
        bound: bound(timing, demand, device),
        utilisation: utilisation(timing, &activity, device),
        occupancy: timing.occupancy,
        unvalidated: Vec::new(),
        uncertainties: Vec::new(),
        warnings: Vec::new(),
        reuse_method: match &demand.origin {
            Origin::Streams { locality, .. } if demand.library.is_none() => Some(locality.method),
            _ => None,
        },
        simulation: None,
        depends_on_data: None,
        library: demand.library.clone(),
        activity,
    }
}

pub(crate) fn predict(demand: &Demand, device: &Device, kind: LaunchKind) -> Result<Prediction> {
    let timing = &Timing::of(demand, device, kind)?;
    let mut prediction = answer(demand, timing, device);
    if !demand.others.is_empty() {
        let other = |own| Ok((answer(own, &Timing::of(own, device, kind)?, device), 1));
        prediction = Total::of(
            [Ok((prediction, 1))]
                .into_iter()
                .chain(demand.others.iter().map(other)),
        )?;
    }
    prediction.warnings = warnings::of(demand, device);
    let mut prediction = prediction.with_uncertainties(demand, device);
    if let Some(call) = &demand.library {
        prediction.note_inert_keys(demand, device, kind);
        return Ok(prediction.times(call.share));
    }
    if let Some(placement) = placement(demand, device, kind, timing.time)? {
        prediction.widen(placement, device);
    }
    for uncertainty in uncertainties::of(demand, device, kind, timing.time)?
        .into_iter()
        .chain(uncertainties::of_power(demand, device, kind, &prediction)?)
    {
        prediction.widen(uncertainty, device);
    }
    try_guesses(&mut prediction, timing.time, demand, device, kind);
    prediction.note_inert_keys(demand, device, kind);
    Ok(prediction)
}

/// Lets an answer span the times on the other data that its launch was tried with, over its `usual` one.
pub(crate) fn try_guesses(
    answer: &mut Prediction,
    usual: Nanoseconds,
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
) {
    if let Some(tried) = &demand.tried {
        let factor =
            |other: &Option<Demand>| Some(time(other.as_ref()?, device, kind).ok()? / usual);
        answer.rest_on_guess(tried.demands.each_ref().map(factor), &tried.remedy, device);
    }
}

/// How far a launch's `time` moves with the long workgroups on the busiest compute unit, if short
/// ones leave their number to chance.
pub(crate) fn placement(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
    time: Nanoseconds,
) -> Result<Option<Uncertainty>> {
    if !demand
        .strata
        .iter()
        .any(|stratum| stratum.placement.is_by_chance)
    {
        return Ok(None);
    }
    let with = |crowding| Timing::with_crowding(demand, device, kind, crowding);
    Ok(Some(Uncertainty::new(
        Cause::Placement,
        (with(CROWDING[0])?.time / time).min(1.0),
        (with(CROWDING[1])?.time / time).max(1.0),
    )))
}

/// Whichever would take longest alone.
fn bound(timing: &Timing<'_>, demand: &Demand, device: &Device) -> Unit {
    let mut alone = timing.busy;
    for unit in [Unit::Llc, Unit::Dram] {
        alone[unit] = alone[unit] / timing.stretch;
    }
    // A library pipelines its loops, so more waves would not hide the time for which one computes.
    let pipelined = timing.arithmetic() * f64::from(demand.library.is_some());
    alone[Unit::Latency] = timing.unloaded - pipelined / timing.rounds.resident;
    alone[Unit::Launch] = timing.time.at(device.chip.clock) - timing.running;
    let mut longest = (Unit::RATED[0], Cycles(0.0));
    for units in [Unit::RATED, &[Unit::Launch, Unit::Latency]] {
        for &unit in units {
            if alone[unit] >= longest.1 {
                longest = (unit, alone[unit]);
            }
        }
    }
    longest.0
}

fn utilisation(timing: &Timing<'_>, activity: &Activity, device: &Device) -> Utilisation {
    let elapsed = timing.time.at(device.chip.clock);
    let hides_matrix_work = activity.useful.is_none() && device.arch().traits().hides_matrix_work();
    let mut utilisation = Utilisation::default();
    for &unit in Unit::RATED {
        let (is_known, stretch) = match unit {
            Unit::Dispatch => (true, timing.stretch),
            Unit::L1 => (activity.l1.is_some(), timing.stretch),
            Unit::L2 => (activity.l2.is_some(), timing.stretch),
            Unit::Llc | Unit::Dram => (activity.dram.is_some(), 1.0),
            Unit::Matrix if hides_matrix_work => (false, timing.stretch),
            _ => (activity.instructions.is_some(), timing.stretch),
        };
        let share = timing.busy[unit] * stretch / elapsed.max(Cycles(f64::MIN_POSITIVE));
        let is_known = is_known && (share > 0.0 || !activity.has_gaps);
        utilisation.0[unit] = is_known.then_some(share as f32);
    }
    utilisation
}

fn activity(demand: &Demand, timing: &Timing<'_>, device: &Device) -> Activity {
    let mut known = Activity {
        workgroups: demand.launch.workgroup_count() as f64,
        waves: demand.launch.waves(),
        instructions: demand.instructions.clone(),
        l1: demand.l1,
        l1_set_full: timing.in_l1 * timing.rounds.workgroups / timing.running.max(Cycles(1.0)),
        hot_line: timing.work.hot_line_cycles(device) / timing.running.max(Cycles(1.0)),
        cached: timing.work.memory.cached(device),
        replicated: timing.work.memory.replicated,
        dram_costs: timing.work.memory.costs(device),
        crowding: timing.crowding(&demand.launch, device) - 1.0,
        compulsory: demand.compulsory(),
        translating: timing.work.translating,
        untranslated: device.tlb.miss * timing.work.untranslated / timing.lifetime.miss_latency,
        durations: waiting::durations(demand, timing, device),
        ..Activity::default()
    };
    match &demand.origin {
        &Origin::Profile {
            l2,
            dram,
            has_gaps,
            l2_imbalance,
            ..
        } => {
            (known.l2, known.dram, known.has_gaps) = (l2, dram, has_gaps);
            known.channel_imbalance = l2_imbalance;
        }
        Origin::Streams { locality, waits } => {
            known.round_trips = Some(waits.loads);
            known.awaiting_fills = latency::awaiting_fills(&timing.work, device)
                / l1::busy(&timing.work.l1, device).later(Cycles(1.0));
            (known.l2, known.dram) = (Some(timing.work.l2), Some(timing.work.memory.fabric));
            known.channel_shares.clone_from(&locality.channel_shares);
            known.channel_imbalance = Some(locality.l2_imbalance);
            known.useful = Some(locality.useful);
        }
    }
    known
}
