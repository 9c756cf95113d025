//! Why one prediction is slower than another of the same kernel.
//!
//! Each cause has a measure that grows in step with the time that it costs. Of the causes that can
//! hold up the slower one's limiting unit, the one whose measure grew most is named.

use crate::device::Device;
use crate::prediction::{Prediction, Unit};
use crate::units::Nanoseconds;

/// Moving this many bytes for each useful one takes partly used lines, not just a lack of reuse.
const OVERFETCH: f64 = 1.2;
/// Keeps a ratio finite where one side has no traffic at all.
const TRACE_OF_TRAFFIC: f64 = 1e-3;

/// The mechanism behind a cliff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The requests in flight crowd onto a few L2 channels.
    ChannelConflicts,
    /// The lanes of a wave meet in the L1's tag or data banks.
    L1Conflicts,
    /// The lanes of a wave meet in the LDS's banks.
    LdsConflicts,
    /// Whole lines move to or from memory, and only part of each is used.
    PartialLines,
    /// Memory is further from its peak rate, because reads and writes mix or too much is in flight.
    DramEfficiency,
    /// Lines leave the L2 before they are used again.
    L2Misses,
    /// More requests go past the L1.
    L1Misses,
    /// The lanes of a wave no longer share L1 lookups.
    Uncoalesced,
    /// Fewer waves are resident.
    Occupancy,
    /// The workgroups do not divide evenly among the compute units.
    Tail,
    /// The work comes in more, smaller workgroups than the dispatcher can start.
    SmallWorkgroups,
    /// None of the above: see the limiting unit.
    Other,
    /// The lines that memory serves are scattered, so that it opens a row for each.
    DramRows,
    /// Rows lie a power of two apart, and the requests in flight meet in a few of memory's banks.
    DramBanks,
    /// Sectors are written in part, so memory must read them first.
    PartialWrites,
    /// The lines on their way to the L1 all wait for the ways of one set.
    L1Sets,
    /// Atomics meet on one word or line, and go in turn.
    Atomics,
}

impl Cause {
    /// The name in JSON, such as `channel_conflicts`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The cause in a few words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::ChannelConflicts => "requests crowd onto a few L2 channels",
            Self::L1Conflicts => "lanes conflict in the L1's banks",
            Self::LdsConflicts => "lanes conflict in the LDS's banks",
            Self::PartialLines => "whole cache lines move, and only part of each is used",
            Self::DramEfficiency => "reads and writes get in each other's way in memory",
            Self::DramRows => "the lines are scattered, so memory opens a row for each",
            Self::DramBanks => "requests crowd onto a few of memory's banks",
            Self::PartialWrites => "stores fill lines in part, so memory reads them first",
            Self::L1Sets => "misses queue for one set of the L1",
            Self::Atomics => "atomics meet on a word or a line, and go in turn",
            Self::L2Misses => "lines leave the L2 before they are used again",
            Self::L1Misses => "more requests miss the L1",
            Self::Uncoalesced => "the lanes' accesses no longer coalesce",
            Self::Occupancy => "fewer waves are resident to hide latency",
            Self::Tail => "the workgroups do not fill the compute units evenly",
            Self::SmallWorkgroups => "workgroups are too small to be started fast enough",
            Self::Other => "no single mechanism stands out",
        }
    }

    /// Whether a little padding can cure it.
    pub(super) fn is_conflict(self) -> bool {
        matches!(
            self,
            Self::ChannelConflicts
                | Self::L1Conflicts
                | Self::LdsConflicts
                | Self::DramBanks
                | Self::L1Sets
        )
    }

    /// The causes that can hold up a unit. Of two that grew alike, the later is named.
    fn of(bound: Unit) -> &'static [Self] {
        use Cause::*;
        match bound {
            Unit::Dram => &[
                DramEfficiency,
                PartialWrites,
                DramRows,
                L2Misses,
                L1Sets,
                DramBanks,
                ChannelConflicts,
            ],
            Unit::Llc => &[L2Misses, ChannelConflicts],
            Unit::L2 => &[L1Misses, L2Misses, Atomics, ChannelConflicts],
            Unit::L1 => &[Tail, Uncoalesced, L1Conflicts],
            Unit::Lds => &[Tail, LdsConflicts],
            Unit::Latency => &[
                Tail,
                L1Misses,
                L2Misses,
                Occupancy,
                L1Sets,
                Atomics,
                ChannelConflicts,
            ],
            Unit::Valu | Unit::Matrix | Unit::Scalar => &[Tail, Occupancy],
            Unit::Dispatch => &[SmallWorkgroups],
            Unit::Launch => &[],
        }
    }
}

/// A prediction, with the device that it is for.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a> {
    pub prediction: &'a Prediction,
    pub device: &'a Device,
}

impl Outcome<'_> {
    fn useful(self) -> f64 {
        (self.prediction.useful_bytes()).map_or(1.0, |bytes| bytes.0.max(1.0))
    }

    /// Time per useful byte, so that more work is not taken for a cliff.
    pub fn cost(self) -> f64 {
        self.prediction.time.0 / self.useful()
    }

    fn measure(self, cause: Cause) -> f64 {
        let Self { prediction, device } = self;
        let activity = &prediction.activity;
        let l1 = activity.l1.unwrap_or_default();
        let per_byte = |amount: f64| (amount / self.useful()).max(TRACE_OF_TRAFFIC);
        let stretch = |lost: Option<f64>| 1.0 / (1.0 - lost.unwrap_or(0.0));
        let [merges, rows, bank] = activity.dram_costs.stretches();
        match cause {
            Cause::ChannelConflicts => prediction.channel_imbalance().unwrap_or(1.0),
            Cause::L1Conflicts => stretch(prediction.l1_conflict_share()),
            Cause::LdsConflicts => stretch(prediction.lds_conflict_share()),
            Cause::PartialLines => {
                per_byte(activity.l2.unwrap_or_default().requests() * f64::from(device.l2.line))
            }
            Cause::L2Misses => per_byte(prediction.moved_bytes().unwrap_or_default().0),
            Cause::DramEfficiency => {
                let busy = prediction.time * prediction.utilisation.of(Unit::Dram).unwrap_or(0.0);
                let at_peak = prediction.moved_bytes().unwrap_or_default() / device.dram.bandwidth;
                let named = merges * rows * bank * self.measure(Cause::ChannelConflicts);
                (busy / at_peak.max(Nanoseconds(1.0)) / named).max(1.0)
            }
            Cause::PartialWrites => merges,
            Cause::L1Sets => 1.0 + activity.l1_set_full,
            Cause::Atomics => {
                let turns = (l1.atomic_requests + l1.atomic_repeats)
                    * self.measure(Cause::ChannelConflicts);
                per_byte(turns * f64::from(device.l1.line))
            }
            Cause::DramRows => rows,
            Cause::DramBanks => bank,
            Cause::L1Misses => {
                let requests = l1.read_requests + l1.write_requests + l1.atomic_requests;
                per_byte(requests * f64::from(device.l1.line))
            }
            Cause::Uncoalesced => per_byte((l1.cycles - l1.conflict_cycles).0),
            Cause::Occupancy => 1.0 / f64::from(prediction.occupancy.waves_per_cu.max(1)),
            Cause::Tail => {
                let per_cu = activity.workgroups / f64::from(device.chip.cus);
                per_cu.ceil() / per_cu
            }
            Cause::SmallWorkgroups => activity.workgroups / self.useful(),
            Cause::Other => 1.0,
        }
    }

    /// The factor by which conflicts stretch the limiting unit's time.
    pub fn conflicts(self) -> f64 {
        let causes = Cause::of(self.prediction.bound).iter();
        let conflicts = causes.filter(|cause| cause.is_conflict());
        conflicts.fold(1.0, |worst, &cause| self.measure(cause).max(worst))
    }

    /// Why this costs more than `faster`. A cause must account for half of the slowdown.
    pub fn cause_against(self, faster: Self) -> Cause {
        let growth = |cause| self.measure(cause) / faster.measure(cause);
        let explains = |&cause: &Cause| growth(cause) >= (self.cost() / faster.cost()).sqrt();
        let causes = Cause::of(self.prediction.bound).iter().copied();
        let likeliest = causes.max_by(|&a, &b| growth(a).total_cmp(&growth(b)));
        let l2 = self.prediction.activity.l2.unwrap_or_default();
        let overfetches = self.measure(Cause::L2Misses) > OVERFETCH;
        match likeliest.filter(explains) {
            Some(Cause::L2Misses) if overfetches && explains(&Cause::PartialLines) => {
                Cause::PartialLines
            }
            Some(Cause::ChannelConflicts) if l2.atomics > l2.requests() / 2.0 => Cause::Atomics,
            cause => cause.unwrap_or(Cause::Other),
        }
    }
}
