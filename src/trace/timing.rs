//! The recorded timing counters that answers are shown beside and fitted to. No prediction reads them.

use super::Counters;
use crate::work::WaveState;
use serde::Serialize;
use std::ops::RangeInclusive;

/// The shares that two runs of one dispatch can give.
const CREDIBLE: RangeInclusive<f64> = 0.0..=2.0;

pub(super) const READ_LATENCY: &str = "TCP_TCC_READ_REQ_LATENCY_sum";

/// The recorded shares of the waves' lifetimes. They come from several runs, and so add up to about 1.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct WaveShares {
    executing: Option<f64>,
    blocked: Option<f64>,
    ready: Option<f64>,
}

impl WaveShares {
    pub(super) const COUNTERS: [&str; 4] = [
        WaveState::LIFETIMES,
        WaveState::Executing.counter(),
        WaveState::Blocked.counter(),
        WaveState::Ready.counter(),
    ];

    pub fn of(&self, state: WaveState) -> Option<f64> {
        match state {
            WaveState::Executing => self.executing,
            WaveState::Blocked => self.blocked,
            WaveState::Ready => self.ready,
        }
    }
}

impl Counters {
    fn positive(&self, name: &str) -> Option<f64> {
        self.get(name)
            .filter(|&count| count > 0.0 && count.is_finite())
    }

    /// The waves' lifetimes in sum, in quads.
    pub(crate) fn lifetimes(&self) -> Option<f64> {
        self.positive(WaveState::LIFETIMES)
    }

    /// The clocks of the L1s' read requests in sum.
    pub(crate) fn read_latency(&self) -> Option<f64> {
        self.positive(READ_LATENCY)
    }

    pub(crate) fn wave_shares(&self) -> Option<WaveShares> {
        let all = self.lifetimes()?;
        let shares = WaveState::ALL.map(|state| {
            Some(self.get(state.counter())? / all).filter(|share| CREDIBLE.contains(share))
        });
        let [executing, blocked, ready] = shares;
        (shares.iter().any(Option::is_some)).then_some(WaveShares {
            executing,
            blocked,
            ready,
        })
    }
}
