//! The memory round trips that a wave makes one after another.

use std::collections::VecDeque;

/// A wave stalls when this many of its requests are outstanding.
pub(super) const MAX_OUTSTANDING: usize = 63;

/// Requests that complete in order, and how many round trips waiting for them takes.
#[derive(Default)]
pub(super) struct Outstanding {
    /// For each: the round trips made before its issue, and whether it is of the slower kind.
    requests: VecDeque<(u32, bool)>,
    trips: u32,
}

impl Outstanding {
    pub fn issue(&mut self, slow: bool) {
        self.requests.push_back((self.trips, slow));
    }

    /// Whether a wait takes in a request of the faster kind that was issued since the last trip.
    pub fn awaits_faster(&self, allowed: usize) -> bool {
        let mut done = self.requests.iter().rev().skip(allowed);
        done.any(|&(trips, is_slow)| trips == self.trips && !is_slow)
    }

    /// If the wait is a new round trip, whether it is one of the slower kind.
    #[inline]
    pub fn wait(&mut self, allowed: usize) -> Option<bool> {
        let done = self.requests.len().checked_sub(allowed);
        let done = done.filter(|&done| done > 0)?;
        let fresh = |request: &&(u32, bool)| request.0 == self.trips;
        let stalls = self.requests.iter().take(done).any(|own| fresh(&own));
        let slow = self.requests.iter().filter(fresh).any(|request| request.1);
        self.requests.drain(..done);
        self.trips += u32::from(stalls);
        stalls.then_some(slow)
    }
}

/// Counts the round trips of the vector and the scalar loads together, as the clock of a wave's life.
#[derive(Default)]
pub(super) struct TripCounter {
    vector: Outstanding,
    has_scalar_load: bool,
    pub trips: f64,
}

impl TripCounter {
    pub fn access(&mut self, is_scalar: bool) {
        if is_scalar {
            self.has_scalar_load = true;
        } else {
            self.trips += f64::from(self.vector.wait(MAX_OUTSTANDING - 1).is_some());
            self.vector.issue(true);
        }
    }

    pub fn wait(&mut self, wait: crate::work::Wait) {
        let vector = wait.vector.and_then(|left| self.vector.wait(left.into()));
        let scalar = wait.scalar_and_lds.is_some() && std::mem::take(&mut self.has_scalar_load);
        self.trips += f64::from(vector.is_some() || scalar);
    }

    /// Those of the whole wave, which holds its slot until all its requests are done.
    pub fn finish(&mut self) -> f64 {
        (self.trips + f64::from(self.vector.wait(0).is_some())).max(1.0)
    }
}
