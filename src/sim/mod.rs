//! The simulator: waves compete for a device's units, event by event.
//!
//! It reads the same wave streams and device as the analytic engine, and shares its rules for
//! occupancy, coalescing, bank conflicts, channels and memory's efficiency. It runs on one thread
//! and draws on nothing but its input, so a rerun gives the same bits.

mod answer;
mod bounds;
mod dispatch;
mod dram;
mod event_queue;
mod fetch;
mod in_flight;
mod issue;
mod l1;
mod l2;
mod loop_cut;
mod loops;
mod machine;
mod options;
mod port;
mod power;
mod sets;
mod setup;
mod spread;
mod steady;
mod stragglers;
mod survey;
mod tags;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod tlb;
mod tour;
mod warm;
mod wave;
mod ways;

pub use options::Options;

use crate::Result;
use crate::device::Device;
use crate::hardware::dram::ExpectedTraffic;
use crate::prediction::Prediction;
use crate::work::{Demand, LaunchKind, Program};
use loop_cut::LoopCut;
use machine::Extent;
use options::UNEVEN_BUDGET;
use setup::Setup;
use survey::Survey;

/// Simulates one launch. The address analysis gives the warnings and the pattern of the traffic.
///
/// # Errors
/// If the kernel cannot launch, a stream fails, a barrier can never complete, or the device or the
/// run is past a limit.
pub(crate) fn simulate(
    program: &dyn Program,
    (demand, expected): (&Demand, ExpectedTraffic),
    device: &Device,
    kind: LaunchKind,
    options: Options,
) -> Result<Prediction> {
    let setup = Setup::new(program, device, kind, options, expected)?;
    let whole = Survey::of(&setup, LoopCut::NONE)?;
    let mut outcome = if options.exact {
        setup.check_budget(whole.total.events)?;
        machine::run(&setup, LoopCut::NONE, &whole, Extent::Whole(f64::INFINITY))?
    } else if is_best_run_whole(&setup, &whole) {
        machine::run(&setup, LoopCut::NONE, &whole, Extent::Whole(1.0))?
    } else if let Some(plan) = loops::plan(&setup, &whole)? {
        loops::extrapolate(&setup, &whole, plan)?
    } else {
        machine::run(&setup, LoopCut::NONE, &whole, Extent::Sampled(1.0))?
    };
    if outcome.extrapolated {
        bounds::enforce(&setup, &whole, &mut outcome);
    }
    Ok(answer::prediction(&setup, demand, outcome))
}

/// Where long and short work mixes, the time depends on how it piles up, which no sample shows.
fn is_best_run_whole(setup: &Setup<'_>, whole: &Survey<'_>) -> bool {
    let affordable = UNEVEN_BUDGET.min(setup.options.event_budget) as f64;
    whole.is_uneven(setup.workgroups()) && whole.effort(setup) <= affordable
}
