//! Recordings of real cards, read from each profiler's files into one [`Trace`].

mod counters;
mod demand;
mod dispatch;
mod nvidia_demand;
mod work_counters;

pub use counters::Counters;
pub use dispatch::{Card, Dispatch, Trace};
pub(crate) use work_counters::{WorkCounter, WorkCounters};
