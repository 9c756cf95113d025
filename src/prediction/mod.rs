//! What an answer is, from either engine: its time, interval, limit, counters and uncertainties.

mod answer;
mod cause;
mod counters;
mod inert;
mod interval;
mod simulation;
mod total;
mod uncertainties;
mod uncertainty;
mod unit;
pub(crate) mod warnings;

pub use crate::work::{ReuseMethod, Stall, Stalls};
pub use answer::Prediction;
pub(crate) use cause::Cause;
pub(crate) use counters::MAIN_COUNTERS;
pub(crate) use interval::{COVERAGE, REPEAT_FACTOR};
pub use interval::{Interval, IntervalBasis};
pub(crate) use simulation::{Sample, Span};
pub use simulation::{Simulation, Timeline};
pub(crate) use total::{Total, mean_of};
pub use uncertainty::Uncertainty;
pub(crate) use unit::PerUnit;
pub use unit::{Unit, Utilisation};
