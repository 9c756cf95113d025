//! The L2's set-associative array of tags.
//!
//! A set keeps a byte of each tag in the order of age, so that one word compares eight ways and
//! finding a victim takes no search.

use crate::device::Replacement;
use crate::statistics::draw;

const LOW_BITS: u64 = 0x0101_0101_0101_0101;
const RANKS_PER_WORD: usize = 8;

/// The byte that stands for a tag. An empty way has 0.
#[inline(always)]
fn hash(line: u64) -> u8 {
    ((line.wrapping_mul(0x94d0_49bb_1331_11eb) >> 56) as u8).max(1)
}

/// Eight ranks of a set: a byte each for the line's hash, and for its way.
type Ranks = [u64; 2];

/// A line's tag, and what its cache keeps with it.
#[derive(Clone, Copy, Default)]
struct Entry<T> {
    line: u64,
    state: T,
}

/// Where a line is now.
pub(super) struct Lookup {
    /// Its place among all the lines of the array.
    pub place: usize,
    pub hit: bool,
    /// How many newer lines its set held; for a miss, the same of the line that made way.
    pub rank: usize,
}

pub(super) struct Tags<T = ()> {
    sets: usize,
    ways: usize,
    /// Words of `ranks` per set.
    words: usize,
    ranks: Vec<Ranks>,
    entries: Vec<Entry<T>>,
    replacement: Replacement,
    draws: u64,
}

impl<T: Copy + Default> Tags<T> {
    pub fn new(sets: usize, ways: usize, replacement: Replacement) -> Self {
        let words = ways.div_ceil(RANKS_PER_WORD);
        let in_order = |word| std::array::from_fn(|rank| (word * RANKS_PER_WORD + rank) as u8);
        let empty: Vec<_> = (0..words)
            .map(|word| [0, u64::from_le_bytes(in_order(word))])
            .collect();
        Self {
            sets,
            ways,
            words,
            ranks: empty.repeat(sets),
            entries: vec![Entry::default(); sets * ways],
            replacement,
            draws: 0,
        }
    }

    /// What is kept with a line. A new line finds there what the one before it left.
    #[inline(always)]
    pub fn state(&mut self, place: usize) -> &mut T {
        &mut self.entries[place].state
    }

    /// The hash and the way of the line of a rank; 0 is the newest.
    #[inline(always)]
    fn ranked(&self, set: usize, rank: usize) -> [u8; 2] {
        let word = self.ranks[set * self.words + rank / RANKS_PER_WORD];
        word.map(|bytes| (bytes >> (rank % RANKS_PER_WORD * 8)) as u8)
    }

    /// One way of neighbouring sets lies together, because a stream of lines fills them alike.
    #[inline(always)]
    pub fn place(&self, set: usize, rank: usize) -> usize {
        usize::from(self.ranked(set, rank)[1]) * self.sets + set
    }

    /// Finds a line, or else puts it in the place of another.
    #[inline(always)]
    pub fn touch(&mut self, set: usize, line: u64) -> Lookup {
        let found = self.find(set, line);
        let rank = found.unwrap_or_else(|| self.victim(set));
        let (place, hit) = (self.place(set, rank), found.is_some());
        if !hit || self.replacement == Replacement::Lru {
            self.entries[place].line = line;
            self.promote(set, rank, hash(line));
        }
        Lookup { place, hit, rank }
    }

    /// The same, but the line gets no newer than its place is.
    #[inline(always)]
    pub fn touch_in_place(&mut self, set: usize, line: u64) -> Lookup {
        let found = self.find(set, line);
        let rank = found.unwrap_or_else(|| self.victim(set));
        let (place, hit) = (self.place(set, rank), found.is_some());
        self.entries[place].line = line;
        let hashes = &mut self.ranks[set * self.words + rank / RANKS_PER_WORD][0];
        let shift = rank % RANKS_PER_WORD * 8;
        *hashes = *hashes & !(0xff << shift) | u64::from(hash(line)) << shift;
        Lookup { place, hit, rank }
    }

    #[inline(always)]
    pub fn has_room(&self, set: usize) -> bool {
        self.ranked(set, self.ways - 1)[0] == 0
    }

    /// Adds a line as older than all others in its set, if it is new and there is room.
    pub fn preload(&mut self, set: usize, line: u64) -> Option<&mut T> {
        if !self.has_room(set) || self.find(set, line).is_some() {
            return None;
        }
        let rank = (0..self.ways).find(|&rank| self.ranked(set, rank)[0] == 0)?;
        self.ranks[set * self.words + rank / RANKS_PER_WORD][0] |=
            u64::from(hash(line)) << (rank % RANKS_PER_WORD * 8);
        let place = self.place(set, rank);
        self.entries[place].line = line;
        Some(self.state(place))
    }

    #[inline(always)]
    fn find(&self, set: usize, line: u64) -> Option<usize> {
        let wanted = u64::from(hash(line)) * LOW_BITS;
        let words = &self.ranks[set * self.words..][..self.words];
        for (word, [hashes, _]) in words.iter().enumerate() {
            // The top bit of each byte that is equal, and of no other.
            let unequal = hashes ^ wanted;
            let low = 0x7f * LOW_BITS;
            let mut equal = !(((unequal & low) + low) | unequal | low);
            while equal != 0 {
                let rank = word * RANKS_PER_WORD + equal.trailing_zeros() as usize / 8;
                if self.entries[self.place(set, rank)].line == line {
                    return Some(rank);
                }
                equal &= equal - 1;
            }
        }
        None
    }

    #[inline(always)]
    fn victim(&mut self, set: usize) -> usize {
        let last = self.ways - 1;
        if self.replacement != Replacement::Random || self.has_room(set) {
            return last;
        }
        self.draws += 1;
        draw(self.draws, self.ways as u64) as usize
    }

    /// Makes the line of a rank the newest, and moves those that were newer back by one.
    #[inline(always)]
    fn promote(&mut self, set: usize, rank: usize, hash: u8) {
        let mut carried = [hash, self.ranked(set, rank)[1]].map(u64::from);
        let words = &mut self.ranks[set * self.words..][..=rank / RANKS_PER_WORD];
        let Some((last, before)) = words.split_last_mut() else {
            return;
        };
        for word in before {
            let shifted = [word[0] << 8 | carried[0], word[1] << 8 | carried[1]];
            carried = [word[0] >> 56, word[1] >> 56];
            *word = shifted;
        }
        let staying = !0xff << (rank % RANKS_PER_WORD * 8);
        for (bytes, carried) in last.iter_mut().zip(carried) {
            *bytes = *bytes & staying | (*bytes << 8 | carried) & !staying;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_agrees_with_a_plain_list() {
        for replacement in [Replacement::Lru, Replacement::Fifo] {
            for ways in [1, 2, 7, 16, 64] {
                let (mut tags, mut list) = (Tags::<()>::new(3, ways, replacement), Vec::new());
                for line in (0..5000).map(|step| draw(step, 2 * ways as u64)) {
                    let known = list.iter().position(|&other| other == line);
                    assert_eq!(tags.touch(1, line).hit, known.is_some());
                    match known {
                        Some(_) if replacement == Replacement::Fifo => continue,
                        Some(place) => drop(list.remove(place)),
                        None if list.len() == ways => drop(list.remove(0)),
                        None => {}
                    }
                    list.push(line);
                }
            }
        }
    }

    #[test]
    fn the_line_preloaded_last_leaves_first() {
        let mut tags = Tags::<()>::new(1, 2, Replacement::Lru);
        let kept = [10, 10, 20, 30].map(|line| tags.preload(0, line).is_some());
        assert_eq!(kept, [true, false, true, false]);
        let hits = [30, 10, 20].map(|line| tags.touch(0, line).hit);
        assert_eq!(hits, [false, true, false]);
    }
}
