//! Miss status holding registers (MSHRs): a limit on requests in flight.
//!
//! The limits were recorded by Little's law from mean latencies, so a request gives up its place
//! when it is answered, however slow an earlier one is.

use crate::units::Cycles;
use std::collections::VecDeque;

#[derive(Clone)]
pub(super) struct Mshrs {
    /// Groups of requests, fewer than the limit in all, in the order in which they are answered.
    groups: VecDeque<(Cycles, u32)>,
    count: u32,
    limit: u32,
    has_room_at: Cycles,
}

impl Mshrs {
    /// With room for `limit` requests; 0 means any number.
    pub fn new(limit: u32) -> Self {
        Self {
            groups: VecDeque::new(),
            count: 0,
            limit,
            has_room_at: Cycles(0.0),
        }
    }

    pub fn has_room_at(&self) -> Cycles {
        self.has_room_at
    }

    /// How many round trips so many requests take, if nothing else is in flight.
    pub fn trips(&self, count: u32) -> f64 {
        match self.limit {
            limit if limit == 0 || count <= limit => 1.0,
            limit => f64::from(count) / f64::from(limit),
        }
    }

    /// Adds requests that are answered together, and says from when there is room for another.
    #[inline(always)]
    pub fn add(&mut self, count: u32, answered: Cycles) -> Cycles {
        if self.limit > 0 && count > 0 {
            if self.groups.back().is_some_and(|last| answered < last.0) {
                // It overtakes only a few.
                let overtaken = self
                    .groups
                    .iter()
                    .rev()
                    .take_while(|group| answered < group.0);
                let place = self.groups.len() - overtaken.count();
                self.groups.insert(place, (answered, count));
            } else {
                self.groups.push_back((answered, count));
            }
            self.count += count;
            while self.count >= self.limit
                && let Some((answered, count)) = self.groups.pop_front()
            {
                self.count -= count;
                self.has_room_at = self.has_room_at.later(answered);
            }
        }
        self.has_room_at
    }
}
