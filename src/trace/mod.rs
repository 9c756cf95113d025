//! Recordings of real cards, read from each profiler's files into one [`Trace`].

// A part of `source` serves only the databases.
#![cfg_attr(not(feature = "rocpd"), expect(dead_code))]

mod binaries;
mod cards;
mod counters;
mod demand;
mod dispatch;
mod folder;
mod formats;
mod join;
mod names;
mod nvidia_demand;
mod omissions;
mod operators;
mod options;
mod packed;
mod pairing;
mod pass;
mod plan;
mod ranks;
mod read;
mod roles;
mod source;
pub(crate) mod table;
mod timestamps;
mod timing;
mod warnings;
mod work_counters;

#[cfg(test)]
#[cfg(feature = "rocpd")]
mod tests;

pub use counters::Counters;
pub(crate) use dispatch::{Allocation, LaunchLds};
pub use dispatch::{Dispatch, Trace};
pub(crate) use operators::{Operation, OperatorCall};
pub use options::ReadOptions;
pub use plan::CounterPlan;
pub(crate) use read::Recording;
pub(crate) use source::source_name;
pub(crate) use timing::WaveShares;
pub(crate) use work_counters::{WorkCounter, WorkCounters};
