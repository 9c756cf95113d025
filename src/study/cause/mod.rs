//! Why one prediction takes longer than another: the one explanation that `sweep`, `compare` and
//! `what-if` share.
//!
//! The time of the limiting unit grows with a few measures of demand, such as the bytes that are asked
//! for, the share of each line that is used, and the times that a line is fetched. The one that grew
//! most is named, if it accounts for enough of the slowdown.
//!
//! Blind spot: a unit that does not limit the slower one is not looked at, though it may be nearly as busy.

mod measures;
mod readings;

pub(super) use measures::Outcome;
pub(super) use readings::{Readings, SummedReadings};

/// What a cause says of a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It does more.
    Work,
    /// It does the same, at a higher cost.
    Waste,
    /// Likewise, and a little padding can cure it.
    Conflict,
}

macro_rules! causes {
    ($($Cause:ident: $Kind:ident, $slower:literal, $faster:literal;)*) => {
        /// Why one prediction takes longer than another.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        pub enum Cause {
            $(#[doc = concat!("It is slower since ", $slower, ".")] $Cause,)*
        }

        impl Cause {
            /// The cause in a few words.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$Cause => $slower,)* }
            }

            /// The same, as the faster of the two sees it.
            pub fn relief(self) -> &'static str {
                match self { $(Self::$Cause => $faster,)* }
            }

            pub(super) fn kind(self) -> Kind {
                match self { $(Self::$Cause => Kind::$Kind,)* }
            }
        }
    };
}

causes! {
    ChannelConflicts: Conflict, "requests crowd onto a few L2 channels", "requests spread over more L2 channels";
    L1Conflicts: Conflict, "lanes conflict in the L1's banks", "fewer lanes conflict in the L1's banks";
    LdsConflicts: Conflict, "lanes conflict in the LDS's banks", "fewer lanes conflict in the LDS's banks";
    PartialLines: Waste, "whole cache lines move, and only part of each is used", "more of each cache line is used";
    DramEfficiency: Waste, "reads and writes get in each other's way in memory", "memory comes closer to its peak rate";
    L2Misses: Waste, "lines leave the L2 before they are used again", "more lines stay in the L2 until they are used again";
    L1Misses: Waste, "more requests miss the L1", "fewer requests miss the L1";
    Uncoalesced: Waste, "the lanes' accesses no longer coalesce", "the lanes' accesses coalesce better";
    Occupancy: Waste, "fewer waves are resident to hide latency", "more waves are resident to hide latency";
    Tail: Waste, "the workgroups do not fill the compute units evenly", "the workgroups fill the compute units more evenly";
    SmallWorkgroups: Waste, "workgroups are too small to be started fast enough", "there are fewer workgroups to start";
    Other: Work, "no single mechanism stands out", "no single mechanism stands out";
    DramRows: Waste, "the lines are scattered, so memory opens a row for each", "memory opens fewer rows";
    DramBanks: Conflict, "requests crowd onto a few of memory's banks", "requests spread over more of memory's banks";
    PartialWrites: Waste, "stores fill lines in part, so memory reads them first", "more stores fill whole lines";
    L1Sets: Conflict, "misses queue for one set of the L1", "misses spread over more sets of the L1";
    Atomics: Waste, "atomics meet on a word or a line, and go in turn", "fewer atomics meet on a word or a line";
    Footprint: Waste, "the data no longer stays in the L2 from the launch before", "more of the data stays in the L2 from the launch before";
    Dies: Waste, "several dies each fetch the lines that they share", "fewer dies fetch the same lines";
    Llc: Waste, "less of the traffic stops at the Infinity Cache", "the Infinity Cache serves more of the traffic";
    Crowding: Waste, "memory slows with so much in flight, by the correction `dram.crowding`", "less is in flight, so the correction `dram.crowding` slows memory less";
    Translation: Waste, "the accesses reach more pages than the TLBs hold", "the TLBs hold more of the pages";
    SmallGrid: Waste, "the grid is too small to fill the compute units", "the grid fills more of the compute units";
    PowerCap: Waste, "the power cap lowers the clock", "the power cap leaves a higher clock";
    LdsUnaligned: Waste, "unaligned accesses hold the LDS", "fewer of the LDS's accesses are unaligned";
    Spills: Waste, "registers spill to memory", "fewer registers spill to memory";
    MissQueue: Waste, "the L1 has no room for more misses until earlier ones are back", "misses wait less for room in the L1";
    Launches: Work, "there are more launches", "there are fewer launches";
    Waves: Work, "there are more waves to run", "there are fewer waves to run";
    VectorInstructions: Work, "there are more vector instructions", "there are fewer vector instructions";
    MatrixWork: Work, "there are more matrix operations", "there are fewer matrix operations";
    ScalarInstructions: Work, "there are more scalar instructions", "there are fewer scalar instructions";
    LdsAccesses: Work, "there are more LDS accesses", "there are fewer LDS accesses";
    MemoryInstructions: Work, "there are more loads and stores", "there are fewer loads and stores";
    DramBytes: Work, "there is more data to move to and from memory", "there is less data to move to and from memory";
    Waits: Work, "the waves wait for memory more often", "the waves wait for memory less often";
}

impl Cause {
    /// The name in JSON, such as `channel_conflicts`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A cause, and the factor by which its measure differs between the slower and the faster.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Difference {
    pub cause: Cause,
    pub growth: f64,
}

/// A measure that grows by this factor has come from next to nothing, so the figure says little.
const FROM_NOTHING: f64 = 100.0;

impl Difference {
    /// As the slower of the two sees it.
    pub fn as_loss(self) -> Reason {
        self.told(self.cause.explanation())
    }

    pub fn as_gain(self) -> Reason {
        self.told(self.cause.relief())
    }

    fn told(self, phrase: &str) -> Reason {
        let Self { cause, growth } = self;
        let text = match growth {
            FROM_NOTHING.. => phrase.to_owned(),
            10.0.. => format!("{phrase} ({growth:.0}×)"),
            1.5.. => format!("{phrase} ({growth:.1}×)"),
            _ => format!("{phrase} ({growth:.2}×)"),
        };
        let cause = cause.name();
        Reason { cause, text }
    }
}

/// Why one kernel is slower than another, or what changes for one on other hardware.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The name of a [`Cause`], such as `lds_conflicts`.
    pub cause: &'static str,
    /// In a phrase, such as `there are more vector instructions (3.2×)`.
    pub text: String,
}
