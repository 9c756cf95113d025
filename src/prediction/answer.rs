//! What either engine answers.

use super::{Simulation, Stalls, Uncertainty, Unit, Utilisation};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::units::{Bytes, Joules, Megahertz, Nanoseconds, Watts};
use crate::work::{Activity, LibraryCall, ReuseMethod};
use serde::Serialize;
use std::sync::Arc;

/// From this share of the cap on, a launch is held down by it.
const AT_CAP: f64 = 0.99;

/// An engine's answer for one launch.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The duration of the dispatch.
    #[serde(rename = "predicted_ns")]
    pub time: Nanoseconds,
    /// The clock that the card sustains meanwhile.
    #[serde(rename = "clock_mhz")]
    pub clock: Megahertz,
    /// The mean power that it draws; `None` if the device has no `power.*` keys.
    #[serde(rename = "power_w")]
    pub power: Option<Watts>,
    /// What limits it.
    pub bound: Unit,
    /// How busy each unit is.
    pub utilisation: Utilisation,
    /// What a compute unit holds of it.
    pub occupancy: Occupancy,
    /// What the answer rests on that no recording covers: an uncalibrated or changed device, and
    /// those of [`Self::uncertainties`] that can move the time by more than the recorded errors do.
    pub unvalidated: Vec<&'static str>,
    /// What widens the interval beyond the recorded errors, the largest first.
    pub uncertainties: Vec<Uncertainty>,
    /// What the user should know of this answer, a sentence each.
    pub warnings: Vec<String>,
    /// Where data that was not given can move the time by over 4 times: that, and what to give.
    pub depends_on_data: Option<String>,
    /// How the analytic engine found the reuse distances. A profile and the simulator need none.
    pub reuse_method: Option<ReuseMethod>,
    /// What the simulator adds; `None` from the analytic engine.
    pub simulation: Option<Box<Simulation>>,
    #[serde(skip)]
    pub(crate) library: Option<Arc<LibraryCall>>,
    /// Most of an answer's size, so copies of the answer share it.
    #[serde(skip)]
    pub(crate) activity: Arc<Activity>,
}

impl Prediction {
    /// The energy that the card draws meanwhile, its idle power included.
    pub fn energy(&self) -> Option<Joules> {
        Some(self.power? * self.time)
    }

    /// For a library operator, how the library goes about it, such as its tile.
    pub fn method(&self) -> Option<&str> {
        Some(&self.library.as_ref()?.method)
    }

    /// Whether the power cap lowers its clock.
    pub fn is_capped(&self, device: &Device) -> bool {
        let cap = device.power.cap;
        cap.0 > 0.0 && self.power.is_some_and(|power| power >= cap * AT_CAP)
    }

    /// Bytes that the work-items load and store. A profile does not tell.
    pub fn useful_bytes(&self) -> Option<Bytes> {
        self.activity.useful
    }

    /// Where the waves' time goes. A profile without instruction counts does not tell.
    pub fn stalls(&self) -> Option<Stalls> {
        (self.activity.instructions.is_some()).then(|| self.activity.durations.waves.shares())
    }

    /// Bytes that move between the L2 and memory, or the last-level cache in front of it.
    pub fn moved_bytes(&self) -> Option<Bytes> {
        self.activity.dram.map(|dram| dram.total())
    }

    /// The share of those that the last-level cache serves, on a device that has one.
    pub fn llc_hit_rate(&self) -> Option<f64> {
        (self.activity.cached).filter(|_| self.moved_bytes() > Some(Bytes(0.0)))
    }

    /// Floating-point and matrix operations. A profile tells only on chips that count them.
    pub fn flops(&self, device: &Device) -> Option<f64> {
        let is_known = self.activity.useful.is_some() || device.arch().traits().counts_mix;
        let instructions = self.activity.instructions.as_ref().filter(|_| is_known)?;
        Some(instructions.flops(device.arch().wave_size()))
    }

    /// The share of L1 lookups that need no request to the L2, as the profiler defines it.
    pub fn l1_hit_rate(&self) -> Option<f64> {
        let l1 = self.activity.l1.filter(|l1| l1.lookups > 0.0)?;
        let requests = l1.read_requests + l1.write_requests + l1.atomic_requests;
        Some((1.0 - requests / l1.lookups).max(0.0))
    }

    /// The share of L2 requests that hit.
    pub fn l2_hit_rate(&self) -> Option<f64> {
        let l2 = self.activity.l2.filter(|l2| l2.requests() > 0.0)?;
        Some((1.0 - l2.misses / l2.requests()).max(0.0))
    }

    /// The load on the busiest L2 channel among the requests in flight, over an even share.
    /// A profile gives that of the whole launch, if it has the requests of each channel.
    pub fn channel_imbalance(&self) -> Option<f64> {
        self.activity.channel_imbalance
    }

    /// The share of the L1's busy time that is lost to tag and bank conflicts.
    pub fn l1_conflict_share(&self) -> Option<f64> {
        let l1 = self.activity.l1.filter(|l1| l1.cycles.0 > 0.0)?;
        Some(l1.conflict_cycles / l1.cycles)
    }

    /// The share of the LDS's busy time that is lost to bank conflicts.
    pub fn lds_conflict_share(&self) -> Option<f64> {
        let instructions = self.activity.instructions.as_ref()?;
        (instructions.lds_turns > 0.0).then(|| instructions.lds_conflicts / instructions.lds_turns)
    }
}
