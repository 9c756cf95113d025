//! How many visits to memory's rows a buffer's traffic takes.
//!
//! The reads that a workgroup has in flight together make one visit to each piece that they touch.
//! Lines leave the L2 together if one instruction wrote them last. A piece that lies between others
//! of the same workgroup, or of those dispatched next to it, is part of a stream: it is visited once,
//! however many instructions and workgroups share it. A line that workgroups further apart write
//! between them leaves on its own.

use super::history::Histories;
use super::line::LineShape;
use super::replay::Replay;
use super::table::Table;
use super::walk::Log;
use crate::device::Structure;
use crate::units::Bytes;
use crate::work::{AccessKind, BUFFER_BITS, Lines, Visits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::{Add, Range};

/// The driver maps device memory in pages of 2 MiB.
pub(super) const PAGE_BITS: u32 = 21;

/// The reads or the writes of a sample.
#[derive(Debug, Clone, Copy, Default, derive_more::Add)]
struct Count {
    /// The parts that are read or the lines that are written, and their bytes.
    units: f64,
    bytes: Bytes,
    visits: f64,
    adjoining: f64,
}

/// What one workgroup reads or writes of a piece.
#[derive(Default)]
struct Piece {
    /// Its parts or lines that the workgroup touches, and the same with shared ones divided up.
    touched: f64,
    owned: f64,
    weight: f64,
    visits: f64,
    /// The batch or instruction of its latest visit.
    occasion: Option<u32>,
}

/// For each buffer, the visits that its reads and its writes take.
pub(super) struct VisitRates {
    piece_bits: u32,
    buffers: BTreeMap<u64, [Count; 2]>,
    /// The pages that one wave reaches, each of which may be a stream.
    pub streams: f64,
}

impl VisitRates {
    pub fn new(device: &Structure) -> Self {
        Self {
            piece_bits: device.l2.interleave.ilog2().max(LineShape::of(device).bits),
            buffers: BTreeMap::new(),
            streams: 0.0,
        }
    }

    /// Whether a workgroup has a buffer that none has been counted for.
    pub fn lacks(&self, replay: &Replay, shape: LineShape) -> bool {
        let buffer = |line: &u64| line >> (BUFFER_BITS - shape.bits);
        let mut runs = replay.lines.keys().chunk_by(|a, b| buffer(a) == buffer(b));
        runs.any(|run| !self.buffers.contains_key(&buffer(&run[0])))
    }

    /// Counts a workgroup's visits, beside the logs of those that are dispatched next to it.
    pub fn learn(
        &mut self,
        (log, replay): (&Log, &Replay),
        histories: &Histories,
        beside: &[Log],
        shape: LineShape,
    ) {
        self.streams = self.streams.max(pages_per_wave(log));
        for is_write in [false, true] {
            let unit_bits = if is_write {
                shape.bits
            } else {
                shape.part_bits()
            };
            let others: Vec<_> = beside
                .iter()
                .map(|log| touched(log, is_write, unit_bits))
                .collect();
            let per_piece = self.piece_bits - unit_bits;
            let sharers = |units: Range<u64>| {
                let shares = |other: &&Vec<u64>| {
                    if other.first() >= Some(&units.end) || other.last() < Some(&units.start) {
                        return false;
                    }
                    let next = other.get(other.partition_point(|&unit| unit < units.start));
                    next.is_some_and(|unit| units.contains(unit))
                };
                others.iter().filter(shares).count() as f64
            };
            let of_piece =
                |piece: u64| sharers(piece << per_piece..piece.wrapping_add(1) << per_piece);
            let mut own = Table::<Piece>::default();
            for (address, line, history) in histories.of(replay) {
                let (bytes, units, visits, occasion) = match is_write {
                    true => (
                        shape.sector_bytes(line.written),
                        [line.written != 0, false],
                        1,
                        Some(line.written_by),
                    ),
                    false => (
                        shape.fetch(1.0).fetched,
                        shape.parts(line.read),
                        line.openings,
                        line.opened_in,
                    ),
                };
                if units == [false; 2] {
                    continue;
                }
                let number = address >> (self.piece_bits - shape.bits);
                let count = self.count(number, is_write);
                let units = (address << (shape.bits - unit_bits)..).zip(units);
                let (mut touched, mut owned) = (0.0, 0.0);
                for (unit, _) in units.filter(|&(_, is_touched)| is_touched) {
                    touched += 1.0;
                    owned += 1.0 / (1.0 + sharers(unit..unit + 1));
                }
                count.units += owned * line.weight;
                count.bytes += bytes * (owned * line.weight);
                let adds = !history.touched.is_never() && line.written & !history.bytes != 0;
                let is_shared = is_write && line.read == 0 && adds;
                if is_shared && of_piece(number) == 0.0 {
                    count.visits += line.weight;
                    continue;
                }
                let (piece, _) = own.get_or_insert(number, Piece::default);
                let is_joint = piece.visits > 0.0 && piece.occasion == occasion;
                piece.visits += f64::from(visits.max(1) - u8::from(is_joint));
                piece.touched += touched;
                piece.owned += owned;
                (piece.weight, piece.occasion) = (line.weight, occasion);
            }
            for (place, (number, piece)) in own.iter().enumerate() {
                let comes_along = |&(next, guess): &(u64, usize)| {
                    let is_with = |other: &Piece| is_write || other.occasion == piece.occasion;
                    let other = own.place(next, guess).map(|place| &own.values()[place]);
                    other.is_some_and(is_with) || of_piece(next) > 0.0
                };
                let sides = [
                    (number.wrapping_sub(1), place.wrapping_sub(1)),
                    (number + 1, place + 1),
                ]
                .into_iter();
                let within = sides.filter(comes_along).count() as f64 / 2.0;
                let adjoining = match of_piece(number) {
                    0.0 => within,
                    _ => within * piece.owned / f64::from(1 << per_piece),
                };
                let lone = (1.0 - within) * piece.visits * piece.owned / piece.touched;
                let count = self.count(number, is_write);
                count.visits += (adjoining + lone) * piece.weight;
                count.adjoining += adjoining * piece.weight;
            }
        }
    }

    fn count(&mut self, piece: u64, is_write: bool) -> &mut Count {
        let buffer = self.buffers.entry(piece >> (BUFFER_BITS - self.piece_bits));
        &mut buffer.or_default()[usize::from(is_write)]
    }

    /// The visits for some lines of one buffer, or of any.
    pub fn of(&self, lines: Lines, buffer: Option<u64>) -> Visits {
        let [reads, writes] = match buffer {
            Some(buffer) => self.buffers.get(&buffer).copied().unwrap_or_default(),
            None => [0, 1].map(|kind| {
                self.buffers
                    .values()
                    .map(|counts| counts[kind])
                    .fold(Count::default(), Count::add)
            }),
        };
        let by_bytes = |count: Count, bytes: Bytes| match count.units {
            0.0 => [bytes.0 / f64::from(1u32 << self.piece_bits); 2],
            _ => [count.visits, count.adjoining].map(|visits| visits * (bytes / count.bytes)),
        };
        let read = by_bytes(reads, lines.fetched);
        // Where only stores touch lines, each line that is taken in leaves once, whoever fills it.
        let written = match buffer.is_some() && reads.units == 0.0 && writes.units > 0.0 {
            true => [writes.visits, writes.adjoining]
                .map(|visits| visits * lines.touched / writes.units),
            false => by_bytes(writes, lines.dirtied),
        };
        Visits {
            reading: read[0],
            writing: written[0],
            adjoining: read[1] + written[1],
            ..lines.visits
        }
    }

    /// The other lines that lie in one piece with a line, and before it.
    pub fn lines_before(&self, line: u64, shape: LineShape) -> Range<u64> {
        let bits = self.piece_bits - shape.bits;
        (line >> bits << bits).max(line.saturating_sub(8))..line
    }
}

/// The units of `1 << bits` bytes that a workgroup reads or writes, in order.
fn touched(log: &Log, is_write: bool, bits: u32) -> Vec<u64> {
    let other = if is_write {
        AccessKind::Load
    } else {
        AccessKind::Store
    };
    let requests = log.requests().filter(|(request, _)| request.kind != other);
    let blocks = requests.flat_map(|(_, blocks)| blocks);
    let mut units: Vec<u64> = blocks.map(|block| block.address >> bits).collect();
    units.sort_unstable();
    units
}

fn pages_per_wave(log: &Log) -> f64 {
    let mut pages = FxHashMap::<u32, FxHashSet<u64>>::default();
    for (wave, request, blocks) in log.requests_by_wave() {
        let ends = [blocks.first(), blocks.last()].into_iter().flatten();
        let ends = ends.take(if request.scatter.is_some() { 0 } else { 2 });
        (pages.entry(wave).or_default()).extend(ends.map(|block| block.address >> PAGE_BITS));
    }
    pages.values().map(FxHashSet::len).sum::<usize>() as f64 / pages.len().max(1) as f64
}
