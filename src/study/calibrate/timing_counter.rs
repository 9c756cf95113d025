//! The recorded timing counters that a fit follows. They are residuals, and never inputs.

use crate::trace::Counters;
use crate::units::Nanoseconds;
use crate::work::{Durations, QUAD, WaveState};

/// How closely the model can follow a timing counter, beside a time. The counters of one dispatch come
/// from several runs, and differ by a tenth among themselves.
pub(super) const COUNTER_PRECISION: f64 = 0.1;

/// In a shorter dispatch the counters mostly show its start and its end.
pub(super) const SHORTEST_COUNTED: Nanoseconds = Nanoseconds(20e3);

/// A recorded value.
#[derive(Clone, Copy)]
pub(super) enum TimingCounter {
    /// The waves' lifetimes, in quads.
    Lifetimes(f64),
    /// The share of them that is spent blocked.
    Blocked(f64),
    /// The clocks of the L1s' read requests.
    ReadLatency(f64),
}

impl TimingCounter {
    /// Those that a profile has.
    pub fn recorded(counters: &Counters) -> impl Iterator<Item = Self> {
        let blocked = counters
            .wave_shares()
            .and_then(|own| own.of(WaveState::Blocked));
        [
            counters.lifetimes().map(Self::Lifetimes),
            blocked.map(|share| Self::Blocked(share.clamp(0.0, 1.0))),
            counters.read_latency().map(Self::ReadLatency),
        ]
        .into_iter()
        .flatten()
    }

    /// The logarithm of a counter's prediction over its recording; for a share, the difference.
    pub fn miss(self, predicted: &Durations) -> f64 {
        let waves = predicted.waves;
        match self {
            Self::Lifetimes(quads) => (waves.total() / QUAD / quads).ln(),
            Self::Blocked(share) => waves.in_state(WaveState::Blocked) / waves.total() - share,
            Self::ReadLatency(clocks) => (predicted.l1_misses.0.max(1.0) / clocks).ln(),
        }
    }
}
