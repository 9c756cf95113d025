//! The measures of demand, each of which grows in step with the time that it costs.

use super::Cause;
use crate::device::Device;
use crate::hardware::issue::scalar_cycles;
use crate::prediction::Prediction;
use crate::prediction::Unit::{self, *};
use crate::units::Bytes;
use crate::work::{Activity, BLOCK_BYTES, Instructions};

/// Keeps a ratio finite where one side has no traffic at all.
const TRACE_OF_TRAFFIC: f64 = 1e-3;
/// Up to here, what is fetched again is within the error of sampling.
const FETCHED_ONCE: f64 = 1.05;

const ON_CHIP: &[Unit] = &[Dispatch, Valu, Matrix, Scalar, Lds, L1, L2, Latency];
const PAST_L2: &[Unit] = &[Llc, Dram, Latency];

pub(super) struct Measure {
    pub cause: Cause,
    /// The units that it can hold up.
    pub units: &'static [Unit],
    /// Whether it is an amount, which adds up over launches, and not a ratio.
    pub adds_up: bool,
    /// The value up to which its mechanism is absent, and so explains nothing.
    pub absent: f64,
    pub of: Reading,
}

type Reading = fn(Outcome<'_>) -> Option<f64>;

const fn ratio(cause: Cause, units: &'static [Unit], of: Reading) -> Measure {
    Measure {
        cause,
        units,
        adds_up: false,
        absent: 0.0,
        of,
    }
}

const fn amount(cause: Cause, units: &'static [Unit], of: Reading) -> Measure {
    Measure {
        adds_up: true,
        ..ratio(cause, units, of)
    }
}

/// Where one is a part of another's growth, the part comes later: of two that grew alike, it is named.
pub(super) const MEASURES: &[Measure] = &[
    // The launch
    ratio(
        Cause::Tail,
        &[Valu, Matrix, Scalar, Lds, L1, Latency],
        |own| Some(own.unevenness()),
    ),
    ratio(Cause::SmallGrid, &[Valu, Matrix, Scalar, Lds, L1], |own| {
        Some(own.per_cu().recip().max(1.0))
    }),
    ratio(Cause::SmallGrid, &[Latency], |own| {
        Some((f64::from(own.prediction.occupancy.workgroups_per_cu) / own.per_cu()).max(1.0))
    }),
    amount(Cause::Waves, &[Dispatch, Latency], |own| {
        Some(own.activity().waves)
    }),
    amount(Cause::SmallWorkgroups, &[Dispatch], |own| {
        Some(own.activity().workgroups)
    }),
    ratio(Cause::PowerCap, ON_CHIP, |own| {
        let is_capped = own.prediction.is_capped(own.device);
        Some(if is_capped {
            own.device.chip.clock / own.prediction.clock
        } else {
            1.0
        })
    }),
    // The compute units
    amount(Cause::VectorInstructions, &[Valu, Latency], |own| {
        Some(own.issued()?.vector())
    }),
    amount(Cause::MatrixWork, &[Matrix], |own| {
        Some(own.issued()?.matrix_operations.iter().sum())
    }),
    amount(Cause::ScalarInstructions, &[Scalar], |own| {
        Some(scalar_cycles(own.issued()?).0)
    }),
    amount(Cause::LdsAccesses, &[Lds], |own| {
        own.issued()
            .map(|all| all.lds_turns - all.lds_conflicts - all.lds_unaligned)
    }),
    ratio(Cause::LdsConflicts, &[Lds, Latency], |own| {
        Some(stretch(own.prediction.lds_conflict_share()))
    }),
    ratio(Cause::LdsUnaligned, &[Lds], |own| {
        Some(stretch(
            own.issued()
                .map(|all| all.lds_unaligned / all.lds_turns.max(1.0)),
        ))
    }),
    // The L1 and the L2
    ratio(Cause::MissQueue, &[L1], |own| {
        Some(own.activity().awaiting_fills.max(1.0))
    }),
    amount(Cause::L1Misses, &[L1, L2, Latency], |own| {
        let l1 = own.activity().l1?;
        let requests = l1.read_requests + l1.write_requests + l1.atomic_requests;
        Some(requests * f64::from(own.device.l1.line))
    }),
    amount(Cause::MemoryInstructions, &[L1, Latency], |own| {
        own.issued().map(|all| all.memory() - all.scratch)
    }),
    ratio(Cause::Uncoalesced, &[L1], |own| {
        Some(own.activity().l1?.lookups / own.issued()?.memory())
    }),
    ratio(Cause::L1Conflicts, &[L1], |own| {
        Some(stretch(own.prediction.l1_conflict_share()))
    }),
    ratio(Cause::Translation, &[L1], |own| {
        Some((own.activity().translating / own.activity().l1?.cycles).max(1.0))
    }),
    ratio(Cause::Translation, &[Latency], |own| {
        Some(stretch(Some(own.activity().untranslated)))
    }),
    // Memory
    amount(Cause::DramBytes, &[Llc, Dram], |own| {
        let needed = own.activity().compulsory.zip(own.activity().useful);
        needed
            .map(|(lines, used)| lines.min(used))
            .or(own.distinct())
            .map(|bytes| bytes.0)
    }),
    ratio(Cause::Footprint, PAST_L2, |own| own.fetches()),
    Measure {
        absent: FETCHED_ONCE,
        ..ratio(Cause::L2Misses, PAST_L2, |own| own.fetches())
    },
    ratio(Cause::PartialLines, PAST_L2, |own| {
        let (l1, lines) = (own.activity().l1?, own.activity().compulsory?);
        let asked = l1.read_requests * f64::from(own.device.l1.line)
            + l1.write_requests * BLOCK_BYTES as f64;
        Some((lines.max(Bytes(asked)) / own.activity().useful?).max(1.0))
    }),
    ratio(Cause::Dies, PAST_L2, |own| {
        Some(own.prediction.moved_bytes()? / own.distinct()?)
    }),
    ratio(Cause::Llc, &[Dram, Latency], |own| {
        Some(own.uncached().max(TRACE_OF_TRAFFIC))
    }),
    ratio(Cause::DramEfficiency, &[Dram], |own| {
        own.unnamed_dram_loss()
    }),
    ratio(Cause::Crowding, &[Dram], |own| {
        Some(1.0 + own.activity().crowding)
    }),
    ratio(Cause::PartialWrites, &[Dram], |own| {
        Some(own.activity().dram_costs.stretches()[0])
    }),
    ratio(Cause::DramRows, &[Dram], |own| {
        Some(own.activity().dram_costs.stretches()[1])
    }),
    // Waiting, and conflicts
    amount(Cause::Waits, &[Latency], |own| own.activity().round_trips),
    ratio(Cause::Occupancy, &[Latency], |own| {
        Some(f64::from(own.prediction.occupancy.waves_per_cu).recip())
    }),
    ratio(Cause::L1Sets, &[Dram, Latency], |own| {
        Some(1.0 + own.activity().l1_set_full)
    }),
    ratio(Cause::DramBanks, &[Dram], |own| {
        Some(own.activity().dram_costs.stretches()[2])
    }),
    ratio(Cause::ChannelConflicts, &[L2, Llc, Dram, Latency], |own| {
        Some(if own.is_mostly_atomic() {
            1.0
        } else {
            own.imbalance()
        })
    }),
    amount(Cause::Atomics, &[L2, Llc, Latency], |own| {
        let l1 = own.activity().l1.filter(|_| own.is_mostly_atomic())?;
        Some((l1.atomic_requests + l1.atomic_repeats) * own.imbalance())
    }),
    ratio(Cause::Spills, &[L1, L2, Llc, Dram, Latency], |own| {
        Some(stretch(own.issued().map(Instructions::spilled)))
    }),
];

/// How much longer a unit takes that loses this share of its time.
fn stretch(lost: Option<f64>) -> f64 {
    (1.0 - lost.unwrap_or(0.0)).recip()
}

/// A prediction, with the device that it is for.
#[derive(Clone, Copy)]
pub(in crate::study) struct Outcome<'a> {
    pub prediction: &'a Prediction,
    pub device: &'a Device,
}

impl<'a> Outcome<'a> {
    fn activity(self) -> &'a Activity {
        &self.prediction.activity
    }

    fn issued(self) -> Option<&'a Instructions> {
        self.activity().instructions.as_deref()
    }

    fn per_cu(self) -> f64 {
        self.activity().workgroups / f64::from(self.device.chip.cus)
    }

    /// The busiest compute unit's workgroups over the mean of those that have any.
    fn unevenness(self) -> f64 {
        self.per_cu().ceil() / self.per_cu().max(1.0)
    }

    fn imbalance(self) -> f64 {
        self.prediction.channel_imbalance().unwrap_or(1.0)
    }

    fn is_mostly_atomic(self) -> bool {
        (self.activity().l2).is_some_and(|l2| l2.atomics > l2.requests() / 2.0)
    }

    /// What would leave the L2 if all dies shared it.
    fn distinct(self) -> Option<Bytes> {
        Some(self.prediction.moved_bytes()? - self.activity().replicated)
    }

    /// How often each line that it touches moves: under once if the launch before has left some.
    fn fetches(self) -> Option<f64> {
        Some((self.distinct()? / self.activity().compulsory?).max(TRACE_OF_TRAFFIC))
    }

    fn uncached(self) -> f64 {
        1.0 - self.activity().cached.unwrap_or(0.0)
    }

    /// Memory's time over that at its peak rate, less all that has a measure of its own.
    fn unnamed_dram_loss(self) -> Option<f64> {
        let (prediction, activity) = (self.prediction, self.activity());
        let busy = prediction.time * prediction.utilisation.of(Dram)?;
        let at_peak = prediction.moved_bytes()? * self.uncached() / self.device.dram.bandwidth;
        let named: f64 = activity.dram_costs.stretches().iter().product();
        Some((busy / at_peak / (named * self.imbalance() * (1.0 + activity.crowding))).max(1.0))
    }
}
