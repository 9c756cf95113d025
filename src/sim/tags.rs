//! A set-associative array of tags, which the L1, the L2 and the translation cache all use.
//!
//! A byte of each tag is kept apart, so that one word compares eight ways. The ways of a set form
//! a ring from the oldest to the newest, so that finding a victim takes no search.

use crate::device::Replacement;

const LOW_BITS: u64 = 0x0101_0101_0101_0101;
const WAYS_PER_WORD: usize = 8;

/// Mixes the bits of a number; the high bits of the result are the best.
#[inline]
pub(super) fn scramble(number: u64) -> u64 {
    let once = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (once ^ once >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// A number below `count` that looks random, and depends only on `seed`.
#[inline]
pub(super) fn draw(seed: u64, count: u64) -> u64 {
    ((u128::from(scramble(seed)) * u128::from(count)) >> u64::BITS) as u64
}

/// The byte that stands for a tag. An empty way has 0.
#[inline]
fn print(line: u64) -> u64 {
    (line.wrapping_mul(0x94d0_49bb_1331_11eb) >> 56).max(1)
}

#[derive(Clone, Copy)]
struct Link {
    older: u8,
    newer: u8,
}

/// Where a line is now.
pub(super) struct Lookup {
    /// Its place among all the lines of the array.
    pub place: usize,
    pub hit: bool,
}

pub(super) struct Tags {
    ways: usize,
    /// Words of `prints` per set.
    words: usize,
    prints: Vec<u64>,
    lines: Vec<u64>,
    links: Vec<Link>,
    oldest: Vec<u8>,
    replacement: Replacement,
    draws: u64,
}

impl Tags {
    pub fn new(sets: usize, ways: usize, replacement: Replacement) -> Self {
        let words = ways.div_ceil(WAYS_PER_WORD);
        let ring = (0..ways).map(|way| Link {
            older: ((way + ways - 1) % ways) as u8,
            newer: ((way + 1) % ways) as u8,
        });
        Self {
            ways,
            words,
            prints: vec![0; sets * words],
            lines: vec![0; sets * ways],
            links: ring
                .flat_map(|link| std::iter::repeat_n(link, sets))
                .collect(),
            oldest: vec![0; sets],
            replacement,
            draws: 0,
        }
    }

    pub fn sets(&self) -> usize {
        self.oldest.len()
    }

    pub fn capacity(&self) -> usize {
        self.lines.len()
    }

    /// One way of neighbouring sets lies together, because a stream of lines fills them alike.
    #[inline]
    fn place(&self, set: usize, way: usize) -> usize {
        way * self.sets() + set
    }

    /// Finds a line, or else puts it in the place of another.
    #[inline]
    pub fn touch(&mut self, set: usize, line: u64) -> Lookup {
        let found = self.find(set, line);
        let way = match found {
            Some(way) if self.replacement == Replacement::Lru => self.renew(set, way),
            Some(way) => way,
            None => self.replace(set, line),
        };
        Lookup {
            place: self.place(set, way),
            hit: found.is_some(),
        }
    }

    /// Adds a line as older than all others in its set, if it is new and there is room. Only for an
    /// array that nothing has touched yet.
    pub fn preload(&mut self, set: usize, line: u64) -> Option<usize> {
        if !self.is_empty(set, 0) || self.find(set, line).is_some() {
            return None;
        }
        let way = (0..self.ways).rfind(|&way| self.is_empty(set, way))?;
        self.store(set, way, line);
        Some(self.place(set, way))
    }

    #[inline]
    fn find(&self, set: usize, line: u64) -> Option<usize> {
        let wanted = print(line) * LOW_BITS;
        let prints = &self.prints[set * self.words..][..self.words];
        for (word, prints) in prints.iter().enumerate() {
            // The top bit of each byte that is equal, and of no other.
            let unequal = prints ^ wanted;
            let low = 0x7f * LOW_BITS;
            let mut equal = !(((unequal & low) + low) | unequal | low);
            while equal != 0 {
                let way = word * WAYS_PER_WORD + equal.trailing_zeros() as usize / 8;
                if self.lines[self.place(set, way)] == line {
                    return Some(way);
                }
                equal &= equal - 1;
            }
        }
        None
    }

    fn is_empty(&self, set: usize, way: usize) -> bool {
        self.prints[set * self.words + way / WAYS_PER_WORD].to_le_bytes()[way % WAYS_PER_WORD] == 0
    }

    #[inline]
    fn store(&mut self, set: usize, way: usize, line: u64) {
        let shift = way % WAYS_PER_WORD * 8;
        let prints = &mut self.prints[set * self.words + way / WAYS_PER_WORD];
        *prints = *prints & !(0xff << shift) | print(line) << shift;
        let place = self.place(set, way);
        self.lines[place] = line;
    }

    #[inline]
    fn replace(&mut self, set: usize, line: u64) -> usize {
        let mut way = usize::from(self.oldest[set]);
        if self.replacement == Replacement::Random && !self.is_empty(set, way) {
            self.draws += 1;
            way = draw(self.draws, self.ways as u64) as usize;
        }
        self.store(set, way, line);
        self.renew(set, way)
    }

    /// Makes a way the newest of its set.
    #[inline]
    fn renew(&mut self, set: usize, way: usize) -> usize {
        let (sets, links) = (self.oldest.len(), &mut self.links);
        let at = |way: u8| usize::from(way) * sets + set;
        let (Link { older, newer }, oldest) = (links[at(way as u8)], self.oldest[set]);
        if way == usize::from(oldest) {
            self.oldest[set] = newer;
        } else if newer != oldest {
            links[at(older)].newer = newer;
            links[at(newer)].older = older;
            let newest = std::mem::replace(&mut links[at(oldest)].older, way as u8);
            links[at(newest)].newer = way as u8;
            links[at(way as u8)] = Link {
                older: newest,
                newer: oldest,
            };
        }
        way
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_agrees_with_a_plain_list() {
        for replacement in [Replacement::Lru, Replacement::Fifo] {
            for ways in [1, 2, 7, 16, 64] {
                let (mut tags, mut list) = (Tags::new(3, ways, replacement), Vec::new());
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
        let mut tags = Tags::new(1, 2, Replacement::Lru);
        let kept = [10, 10, 20, 30].map(|line| tags.preload(0, line).is_some());
        assert_eq!(kept, [true, false, true, false]);
        let hits = [30, 10, 20].map(|line| tags.touch(0, line).hit);
        assert_eq!(hits, [false, true, false]);
    }
}
