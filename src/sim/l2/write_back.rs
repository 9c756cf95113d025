//! How dirty lines leave the L2.
//!
//! Only the newest `l2.dirty_share` of a set stays dirty: a line is written back as it ages out of
//! that part. It goes sooner if nothing has overwritten it for `sim.clean_after_ns` and its memory
//! channel is idle. The end of a launch writes back the rest.

use super::costs::SECTOR_BYTES;
use super::{Dirtied, L2};
use crate::sim::memory::WriteBack;
use crate::sim::tally::Tally;
use crate::units::{Bytes, Cycles};

impl L2<'_> {
    /// Says how many of the sectors were clean.
    #[inline]
    pub(super) fn mark_dirty(
        &mut self,
        channel: usize,
        place: usize,
        sectors: u16,
        turn: Cycles,
    ) -> u32 {
        let (number, line) = (self.tags.line(place), self.tags.state(place));
        if line.dirty == 0 {
            line.overheads = self.memory.note_store(channel, number, line.partial != 0);
        }
        if line.dirty == 0 || line.dirty & sectors != 0 {
            line.generation = line.generation.wrapping_add(1);
            self.channels[channel].dirtied.push_back(Dirtied {
                due: turn + self.clean_after,
                place: place as u32,
                generation: line.generation,
            });
        }
        let were_clean = sectors & !line.dirty;
        line.dirty |= sectors;
        line.valid |= sectors;
        were_clean.count_ones()
    }

    /// Cleans a line, and says when its data has left.
    #[inline]
    pub(super) fn write_back(
        &mut self,
        channel: usize,
        place: usize,
        at: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        self.write_line(channel, place, self.tags.line(place), at, tally)
    }

    /// The same for the line whose state a place still holds.
    #[inline]
    pub(super) fn write_line(
        &mut self,
        channel: usize,
        place: usize,
        line: u64,
        at: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        let state = self.tags.state(place);
        let dirty = std::mem::take(&mut state.dirty);
        if dirty == 0 {
            return at;
        }
        let [bytes, partial] = [dirty, dirty & state.partial]
            .map(|sectors| Bytes(f64::from(sectors.count_ones() * SECTOR_BYTES as u32)));
        let write = WriteBack {
            line,
            bytes,
            partial,
            overheads: state.overheads,
        };
        self.memory.write(channel, write, at, &mut tally.memory)
    }

    /// Writes back the lines that fell due while memory was idle before `now`. So that the list
    /// stays short, a line that has outlasted a whole slice of others goes even if it was not.
    pub(super) fn clean(&mut self, channel: usize, now: Cycles, tally: &mut Tally) {
        let longest = 2 * self.lines_per_channel;
        while let Some(&Dirtied {
            due,
            place,
            generation,
        }) = self.channels[channel].dirtied.front()
        {
            let line = *self.tags.state(place as usize);
            if line.generation == generation && line.dirty != 0 {
                let line = self.tags.line(place as usize);
                let idle = due.max(self.memory.idle_from(channel, line)) < now;
                if !idle && self.channels[channel].dirtied.len() <= longest {
                    return;
                }
                self.write_back(channel, place as usize, due.min(now), tally);
            }
            self.channels[channel].dirtied.pop_front();
        }
    }

    /// Writes back everything once the last wave has ended. Says when memory is idle, and how much
    /// was still dirty.
    pub fn flush(&mut self, end: Cycles, tally: &mut Tally) -> (Cycles, Bytes) {
        self.memory.now = end;
        (0..self.channels.len()).for_each(|channel| self.clean(channel, end, tally));
        self.memory.drain(end);
        let written = tally.memory.fabric.written;
        for channel in 0..self.channels.len() {
            for Dirtied { place, .. } in std::mem::take(&mut self.channels[channel].dirtied) {
                self.write_back(channel, place as usize, end, tally);
            }
        }
        (
            end.max(self.memory.idle()),
            tally.memory.fabric.written - written,
        )
    }
}
