//! The time of a launch whose workgroups differ, and so keep to no rounds.
//!
//! Batches of like workgroups take the vacant slots in order of dispatch. Between one batch's start
//! or end and the next, each stratum advances at the pace that the equation of `queueing` gives for
//! the workgroups that are then resident:
//!
//! ```text
//! Tᵐ = Lᵐ + Bᵐ        Bₖ = the workgroup's own time on unit k × the workgroups that it shares k with
//! ```
//!
//! Another workgroup counts in full if it uses the unit as much, or if it is queued there too, and
//! otherwise in proportion. For workgroups that are all alike, this gives the rounds of an even launch.

use super::queueing::{contention, overlap};
use super::uneven::{Load, OWN_UNITS, SHARED_UNITS};
use crate::device::Device;
use crate::prediction::Unit;
use crate::units::Cycles;

/// A batch takes at most this share of the slots.
const BATCH_SLOTS: f64 = 1.0 / 16.0;
/// Short workgroups follow each other in a batch's slots, for up to this share of the launch.
const BATCH_TIME: f64 = 1.0 / 48.0;
/// Even a small stratum comes in this many batches, since its members may lie far apart.
const FEWEST_BATCHES: f64 = 16.0;
/// Steps towards the length of a saturated unit's queue.
const QUEUE_STEPS: usize = 6;

/// The device, as a launch finds it.
pub(super) struct Schedule<'a> {
    pub loads: &'a [Load<'a>],
    pub device: &'a Device,
    /// Workgroups that can be resident together.
    pub slots: f64,
    /// From one workgroup's dispatch to the next one's, at best.
    pub interval: Cycles,
    /// How much longer a clock is than at the peak frequency.
    pub stretch: f64,
    /// How many more than usual share the busiest compute unit, of those that chance places.
    pub crowding: f64,
}

#[derive(Clone, Copy)]
struct Batch {
    stratum: usize,
    /// Its last member's place in the order of dispatch.
    place: f64,
    /// Workgroups that run side by side, and how many lifetimes they have left.
    width: f64,
    lifetimes: f64,
}

impl Schedule<'_> {
    /// The least time that the lifetimes alone would take.
    pub fn unloaded(&self) -> Cycles {
        let lifetimes = self.loads.iter().map(|load| load.lifetime.whole);
        lifetimes.fold(self.slot_time(), Cycles::max)
    }

    /// How long the mean slot is held, if no unit is ever busy.
    fn slot_time(&self) -> Cycles {
        let held = |load: &Load<'_>| load.lifetime.whole * (load.count() / self.reach(load));
        self.loads.iter().map(held).sum()
    }

    /// The slots that a stratum can fill.
    fn reach(&self, load: &Load<'_>) -> f64 {
        self.slots * load.stratum.placement.reach
    }

    /// In reverse order of dispatch.
    fn batches(&self) -> Vec<Batch> {
        let (mut batches, longest) = (Vec::new(), self.slot_time() * BATCH_TIME);
        for (stratum, load) in self.loads.iter().enumerate() {
            let (count, width) = (load.count(), (self.reach(load) * BATCH_SLOTS).max(1.0));
            let in_a_row = (longest / load.lifetime.whole.max(Cycles(1.0)))
                .floor()
                .max(1.0);
            let number = (count / (width * in_a_row))
                .ceil()
                .max(FEWEST_BATCHES)
                .min(count);
            let lifetimes = (count / number / width).ceil();
            batches.extend((1..=number as u32).map(|batch| Batch {
                stratum,
                place: load.stratum.place(f64::from(batch) * count / number - 1.0),
                width: count / number / lifetimes,
                lifetimes,
            }));
        }
        batches.sort_by(|a, b| b.place.total_cmp(&a.place));
        batches
    }

    /// From the first wave's launch to the last wave's end.
    pub fn time(&self) -> Cycles {
        const SLACK: f64 = 1e-9;
        let (mut waiting, mut running) = (self.batches(), Vec::<Batch>::new());
        let (mut now, mut dispatcher_free_at) = (Cycles(0.0), Cycles(0.0));
        let share = |batch: &Batch| batch.width / self.reach(&self.loads[batch.stratum]);
        while !(waiting.is_empty() && running.is_empty()) {
            let vacant = 1.0 - running.iter().map(share).sum::<f64>();
            // A batch may start in parts, but not in crumbs.
            let fits = |next: &&mut Batch| vacant + SLACK >= share(next).min(BATCH_SLOTS / 4.0);
            let mut next_start = Cycles(f64::INFINITY);
            if let Some(next) = waiting.last_mut().filter(fits) {
                next_start = dispatcher_free_at;
                if now >= next_start {
                    let width = next.width * ((vacant + SLACK) / share(next)).min(1.0);
                    running.push(Batch { width, ..*next });
                    dispatcher_free_at =
                        now + self.interval * (self.stretch * width * next.lifetimes);
                    next.width -= width;
                    waiting.pop_if(|next| next.width <= 0.0);
                    continue;
                }
            }
            let paces = self.lifetimes(&running);
            let ends = (running.iter()).map(|batch| now + paces[batch.stratum] * batch.lifetimes);
            let until = ends.fold(next_start, Cycles::min);
            running.retain_mut(|batch| {
                let pace = paces[batch.stratum];
                let goes_on = now + pace * batch.lifetimes > until * (1.0 + SLACK);
                batch.lifetimes -= (until - now) / pace;
                goes_on
            });
            now = until;
        }
        now.max(dispatcher_free_at)
    }

    /// Each resident stratum's lifetime in the company of these batches.
    fn lifetimes(&self, running: &[Batch]) -> Vec<Cycles> {
        let mut counts = vec![0.0; self.loads.len()];
        running
            .iter()
            .for_each(|batch| counts[batch.stratum] += batch.width);
        let all = self.loads.iter().zip(counts.iter().copied());
        let resident: Vec<_> = all.clone().filter(|&(_, count)| count > 0.0).collect();
        let (device, cus) = (self.device, f64::from(self.device.chip.cus));
        let own = OWN_UNITS.map(|unit| Queue::new(unit, &resident, 1.0 / cus));
        let shared = SHARED_UNITS.map(|unit| Queue::new(unit, &resident, 1.0));
        let lifetime = |(load, count): (&Load<'_>, f64)| {
            if count == 0.0 {
                return Cycles(0.0);
            }
            let lingering = resident
                .iter()
                .filter(|other| other.0.stratum.length >= load.stratum.lingering);
            let lingering: f64 = lingering.map(|other| other.1).sum();
            let placement = &load.stratum.placement;
            let luck = if placement.is_by_chance {
                self.crowding
            } else {
                0.0
            };
            let on_busiest = (placement.on_busiest_cu(lingering) + luck).min(lingering);
            let more = (on_busiest - lingering / cus).max(0.0);
            let [valu, matrix, scalar, lds, l1] = own.each_ref().map(|queue| {
                load.busy[queue.unit] * ((queue.company(load) + more).max(1.0) * self.stretch)
            });
            let [l2, llc, dram] = (shared.each_ref())
                .map(|queue| load.busy[queue.unit] * queue.company(load).max(1.0));
            let issuing = [valu.max(matrix), scalar];
            let on_cu = resident.iter().map(|other| other.1).sum::<f64>() / cus + more;
            let waves = on_cu * f64::from(load.stratum.demand.launch.waves_per_workgroup());
            let own_turns = (load.busy[Unit::Valu].max(load.busy[Unit::Matrix])) * self.stretch;
            let turns = issuing[0] / own_turns.max(Cycles(f64::MIN_POSITIVE));
            let waves = waves
                .min(turns.max(1.0) * f64::from(load.stratum.demand.launch.waves_per_workgroup()));
            let [arithmetic, scalar] = issuing.map(|busy| busy * contention(waves, device));
            let units = [
                arithmetic,
                scalar,
                lds,
                l1,
                l2 * self.stretch,
                llc.max(dram),
            ];
            let busy = overlap(device.queueing.units, units);
            let alone = load.lifetime.whole.max(Cycles(1.0)) * self.stretch;
            let loaded = overlap(device.queueing.latency, [alone, busy]);
            (load.lifetime).paced(loaded.max(issuing[0].max(issuing[1])), self.stretch)
        };
        all.map(lifetime).collect()
    }
}

/// The workgroups at one unit.
struct Queue {
    unit: Unit,
    /// For each resident stratum: how many there are, and the share of its lifetime that one is served.
    users: Vec<(f64, f64)>,
    /// How many wait there, if they saturate it.
    length: f64,
}

impl Queue {
    /// The unit serves this `share` of the resident workgroups.
    fn new(unit: Unit, resident: &[(&Load<'_>, f64)], share: f64) -> Self {
        let user = |&(load, count): &(&Load<'_>, f64)| (count * share, use_of(load, unit));
        let mut queue = Self {
            unit,
            users: resident.iter().map(user).collect(),
            length: f64::MAX,
        };
        for _ in 0..QUEUE_STEPS {
            queue.length = queue.present(queue.length);
        }
        queue
    }

    /// How many are at the unit, if each visit takes `slowing` times as long as its service.
    fn present(&self, slowing: f64) -> f64 {
        let present = |&(count, served): &(f64, f64)| count * (served * slowing).min(1.0);
        self.users.iter().map(present).sum()
    }

    /// The workgroups that one shares the unit with, itself included.
    fn company(&self, load: &Load<'_>) -> f64 {
        self.present(
            self.length
                .max(use_of(load, self.unit).max(f64::MIN_POSITIVE).recip()),
        )
    }
}

fn use_of(load: &Load<'_>, unit: Unit) -> f64 {
    load.busy[unit] / load.lifetime.whole.max(Cycles(1.0))
}
