//! The L2's set-associative array of tags.
//!
//! A set keeps a byte of each tag in the order of age, so that one instruction compares 16 ways and
//! finding a victim takes no search.

use crate::device::Replacement;
use crate::hash::{draw, spread};

const RANKS_PER_WORD: usize = 16;

/// The byte that stands for a tag. An empty way has 0.
#[inline(always)]
fn hash(line: u64) -> u8 {
    ((spread(line) >> 56) as u8).max(1)
}

/// Some ranks of a set, the newest first.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Ranks {
    hashes: [u8; RANKS_PER_WORD],
    ways: [u8; RANKS_PER_WORD],
}

impl Ranks {
    #[inline(always)]
    fn holds(&self, hash: u8) -> bool {
        (self.hashes.iter()).fold(false, |any, &own| any | (own == hash))
    }

    /// The top bit of each byte that is this hash.
    #[inline(always)]
    fn like(&self, hash: u8) -> u128 {
        u128::from_le_bytes(self.hashes.map(|own| if own == hash { 0x80 } else { 0 }))
    }

    /// Puts a hash and its way first, in place of those at `rank`, and returns those.
    #[inline(always)]
    fn shift_in(&mut self, first: [u8; 2], rank: usize) -> [u8; 2] {
        let (out, staying) = ([self.hashes[rank], self.ways[rank]], !0xff << (8 * rank));
        for (bytes, first) in [&mut self.hashes, &mut self.ways].into_iter().zip(first) {
            let old = u128::from_le_bytes(*bytes);
            *bytes = ((old & staying) | ((old << 8 | u128::from(first)) & !staying)).to_le_bytes();
        }
        out
    }
}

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
    /// For a miss, the line that made way.
    pub evicted: u64,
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
    /// Whether a set is one word whose last rank makes way, as in every Instinct L2. A miss then takes a shift.
    is_usual: bool,
}

impl<T: Copy + Default> Tags<T> {
    pub fn new(sets: usize, ways: usize, replacement: Replacement) -> Self {
        let words = ways.div_ceil(RANKS_PER_WORD);
        let in_order = |word| std::array::from_fn(|rank| (word * RANKS_PER_WORD + rank) as u8);
        let empty: Vec<_> = (0..words)
            .map(|word| Ranks {
                hashes: [0; RANKS_PER_WORD],
                ways: in_order(word),
            })
            .collect();
        Self {
            sets,
            ways,
            words,
            ranks: empty.repeat(sets),
            entries: vec![Entry::default(); sets * ways],
            replacement,
            draws: 0,
            is_usual: ways == RANKS_PER_WORD && replacement != Replacement::Random,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.sets, self.ways, self.replacement);
    }

    /// What is kept with a line. A new line finds there what the one before it left.
    #[inline(always)]
    pub fn state(&mut self, place: usize) -> &mut T {
        &mut self.entries[place].state
    }

    /// The line at a place.
    #[inline(always)]
    pub fn line(&self, place: usize) -> u64 {
        self.entries[place].line
    }

    /// The word that holds a rank of a set; rank 0 is the newest.
    #[inline(always)]
    fn word(&self, set: usize, rank: usize) -> usize {
        set * self.words + rank / RANKS_PER_WORD
    }

    /// One way of neighbouring sets lies together, because a stream of lines fills them alike.
    #[inline(always)]
    pub fn place(&self, set: usize, rank: usize) -> usize {
        usize::from(self.ranks[self.word(set, rank)].ways[rank % RANKS_PER_WORD]) * self.sets + set
    }

    #[inline(always)]
    fn is_empty(&self, set: usize, rank: usize) -> bool {
        self.ranks[self.word(set, rank)].hashes[rank % RANKS_PER_WORD] == 0
    }

    #[inline(always)]
    fn has_room(&self, set: usize) -> bool {
        self.is_empty(set, self.ways - 1)
    }

    /// Finds a line, or else puts it in the place of another. Unless it `is_promoted`, it gets no
    /// newer than that place is.
    #[inline(always)]
    pub fn touch(&mut self, set: usize, line: u64, is_promoted: bool) -> Lookup {
        if self.is_usual && is_promoted {
            let (ranks, rank) = (&mut self.ranks[set], RANKS_PER_WORD - 1);
            if !ranks.holds(hash(line)) {
                let way = ranks.ways[rank];
                ranks.shift_in([hash(line), way], rank);
                let place = usize::from(way) * self.sets + set;
                return Lookup {
                    evicted: std::mem::replace(&mut self.entries[place].line, line),
                    place,
                    hit: false,
                    rank,
                };
            }
        }
        self.search(set, line, is_promoted)
    }

    #[inline(never)]
    fn search(&mut self, set: usize, line: u64, is_promoted: bool) -> Lookup {
        let found = self.find(set, line);
        let (hit, rank) = (found.is_some(), found.unwrap_or_else(|| self.victim(set)));
        let place = self.place(set, rank);
        let evicted = std::mem::replace(&mut self.entries[place].line, line);
        if is_promoted && (!hit || self.replacement == Replacement::Lru) {
            self.promote(set, rank, hash(line));
        } else {
            self.label(set, rank, line);
        }
        Lookup {
            place,
            hit,
            rank,
            evicted,
        }
    }

    fn label(&mut self, set: usize, rank: usize, line: u64) {
        let word = self.word(set, rank);
        self.ranks[word].hashes[rank % RANKS_PER_WORD] = hash(line);
    }

    #[inline(always)]
    fn find(&self, set: usize, line: u64) -> Option<usize> {
        let (wanted, mut first) = (hash(line), 0);
        loop {
            let ranks = &self.ranks[self.word(set, first)];
            if ranks.holds(wanted) {
                let mut like = ranks.like(wanted);
                while like != 0 {
                    let rank = like.trailing_zeros() as usize / 8;
                    let place = usize::from(ranks.ways[rank]) * self.sets + set;
                    if self.entries[place].line == line {
                        return Some(first + rank);
                    }
                    like &= like - 1;
                }
            }
            first += RANKS_PER_WORD;
            if first >= self.ways {
                return None;
            }
        }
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
        let (first, last) = (self.word(set, 0), self.word(set, rank));
        let mut carried = [hash, self.ranks[last].ways[rank % RANKS_PER_WORD]];
        for word in first..last {
            carried = self.ranks[word].shift_in(carried, RANKS_PER_WORD - 1);
        }
        self.ranks[last].shift_in(carried, rank % RANKS_PER_WORD);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_agrees_with_a_plain_list() {
        for replacement in [Replacement::Lru, Replacement::Fifo] {
            for ways in [1, 2, 7, 16, 24, 64] {
                let (mut tags, mut list) = (Tags::<()>::new(3, ways, replacement), Vec::new());
                for line in (0..5000).map(|step| draw(step, 2 * ways as u64)) {
                    let known = list.iter().position(|&other| other == line);
                    assert_eq!(tags.touch(1, line, true).hit, known.is_some());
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
}
