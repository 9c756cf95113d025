//! The simulator: waves compete for a device's units, event by event.
//!
//! It reads the wave streams and the device, and takes nothing from the analytic engine. The two share
//! the rules for occupancy, coalescing, bank conflicts, channels and the efficiency of memory's bus.
//! The `machine` runs whatever workgroups and instructions it is given, and `sampling` chooses
//! those. It runs on one thread and draws on nothing but its input, so a rerun gives the same bits.

mod answer;
mod decode;
mod dispatch;
mod event_queue;
mod issue;
mod l1;
mod l2;
mod machine;
mod memory;
mod mshr;
mod options;
mod port;
mod power;
mod sampling;
mod sets;
mod setup;
mod spread;
mod tags;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod tlb;
mod wave;
mod ways;
mod work;

pub use options::Options;

use crate::Result;
use crate::device::Device;
use crate::prediction::Prediction;
use crate::units::Bytes;
use crate::work::{LaunchKind, Program};
use setup::Setup;

/// Simulates one launch, after others have `displaced` its data by so much.
///
/// # Errors
/// If the kernel cannot launch, a stream fails, a barrier can never complete, or the device or the
/// run is past a limit.
pub(crate) fn simulate(
    program: &dyn Program,
    device: &Device,
    (kind, displaced): (LaunchKind, Bytes),
    options: Options,
) -> Result<Prediction> {
    let setup = Setup {
        displaced,
        ..Setup::new(program, device, kind, options)?
    };
    Ok(answer::prediction(&setup, sampling::estimate(&setup)?))
}
