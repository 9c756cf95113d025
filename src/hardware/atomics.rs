//! Atomics: what goes in turn in the L2.
//!
//! A channel serves its requests one after another, so all atomics on one line do too. It takes
//! four different words of a request at a time, and lanes on one word one at a time.
//!
//! Blind spot: no recording has contended atomics, so one word is taken to be as fast as a channel.

use crate::work::{Access, BLOCK_BYTES};

/// The words that a channel updates in one turn, as split-K matrix products on the MI100 show.
const WORDS_PER_TURN: usize = 4;

/// The turns that one instruction takes, in all channels together.
pub(crate) fn turns(access: &Access) -> u32 {
    let mut addresses: Vec<u64> = access.active().collect();
    addresses.sort_unstable();
    let of_block = |lanes: &[u64]| {
        let words = lanes.chunk_by(|a, b| a == b);
        let busiest = words.map(<[u64]>::len).max().unwrap_or(0);
        lanes.len().max(busiest * WORDS_PER_TURN)
    };
    let blocks = addresses.chunk_by(|a, b| a / BLOCK_BYTES == b / BLOCK_BYTES);
    (blocks.map(of_block).sum::<usize>() / WORDS_PER_TURN) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hardware::coalesce::tests::strided;

    #[test]
    fn one_word_takes_a_turn_for_each_lane_and_one_line_for_each_four() {
        let of_stride = |stride| turns(&strided(4, stride));
        assert_eq!([0, 1, 4, 16].map(of_stride), [64, 16, 16, 64]);
    }
}
