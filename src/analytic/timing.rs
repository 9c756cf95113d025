//! The timing equations: each unit's busy time and the lifetime of a workgroup, joined.
//!
//! Under load the clock slows, in proportion to how busy the arithmetic units are. That depends
//! on the time, so the two are solved together.

use super::latency::Lifetime;
use super::queueing::{Rounds, overlap};
use super::resolved::ResolvedDemand;
use super::{issue, l1, l2, launch};
use crate::device::Device;
use crate::hardware::dispatch::{dispatch_busy, with_overhead};
use crate::hardware::dram::{ExpectedTraffic, cache_busy, ramp};
use crate::hardware::issue::scalar_cycles;
use crate::hardware::{Occupancy, lds};
use crate::prediction::{PerUnit, Unit};
use crate::units::{Cycles, Nanoseconds};
use crate::work::{Demand, LaunchKind, Origin};
use crate::{Error, Result};

/// Each step brings the clock over ten times nearer its final value.
const CLOCK_STEPS: usize = 3;

/// A launch, timed. Clocks are those of the peak frequency.
pub(super) struct Timing<'a> {
    pub work: ResolvedDemand<'a>,
    pub occupancy: Occupancy,
    pub rounds: Rounds,
    pub lifetime: Lifetime,
    /// For a unit of a compute unit, that of the busiest one.
    pub busy: PerUnit<Cycles>,
    /// How much longer a clock is than at the peak frequency.
    pub stretch: f64,
    /// From the first wave's launch to the last wave's end.
    pub running: Cycles,
    pub time: Nanoseconds,
}

impl<'a> Timing<'a> {
    pub fn of(demand: &'a Demand, device: &Device, kind: LaunchKind) -> Result<Self> {
        let launch = &demand.launch;
        let occupancy = Occupancy::of_launch(device, launch);
        if occupancy.workgroups_per_cu == 0 {
            let obstacle = Occupancy::obstacle(device, launch.workgroup_size(), launch.resources);
            return Err(Error::CannotLaunch(obstacle.unwrap_or_default()));
        }
        let work = ResolvedDemand::of(demand, device, kind);
        let rounds = launch::rounds(launch, occupancy, device);
        let mut timing = Self {
            lifetime: Lifetime::of(&work, launch, l1::busy(&work.l1, device), device)?,
            busy: busy_times(&work, demand, rounds, device, kind)?,
            work,
            occupancy,
            rounds,
            stretch: 1.0,
            running: Cycles(0.0),
            time: Nanoseconds(0.0),
        };
        timing.settle_clock(device);
        if let Origin::Profile { code_misses, .. } = demand.origin {
            let waiting = launch::code_wait(code_misses, launch, kind, device);
            timing.running += waiting.at(device.chip.clock);
        }
        if demand.is_partial() {
            timing.running = timing.running * (1.0 + device.profile.unseen_work);
        }
        timing.time = with_overhead(timing.running.at(device.chip.clock), kind, device);
        Ok(timing)
    }

    pub fn arithmetic(&self) -> Cycles {
        self.busy[Unit::Valu].max(self.busy[Unit::Matrix])
    }

    /// The busy times of the units that run on the compute units' clock, joined.
    pub fn on_chip(&self, dispatch: Cycles, device: &Device) -> Cycles {
        let [scalar, lds, l1, l2] =
            [Unit::Scalar, Unit::Lds, Unit::L1, Unit::L2].map(|unit| self.busy[unit]);
        let units = [self.arithmetic(), scalar, lds, l1, l2, dispatch];
        overlap(device.queueing.units, units)
    }

    /// The time that the waves take at the present clock.
    pub fn joined(&self, on_chip: Cycles, device: &Device) -> Cycles {
        let busy = overlap(
            device.queueing.units,
            [on_chip * self.stretch, self.busy[Unit::Dram]],
        );
        (self.rounds).time(
            busy,
            self.lifetime.whole * self.stretch,
            device.queueing.latency,
        )
    }

    fn settle_clock(&mut self, device: &Device) {
        let on_chip = self.on_chip(self.busy[Unit::Dispatch], device);
        let (droop, arithmetic) = (device.chip.clock_droop, self.arithmetic());
        self.running = self.joined(on_chip, device);
        if droop == 0.0 || arithmetic.0 == 0.0 {
            return;
        }
        for _ in 0..CLOCK_STEPS {
            self.stretch = 1.0 + droop * (arithmetic * self.stretch / self.running);
            self.running = self.joined(on_chip, device);
        }
    }
}

fn busy_times(
    work: &ResolvedDemand<'_>,
    demand: &Demand,
    rounds: Rounds,
    device: &Device,
    kind: LaunchKind,
) -> Result<PerUnit<Cycles>> {
    let launch = &demand.launch;
    let workgroups = launch.workgroup_count() as f64;
    let share = rounds.workgroups / workgroups;
    let simds = f64::from(device.cu.simds);
    let (vector, matrix) = issue::simd_cycles(&work.issued, device)?;
    let mut busy = PerUnit::default();
    // A profile gives the grid as one number, and a partial one has little else to go by.
    let unseen_axes = device.profile.unseen_axes * f64::from(u8::from(demand.is_partial()));
    busy[Unit::Dispatch] = dispatch_busy(launch, unseen_axes, device);
    busy[Unit::Valu] = vector * share / simds;
    busy[Unit::Matrix] = matrix * share / simds;
    busy[Unit::Scalar] = scalar_cycles(&work.issued) * share;
    busy[Unit::Lds] = lds::busy(&work.issued, device) * share;
    busy[Unit::L1] = l1::busy(&work.l1, device) * share;
    busy[Unit::L2] = l2::busy(&work.l1, work.l2, work.imbalance, device);

    let resident = (rounds.resident * f64::from(device.chip.cus) / workgroups).min(1.0);
    let trips_per_wave = ((work.waits.loads + work.waits.stores) / launch.waves()).max(1.0);
    let ExpectedTraffic {
        pattern,
        fabric,
        dram,
        ..
    } = work.memory;
    let in_flight = (dram.read + dram.written) * resident / trips_per_wave;
    let memory = pattern
        .busy(dram, in_flight, device)
        .max(cache_busy(fabric, device));
    busy[Unit::Dram] = (memory + ramp(memory, kind, device)).at(device.chip.clock);
    Ok(busy)
}
