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
mod pass;
mod ranks;
mod read;
mod source;
pub(crate) mod table;
mod timestamps;
mod nvidia_demand;
mod work_counters;

pub use counters::Counters;
pub use dispatch::{Card, Dispatch, Trace};
pub use read::ReadOptions;
pub(crate) use read::Recording;
pub(crate) use work_counters::{WorkCounter, WorkCounters};
