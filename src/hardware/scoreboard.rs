//! What a wave that is alone waits for of its own instructions, and what those waits overlap.
//!
//! A wave issues in order, one instruction in each turn, as in llvm-mca's in-order pipeline. CDNA tracks
//! no registers: a vector result is ready for the next turn, the compiler pads other hazards with
//! `s_nop`, and loads are awaited by count. So the scoreboard holds when the matrix unit and the LDS
//! come free, and when each access is answered.
//!
//! Its answers are shares of an instruction's length, of the LDS's latency and of a turn, which the
//! timing equations give the device's values. Only the hidden shares rest on the round ones here.

use crate::units::Cycles;
use crate::work::QUAD;
use std::collections::VecDeque;

const LDS_LATENCY: Cycles = Cycles(50.0);
/// A trip to memory, which outlasts all else that a wave has under way.
const TRIP: Cycles = Cycles(800.0);

#[derive(Default)]
pub(crate) struct Scoreboard {
    now: Cycles,
    /// When the latest matrix instruction ends, and its length.
    matrix: (Cycles, Cycles),
    lds_free_at: Cycles,
    /// When each outstanding LDS access and scalar load is answered, in order.
    answers: VecDeque<Cycles>,
    latest_load: Cycles,
}

impl Scoreboard {
    /// Issues instructions that wait for nothing.
    #[inline]
    pub fn issue(&mut self, count: u32) {
        self.now += QUAD * f64::from(count);
    }

    /// Issues a run of matrix instructions. Gives how many instructions' length the wave stalls for.
    pub fn issue_matrix(&mut self, count: u32, length: Cycles) -> f64 {
        let ((free_at, before), length) = (self.matrix, length.later(QUAD));
        let (start, later) = (self.now.later(free_at), f64::from(count.saturating_sub(1)));
        let stalls = (start - self.now) / before.later(QUAD) + later * (1.0 - QUAD / length);
        self.now = start + length * later + QUAD;
        self.matrix = (start + length * f64::from(count), length);
        stalls
    }

    /// Issues an LDS access that holds the banks for so many clocks, some of them for conflicts.
    #[inline]
    pub fn issue_lds(&mut self, turns: u32, conflicts: u32) {
        let start = self.now.later(self.lds_free_at);
        self.lds_free_at = start + Cycles(turns.into());
        self.issue(1);
        (self.answers).push_back(start + QUAD + LDS_LATENCY + Cycles(conflicts.into()));
    }

    /// Counts a scalar load among the accesses. Its own wait is a round trip.
    pub fn count_scalar_load(&mut self) {
        self.answers.push_back(self.now);
    }

    pub fn issue_load(&mut self) {
        self.issue(1);
        self.latest_load = self.now;
    }

    /// Waits until at most so many of those accesses are outstanding. Gives the LDS latencies that it takes.
    #[inline]
    pub fn await_lds(&mut self, allowed: usize) -> f64 {
        let done = self.answers.len().saturating_sub(allowed);
        let answered = self.answers.drain(..done).fold(self.now, Cycles::later);
        (answered - std::mem::replace(&mut self.now, answered)) / LDS_LATENCY
    }

    /// Waits for a round trip. Gives the turns that have passed since the latest load, and so hide in it.
    pub fn await_trip(&mut self) -> f64 {
        let hidden = (self.now - self.latest_load).min(TRIP);
        self.now += TRIP - hidden;
        hidden / QUAD
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_instructions_hide_behind_only_the_last_of_a_run_of_matrix_ones() {
        let stalls = |between: u32| {
            let mut wave = Scoreboard::default();
            let first = wave.issue_matrix(4, Cycles(32.0));
            wave.issue(between);
            first + wave.issue_matrix(1, Cycles(32.0))
        };
        assert_eq!([0, 3, 7, 100].map(stalls), [3.5, 3.125, 2.625, 2.625]);
    }

    #[test]
    fn a_chain_of_lds_reads_pays_each_latency_and_a_batch_pays_one() {
        let (mut chain, mut batch) = (Scoreboard::default(), Scoreboard::default());
        let step = |_| {
            chain.issue_lds(2, 0);
            batch.issue_lds(2, 0);
            chain.await_lds(0)
        };
        assert_eq!((0..4).map(step).sum::<f64>(), 4.0);
        batch.issue(5);
        assert_eq!(batch.await_lds(0), 0.6);
    }

    #[test]
    fn matrix_work_between_a_load_and_its_wait_hides_in_the_trip() {
        let mut wave = Scoreboard::default();
        wave.issue_load();
        wave.issue_matrix(5, Cycles(32.0));
        assert_eq!(wave.await_trip(), 33.0);
    }
}
