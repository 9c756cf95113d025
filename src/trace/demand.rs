//! Turns a dispatch's work counters into a [`Demand`].
//!
//! Each quantity comes from the most direct counter that was recorded, then from derived metrics.
//! What none of them gives stays unknown, and a warning says what to collect.

use super::WorkCounter::{self, *};
use super::omissions::Omissions;
use super::{Dispatch, WorkCounters};
use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{
    BLOCK_BYTES, Caveat, Class, Demand, DramTraffic, Instructions, L1Traffic, L2Traffic, Launch,
    MATRIX_OPERATIONS_PER_COUNT, MatrixInput, Origin, QUAD,
};
use crate::{Error, Result};
use std::sync::Arc;

const KIB: f64 = 1024.0;

/// The L1 takes this many lane requests in a clock.
const LANE_REQUESTS_PER_CYCLE: f64 = 4.0;

/// Counts past this are no recording's: a card takes centuries to reach it.
const MAX_COUNT: f64 = 1e24;

/// A product of doubles in tiles of 8 by 8, the smallest that fill a wave, uses each element so often.
const FEWEST_USES_OF_A_TILE: f64 = 4.0;

const MIX: [(WorkCounter, Class); 15] = [
    (AddF16, Class::AddF16),
    (MulF16, Class::MulF16),
    (FmaF16, Class::FmaF16),
    (TransF16, Class::TransF16),
    (AddF32, Class::AddF32),
    (MulF32, Class::MulF32),
    (FmaF32, Class::FmaF32),
    (TransF32, Class::TransF32),
    (AddF64, Class::AddF64),
    (MulF64, Class::MulF64),
    (FmaF64, Class::FmaF64),
    (TransF64, Class::TransF64),
    (Int32, Class::Int32),
    (Int64, Class::Int64),
    (Convert, Class::Convert),
];

const MATRIX_MIX: [(WorkCounter, MatrixInput); 7] = [
    (MatrixOpsF6F4, MatrixInput::F6F4),
    (MatrixOpsI8, MatrixInput::I8),
    (MatrixOpsF8, MatrixInput::F8),
    (MatrixOpsF16, MatrixInput::F16),
    (MatrixOpsBf16, MatrixInput::Bf16),
    (MatrixOpsF32, MatrixInput::F32),
    (MatrixOpsF64, MatrixInput::F64),
];

impl Dispatch {
    /// Whether the counters give both the instructions and the memory traffic.
    pub(crate) fn has_work_counters(&self) -> bool {
        let counters = self.counters.work();
        let any = |some: &[WorkCounter]| some.iter().any(|&one| counters.get(one).is_some());
        any(&[SmInstructions])
            || (any(&[Valu, ValuPerWave, ValuQuads]) && any(&[FabricReads, FetchKib, L2Misses]))
    }

    /// What the dispatch asks of a GPU. `device` is the one that recorded it.
    ///
    /// # Errors
    /// If its counters say nothing of its work. The message says what to collect.
    pub(crate) fn demand(&self, device: &Device) -> Result<Demand> {
        let name = device.name();
        let advice = || format!("`wavecast counters --device {name}` prints what to collect");
        let refusal = |cause: &str| Error::invalid(format!("{cause}; {}", advice()));
        let counters = self.counters.work();
        if let Some(counter) = counters.reaching(MAX_COUNT) {
            return Err(Error::invalid(format!(
                "{} is negative or absurdly large",
                counter.names()[0]
            )));
        }
        if self.counters.is_empty() {
            return Err(refusal("the recording has no work counters"));
        }
        let is_blank = self.counters.iter().all(|(_, value)| value == 0.0)
            || counters.get(Valu) == Some(0.0) && self.counters.get("SQ_WAVES") == Some(0.0);
        // NVIDIA's counters watch one multiprocessor, which a small grid may leave idle.
        if is_blank && !device.arch().traits().is_nvidia {
            return Err(Error::invalid(
                "its counters are zero, so their collection failed; record it again",
            ));
        }
        let (Some(grid), Some(workgroup)) = (self.grid, self.workgroup) else {
            return Err(refusal("the recording lacks the grid and workgroup sizes"));
        };
        let (arch, resources) = (device.arch(), self.resources(device.arch()));
        let held = resources.unwrap_or_default();
        let launch = Launch::new([grid, 1, 1], [workgroup, 1, 1], arch.wave_size(), held)?;
        let mut profile = Profile {
            counters: &counters,
            device,
            waves: launch.waves(),
            fetch_size_unit: Bytes(KIB),
        };
        let omissions = Omissions::of(
            self,
            &counters,
            [profile.fetched(), profile.written()],
            device,
        );
        if omissions.doubles_fetch_size {
            profile.fetch_size_unit = Bytes(2.0 * KIB);
        }
        let (mut instructions, l1, l2, dram) = match arch.traits().is_nvidia {
            true => super::nvidia_demand::work(&counters, &launch, device),
            false => (
                profile.instructions(),
                profile.l1(),
                profile.l2(),
                profile.dram(),
            ),
        };
        let gaps = [
            (instructions.is_none(), "instruction counts"),
            (l1.is_none() && device.l1.size.0 > 0.0, "L1 traffic"),
            (dram.is_none(), "memory traffic"),
            (resources.is_none(), "registers and LDS"),
        ];
        if instructions.is_none() && l1.is_none() && l2.is_none() && dram.is_none() {
            return Err(refusal("the recording has no work counters"));
        }
        let mut missing: Vec<_> = gaps.iter().filter(|gap| gap.0).map(|gap| gap.1).collect();
        missing.extend(profile.half_known_traffic());
        let mut warnings = Vec::new();
        if !missing.is_empty() {
            warnings.push(format!(
                "partial profile: it lacks {}, so the time is a rough one; {}",
                missing.join(", "),
                advice()
            ));
        }
        let mut understated = omissions.understated;
        if let Some(issued) = instructions
            .as_mut()
            .filter(|own| profile.may_hide_matrix_work(own))
        {
            understated.matrix = true;
            warnings.push(profile.settle_matrix_work(Arc::make_mut(issued)));
        }
        omissions.warn(&mut warnings);
        Ok(Demand {
            tried: None,
            library: None,
            others: Vec::new(),
            launch,
            instructions,
            l1,
            strata: Vec::new(),
            origin: Origin::Profile {
                l2,
                dram,
                l2_imbalance: counters.channel_imbalance.map(|of_all| {
                    let dies = f64::from(device.chip.dies);
                    (of_all * (launch.workgroup_count() as f64).min(dies) / dies).max(1.0)
                }),
                code_misses: profile.or_zero(CodeMisses),
                has_gaps: !arch.traits().is_nvidia
                    && (!missing.is_empty() || profile.lacks_a_class()),
                understated,
                replicated: Default::default(),
            },
            caveats: warnings.into_iter().map(Caveat::Unrecorded).collect(),
        })
    }
}

struct Profile<'a> {
    counters: &'a WorkCounters,
    device: &'a Device,
    waves: f64,
    fetch_size_unit: Bytes,
}

impl Profile<'_> {
    fn get(&self, counter: WorkCounter) -> Option<f64> {
        self.counters.get(counter)
    }

    /// The first of these that was recorded.
    fn first(&self, counters: &[WorkCounter]) -> Option<f64> {
        counters.iter().find_map(|&counter| self.get(counter))
    }

    fn or_zero(&self, counter: WorkCounter) -> f64 {
        self.get(counter).unwrap_or(0.0)
    }

    fn total(&self, counter: WorkCounter, per_wave: WorkCounter) -> Option<f64> {
        self.get(counter)
            .or_else(|| Some(self.get(per_wave)? * self.waves))
    }

    fn instructions(&self) -> Option<Arc<Instructions>> {
        let mut issued = Instructions {
            active_share: 1.0,
            ..Instructions::default()
        };
        self.vector(&mut issued)?;
        let scalar = [
            (Class::Scalar, self.total(Salu, SaluPerWave)),
            (Class::ScalarLoad, self.total(Smem, SmemPerWave)),
            (Class::Branch, self.get(Branches)),
        ];
        for (class, count) in scalar {
            issued.by_class[class as usize] = count.unwrap_or(0.0);
        }
        let per_wave = [FlatPerWave, BufferReadsPerWave, BufferWritesPerWave]
            .map(|counter| self.or_zero(counter));
        let memory = self
            .get(Vmem)
            .unwrap_or(per_wave.iter().sum::<f64>() * self.waves);
        let writes = self.total(VmemWrites, BufferWritesPerWave).unwrap_or(0.0);
        issued.loads = self.get(VmemReads).unwrap_or((memory - writes).max(0.0));
        let atomics = self.or_zero(L2Atomics);
        issued.atomics = writes * atomics / (atomics + self.or_zero(L2Writes)).max(1.0);
        issued.stores = writes - issued.atomics;
        issued.lds = self.total(Lds, LdsPerWave).unwrap_or(0.0);
        issued.lds_conflicts = self.or_zero(LdsConflictCycles);
        let phases = f64::from(self.device.arch().wave_size()) / f64::from(self.device.lds.banks);
        issued.lds_turns = self
            .get(LdsCycles)
            .unwrap_or(issued.lds * phases + issued.lds_conflicts);
        // This counter ticks for branches, barriers and the end of each wave.
        let branches = issued.of(Class::Branch);
        issued.barriers = (self.or_zero(MiscQuads) - branches - self.waves).max(0.0);
        issued.waits = (self.or_zero(Instructions) - issued.total() - self.waves).max(0.0);
        Some(Arc::new(issued))
    }

    fn vector(&self, issued: &mut Instructions) -> Option<()> {
        let device = self.device;
        let recorded = self.get(ValuQuads).map(|quads| QUAD * quads);
        let count = self.total(Valu, ValuPerWave).or(self.get(ValuQuads))?;
        self.matrix(issued);
        for (counter, class) in MIX {
            issued.by_class[class as usize] = self.or_zero(counter);
        }
        let others = (count - issued.vector()).max(0.0);
        // Clocks that the known classes do not explain belong to slow instructions of no known
        // class. The commonest are double precision where that is slow, and else transcendental.
        let slow = if device.issue.f64 > device.issue.simple {
            Class::FmaF64
        } else {
            Class::TransF32
        };
        let known = device.cycles_of(issued, Class::VECTOR);
        let explained = known + device.matrix.hold * issued.matrix + device.issue.simple * others;
        let extra_cycles =
            (device.issue_cycles(slow) - device.issue.simple).max(device.issue.simple);
        let slow_count = recorded.map_or(0.0, |recorded| {
            ((recorded - explained) / extra_cycles).clamp(0.0, others)
        });
        issued.by_class[slow as usize] += slow_count;
        issued.by_class[Class::Move as usize] = others - slow_count;
        if let (Some(lane_quads), Some(quads @ 1.0..)) =
            (self.get(ValuLaneQuads), self.get(ValuQuads))
        {
            issued.active_share =
                (lane_quads / quads / f64::from(device.arch().wave_size())).min(1.0);
        }
        Some(())
    }

    fn lacks_a_class(&self) -> bool {
        let mix = match self.device.arch().traits().counts_mix {
            true => FmaF32,
            false => Valu,
        };
        let classes = [Salu, Smem, VmemReads, VmemWrites, Lds, Branches, mix];
        classes.into_iter().any(|class| self.get(class).is_none())
    }

    /// Whether a kernel that stages tiles in the LDS spends over a tenth of its vector instructions
    /// on slow ones, on a card that cannot say if they are matrix instructions.
    fn may_hide_matrix_work(&self, issued: &Instructions) -> bool {
        let is_blind = self.device.arch().traits().hides_matrix_work() && self.get(Mfma).is_none();
        is_blind && issued.lds > 0.0 && issued.of(Class::FmaF64) > 0.1 * issued.vector()
    }

    /// Decides what they are, and says so.
    fn settle_matrix_work(&self, issued: &mut Instructions) -> String {
        let taken_as = match self.is_matrix_work(issued) {
            true => {
                issued.swap_doubles_and_matrix(self.device.matrix.f16);
                "matrix instructions; if they are double precision, the time may be too long"
            }
            false => "double precision; if they are matrix instructions, the time may be too short",
        };
        format!(
            "gfx908 has no matrix counters, so slow vector instructions are taken as {taken_as}"
        )
    }

    /// Whether those cannot be doubles: tiles that are staged in a loop would then be used too seldom to
    /// be worth staging.
    fn is_matrix_work(&self, issued: &Instructions) -> bool {
        let bytes = self.or_zero(L1ReadRequests) * f64::from(self.device.l1.line);
        let lanes = issued.of(Class::FmaF64) * f64::from(self.device.arch().wave_size());
        let tiles = issued.barriers / self.waves / 2.0;
        tiles > 1.0 && lanes / (bytes / size_of::<f64>() as f64) < FEWEST_USES_OF_A_TILE
    }

    fn matrix(&self, issued: &mut Instructions) {
        issued.matrix = self.or_zero(Mfma);
        for (counter, input) in MATRIX_MIX {
            issued.matrix_operations[input as usize] =
                self.or_zero(counter) * MATRIX_OPERATIONS_PER_COUNT;
        }
        // Busy clocks alone do not tell the type, which matters only on another device.
        if issued.matrix_operations.iter().all(|&count| count == 0.0) {
            let rate = self.device.matrix_rate(MatrixInput::F32).unwrap_or(0.0);
            issued.matrix_operations[MatrixInput::F32 as usize] = self.or_zero(MatrixCycles) * rate;
        }
        self.deepen_shapes(issued);
    }

    /// Counters give the operations' types, and not their shapes. As many are taken to be of the
    /// deep ones as explain the busy clocks, and without those clocks all.
    fn deepen_shapes(&self, issued: &mut Instructions) {
        let (arch, operations) = (self.device.arch(), &mut issued.matrix_operations);
        let clocks = |form: &dyn Fn(MatrixInput) -> MatrixInput| -> f64 {
            let each = MATRIX_MIX.iter().filter_map(|&(_, input)| {
                Some(operations[input as usize] / self.device.matrix_rate(form(input)).ok()?)
            });
            each.sum()
        };
        let (slowest, fastest) = (clocks(&|own| own), clocks(&|own| own.fastest(arch)));
        if slowest > fastest {
            let busy = self.get(MatrixCycles).unwrap_or(fastest);
            let share = ((slowest - busy) / (slowest - fastest)).clamp(0.0, 1.0);
            for (_, input) in MATRIX_MIX {
                let deep = share * operations[input as usize];
                operations[input as usize] -= deep;
                operations[input.fastest(arch) as usize] += deep;
            }
        }
    }

    fn l1(&self) -> Option<L1Traffic> {
        self.first(&[L1LaneRequests, L1Lookups, L1ReadRequests])?;
        let read_requests = self.first(&[L1ReadRequests, L2Reads]).unwrap_or(0.0);
        let write_requests = self.first(&[L1WriteRequests, L2Writes]).unwrap_or(0.0);
        let lookups = self
            .get(L1Lookups)
            .unwrap_or(read_requests + write_requests);
        let lanes = self
            .get(L1LaneRequests)
            .unwrap_or(lookups * LANE_REQUESTS_PER_CYCLE);
        let (loads, stores) = match (self.get(VmemReads), self.get(VmemWrites)) {
            (Some(loads), Some(stores)) => (loads, stores),
            _ => (read_requests, write_requests),
        };
        let lane_writes = lanes * stores / (loads + stores).max(1.0);
        Some(L1Traffic {
            cycles: Cycles(lookups.max(lanes / LANE_REQUESTS_PER_CYCLE)),
            conflict_cycles: Cycles(0.0),
            lane_reads: lanes - lane_writes,
            lane_writes,
            lookups,
            read_requests,
            write_requests,
            atomic_requests: self.or_zero(L2Atomics),
            partial_writes: 0.0,
            short_writes: 0.0,
            atomic_repeats: 0.0,
        })
    }

    fn l2(&self) -> Option<L2Traffic> {
        let (line, atomics) = (Bytes(self.device.l2.line.into()), self.or_zero(L2Atomics));
        let fetched = self.fetched().unwrap_or_default();
        let written = self.written().unwrap_or_default();
        let least_misses = (fetched + written) / line;
        let requests = (self.get(L2Requests))
            .or_else(|| Some(self.get(L2Hits)? + self.get(L2Misses)?))
            .or_else(|| {
                self.get(L2HitPercent)
                    .filter(|&hits| hits < 100.0)
                    .map(|hits| least_misses / (1.0 - hits / 100.0))
            });
        let writes = self
            .first(&[L2Writes, L1WriteRequests])
            .unwrap_or(written.0 / BLOCK_BYTES as f64);
        let reads = (self.get(L2Reads))
            .or_else(|| Some(self.get(L1ReadRequests)? * f64::from(self.device.l1.line) / line.0))
            .or_else(|| Some((requests? - writes - atomics).max(0.0)))?;
        Some(L2Traffic {
            reads,
            writes,
            atomics,
            misses: self.get(L2Misses).unwrap_or(least_misses),
        })
    }

    fn fetched(&self) -> Option<Bytes> {
        let Some(requests) = self.get(FabricReads) else {
            return Some(self.fetch_size_unit * self.get(FetchKib)?);
        };
        let short = self.or_zero(FabricReads32).min(requests);
        let traits = self.device.arch().traits();
        let has_long = traits.fabric_read_bytes > BLOCK_BYTES;
        let usually_long = if has_long { requests - short } else { 0.0 };
        let counted = self.get(FabricReads128);
        let long = (counted.filter(|_| traits.counts_long_reads)).unwrap_or(usually_long);
        Some(Bytes(BLOCK_BYTES as f64 * (requests - short / 2.0 + long)))
    }

    fn written(&self) -> Option<Bytes> {
        let half = Bytes(BLOCK_BYTES as f64 / 2.0);
        let by_requests =
            |requests: f64| half * (requests + self.get(FabricWrites64).unwrap_or(requests));
        (self.get(FabricWrites).map(by_requests))
            .or_else(|| Some(Bytes(self.get(WriteKib)? * KIB)))
            .or_else(|| Some(half * self.get(Writes32)?))
    }

    fn dram(&self) -> Option<DramTraffic> {
        let missed = self
            .get(L2Misses)
            .map(|misses| Bytes(misses * f64::from(self.device.l2.line)));
        let rest =
            |known: Bytes| missed.map_or(Bytes(0.0), |missed| (missed - known).max(Bytes(0.0)));
        let (read, written) = match (self.fetched(), self.written()) {
            (Some(read), Some(written)) => (read, written),
            (Some(read), None) => (read, rest(read)),
            (None, Some(written)) => (rest(written), written),
            (None, None) => (missed?, Bytes(0.0)),
        };
        Some(DramTraffic { read, written })
    }

    /// The direction of memory traffic that is missing, if only one is recorded.
    fn half_known_traffic(&self) -> Option<&'static str> {
        match (self.fetched(), self.written()) {
            (Some(_), None) => Some("the bytes written"),
            (None, Some(_)) => Some("the bytes fetched"),
            _ => None,
        }
    }
}
