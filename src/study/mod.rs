//! Studies: what users ask of the engines.
//!
//! Any input becomes a [`Workload`], which is a list of [`Job`]s; an [`Engine`] answers each.
//!
//! ```
//! use wavecast::device::Device;
//! use wavecast::study::{Engine, Options, Workload};
//!
//! let options = Options::default()
//!     .device(Device::shipped("mi210")?)
//!     .param("n", "16777216");
//! let forecast = Workload::open("copy", &options)?.predict(Engine::Analytic)?;
//! let prediction = forecast.rows[0].prediction.as_ref().unwrap();
//! assert_eq!(prediction.bound.name(), "dram");
//! # Ok::<(), wavecast::Error>(())
//! ```

mod calibrate;
mod case;
mod compiled;
mod engine;
mod forecast;
pub(crate) mod group;
pub(crate) mod inspection;
mod interval;
mod job;
mod kernel;
mod listing;
mod measurements;
pub(crate) mod names;
mod options;
mod recorded;
mod residency;
pub(crate) mod statistics;
mod sweep;
mod validation;
mod warnings;
mod what_if;
mod workload;

pub use calibrate::{Calibration, Calibrator, Estimate, FitScore, FittedRow, Fold};
pub use case::{BUNDLED_CASES, Provenance};
pub use engine::Engine;
pub use forecast::{Forecast, Row};
pub use inspection::{Inspection, RankSummary};
pub use interval::{Footing, Interval};
pub use job::{Basis, Job};
pub use kernel::Kernel;
pub use listing::{ListedInstruction, Listing};
pub use options::Options;
pub use residency::Residency;
pub use statistics::Errors;
pub use sweep::{Axis, Cause, Cliff, Measurement, Point, Shard, Sweep, Swept, Variable};
pub(crate) use validation::{Agreement, Pair, sorted_channel_reads};
pub use validation::{Comparison, CounterErrors, Score, SideBySide, Validation};
pub(crate) use warnings::Warnings;
pub use what_if::{Change, ChangedKernel, ChangedRow, Lever, Run, Times, WhatIf};
pub use workload::Workload;
