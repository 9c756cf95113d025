//! The bytes of an L2 line as 128 bits, and the parts in which it is fetched and written.
//!
//! A bit stands for a byte, or for a few in a longer line.

use crate::device::Structure;
use crate::hardware::coalesce::{Block, SECTOR_BYTES};
use crate::units::Bytes;
use crate::work::BLOCK_BYTES;

/// The shape of a device's L2 lines. Blocks are the finest unit that is followed.
#[derive(Debug, Clone, Copy)]
pub struct LineShape {
    /// The size as a power of two, and that of the interleave block in which lines go to a channel.
    pub bits: u32,
    pub interleave_bits: u32,
    /// Whether its halves are fetched singly.
    halved: bool,
    /// An L1 line, if that is more than a part, so that a load wants whole ones.
    pub fill_bits: Option<u32>,
}

impl LineShape {
    pub fn of(device: &Structure) -> Self {
        let bits = device.l2.line.ilog2().max(BLOCK_BYTES.ilog2());
        let halved = device.l2.parts > 1 && bits > BLOCK_BYTES.ilog2();
        let fill_bits = device.l1.line.ilog2();
        Self {
            bits,
            interleave_bits: device.l2.interleave.ilog2().max(bits).max(fill_bits),
            halved,
            fill_bits: (fill_bits > bits - u32::from(halved)).then_some(fill_bits),
        }
    }

    pub fn size(self) -> Bytes {
        Bytes(f64::from(1u32 << self.bits))
    }

    /// The size of a part, as a power of two.
    pub fn part_bits(self) -> u32 {
        self.bits - u32::from(self.halved)
    }

    pub fn part(self) -> Bytes {
        Bytes(f64::from(1u32 << self.part_bits()))
    }

    /// How many parts some blocks lie in, if they are in order.
    pub fn parts_of(self, blocks: &[Block]) -> usize {
        let part = |block: &Block| block.address >> self.part_bits();
        blocks.chunk_by(|a, b| part(a) == part(b)).count()
    }

    /// The bytes that a bit stands for, as a power of two.
    fn grain_bits(self) -> u32 {
        self.bits.saturating_sub(u128::BITS.ilog2())
    }

    /// A block's bytes within its line.
    pub fn bytes(self, block: Block) -> u128 {
        let offset = block.address as u32 & ((1 << self.bits) - 1);
        let grain = 1 << self.grain_bits();
        if grain == 1 {
            return u128::from(block.bytes) << offset;
        }
        let has = |bit: u32| block.bytes >> (bit * grain) & ((1 << grain) - 1) != 0;
        let bits = (0..u64::BITS / grain).fold(0, |bits, bit| bits | u128::from(has(bit)) << bit);
        bits << (offset / grain)
    }

    /// The bytes from one offset in a line up to a greater one.
    pub fn between(self, start: u64, end: u64) -> u128 {
        let [first, last] = [start, end - 1].map(|offset| (offset >> self.grain_bits()) as u32);
        u128::MAX >> (u128::BITS - 1 - (last - first)) << first
    }

    /// The size of the sectors that hold any of these bytes, and of those that hold only some.
    pub fn sectors(self, mut bytes: u128) -> [Bytes; 2] {
        let bits = (SECTOR_BYTES >> self.grain_bits()).max(1);
        let (whole, mut counts) = (u32::MAX >> (u32::BITS - bits), [0; 2]);
        while bytes != 0 {
            let sector = bytes as u32 & whole;
            counts[0] += u32::from(sector != 0);
            counts[1] += u32::from(sector != 0 && sector != whole);
            bytes >>= bits;
        }
        counts.map(|count| Bytes(f64::from(count * SECTOR_BYTES)))
    }

    /// For each part that is fetched singly, whether it holds any of these bytes.
    pub fn parts(self, bytes: u128) -> [bool; 2] {
        match self.halved {
            true => [bytes as u64 != 0, bytes >> u64::BITS != 0],
            false => [bytes != 0, false],
        }
    }

    /// All bytes of the parts that hold any of these.
    pub fn fetched_with(self, bytes: u128) -> u128 {
        let ([low, high], low_half) = (self.parts(bytes), u128::from(u64::MAX));
        match self.halved {
            true => u128::from(low) * low_half + u128::from(high) * !low_half,
            false => u128::from(low) * u128::MAX,
        }
    }
}
