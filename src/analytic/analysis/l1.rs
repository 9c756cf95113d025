//! One compute unit's L1 or scalar cache: a set for each tag bank, which replaces its least recently used line.
//!
//! A non-temporal load's line lasts only while it is on its way.

use crate::device::Structure;
use crate::hardware::coalesce::l1_line_bytes;
use crate::statistics::modulo;
use crate::units::Bytes;
use crate::work::Scatter;
use rustc_hash::FxHashMap;

/// Who looks a line up, and when.
#[derive(Clone, Copy)]
pub(super) struct Visitor {
    pub workgroup: u32,
    /// Its wave, among all that are played.
    pub wave: u32,
    /// Loads that are in flight together have the same time.
    pub time: i32,
    pub non_temporal: bool,
}

#[derive(Clone, Copy)]
struct Held {
    /// Its place among its set's uses.
    stamp: u32,
    /// The latest to use it, at the time of its fetch.
    user: Visitor,
    /// The cache's fills at that use, and those that the user's skipped iterations stood for.
    fills: f32,
    skipped: f32,
    /// Whether it was new to the workgroup that fetched it.
    was_new: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    Hit,
    /// A hit on a pending miss, which waits as long.
    Pending,
    Miss,
    /// A miss that a cache of one set would not have had.
    ConflictMiss,
}

#[derive(Clone, Default)]
struct Set {
    /// For each use in turn, whether it is still its line's latest.
    is_latest: Vec<bool>,
    /// The first use whose line is still there, and how many lines are.
    oldest: usize,
    lines: usize,
}

impl Set {
    #[inline]
    fn push(&mut self, ways: usize) {
        self.is_latest.push(true);
        self.lines += 1;
        while self.lines > ways {
            self.lines -= usize::from(self.is_latest[self.oldest]);
            self.oldest += 1;
        }
    }
}

pub(super) struct L1 {
    pub line_bits: u32,
    /// The ways of a set, and those of them that the played workgroups have.
    all_ways: f64,
    ways: usize,
    sets: Vec<Set>,
    lines: FxHashMap<u64, Held>,
    fills: f32,
    /// For each wave, the lines that the cache would have taken in during the iterations it skipped.
    skipped: Vec<f32>,
    /// Lines of scattered loads that have yet to enter every set.
    scattered: f64,
}

impl L1 {
    /// This `share` of a cache of some size, for so many waves, with room to remember so many lines.
    pub fn new(device: &Structure, (size, share): (Bytes, f64), waves: usize, room: usize) -> Self {
        let sets = device.l1.tag_banks;
        let all_ways = size.0 / f64::from(device.l1.line * sets);
        Self {
            line_bits: l1_line_bytes(device).ilog2(),
            all_ways,
            ways: (all_ways * share).ceil() as usize,
            sets: vec![Set::default(); sets as usize],
            lines: FxHashMap::with_capacity_and_hasher(room, Default::default()),
            fills: 0.0,
            skipped: vec![0.0; waves],
            scattered: 0.0,
        }
    }

    /// Looks a line up and takes it in. It also says whether the workgroup is new to the line.
    #[inline]
    pub fn look_up(&mut self, line: u64, visitor: Visitor) -> (Lookup, bool) {
        let (sets, fills) = (self.sets.len(), self.fills);
        let set = &mut self.sets[modulo(line, sets as u64) as usize];
        let mut now = Held {
            stamp: set.is_latest.len() as u32,
            user: visitor,
            fills,
            skipped: self.skipped[visitor.wave as usize],
            was_new: true,
        };
        let mut found = (Lookup::Miss, true);
        let entry = self.lines.entry(line).and_modify(|held| {
            let (stamp, capacity) = (held.stamp as usize, (self.ways * sets) as f32);
            let skipped = self.skipped[held.user.wave as usize] - held.skipped;
            let passed = fills - held.fills + skipped;
            let is_tagged = stamp >= set.oldest;
            if is_tagged {
                set.is_latest[stamp] = false;
                set.lines -= 1;
            }
            let lookup = match is_tagged && (skipped == 0.0 || passed < capacity) {
                true if held.user.time == visitor.time => Lookup::Pending,
                true if !held.user.non_temporal => Lookup::Hit,
                false if 2.0 * passed < capacity => Lookup::ConflictMiss,
                _ => Lookup::Miss,
            };
            if lookup == Lookup::Hit {
                now.user.time = held.user.time;
            }
            now.was_new = held.user.workgroup != visitor.workgroup
                || lookup == Lookup::Pending && held.was_new;
            found = (lookup, now.was_new);
        });
        entry.insert_entry(now);
        set.push(self.ways);
        self.fills += f32::from(!matches!(found.0, Lookup::Hit | Lookup::Pending));
        found
    }

    pub fn empty(&mut self) {
        for set in &mut self.sets {
            (set.oldest, set.lines) = (set.is_latest.len(), 0);
        }
        self.fills += (self.ways * self.sets.len()) as f32;
    }

    /// Ages the lines of a wave that has skipped iterations, in which it would have missed so often.
    /// Every other wave is taken to miss as much meanwhile.
    pub fn skip(&mut self, wave: u32, misses: f64, resident_waves: usize) {
        self.skipped[wave as usize] += misses as f32 * resident_waves as f32;
    }

    /// The chance that a scattered load misses. It takes in that share of so many `lines`.
    pub fn scatter(&mut self, law: Scatter, lines: f64) -> f64 {
        let (line, sets) = (f64::from(1u32 << self.line_bits), self.sets.len() as f64);
        // Places a multiple of the line size apart leave some sets unused.
        let needed = law.slots as f64 * (law.spacing.0 / line).min(sets);
        let chance = match (needed / (self.all_ways * sets), law.cyclic) {
            (..=1.0, _) => 0.0,
            (_, true) => 1.0,
            (excess, false) => 1.0 - 1.0 / excess,
        };
        self.fills += (chance * lines) as f32;
        self.scattered += chance * lines;
        while self.scattered >= sets {
            self.scattered -= sets;
            self.sets.iter_mut().for_each(|set| set.push(self.ways));
        }
        chance
    }
}
