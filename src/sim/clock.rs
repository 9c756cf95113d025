//! The clock that a run's load allows.
//!
//! A run has one clock throughout. Its time at a somewhat lower one follows from how much of it is owed to
//! memory, which does not slow down. Where that would be too rough, the launch is run again.

use super::machine::Outcome;
use super::setup::Setup;
use crate::device::Device;
use crate::hardware::power::{Events, Load};
use crate::prediction::{PerUnit, Unit};
use crate::units::Cycles;
use crate::work::L1Traffic;

/// A run stands if the change of the clock, times the share of the time for which memory is busy, is under this.
const TOLERABLE_CHANGE: f64 = 0.1;
/// How sharply the busier of memory and the chip sets the time.
const SHARPNESS: i32 = 8;

pub(super) struct Clock {
    pub load: Load,
    /// How much longer a clock is than at the device's peak, and the waves' time in peak clocks.
    pub stretch: f64,
    pub running: Cycles,
    pub needs_another_run: bool,
}

impl Clock {
    /// From a run on a copy of `device` that may have a lower clock, and its units' `busy` times.
    pub fn of(
        setup: &Setup<'_>,
        outcome: &Outcome,
        busy: &PerUnit<Cycles>,
        device: &Device,
    ) -> Self {
        let clocks = outcome.busy + outcome.flushing * f64::from(setup.waits_for_flush());
        let share = |is_memory: bool| {
            let units = Unit::RATED
                .iter()
                .filter(|unit| unit.is_beyond_l2() == is_memory);
            (units.fold(Cycles(0.0), |most, &unit| most.max(busy[unit])) / clocks).min(1.0)
        };
        let (memory, chip) = (share(true), share(false));
        let owed = memory / (1.0 + (chip / memory.max(f64::MIN_POSITIVE)).powi(SHARPNESS));
        let ran_at = device.chip.clock / setup.device.chip.clock;
        let running = |stretch: f64| {
            clocks
                * (owed * ran_at + (1.0 - owed) * stretch)
                    .max(chip * stretch)
                    .max(memory * ran_at)
        };
        let load = load(setup, outcome, device);
        let stretch = load.sustained_stretch((ran_at, running), setup.kind, device);
        Self {
            load,
            stretch,
            running: running(stretch),
            needs_another_run: (stretch / ran_at).ln().abs() * memory > TOLERABLE_CHANGE,
        }
    }
}

fn load(setup: &Setup<'_>, outcome: &Outcome, device: &Device) -> Load {
    let (work, beyond) = (&outcome.work, outcome.tally.memory);
    let events = Events {
        issued: &(work.instructions.clone()).with_lanes(work.lanes, setup.program.launch()),
        l1: &L1Traffic {
            read_requests: outcome.tally.both().l1_reads,
            ..work.l1
        },
        fabric: beyond.fabric.total(),
        dram: beyond.dram.total(),
        workgroups: setup.workgroups(),
    };
    let mut load = Load::of(&events, device);
    load.arithmetic =
        work.vector_busy.max(work.matrix_busy) / f64::from(device.chip.cus * device.cu.simds);
    load
}
