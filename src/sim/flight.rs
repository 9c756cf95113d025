//! Requests in flight, which retire in order.

use crate::units::Cycles;

/// When each of the latest requests retires.
#[derive(Clone)]
pub(super) struct InFlight {
    /// A ring whose length is a power of two.
    retires: Vec<Cycles>,
    issued: usize,
    limit: usize,
}

impl InFlight {
    /// With room for `limit` requests; 0 means any number.
    pub fn new(limit: u32) -> Self {
        let limit = limit as usize;
        Self {
            retires: vec![Cycles(0.0); limit.next_power_of_two()],
            issued: 0,
            limit,
        }
    }

    #[inline]
    pub fn push(&mut self, answered: Cycles) {
        let retires = answered.max(self.leaving(0));
        let last = self.retires.len() - 1;
        self.retires[self.issued & last] = retires;
        self.issued += 1;
    }

    /// From when no more than `count` are in flight, for a count below the limit.
    #[inline]
    fn leaving(&self, count: usize) -> Cycles {
        self.retires[self.issued.wrapping_sub(count + 1) & (self.retires.len() - 1)]
    }

    /// From when there is room for another.
    #[inline]
    pub fn has_room_at(&self) -> Cycles {
        match self.limit {
            0 => Cycles(0.0),
            limit => self.leaving(limit - 1),
        }
    }
}
