//! The analytic engine. `analysis` sums sampled wave streams up as a `Demand`, and the equations,
//! a file for each unit, turn that into a prediction.

mod analysis;
mod cache_counts;
mod engine;
mod issue;
mod l1;
mod l2;
mod latency;
mod launch;
mod oracle;
mod queueing;
mod resolved;
mod roofline;
mod schedule;
mod tagged;
#[cfg(test)]
mod tests;
mod timing;
mod uncertainties;
mod uneven;
mod waiting;

pub(crate) use analysis::analyse;
pub use cache_counts::CacheCounts;
pub(crate) use engine::{
    durations, expected_traffic, operating_point, placement, predict, time, time_and_least,
    try_guesses,
};
pub(crate) use oracle::replay;
pub(crate) use roofline::roofline;
pub(crate) use uncertainties::of_power as power_uncertainty;
