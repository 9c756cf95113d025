//! Which channel and set of the L2 a line belongs to.
//!
//! Physical pages scatter the blocks of a channel over its sets, which a hash stands in for. Blocks
//! that lie close together in memory are scattered alike, each in its own channel.

use crate::device::Device;
use crate::hardware::channel::{channel_of, set_run_bits};
use crate::statistics::draw;

/// The bits of the channel number that do not affect the set.
const ALIKE: u64 = 0b110;

#[derive(Clone, Copy, Default)]
pub(super) struct Location {
    pub channel: usize,
    pub set: usize,
}

pub(super) struct Placement<'a> {
    device: &'a Device,
    line_bits: u32,
    /// Lines that differ only in this many low bits are a run, and lie in consecutive sets.
    run_bits: u32,
    /// Runs that differ only in this many low bits are in one channel.
    block_bits: u32,
    channels_per_die: usize,
    /// Runs of sets in a channel.
    rows: u64,
    /// The latest run, and the location of its first line on the first die.
    latest: (u64, Location),
}

impl<'a> Placement<'a> {
    pub fn new(device: &'a Device, line_bits: u32, channels_per_die: usize, sets: usize) -> Self {
        let lines_per_block = device.l2.interleave.ilog2().saturating_sub(line_bits);
        let run_bits = set_run_bits(line_bits, device).min(sets.trailing_zeros());
        Self {
            device,
            line_bits,
            run_bits,
            block_bits: lines_per_block - run_bits,
            channels_per_die,
            rows: sets as u64 >> run_bits,
            latest: (u64::MAX, Location::default()),
        }
    }

    #[inline]
    pub fn locate(&mut self, die: usize, line: u64) -> Location {
        let run = line >> self.run_bits;
        if run != self.latest.0 {
            let channel = channel_of(line << self.line_bits, self.device);
            let row = draw(run ^ (channel as u64 & ALIKE) << self.block_bits, self.rows);
            let set = (row as usize * self.channels_per_die + channel) << self.run_bits;
            self.latest = (run, Location { channel, set });
        }
        let (first, skipped) = (self.latest.1, die * self.channels_per_die);
        let within = (line - (run << self.run_bits)) as usize;
        Location {
            channel: skipped + first.channel,
            set: skipped * (self.rows << self.run_bits) as usize + first.set + within,
        }
    }
}
