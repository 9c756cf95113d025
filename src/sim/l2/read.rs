//! How the L2 serves a load. The lines of a segment that miss go to memory together.

use super::placement::MOST_LINES;
use super::{L2, Turn};
use crate::sim::memory::Fill;
use crate::sim::tally::{LOADS, Tally};
use crate::units::Cycles;

/// What one load wants of one segment.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Request {
    pub segment: u64,
    /// A bit for each of its L1 lines.
    pub fills: u32,
    pub non_temporal: bool,
}

/// When all that a [`Request`] wants is back at the L1, and how long its L1 lines have waited in sum.
pub(in crate::sim) struct Answer {
    pub latest: Cycles,
    pub waited: Cycles,
}

/// What one request fetches from memory.
#[derive(Default)]
pub(super) struct Fetch {
    places: [usize; MOST_LINES],
    fills: [Fill; MOST_LINES],
    lines: usize,
}

impl L2<'_> {
    /// A segment has 2 to this power L1 lines.
    pub fn fill_bits(&self) -> u32 {
        self.segment_bits + self.reads.fills_per_line.ilog2()
    }

    pub fn read(&mut self, xcd: usize, request: Request, now: Cycles, tally: &mut Tally) -> Answer {
        let mut line = request.segment << self.segment_bits;
        let (address, run) = (line << self.line_bits, self.placement.locate(xcd, line));
        let turn = self.turn(run.channel, (LOADS, request.non_temporal), now, tally);
        let (mut rest, mut fetch) = (request.fills, Fetch::default());
        let (mut lines, mut busy, mut latest) = (0, Cycles(0.0), turn.at);
        // The L1 lines in all and those that are fetched, and the sum of when the others are served.
        let (mut fills, mut fetched_fills, mut served_sum) = (0.0, 0.0, Cycles(0.0));
        while rest != 0 {
            let bits = rest & !(u32::MAX << self.reads.fills_per_line);
            if bits != 0 {
                let wanted = self.reads.wanted[usize::from(bits as u8)];
                let set = self.placement.set(run, line);
                let (place, (valid, arrives), _) = self.allocate(turn, set, line, tally);
                let served = arrives.later(turn.at + busy);
                match self.claim(&mut fetch, (place, line), valid, wanted.sectors) {
                    true => fetched_fills += wanted.fills,
                    false => served_sum += served * wanted.fills,
                }
                latest = latest.later(served);
                lines += 1;
                busy += wanted.busy;
                fills += wanted.fills;
            }
            (rest, line) = (rest >> self.reads.fills_per_line, line + 1);
        }
        self.hold(turn, (lines, busy), now, tally);
        tally.caches[LOADS].l2_reads += f64::from(lines);
        let fetched = self.fetch(&fetch, turn, tally);
        let back = self.reads.latency(address) + self.tlb.delay(address);
        Answer {
            latest: latest.later(fetched) + back,
            waited: served_sum + fetched * fetched_fills + (back - now) * fills,
        }
    }

    /// Adds to a fetch the parts in which a line lacks some sectors, and says whether there are any.
    #[inline(always)]
    pub(super) fn claim(
        &mut self,
        fetch: &mut Fetch,
        (place, line): (usize, u64),
        valid: u16,
        sectors: u16,
    ) -> bool {
        let missing = sectors & !valid;
        if missing != 0 {
            let parts = (self.reads.parts).map(|part| if missing & part != 0 { part } else { 0 });
            let count = u32::from(parts[0] != 0) + u32::from(parts[1] != 0);
            let (next, bytes) = (fetch.lines % MOST_LINES, self.reads.part * f64::from(count));
            (fetch.places[next], fetch.fills[next]) = (place, Fill { line, bytes });
            fetch.lines += 1;
            let state = self.tags.state(place);
            state.valid = valid | parts[0] | parts[1];
            state.partial &= !(parts[0] | parts[1]);
        }
        missing != 0
    }

    /// When the last of it is there.
    #[inline(always)]
    pub(super) fn fetch(&mut self, fetch: &Fetch, turn: Turn, tally: &mut Tally) -> Cycles {
        if fetch.lines == 0 {
            return turn.at;
        }
        let fills = &fetch.fills[..fetch.lines];
        let arrives = (self.memory).read(turn.channel, fills, turn.at, &mut tally.memory);
        for (&place, fill) in fetch.places.iter().zip(fills) {
            let line = self.tags.state(place);
            line.arrives = line.arrives.later(arrives);
            tally.caches[turn.side].fetched += fill.bytes;
            tally.caches[turn.side].fetch_latency += (arrives - turn.at) * fill.bytes.0;
        }
        let channel = &mut self.channels[turn.channel];
        let has_room_at = channel.mshrs.add(fetch.lines as u32, arrives);
        channel.free_at = channel.free_at.later(has_room_at);
        arrives
    }
}
