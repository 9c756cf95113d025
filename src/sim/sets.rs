//! The sets of an L1.
//!
//! Consecutive lines take the sets in turn, and one line in each makes a row. Aligned, coalesced
//! loads touch whole rows, and for as long as there are no others the first set stands for all.

use super::ways::{self, Ways};
use crate::device::Replacement;
use crate::statistics::modulo;

/// Lines per set: a tag bank of the MI100's and MI200's L1.
const WAYS: usize = ways::MOST;

pub(super) struct Sets {
    /// Only the first while they are alike, and none where there is no cache.
    sets: Vec<Ways>,
    are_alike: bool,
    replacement: Replacement,
    pub count: u64,
    pub ways: usize,
}

impl Sets {
    pub fn new(lines: usize, replacement: Replacement) -> Self {
        let count = lines.div_ceil(WAYS).max(1);
        let ways = lines / count;
        Self {
            sets: Vec::from_iter((ways > 0).then(|| Ways::new(ways, replacement))),
            are_alike: ways > 0,
            replacement,
            count: count as u64,
            ways,
        }
    }

    pub fn empty(&mut self) {
        *self = Self::new(self.count as usize * self.ways, self.replacement);
    }

    #[inline(always)]
    pub fn set_of(&self, line: u64) -> usize {
        modulo(line, self.count) as usize
    }

    /// A row has 2 to this power lines, if [`Self::touch_row`] may be used.
    #[inline(always)]
    pub fn row_bits(&self) -> Option<u32> {
        (self.are_alike && self.count.is_power_of_two()).then(|| self.count.trailing_zeros())
    }

    /// As [`Self::touch`], for all lines of the row that starts with this one.
    #[inline(always)]
    pub fn touch_row(&mut self, line: u64) -> bool {
        self.sets[0].touch(line)
    }

    /// Says whether a line is there, and otherwise takes it in.
    #[inline(always)]
    pub fn touch(&mut self, line: u64) -> bool {
        if self.are_alike {
            self.part();
        }
        let set = self.set_of(line);
        set < self.sets.len() && self.sets[set].touch(line)
    }

    #[cold]
    fn part(&mut self) {
        self.sets = (0..self.count)
            .map(|set| self.sets[0].shifted(set))
            .collect();
        self.are_alike = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::draw;

    #[test]
    fn rows_leave_the_sets_as_their_lines_would_one_by_one() {
        for replacement in [Replacement::Lru, Replacement::Fifo, Replacement::Random] {
            for rows in [10, 1000] {
                let [mut by_rows, mut by_lines] = [(); 2].map(|()| Sets::new(256, replacement));
                for first in (0..rows).map(|step| 4 * draw(step, 100)) {
                    let hits = [0, 1, 2, 3].map(|set| by_lines.touch(first + set));
                    assert_eq!([by_rows.touch_row(first); 4], hits);
                }
                for line in (0..2000).map(|step| draw(step, 400)) {
                    assert_eq!(by_rows.touch(line), by_lines.touch(line));
                }
                assert_eq!(by_rows.row_bits(), None);
            }
        }
    }
}
