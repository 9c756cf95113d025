//! The analytic engine, and the hardware rules that the simulator shares with it.

mod analysis;
pub(crate) mod caveats;
pub(crate) mod channel;
pub(crate) mod coalesce;
pub(crate) mod counters;
pub(crate) mod dram;
mod engine;
pub(crate) mod issue;
mod l1;
mod l2;
mod latency;
pub(crate) mod launch;
pub(crate) mod lds;
pub(crate) mod load;
mod occupancy;
mod prediction;
mod queueing;
mod roofline;
mod simulation;
mod stall;
#[cfg(test)]
mod tests;
mod timing;

pub(crate) use analysis::{analyse, stratified};
pub(crate) use engine::{predict, time};
pub use occupancy::{Limiter, Occupancy};
pub(crate) use prediction::PerUnit;
pub use prediction::{Prediction, Unit, Utilisation};
pub(crate) use roofline::roofline;
pub(crate) use simulation::{Sample, Span};
pub use simulation::{Simulation, Timeline};
pub use stall::{Stall, Stalls};
