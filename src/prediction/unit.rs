//! The units that can limit a kernel, and how busy each is.

use serde::{Serialize, Serializer};
use std::ops::{Index, IndexMut};
use strum::{Display, IntoStaticStr};

/// What can limit a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr, Serialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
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
    /// The last-level cache, which AMD calls the Infinity Cache, and the XCDs' links to it.
    Llc,
}

impl Unit {
    /// The one whose lines atomics update.
    pub(crate) fn of_atomics(device: &crate::device::Device) -> Self {
        match device.arch().traits().atomics_pass_l2 && device.has_llc() {
            true => Self::Llc,
            false => Self::L2,
        }
    }

    /// The units that have a peak rate, and so a utilisation.
    pub const RATED: &[Self] = &[
        Self::Dispatch,
        Self::Valu,
        Self::Matrix,
        Self::Scalar,
        Self::Lds,
        Self::L1,
        Self::L2,
        Self::Llc,
        Self::Dram,
    ];

    /// The name in tables and JSON, such as `dram`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its name for a reader, where there is room for one word only.
    #[cfg(feature = "charts")]
    pub(crate) fn short_name(self) -> &'static str {
        match self {
            Self::Valu => "VALU",
            Self::Lds => "LDS",
            Self::L1 => "L1",
            Self::L2 => "L2",
            Self::Llc => "LLC",
            Self::Dram => "DRAM",
            _ => self.name(),
        }
    }

    /// The unit as a reader knows it.
    pub(crate) fn long_name(self) -> &'static str {
        match self {
            Self::Launch => "launch overhead",
            Self::Dispatch => "workgroup dispatch",
            Self::Valu => "vector ALUs",
            Self::Matrix => "matrix units",
            Self::Scalar => "scalar units",
            Self::Lds => "LDS",
            Self::L1 => "L1 and address units",
            Self::L2 => "L2 bandwidth",
            Self::Llc => "Infinity Cache bandwidth",
            Self::Dram => "DRAM bandwidth",
            Self::Latency => "latency",
        }
    }

    /// Whether it lies beyond the L2, and so does not follow the compute units' clock.
    pub(crate) fn is_beyond_l2(self) -> bool {
        matches!(self, Self::Llc | Self::Dram)
    }
}

/// A number for each [`Unit`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct PerUnit<T>([T; Unit::Llc as usize + 1]);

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

    /// The same with the last-level cache and memory as one, to compare devices with and without it.
    pub(crate) fn of_pipe(&self, unit: Unit) -> Option<f64> {
        match unit.is_beyond_l2() {
            true => [Unit::Llc, Unit::Dram]
                .into_iter()
                .filter_map(|own| self.of(own))
                .reduce(f64::max),
            false => self.of(unit),
        }
    }
}

impl Serialize for Utilisation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Unit::RATED.iter().map(|&unit| (unit, self.0[unit])))
    }
}
