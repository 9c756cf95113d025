//! What each stratum of an uneven launch costs, and which of them make up its bulk.
//!
//! A workgroup holds its slots until its longest wave ends, so that wave gives the lifetime.

use super::latency::Lifetime;
use super::launch::rounds;
use super::queueing::Rounds;
use super::resolved::ResolvedDemand;
use crate::Result;
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::prediction::{PerUnit, Unit};
use crate::units::{Cycles, Megahertz};
use crate::work::{Demand, LaunchKind, StratumDemand};
use std::ops::RangeInclusive;

/// The lengths, over that of the main stratum, of workgroups that go through rounds with it.
const PEERS: RangeInclusive<f64> = 0.8..=1.25;
/// A launch is even if none is longer than those, and they and the main stratum are such shares of it.
const EVEN_PEERS: f64 = 0.95;
const EVEN_MAIN: f64 = 0.6;

/// The units that each compute unit has to itself, and those that all share.
pub(super) const OWN_UNITS: [Unit; 5] =
    [Unit::Valu, Unit::Matrix, Unit::Scalar, Unit::Lds, Unit::L1];
pub(super) const SHARED_UNITS: [Unit; 3] = [Unit::L2, Unit::Llc, Unit::Dram];

/// One workgroup of a stratum.
pub(super) struct Load<'a> {
    pub stratum: &'a StratumDemand,
    pub lifetime: Lifetime,
    /// How long it holds each unit.
    pub busy: PerUnit<Cycles>,
}

impl<'a> Load<'a> {
    /// The load of each stratum. `busy_times` gives what a demand asks of the units, if the busiest
    /// compute unit runs one workgroup; `whole` holds the shared units' times for the whole launch.
    pub fn of_all(
        strata: &'a [StratumDemand],
        busy_times: impl Fn(&ResolvedDemand<'_>, &Demand) -> Result<PerUnit<Cycles>>,
        (whole, occupancy): (PerUnit<Cycles>, Occupancy),
        (device, clock): (&Device, Megahertz),
        kind: LaunchKind,
    ) -> Result<Vec<Self>> {
        let lifetime = |work: &ResolvedDemand<'_>, demand: &Demand| {
            let neighbours = rounds(&demand.launch, occupancy, device).staggered();
            Lifetime::of(work, &demand.launch, neighbours, device)
        };
        let mut loads = Vec::with_capacity(strata.len());
        for stratum in strata {
            let work = ResolvedDemand::at(clock, &stratum.demand, device, kind);
            let mut busy = busy_times(&work, &stratum.demand)?;
            busy[Unit::Valu] = busy[Unit::Valu] * stratum.simd_imbalance;
            busy[Unit::Matrix] = busy[Unit::Matrix] * stratum.simd_imbalance;
            // Memory's efficiency is that of the whole launch, so its time is shared out by bytes.
            busy[Unit::Llc] = Cycles(work.memory.fabric.total().0);
            busy[Unit::Dram] = Cycles(work.memory.dram.total().0);
            let mut longest = lifetime(&work, &stratum.demand)?;
            if let Some(wave) = &stratum.longest_wave {
                let own = lifetime(&ResolvedDemand::at(clock, wave, device, kind), wave)?;
                longest.whole = longest.whole.max(own.whole);
            }
            loads.push(Self {
                stratum,
                lifetime: longest,
                busy,
            });
        }
        for unit in SHARED_UNITS {
            let total: Cycles = loads.iter().map(|load| load.busy[unit]).sum();
            for load in &mut loads {
                let share = load.busy[unit] / total.max(Cycles(f64::MIN_POSITIVE));
                load.busy[unit] = whole[unit] * (share / load.count());
            }
        }
        Ok(loads)
    }

    pub fn count(&self) -> f64 {
        self.stratum.demand.launch.workgroup_count() as f64
    }
}

/// The workgroups that are about as long as those which take most of the time.
pub(super) struct Bulk {
    pub count: f64,
    /// Their share of the launch's work.
    pub share: f64,
    /// Their mean.
    pub lifetime: Cycles,
    pub in_l1: Cycles,
    /// Summed over them.
    pub busy: PerUnit<Cycles>,
    /// Whether the others are too few and too short to matter by their places in the launch.
    pub is_nearly_all: bool,
}

impl Bulk {
    pub fn of(loads: &[Load<'_>]) -> Option<Self> {
        let work = |load: &Load<'_>| load.count() * load.stratum.length;
        let main = loads.iter().max_by(|a, b| work(a).total_cmp(&work(b)))?;
        let ratio = |load: &Load<'_>| load.stratum.length.max(1.0) / main.stratum.length.max(1.0);
        let peers = || loads.iter().filter(|load| PEERS.contains(&ratio(load)));
        let count: f64 = peers().map(Load::count).sum();
        let all: f64 = loads.iter().map(Load::count).sum();
        let is_nearly_all = count >= EVEN_PEERS * all
            && main.count() >= EVEN_MAIN * all
            && loads.iter().all(|load| ratio(load) <= *PEERS.end());
        let mut busy = PerUnit::default();
        for load in loads {
            if is_nearly_all || PEERS.contains(&ratio(load)) {
                for unit in OWN_UNITS.into_iter().chain(SHARED_UNITS) {
                    busy[unit] += load.busy[unit] * load.count();
                }
            }
        }
        let mean = |part: fn(&Lifetime) -> Cycles| {
            let parts = peers().map(|load| part(&load.lifetime) * load.count());
            parts.sum::<Cycles>() / count
        };
        Some(Self {
            count,
            share: match is_nearly_all {
                true => 1.0,
                false => {
                    peers().map(work).sum::<f64>() / loads.iter().map(work).sum::<f64>().max(1.0)
                }
            },
            lifetime: mean(|lifetime| lifetime.whole),
            in_l1: mean(|lifetime| lifetime.in_l1),
            busy,
            is_nearly_all,
        })
    }
}

/// The first part of a launch, in which its workgroups fill the device and queue. A tail of long ones may follow.
pub(super) struct Filling {
    /// The rounds of all workgroups, and the mean of their lifetimes.
    pub rounds: Rounds,
    pub held: Cycles,
    pub lasting: Cycles,
    /// How long each unit works in that time.
    pub busy: PerUnit<Cycles>,
    /// The lifetimes, in sum, of those that are longer than most.
    pub in_tail: Cycles,
}

impl Filling {
    /// It lasts as long as any unit needs for an even share of all the work, and for as much of the bulk's
    /// rounds as those fill the slots. They take so many `clocks`, each of which is a `stretch` longer.
    pub fn of(
        loads: &[Load<'_>],
        bulk: &Bulk,
        (rounds, dispatch): (Rounds, Cycles),
        (clocks, stretch): (Cycles, f64),
        device: &Device,
    ) -> Self {
        let sum = |part: &dyn Fn(&Load<'_>) -> Cycles| -> Cycles {
            loads.iter().map(|load| part(load) * load.count()).sum()
        };
        let mut busy = PerUnit::default();
        busy[Unit::Dispatch] = dispatch;
        for unit in OWN_UNITS {
            busy[unit] = sum(&|load| load.busy[unit]) / f64::from(device.chip.cus);
        }
        for unit in SHARED_UNITS {
            busy[unit] = sum(&|load| load.busy[unit]);
        }
        let own = OWN_UNITS.map(|unit| busy[unit] * stretch);
        let shared = SHARED_UNITS.map(|unit| busy[unit]);
        let count: f64 = loads.iter().map(Load::count).sum();
        let held = sum(&|load| load.lifetime.whole) / count;
        let is_long = |load: &Load<'_>| load.lifetime.whole > held * *PEERS.end();
        let slots = (rounds.resident * f64::from(device.chip.cus)).min(count);
        let of_bulk = clocks * (bulk.count / slots).min(1.0);
        Self {
            rounds,
            held,
            lasting: own.into_iter().chain(shared).fold(of_bulk, Cycles::max),
            busy,
            in_tail: sum(&|load| load.lifetime.whole * f64::from(is_long(load))),
        }
    }
}
