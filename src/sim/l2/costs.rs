//! What a read of the L2 costs, worked out once for a device.

use crate::device::Device;
use crate::hardware::coalesce::{self, l1_line_bytes};
use crate::hash::draw;
use crate::units::{Bytes, Cycles};

pub(super) const SECTOR_BYTES: u64 = coalesce::SECTOR_BYTES as u64;

/// How many different latencies there are.
const LATENCIES: usize = 64;

/// The channels' interleave blocks lie at different distances. Under a Gumbel law the slowest of `k`
/// is later than the mean by `l2.latency_spread × ln k`, as that key is defined.
fn latencies(device: &Device) -> [Cycles; LATENCIES] {
    let quantile = |step: usize| -(-((step as f64 + 0.5) / LATENCIES as f64).ln()).ln();
    let mean = (0..LATENCIES).map(quantile).sum::<f64>() / LATENCIES as f64;
    let factor = |step| 1.0 + device.l2.latency_spread * (quantile(step) - mean);
    std::array::from_fn(|step| device.l2.latency * factor(step).max(0.0))
}

/// What a request wants of one line.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub sectors: u16,
    pub fills: f64,
    pub busy: Cycles,
}

pub(super) struct ReadCosts {
    /// A line has this many L1 lines.
    pub fills_per_line: u32,
    /// Indexed by a bit for each of those.
    pub wanted: Box<[Wanted; 256]>,
    /// The sectors of each part of a line that is fetched singly, and the size of one.
    pub parts: [u16; 2],
    pub part: Bytes,
    dealt_bits: u32,
    latencies: [Cycles; LATENCIES],
}

impl ReadCosts {
    /// For lines of so many bytes.
    pub fn new(device: &Device, line: u64) -> Self {
        let fill = l1_line_bytes(&device.structure());
        let (fills_per_line, sectors) = ((line / fill) as u32, fill / SECTOR_BYTES);
        let wanted = |bits: usize| {
            let each = (0..u64::from(fills_per_line)).filter(|nth| bits >> nth & 1 == 1);
            let fills = each.clone().count() as f64;
            let clocks = f64::from(device.l1.line) / device.l2.bandwidth * fills;
            Wanted {
                sectors: each.fold(0, |all, nth| all | ((1 << sectors) - 1) << (nth * sectors))
                    as u16,
                fills,
                busy: Cycles((clocks / device.l2.efficiency).max(1.0)),
            }
        };
        let part = line / u64::from(device.l2.parts);
        let [whole, first] = [line, part].map(|bytes| (1u32 << (bytes / SECTOR_BYTES)) - 1);
        Self {
            fills_per_line,
            wanted: Box::new(std::array::from_fn(wanted)),
            parts: [first as u16, (whole ^ first) as u16],
            part: Bytes(part as f64),
            dealt_bits: device.l2.interleave.ilog2(),
            latencies: latencies(device),
        }
    }

    /// The way to the channel of an address and back.
    #[inline(always)]
    pub fn latency(&self, address: u64) -> Cycles {
        self.latencies[draw(address >> self.dealt_bits, LATENCIES as u64) as usize]
    }
}
