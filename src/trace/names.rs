//! The profilers' own spelling of counter names.

/// The hardware blocks whose counters are named `BLOCK_EVENT`.
const BLOCKS: &[&str] = &[
    "CPC", "CPF", "CPG", "GCEA", "GCR", "GDS", "GL1A", "GL1C", "GL2A", "GL2C", "GRBM", "GUS",
    "RMI", "SPI", "SQ", "SQC", "SX", "TA", "TCA", "TCC", "TCP", "TD", "UTCL1", "UTCL2",
];

/// The metrics that rocprof derives from counters.
const DERIVED: &str = "\
    ALUStalledByLDS BANDWIDTH_EA CU_OCCUPANCY CU_UTILIZATION FETCH_SIZE FetchSize FlatLDSInsts \
    FlatVMemInsts GDSInsts GPUBusy GPU_UTIL KERNEL_DURATION L2CacheHit LDSBankConflict LDSInsts \
    LdsLatency LdsUtil MeanOccupancyPerActiveCU MeanOccupancyPerCU MemUnitBusy MemUnitStalled \
    MemWrites32B MfmaFlops MfmaFlopsBF16 MfmaFlopsF16 MfmaFlopsF32 MfmaFlopsF64 MfmaUtil \
    OccupancyPercent RDATA1_SIZE SALUBusy SALUInsts SFetchInsts SIMD_UTILIZATION SmemLatency \
    TOTAL_16_OPS TOTAL_32_OPS TOTAL_64_OPS VALUBusy VALUInsts VALUUtilization ValuIops \
    VFetchInsts VmemLatency VWriteInsts Wavefronts WDATA1_SIZE WRITE_REQ_32B WRITE_SIZE WriteSize \
    WriteUnitStalled";

/// How a counter's instances are reduced to one value.
const REDUCTIONS: [&str; 4] = ["_sum", "_avr", "_min", "_max"];

/// An AMD counter's name as the profiler spells it, or `None` if it is not known as one.
pub(super) fn canonical(name: &str) -> Option<String> {
    let mut name = name.replace(' ', "_").to_ascii_uppercase();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_[]".contains(&byte);
    let block = name.split_once('_').map(|(block, _)| block);
    if block.is_some_and(|block| BLOCKS.contains(&block)) && name.bytes().all(is_plain) {
        let suffix = name.rfind('_').unwrap_or(0);
        let is_reduction = |word: &&str| word.eq_ignore_ascii_case(&name[suffix..]);
        if REDUCTIONS.iter().any(is_reduction) {
            name[suffix..].make_ascii_lowercase();
        }
        return Some(name);
    }
    let spelled = |name: &str| {
        DERIVED
            .split(' ')
            .find(|known| known.eq_ignore_ascii_case(name))
    };
    let known = spelled(&name).or_else(|| spelled(&name.replace('_', "")));
    known.map(str::to_owned)
}

/// Whether a hardware block counts it, so that it cannot be negative.
pub(super) fn is_raw(name: &str) -> bool {
    let block = name.split_once('_').map(|(block, _)| block);
    block.is_some_and(|block| BLOCKS.contains(&block))
}

/// The total that a counter is part of: `TCC_HIT_sum` for `TCC_HIT[3]` and for `TCC_HIT`.
pub(super) fn total_of(name: &str) -> String {
    let event = name.split_once('[').map_or(name, |(event, _)| event);
    format!("{event}_sum")
}
