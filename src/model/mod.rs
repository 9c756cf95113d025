//! The analytic engine, and the hardware rules that the simulator shares with it.

pub(crate) mod channel;
pub(crate) mod coalesce;
pub(crate) mod counters;
pub(crate) mod issue;
pub(crate) mod lds;
mod occupancy;
mod prediction;

pub use occupancy::{Limiter, Occupancy};
pub(crate) use prediction::PerUnit;
pub use prediction::{Prediction, Unit, Utilisation};
