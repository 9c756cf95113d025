//! Extrapolation over long loops.
//!
//! The launch is run twice with its loops cut short, the second time half as short. The difference
//! between the runs is what iterations cost in the steady state, free of start-up and of the tail.
//! Loops are cut in proportion to their lengths, and inner ones only if they must be. The longest
//! workgroup is extrapolated by itself too, since cut short it may hide behind the others.
//!
//! Blind spots: reuse between iterations further apart than a run is long.

use super::l2::L2;
use super::loop_cut::{LoopCut, PERIOD};
use super::machine::{Extent, Outcome, run};
use super::options::{UNEVEN_BUDGET, WORK_BUDGET};
use super::setup::Setup;
use super::survey::Survey;
use crate::Result;
use crate::units::Cycles;

/// The events that the shorter run aims for: at least this many, and enough to turn over an L2.
const EVENTS: f64 = 400_000.0;
const EVENTS_PER_L2_LINE: f64 = 8.0;
/// It takes up to this many in order to keep a whole period of each outermost loop.
const MOST_EVENTS: f64 = 2_200_000.0;
/// Generations of resident workgroups that even an extrapolated run takes.
const GENERATIONS: u64 = 3;
/// Iterations that the shorter run keeps of an outermost loop, and what it tries for inner ones.
const OUTER: u64 = 4;
const INNER: [u64; 6] = [u64::MAX, 64, 16, 4, 2, 1];
/// Two runs take three times the events of the shorter, so a smaller saving is not worth them.
const SAVING: f64 = 6.0;
/// The same, with room for cuts that are rounded up.
const WHOLE_GRID_RUNS: f64 = 3.5;
/// Doubling every loop of a nest may multiply the events by this much; else one level is doubled.
const GROWTH: f64 = 4.5;

/// Loops store nothing if, whole, they add no more than this. What the runs' writes differ by is chance.
const SAME_STORES: f64 = 1.01;

/// A cut, and the survey of the launch that it leaves.
pub(super) type Plan<'a> = (LoopCut, Survey<'a>);

fn cost(setup: &Setup<'_>, survey: &Survey<'_>) -> f64 {
    survey.events_of_heaviest(GENERATIONS * setup.layout.resident)
}

/// The cuts for the shorter and the longer run, if the loops are worth cutting.
pub(super) fn plan<'a>(setup: &'a Setup<'_>, whole: &Survey<'_>) -> Result<Option<[Plan<'a>; 2]>> {
    let cut = match whole_grid_cut(setup, whole)? {
        None => shorter_cut(setup, cost(setup, whole), whole.loops_vary)?,
        cut => cut,
    };
    let Some(cut) = cut else {
        return Ok(None);
    };
    let shorter = Survey::of(setup, cut)?;
    let mut longer = (cut.doubled(), Survey::of(setup, cut.doubled())?);
    let growth = |survey: &Survey<'_>| survey.total.events / shorter.total.events;
    if growth(&longer.1) > GROWTH {
        for depth in 1..=u8::BITS {
            let survey = Survey::of(setup, cut.doubled_at(depth))?;
            if growth(&survey) > GROWTH.cbrt() {
                longer = (cut.doubled_at(depth), survey);
                break;
            }
        }
    }
    Ok(Some([(cut, shorter), longer]))
}

/// For an uneven launch, the mildest cut with which both runs can take every workgroup.
fn whole_grid_cut(setup: &Setup<'_>, whole: &Survey<'_>) -> Result<Option<LoopCut>> {
    if !whole.is_uneven(setup.workgroups()) {
        return Ok(None);
    }
    let aim = UNEVEN_BUDGET.min(setup.options.event_budget) as f64 / WHOLE_GRID_RUNS;
    let mut cut = LoopCut::new(PERIOD, u64::MAX, whole.loops_vary);
    let least = Survey::of(setup, cut)?.effort(setup);
    cut.share = (aim - least) / (whole.effort(setup) - least);
    Ok((least < aim).then_some(cut))
}

fn shorter_cut(setup: &Setup<'_>, whole: f64, by_pieces: bool) -> Result<Option<LoopCut>> {
    let lines = (L2::lines(setup.device) / setup.layout.dies) as f64;
    let aim = (EVENTS_PER_L2_LINE * lines).clamp(EVENTS, MOST_EVENTS);
    if whole <= SAVING * aim {
        return Ok(None);
    }
    let events_of = |cut| Survey::of(setup, cut).map(|survey| cost(setup, &survey));
    let (mut cut, mut least) = (LoopCut::NONE, whole);
    for inner in INNER {
        // Cutting inner loops changes the mix of instructions, so it has to pay.
        let tighter = LoopCut::new(OUTER, inner, by_pieces);
        let events = events_of(tighter)?;
        if inner == u64::MAX || events * 2.0 < least {
            (cut, least) = (tighter, events);
        }
        if least <= SAVING * aim {
            break;
        }
    }
    let period = events_of(LoopCut::new(PERIOD, cut.inner, by_pieces))?;
    let aim = period.clamp(aim, MOST_EVENTS).max(least);
    let is_affordable = whole <= WORK_BUDGET as f64 / 2.0;
    if whole <= aim * if is_affordable { SAVING } else { 2.0 } {
        return Ok(None);
    }
    cut.share = (aim - least) / (whole - least);
    Ok(Some(cut))
}

/// Runs a launch with its loops cut, and again with them twice as long, and carries the trend on.
pub(super) fn extrapolate(
    setup: &Setup<'_>,
    whole: &Survey<'_>,
    [(short_cut, shorter), (long_cut, longer)]: [Plan<'_>; 2],
) -> Result<Outcome> {
    let further = |count: fn(&Survey<'_>) -> f64| {
        (count(whole) - count(&longer)) / (count(&longer) - count(&shorter)).max(1.0)
    };
    let (overall, alone) = (
        further(|survey| survey.total.instructions),
        further(|survey| survey.longest.instructions),
    );
    let carried = |[first, second]: [Cycles; 2], further: f64| {
        second + (second - first).max(Cycles(0.0)) * further
    };
    let takes_all = whole.is_uneven(setup.workgroups())
        && shorter.effort(setup) + longer.effort(setup) <= UNEVEN_BUDGET as f64;
    let thirds = |count: f64| match takes_all {
        true => Extent::Whole(count / 3.0),
        false => Extent::Sampled(count / 3.0),
    };
    let first = run(setup, short_cut, &shorter, thirds(1.0))?;
    let mut outcome = run(setup, long_cut, &longer, thirds(2.0))?;
    let mut gain = outcome.tally.clone();
    gain.add(&first.tally, -1.0);
    gain.drop_losses();
    let stores = |run: &Outcome| run.tally.instructions.stores + run.tally.instructions.atomics;
    if whole.total.stored <= longer.total.stored * SAME_STORES
        && stores(&outcome) <= stores(&first) * SAME_STORES
    {
        gain.drop_writes();
    }
    outcome.tally.add(&gain, overall);
    let mut end = carried([first.busy, outcome.busy], overall);
    if let (Some(short), Some(long)) = (first.longest, outcome.longest) {
        let lifetime = carried([short, long].map(|[start, end]| end - start), alone);
        // It starts later as the loops before it grow, and so does all that is dispatched after it.
        let start = carried([short[0], long[0]], overall);
        end = end.max(start + lifetime.max(outcome.busy - long[0]));
    }
    outcome.last_until(end);
    outcome.events += first.events;
    outcome.extrapolated = true;
    outcome.ran_out |= first.ran_out;
    Ok(outcome)
}
