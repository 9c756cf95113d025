//! Which channel and set of the L2 a line belongs to.
//!
//! Physical pages scatter the lines of a channel over its sets, which a hash stands in for. Working
//! sets near the L2's size show that neighbouring lines are evicted independently of each other.
//! As `l2.evenness` rises, more of them take the sets in turn instead.

use crate::device::Device;
use crate::hardware::channel::{ChannelMap, MOST_RUN_BITS, set_run_bits};
use crate::hash::{below, draw, spread};
use crate::statistics::modulo;

const SHARES: u64 = 1024;
/// The most lines in a run.
pub(super) const MOST_LINES: usize = 1 << MOST_RUN_BITS;

/// Where the lines of one run go.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub channel: usize,
    /// The channel's first set.
    first_set: usize,
}

pub(super) struct Placement {
    channels: ChannelMap,
    line_bits: u32,
    /// The lines of a run differ in this many low bits, which are also those of their sets. So a
    /// stride can leave sets unused.
    pub run_bits: u32,
    within_run: u64,
    channels_per_xcd: usize,
    /// The sets from one row of a channel to its next.
    row_sets: usize,
    /// Runs of sets in a channel.
    rows: u64,
    /// How many of [`SHARES`] lines are scattered.
    scattered: u64,
}

impl Placement {
    pub fn new(device: &Device, line_bits: u32, channels_per_xcd: usize, sets: usize) -> Self {
        let run_bits = set_run_bits(line_bits, &device.structure()).min(sets.trailing_zeros());
        Self {
            channels: ChannelMap::of_l2(&device.structure()),
            line_bits,
            run_bits,
            within_run: (1 << run_bits) - 1,
            channels_per_xcd,
            row_sets: channels_per_xcd << run_bits,
            rows: sets as u64 >> run_bits,
            scattered: ((1.0 - device.l2.evenness).powi(2) * SHARES as f64) as u64,
        }
    }

    /// Each lap of the rows is rotated by the golden ratio, so that an XCD's part of an array fills them
    /// evenly too.
    #[inline(always)]
    fn row(&self, line: u64) -> u64 {
        if self.scattered == SHARES || draw(!line, SHARES) < self.scattered {
            return draw(line, self.rows);
        }
        let turn = (line >> self.run_bits) / self.channels_per_xcd as u64;
        let lap = turn / self.rows;
        modulo(turn + below(spread(lap), self.rows), self.rows)
    }

    #[inline(always)]
    pub fn locate(&self, xcd: usize, line: u64) -> Location {
        let address = (line & !self.within_run) << self.line_bits;
        let (channel, skipped) = (self.channels.channel(address), xcd * self.channels_per_xcd);
        Location {
            channel: skipped + channel,
            first_set: (skipped * self.rows as usize + channel) << self.run_bits,
        }
    }

    #[inline(always)]
    pub fn set(&self, run: Location, line: u64) -> usize {
        run.first_set + self.row(line) as usize * self.row_sets + (line & self.within_run) as usize
    }
}
