//! One set of many ways, as the L1 and the translation cache have.
//!
//! The ways form a ring in the order of age, so a miss moves nothing. Two bytes of each tag are
//! kept apart, which lets the compiler compare them all in a few vector instructions.

use crate::device::Replacement;
use crate::hash::{draw, spread};

pub(super) const MOST: usize = 64;

/// What stands for a tag. An empty way has 0.
#[inline(always)]
fn hash(line: u64) -> i16 {
    (spread(line) >> 48) as i16 | 1
}

#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Ways {
    hashes: [i16; MOST],
    lines: [u64; MOST],
    /// Each way's neighbours in the ring. The oldest is newer than the newest.
    newer: [u8; MOST],
    older: [u8; MOST],
    newest: u8,
    count: u8,
    replacement: Replacement,
    draws: u64,
}

impl Ways {
    pub fn new(count: usize, replacement: Replacement) -> Self {
        Self {
            hashes: [0; MOST],
            lines: [u64::MAX; MOST],
            newer: std::array::from_fn(|way| ((way + 1) % count) as u8),
            older: std::array::from_fn(|way| ((way + count - 1) % count) as u8),
            newest: 0,
            count: count as u8,
            replacement,
            draws: 0,
        }
    }

    /// The same with each line so much further on.
    pub fn shifted(&self, lines: u64) -> Self {
        let mut shifted = self.clone();
        for way in (0..MOST).filter(|&way| self.hashes[way] != 0) {
            let line = self.lines[way] + lines;
            (shifted.hashes[way], shifted.lines[way]) = (hash(line), line);
        }
        shifted
    }

    /// Says whether a line is there, and otherwise puts it in the place of another.
    #[inline(always)]
    pub fn touch(&mut self, line: u64) -> bool {
        let wanted = hash(line);
        let is_likely = (self.hashes.iter()).fold(false, |any, &own| any | (own == wanted));
        if is_likely && let Some(way) = self.find(line, wanted) {
            if self.replacement == Replacement::Lru {
                self.promote(way as u8);
            }
            return true;
        }
        let oldest = self.newer[usize::from(self.newest) % MOST];
        if self.replacement == Replacement::Random && self.hashes[usize::from(oldest)] != 0 {
            self.draws += 1;
            self.promote(draw(self.draws, self.count.into()) as u8);
        } else {
            self.newest = oldest;
        }
        let way = usize::from(self.newest) % MOST;
        (self.hashes[way], self.lines[way]) = (wanted, line);
        false
    }

    #[inline(always)]
    fn find(&self, line: u64, wanted: i16) -> Option<usize> {
        let alike = (0..MOST).map(|way| i16::from(self.hashes[way] == wanted) * way as i16);
        match alike.fold(0, i16::max) as usize {
            way if self.lines[way] == line => Some(way),
            _ => self.lines.iter().position(|&own| own == line),
        }
    }

    #[inline(always)]
    fn promote(&mut self, way: u8) {
        let at = |way: u8| usize::from(way) % MOST;
        if way != self.newest {
            let (newer, older) = (self.newer[at(way)], self.older[at(way)]);
            (self.older[at(newer)], self.newer[at(older)]) = (older, newer);
            let oldest = self.newer[at(self.newest)];
            (self.older[at(way)], self.newer[at(way)]) = (self.newest, oldest);
            (self.newer[at(self.newest)], self.older[at(oldest)]) = (way, way);
            self.newest = way;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::tags::Tags;

    #[test]
    fn it_agrees_with_a_set_of_the_l2_even_where_hashes_collide() {
        let twins = (1..).filter(|&line| hash(line) == hash(0)).take(3);
        let lines = Vec::from_iter(twins.chain(0..125));
        for replacement in [Replacement::Lru, Replacement::Fifo] {
            for count in [1, 2, 7, 32, MOST] {
                let mut ways = Ways::new(count, replacement);
                let mut tags = Tags::<()>::new(1, count, replacement);
                for step in 0..5000 {
                    let line = lines[draw(step, 2 * count as u64) as usize];
                    assert_eq!(ways.touch(line), tags.touch(0, line, true).hit);
                }
            }
        }
    }

    #[test]
    fn random_replacement_keeps_a_part_of_a_cycle_that_is_too_long() {
        let hits = |replacement| {
            let mut ways = Ways::new(16, replacement);
            (0..2000).filter(|step| ways.touch(step % 20)).count()
        };
        assert_eq!(hits(Replacement::Lru), 0);
        assert!((1000..1600).contains(&hits(Replacement::Random)));
    }
}
