//! The mechanisms that no calibration covers, and how far each can move an answer's time.
//!
//! A mechanism concerns a share of the work of some units. That work is taken to cost from
//! its [`Cause`]'s low to its high factor times what the model says, and the time follows by how busy
//! the units are, so that a mechanism in an idle unit leaves the answer alone:
//!
//! ```text
//! cost = 1 + share × (factor − 1)
//! time = (1 + busy³ × (cost³ − 1))^⅓
//! ```
//!
//! Scattered lines and partial writes are covered on a device whose fit has seen them.
//!
//! Blind spot: a profile has no addresses, so none of these is seen in it.

use super::cause::{Cause, noticeable};
use super::{Prediction, Uncertainty, Unit};
use crate::device::{ChannelHash, Device, Spread};
use crate::hardware::issue::release_cycles;
use crate::work::{Caveat, Demand, Instructions, Locality, Origin};

/// Fewer whole programs than this do not show a card's errors on others. Microbenchmarks never do.
const ENOUGH_PROGRAMS: usize = 10;

impl Prediction {
    /// The answer, with what its time rests on that no calibration covers.
    pub(crate) fn with_uncertainties(mut self, demand: &Demand, device: &Device) -> Self {
        let of_device = [
            (!device.is_calibrated(), "an uncalibrated device"),
            (device.is_overridden(), "changed device parameters"),
        ];
        let labels = of_device.into_iter();
        (self.unvalidated).extend(labels.filter_map(|(holds, label)| holds.then_some(label)));
        // The errors on operators were measured with all that their addresses do.
        if let Some(call) = &demand.library {
            self.widen(card_spread(&self, device), device);
            if let Some(cause) = device.doubt_about(call) {
                self.rest_on(weigh(cause, 1.0, 1.0), device);
            }
            return self;
        }
        for uncertainty in uncertainties(&self, demand, device) {
            self.widen(uncertainty, device);
        }
        if let Some(hidden) = hidden_conflicts(&self, demand, device) {
            self.rest_on(hidden, device);
        }
        self
    }

    /// Adds an uncertainty, and calls it unvalidated however little it widens the interval.
    fn rest_on(&mut self, uncertainty: Uncertainty, device: &Device) {
        let label = uncertainty.cause;
        self.widen(uncertainty, device);
        if !self.unvalidated.contains(&label) {
            self.unvalidated.push(label);
        }
    }

    /// Adds how far the time moves on other data: by these factors, or by the usual ones where the kernel
    /// could not be timed on it.
    pub(crate) fn rest_on_guess(
        &mut self,
        factors: [Option<f64>; 2],
        remedy: &str,
        device: &Device,
    ) {
        let cause = Cause::AssumedData;
        let [light, heavy] = [0, 1].map(|end| factors[end].unwrap_or(cause.factors()[end]));
        let (low, high) = (light.min(heavy).min(1.0), light.max(heavy).max(1.0));
        // Two trials do not show that no data could move the time.
        self.rest_on(Uncertainty::new(cause, low, high), device);
        if high / low > cause.threshold() {
            let sentence = format!("the time depends on data: {remedy}");
            self.warnings.insert(0, sentence.clone());
            self.depends_on_data = Some(sentence);
        }
    }

    /// Each unvalidated cause, with the least and the most that it makes of the time.
    pub(crate) fn unvalidated_ranges(&self) -> impl Iterator<Item = (&'static str, [f64; 2])> {
        self.unvalidated.iter().map(|&cause| {
            let known = self.uncertainties.iter().find(|own| own.cause == cause);
            (cause, known.map_or([1.0; 2], |own| [own.low, own.high]))
        })
    }

    /// Adds an uncertainty, and calls it unvalidated if it outweighs the device's recorded errors.
    pub(crate) fn widen(&mut self, uncertainty: Uncertainty, device: &Device) {
        if uncertainty.factor() <= noticeable() {
            return;
        }
        if uncertainty.factor() > self.recorded_factor(device).0 {
            self.unvalidated.push(uncertainty.cause);
        }
        self.uncertainties.push(uncertainty);
        self.uncertainties.sort_by(Uncertainty::largest_first);
    }
}

fn uncertainties(answer: &Prediction, demand: &Demand, device: &Device) -> Vec<Uncertainty> {
    let (Origin::Streams { locality, .. }, Some(issued)) = (&demand.origin, &demand.instructions)
    else {
        return Vec::new();
    };
    // Spills are uncertain as a whole, so their addresses do not count a second time.
    let unspilled = 1.0 - issued.spilled();
    let mut uncertainties = Vec::from(of_addresses(answer, locality, unspilled, device));
    uncertainties.extend(of_instructions(answer, issued, device));
    uncertainties.push(card_spread(answer, device));
    if device.is_calibrated() {
        uncertainties.extend(of_borrowed(answer, device));
    }
    let crowded = (locality.l1_crowding).max(answer.activity.l1_set_full.powi(3) / 2.0);
    uncertainties.push(weigh(Cause::L1Sets, waiting(answer), crowded));
    let waited = excess(locality.turns, Cause::TurnTaking.threshold());
    uncertainties.push(weigh(Cause::TurnTaking, 1.0, waited));
    let irregular = f64::from(locality.follows_data);
    uncertainties.push(weigh(Cause::RealData, waiting(answer), irregular));
    if demand.caveats.contains(&Caveat::Waits) {
        uncertainties.push(weigh(Cause::Waiting, 1.0, 1.0));
    }
    if demand.caveats.iter().any(Caveat::is_of_sampling) {
        uncertainties.push(weigh(Cause::ReadInPart, 1.0, 1.0));
    }
    uncertainties
}

fn card_spread(answer: &Prediction, device: &Device) -> Uncertainty {
    let faster = (1.0 + device.dram.card_spread).recip();
    weigh_by(
        Cause::CardSpread,
        busy(answer, &[Unit::Dram]),
        1.0,
        [faster, 1.0],
    )
}

/// Where the L2's busiest channel would hold the launch up, were it not for the hash.
fn hidden_conflicts(answer: &Prediction, demand: &Demand, device: &Device) -> Option<Uncertainty> {
    let Origin::Streams { locality, .. } = &demand.origin else {
        return None;
    };
    let (cause, spared) = (
        Cause::HiddenConflicts,
        locality.unhashed_imbalance / locality.l2_imbalance,
    );
    let slowdown = busy(answer, &[Unit::L2, Unit::Dram]) * spared;
    (device.l2.hash == ChannelHash::Xor && slowdown >= cause.threshold())
        .then(|| weigh(cause, 1.0, excess(slowdown, 1.0)))
}

/// For this share of the accesses.
fn of_addresses(
    answer: &Prediction,
    locality: &Locality,
    accesses: f64,
    device: &Device,
) -> [Uncertainty; 9] {
    let known = &answer.activity;
    // Only a recording of scattered accesses can have given this key a value.
    let unscattered = f64::from(!device.is_fitted("dram.merge_cost_bytes"));
    let (dram, beyond_l1) = (
        busy(answer, &[Unit::Dram]),
        busy(answer, &[Unit::L2, Unit::Llc, Unit::Dram]),
    );
    let [merges, rows, bank] = known.dram_costs.stretches();
    // One wave chasing pointers is recorded on every card.
    let under_load = match locality.extent > device.l2.size && known.waves > 1.0 {
        true => waiting(answer) * unscattered,
        false => 0.0,
    };
    // The pages are counted in a sample of the waves, so the TLBs are full before the count says so.
    let untranslated = match device.tlb.reach.0 {
        0.0 => 0.0,
        reach => excess(
            2.0 * locality.pages.0 / reach,
            Cause::Translation.threshold(),
        ),
    };
    let imbalance = locality.l2_imbalance.max(locality.dram_imbalance);
    let crowded =
        excess(imbalance, Cause::ChannelHash.threshold()) * f64::from(known.workgroups > 1.0);
    let traffic = known.dram.unwrap_or_default();
    let moved = traffic.total().0.max(1.0);
    let nearness = Cause::NearCapacity.threshold().ln();
    let near = (locality.reuses.iter())
        .filter(|reuse| (reuse.distance / device.l2.size).ln().abs() < nearness);
    let undecided: f64 = near.map(|reuse| reuse.lines.fetched.0).sum();
    let hinted = f64::from(locality.non_temporal_loads) * traffic.read.0 / moved;
    let atomics = locality.requests.atomics / locality.requests.requests().max(1.0);
    let merging = excess(merges, 1.0) * unscattered;
    let strided = excess(rows.powi(2), Cause::DramStrides.threshold().powi(2));
    let beyond_l2 = dram.max(busy(answer, &[Unit::Llc]));
    let uncontended = f64::from(!device.is_fitted("l2.atomic_line_ns"));
    let weigh = |cause, busy, share: f64| weigh(cause, busy, share * accesses);
    [
        weigh(Cause::DramStrides, under_load, strided),
        weigh(Cause::Translation, under_load, untranslated),
        weigh(
            Cause::ChannelHash,
            beyond_l1,
            crowded * (1.0 - known.hot_line).max(0.0),
        ),
        weigh(Cause::BankMapping, dram, excess(bank, 1.0)),
        weigh(Cause::NearCapacity, beyond_l2, undecided / moved),
        weigh(Cause::PartialWrites, dram, merging),
        weigh(Cause::NonTemporal, dram, hinted),
        weigh(Cause::Atomics, waiting(answer), atomics * uncontended),
        weigh(Cause::HotLines, known.hot_line.min(1.0), uncontended),
    ]
}

/// What a device's own recordings say nothing of, so that it has another card's value.
fn of_borrowed(answer: &Prediction, device: &Device) -> [Uncertainty; 4] {
    let (durations, borrows) = (answer.activity.durations, |key| {
        f64::from(device.borrows(key))
    });
    let fixed = (1.0 - durations.busy / durations.elapsed).max(0.0);
    let has_other_dies = |fit: &Spread| {
        let mut cards = Device::all_shipped().iter();
        fit.device != device.name()
            && !cards.any(|card| card.name() == fit.device && card.chip.dies == device.chip.dies)
    };
    let is_sibling = device.record.interval.values().all(has_other_dies);
    let moved = answer.activity.dram.unwrap_or_default();
    let unrecorded_mix = f64::from(!device.is_fitted("llc.die_mixed_gbs"))
        * (2.0 * moved.written.0 / moved.total().0.max(1.0)).min(1.0);
    let programs = device
        .record
        .held_out
        .iter()
        .filter(|fold| fold.mix.is_none());
    let is_narrow = programs.count() < ENOUGH_PROGRAMS;
    let unlike = borrows("dram.merge_cost_bytes")
        * f64::from(is_narrow)
        * device.record.novelty(&answer.activity);
    let requests = answer.activity.l2.unwrap_or_default();
    let not_atomic = 1.0 - requests.atomics / requests.requests().max(1.0);
    let (l2, llc) = (busy(answer, &[Unit::L2]), busy(answer, &[Unit::Llc]));
    [
        weigh(Cause::BorrowedMechanisms, 1.0, unlike),
        weigh(Cause::FixedCost, 1.0, fixed * borrows("launch.warm_ns")),
        weigh(Cause::L2Rate, l2, borrows("l2.efficiency") * not_atomic),
        weigh(
            Cause::XcdLinks,
            llc,
            if is_sibling { 1.0 } else { unrecorded_mix },
        ),
    ]
}

fn of_instructions(
    answer: &Prediction,
    issued: &Instructions,
    device: &Device,
) -> [Uncertainty; 4] {
    let fenced = release_cycles(issued, device.chip.dies.into(), device).at(device.chip.clock);
    [
        weigh(Cause::Spills, waiting(answer), issued.spilled()),
        weigh(
            Cause::CompareAndSwap,
            1.0,
            issued.retried / (issued.memory() + issued.lds).max(1.0),
        ),
        weigh(
            Cause::LdsFloatSums,
            busy(answer, &[Unit::Lds]),
            issued.lds_float_sums / issued.lds_turns.max(1.0),
        ),
        weigh(Cause::Fences, 1.0, fenced / answer.time),
    ]
}

/// The share of the time for which the busiest of some units is held.
fn busy(answer: &Prediction, units: &[Unit]) -> f64 {
    let shares = units.iter().filter_map(|&unit| answer.utilisation.of(unit));
    shares.fold(0.0, f64::max).min(1.0)
}

/// The share of the time that follows memory, be it by its rate or by its latency.
fn waiting(answer: &Prediction) -> f64 {
    match answer.bound {
        Unit::Latency => 1.0,
        _ => busy(answer, &[Unit::L1, Unit::L2, Unit::Llc, Unit::Dram]),
    }
}

/// The share of some work that is due to its being `times` the least, once that is `from` or more.
fn excess(times: f64, from: f64) -> f64 {
    if times >= from {
        1.0 - times.recip()
    } else {
        0.0
    }
}

fn weigh(cause: Cause, busy: f64, share: f64) -> Uncertainty {
    weigh_by(cause, busy, share, cause.factors())
}

fn weigh_by(cause: Cause, busy: f64, share: f64, factors: [f64; 2]) -> Uncertainty {
    let [low, high] = factors.map(|factor| {
        let cost = 1.0 + share.min(1.0) * (factor - 1.0);
        (1.0 + busy.powi(3) * (cost.powi(3) - 1.0)).cbrt()
    });
    Uncertainty::new(cause, low, high)
}
