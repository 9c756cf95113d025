//! The counters that a prediction may read.
//!
//! A work counter says what a kernel did. Every other counter says how long that took, and has no
//! variant here, so that no prediction can depend on it.

macro_rules! work_counters {
    ($($variant:ident = $($name:literal)|+,)*) => {
        /// A counter of work, under each name that profilers give it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum WorkCounter {
            $($variant,)*
        }

        impl WorkCounter {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its names, the usual one first.
            pub fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$($name),+],)*
                }
            }
        }
    };
}

work_counters! {
    Instructions = "SQ_INSTS",
    Valu = "SQ_INSTS_VALU",
    Salu = "SQ_INSTS_SALU",
    Smem = "SQ_INSTS_SMEM",
    Vmem = "SQ_INSTS_VMEM",
    VmemReads = "SQ_INSTS_VMEM_RD",
    VmemWrites = "SQ_INSTS_VMEM_WR",
    Lds = "SQ_INSTS_LDS",
    Branches = "SQ_INSTS_BRANCH",
    Mfma = "SQ_INSTS_MFMA",
    AddF16 = "SQ_INSTS_VALU_ADD_F16",
    MulF16 = "SQ_INSTS_VALU_MUL_F16",
    FmaF16 = "SQ_INSTS_VALU_FMA_F16",
    TransF16 = "SQ_INSTS_VALU_TRANS_F16",
    AddF32 = "SQ_INSTS_VALU_ADD_F32",
    MulF32 = "SQ_INSTS_VALU_MUL_F32",
    FmaF32 = "SQ_INSTS_VALU_FMA_F32",
    TransF32 = "SQ_INSTS_VALU_TRANS_F32",
    AddF64 = "SQ_INSTS_VALU_ADD_F64",
    MulF64 = "SQ_INSTS_VALU_MUL_F64",
    FmaF64 = "SQ_INSTS_VALU_FMA_F64",
    TransF64 = "SQ_INSTS_VALU_TRANS_F64",
    Int32 = "SQ_INSTS_VALU_INT32",
    Int64 = "SQ_INSTS_VALU_INT64",
    Convert = "SQ_INSTS_VALU_CVT",
    MatrixOpsI8 = "SQ_INSTS_VALU_MFMA_MOPS_I8",
    MatrixOpsF8 = "SQ_INSTS_VALU_MFMA_MOPS_F8",
    MatrixOpsF6F4 = "SQ_INSTS_VALU_MFMA_MOPS_F6F4",
    MatrixOpsF16 = "SQ_INSTS_VALU_MFMA_MOPS_F16",
    MatrixOpsBf16 = "SQ_INSTS_VALU_MFMA_MOPS_BF16",
    MatrixOpsF32 = "SQ_INSTS_VALU_MFMA_MOPS_F32",
    MatrixOpsF64 = "SQ_INSTS_VALU_MFMA_MOPS_F64",
    MatrixCycles = "SQ_VALU_MFMA_BUSY_CYCLES",
    ValuQuads = "SQ_ACTIVE_INST_VALU",
    ValuLaneQuads = "SQ_THREAD_CYCLES_VALU",
    MiscQuads = "SQ_ACTIVE_INST_MISC",
    CodeMisses = "SQC_ICACHE_MISSES",
    LdsCycles = "SQ_LDS_IDX_ACTIVE",
    LdsConflictCycles = "SQ_LDS_BANK_CONFLICT",
    L1LaneRequests = "TCP_TOTAL_ACCESSES_sum",
    L1Lookups = "TCP_TOTAL_CACHE_ACCESSES_sum",
    L1ReadRequests = "TCP_TCC_READ_REQ_sum",
    L1WriteRequests = "TCP_TCC_WRITE_REQ_sum",
    L2Requests = "TCC_REQ_sum",
    L2Reads = "TCC_READ_sum",
    L2Writes = "TCC_WRITE_sum",
    L2Atomics = "TCC_ATOMIC_sum",
    L2Hits = "TCC_HIT_sum",
    L2Misses = "TCC_MISS_sum",
    FabricReads = "TCC_EA_RDREQ_sum" | "TCC_EA0_RDREQ_sum",
    FabricReads32 = "TCC_EA_RDREQ_32B_sum" | "TCC_EA0_RDREQ_32B_sum",
    FabricReads128 = "TCC_BUBBLE_sum",
    FabricWrites = "TCC_EA_WRREQ_sum" | "TCC_EA0_WRREQ_sum",
    FabricWrites64 = "TCC_EA_WRREQ_64B_sum" | "TCC_EA0_WRREQ_64B_sum",
    FetchKib = "FETCH_SIZE" | "FetchSize",
    WriteKib = "WRITE_SIZE" | "WriteSize",
    Writes32 = "MemWrites32B",
    ValuPerWave = "VALUInsts",
    SaluPerWave = "SALUInsts",
    SmemPerWave = "SFetchInsts",
    BufferReadsPerWave = "VFetchInsts",
    BufferWritesPerWave = "VWriteInsts",
    FlatPerWave = "FlatVMemInsts",
    LdsPerWave = "LDSInsts",
    L2HitPercent = "L2CacheHit",
    SmInstructions = "instructions",
    SmBranches = "branch",
    SmDivergentBranches = "divergent_branch",
    SmReplays = "warp_serialize",
    SmLoads = "gld_request",
    SmStores = "gst_request",
    TpcLoads32 = "gld_32b",
    TpcLoads64 = "gld_64b",
    TpcLoads128 = "gld_128b",
    TpcStores32 = "gst_32b",
    TpcStores128 = "gst_128b",
    TpcLocalLoads = "local_load",
    TpcLocalStores = "local_store",
    TpcWorkgroups = "workgroupspercu" | "cta_launched",
}

/// The work counters that one dispatch recorded.
#[derive(Debug, Clone)]
pub(crate) struct WorkCounters {
    /// NaN stands for the others.
    totals: [f64; WorkCounter::ALL.len()],
    /// The largest `TCC_REQ[n]` over their mean.
    pub channel_imbalance: Option<f64>,
}

impl WorkCounters {
    pub const NONE: Self = Self {
        totals: [f64::NAN; WorkCounter::ALL.len()],
        channel_imbalance: None,
    };

    pub fn set(&mut self, counter: WorkCounter, value: f64) {
        self.totals[counter as usize] = value;
    }

    pub fn get(&self, counter: WorkCounter) -> Option<f64> {
        Some(self.totals[counter as usize]).filter(|value| !value.is_nan())
    }

    /// The first that is not below a limit.
    pub fn reaching(&self, limit: f64) -> Option<WorkCounter> {
        // Hardly ever is there one, and this loop vectorises.
        let any = (self.totals.iter()).fold(false, |any, &value| any | (value >= limit));
        let mut all = WorkCounter::ALL.iter().copied();
        any.then(|| all.find(|&counter| self.totals[counter as usize] >= limit))?
    }
}
