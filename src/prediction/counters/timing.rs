//! The counters that say how long things took.
//!
//! A unit counts as busy while it holds any request. Little's law gives the mean number that it holds,
//! and with arrivals at random it is then empty for the share `exp(−mean)` of the time (M/G/∞).

use super::CounterWriter;
use crate::units::Cycles;
use crate::work::{BLOCK_BYTES, QUAD, Stall, WaveState};

/// For how much of a `time` a unit is busy, if its customers stay so long in sum.
fn occupied(stays: Cycles, time: Cycles) -> f64 {
    -time.0 * (-stays.0 / time.0.max(1.0)).exp_m1()
}

impl CounterWriter<'_> {
    /// The clocks between the profiler's readings.
    fn active(&self) -> f64 {
        (self.activity.durations.elapsed + self.device.launch.profiling).0
    }

    pub(super) fn wave_clocks(&mut self) {
        let (chip, taken, active) = (&self.device.chip, self.activity.durations, self.active());
        let (xcds, engines) = (f64::from(chip.dies), f64::from(chip.shader_engines));
        self.count("GRBM_COUNT", active * xcds);
        self.count("GRBM_GUI_ACTIVE", active * xcds);
        self.count("SQ_CYCLES", active * engines);
        self.count("SQ_BUSY_CYCLES", taken.busy.0 * engines);
        self.count("SQ_BUSY_CU_CYCLES", taken.cu_busy.0);
        self.count("SQ_WAVE_CYCLES", taken.waves.total() / QUAD);
        if self.activity.instructions.is_some() {
            for state in WaveState::ALL {
                self.count(state.counter(), taken.waves.in_state(state) / QUAD);
            }
        }
    }

    pub(super) fn l1_clocks(&mut self) {
        let taken = self.activity.durations;
        let waiting = taken.waves[Stall::Memory] + taken.waves[Stall::Draining];
        let in_use = occupied(waiting, taken.cu_busy).max(taken.l1_held.0);
        self.count("TCP_TCC_READ_REQ_LATENCY_sum", taken.l1_misses.0);
        self.count("TA_TA_BUSY_sum", taken.l1_held.0);
        self.count("TA_ADDR_STALLED_BY_TC_CYCLES_sum", taken.l1_full.0);
        self.count("TD_TD_BUSY_sum", in_use);
        self.count(
            "TCP_GATE_EN1_sum",
            taken.busy.0 * f64::from(self.device.chip.cus),
        );
        self.count("TCP_GATE_EN2_sum", in_use);
    }

    pub(super) fn l2_clocks(&mut self, writes: f64) {
        let (l2, taken) = (&self.device.l2, self.activity.durations);
        let channels = f64::from(l2.channels);
        // The requests for one interleave block come and go together.
        let together = (f64::from(l2.interleave) / BLOCK_BYTES as f64).max(1.0);
        let stays = (taken.l1_misses + l2.write_latency * writes) / together;
        self.count("TCC_CYCLE_sum", self.active() * channels);
        self.count("TCC_BUSY_sum", occupied(stays, taken.busy * channels));
    }

    pub(super) fn fabric_clocks(&mut self) {
        let name = format!(
            "{}_RDREQ_LEVEL_sum",
            self.device.arch().traits().fabric_counters
        );
        self.count(&name, self.activity.durations.l2_misses.0);
    }
}
