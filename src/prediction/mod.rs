//! What an answer is, from either engine: its time, interval, limit, counters and caveats.

mod answer;
pub(crate) mod caveats;
mod counters;
mod interval;
mod simulation;
mod stall;
mod uncertainty;
mod unit;
mod unrecorded;

pub use answer::Prediction;
pub(crate) use counters::MAIN_COUNTERS;
pub(crate) use interval::{COVERAGE, REPEAT_FACTOR};
pub use interval::{Interval, IntervalBasis};
pub(crate) use simulation::{Sample, Span};
pub use simulation::{Simulation, Timeline};
pub use stall::{Stall, Stalls};
pub use uncertainty::Uncertainty;
pub(crate) use unit::PerUnit;
pub use unit::{Unit, Utilisation};
pub(crate) use unrecorded::BORROWED;
