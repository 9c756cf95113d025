//! What an extrapolated outcome must respect, as a whole run does by itself.

use super::answer;
use super::l2::L2;
use super::machine::Outcome;
use super::setup::Setup;
use super::survey::Survey;
use crate::prediction::Unit;
use crate::units::{Bytes, Cycles};

/// An L2 that is expected to hold less than this share of the launch's lines counts as cold.
const COLD: f64 = 0.01;

pub(super) fn enforce(setup: &Setup<'_>, whole: &Survey<'_>, outcome: &mut Outcome) {
    let (device, tally) = (setup.device, &mut outcome.tally);
    let line = Bytes(L2::line_bytes(device) as f64);
    let fetchable = line * (tally.l2.reads + tally.l2.atomics);
    let least = match setup.expected.retained < COLD {
        true => setup.expected.compulsory,
        false => Bytes(0.0),
    };
    let (read, moved) = (
        tally.dram.read.max(least).min(fetchable),
        tally.dram.total(),
    );
    tally.dram_busy = tally.dram_busy * ((read + tally.dram.written) / moved.max(line));
    tally.dram.read = read;
    let missed = tally.l2.misses.max(read / line);
    tally.l2.misses = missed.min(tally.l2.requests());

    // Short loops may hide behind a unit where the whole ones cannot.
    let channels = outcome.spread.l2.channels.len() as f64;
    let draining = outcome.elapsed - outcome.busy;
    let shared = (tally.l2_busy / channels).max(tally.dram_busy / channels - draining);
    let longest_wave =
        device.issue.simple * (whole.longest.instructions / setup.layout.waves as f64);
    let held = answer::busy(setup, outcome);
    let units = [
        Unit::Dispatch,
        Unit::Valu,
        Unit::Matrix,
        Unit::Scalar,
        Unit::Lds,
        Unit::L1,
    ];
    let units = units.into_iter().map(|unit| held[unit]);
    outcome.last_until(units.fold(shared.max(longest_wave), Cycles::max));
}
