//! Predicts kernel times and hardware counters on AMD Instinct GPUs, without the GPU.
//!
//! [`input`] opens whatever you name, [`study`] runs it through an engine, and [`prediction`] has
//! what the answer says. [`device`] holds the hardware parameters, [`trace`] reads profiles,
//! [`kernel`] reads descriptions and compiled kernels, and [`report`] prints results.
//!
//! The features `cli`, `charts` (plots and HTML) and `rocpd` (SQLite profiles) are on by default. A
//! program that only predicts needs none of them.

// Where no program can be run, what only that needs is left over.
#![cfg_attr(not(runs_programs), allow(dead_code, unused_imports))]

mod analytic;
#[cfg(feature = "cli")]
pub mod cli;
pub mod device;
mod error;
mod files;
pub mod hardware;
mod hash;
pub mod input;
mod interrupt;
pub mod kernel;
mod names;
pub mod prediction;
pub mod report;
#[cfg(runs_programs)]
mod runtime;
pub mod sim;
mod statistics;
pub mod study;
pub mod trace;
pub mod units;
mod work;

pub use error::{Error, Result};
pub use files::{Destination, write_file};
pub use interrupt::interruptible;
pub use work::{Arch, LaunchKind, Resources};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../tests/released/library.md")]
struct ReleasedManual;
