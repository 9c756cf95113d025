//! The HIP runtime behind `wavecast run`. It turns a program's calls into launches.
//!
//! The program loads a thin `stand_in`, which passes every call on. Each `process` then has a `session` here,
//! which answers the `api` from its own `memory` and `modules`, and runs its kernels on the emulator. Every
//! call is carried out before it returns. A [`Profiler`] says how long each launch takes, and that is the
//! clock that events read.

mod api;
mod arena;
mod memory;
mod modules;
mod process;
mod profiler;
mod session;
mod stand_in;
mod status;
mod supervisor;

pub use profiler::{Direction, Progress};
pub(crate) use profiler::{Launched, Profiler, Timed};
pub use supervisor::Ending;
pub(crate) use supervisor::{Outcome, Settings, run};
