//! Atomics: what goes in turn in a channel of the L2, and on one line.
//!
//! An instruction makes a request for each block of 64 bytes. A line takes a turn for each request, in
//! which it updates all the different words, and one more for each further lane on one word. Each lasts
//! `l2.atomic_line_ns`, whichever XCD it comes from.
//!
//! A channel that executes atomics takes four words in a turn. One that passes them on takes the line's turns.
//!
//! Blind spot: atomics that are passed on still count as traffic of a cache that holds their lines.

use crate::device::Structure;
use crate::work::{Access, BLOCK_BYTES};

/// The words that a channel updates in one turn, as split-K matrix products on the MI100 show.
const WORDS_PER_TURN: u32 = 4;

/// The lanes of an atomic that fall in one block.
#[derive(Clone, Copy)]
pub(crate) struct AtomicRequest {
    pub address: u64,
    lanes: u32,
    /// Those on its busiest word.
    pub line_turns: u32,
}

/// In address order.
pub(crate) fn requests(access: &Access) -> Vec<AtomicRequest> {
    let mut addresses: Vec<u64> = access.active().collect();
    addresses.sort_unstable();
    let request = |lanes: &[u64]| AtomicRequest {
        address: lanes[0] - lanes[0] % BLOCK_BYTES,
        lanes: lanes.len() as u32,
        line_turns: (lanes.chunk_by(|a, b| a == b))
            .fold(0, |most, word| most.max(word.len() as u32)),
    };
    let blocks = addresses.chunk_by(|a, b| a / BLOCK_BYTES == b / BLOCK_BYTES);
    blocks.map(request).collect()
}

/// The turns that one instruction takes, in all channels together.
pub(crate) fn channel_turns(access: &Access, device: &Structure) -> u32 {
    let passes_on = device.arch().traits().atomics_pass_l2;
    let words = |request: AtomicRequest| match request.line_turns * WORDS_PER_TURN {
        words if passes_on => words,
        words => words.max(request.lanes),
    };
    requests(access).into_iter().map(words).sum::<u32>() / WORDS_PER_TURN
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use crate::hardware::coalesce::tests::strided;

    #[test]
    fn one_word_takes_a_turn_for_each_lane_and_different_words_share_theirs() {
        for (card, turns) in [("mi210", [64, 16, 16, 64]), ("mi300x", [64, 4, 16, 64])] {
            let device = Device::shipped(card).unwrap().structure();
            let of_stride = |stride| channel_turns(&strided(4, stride), &device);
            assert_eq!([0, 1, 4, 16].map(of_stride), turns);
        }
    }
}
