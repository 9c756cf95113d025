//! How many visits to memory's rows a buffer's traffic takes.
//!
//! The reads that a workgroup has in flight together make one visit to each piece that they touch.
//! Lines leave the L2 together if one instruction wrote them last. A piece that lies between others
//! of the same workgroup, or of those dispatched next to it, is part of a stream: it is visited once,
//! however many instructions and workgroups share it.

use super::line::LineShape;
use super::replay::Replay;
use super::walk::Log;
use crate::device::Device;
use crate::units::Bytes;
use crate::work::{AccessKind, BUFFER_BITS, Lines, Visits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The driver maps device memory in pages of 2 MiB.
pub(super) const PAGE_BITS: u32 = 21;

/// The reads or the writes of a sample.
#[derive(Debug, Clone, Copy, Default)]
struct Count {
    bytes: Bytes,
    visits: f64,
    adjoining: f64,
}

/// What one workgroup reads or writes of a piece.
#[derive(Default)]
struct Piece {
    bytes: Bytes,
    weight: f64,
    visits: f64,
    /// The batch or instruction of its latest visit.
    occasion: Option<u32>,
}

/// For each buffer, the visits that a byte of its reads and of its writes takes.
pub(super) struct VisitRates {
    piece_bits: u32,
    buffers: BTreeMap<u64, [Count; 2]>,
    /// The pages that one wave reaches, each of which may be a stream.
    pub streams: f64,
}

impl VisitRates {
    pub fn new(device: &Device) -> Self {
        Self {
            piece_bits: device.l2.interleave.ilog2().max(LineShape::of(device).bits),
            buffers: BTreeMap::new(),
            streams: 0.0,
        }
    }

    /// Whether a workgroup has a buffer that none has been counted for.
    pub fn lacks(&self, replay: &Replay, shape: LineShape) -> bool {
        let buffer = |line: &u64| line >> (BUFFER_BITS - shape.bits);
        (replay.lines.keys()).any(|line| !self.buffers.contains_key(&buffer(line)))
    }

    /// Counts a workgroup's visits, beside the logs of those that are dispatched next to it.
    pub fn learn(&mut self, (log, replay): (&Log, &Replay), beside: &[Log], shape: LineShape) {
        self.streams = self.streams.max(pages_per_wave(log));
        for is_write in [false, true] {
            let own = self.pieces(replay, is_write, shape);
            let others: Vec<_> = (beside.iter().map(|log| self.touched(log, is_write))).collect();
            let sharers = |piece: u64| others.iter().filter(|set| set.contains(&piece)).count();
            for (&number, piece) in &own {
                let comes_along = |next: &u64| {
                    let is_with = |other: &Piece| is_write || other.occasion == piece.occasion;
                    own.get(next).is_some_and(is_with) || sharers(*next) > 0
                };
                let sides = [number.wrapping_sub(1), number + 1].into_iter();
                let within = sides.filter(comes_along).count() as f64 / 2.0;
                let adjoining = within / (1 + sharers(number)) as f64;
                let lone = (1.0 - within) * piece.visits;
                let buffer = self.buffers.entry(number >> (BUFFER_BITS - self.piece_bits));
                let count = &mut buffer.or_default()[usize::from(is_write)];
                count.bytes += piece.bytes * piece.weight;
                count.visits += (adjoining + lone) * piece.weight;
                count.adjoining += adjoining * piece.weight;
            }
        }
    }

    fn pieces(&self, replay: &Replay, is_write: bool, shape: LineShape) -> BTreeMap<u64, Piece> {
        let mut pieces = BTreeMap::<u64, Piece>::new();
        for (address, line) in &replay.lines {
            let parts = shape.parts(line.read).map(u8::from).into_iter().sum::<u8>();
            let (bytes, visits, occasion) = match is_write {
                true => (shape.sector_bytes(line.written), 1, Some(line.written_by)),
                false => (shape.fetch(parts.into()).fetched, line.openings, line.opened_in),
            };
            if bytes.0 > 0.0 {
                let piece = pieces.entry(address >> (self.piece_bits - shape.bits));
                let piece = piece.or_default();
                let is_joint = piece.visits > 0.0 && piece.occasion == occasion;
                piece.visits += f64::from(visits.max(1) - u8::from(is_joint));
                piece.bytes += bytes;
                (piece.weight, piece.occasion) = (line.weight, occasion);
            }
        }
        pieces
    }

    fn touched(&self, log: &Log, is_write: bool) -> FxHashSet<u64> {
        let other = if is_write { AccessKind::Load } else { AccessKind::Store };
        let requests = log.requests().filter(|(request, _)| request.kind != other);
        let blocks = requests.flat_map(|(_, blocks)| blocks);
        blocks.map(|block| block.address >> self.piece_bits).collect()
    }

    /// The visits for some lines of one buffer, or of any.
    pub fn of(&self, lines: Lines, buffer: Option<u64>) -> Visits {
        let rates = |kind: usize| {
            let mut total = Count::default();
            let buffers = self.buffers.iter();
            for (_, counts) in buffers.filter(|known| buffer.is_none_or(|one| one == *known.0)) {
                total.bytes += counts[kind].bytes;
                total.visits += counts[kind].visits;
                total.adjoining += counts[kind].adjoining;
            }
            match total.bytes.0 {
                0.0 => [f64::from(1u32 << self.piece_bits).recip(); 2],
                bytes => [total.visits / bytes, total.adjoining / bytes],
            }
        };
        let [read, written] = [(0, lines.fetched), (1, lines.dirtied)]
            .map(|(kind, bytes)| rates(kind).map(|rate| rate * bytes.0));
        Visits {
            reading: read[0],
            writing: written[0],
            adjoining: read[1] + written[1],
            ..lines.visits
        }
    }

    /// The other lines that lie in one piece with a line, and before it.
    pub fn lines_before(&self, line: u64, shape: LineShape) -> std::ops::Range<u64> {
        let bits = self.piece_bits - shape.bits;
        (line >> bits << bits).max(line.saturating_sub(8))..line
    }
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
