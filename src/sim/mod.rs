//! The simulator: waves compete for a device's units, event by event.
//!
//! It reads the same wave streams and device as the analytic engine, and shares its rules for
//! occupancy, coalescing, bank conflicts and channels. It runs on one thread and draws on nothing
//! but its input, so a rerun gives the same bits.

mod answer;
mod calendar;
mod dispatch;
mod dram;
mod feed;
mod flight;
mod issue;
mod l1;
mod l2;
mod loops;
mod machine;
mod port;
mod power;
mod shape;
mod spread;
mod steady;
mod survey;
mod tags;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod tlb;
mod warm;
mod wave;

use crate::device::Device;
use crate::model::{Prediction, analyse};
use crate::work::{Demand, LaunchKind, Program};
use crate::{Error, Result};
use dispatch::Layout;
use dram::Character;
use loops::LoopCut;
use machine::{Machine, Outcome};
use steady::Sampler;
use survey::Survey;

/// The most cache lines and resident waves that a simulated device may have.
const MAX_LINES: usize = 1 << 24;
const MAX_WAVES: usize = 1 << 19;

/// How to simulate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Run every workgroup and every iteration, and extrapolate nothing.
    pub exact: bool,
    /// Keep a [`Timeline`](crate::model::Timeline).
    pub timeline: bool,
    /// The most events in a run. An event is a step of a wave, or a 64-byte block that it touches.
    pub event_budget: u64,
}

impl Options {
    const DEFAULT: Self = Self {
        exact: false,
        timeline: false,
        event_budget: 2_000_000_000,
    };

    /// The same options, with or without extrapolation.
    #[must_use]
    pub fn exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// The same options, with or without a timeline.
    #[must_use]
    pub fn timeline(self, timeline: bool) -> Self {
        Self { timeline, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Simulates one launch.
///
/// # Errors
/// If the kernel cannot launch, a stream fails, a barrier can never complete, or the device or the
/// run is past a limit.
pub(crate) fn simulate(
    program: &dyn Program,
    device: &Device,
    kind: LaunchKind,
    options: Options,
) -> Result<Prediction> {
    let setup = Setup::new(program, device, kind, options)?;
    let whole = Survey::of(&setup, LoopCut::NONE)?;
    let plan = if options.exact {
        setup.check_budget(whole.events * setup.workgroups() as f64)?;
        None
    } else {
        loops::plan(&setup, &whole)?
    };
    let outcome = match plan {
        Some(plan) => loops::extrapolate(&setup, &whole, plan)?,
        None => setup.run(LoopCut::NONE, &whole)?,
    };
    Ok(answer::prediction(&setup, outcome))
}

/// What every run of one launch has in common.
struct Setup<'a> {
    program: &'a dyn Program,
    device: &'a Device,
    kind: LaunchKind,
    options: Options,
    layout: Layout,
    /// From the address analysis, which gives the caveats and memory's character, and no time.
    demand: Demand,
    character: Character,
}

impl<'a> Setup<'a> {
    fn new(
        program: &'a dyn Program,
        device: &'a Device,
        kind: LaunchKind,
        options: Options,
    ) -> Result<Self> {
        let demand = analyse(program, device)?;
        let layout = Layout::new(device, program.launch());
        let lines = l2::L2::lines(device) + l1::L1::lines(device) * layout.cus;
        let sizes = [
            (lines, MAX_LINES, "cache lines"),
            (layout.berths * layout.waves, MAX_WAVES, "resident waves"),
        ];
        if let Some((size, most, what)) = sizes.into_iter().find(|(size, most, _)| size > most) {
            return Err(Error::invalid(format!(
                "this device has {size} {what}, past the simulator's limit of {most}; the analytic \
                 engine has no such limit"
            )));
        }
        let resident_waves = layout.resident as f64 * layout.waves as f64;
        Ok(Self {
            character: Character::of(&demand, device, kind, resident_waves),
            demand,
            program,
            device,
            kind,
            options,
            layout,
        })
    }

    /// Whether the dispatch lasts until the L2 is clean. A lone, repeated one need not.
    fn waits_for_flush(&self) -> bool {
        self.kind != LaunchKind::Warm || self.device.l2.dirty_share == 0.0
    }

    fn workgroups(&self) -> u64 {
        self.program.launch().workgroup_count()
    }

    #[inline]
    fn check_budget(&self, events: f64) -> Result<()> {
        let budget = self.options.event_budget;
        if events <= budget as f64 {
            return Ok(());
        }
        let remedy = match self.options.exact {
            true => "leave out --exact, so that the steady state is extrapolated",
            false => "use the analytic engine, or a smaller launch",
        };
        Err(Error::invalid(format!(
            "the simulation needs more than its budget of {budget} events; {remedy}"
        )))
    }

    fn run(&self, cut: LoopCut, survey: &Survey) -> Result<Outcome> {
        self.check_budget(survey.events * self.layout.resident as f64)?;
        let mut machine = Machine::new(self, cut, Sampler::new(self, survey));
        // Cut loops touch less than whole ones, and would find too much of it in the L2.
        if self.kind != LaunchKind::Cold && cut == LoopCut::NONE {
            warm::preload(&mut machine.l2, self)?;
        }
        machine.run()
    }
}
