//! Why one version of a kernel takes longer than another for the same job.
//!
//! The time of the unit that limits the slower one is a product of a few measures, such as its
//! instructions and the cost of each. The one that grew most is named.

use super::sum::Sum;
use crate::device::Device;
use crate::prediction::{PerUnit, Prediction, Unit};
use crate::units::Nanoseconds;
use std::ops::AddAssign;

/// A measure must grow by this factor to be a reason.
const LEAST_GROWTH: f64 = 1.02;

/// A prediction, with the device that it is for.
type Answer<'a> = (&'a Prediction, &'a Device);

struct Measure {
    cause: &'static str,
    /// What the slower one has or does, with `#` for the factor.
    phrase: &'static str,
    /// Whether it is an amount, which adds up over launches, and not a ratio.
    adds_up: bool,
    /// The units that it can hold up.
    units: &'static [Unit],
    of: fn(Answer<'_>) -> Option<f64>,
}

const COMPUTE: [Unit; 6] = [
    Unit::Valu,
    Unit::Matrix,
    Unit::Scalar,
    Unit::Lds,
    Unit::L1,
    Unit::Latency,
];

fn stretch(lost: f64) -> f64 {
    (1.0 - lost).recip()
}

/// Of two that grew alike, the later is named.
const MEASURES: [Measure; 18] = [
    Measure {
        cause: "tail",
        phrase: "a busiest compute unit with # the share of the work",
        adds_up: false,
        units: &COMPUTE,
        of: |(answer, device)| {
            let per_cu = answer.activity.workgroups / f64::from(device.chip.cus);
            Some(per_cu.ceil() / per_cu)
        },
    },
    Measure {
        cause: "workgroups",
        phrase: "# the workgroups to start",
        adds_up: true,
        units: &[Unit::Dispatch],
        of: |(answer, _)| Some(answer.activity.workgroups),
    },
    Measure {
        cause: "waves",
        phrase: "# the waves to run",
        adds_up: true,
        units: &[Unit::Dispatch, Unit::Latency],
        of: |(answer, _)| Some(answer.activity.waves),
    },
    Measure {
        cause: "vector_instructions",
        phrase: "# the vector instructions",
        adds_up: true,
        units: &[Unit::Valu, Unit::Latency],
        of: |(answer, _)| Some(answer.activity.instructions.as_ref()?.vector()),
    },
    Measure {
        cause: "matrix_work",
        phrase: "# the matrix operations",
        adds_up: true,
        units: &[Unit::Matrix],
        of: |(answer, _)| {
            Some(
                answer
                    .activity
                    .instructions
                    .as_ref()?
                    .matrix_operations
                    .iter()
                    .sum(),
            )
        },
    },
    Measure {
        cause: "scalar_instructions",
        phrase: "# the scalar instructions",
        adds_up: true,
        units: &[Unit::Scalar],
        of: |(answer, _)| {
            Some(crate::hardware::issue::scalar_cycles(answer.activity.instructions.as_ref()?).0)
        },
    },
    Measure {
        cause: "lds_accesses",
        phrase: "# the LDS accesses",
        adds_up: true,
        units: &[Unit::Lds],
        of: |(answer, _)| {
            let issued = answer.activity.instructions.as_ref()?;
            Some(issued.lds_turns - issued.lds_conflicts - issued.lds_unaligned)
        },
    },
    Measure {
        cause: "lds_conflicts",
        phrase: "bank conflicts that take # the LDS's time",
        adds_up: false,
        units: &[Unit::Lds, Unit::Latency],
        of: |(answer, _)| Some(stretch(answer.lds_conflict_share().unwrap_or(0.0))),
    },
    Measure {
        cause: "lds_unaligned",
        phrase: "unaligned accesses that take # the LDS's time",
        adds_up: false,
        units: &[Unit::Lds],
        of: |(answer, _)| {
            let issued = answer.activity.instructions.as_ref()?;
            Some(stretch(issued.lds_unaligned / issued.lds_turns.max(1.0)))
        },
    },
    Measure {
        cause: "memory_instructions",
        phrase: "# the loads and stores",
        adds_up: true,
        units: &[Unit::L1, Unit::Latency],
        of: |(answer, _)| {
            answer
                .activity
                .instructions
                .as_ref()
                .map(|issued| issued.memory() - issued.scratch)
        },
    },
    Measure {
        cause: "uncoalesced",
        phrase: "loads and stores that each hold the L1 # as long",
        adds_up: false,
        units: &[Unit::L1],
        of: |(answer, _)| {
            Some(answer.activity.l1?.cycles.0 / answer.activity.instructions.as_ref()?.memory())
        },
    },
    Measure {
        cause: "l2_requests",
        phrase: "# the requests to the L2",
        adds_up: true,
        units: &[Unit::L1, Unit::L2, Unit::Latency],
        of: |(answer, _)| {
            Some(
                answer.activity.l2?.requests()
                    + answer.activity.l1.unwrap_or_default().atomic_repeats,
            )
        },
    },
    Measure {
        cause: "dram_efficiency",
        phrase: "a pattern that takes memory # as long for each byte",
        adds_up: false,
        units: &[Unit::Dram],
        of: |(answer, _)| {
            Some(answer.time.0 * answer.utilisation.of(Unit::Dram)? / answer.moved_bytes()?.0)
        },
    },
    Measure {
        cause: "dram_bytes",
        phrase: "# the traffic to and from memory",
        adds_up: true,
        units: &[Unit::Llc, Unit::Dram],
        of: |(answer, _)| Some(answer.moved_bytes()?.0),
    },
    Measure {
        cause: "channel_conflicts",
        phrase: "# the share of its requests on the busiest L2 channel",
        adds_up: false,
        units: &[Unit::L2, Unit::Dram],
        of: |(answer, _)| answer.channel_imbalance(),
    },
    Measure {
        cause: "waits",
        phrase: "# the round trips to memory to wait for",
        adds_up: true,
        units: &[Unit::Latency],
        of: |(answer, _)| answer.activity.round_trips,
    },
    Measure {
        cause: "occupancy",
        phrase: "# fewer resident waves",
        adds_up: false,
        units: &[Unit::Latency],
        of: |(answer, _)| Some(f64::from(answer.occupancy.waves_per_cu).recip()),
    },
    Measure {
        cause: SPILLS,
        phrase: "spilled registers that make # the loads and stores",
        adds_up: false,
        units: &[Unit::L1, Unit::L2, Unit::Llc, Unit::Dram, Unit::Latency],
        of: |(answer, _)| Some(stretch(answer.activity.instructions.as_ref()?.spilled())),
    },
];

const SPILLS: &str = "spills";

/// Why one kernel is slower than another, or what changes for one on another card.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// In a word, such as `lds_conflicts`.
    pub cause: &'static str,
    /// In a phrase, such as `3.2× the vector instructions`.
    pub text: String,
}

/// What the measures read, for a launch or for all of a kernel's.
pub(super) struct Readings {
    time: Nanoseconds,
    bound: Unit,
    values: [Option<f64>; MEASURES.len()],
}

impl Readings {
    fn of(answer: Answer<'_>) -> Self {
        Self {
            time: answer.0.time,
            bound: answer.0.bound,
            values: MEASURES.each_ref().map(|measure| (measure.of)(answer)),
        }
    }
}

/// The readings of some launches. Amounts add up, and a ratio counts for as long as its launch takes.
#[derive(Debug, Clone, Default)]
pub(super) struct SummedReadings {
    time: Sum,
    /// The time of the launches that each unit limits.
    limited: PerUnit<Sum>,
    /// Each measure's sum, and the time of the launches that have it.
    values: [[Sum; 2]; MEASURES.len()],
}

fn limits() -> impl Iterator<Item = Unit> {
    Unit::RATED
        .iter()
        .copied()
        .chain([Unit::Launch, Unit::Latency])
}

impl SummedReadings {
    pub fn of(answer: Answer<'_>) -> Self {
        let Readings {
            time,
            bound,
            values,
        } = Readings::of(answer);
        let mut sum = Self {
            time: time.0.into(),
            ..Self::default()
        };
        sum.limited[bound] = sum.time;
        for (at, value) in values.into_iter().enumerate() {
            if let Some(value) = value.filter(|value| value.is_finite()) {
                let weight = if MEASURES[at].adds_up { 1.0 } else { time.0 };
                sum.values[at] = [(value * weight).into(), sum.time];
            }
        }
        sum
    }

    /// The readings of one of so many like runs.
    pub fn finish(&self, runs: f64) -> Option<Readings> {
        let value = |at: usize| {
            let [sum, time] = self.values[at];
            match MEASURES[at].adds_up {
                true => (time == self.time).then(|| sum.value() / runs),
                false => (time > Sum::default()).then(|| sum.value() / time.value()),
            }
        };
        Some(Readings {
            time: Nanoseconds(self.time.value() / runs),
            bound: limits().max_by_key(|&unit| self.limited[unit])?,
            values: std::array::from_fn(value),
        })
    }
}

impl AddAssign for SummedReadings {
    fn add_assign(&mut self, more: Self) {
        self.time += more.time;
        limits().for_each(|unit| self.limited[unit] += more.limited[unit]);
        for (own, more) in
            (self.values.as_flattened_mut().iter_mut()).zip(more.values.as_flattened())
        {
            *own += *more;
        }
    }
}

/// Whether a growth accounts for half of a loss, on a log scale.
fn explains(growth: f64, loss: f64) -> bool {
    growth * growth >= loss
}

impl Reason {
    /// `None` if nothing that holds up the slower one has grown.
    pub(super) fn of(slower: Answer<'_>, faster: Answer<'_>) -> Option<Self> {
        Self::between(&Readings::of(slower), &Readings::of(faster))
    }

    /// As [`Self::of`], for any number of launches.
    pub(super) fn between(slower: &Readings, faster: &Readings) -> Option<Self> {
        let possible = (MEASURES.iter().enumerate())
            .filter(|(_, measure)| measure.units.contains(&slower.bound));
        let grown = possible.filter_map(|(at, measure)| {
            let growth = slower.values[at]? / faster.values[at]?;
            (growth >= LEAST_GROWTH).then_some((measure, growth))
        });
        // Spills raise the traffic at every level, so they come first if they explain half of the loss.
        let loss = slower.time / faster.time;
        let spills = (grown.clone())
            .find(|&(measure, growth)| measure.cause == SPILLS && explains(growth, loss));
        let (measure, growth) = spills.or_else(|| grown.max_by(|a, b| a.1.total_cmp(&b.1)))?;
        Some(Self::grown(measure.cause, measure.phrase, growth))
    }

    /// More launches raise every amount, so they too come first if they explain half of the loss.
    pub(super) fn of_launches(growth: f64, loss: f64) -> Option<Self> {
        (growth > 1.0 && explains(growth, loss))
            .then(|| Self::grown("launches", "# the launches", growth))
    }

    fn grown(cause: &'static str, phrase: &str, growth: f64) -> Self {
        let factor = match growth {
            f64::INFINITY => "all".to_owned(),
            10.0.. => format!("{growth:.0}×"),
            1.5.. => format!("{growth:.1}×"),
            _ => format!("{growth:.2}×"),
        };
        Self {
            cause,
            text: phrase.replace('#', &factor),
        }
    }
}
