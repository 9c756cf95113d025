//! How dirty lines leave the L2.
//!
//! Only the newest `l2.dirty_share` of a set stays dirty: a line is written back as it ages out of
//! that part. It goes sooner if nothing has overwritten it for `sim.clean_after_ns` and its memory
//! channel is idle. The end of a launch writes back the rest.

use super::costs::SECTOR_BYTES;
use super::{Dirtied, L2};
use crate::sim::tally::Tally;
use crate::units::{Bytes, Cycles};

impl L2<'_> {
    #[inline]
    pub(super) fn mark_dirty(&mut self, channel: usize, place: usize, sectors: u16, turn: Cycles) {
        let line = self.tags.state(place);
        if line.dirty == 0 || line.dirty & sectors != 0 {
            line.generation = line.generation.wrapping_add(1);
            self.channels[channel].dirtied.push_back(Dirtied {
                due: turn + self.clean_after,
                place: place as u32,
                generation: line.generation,
            });
        }
        line.dirty |= sectors;
        line.valid |= sectors;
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
        let sectors = std::mem::take(&mut self.tags.state(place).dirty).count_ones();
        if sectors == 0 {
            return at;
        }
        let bytes = Bytes(f64::from(sectors * SECTOR_BYTES as u32));
        tally.dram.written += bytes;
        tally.dram_busy += self.dram.per_byte * bytes.0;
        self.dram
            .write(self.dram.queue_of(channel, place), bytes, at)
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
                let queue = self.dram.queue_of(channel, place as usize);
                let idle = due.max(self.dram.channels[queue].free_at) < now;
                if !idle && self.channels[channel].dirtied.len() <= longest {
                    return;
                }
                self.write_back(channel, place as usize, due.min(now), tally);
            }
            self.channels[channel].dirtied.pop_front();
        }
    }

    /// Writes back everything once the last wave has ended, and says when memory is idle.
    pub fn flush(&mut self, end: Cycles, tally: &mut Tally) -> Cycles {
        (0..self.channels.len()).for_each(|channel| self.clean(channel, end, tally));
        self.dram.drain();
        let written = tally.dram.written;
        for channel in 0..self.channels.len() {
            for Dirtied { place, .. } in std::mem::take(&mut self.channels[channel].dirtied) {
                self.write_back(channel, place as usize, end, tally);
            }
        }
        tally.flushed += tally.dram.written - written;
        let idle = self.dram.channels.iter().map(|channel| channel.free_at);
        idle.fold(end, Cycles::max)
    }
}
