//! Recordings of real cards, read from each profiler's files into one [`Trace`].

mod cards;
mod counters;
mod demand;
mod dispatch;
mod doubts;
mod folder;
mod formats;
mod join;
mod names;
mod nvidia_demand;
mod packed;
mod pairing;
mod pass;
mod plan;
mod ranks;
mod read;
mod source;
pub(crate) mod table;
mod timestamps;
mod work_counters;

#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use crate::device::Card;
pub use counters::Counters;
pub(crate) use dispatch::Allocation;
pub use dispatch::{Dispatch, Trace};
pub use plan::CounterPlan;
pub use read::ReadOptions;
pub(crate) use read::Recording;
pub(crate) use source::source_name;
pub(crate) use work_counters::{WorkCounter, WorkCounters};
