//! The local data share: bank conflicts.
//!
//! Banks are 4 bytes wide. An instruction goes in phases of as many lanes as fill the banks once,
//! and a phase takes as many turns as its busiest bank has distinct words. Lanes that read one
//! word share it; atomics on one word go in turn. An access of over 4 bytes that is not aligned to its
//! width goes a lane at a time. Single-precision sums go four lanes at a time, which makes them three
//! times as slow as a compare-and-swap loop, as users report.
//!
//! Blind spots: the lane grouping of 8-byte accesses is assumed consecutive, 64 banks are assumed to
//! join the phases of 32 in twos, and the port that a pair of SIMDs shares is left out.

use crate::device::{Device, Structure};
use crate::units::Cycles;
use crate::work::{Access, AccessKind, Instructions};

const BANK_BYTES: u64 = 4;

const FLOAT_ADDERS: u32 = 4;

/// The fours of lanes that a 16-byte read pairs in one phase of 32 banks, in each half of a wave.
const PAIRED_FOURS: [[usize; 2]; 4] = [[0, 5], [3, 6], [1, 4], [2, 7]];

/// Bank turns that one LDS instruction takes; a turn lasts `lds.bank_cycles`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct LdsCost {
    pub turns: u32,
    /// The part of `turns` that is lost to conflicts.
    pub conflicts: u32,
    /// The part that is lost because a wide access is not aligned.
    pub unaligned: u32,
}

/// Clocks for which the banks are held, summed over compute units.
pub(crate) fn busy(issued: &Instructions, device: &Device) -> Cycles {
    device.lds.bank_busy * issued.lds_turns
}

pub(crate) fn lds_cost(access: &Access, device: &Structure) -> LdsCost {
    let words = u64::from(access.width)
        .div_ceil(BANK_BYTES)
        .next_power_of_two();
    let per_phase = (device.lds.banks as usize / words as usize).max(1);
    let paired = words == 4 && matches!(per_phase, 8 | 16) && access.kind == AccessKind::Load;
    let wave_size = device.arch().wave_size() as usize;
    let mut cost = LdsCost::default();
    for first in (0..wave_size).step_by(per_phase) {
        let lanes = (first..wave_size.min(first + per_phase)).map(|lane| {
            let four = PAIRED_FOURS[lane / 8 % 4][lane / 4 % 2];
            if paired {
                lane / 32 * 32 + 4 * four + lane % 4
            } else {
                lane
            }
        });
        let turns = busiest_bank(access, lanes, device.lds.banks.into());
        cost.turns += turns << u32::from(access.paired);
        cost.conflicts += (turns - 1) << u32::from(access.paired);
    }
    if access.float_sum {
        cost.turns = (cost.turns).max(access.lanes.count_ones().div_ceil(FLOAT_ADDERS));
    }
    if access.width > BANK_BYTES as u32 && access.is_unaligned() {
        let (turns, aligned) = (
            access.lanes.count_ones() << u32::from(access.paired),
            cost.turns - cost.conflicts,
        );
        if turns > cost.turns {
            return LdsCost {
                turns,
                conflicts: 0,
                unaligned: turns - aligned,
            };
        }
    }
    cost
}

fn busiest_bank(access: &Access, lanes: impl Iterator<Item = usize>, banks: u64) -> u32 {
    // A phase has at most a word per bank, or the four words of its only lane.
    let mut seen = [0; 64];
    let mut count = 0;
    let mut load = [0u32; 64];
    for lane in lanes.filter(|lane| access.lanes >> lane & 1 == 1) {
        let first = access.addresses.at(lane) / BANK_BYTES;
        for word in first..first + u64::from(access.width).div_ceil(BANK_BYTES) {
            let bank = &mut load[(word % banks) as usize];
            if *bank == 0 || access.kind == AccessKind::Atomic || !seen[..count].contains(&word) {
                *bank += 1;
                seen[count] = word;
                count += 1;
            }
        }
    }
    load.into_iter().max().unwrap_or(0).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hardware::coalesce::tests::strided;
    use crate::work::LaneAddresses;

    fn cost(access: &Access) -> (u32, u32) {
        let cost = lds_cost(access, &Device::shipped("mi210").unwrap().structure());
        (cost.turns, cost.conflicts)
    }

    #[test]
    fn a_column_conflicts_until_it_is_padded() {
        assert_eq!(cost(&strided(4, 1)), (2, 0));
        assert_eq!(cost(&strided(4, 32)), (64, 62));
        assert_eq!(cost(&strided(4, 33)), (2, 0));
        assert_eq!(cost(&strided(16, 1)), (8, 0));
    }

    #[test]
    fn twice_the_banks_halve_the_phases() {
        let device = Device::shipped("mi350x").unwrap().structure();
        let turns = |width, stride| lds_cost(&strided(width, stride), &device).turns;
        assert_eq!([4, 8, 16].map(|width| turns(width, 1)), [1, 2, 4]);
        assert_eq!([32, 64, 65].map(|stride| turns(4, stride)), [32, 64, 1]);
    }

    #[test]
    fn a_wide_access_that_is_not_aligned_goes_a_lane_at_a_time() {
        let mut wide = strided(8, 1);
        assert_eq!(cost(&wide), (4, 0));
        wide.addresses = LaneAddresses::Strided { first: 4, step: 8 };
        assert_eq!(cost(&wide), (64, 0));
    }

    #[test]
    fn single_precision_sums_are_slow_where_lanes_do_not_meet() {
        let sum = |width, float_sum| Access {
            kind: AccessKind::Atomic,
            float_sum,
            ..strided(width, 1)
        };
        assert_eq!(
            [sum(4, true), sum(8, false)].map(|own| cost(&own)),
            [(16, 0), (4, 0)]
        );
    }

    #[test]
    fn one_word_is_broadcast_to_reads_but_not_to_atomics() {
        let read = strided(4, 0);
        assert_eq!(cost(&read), (2, 0));
        assert_eq!(
            cost(&Access {
                kind: AccessKind::Atomic,
                ..read
            }),
            (64, 62)
        );
    }
}
