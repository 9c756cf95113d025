//! Why one version of a kernel takes longer than another for the same job.
//!
//! The time of the unit that limits the slower one is a product of a few measures, such as its
//! instructions and the cost of each. The one that grew most is named.

use crate::device::Device;
use crate::prediction::{Prediction, Unit};

/// A measure must grow by this factor to be a reason.
const LEAST_GROWTH: f64 = 1.02;

/// A prediction, with the device that it is for.
type Answer<'a> = (&'a Prediction, &'a Device);

struct Measure {
    cause: &'static str,
    /// What the slower one has or does, with `#` for the factor.
    phrase: &'static str,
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
        units: &COMPUTE,
        of: |(answer, device)| {
            let per_cu = answer.activity.workgroups / f64::from(device.chip.cus);
            Some(per_cu.ceil() / per_cu)
        },
    },
    Measure {
        cause: "workgroups",
        phrase: "# the workgroups to start",
        units: &[Unit::Dispatch],
        of: |(answer, _)| Some(answer.activity.workgroups),
    },
    Measure {
        cause: "waves",
        phrase: "# the waves to run",
        units: &[Unit::Dispatch, Unit::Latency],
        of: |(answer, _)| Some(answer.activity.waves),
    },
    Measure {
        cause: "vector_instructions",
        phrase: "# the vector instructions",
        units: &[Unit::Valu, Unit::Latency],
        of: |(answer, _)| Some(answer.activity.instructions.as_ref()?.vector()),
    },
    Measure {
        cause: "matrix_work",
        phrase: "# the matrix operations",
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
        units: &[Unit::Scalar],
        of: |(answer, _)| {
            Some(crate::hardware::issue::scalar_cycles(answer.activity.instructions.as_ref()?).0)
        },
    },
    Measure {
        cause: "lds_accesses",
        phrase: "# the LDS accesses",
        units: &[Unit::Lds],
        of: |(answer, _)| {
            let issued = answer.activity.instructions.as_ref()?;
            Some(issued.lds_turns - issued.lds_conflicts - issued.lds_unaligned)
        },
    },
    Measure {
        cause: "lds_conflicts",
        phrase: "bank conflicts that take # the LDS's time",
        units: &[Unit::Lds, Unit::Latency],
        of: |(answer, _)| Some(stretch(answer.lds_conflict_share().unwrap_or(0.0))),
    },
    Measure {
        cause: "lds_unaligned",
        phrase: "unaligned accesses that take # the LDS's time",
        units: &[Unit::Lds],
        of: |(answer, _)| {
            let issued = answer.activity.instructions.as_ref()?;
            Some(stretch(issued.lds_unaligned / issued.lds_turns.max(1.0)))
        },
    },
    Measure {
        cause: "memory_instructions",
        phrase: "# the loads and stores",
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
        units: &[Unit::L1],
        of: |(answer, _)| {
            Some(answer.activity.l1?.cycles.0 / answer.activity.instructions.as_ref()?.memory())
        },
    },
    Measure {
        cause: "l2_requests",
        phrase: "# the requests to the L2",
        units: &[Unit::L1, Unit::L2],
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
        units: &[Unit::Dram],
        of: |(answer, _)| {
            Some(answer.time.0 * answer.utilisation.of(Unit::Dram)? / answer.moved_bytes()?.0)
        },
    },
    Measure {
        cause: "dram_bytes",
        phrase: "# the traffic to and from memory",
        units: &[Unit::Llc, Unit::Dram],
        of: |(answer, _)| Some(answer.moved_bytes()?.0),
    },
    Measure {
        cause: "channel_conflicts",
        phrase: "# the share of its requests on the busiest L2 channel",
        units: &[Unit::L2, Unit::Dram],
        of: |(answer, _)| answer.channel_imbalance(),
    },
    Measure {
        cause: "waits",
        phrase: "# the round trips to memory to wait for",
        units: &[Unit::Latency],
        of: |(answer, _)| answer.activity.round_trips,
    },
    Measure {
        cause: "occupancy",
        phrase: "# fewer resident waves",
        units: &[Unit::Latency],
        of: |(answer, _)| Some(f64::from(answer.occupancy.waves_per_cu).recip()),
    },
    Measure {
        cause: SPILLS,
        phrase: "spilled registers that make # the loads and stores",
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

impl Reason {
    /// `None` if nothing that holds up the slower one has grown.
    pub(super) fn of(slower: Answer<'_>, faster: Answer<'_>) -> Option<Self> {
        let possible = (MEASURES.iter()).filter(|measure| measure.units.contains(&slower.0.bound));
        let grown = possible.filter_map(|measure| {
            let growth = (measure.of)(slower)? / (measure.of)(faster)?;
            (growth >= LEAST_GROWTH).then_some((measure, growth))
        });
        // Spills raise the traffic at every level, so they come first if they explain half of the loss.
        let explains = |growth: f64| growth * growth >= slower.0.time / faster.0.time;
        let spills =
            (grown.clone()).find(|&(measure, growth)| measure.cause == SPILLS && explains(growth));
        let (measure, growth) = spills.or_else(|| grown.max_by(|a, b| a.1.total_cmp(&b.1)))?;
        let factor = match growth {
            f64::INFINITY => "all".to_owned(),
            10.0.. => format!("{growth:.0}×"),
            1.5.. => format!("{growth:.1}×"),
            _ => format!("{growth:.2}×"),
        };
        Some(Self {
            cause: measure.cause,
            text: measure.phrase.replace('#', &factor),
        })
    }
}
