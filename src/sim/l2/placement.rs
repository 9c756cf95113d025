//! Which channel and set of the L2 a line belongs to.
//!
//! Physical pages scatter the lines of a channel over its sets, which a hash stands in for. Working
//! sets near the L2's size show that neighbouring lines are evicted independently of each other.
//! As `l2.evenness` rises, more of them take the sets in turn instead.

use crate::device::Device;
use crate::hardware::channel::{channel_of, set_run_bits};
use crate::statistics::draw;

const SHARES: u64 = 1024;

#[derive(Clone, Copy, Default)]
pub(super) struct Location {
    pub channel: usize,
    pub set: usize,
}

pub(super) struct Placement<'a> {
    device: &'a Device,
    line_bits: u32,
    /// This many low bits of a line are those of its set, so a stride can leave sets unused.
    run_bits: u32,
    channels_per_die: usize,
    /// Runs of sets in a channel.
    rows: u64,
    /// How many of [`SHARES`] lines are scattered.
    scattered: u64,
    /// The latest run of lines, and its channel on the first die.
    latest: (u64, usize),
}

impl<'a> Placement<'a> {
    pub fn new(device: &'a Device, line_bits: u32, channels_per_die: usize, sets: usize) -> Self {
        let run_bits = set_run_bits(line_bits, device).min(sets.trailing_zeros());
        Self {
            device,
            line_bits,
            run_bits,
            channels_per_die,
            rows: sets as u64 >> run_bits,
            scattered: ((1.0 - device.l2.evenness).powi(2) * SHARES as f64) as u64,
            latest: (u64::MAX, 0),
        }
    }

    /// Higher digits are folded in, so that a die's part of an array reaches every row too.
    #[inline(always)]
    fn row(&self, line: u64) -> u64 {
        if self.scattered == SHARES || draw(!line, SHARES) < self.scattered {
            return draw(line, self.rows);
        }
        let turn = (line >> self.run_bits) / self.channels_per_die as u64;
        let lap = turn / self.rows;
        (turn + lap + lap / self.rows) % self.rows
    }

    #[inline(always)]
    pub fn locate(&mut self, die: usize, line: u64) -> Location {
        let run = line >> self.run_bits;
        if run != self.latest.0 {
            self.latest = (run, channel_of(line << self.line_bits, self.device));
        }
        let (channel, skipped) = (self.latest.1, die * self.channels_per_die);
        let row = self.row(line) as usize * self.channels_per_die + channel;
        let within = (line - (run << self.run_bits)) as usize;
        Location {
            channel: skipped + channel,
            set: ((skipped * self.rows as usize + row) << self.run_bits) + within,
        }
    }
}
