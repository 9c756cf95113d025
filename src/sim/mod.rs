//! The simulator: waves compete for a device's units, event by event.
//!
//! It reads the wave streams and the device, and takes nothing from the analytic engine. The two share
//! the rules for occupancy, coalescing, bank conflicts, channels and the efficiency of memory's bus.
//! The `machine` runs whatever workgroups and instructions it is given, and `sampling` chooses
//! those. It runs on one thread and draws on nothing but its input, so a rerun gives the same bits.

mod answer;
mod clock;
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
use clock::Clock;
use setup::Setup;

/// The most runs in search of the clock.
const MOST_RUNS: usize = 3;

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
    let (mut slowed, mut runs) = (device.clone(), 1);
    loop {
        let setup = Setup {
            displaced,
            ..Setup::new(program, &slowed, kind, options)?
        };
        let estimate = sampling::estimate(&setup)?;
        let busy = answer::busy(&setup, &estimate.outcome);
        let clock = Clock::of(&setup, &estimate.outcome, &busy, device);
        if !clock.needs_another_run || runs == MOST_RUNS {
            return Ok(answer::prediction(&setup, estimate, &clock, device));
        }
        (slowed.chip.clock, runs) = (device.chip.clock / clock.stretch, runs + 1);
    }
}
