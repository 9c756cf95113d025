//! The bytes of an L2 line, a bit for each, and the parts in which it is fetched and written.

use crate::device::Device;
use crate::hardware::coalesce::Block;
use crate::units::Bytes;
use crate::work::{BLOCK_BYTES, Lines};

/// The least that is written to memory.
pub(super) const SECTOR_BYTES: u32 = 32;
pub(super) const SECTORS: usize = 4;

/// A line's bytes, sector by sector.
pub(super) fn sectors(bytes: u128) -> [u32; SECTORS] {
    [0, 1, 2, 3].map(|sector| (bytes >> (sector * SECTOR_BYTES)) as u32)
}

/// The size of the sectors that hold any of these bytes.
pub(super) fn sector_bytes(bytes: u128) -> Bytes {
    let touched = sectors(bytes).into_iter().filter(|&sector| sector != 0);
    Bytes(touched.count() as f64 * f64::from(SECTOR_BYTES))
}

/// The shape of a device's L2 lines. Blocks are the finest unit that is followed.
#[derive(Debug, Clone, Copy)]
pub(super) struct LineShape {
    /// The size as a power of two.
    pub bits: u32,
    /// Whether its halves are fetched singly.
    halved: bool,
}

impl LineShape {
    pub fn of(device: &Device) -> Self {
        let bits = device.l2.line.ilog2().max(BLOCK_BYTES.ilog2());
        Self {
            bits,
            halved: device.l2.parts > 1 && bits > BLOCK_BYTES.ilog2(),
        }
    }

    pub fn size(self) -> Bytes {
        Bytes(f64::from(1u32 << self.bits))
    }

    /// The size of a part, as a power of two.
    pub fn part_bits(self) -> u32 {
        self.bits - u32::from(self.halved)
    }

    /// A block's bytes within its line. Each half of a line of over 128 bytes is folded.
    pub fn bytes(self, block: Block) -> u128 {
        let upper = self.bits > BLOCK_BYTES.ilog2() && block.address >> (self.bits - 1) & 1 == 1;
        u128::from(block.bytes) << if upper { BLOCK_BYTES } else { 0 }
    }

    /// For each part that is fetched singly, whether it holds any of these bytes.
    pub fn parts(self, bytes: u128) -> [bool; 2] {
        match self.halved {
            true => [bytes as u64 != 0, bytes >> BLOCK_BYTES != 0],
            false => [bytes != 0, false],
        }
    }

    /// The fetch of so many parts.
    pub fn fetch(self, parts: f64) -> Lines {
        Lines {
            fetched: Bytes(parts * f64::from(1u32 << self.part_bits())),
            ..Lines::default()
        }
    }
}
