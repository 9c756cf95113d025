//! Studies: what users ask of the engines.
//!
//! Any input becomes a [`Workload`](crate::input::Workload), which is a list of jobs; an [`Engine`] answers each.
//!
//! ```
//! use wavecast::device::Device;
//! use wavecast::input::{Options, Workload};
//! use wavecast::study::Engine;
//!
//! let options = Options::default()
//!     .device(Device::shipped("mi210")?)
//!     .param("n", "16777216");
//! let forecast = Workload::open("copy", &options)?.predict(Engine::Analytic)?;
//! let prediction = forecast.rows[0].prediction.as_ref().unwrap();
//! assert_eq!(prediction.bound.name(), "dram");
//! # Ok::<(), wavecast::Error>(())
//! ```

mod advice;
mod blind;
mod calibrate;
mod carry;
mod cause;
mod contrast;
mod engine;
mod forecast;
pub(crate) mod group;
mod history;
pub(crate) mod inspection;
mod interval;
pub(crate) mod inventory;
mod listing;
mod operators;
mod prune;
mod replay;
mod residency;
#[cfg(runs_programs)]
mod run;
mod shape;
mod sum;
mod sweep;
pub(crate) mod validation;
mod what_if;

pub use crate::analytic::CacheCounts;
pub use crate::statistics::Errors;
pub use advice::{Advice, Remedy};
pub use calibrate::{Calibration, Calibrator, Estimate, FitScore, FittedRow, Fold};
pub use cause::{Cause, Reason};
pub use contrast::{Contrast, KernelPair, LoneKernel, Timing};
pub use engine::Engine;
pub use forecast::{Forecast, Row};
pub use inspection::{Inspection, RankSummary};
pub use inventory::Inventory;
pub use listing::{ListedInstruction, Listing};
pub use operators::OperatorTotal;
pub use prune::prune;
pub use residency::Residency;
#[cfg(runs_programs)]
pub use run::{Application, Copies, Direction, Ending, KernelTotal, Profile, Progress};
pub use sweep::{
    Axis, Cliff, Measurement, Pattern, Point, Ranked, Regime, Shard, SlowSet, SlowValue, Sweep,
    SweepResult, SweptWorkload, Variable, WorkloadTime,
};
pub(crate) use validation::{Agreement, Pair};
pub use validation::{Comparison, CounterErrors, Score, SideBySide, StallErrors, Validation};
pub use what_if::{
    Change, ChangedKernel, ChangedRow, ChangedWorkload, Run, Sensitivity, StreamedWhatIf, Times,
    WhatIf,
};
