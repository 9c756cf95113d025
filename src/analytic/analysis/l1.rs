//! One compute unit's L1, as a single workgroup meets it.
//!
//! It has a set for each tag bank, and a line lasts until its set has taken in as many others as
//! it has ways. A non-temporal load's line lasts for its batch only.

use super::table::Table;
use crate::device::Structure;
use crate::hardware::coalesce::l1_line_bytes;
use crate::statistics::modulo;
use crate::work::Scatter;

#[derive(Clone, Copy)]
struct Held {
    /// The count of its set at which the line leaves.
    leaves: f64,
    /// The batch that fetched it, which is all that a non-temporal one lasts.
    batch: u32,
    non_temporal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    Hit,
    /// It is on its way for another load, so this one waits as long.
    Pending,
    Miss,
}

pub(super) struct L1 {
    pub line_bits: u32,
    ways: f64,
    /// Lines taken in by each set, and by every set from work that is not played.
    fills: Vec<f64>,
    background: f64,
    /// Each set's `fills` as the present batch began.
    batch_start: Vec<f64>,
    lines: Table<Held>,
}

impl L1 {
    /// With room to remember this many lines.
    pub fn new(device: &Structure, room: usize) -> Self {
        let sets = device.l1.tag_banks;
        Self {
            line_bits: l1_line_bytes(device).ilog2(),
            ways: device.l1.size.0 / f64::from(device.l1.line * sets),
            fills: vec![0.0; sets as usize],
            background: 0.0,
            batch_start: vec![0.0; sets as usize],
            lines: Table::with_capacity(room),
        }
    }

    pub fn set_of(&self, line: u64) -> usize {
        modulo(line, self.fills.len() as u64) as usize
    }

    /// The set that these lines would overflow if so many workgroups each had as many there, though
    /// the whole cache has room.
    pub fn crowded_set(&self, lines: &[u64], workgroups: f64) -> Option<(usize, usize)> {
        let mut counts = vec![0; self.fills.len()];
        lines
            .iter()
            .for_each(|&line| counts[self.set_of(line)] += 1);
        let (set, most) = counts.into_iter().enumerate().max_by_key(|set| set.1)?;
        let even = lines.len() as f64 / self.fills.len() as f64;
        (most as f64 * workgroups > self.ways && even * workgroups <= self.ways)
            .then_some((set, most))
    }

    /// Looks a line up, and takes it in on a miss.
    #[inline]
    pub fn look_up(&mut self, line: u64, batch: u32, non_temporal: bool) -> Lookup {
        let set = self.set_of(line);
        let now = self.fills[set] + self.background;
        let new = Held {
            leaves: now + 1.0 + self.ways,
            batch,
            non_temporal,
        };
        let (held, is_known) = self.lines.get_or_insert(line, || new);
        match (
            is_known && now < held.leaves && self.ways > 0.0,
            held.batch == batch,
        ) {
            (true, true) => Lookup::Pending,
            (true, false) if !held.non_temporal => Lookup::Hit,
            _ => {
                self.fills[set] += 1.0;
                *held = new;
                Lookup::Miss
            }
        }
    }

    /// Takes in lines for work that is not played.
    pub fn crowd(&mut self, lines: f64) {
        self.background += lines / self.fills.len() as f64;
    }

    /// Ends a batch, for which so many other workgroups take as many lines into the same sets.
    pub fn crowd_same_sets(&mut self, others: f64) {
        for (fills, start) in self.fills.iter_mut().zip(&mut self.batch_start) {
            *fills += (*fills - *start) * others;
            *start = *fills;
        }
    }

    /// The chance that a scattered load misses.
    pub fn scattered_miss(&self, scatter: Scatter) -> f64 {
        let line = f64::from(1u32 << self.line_bits);
        let sets = self.fills.len() as f64;
        // Places a multiple of the line size apart leave some sets unused.
        let needed = scatter.slots as f64 * (scatter.spacing.0 / line).min(sets);
        match (needed / (self.ways * sets), scatter.cyclic) {
            (..=1.0, _) => 0.0,
            (_, true) => 1.0,
            (excess, false) => 1.0 - 1.0 / excess,
        }
    }
}
