//! The event queue: a timing wheel with a slot for each clock.
//!
//! A source has at most one event pending, so the lists are threaded through the sources and
//! nothing is allocated. Events of one clock come in the order in which they were scheduled.

use crate::units::Cycles;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Clocks that the wheel spans. Later events wait in a heap.
const SPAN: usize = 4096;
const WORD: usize = u64::BITS as usize;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Pending {
    at: Cycles,
    next: u32,
}

pub(super) struct EventQueue {
    /// The clock whose events are being handed out.
    clock: u64,
    pending: Vec<Pending>,
    /// The first and the last source of each clock, where `occupied` has its bit set.
    lists: Box<[[u32; 2]; SPAN]>,
    occupied: [u64; SPAN / WORD],
    on_wheel: usize,
    later: BinaryHeap<Reverse<(u64, u32)>>,
}

impl EventQueue {
    pub fn new(sources: usize) -> Self {
        let idle = Pending {
            at: Cycles(0.0),
            next: NONE,
        };
        Self {
            clock: 0,
            pending: vec![idle; sources],
            lists: Box::new([[NONE; 2]; SPAN]),
            occupied: [0; SPAN / WORD],
            on_wheel: 0,
            later: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn schedule(&mut self, source: usize, at: Cycles) {
        self.pending[source] = Pending { at, next: NONE };
        let clock = (at.0 as i64 as u64).max(self.clock);
        if clock - self.clock < SPAN as u64 {
            self.append(source as u32, clock);
        } else {
            self.later.push(Reverse((clock, source as u32)));
        }
    }

    #[inline]
    fn append(&mut self, source: u32, clock: u64) {
        let slot = clock as usize % SPAN;
        let (word, bit) = (&mut self.occupied[slot / WORD], 1 << (slot % WORD));
        let [first, last] = &mut self.lists[slot];
        if *word & bit == 0 {
            *word |= bit;
            *first = source;
        } else {
            self.pending[*last as usize].next = source;
        }
        *last = source;
        self.on_wheel += 1;
    }

    /// The next source, and the time that it asked for.
    #[inline]
    pub fn pop(&mut self) -> Option<(usize, Cycles)> {
        if self.ahead() & 1 == 0 {
            self.turn()?;
        }
        let slot = self.clock as usize % SPAN;
        let source = self.lists[slot][0] as usize;
        let Pending { at, next } = self.pending[source];
        self.lists[slot][0] = next;
        self.occupied[slot / WORD] &= !(u64::from(next == NONE) << (slot % WORD));
        self.on_wheel -= 1;
        Some((source, at))
    }

    /// A bit for each clock with events, from the present one to the end of its word.
    fn ahead(&self) -> u64 {
        let slot = self.clock as usize % SPAN;
        self.occupied[slot / WORD] >> (slot % WORD)
    }

    /// Moves on to the next clock that has an event.
    fn turn(&mut self) -> Option<()> {
        if self.on_wheel == 0 {
            self.clock = self.later.peek()?.0.0;
        } else {
            while self.ahead() == 0 {
                self.clock = (self.clock + 1).next_multiple_of(WORD as u64);
            }
            self.clock += u64::from(self.ahead().trailing_zeros());
        }
        while let Some(&Reverse((clock, source))) = self.later.peek()
            && clock - self.clock < SPAN as u64
        {
            self.later.pop();
            self.append(source, clock);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_come_in_order_of_time_however_far_ahead() {
        let times = [5000.0, 3.0, 1e9, 3.5, 4095.0, 64.0, 4099.0, 0.0];
        let mut queue = EventQueue::new(times.len());
        for (source, at) in times.into_iter().enumerate() {
            queue.schedule(source, Cycles(at));
        }
        let order: Vec<_> = std::iter::from_fn(|| Some(queue.pop()?.0)).collect();
        assert_eq!(order, [7, 1, 3, 5, 4, 6, 0, 2]);
    }
}
