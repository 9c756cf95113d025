//! What profilers leave out or get wrong, as far as a dispatch's own counters show it.

use super::WorkCounter::*;
use super::{Dispatch, WorkCounters};
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{BLOCK_BYTES, Understated};
use std::ops::Range;

/// The reads that the L2's misses imply, over a `FETCH_SIZE` that is halved.
const HALVED: Range<f64> = 1.5..2.5;

const DYNAMIC_LDS: &str = "LDS instructions ran with 0 bytes of LDS: rocprofv3's LDS_Block_Size leaves out \
    dynamic LDS, so the occupancy may be too high and the time too short; its JSON and rocpd formats have it";
const AGPRS: &str = "matrix instructions ran, but the profiler wrote no AGPRs (Accum_VGPR_Count), so the \
    occupancy may be too high and the time too short; a newer rocprofv3 writes them";
const FETCH_IS_HALVED: &str = "FETCH_SIZE is half of what TCC_MISS_sum implies, as up to ROCm 6.2 it takes \
    128-byte reads as 64, so it is doubled";
const FETCH_MAY_BE_HALVED: &str = "up to ROCm 6.2, FETCH_SIZE is half of what this card reads, and no other \
    counter here tells; if so, the time is too short. Record TCC_EA0_RDREQ_sum";

/// What one dispatch's recording may leave out.
#[derive(Default)]
pub(super) struct Omissions {
    pub understated: Understated,
    pub doubles_fetch_size: bool,
}

impl Omissions {
    /// `written` and `fetched` are the bytes as recorded.
    pub fn of(
        dispatch: &Dispatch,
        counters: &WorkCounters,
        [fetched, written]: [Option<Bytes>; 2],
        device: &Device,
    ) -> Self {
        let ran = |some: &[_]| some.iter().any(|&one| counters.get(one) > Some(0.0));
        let (traits, mut found) = (device.arch().traits(), Self::default());
        if let Some(held) = dispatch.allocation {
            found.understated.lds =
                held.omits_dynamic_lds && held.lds_bytes == 0 && ran(&[Lds, LdsPerWave]);
            found.understated.agprs = held.omits_agprs
                && traits.pools_registers
                && ran(&[
                    Mfma,
                    MatrixCycles,
                    MatrixOpsF16,
                    MatrixOpsBf16,
                    MatrixOpsF32,
                    MatrixOpsF64,
                    MatrixOpsI8,
                    MatrixOpsF8,
                    MatrixOpsF6F4,
                ]);
        }
        let is_derived =
            traits.fabric_read_bytes > BLOCK_BYTES && counters.get(FabricReads).is_none();
        let Some(fetched) = fetched.filter(|bytes| is_derived && bytes.0 > 0.0) else {
            return found;
        };
        let lines = |counter| Some(Bytes(counters.get(counter)? * f64::from(device.l2.line)));
        let is_too_much =
            |most: Option<Bytes>| most.is_some_and(|most| most / fetched < HALVED.start);
        let implied = lines(L2Misses).map(|missed| missed - written.unwrap_or_default());
        if !is_too_much(implied) && !is_too_much(lines(L1ReadRequests)) {
            found.doubles_fetch_size = written.is_some()
                && implied.is_some_and(|implied| HALVED.contains(&(implied / fetched)));
            found.understated.fetched = !found.doubles_fetch_size;
        }
        found
    }

    pub fn warn(&self, warnings: &mut Vec<String>) {
        let all = [
            (self.understated.lds, DYNAMIC_LDS),
            (self.understated.agprs, AGPRS),
            (self.doubles_fetch_size, FETCH_IS_HALVED),
            (self.understated.fetched, FETCH_MAY_BE_HALVED),
        ];
        for (_, text) in all.into_iter().filter(|(applies, _)| *applies) {
            warnings.push(text.to_owned());
        }
    }
}
