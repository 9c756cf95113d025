//! What either engine answers.

use super::{Occupancy, Simulation};
use crate::units::{Bytes, Nanoseconds};
use crate::work::{Activity, Arch};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use std::fmt;
use std::ops::{Index, IndexMut};

/// What can limit a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// The fixed cost of a dispatch.
    Launch,
    /// The rate at which workgroups and waves start.
    Dispatch,
    /// The vector ALUs.
    Valu,
    /// The matrix units.
    Matrix,
    /// The scalar units.
    Scalar,
    /// The local data share.
    Lds,
    /// The address units and vector L1s.
    L1,
    /// The busiest L2 channel.
    L2,
    /// Device memory.
    Dram,
    /// No unit is saturated: too few waves are resident to hide their waits.
    Latency,
}

impl Unit {
    /// The units that have a peak rate, and so a utilisation.
    pub const RATED: &[Self] = &[
        Self::Dispatch,
        Self::Valu,
        Self::Matrix,
        Self::Scalar,
        Self::Lds,
        Self::L1,
        Self::L2,
        Self::Dram,
    ];

    /// The name in tables and JSON, such as `dram`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Launch => "launch",
            Self::Dispatch => "dispatch",
            Self::Valu => "valu",
            Self::Matrix => "matrix",
            Self::Scalar => "scalar",
            Self::Lds => "lds",
            Self::L1 => "l1",
            Self::L2 => "l2",
            Self::Dram => "dram",
            Self::Latency => "latency",
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Serialize for Unit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A number for each [`Unit`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct PerUnit<T>([T; Unit::Latency as usize + 1]);

impl<T> Index<Unit> for PerUnit<T> {
    type Output = T;
    fn index(&self, unit: Unit) -> &T {
        &self.0[unit as usize]
    }
}

impl<T> IndexMut<Unit> for PerUnit<T> {
    fn index_mut(&mut self, unit: Unit) -> &mut T {
        &mut self.0[unit as usize]
    }
}

/// Each rated unit's share of its peak over the whole dispatch.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Utilisation(pub(crate) PerUnit<Option<f32>>);

impl Utilisation {
    /// From 0 to 1; `None` for a unit that has no peak, or of which the input says nothing.
    pub fn of(&self, unit: Unit) -> Option<f64> {
        self.0[unit].map(f64::from)
    }
}

impl Serialize for Utilisation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(Unit::RATED.len()))?;
        for &unit in Unit::RATED {
            map.serialize_entry(&unit, &self.0[unit])?;
        }
        map.end()
    }
}

/// An engine's answer for one launch.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The duration of the dispatch.
    pub time: Nanoseconds,
    /// What limits it.
    pub bound: Unit,
    /// How busy each unit is.
    pub utilisation: Utilisation,
    /// What a compute unit holds of it.
    pub occupancy: Occupancy,
    /// What the answer rests on that no recording covers.
    pub unvalidated: Vec<&'static str>,
    /// What the user should know of this answer, a sentence each.
    pub warnings: Vec<String>,
    /// What the simulator adds; `None` from the analytic engine.
    pub simulation: Option<Box<Simulation>>,
    /// Boxed, so that the rows of a long trace stay small until its jobs have been freed.
    pub(crate) activity: Box<Activity>,
}

impl Prediction {
    /// Bytes that the work-items load and store. A profile does not tell.
    pub fn useful_bytes(&self) -> Option<Bytes> {
        self.activity.useful
    }

    /// Bytes that move between the L2 and memory.
    pub fn moved_bytes(&self) -> Option<Bytes> {
        self.activity.dram.map(|dram| dram.read + dram.written)
    }

    /// Floating-point and matrix operations. A profile tells only on chips that count them.
    pub fn flops(&self, device: &crate::device::Device) -> Option<f64> {
        let is_known =
            self.activity.useful.is_some() || !matches!(device.arch(), Arch::Gfx908 | Arch::Sm13);
        let instructions = self.activity.instructions.as_ref().filter(|_| is_known)?;
        Some(instructions.flops(device.arch().wave_size()))
    }

    /// The share of L1 lookups that need no request to the L2, as the profiler defines it.
    pub fn l1_hit_rate(&self) -> Option<f64> {
        let l1 = self.activity.l1.filter(|l1| l1.lookups > 0.0)?;
        let requests = l1.read_requests + l1.write_requests + l1.atomic_requests;
        Some((1.0 - requests / l1.lookups).max(0.0))
    }

    /// The share of L2 requests that hit.
    pub fn l2_hit_rate(&self) -> Option<f64> {
        let l2 = self.activity.l2.filter(|l2| l2.requests() > 0.0)?;
        Some((1.0 - l2.misses / l2.requests()).max(0.0))
    }

    /// The load on the busiest L2 channel among the requests in flight, over an even share.
    pub fn channel_imbalance(&self) -> Option<f64> {
        self.activity.channel_imbalance
    }

    /// The share of the L1's busy time that is lost to tag and bank conflicts.
    pub fn l1_conflict_share(&self) -> Option<f64> {
        let l1 = self.activity.l1.filter(|l1| l1.cycles.0 > 0.0)?;
        Some(l1.conflict_cycles / l1.cycles)
    }

    /// The share of the LDS's busy time that is lost to bank conflicts.
    pub fn lds_conflict_share(&self) -> Option<f64> {
        let instructions = self.activity.instructions.as_ref()?;
        (instructions.lds_turns > 0.0).then(|| instructions.lds_conflicts / instructions.lds_turns)
    }
}
