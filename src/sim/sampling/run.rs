//! Feeds the machine the workgroups of a plan, and notes what happens when.

use super::dilation::{Progress, Thinned, interval_of};
use super::plan::{LIMITS, Plan};
use super::survey::Survey;
use super::warming::{Depth, Warmer};
use crate::Result;
use crate::sim::decode::Feed;
use crate::sim::machine::{Machine, Notice, Outcome};
use crate::sim::setup::Setup;
use crate::sim::tally::Tally;
use crate::units::Cycles;
use crate::work::LaunchKind;
use crate::work::sampler::{self, Sampler};
use std::cell::RefCell;

/// A workgroup's stay on its compute unit.
#[derive(Clone, Copy, Default)]
pub(super) struct Stay {
    pub start: Cycles,
    /// From when no earlier workgroup kept that busy.
    pub alone: Cycles,
    pub end: Cycles,
}

pub(super) struct Run {
    pub outcome: Outcome,
    /// Time with a workgroup resident, summed over compute units.
    pub cu_busy: Cycles,
    /// Whether it was stopped at its limits.
    pub is_truncated: bool,
    /// Unless the plan is whole: the stays in the order of dispatch, and the counters now and then.
    pub stays: Vec<Stay>,
    pub tallies: Vec<(Cycles, Tally)>,
    pub progress: Progress,
}

pub(super) fn run(setup: &Setup<'_>, survey: &Survey, plan: &Plan) -> Result<Run> {
    let (program, progress, is_whole) = (setup.program, RefCell::default(), plan.is_whole());
    let loops = sampler::Plan::Thinned(plan.thinning);
    let (mut machine, mut warmer) = (
        Machine::new(setup, survey.footprint),
        Warmer::new(setup, survey),
    );
    // Waves whose branches flip at different iterations may keep different numbers of barriers.
    machine.info.barriers_need_every_wave &= plan.thinning == 1.0;
    let largest = setup.device.l2.size.max(setup.device.llc.size);
    if setup.kind != LaunchKind::Cold && setup.displaced < largest {
        warmer.repeat_launch(&mut machine.l2, plan)?;
    }
    let feed = |workgroup, wave| -> Box<dyn Feed + '_> {
        if plan.thinning == 1.0 {
            return Box::new(program.whole_wave(workgroup, wave));
        }
        let sampler = Sampler::new(program.wave(workgroup, wave), loops, u64::MAX);
        Box::new(Thinned::new(sampler, setup.device, survey.block, &progress))
    };
    let windows = plan
        .strata
        .iter()
        .map(|stratum| &stratum.window)
        .filter(|window| !window.is_empty());
    let mut gaps = (windows.clone().zip(windows.skip(1)))
        .map(|(before, after)| before.end..after.start)
        .peekable();
    let (mut workgroups, mut tenants) = (plan.in_order().peekable(), vec![0; setup.layout.slots]);
    let (mut stays, mut tallies) = (Vec::new(), vec![(Cycles(0.0), Tally::default())]);
    let (mut cu_busy, mut jumps, mut is_truncated) = (Cycles(0.0), Vec::new(), false);
    while !is_truncated && let Some(notice) = machine.run()? {
        match notice {
            Notice::Ready => {
                let Some(&workgroup) = workgroups.peek() else {
                    continue;
                };
                if let Some(gap) = gaps
                    .next_if(|gap| gap.end == workgroup)
                    .filter(|gap| !gap.is_empty())
                {
                    jumps.push((machine.now, gap.end - gap.start));
                    let depth = if gaps.peek().is_some() {
                        Depth::full
                    } else {
                        Depth::of_l2
                    };
                    warmer.catch_up(&mut machine.l2, gap, depth(setup, survey), 1.0)?;
                    machine.l2.memory.dram.bring_up_to_speed();
                }
                if let Some(slot) = machine.dispatch(workgroup, |wave| feed(workgroup, wave))? {
                    workgroups.next();
                    tenants[slot] = stays.len();
                    stays.extend((!is_whole).then(Stay::default));
                }
            }
            Notice::Vacated(slot, alone) => {
                let (start, end) = (machine.slots[slot].started, machine.slots[slot].latest);
                cu_busy += end - alone;
                let workgroup = machine.slots[slot].workgroup;
                if workgroup / plan.round < (setup.workgroups() - 1) / plan.round {
                    warmer.complete(&mut machine.l2, workgroup, plan.thinning)?;
                }
                if let Some(stay) = stays.get_mut(tenants[slot]) {
                    *stay = Stay { start, alone, end };
                }
            }
            Notice::Tick if !is_whole => {
                if interval_of(machine.now) > interval_of(tallies[tallies.len() - 1].0) {
                    tallies.push((machine.now, machine.tally));
                }
                if machine.decoder.work.events() > machine.decoder.events as f64 + 1.0 {
                    machine.l2.memory.dram.bring_up_to_speed();
                }
            }
            Notice::Tick => {}
        }
        let spent = [machine.decoder.events, machine.decoder.stream_steps];
        is_truncated = !plan.is_affordable && (spent[0] > LIMITS[0] || spent[1] > LIMITS[1]);
    }
    let mut outcome = machine.finish();
    if let Some(timeline) = &mut outcome.timeline {
        timeline.jumps = jumps;
    }
    let progress = progress.take();
    Ok(Run {
        outcome,
        cu_busy,
        is_truncated,
        stays,
        tallies,
        progress,
    })
}
