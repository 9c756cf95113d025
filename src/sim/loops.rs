//! Extrapolation over long loops.
//!
//! The launch is run twice with its loops cut short, the second time half as short. The difference
//! between the runs is what iterations cost in the steady state, free of start-up and of the tail.
//! Loops are cut in proportion to their lengths, and inner ones only if they must be.
//!
//! Blind spots: reuse between iterations further apart than a run is long.

use super::answer;
use super::l2::L2;
use super::loop_cut::LoopCut;
use super::machine::{Outcome, run};
use super::setup::Setup;
use super::survey::Survey;
use crate::Result;
use crate::prediction::Unit;
use crate::units::Cycles;

/// The events that the shorter run aims for: at least this many, and enough to turn over an L2.
const EVENTS: f64 = 400_000.0;
const EVENTS_PER_L2_LINE: f64 = 8.0;
/// Generations of resident workgroups that even an extrapolated run takes.
const GENERATIONS: u64 = 3;
/// Iterations that the shorter run keeps of an outermost loop, and what it tries for inner ones.
const OUTER: u64 = 4;
const INNER: [u64; 4] = [u64::MAX, 64, 16, 4];
/// Two runs take three times the events of the shorter, so a smaller saving is not worth them.
const SAVING: f64 = 6.0;

/// The cut for the shorter run, if the loops are worth cutting.
pub(super) fn plan(setup: &Setup<'_>, whole: &Survey) -> Result<Option<(LoopCut, Survey)>> {
    let lines = (L2::lines(setup.device) / setup.layout.dies) as f64;
    let simulated = setup.workgroups().min(GENERATIONS * setup.layout.resident);
    let aim = EVENTS.max(EVENTS_PER_L2_LINE * lines) / simulated as f64;
    if whole.events <= SAVING * aim {
        return Ok(None);
    }
    let (mut cut, mut least) = (LoopCut::NONE, whole.events);
    for inner in INNER {
        let tighter = LoopCut {
            outer: OUTER,
            inner,
            share: 0.0,
        };
        // Cutting inner loops changes the mix of instructions, so it has to pay.
        let events = Survey::of(setup, tighter)?.events;
        if inner == u64::MAX || events * 2.0 < least {
            (cut, least) = (tighter, events);
        }
        if least <= SAVING * aim {
            break;
        }
    }
    if whole.events <= SAVING * least {
        return Ok(None);
    }
    cut.share = ((aim - least) / (whole.events - least)).max(0.0);
    Ok(Some((cut, Survey::of(setup, cut)?)))
}

/// Runs a launch with its loops cut, and again with them twice as long, and carries the trend on.
pub(super) fn extrapolate(
    setup: &Setup<'_>,
    whole: &Survey,
    (cut, shorter): (LoopCut, Survey),
) -> Result<Outcome> {
    let longer = Survey::of(setup, cut.doubled())?;
    let further = (whole.events - longer.events) / (longer.events - shorter.events).max(1.0);
    let first = run(setup, cut, &shorter)?;
    let mut outcome = run(setup, cut.doubled(), &longer)?;
    let mut gain = outcome.tally.clone();
    gain.add(&first.tally, -1.0);
    gain.drop_losses();
    outcome.tally.add(&gain, further);
    // Short loops may hide behind memory where the whole ones cannot.
    let held = answer::busy(setup, &outcome);
    let units = [Unit::Valu, Unit::Matrix, Unit::Scalar, Unit::Lds, Unit::L1];
    let shortfalls = units.into_iter().map(|unit| held[unit] - outcome.busy);
    let trend = (outcome.busy - first.busy).max(Cycles(0.0)) * further;
    let gained = shortfalls.fold(trend, Cycles::max);
    outcome.busy += gained;
    outcome.elapsed += gained;
    outcome.events += first.events;
    outcome.extrapolated = true;
    Ok(outcome)
}
