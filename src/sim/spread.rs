//! How evenly the requests fall on the channels.
//!
//! A hot channel may move as the launch goes on, so the busiest is found anew in each short period.

use super::l2::L2;

/// Requests per channel in a period: enough that chance alone looks even.
const PERIOD: u64 = 1024;

/// The load on a set of channels.
#[derive(Clone, Default)]
pub(super) struct ChannelLoad {
    /// Each channel's load up to the end of the last period.
    pub channels: Vec<f64>,
    /// The busiest channel's load, summed over the periods.
    busiest: f64,
}

impl ChannelLoad {
    fn close_period(&mut self, loads: impl Iterator<Item = f64>) {
        let added = (self.channels.iter_mut().zip(loads))
            .map(|(before, load)| load - std::mem::replace(before, load));
        self.busiest += added.fold(0.0, f64::max);
    }

    /// The busiest channel's share of the load.
    pub fn busiest_share(&self) -> f64 {
        self.imbalance() / self.channels.len() as f64
    }

    /// The busiest channel's load over an even share.
    pub fn imbalance(&self) -> f64 {
        let even = self.channels.iter().sum::<f64>() / self.channels.len() as f64;
        if even > 0.0 { self.busiest / even } else { 1.0 }
    }
}

pub(super) struct Spread {
    pub l2: ChannelLoad,
    pub dram: ChannelLoad,
    /// The share of the run for which atomics held their busiest line.
    pub hot_line: f64,
    /// Requests up to the end of the last period.
    requests: u64,
}

impl Spread {
    pub fn new(l2: &L2<'_>) -> Self {
        let idle = |channels| ChannelLoad {
            channels: vec![0.0; channels],
            busiest: 0.0,
        };
        Self {
            l2: idle(l2.channels.len()),
            dram: idle(l2.memory.dram.channels.len()),
            hot_line: 0.0,
            requests: 0,
        }
    }

    pub fn watch(&mut self, l2: &L2<'_>) {
        let requests = l2.channels.iter().map(|channel| channel.requests).sum();
        if requests >= self.requests + PERIOD * l2.channels.len() as u64 {
            self.requests = requests;
            self.finish(l2);
        }
    }

    pub fn finish(&mut self, l2: &L2<'_>) {
        (self.l2).close_period(l2.channels.iter().map(|channel| channel.busy.0));
        let channels = l2.memory.dram.channels.iter();
        (self.dram).close_period(channels.map(|channel| channel.moved.0));
    }
}
