//! The variables of a sweep, and one combination of their values.

use crate::device::Value;
use crate::input::Job;
use crate::prediction::Prediction;
use crate::statistics::error_pct;
use crate::units::{GigabytesPerSecond, Nanoseconds};

/// An axis as understood.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// The kernel parameter or device key.
    pub name: String,
    /// Its values, with factors worked out.
    pub values: Vec<Value>,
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
    /// the time, and the occupancy of the longest launch.
    pub prediction: Option<Prediction>,
    /// The median of the recordings at these values.
    pub measured: Option<Nanoseconds>,
    /// Why there is no prediction, in a line: the kernel does not compile, or cannot launch.
    pub reason: Option<String>,
    /// What [`Sweep::cost`](super::Sweep::cost) makes of it.
    pub cost: Option<f64>,
}

impl Point {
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
