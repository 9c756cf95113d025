//! Predicts kernel times and hardware counters on AMD Instinct GPUs, without the GPU.
//!
//! Start with [`study`], which opens any input and runs it through an engine. [`device`] holds the
//! hardware parameters, [`trace`] reads profiles, [`kernel`] reads descriptions and compiled
//! kernels, [`model`] has what a prediction says, and [`report`] prints results.

mod demangle;
pub mod device;
mod error;
mod files;
pub mod kernel;
pub mod model;
pub mod report;
pub mod sim;
pub mod study;
pub mod trace;
pub mod units;
mod work;

pub use error::{Error, Result};
pub use files::write_file;
pub use work::{Arch, LaunchKind, Resources};
