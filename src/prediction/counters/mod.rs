//! Gives an engine's totals the names and units that the profiler uses.

mod timing;

use super::Prediction;
use crate::device::Device;
use crate::hardware::issue::matrix_cycles;
use crate::work::{
    Activity, BLOCK_BYTES, Class, DramTraffic, Instructions, L1Traffic, L2Traffic,
    MATRIX_OPERATIONS_PER_COUNT, MatrixInput, QUAD,
};
use indexmap::IndexMap;

/// The counters that a table shows, of those that the device has. JSON has them all.
pub(crate) const MAIN_COUNTERS: [&str; 19] = [
    "SQ_WAVES",
    "SQ_INSTS_VALU",
    "SQ_INSTS_MFMA",
    "SQ_INSTS_SALU",
    "SQ_INSTS_VMEM",
    "SQ_INSTS_LDS",
    "SQ_LDS_BANK_CONFLICT",
    "TCP_TOTAL_CACHE_ACCESSES_sum",
    "TCP_TCC_READ_REQ_sum",
    "TCP_TCC_WRITE_REQ_sum",
    "TCC_HIT_sum",
    "TCC_MISS_sum",
    "FETCH_SIZE",
    "WRITE_SIZE",
    "GRBM_GUI_ACTIVE",
    "instructions",
    "warp_serialize",
    "gld_request",
    "gst_request",
];

/// The `SQ_INSTS_VALU_*` counters, and the classes that each one counts.
const MIX: [(&str, &[Class]); 15] = {
    use Class::*;
    [
        ("SQ_INSTS_VALU_ADD_F16", &[AddF16, PackedAddF16]),
        ("SQ_INSTS_VALU_MUL_F16", &[MulF16, PackedMulF16]),
        ("SQ_INSTS_VALU_FMA_F16", &[FmaF16, PackedFmaF16]),
        ("SQ_INSTS_VALU_TRANS_F16", &[TransF16]),
        ("SQ_INSTS_VALU_ADD_F32", &[AddF32, PackedAddF32]),
        ("SQ_INSTS_VALU_MUL_F32", &[MulF32, PackedMulF32]),
        ("SQ_INSTS_VALU_FMA_F32", &[FmaF32, PackedFmaF32]),
        ("SQ_INSTS_VALU_TRANS_F32", &[TransF32]),
        ("SQ_INSTS_VALU_ADD_F64", &[AddF64]),
        ("SQ_INSTS_VALU_MUL_F64", &[MulF64]),
        ("SQ_INSTS_VALU_FMA_F64", &[FmaF64]),
        ("SQ_INSTS_VALU_TRANS_F64", &[TransF64]),
        ("SQ_INSTS_VALU_INT32", &[Int32, MulInt32]),
        ("SQ_INSTS_VALU_INT64", &[Int64]),
        ("SQ_INSTS_VALU_CVT", &[Convert]),
    ]
};

const MATRIX_MIX: [(&str, MatrixInput); 7] = [
    ("SQ_INSTS_VALU_MFMA_MOPS_F6F4", MatrixInput::F6F4),
    ("SQ_INSTS_VALU_MFMA_MOPS_I8", MatrixInput::I8),
    ("SQ_INSTS_VALU_MFMA_MOPS_F8", MatrixInput::F8),
    ("SQ_INSTS_VALU_MFMA_MOPS_F16", MatrixInput::F16),
    ("SQ_INSTS_VALU_MFMA_MOPS_BF16", MatrixInput::Bf16),
    ("SQ_INSTS_VALU_MFMA_MOPS_F32", MatrixInput::F32),
    ("SQ_INSTS_VALU_MFMA_MOPS_F64", MatrixInput::F64),
];

impl Prediction {
    /// The predicted counters, under the names that the profiler gives them on `device`.
    /// Those of which the input says nothing are left out.
    pub fn counters(&self, device: &Device) -> IndexMap<String, f64> {
        let mut counters = IndexMap::with_capacity(128);
        self.for_each_counter(device, &mut |name, value| {
            counters.insert(name.to_owned(), value);
        });
        counters
    }

    /// Visits what [`Self::counters`] gives, in its order.
    pub(crate) fn for_each_counter(&self, device: &Device, visit: &mut dyn FnMut(&str, f64)) {
        let traits = device.arch().traits();
        let mut writer = CounterWriter {
            device,
            activity: &self.activity,
            visit: &mut |name, value| {
                let is_known = value != 0.0 || !self.activity.has_gaps;
                if is_known && !traits.unpredicted_counters.contains(&name) {
                    visit(name, value);
                }
            },
        };
        if traits.is_nvidia {
            writer.nvidia(self.occupancy.fraction);
        } else {
            writer.amd();
        }
    }
}

struct CounterWriter<'a> {
    device: &'a Device,
    activity: &'a Activity,
    visit: &'a mut dyn FnMut(&str, f64),
}

impl CounterWriter<'_> {
    fn count(&mut self, name: &str, value: f64) {
        // Adding zero turns the -0 of an empty sum into 0.
        (self.visit)(name, value.round() + 0.0);
    }

    fn amd(&mut self) {
        let activity = self.activity;
        self.count("SQ_WAVES", activity.waves);
        self.count("SPI_CSN_NUM_THREADGROUPS", activity.workgroups);
        if let Some(instructions) = &activity.instructions {
            self.instructions(instructions);
            self.instruction_clocks(instructions);
            if self.device.arch().traits().counts_mix {
                self.instruction_mix(instructions);
            }
        }
        self.wave_clocks();
        if let Some(l1) = &activity.l1 {
            self.l1(l1);
        }
        if let Some(l2) = &activity.l2 {
            self.l2(l2);
        }
        if let Some(dram) = &activity.dram {
            self.fabric(dram);
        }
    }

    fn instructions(&mut self, issued: &Instructions) {
        let waves = self.activity.waves;
        self.count("SQ_INSTS", issued.total() + waves);
        self.count("SQ_INSTS_VALU", issued.vector());
        self.count("SQ_INSTS_SALU", issued.of(Class::Scalar));
        self.count("SQ_INSTS_SMEM", issued.of(Class::ScalarLoad));
        self.count("SQ_INSTS_VMEM", issued.memory());
        self.count("SQ_INSTS_VMEM_RD", issued.loads);
        self.count("SQ_INSTS_VMEM_WR", issued.stores + issued.atomics);
        self.count("SQ_INSTS_FLAT", issued.memory());
        self.count("SQ_INSTS_LDS", issued.lds);
        self.count("SQ_INSTS_BRANCH", issued.of(Class::Branch));
        self.count("SQ_INSTS_SENDMSG", waves);
        self.count("TA_TOTAL_WAVEFRONTS_sum", issued.memory());
        self.count("TA_FLAT_WAVEFRONTS_sum", issued.memory());
        self.count("TA_FLAT_READ_WAVEFRONTS_sum", issued.loads);
        self.count("TA_FLAT_WRITE_WAVEFRONTS_sum", issued.stores);
        self.count("TA_FLAT_ATOMIC_WAVEFRONTS_sum", issued.atomics);
    }

    fn instruction_clocks(&mut self, issued: &Instructions) {
        let device = self.device;
        let vector =
            (device.cycles_of(issued, Class::VECTOR) + device.matrix.hold * issued.matrix) / QUAD;
        let (scalar, loads) = (issued.of(Class::Scalar), issued.of(Class::ScalarLoad));
        let other = issued.of(Class::Branch) + issued.barriers + self.activity.waves;
        let lanes = f64::from(device.arch().wave_size()) * issued.active_share;
        self.count("SQ_ACTIVE_INST_VALU", vector);
        self.count("SQ_THREAD_CYCLES_VALU", vector * lanes);
        self.count("SQ_ACTIVE_INST_SCA", scalar + loads);
        self.count("SQ_INST_CYCLES_SALU", scalar);
        self.count("SQ_ACTIVE_INST_MISC", other);
        // A profile's totals do not tell flat instructions from buffer instructions.
        if self.activity.useful.is_some() {
            self.count("SQ_ACTIVE_INST_FLAT", issued.memory());
        }
        self.count("SQ_LDS_IDX_ACTIVE", issued.lds_turns);
        self.count("SQ_LDS_BANK_CONFLICT", issued.lds_conflicts);
    }

    fn instruction_mix(&mut self, issued: &Instructions) {
        for (name, classes) in MIX {
            self.count(name, classes.iter().map(|&class| issued.of(class)).sum());
        }
        let operations = |input: MatrixInput| issued.matrix_operations[input as usize];
        self.count("SQ_INSTS_MFMA", issued.matrix);
        for (name, element) in MATRIX_MIX {
            let forms = MatrixInput::ALL
                .into_iter()
                .filter(|form| form.element() == element);
            let exists = match element {
                MatrixInput::F8 => self.device.matrix.f8 > 0.0,
                MatrixInput::F6F4 => self.device.matrix.f6f4 > 0.0,
                _ => true,
            };
            if exists {
                self.count(
                    name,
                    forms.map(operations).sum::<f64>() / MATRIX_OPERATIONS_PER_COUNT,
                );
            }
        }
        let busy = matrix_cycles(issued, self.device, |_| true);
        self.count("SQ_VALU_MFMA_BUSY_CYCLES", busy.unwrap_or_default().0);
    }

    fn l1(&mut self, l1: &L1Traffic) {
        self.count("TCP_TOTAL_ACCESSES_sum", l1.lane_reads + l1.lane_writes);
        self.count("TCP_TOTAL_READ_sum", l1.lane_reads);
        self.count("TCP_TOTAL_WRITE_sum", l1.lane_writes);
        self.count("TCP_TOTAL_CACHE_ACCESSES_sum", l1.lookups);
        self.count("TCP_TCC_READ_REQ_sum", l1.read_requests);
        self.count("TCP_TCC_WRITE_REQ_sum", l1.write_requests);
        self.l1_clocks();
    }

    fn l2(&mut self, l2: &L2Traffic) {
        let misses = l2.misses.min(l2.requests());
        self.count("TCC_REQ_sum", l2.requests());
        self.count("TCC_READ_sum", l2.reads);
        self.count("TCC_WRITE_sum", l2.writes);
        self.count("TCC_ATOMIC_sum", l2.atomics);
        self.count("TCC_HIT_sum", l2.requests().round() - misses.round());
        self.count("TCC_MISS_sum", misses);
        self.l2_clocks(l2.writes + l2.atomics);
        self.per_channel("TCC_REQ", l2.requests());
    }

    fn fabric(&mut self, dram: &DramTraffic) {
        let traits = self.device.arch().traits();
        let (fabric, read_bytes) = (traits.fabric_counters, traits.fabric_read_bytes);
        let reads = dram.read.0 / read_bytes as f64;
        let writes = dram.written.0 / BLOCK_BYTES as f64;
        self.count(&format!("{fabric}_RDREQ_sum"), reads);
        self.count(&format!("{fabric}_WRREQ_sum"), writes);
        let kib = |requests: f64, bytes: u64| requests.round() * bytes as f64 / 1024.0;
        (self.visit)("FETCH_SIZE", kib(reads, read_bytes));
        (self.visit)("WRITE_SIZE", kib(writes, BLOCK_BYTES));
        self.fabric_clocks();
        self.per_channel(&format!("{fabric}_RDREQ"), reads);
        self.per_channel(&format!("{fabric}_WRREQ"), writes);
    }

    /// Rounds the running total, so that the channels add up to the rounded whole.
    fn per_channel(&mut self, name: &str, total: f64) {
        let shares = &self.activity.channel_shares;
        let whole: f64 = shares.iter().sum();
        let (mut running, mut given) = (0.0, 0.0);
        for (channel, share) in shares.iter().enumerate() {
            running += share;
            let due = (total * (running / whole)).round();
            self.count(&format!("{name}[{channel}]"), due - given);
            given = due;
        }
    }

    /// This profiler watches one multiprocessor, and one cluster of them.
    fn nvidia(&mut self, occupancy: f64) {
        let (chip, activity) = (&self.device.chip, self.activity);
        let (cus, clusters) = (f64::from(chip.cus), f64::from(chip.shader_engines));
        (self.visit)("occupancy", occupancy);
        self.count("workgroupspercu", activity.workgroups / clusters);
        if let Some(issued) = &activity.instructions {
            self.count("instructions", (issued.total() - issued.waits) / cus);
            self.count("branch", (issued.of(Class::Branch) + issued.barriers) / cus);
            self.count("warp_serialize", issued.lds_conflicts / cus);
            self.count("gld_request", issued.loads / cus);
            self.count("gst_request", issued.stores / cus);
        }
    }
}
