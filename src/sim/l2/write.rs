//! How the L2 serves a store or an atomic. A store fetches nothing.

use super::L2;
use super::costs::SECTOR_BYTES;
use super::read::Fetch;
use crate::hardware::coalesce::Block;
use crate::hardware::llc;
use crate::hardware::shape::Shape;
use crate::sim::tally::{STORES, Tally};
use crate::units::{Bytes, Cycles};
use crate::work::AccessKind;

/// The groups of blocks whose addresses, counted from `origin`, differ only in so many low bits.
#[inline(always)]
pub(super) fn groups(blocks: &[Block], origin: u64, bits: u32) -> impl Iterator<Item = &[Block]> {
    let group = move |block: &Block| block.address.wrapping_add(origin) >> bits;
    blocks.chunk_by(move |a, b| group(a) == group(b))
}

impl L2<'_> {
    /// When all of an access is acknowledged.
    pub fn write(
        &mut self,
        xcd: usize,
        (shape, origin): (&Shape, u64),
        now: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        let segments = groups(&shape.blocks, origin, self.line_bits + self.segment_bits);
        let written = segments.fold(now, |latest, blocks| {
            latest.later(self.write_segment(xcd, (shape, origin), blocks, now, tally))
        });
        match shape.kind {
            AccessKind::Atomic => self.update(shape, origin, now, written),
            _ => written,
        }
    }

    /// When an atomic is acknowledged, if a store in its place would be at `written`.
    fn update(&mut self, shape: &Shape, origin: u64, now: Cycles, written: Cycles) -> Cycles {
        let (device, clock) = (self.device, self.device.chip.clock);
        let each = device.l2.atomic_line.at(clock);
        let blocks = shape.blocks_at(origin).zip(&shape.line_turns);
        let updated = blocks.fold(now, |latest, (block, &turns)| {
            latest.later(
                self.atomic_lines
                    .hold(block.address >> self.line_bits, now, turns, each),
            )
        });
        let passed_on =
            llc::latency(0.0, device).at(clock) * f64::from(device.arch().traits().atomics_pass_l2);
        written.later(updated + device.l2.write_latency + passed_on)
    }

    /// Holds up all channels of an XCD for a fence, and says when that is over.
    pub fn release(&mut self, xcd: usize, now: Cycles, tally: &mut Tally) -> Cycles {
        let (device, count) = (
            self.device,
            self.channels.len() / self.device.chip.dies as usize,
        );
        let (own, busy) = (
            &mut self.channels[xcd * count..][..count],
            device.l2.release.at(device.chip.clock),
        );
        let done = own
            .iter()
            .fold(now, |latest, channel| latest.later(channel.free_at))
            + busy;
        for channel in own {
            (channel.free_at, channel.busy) = (done, channel.busy + busy);
        }
        tally.caches[STORES].l2_busy += busy * count as f64;
        done + device.l2.latency
    }

    #[inline(always)]
    fn write_segment(
        &mut self,
        xcd: usize,
        (shape, origin): (&Shape, u64),
        blocks: &[Block],
        now: Cycles,
        tally: &mut Tally,
    ) -> Cycles {
        let (l2, is_atomic) = (&self.device.l2, shape.kind == AccessKind::Atomic);
        let line_bits = self.line_bits;
        let address = |block: &Block| block.address.wrapping_add(origin);
        let run = self
            .placement
            .locate(xcd, address(&blocks[0]) >> self.line_bits);
        let turn = self.turn(run.channel, (STORES, shape.non_temporal), now, tally);
        let (mut busy, mut done, mut fetch, mut last) = (Cycles(0.0), turn.at, Fetch::default(), 0);
        for in_line in groups(blocks, origin, self.line_bits) {
            let (line, mut sectors) = (address(&in_line[0]) >> self.line_bits, 0);
            let sector_of = |block| (address(block) - (line << line_bits)) / SECTOR_BYTES;
            for block in in_line {
                let [low, high] = block.sectors().map(|bytes| u16::from(bytes != 0));
                sectors |= (low | high << 1) << sector_of(block);
                done = done.later(turn.at + busy);
                busy += match is_atomic {
                    true => {
                        l2.atomic_busy
                            * (1.0 + f64::from(shape.l1.atomic_repeats) / shape.blocks.len() as f64)
                    }
                    false => l2.write_busy + l2.merge_busy * f64::from(block.needs_merging()),
                };
            }
            let (place, (valid, arrives), cleared) =
                self.allocate(turn, self.placement.set(run, line), line, tally);
            (done, last) = (done.later(cleared), place);
            if is_atomic {
                self.claim(&mut fetch, (place, line), valid, sectors);
                done = done.later(arrives);
            } else if shape.has_partial_sectors {
                for block in in_line {
                    let [first, bytes] = [sector_of(block), block.bytes];
                    self.write_bytes(place, first as usize, bytes as u32);
                    self.write_bytes(place, first as usize + 1, (bytes >> SECTOR_BYTES) as u32);
                }
            } else {
                self.tags.state(place).partial &= !sectors;
            }
            let dirtied = self.mark_dirty(turn.channel, place, sectors, turn.at);
            tally.caches[STORES].dirtied += Bytes(f64::from(dirtied * SECTOR_BYTES as u32));
        }
        self.hold(turn, (blocks.len() as u32, busy), now, tally);
        done = done.later(self.fetch(&fetch, turn, tally));
        // Without a cache a segment is one line, whose later blocks miss too.
        if !self.caches {
            tally.caches[STORES].l2_misses += (blocks.len() - 1) as f64;
            done = self.write_back(turn.channel, last, done, tally);
        }
        done + l2.write_latency + self.tlb.delay(address(&blocks[0]))
    }

    /// Notes the bytes that are written of a sector, which is partial until all of it is known.
    pub(super) fn write_bytes(&mut self, place: usize, sector: usize, bytes: u32) {
        let (line, bit) = (self.tags.state(place), 1 << sector);
        if bytes == 0 || line.valid & !line.partial & bit != 0 {
            return;
        }
        let written =
            &mut self.written[(place << (self.line_bits - SECTOR_BYTES.ilog2())) + sector];
        *written = bytes | if line.partial & bit != 0 { *written } else { 0 };
        match *written {
            u32::MAX => line.partial &= !bit,
            _ => line.partial |= bit,
        }
    }
}
