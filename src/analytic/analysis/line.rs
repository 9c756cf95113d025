//! The bytes of an L2 line as 128 bits, and the parts in which it is fetched and written.
//!
//! A bit stands for a byte, or for a few in a longer line.

use crate::device::Structure;
use crate::hardware::coalesce::{Block, SECTOR_BYTES};
use crate::units::Bytes;
use crate::work::{BLOCK_BYTES, Lines};

/// Writes are followed for each quarter of the bits.
pub(super) const QUARTERS: usize = 4;

pub(super) fn quarters(bytes: u128) -> [u32; QUARTERS] {
    [0, 1, 2, 3].map(|quarter| (bytes >> (quarter * u32::BITS)) as u32)
}

/// The size of the sectors that a block has bytes in.
pub(super) fn block_sector_bytes(block: &Block) -> Bytes {
    let touched = block.sectors().map(|bytes| u32::from(bytes != 0));
    Bytes(f64::from((touched[0] + touched[1]) * SECTOR_BYTES))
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
    pub fn of(device: &Structure) -> Self {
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

    /// The bytes that a bit stands for.
    fn grain(self) -> u32 {
        1 << self.bits.saturating_sub(u128::BITS.ilog2())
    }

    /// A block's bytes within its line.
    pub fn bytes(self, block: Block) -> u128 {
        let (grain, offset) = (self.grain(), block.address as u32 & ((1 << self.bits) - 1));
        if grain == 1 {
            return u128::from(block.bytes) << offset;
        }
        let has = |bit: u32| block.bytes >> (bit * grain) & ((1 << grain) - 1) != 0;
        let bits = (0..u64::BITS / grain).fold(0, |bits, bit| bits | u128::from(has(bit)) << bit);
        bits << (offset / grain)
    }

    /// How many bytes these are.
    pub fn count(self, bytes: u128) -> Bytes {
        Bytes(f64::from(bytes.count_ones() * self.grain()))
    }

    /// The size of the sectors that hold any of a quarter's bytes, and of those that hold only some.
    pub fn sectors(self, quarter: u32) -> [Bytes; 2] {
        let bits = SECTOR_BYTES / self.grain();
        let whole = u32::MAX >> (u32::BITS - bits);
        let (mut touched, mut partial) = (0, 0);
        for sector in (0..self.grain()).map(|sector| quarter >> (sector * bits) & whole) {
            touched += u32::from(sector != 0);
            partial += u32::from(sector != 0 && sector != whole);
        }
        [touched, partial].map(|count| Bytes(f64::from(count * SECTOR_BYTES)))
    }

    /// The size of the sectors that hold any of these bytes.
    pub fn sector_bytes(self, bytes: u128) -> Bytes {
        quarters(bytes)
            .map(|quarter| self.sectors(quarter)[0])
            .into_iter()
            .sum()
    }

    /// What it takes to write these bytes back, beyond their sectors, if no others are known.
    pub fn merge(self, bytes: u128) -> Lines {
        let partial = quarters(bytes).map(|quarter| self.sectors(quarter)[1]);
        let mut lines = Lines {
            partial: partial.into_iter().sum(),
            ..Lines::default()
        };
        lines.visits.merging = f64::from(u8::from(lines.partial.0 > 0.0));
        lines
    }

    /// All bytes of the parts that hold any of these.
    pub fn fetched_with(self, bytes: u128) -> u128 {
        let [low, high] = self.parts(bytes);
        let low_half = u128::from(u64::MAX);
        match self.halved {
            true => u128::from(low) * low_half + u128::from(high) * !low_half,
            false => u128::from(low) * u128::MAX,
        }
    }

    /// Makes a load's blocks, from `first` on, into whole L1 lines, where one spans several parts.
    pub fn widen(self, blocks: &mut Vec<Block>, first: usize, device: &Structure) {
        let bits = device.l1.line.ilog2();
        if bits <= self.part_bits() {
            return;
        }
        let mut lines: Vec<u64> = blocks
            .drain(first..)
            .map(|block| block.address >> bits)
            .collect();
        lines.dedup();
        let addresses = lines
            .into_iter()
            .flat_map(|line| (line << bits..(line + 1) << bits).step_by(BLOCK_BYTES as usize));
        blocks.extend(addresses.map(|address| Block {
            address,
            bytes: u64::MAX,
        }));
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
