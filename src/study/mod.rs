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

mod engine;
mod forecast;
mod job;
mod kernel;
mod measurements;
mod options;
mod recorded;
mod warnings;
mod workload;

pub use engine::Engine;
pub use forecast::{Forecast, Row};
pub use job::{Basis, Job};
pub use kernel::Kernel;
pub use options::Options;
pub(crate) use warnings::Warnings;
pub use workload::Workload;
