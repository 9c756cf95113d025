//! Coalescing: what one vector memory instruction costs in the address unit and the L1.
//!
//! The unit takes four lanes a clock, or sixteen if they are narrow accesses in which every aligned
//! four keep within four elements, or if none of the sixteen is active. Other narrow accesses are taken one lane from each
//! of four such fours: lanes 0, 4, 8 and 12, then 1, 5, 9 and 13. Within a step, lines that share
//! a tag bank, and different lines' words at one offset, go in turn. This reproduces every
//! recorded stride that hits in the L1.
//!
//! The stages of the L1 move in step, so an access that follows a slower one keeps that one's pace.
//!
//! Compute capability 1.3 has no L1: a half-warp makes one transaction per segment that it touches.
//!
//! Blind spots: conflicts are recorded for 4- and 8-byte loads on the MI210 only.

use super::atomics;
use crate::device::Structure;
use crate::units::Cycles;
use crate::work::{Access, AccessKind, BLOCK_BYTES, LANES};

/// The unit in which a line is valid or dirty, and the least that is written to memory.
pub(crate) const SECTOR_BYTES: u32 = 32;

/// The L2 can write this many aligned bytes without reading them first.
const WORD_BYTES: u32 = 16;

/// The widest access that can go sixteen lanes a clock.
const NARROW: u32 = 4;

/// What one instruction asks of the L1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct L1Cost {
    /// Clocks for which it holds the L1, conflicts included.
    pub cycles: Cycles,
    /// The part of `cycles` that is lost to conflicts.
    pub conflict_cycles: Cycles,
    /// Lane requests after coalescing, as `TCP_TOTAL_ACCESSES` counts them.
    pub lane_requests: u32,
    /// Tag lookups, as `TCP_TOTAL_CACHE_ACCESSES` counts them.
    pub lookups: u32,
    /// The requests of a store that the L2 must merge with what it holds, and those that carry one sector.
    pub partial_writes: u32,
    pub short_writes: u32,
    /// The turns that an atomic takes in the L2, beyond one for each request.
    pub atomic_repeats: u32,
}

impl L1Cost {
    /// Its cost straight after another access.
    pub fn after(self, previous: Self) -> Self {
        let pace = if self.lane_requests > 0 {
            previous.lane_requests / 4
        } else {
            0
        };
        Self {
            cycles: self.cycles.max(Cycles(pace.into())),
            ..self
        }
    }
}

/// An aligned 64 bytes of memory that an instruction touches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Block {
    pub address: u64,
    /// A bit for each byte touched.
    pub bytes: u64,
}

impl Block {
    /// The bytes of each of its sectors.
    pub fn sectors(self) -> [u32; 2] {
        [self.bytes as u32, (self.bytes >> SECTOR_BYTES) as u32]
    }

    pub fn touched_sectors(self) -> u32 {
        (self
            .sectors()
            .map(|bytes| u32::from(bytes != 0))
            .into_iter())
        .sum()
    }

    /// Whether it touches one of the L2's words without filling it.
    pub fn needs_merging(self) -> bool {
        let mut words = (0..u64::BITS).step_by(WORD_BYTES as usize);
        words.any(|first| !matches!((self.bytes >> first) as u16, 0 | u16::MAX))
    }

    /// How many of its sectors it touches without filling them.
    pub fn partial_sectors(self) -> u32 {
        let is_partial = |bytes: u32| u32::from(bytes != 0 && bytes != u32::MAX);
        self.sectors().map(is_partial).into_iter().sum()
    }
}

/// Replaces `blocks` with those that an access touches, in address order.
pub(crate) fn touched_blocks(access: &Access, blocks: &mut Vec<Block>) {
    blocks.clear();
    let mut ascending = true;
    let mut touch = |address: u64, bytes: u64| match blocks.last_mut() {
        Some(last) if last.address == address => last.bytes |= bytes,
        last => {
            ascending &= last.is_none_or(|last| last.address < address);
            blocks.push(Block { address, bytes });
        }
    };
    let lane_bytes = (1u128 << access.width) - 1;
    for address in access.active() {
        let bytes = lane_bytes << (address % BLOCK_BYTES);
        let block = address - address % BLOCK_BYTES;
        touch(block, bytes as u64);
        if bytes >> BLOCK_BYTES != 0 {
            touch(
                block.wrapping_add(BLOCK_BYTES),
                (bytes >> BLOCK_BYTES) as u64,
            );
        }
    }
    if !ascending {
        blocks.sort_unstable_by_key(|block| block.address);
        blocks.dedup_by(|later, earlier| {
            let same = later.address == earlier.address;
            earlier.bytes |= if same { later.bytes } else { 0 };
            same
        });
    }
}

/// An L1 line, as finely as addresses are followed.
pub(crate) fn l1_line_bytes(device: &Structure) -> u64 {
    BLOCK_BYTES.max(device.l1.line.into())
}

/// The cost of a global access, which touches these blocks, in the address unit and the L1.
pub(crate) fn l1_cost(access: &Access, blocks: &[Block], device: &Structure) -> L1Cost {
    if access.scalar || device.arch().traits().is_nvidia {
        return L1Cost::default();
    }
    let narrow = access.width <= NARROW;
    let fast = narrow && access.kind != AccessKind::Atomic && coalesces(access);
    let (mut cycles, mut least, mut lookups) = (0, 0, 0);
    let mut step = |lanes: &[usize]| {
        let step = Step::of(access, lanes, device);
        cycles += step.turns.max(1);
        least += 1;
        lookups += step.lines;
    };
    for first in (0..LANES).step_by(16) {
        if fast || narrow && (access.lanes >> first) as u16 == 0 {
            step(&std::array::from_fn::<_, 16, _>(|lane| first + lane));
            continue;
        }
        for part in 0..4 {
            step(&if narrow {
                [0, 4, 8, 12].map(|lane| first + part + lane)
            } else {
                [0, 1, 2, 3].map(|lane| first + 4 * part + lane)
            });
        }
    }
    let active = access.lanes.count_ones();
    let delivery = f64::from(active * access.width) / device.l1.bandwidth;
    let written = |is: fn(Block) -> bool| match access.kind {
        AccessKind::Store => blocks.iter().filter(|&&block| is(block)).count() as u32,
        _ => 0,
    };
    L1Cost {
        cycles: Cycles(f64::from(cycles).max(delivery)),
        conflict_cycles: Cycles(f64::from(cycles - least)),
        lane_requests: 4 * least,
        lookups,
        partial_writes: written(Block::needs_merging),
        short_writes: written(|block| block.touched_sectors() == 1),
        atomic_repeats: match access.kind {
            AccessKind::Atomic => {
                atomics::channel_turns(access, device).saturating_sub(blocks.len() as u32)
            }
            _ => 0,
        },
    }
}

/// Whether every aligned four lanes keep within four consecutive elements, in any order.
fn coalesces(access: &Access) -> bool {
    (0..LANES).step_by(4).all(|first| {
        let active = (first..first + 4).filter(|lane| access.lanes >> lane & 1 == 1);
        let own = active.map(|lane| access.addresses.at(lane));
        let ends = own.clone().min().zip(own.max());
        ends.is_none_or(|(lowest, highest)| highest - lowest <= 3 * u64::from(access.width))
    })
}

/// The lanes that the L1 takes together.
struct Step {
    lines: u32,
    /// Clocks that the worst conflict takes.
    turns: u32,
}

impl Step {
    fn of(access: &Access, lanes: &[usize], device: &Structure) -> Self {
        let line_bits = device.l1.line.trailing_zeros();
        let word_bits = access.width.max(NARROW).ilog2();
        // Each distinct line, with a bit for each word of it that is wanted.
        let mut lines = [(0u64, 0u128); 16];
        let mut count = 0;
        for &lane in lanes.iter().filter(|&&lane| access.lanes >> lane & 1 == 1) {
            let address = access.addresses.at(lane);
            let (line, offset) = (address >> line_bits, address & ((1 << line_bits) - 1));
            let known = lines[..count].iter().rposition(|known| known.0 == line);
            let slot = known.unwrap_or(count);
            count = count.max(slot + 1);
            lines[slot] = (line, lines[slot].1 | 1 << (offset >> word_bits));
        }
        let lines = &lines[..count];
        let mut turns = count.min(1);
        let banks = u64::from(device.l1.tag_banks);
        let bank = |line: u64| {
            if banks.is_power_of_two() {
                line & (banks - 1)
            } else {
                line % banks
            }
        };
        for (index, &(line, words)) in lines.iter().enumerate().skip(1) {
            let earlier = lines[..index].iter();
            let same_bank = earlier
                .clone()
                .filter(|other| bank(other.0) == bank(line))
                .count();
            // Coalesced fours are read whole, so only single lanes can meet in a data bank.
            let same_word = earlier
                .filter(|other| lanes.len() == 4 && other.1 & words != 0)
                .count();
            turns = turns.max(1 + same_bank.max(same_word));
        }
        Self {
            lines: count as u32,
            turns: turns as u32,
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::work::LaneAddresses;

    pub fn strided(width: u32, stride: u64) -> Access {
        Access {
            width,
            lanes: u64::MAX,
            addresses: LaneAddresses::Strided {
                first: 0,
                step: stride * u64::from(width),
            },
            ..Access::IDLE
        }
    }

    fn cost(access: &Access) -> L1Cost {
        let mut blocks = Vec::new();
        touched_blocks(access, &mut blocks);
        l1_cost(
            access,
            &blocks,
            &crate::device::Device::shipped("mi210").unwrap().structure(),
        )
    }

    #[test]
    fn contiguous_accesses_count_as_recorded() {
        for (width, lane_requests, lookups, blocks) in [
            (2, 16, 4, 2),
            (4, 16, 4, 4),
            (8, 64, 16, 8),
            (16, 64, 16, 16),
        ] {
            let (access, mut touched) = (strided(width, 1), Vec::new());
            touched_blocks(&access, &mut touched);
            let cost = cost(&access);
            assert_eq!(
                (cost.lane_requests, cost.lookups, touched.len()),
                (lane_requests, lookups, blocks)
            );
            assert_eq!(cost.conflict_cycles, Cycles(0.0));
        }
    }

    #[test]
    fn strides_conflict_in_tag_and_data_banks() {
        let cases = [
            (4, 0, 4),
            (4, 2, 32),
            (4, 3, 16),
            (4, 4, 64),
            (4, 5, 28),
            (4, 17, 64),
            (8, 3, 16),
            (8, 4, 32),
            (8, 32, 64),
        ];
        for (width, stride, cycles) in cases {
            assert_eq!(
                cost(&strided(width, stride)).cycles.0,
                f64::from(cycles),
                "{width} {stride}"
            );
        }
    }

    #[test]
    fn sixteen_idle_lanes_of_a_narrow_access_take_one_clock() {
        let few = |width| Access {
            lanes: 0xf,
            ..strided(width, 16)
        };
        assert_eq!(
            [4, 8].map(|width| cost(&few(width)).lane_requests / 4),
            [7, 16]
        );
    }

    #[test]
    fn four_lanes_coalesce_in_any_order_and_keep_the_pace_of_a_wider_access() {
        let mut shuffled = strided(4, 1);
        shuffled.addresses =
            LaneAddresses::from_fn(|lane| 4 * (lane / 4 * 4 + [2, 0, 3, 3][lane % 4]) as u64);
        let (narrow, wide) = (cost(&shuffled), cost(&strided(16, 1)));
        let cycles = [
            narrow,
            narrow.after(narrow),
            narrow.after(wide),
            wide.after(narrow),
        ];
        assert_eq!(cycles.map(|cost| cost.cycles.0), [4.0, 4.0, 16.0, 16.0]);
    }

    #[test]
    fn blocks_merge_in_any_lane_order_and_split_at_edges() {
        let mut access = strided(8, 1);
        access.lanes = 0b111;
        access.addresses.all_mut()[..3].copy_from_slice(&[128, 60, 136]);
        let mut blocks = Vec::new();
        touched_blocks(&access, &mut blocks);
        let found: Vec<_> = blocks
            .iter()
            .map(|block| (block.address, block.bytes))
            .collect();
        assert_eq!(found, [(0, 0xf << 60), (64, 0xf), (128, 0xffff)]);
    }
}
