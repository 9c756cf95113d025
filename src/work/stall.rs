//! Where the waves' time goes.

use crate::units::Cycles;
use serde::{Serialize, Serializer};
use std::ops::{Add, Index, IndexMut, Mul};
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
    /// It waits for its scalar loads, its LDS accesses or its next instructions.
    ScalarOrLds,
    /// It waits for the other waves of its workgroup.
    Barrier,
    /// It has issued everything, and is ending or waits for its last stores.
    Draining,
    /// It is ready, but another wave has the vector ALU.
    ValuBusy,
    /// It is ready, but the matrix unit is in use, if only for its own last instruction.
    MatrixBusy,
    /// It is ready, but another wave has the scalar unit.
    ScalarBusy,
    /// It is ready, but the queue to the L1, and so to memory, is full.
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

    pub(crate) fn state(self) -> WaveState {
        match self {
            Self::Executing => WaveState::Executing,
            Self::Memory | Self::ScalarOrLds | Self::Barrier | Self::Draining => WaveState::Blocked,
            _ => WaveState::Ready,
        }
    }
}

/// The three states that the hardware's counters tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum WaveState {
    Executing,
    /// It waits for a result or at a barrier.
    Blocked,
    /// It could issue if a unit were free.
    Ready,
}

impl WaveState {
    pub const ALL: [Self; 3] = [Self::Executing, Self::Blocked, Self::Ready];

    /// The counter that those of the states add up to.
    pub const LIFETIMES: &str = "SQ_WAVE_CYCLES";

    pub const fn counter(self) -> &'static str {
        match self {
            Self::Executing => "SQ_ACTIVE_INST_ANY",
            Self::Blocked => "SQ_WAIT_ANY",
            Self::Ready => "SQ_WAIT_INST_ANY",
        }
    }
}

/// The clocks that some waves spend on each [`Stall`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct WaveTime([Cycles; Stall::ALL.len()]);

impl WaveTime {
    pub fn total(&self) -> Cycles {
        self.0.into_iter().sum()
    }

    pub fn in_state(&self, state: WaveState) -> Cycles {
        let stalls = Stall::ALL.into_iter().filter(|own| own.state() == state);
        stalls.map(|stall| self[stall]).sum()
    }

    pub fn shares(&self) -> Stalls {
        let total = self.total().later(Cycles(f64::MIN_POSITIVE));
        Stalls(self.0.map(|spent| spent / total))
    }
}

impl Index<Stall> for WaveTime {
    type Output = Cycles;

    fn index(&self, stall: Stall) -> &Cycles {
        &self.0[stall as usize]
    }
}

impl IndexMut<Stall> for WaveTime {
    fn index_mut(&mut self, stall: Stall) -> &mut Cycles {
        &mut self.0[stall as usize]
    }
}

impl Add for WaveTime {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|stall| self.0[stall] + other.0[stall]))
    }
}

impl Mul<f64> for WaveTime {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|spent| spent * factor))
    }
}

/// The share of the waves' lifetimes that each [`Stall`] takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stalls([f64; Stall::ALL.len()]);

impl Stalls {
    /// From 0 to 1.
    pub fn of(&self, stall: Stall) -> f64 {
        self.0[stall as usize]
    }

    pub(crate) fn in_state(&self, state: WaveState) -> f64 {
        let own = self.iter().filter(|(stall, _)| stall.state() == state);
        own.map(|(_, share)| share).sum()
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
