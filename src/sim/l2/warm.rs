//! Accesses that change what the L2 and the last-level cache hold, and take no time.

use super::costs::SECTOR_BYTES;
use super::write::groups;
use super::{Dirtied, L2};
use crate::hardware::coalesce::Block;
use crate::hardware::shape::Shape;
use crate::sim::tags::Lookup;
use crate::units::Bytes;
use crate::work::AccessKind;

impl L2<'_> {
    /// Says how many lines of an access the L2 missed, and how many of those no cache held.
    #[inline]
    pub fn warm(&mut self, xcd: usize, shape: &Shape, origin: u64) -> [u64; 2] {
        groups(&shape.blocks, origin, self.line_bits).fold([0; 2], |missed, blocks| {
            let more = self.warm_line(xcd, (shape, origin), blocks);
            [0, 1].map(|level| missed[level] + u64::from(more[level]))
        })
    }

    #[inline(always)]
    fn warm_line(
        &mut self,
        xcd: usize,
        (shape, origin): (&Shape, u64),
        blocks: &[Block],
    ) -> [bool; 2] {
        let line = blocks[0].address.wrapping_add(origin) >> self.line_bits;
        let run = self.placement.locate(xcd, line);
        let set = self.placement.set(run, line);
        let Lookup {
            place,
            hit,
            rank,
            evicted,
        } = self.tags.touch(set, line, !shape.non_temporal);
        let has_dirty_lines = !self.channels[run.channel].dirtied.is_empty();
        if !(hit && self.caches) {
            if has_dirty_lines {
                self.clean_at_once(run.channel, place, evicted);
            }
            self.forget(place);
        }
        if has_dirty_lines && rank >= self.dirty_ranks && !shape.non_temporal {
            let aged = self.tags.place(set, self.dirty_ranks);
            self.clean_at_once(run.channel, aged, self.tags.line(aged));
        }
        let (mut sectors, mut is_caught) = (0, hit);
        for block in blocks {
            let offset = block.address.wrapping_add(origin) - (line << self.line_bits);
            let (first, [low, high]) = ((offset / SECTOR_BYTES) as usize, block.sectors());
            sectors |= (u16::from(low != 0) | u16::from(high != 0) << 1) << first;
            if shape.has_partial_sectors {
                self.write_bytes(place, first, low);
                self.write_bytes(place, first + 1, high);
            }
        }
        let state = self.tags.state(place);
        if shape.kind != AccessKind::Store && sectors & !state.valid != 0 {
            let parts = self.reads.parts.into_iter();
            state.valid |= parts.filter(|part| part & sectors != 0).sum::<u16>();
            is_caught |= self.memory.catches(line, false);
        }
        if shape.kind != AccessKind::Load {
            self.mark_dirty(run.channel, place, sectors, self.memory.now);
            if self.channels[run.channel].dirtied.len() > 2 * self.lines_per_channel {
                self.drop_stale(run.channel);
            }
        }
        [!hit, !is_caught]
    }

    #[inline(always)]
    fn clean_at_once(&mut self, channel: usize, place: usize, line: u64) {
        let state = self.tags.state(place);
        if std::mem::take(&mut state.dirty) != 0 {
            self.memory.write_at_once(channel, line, state.overheads);
        }
    }

    /// Shortens a channel's list of dirty lines to those that still are.
    #[cold]
    fn drop_stale(&mut self, channel: usize) {
        self.channels[channel].dirtied.retain(|listed| {
            let line = self.tags.state(listed.place as usize);
            line.generation == listed.generation && line.dirty != 0
        });
    }

    /// Ends the launch before. Its dirty lines are written back. If it has any, the L2s of several XCDs drop
    /// those, and the others are of use only if each L2 could hold the whole `footprint`.
    pub fn end_launch(&mut self, footprint: Bytes) {
        let xcds = f64::from(self.device.chip.dies);
        let has_stored = self.channels.iter().any(|own| !own.dirtied.is_empty());
        for channel in 0..self.channels.len() {
            for Dirtied { place, .. } in std::mem::take(&mut self.channels[channel].dirtied) {
                self.clean_at_once(channel, place as usize, self.tags.line(place as usize));
                if xcds > 1.0 {
                    self.forget(place as usize);
                }
            }
        }
        if xcds > 1.0 && has_stored && footprint * xcds > self.device.l2.size {
            self.empty();
        }
    }

    pub fn empty(&mut self) {
        self.tags.clear();
    }
}
