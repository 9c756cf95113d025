//! Predicts kernel times and hardware counters on AMD Instinct GPUs, without the GPU.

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
