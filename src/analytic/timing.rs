//! The timing equations: each unit's busy time and the lifetime of a workgroup, joined.
//!
//! Under load the clock slows, by the rule in `hardware::power`. That depends
//! on the time, so the two are solved together, along the time's tangent at a near guess.
//!
//! Where workgroups differ, the bulk of them goes through rounds as an even launch would. The
//! launch takes no less than that, and no less than the schedule of all its strata.

use super::latency::{Lifetime, awaiting_fills};
use super::queueing::{Owed, Part, Rounds, contention, overlap, overlap_with, unit_exponent};
use super::resolved::ResolvedDemand;
use super::schedule::Schedule;
use super::uneven::{Bulk, Filling, Load, OWN_UNITS, SHARED_UNITS};
use super::{issue, l1, l2, launch};
use crate::device::Device;
use crate::hardware::dispatch::{dispatch_busy, with_overhead};
use crate::hardware::dram::{crowding_workgroups, ramp};
use crate::hardware::issue::{pairing, release_cycles, scalar_cycles};
use crate::hardware::power::{self, Events, OperatingPoint};
use crate::hardware::{Occupancy, lds};
use crate::prediction::{PerUnit, Unit, warnings};
use crate::units::{Bytes, Cycles, Megahertz, Nanoseconds};
use crate::work::{Demand, Instructions, Launch, LaunchKind, Origin};
use crate::{Error, Result, interrupt};

/// A tangent holds over this much of the stretch. A clock that lies further off gets another.
const TANGENT_REACH: f64 = 0.01;
const MOST_TANGENTS: usize = 6;
/// Under the cap memory's latency is fewer clocks, which changes the power. The two are solved again
/// until the clock moves by less than this share.
const SETTLED_CLOCK: f64 = 1e-3;
const MOST_CLOCKS: usize = 4;
/// A schedule that memory limits does follow the clock once that is low enough.
const LEAST_SLOPE: f64 = 0.1;

/// A launch, timed. Clocks are those of the peak frequency.
pub(super) struct Timing<'a> {
    pub work: ResolvedDemand<'a>,
    pub occupancy: Occupancy,
    /// The rounds of the bulk of the workgroups, and how long one of those holds its slots.
    pub rounds: Rounds,
    pub held: Cycles,
    /// How long one of them would fill the L1 with its misses.
    pub in_l1: Cycles,
    /// That of the mean wave.
    pub lifetime: Lifetime,
    /// The time that the waves would take if no unit were ever busy.
    pub unloaded: Cycles,
    /// How far waves queue to issue.
    contention: f64,
    /// How far a workgroup queues for the units on the chip: not at all if its lifetime has its turns there.
    queueing: f64,
    /// How well the units overlap.
    exponent: f64,
    /// How long fences hold up each L2, and so all that lies beyond it.
    fenced: Cycles,
    /// The share of memory instructions that are spills.
    spilled: f64,
    /// For a unit of a compute unit, that of the busiest one.
    pub busy: PerUnit<Cycles>,
    load: power::Load,
    /// How far the waves pair their instructions.
    pairing: f64,
    /// How much longer a clock is than at the peak frequency.
    pub stretch: f64,
    /// From the first wave's launch to the last wave's end.
    pub running: Cycles,
    /// The part of it in which the first waves wait for their code.
    pub code_wait: Cycles,
    /// Where workgroups differ, how long they keep the device full.
    pub filling: Option<Filling>,
    pub time: Nanoseconds,
}

impl<'a> Timing<'a> {
    #[inline]
    pub fn of(demand: &'a Demand, device: &Device, kind: LaunchKind) -> Result<Self> {
        Self::with_crowding(demand, device, kind, 0.0)
    }

    /// With so many more long workgroups on the busiest compute unit, where chance places them.
    pub fn with_crowding(
        demand: &'a Demand,
        device: &Device,
        kind: LaunchKind,
        crowding: f64,
    ) -> Result<Self> {
        let mut timing = Self::waiting_at(device.chip.clock, demand, device, kind, crowding)?;
        for _ in 0..MOST_CLOCKS {
            let by_cap = (timing.stretch / (1.0 + device.chip.clock_droop)).max(1.0);
            let clock = device.chip.clock / by_cap;
            if (clock / timing.work.clock - 1.0).abs() <= SETTLED_CLOCK {
                break;
            }
            timing = Self::waiting_at(clock, demand, device, kind, crowding)?;
        }
        Ok(timing)
    }

    /// With memory's latency counted in clocks of this frequency.
    #[inline]
    fn waiting_at(
        clock: Megahertz,
        demand: &'a Demand,
        device: &Device,
        kind: LaunchKind,
        crowding: f64,
    ) -> Result<Self> {
        interrupt::check();
        let launch = &demand.launch;
        let occupancy = Occupancy::of_launch(&device.structure(), launch);
        if occupancy.workgroups_per_cu == 0 {
            let obstacle = Occupancy::obstacle(device, launch.workgroup_size(), launch.resources);
            return Err(Error::CannotLaunch(obstacle.unwrap_or_default()));
        }
        if let (Origin::Streams { locality, .. }, Some(_)) = (&demand.origin, &demand.library)
            && let Some(obstacle) = warnings::too_large(locality.extent, device)
        {
            return Err(Error::CannotLaunch(obstacle));
        }
        let work = ResolvedDemand::at(clock, demand, device, kind);
        let rounds = launch::rounds(launch, occupancy, device);
        let neighbours = match demand.origin {
            Origin::Streams { .. } => rounds.staggered(),
            // Counters do not tell which trips miss, so the fitted shares of stalls include this.
            Origin::Profile { .. } => 0.0,
        };
        let lifetime = Lifetime::of(&work, launch, neighbours, device)?;
        let events = Events {
            issued: &work.issued,
            l1: &work.l1,
            fabric: work.memory.fabric.total(),
            dram: work.memory.dram.total(),
            workgroups: launch.workgroup_count(),
        };
        let pairing = pairing(
            rounds.resident * f64::from(launch.waves_per_workgroup()),
            device,
        );
        let mut timing = Self {
            load: power::Load::of(&events, device),
            pairing,
            lifetime,
            held: lifetime.whole,
            in_l1: lifetime.in_l1,
            unloaded: Cycles(0.0),
            contention: 1.0,
            queueing: 1.0,
            exponent: device.queueing.units,
            fenced: release_cycles(&work.issued, work.memory.xcds, device),
            spilled: demand
                .instructions
                .as_deref()
                .map_or(0.0, Instructions::spilled),
            busy: busy_times(&work, demand, (rounds, pairing), device, kind)?,
            work,
            occupancy,
            rounds,
            stretch: 1.0,
            running: Cycles(0.0),
            code_wait: Cycles(0.0),
            filling: None,
            time: Nanoseconds(0.0),
        };
        if demand.is_partial() {
            timing.held = timing.held * (1.0 + device.profile.unseen_work);
        }
        if demand.strata.is_empty() {
            timing.run_rounds(launch, 1.0, kind, device);
        } else {
            timing.run_strata(demand, device, kind, crowding)?;
        }
        let (waiting, is_profiled) = match (&demand.origin, &demand.library) {
            (&Origin::Profile { code_misses, .. }, _) => {
                (launch::code_wait(code_misses, launch, kind, device), true)
            }
            (_, Some(call)) => (device.library.start, !call.has_events),
            _ => (Nanoseconds(0.0), false),
        };
        timing.code_wait = waiting.at(device.chip.clock);
        timing.running += timing.code_wait;
        // A profiler puts no events around a launch.
        let unrecorded = device.launch.events.min(device.launch.warm)
            * f64::from(is_profiled && kind != LaunchKind::Queued);
        timing.time =
            with_overhead(timing.running.at(device.chip.clock), kind, device) - unrecorded;
        Ok(timing)
    }

    pub fn operating_point(&self, device: &Device) -> OperatingPoint {
        (self.load).operating_point((self.stretch, self.running), self.time, device)
    }

    /// How many times longer memory takes for what is in flight.
    pub fn crowding(&self, launch: &Launch, device: &Device) -> f64 {
        let in_flight = in_flight(&self.work, launch, self.rounds, device);
        self.work.memory.pattern.crowding(in_flight, device)
    }

    pub fn arithmetic(&self) -> Cycles {
        self.busy[Unit::Valu].max(self.busy[Unit::Matrix])
    }

    /// The last-level cache and memory are one pipe, which is as slow as its narrowest part.
    pub fn beyond_l2(&self) -> Cycles {
        self.busy[Unit::Llc].max(self.busy[Unit::Dram]) + self.fenced
    }

    /// The busy times of the units that run on the compute units' clock, joined.
    fn on_chip(&self) -> Cycles {
        let [scalar, lds, l1, l2] =
            [Unit::Scalar, Unit::Lds, Unit::L1, Unit::L2].map(|unit| self.busy[unit]);
        let [arithmetic, scalar] = [self.arithmetic(), scalar].map(|busy| busy * self.contention);
        let [arithmetic, scalar, lds, l1] =
            [arithmetic, scalar, lds, l1].map(|busy| busy * self.queueing);
        overlap(self.exponent, [arithmetic, scalar, lds, l1, l2])
    }

    /// The time that the waves take at the present clock. Memory, which has its own, is the cause.
    fn joined(&self, on_chip: Cycles, device: &Device) -> Owed {
        let (usual, spilling) = (device.queueing.units, device.empirical.spill_exponent);
        let exponent = match self.spilled {
            0.0 => usual,
            spilled => 1.0 / ((1.0 - spilled) / usual + spilled / spilling.min(usual)),
        };
        let [full, last] = self.rounds.parts().map(
            |Part {
                 lifetimes,
                 own,
                 shared,
             }| {
                let busy = overlap_with(
                    exponent,
                    self.beyond_l2() * shared,
                    on_chip * (own * self.stretch),
                );
                let held = self.held * (lifetimes * self.stretch);
                overlap_with(device.queueing.latency, busy.time, held).through(busy)
            },
        );
        full + last
    }

    /// The same once the dispatcher has fed them. It keeps a steady pace, so it holds none up until it must.
    fn fed(&self, on_chip: Cycles, device: &Device) -> Owed {
        let (waves, dispatch) = (
            self.joined(on_chip, device),
            self.busy[Unit::Dispatch] * self.stretch,
        );
        overlap_with(device.queueing.units, waves.time, dispatch).through(waves)
    }

    /// The least time at the peak clock. The trips that hold the L1's ways include their waits, so
    /// they overlap with nothing else.
    fn floor(&self) -> Cycles {
        let issuing = self.arithmetic().later(self.busy[Unit::Scalar]);
        let serving = self.busy[Unit::Lds].later(self.busy[Unit::L1]);
        issuing
            .later(serving)
            .later(self.in_l1 * self.rounds.workgroups)
    }

    /// Times a launch of like workgroups that do this `share` of all the work, and settles the clock.
    fn run_rounds(&mut self, launch: &Launch, share: f64, kind: LaunchKind, device: &Device) {
        let Rounds {
            workgroups,
            resident,
            ..
        } = self.rounds;
        self.unloaded = (self.held * (workgroups / resident).ceil()).max(self.in_l1 * workgroups);
        let (waves, in_step) = (
            resident * f64::from(launch.waves_per_workgroup()),
            self.work.in_step,
        );
        self.contention = contention(waves, device);
        self.queueing = 1.0 - in_step * (2.0 - resident).max(0.0);
        // Waves of one workgroup that share a SIMD still take it in turn.
        self.exponent = unit_exponent(
            in_step,
            resident.max(waves / f64::from(device.cu.simds)),
            device,
        );
        let used_cus = (launch.workgroup_count() as f64 / f64::from(device.chip.cus)).min(1.0);
        let on_chip = self.on_chip();
        let mut load = self.load;
        (load.draw, load.arithmetic) = (load.draw * share, self.arithmetic() * used_cus);
        let (floor, memory) = (
            self.floor().later(on_chip).later(self.busy[Unit::Dispatch]),
            self.beyond_l2(),
        );
        let roughly = floor.later(memory).later(self.unloaded);
        self.stretch = load.drooped(roughly, device);
        for _ in 0..MOST_TANGENTS {
            let (guess, Owed { time, to_cause }) = (self.stretch, self.fed(on_chip, device));
            let clocked = (time - to_cause) / guess;
            let at = |stretch: f64| {
                (to_cause + clocked * stretch)
                    .later(floor * stretch)
                    .later(memory)
            };
            self.stretch = load.sustained_stretch((guess, at), kind, device);
            self.running = at(self.stretch);
            if (self.stretch - guess).abs() <= TANGENT_REACH {
                break;
            }
        }
        // A last round that is partly empty has fewer workgroups to lead each other.
        let (rounds, scale) = (workgroups / resident, self.held / self.lifetime.whole);
        let each = self.running / rounds.ceil();
        self.running += (self.lifetime.paced(each, scale * self.stretch) - each) * rounds;
    }

    fn run_strata(
        &mut self,
        demand: &Demand,
        device: &Device,
        kind: LaunchKind,
        crowding: f64,
    ) -> Result<()> {
        let (whole, slots, cus) = (self.busy, self.rounds.resident, f64::from(device.chip.cus));
        let one = Rounds {
            workgroups: 1.0,
            resident: 1.0,
            last_share: 1.0,
        };
        let pairing = self.pairing;
        let of_one = |work: &ResolvedDemand<'_>, demand: &Demand| {
            busy_times(work, demand, (one, pairing), device, kind)
        };
        let loads = Load::of_all(
            &demand.strata,
            of_one,
            (whole, self.occupancy),
            (device, self.work.clock),
            kind,
        )?;
        let Some(bulk) = Bulk::of(&loads) else {
            return Ok(());
        };
        let launch = Launch {
            workgroups: [bulk.count as u64, 1, 1],
            ..demand.launch
        };
        let of_all = std::mem::replace(
            &mut self.rounds,
            launch::rounds(&launch, self.occupancy, device),
        );
        (self.held, self.in_l1) = (bulk.lifetime, bulk.in_l1);
        for unit in OWN_UNITS {
            self.busy[unit] = bulk.busy[unit] * (self.rounds.workgroups / bulk.count);
        }
        for unit in SHARED_UNITS {
            self.busy[unit] = bulk.busy[unit];
        }
        self.run_rounds(&launch, bulk.share, kind, device);
        self.filling = Some(Filling::of(
            &loads,
            &bulk,
            (of_all, whole[Unit::Dispatch]),
            (self.running, self.stretch),
            device,
        ));
        if bulk.is_nearly_all {
            return Ok(());
        }

        for unit in OWN_UNITS {
            let all: Cycles = loads
                .iter()
                .map(|load| load.busy[unit] * load.count())
                .sum();
            let each = loads.iter().map(|load| load.busy[unit]);
            self.busy[unit] = each.fold(self.busy[unit].max(all / cus), Cycles::max);
        }
        for unit in SHARED_UNITS {
            self.busy[unit] = whole[unit];
        }
        let mut schedule = Schedule {
            loads: &loads,
            device,
            slots: slots * cus,
            interval: whole[Unit::Dispatch] / demand.launch.workgroup_count() as f64,
            stretch: 1.0,
            crowding,
        };
        let at_peak = schedule.time();
        let arithmetic = |load: &Load<'_>| {
            load.busy[Unit::Valu].max(load.busy[Unit::Matrix])
                * (load.count() / load.stratum.simd_imbalance)
        };
        let mut load = self.load;
        load.arithmetic = loads.iter().map(arithmetic).sum::<Cycles>() / cus;
        // The schedule's time is taken to be linear between the peak clock and a first guess.
        let guess = load.sustained_stretch((1.0, |stretch| at_peak * stretch), kind, device);
        let mut slope = at_peak;
        if guess > 1.0 {
            schedule.stretch = guess;
            slope = ((schedule.time() - at_peak) / (guess - 1.0)).max(at_peak * LEAST_SLOPE);
        }
        let at = |stretch: f64| at_peak + slope * (stretch - 1.0);
        schedule.stretch = load.sustained_stretch((guess, at), kind, device);
        let scheduled = at(schedule.stretch);
        let on_chip = Unit::RATED.iter().filter(|unit| !unit.is_beyond_l2());
        let least = on_chip.fold(self.beyond_l2(), |least, &unit| {
            least.max(self.busy[unit] * schedule.stretch)
        });
        self.running = self.running.max(scheduled).max(least);
        (self.stretch, self.unloaded) = (schedule.stretch, self.unloaded.max(schedule.unloaded()));
        Ok(())
    }
}

fn busy_times(
    work: &ResolvedDemand<'_>,
    demand: &Demand,
    (rounds, pairing): (Rounds, f64),
    device: &Device,
    kind: LaunchKind,
) -> Result<PerUnit<Cycles>> {
    let launch = &demand.launch;
    let workgroups = launch.workgroup_count() as f64;
    let share = rounds.workgroups / workgroups;
    let simds = f64::from(device.cu.simds);
    let (vector, matrix) = issue::simd_cycles(&work.issued, pairing, device)?;
    let mut busy = PerUnit::default();
    // A profile gives the grid as one number, and a partial one has little else to go by.
    let unseen_axes = device.profile.unseen_axes * f64::from(u8::from(demand.is_partial()));
    busy[Unit::Dispatch] = dispatch_busy(launch, unseen_axes, device);
    busy[Unit::Valu] = vector * share / simds;
    busy[Unit::Matrix] = matrix * share / simds;
    busy[Unit::Scalar] = scalar_cycles(&work.issued) * share;
    busy[Unit::Lds] = lds::busy(&work.issued, device) * share;
    let awaiting = match demand.origin {
        Origin::Streams { .. } => awaiting_fills(work, device),
        // Counters do not tell which trips miss.
        Origin::Profile { .. } => Cycles(0.0),
    };
    let serving = l1::busy(&work.l1, device);
    busy[Unit::L1] = serving.max(awaiting).max(work.translating) * share;
    // An unaligned LDS access holds the port through which the SIMDs also reach the L1.
    let unaligned = work.issued.lds_unaligned / work.issued.lds_turns.max(1.0);
    busy[Unit::Lds] += serving * (share * unaligned);
    let in_use = work.memory.xcds / f64::from(device.chip.dies);
    busy[Unit::L2] = l2::busy(&work.l1, work.l2, work.imbalance, device) / in_use
        + release_cycles(&work.issued, work.memory.xcds, device);

    let in_flight = in_flight(work, launch, rounds, device);
    let ramped = |held: Nanoseconds| (held + ramp(held, kind, device)).at(device.chip.clock);
    [busy[Unit::Llc], busy[Unit::Dram]] = work.memory.busy(in_flight, device).map(ramped);
    let unit = Unit::of_atomics(device);
    busy[unit] = busy[unit].later(work.hot_line_cycles(device));
    Ok(busy)
}

/// What memory has in flight, as far as that crowds it.
fn in_flight(work: &ResolvedDemand<'_>, launch: &Launch, rounds: Rounds, device: &Device) -> Bytes {
    let workgroups = launch.workgroup_count() as f64;
    let resident = (rounds.resident * f64::from(device.chip.cus)).min(workgroups);
    let crowding = crowding_workgroups(resident, device) / workgroups;
    let trips_per_wave = ((work.waits.loads + work.waits.stores) / launch.waves()).max(1.0);
    work.memory.dram.total() * (crowding / trips_per_wave)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analytic::analyse;
    use crate::kernel::Description;

    #[test]
    fn the_time_along_a_tangent_is_that_of_the_equations_at_the_same_clock() {
        let (mixbench, mut device) = (
            Description::shipped("mixbench").unwrap(),
            Device::shipped("mi210").unwrap(),
        );
        for iterations in (8..=96).step_by(4) {
            let program = mixbench.bind(
                &[("iterations".into(), iterations.to_string())],
                device.arch(),
            );
            let demand = analyse(&*program.unwrap(), &device.structure()).unwrap();
            for (droop, exponent) in [("0.12", "12"), ("0.5", "12"), ("0.5", "64")] {
                device.set("clock_droop", droop).unwrap();
                device.set("queueing.unit_exponent", exponent).unwrap();
                let timing = Timing::of(&demand, &device, LaunchKind::Warm).unwrap();
                let error = timing.running / timing.fed(timing.on_chip(), &device).time - 1.0;
                assert!(
                    error.abs() < 1e-3,
                    "{iterations} {droop} {exponent}: {error}"
                );
            }
        }
    }
}
