//! Totals of what a launch does, from which both engines' counters are named.

use super::{Class, Launch, MatrixInput, WaveTime};
use crate::units::{Bytes, Cycles, Nanoseconds};
use derive_more::{Add, AddAssign, Mul};
use std::sync::Arc;

/// The size of a write request to the L2, and the finest unit in which addresses are followed.
pub(crate) const BLOCK_BYTES: u64 = 64;

/// Several `SQ` counters tick once in this many clocks.
pub(crate) const QUAD: Cycles = Cycles(4.0);

/// Matrix arithmetic is counted in units of this many operations.
pub(crate) const MATRIX_OPERATIONS_PER_COUNT: f64 = 512.0;

/// Wave instructions of a whole launch.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Instructions {
    /// Indexed by [`Class`].
    pub by_class: [f64; Class::ALL.len()],
    /// Matrix instructions.
    pub matrix: f64,
    /// Their arithmetic operations, indexed by [`MatrixInput`].
    pub matrix_operations: [f64; MatrixInput::ALL.len()],
    /// Clocks for which a library's loops leave their matrix units idle, summed over SIMDs.
    pub matrix_gaps: f64,
    /// The mean share of a vector instruction's lanes that are active.
    pub active_share: f64,
    pub loads: f64,
    pub stores: f64,
    pub atomics: f64,
    pub lds: f64,
    /// Bank turns of the LDS instructions, and the part of them lost to conflicts.
    pub lds_turns: f64,
    pub lds_conflicts: f64,
    /// The turns lost to unaligned LDS accesses, and accesses to scratch. Only the address analysis tells.
    pub lds_unaligned: f64,
    pub scratch: f64,
    /// Tries of compare-and-swap loops.
    pub retried: f64,
    /// The bank turns of single-precision atomic sums.
    pub lds_float_sums: f64,
    pub waits: f64,
    pub barriers: f64,
}

impl Instructions {
    pub fn add(&mut self, other: &Self, weight: f64) {
        let add = |totals: &mut [f64], counts: &[f64]| {
            (totals.iter_mut().zip(counts)).for_each(|(total, count)| *total += count * weight);
        };
        add(&mut self.by_class, &other.by_class);
        add(&mut self.matrix_operations, &other.matrix_operations);
        let others = [
            (&mut self.matrix, other.matrix),
            (&mut self.matrix_gaps, other.matrix_gaps),
            (&mut self.loads, other.loads),
            (&mut self.stores, other.stores),
            (&mut self.atomics, other.atomics),
            (&mut self.lds, other.lds),
            (&mut self.lds_turns, other.lds_turns),
            (&mut self.lds_conflicts, other.lds_conflicts),
            (&mut self.lds_unaligned, other.lds_unaligned),
            (&mut self.scratch, other.scratch),
            (&mut self.retried, other.retried),
            (&mut self.lds_float_sums, other.lds_float_sums),
            (&mut self.waits, other.waits),
            (&mut self.barriers, other.barriers),
        ];
        for (total, count) in others {
            *total += count * weight;
        }
    }

    /// With the share of active lanes that follows from their sum over the vector instructions.
    pub fn with_lanes(mut self, active: f64, launch: &Launch) -> Self {
        let lanes = self.vector() * f64::from(launch.wave_size);
        self.active_share = if lanes > 0.0 { active / lanes } else { 1.0 };
        self
    }

    pub fn of(&self, class: Class) -> f64 {
        self.by_class[class as usize]
    }

    /// The weighted sum over the first classes, in four chains that the processor runs side by side.
    #[inline(always)]
    pub fn sum(&self, classes: usize, weight: impl Fn(usize) -> f64) -> f64 {
        let mut sums = [0.0; 4];
        for class in 0..classes {
            sums[class % 4] += self.by_class[class] * weight(class);
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    /// Vector ALU instructions, the matrix ones included.
    pub fn vector(&self) -> f64 {
        self.sum(Class::VECTOR, |_| 1.0) + self.matrix
    }

    /// Takes what a profile of a gfx908 gave as double precision as matrix instructions, and the reverse.
    /// They are of 32 by 32, at this rate.
    pub fn swap_doubles_and_matrix(&mut self, halves_per_cycle: f64) {
        const CYCLES: f64 = 64.0;
        std::mem::swap(&mut self.by_class[Class::FmaF64 as usize], &mut self.matrix);
        self.matrix_operations[MatrixInput::F16 as usize] = self.matrix * CYCLES * halves_per_cycle;
    }

    pub fn memory(&self) -> f64 {
        self.loads + self.stores + self.atomics
    }

    /// The share of the memory instructions that go to scratch.
    pub fn spilled(&self) -> f64 {
        self.scratch / self.memory().max(1.0)
    }

    /// Everything but the instructions that end the waves.
    pub fn total(&self) -> f64 {
        let by_class = self.sum(Class::ALL.len(), |_| 1.0);
        by_class + self.matrix + self.memory() + self.lds + self.waits + self.barriers
    }

    pub fn flops(&self, wave_size: u32) -> f64 {
        let per_lane: f64 = Class::ALL
            .map(|class| self.of(class) * class.flops())
            .iter()
            .sum();
        per_lane * f64::from(wave_size) * self.active_share
            + self.matrix_operations.iter().sum::<f64>()
    }
}

/// What the address units and L1s of a whole launch do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Add, AddAssign, Mul)]
pub(crate) struct L1Traffic {
    /// Clocks for which the L1s are held, and the part of them lost to conflicts.
    pub cycles: Cycles,
    pub conflict_cycles: Cycles,
    /// Lane requests after coalescing.
    pub lane_reads: f64,
    pub lane_writes: f64,
    pub lookups: f64,
    /// Requests to the L2: reads of an L1 line each, writes and atomics of up to 64 bytes.
    pub read_requests: f64,
    pub write_requests: f64,
    pub atomic_requests: f64,
    /// The writes that the L2 must merge with what it holds, and those that carry one sector.
    pub partial_writes: f64,
    pub short_writes: f64,
    /// The turns that atomic requests take in the L2, beyond one each.
    pub atomic_repeats: f64,
}

impl L1Traffic {
    /// The writes and atomics, in requests of two sectors.
    pub fn full_writes(&self) -> f64 {
        self.write_requests + self.atomic_requests - self.short_writes / 2.0
    }
}

/// Requests as the L2 sees them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Add, AddAssign, Mul)]
pub(crate) struct L2Traffic {
    /// Reads of one L2 line by one instruction count once.
    pub reads: f64,
    pub writes: f64,
    pub atomics: f64,
    /// Requests of any kind whose line was neither there nor on its way.
    pub misses: f64,
}

impl L2Traffic {
    pub fn requests(&self) -> f64 {
        self.reads + self.writes + self.atomics
    }
}

/// What leaves the L2 for memory while the launch runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Add, AddAssign, Mul)]
pub(crate) struct DramTraffic {
    pub read: Bytes,
    pub written: Bytes,
}

impl DramTraffic {
    pub fn total(self) -> Bytes {
        self.read + self.written
    }
}

/// The parts of memory's time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct DramCosts {
    /// On the bus: the traffic itself, and what partial writes add.
    pub transfers: Nanoseconds,
    pub merges: Nanoseconds,
    /// Beside it: opening rows anywhere, and in the busiest bank.
    pub rows: Nanoseconds,
    pub bank: Nanoseconds,
}

impl DramCosts {
    pub fn joined(self) -> Nanoseconds {
        let (bus, rows) = (self.transfers + self.merges, self.rows.max(self.bank));
        Nanoseconds((bus.0 * bus.0 + rows.0 * rows.0).sqrt())
    }

    /// How many times longer each of them makes memory take: partial writes, rows, and one bank.
    pub fn stretches(self) -> [f64; 3] {
        let zero = Nanoseconds(0.0);
        let (no_bank, bus) = (Self { bank: zero, ..self }, self.transfers + self.merges);
        let steps = [
            (bus, self.transfers),
            (no_bank.joined(), bus),
            (self.joined(), no_bank.joined()),
        ];
        steps.map(|(with, without)| (with / without).max(1.0))
    }
}

/// How long things took, in clocks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Add, Mul)]
pub(crate) struct Durations {
    /// The dispatch as its timestamps give it.
    pub elapsed: Cycles,
    /// From the first wave's launch to the last wave's end.
    pub busy: Cycles,
    /// Time with a wave resident, summed over compute units.
    pub cu_busy: Cycles,
    /// Lifetimes, summed over waves.
    pub waves: WaveTime,
    /// From a read's miss in the L1 to its data, summed over requests.
    pub l1_misses: Cycles,
    /// The same for a miss in the L2.
    pub l2_misses: Cycles,
    /// Time for which an instruction holds the address unit, summed over compute units, and the part
    /// of it in which the L1 takes no addresses.
    pub l1_held: Cycles,
    pub l1_full: Cycles,
}

/// All that a launch did. A part is `None` where a partial profile does not tell.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Activity {
    pub workgroups: f64,
    pub waves: f64,
    pub instructions: Option<Arc<Instructions>>,
    pub l1: Option<L1Traffic>,
    pub l2: Option<L2Traffic>,
    pub dram: Option<DramTraffic>,
    /// The share of that traffic which a last-level cache serves, where there is one.
    pub cached: Option<f64>,
    /// The part of its reads that is due to the XCDs' having an L2 each.
    pub replicated: Bytes,
    pub dram_costs: DramCosts,
    /// What the correction for crowding adds to memory's time, as a share of it.
    pub crowding: f64,
    /// The bytes of the lines that it reads or writes, each counted once.
    pub compulsory: Option<Bytes>,
    /// The clocks for which translation misses hold the L1s.
    pub translating: Cycles,
    /// The share of an L1 miss's latency that goes to translation; the equations alone tell.
    pub untranslated: f64,
    /// The time for which the L1s await their misses, over that for which they serve; likewise.
    pub awaiting_fills: f64,
    /// The share of the time for which misses fill one set of the L1; the equations alone tell.
    pub l1_set_full: f64,
    /// The share of the time for which atomics hold their busiest line.
    pub hot_line: f64,
    /// Each channel's share of the L2's traffic; empty where addresses are not known.
    pub channel_shares: Vec<f64>,
    /// The busiest channel's share of the requests in flight, over an even share.
    pub channel_imbalance: Option<f64>,
    /// Bytes that the work-items load and store.
    pub useful: Option<Bytes>,
    /// The waits for global loads that waves make in turn; the equations alone tell, from streams.
    pub round_trips: Option<f64>,
    pub durations: Durations,
    /// Whether a count of 0 may only mean that it was not recorded.
    pub has_gaps: bool,
}

impl Activity {
    /// That of so many such launches, or of a share of one.
    pub fn times(&self, factor: f64) -> Self {
        let scaled = |issued: &Arc<Instructions>| {
            let mut all = Instructions {
                active_share: issued.active_share,
                ..Instructions::default()
            };
            all.add(issued, factor);
            Arc::new(all)
        };
        Self {
            workgroups: self.workgroups * factor,
            waves: self.waves * factor,
            instructions: self.instructions.as_ref().map(scaled),
            l1: self.l1.map(|own| own * factor),
            l2: self.l2.map(|own| own * factor),
            dram: self.dram.map(|own| own * factor),
            replicated: self.replicated * factor,
            compulsory: self.compulsory.map(|own| own * factor),
            translating: self.translating * factor,
            useful: self.useful.map(|own| own * factor),
            round_trips: self.round_trips.map(|own| own * factor),
            durations: self.durations * factor,
            ..self.clone()
        }
    }
}
