//! Where the waves' time goes.

use serde::{Serialize, Serializer};
use strum::{Display, IntoStaticStr, VariantArray};

/// What a wave does, or waits for, at some moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Stall {
    /// It is not stalled.
    Executing,
    /// It waits for its global loads, stores or atomics.
    Memory,
    /// It waits for its scalar loads or LDS accesses.
    ScalarOrLds,
    /// It waits for the other waves of its workgroup.
    Barrier,
    /// It has issued everything, and is ending or waits for its last stores.
    Draining,
    /// It is ready, but another wave has the vector ALU.
    ValuBusy,
    /// It is ready, but the matrix unit is in use.
    MatrixBusy,
    /// It is ready, but another wave has the scalar unit.
    ScalarBusy,
    /// It is ready, but the L1 is in use or has too many requests in flight.
    L1Busy,
    /// It is ready, but the LDS is in use.
    LdsBusy,
}

impl Stall {
    pub(crate) const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// The name in tables, JSON and timelines, such as `valu_busy`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the wave could issue if a unit were free.
    pub(crate) fn is_ready(self) -> bool {
        self as usize >= Self::ValuBusy as usize
    }
}

/// The share of the waves' lifetimes that each [`Stall`] takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stalls(pub(crate) [f64; Stall::ALL.len()]);

impl Stalls {
    /// From 0 to 1.
    pub fn of(&self, stall: Stall) -> f64 {
        self.0[stall as usize]
    }

    /// Every kind with its share, in a fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (Stall, f64)> + use<> {
        Stall::ALL.into_iter().zip(self.0)
    }
}

impl Serialize for Stalls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(stall, share)| (stall.name(), share)))
    }
}
