//! The rules of the hardware that both engines follow, a file for each.

pub(crate) mod atomics;
pub(crate) mod channel;
pub(crate) mod coalesce;
pub(crate) mod dispatch;
pub(crate) mod dram;
pub(crate) mod issue;
pub(crate) mod lds;
pub(crate) mod llc;
mod occupancy;
pub(crate) mod peak;
pub(crate) mod power;
pub(crate) mod retries;
pub(crate) mod scoreboard;
pub(crate) mod shape;
pub(crate) mod translation;

pub use occupancy::{Limiter, Occupancy};
