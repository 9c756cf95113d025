//! Issue arbitration: a pipe, and the waves that wait for it.

use crate::prediction::Stall;
use crate::units::Cycles;
use std::collections::VecDeque;

/// Each SIMD has a port to the first three; a compute unit has one to each of the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pipe {
    Vector,
    Scalar,
    Matrix,
    Memory,
    Lds,
}

impl Pipe {
    pub const COUNT: usize = Self::Lds as usize + 1;

    /// What a wave that waits for this pipe is doing.
    pub fn stall(self) -> Stall {
        match self {
            Self::Vector => Stall::ValuBusy,
            Self::Scalar => Stall::ScalarBusy,
            Self::Matrix => Stall::MatrixBusy,
            Self::Memory => Stall::L1Busy,
            Self::Lds => Stall::LdsBusy,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Port {
    pub free_at: Cycles,
    /// Each wave's rank and number. The lowest rank is served first, and of equals the earliest.
    waiting: VecDeque<(u64, usize)>,
}

impl Port {
    pub fn has_queue(&self) -> bool {
        !self.waiting.is_empty()
    }

    #[inline]
    pub fn join(&mut self, wave: usize, rank: u64) {
        if self.waiting.front().is_some_and(|first| rank < first.0) {
            self.waiting.push_front((rank, wave));
        } else if self.waiting.back().is_some_and(|last| rank < last.0) {
            let place = self.waiting.partition_point(|other| other.0 <= rank);
            self.waiting.insert(place, (rank, wave));
        } else {
            self.waiting.push_back((rank, wave));
        }
    }

    pub fn winner(&mut self) -> Option<usize> {
        Some(self.waiting.pop_front()?.1)
    }
}
