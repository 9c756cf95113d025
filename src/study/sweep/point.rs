//! The variables of a sweep, and one combination of their values.

use crate::device::Value;
use crate::input::Job;
use crate::prediction::{Interval, Prediction, Unit};
use crate::statistics::error_pct;
use crate::units::{GigabytesPerSecond, Nanoseconds, Watts};

/// An axis as understood.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// The kernel parameter or device key.
    pub name: String,
    /// Its values, with factors worked out.
    pub values: Vec<Value>,
}

/// One workload of a swept mix.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SweptWorkload {
    /// Its name in the mix.
    pub name: String,
    /// Its weight there.
    pub weight: f64,
    /// Why it cannot tell what the variables do, if so. It is then in no point's mean.
    pub left_out: Option<String>,
}

/// What one workload of a mix takes at one point.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct WorkloadTime {
    /// The sum of its launches.
    pub time: Nanoseconds,
    /// Its time on today's chip over that.
    pub speedup: Option<f64>,
    /// The unit that limits most of it.
    pub bound: Unit,
    /// Its mean power.
    pub power: Option<Watts>,
}

/// One combination of values, and its prediction.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Point {
    /// Its place in the whole sweep, counted from 0.
    pub place: usize,
    /// The value of each variable.
    pub values: Vec<Value>,
    /// The launch at these values; of a run, the first.
    pub job: Job,
    /// `None` if `reason` says why not. Of a run: the sums, the unit that limits most of
    /// the time, and the occupancy of the longest launch. Of a mix: the weighted geometric means of
    /// its workloads' times and watts, and the unit that limits most of the weight.
    pub prediction: Option<Prediction>,
    /// The 80% interval of its time.
    pub interval: Option<Interval>,
    /// The time on today's chip over its own, if only the device is varied.
    pub speedup: Option<f64>,
    /// One for each workload of a mix; `None` for one that is left out.
    pub workloads: Vec<Option<WorkloadTime>>,
    /// The median of the recordings at these values.
    pub measured: Option<Nanoseconds>,
    /// Why there is no prediction, in a line: the kernel does not compile, or cannot launch.
    pub reason: Option<String>,
    /// What [`Sweep::cost`](super::Sweep::cost) makes of it.
    pub cost: Option<f64>,
}

impl Point {
    /// Works out the speed-ups over another point.
    pub(super) fn set_against(&mut self, today: &Self) {
        let times = today.prediction.as_ref().zip(self.prediction.as_ref());
        self.speedup = times.map(|(before, own)| before.time / own.time);
        for (own, before) in self.workloads.iter_mut().zip(&today.workloads) {
            if let Some((own, before)) = own.as_mut().zip(*before) {
                own.speedup = Some(before.time / own.time);
            }
        }
    }

    /// (predicted − measured) / measured, in percent.
    pub fn error_pct(&self) -> Option<f64> {
        error_pct(self.prediction.as_ref()?.time.0, self.measured?.0)
    }

    /// The rate at which the work-items load and store.
    pub fn useful_bandwidth(&self) -> Option<GigabytesPerSecond> {
        let prediction = self.prediction.as_ref()?;
        Some(prediction.useful_bytes()? / prediction.time)
    }

    /// The rate at which bytes move between the L2 and memory.
    pub fn moved_bandwidth(&self) -> Option<GigabytesPerSecond> {
        let prediction = self.prediction.as_ref()?;
        Some(prediction.moved_bytes()? / prediction.time)
    }
}
