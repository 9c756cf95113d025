//! Address translation. Each page that an instruction reaches is translated, and a compute unit can
//! send one miss on every `tlb.miss_interval_cycles`. So a gather from a large table follows the number
//! of compute units, and one from a small table does not.

use crate::device::Device;
use crate::units::Bytes;

/// The driver maps device memory in pages of 2 MiB.
pub(crate) const PAGE_BITS: u32 = 21;

/// The pages that some ascending addresses fall on.
#[inline]
pub(crate) fn pages_of(addresses: impl Iterator<Item = u64>) -> usize {
    let mut latest = None;
    let pages = addresses.map(|address| address >> PAGE_BITS);
    pages
        .filter(|&page| latest.replace(page) != Some(page))
        .count()
}

/// The share of the translations that miss, while so many pages are in use.
pub(crate) fn missing_share(in_use: Bytes, device: &Device) -> f64 {
    match device.tlb.reach.0 {
        0.0 => 0.0,
        reach => (1.0 - reach / in_use.0).max(0.0),
    }
}
