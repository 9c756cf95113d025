//! The turns that atomics take on their lines, whichever XCD they come from.

use crate::units::Cycles;
use rustc_hash::FxHashMap;

/// Lines that are idle again are forgotten once there are this many more.
const SPARE: usize = 1 << 12;

#[derive(Default)]
pub(in crate::sim) struct AtomicLines {
    /// When each is free, and for how long it has been held.
    lines: FxHashMap<u64, (Cycles, Cycles)>,
    kept: usize,
    /// The longest that one has been held, and when the last is free.
    hottest: (Cycles, Cycles),
}

impl AtomicLines {
    /// Holds a line for a request that is made `now`. Says when its last turn starts.
    pub fn hold(&mut self, line: u64, now: Cycles, turns: u8, each: Cycles) -> Cycles {
        if self.lines.len() > 2 * self.kept + SPARE {
            self.lines.retain(|_, &mut (free_at, _)| free_at > now);
            self.kept = self.lines.len();
        }
        let (free_at, held) = self.lines.entry(line).or_default();
        let busy = each * f64::from(turns);
        (*free_at, *held) = (now.later(*free_at) + busy, *held + busy);
        self.hottest = (self.hottest.0.later(*held), self.hottest.1.later(*free_at));
        *free_at - each
    }

    /// The share of the time for which the busiest line was held.
    pub fn busiest_share(&self, elapsed: Cycles) -> f64 {
        self.hottest.0 / self.hottest.1.later(elapsed).later(Cycles(1.0))
    }
}
