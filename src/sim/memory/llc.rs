//! The tags of the last-level cache, AMD's Infinity Cache: set-associative, with LRU replacement.
//!
//! A line is paid for as it turns dirty, and not as it leaves. In a steady state that is the same
//! traffic, and a launch then does not depend on whose dirty lines the cache held before it.
//!
//! Blind spots: the replacement policy is not public, and a line is held whole or not at all.

use crate::device::Device;
use crate::hash::{draw, scramble};
use crate::statistics::modulo;

/// From AMD's CDNA 3 white paper.
const WAYS: usize = 16;
const PAGE_BITS: u32 = 12;
const DIRTY: u32 = 1;

pub(super) struct Llc {
    /// Each set's hashed tags, the newest first. An empty way has 0.
    sets: Vec<[u32; WAYS]>,
    /// The share of the pages that lie at random in physical memory, out of all `u64`s.
    scattered: u64,
    /// A page has 2 to this power lines.
    page_bits: u32,
}

impl Llc {
    pub fn new(device: &Device, line_bits: u32) -> Self {
        let lines = device.llc.size.0 as usize >> line_bits;
        Self {
            sets: vec![[0; WAYS]; (lines / WAYS).max(1)],
            page_bits: PAGE_BITS.saturating_sub(line_bits),
            scattered: ((1.0 - device.llc.evenness).powi(2) * u64::MAX as f64) as u64,
        }
    }

    /// Says whether a read finds its line, or a write finds it dirty already.
    #[inline]
    pub fn touch(&mut self, line: u64, is_write: bool) -> bool {
        let (hash, page) = (scramble(!line, 32), line >> self.page_bits);
        let moved = match scramble(!page, 32) < self.scattered {
            true => draw(page, self.sets.len() as u64),
            false => 0,
        };
        let set = modulo(line + moved, self.sets.len() as u64);
        let ways = &mut self.sets[set as usize];
        let tag = ((hash >> 24) as u32 & !DIRTY).max(DIRTY + 1);
        let found = ways.iter().position(|&way| way & !DIRTY == tag);
        let was_dirty = found.is_some_and(|rank| ways[rank] & DIRTY != 0);
        match found {
            Some(rank) => ways.copy_within(..rank, 1),
            None => ways.copy_within(..WAYS - 1, 1),
        }
        ways[0] = tag | u32::from(was_dirty || is_write);
        if is_write { was_dirty } else { found.is_some() }
    }
}
