//! Plays one workgroup's log through the L1, and notes what it then asks of the L2.
//!
//! Waves take turns, each issuing a whole batch. The other resident workgroups are taken to bring
//! in as much as this one, between its batches: into the same sets if they are in step with it, and
//! otherwise evenly. Stores, atomics and coherent loads go through to the L2 and
//! allocate nothing.

use super::l1::{L1, Lookup};
use super::line::{LineShape, QUARTERS, block_sector_bytes, quarters};
use super::reuse::{Histogram, Touch};
use super::stage::Stage;
use super::table::Table;
use super::walk::{Entry, Event, Log, Request};
use crate::device::Structure;
use crate::hardware::coalesce::{Block, SECTOR_BYTES};
use crate::units::Bytes;
use crate::work::{
    AccessKind, BUFFER_BITS, L1Traffic, L2Traffic, Lines, Scatter, Toucher, Visits, Waits,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// An L2 line that the workgroup touches.
#[derive(Debug, Clone)]
pub(super) struct Line {
    pub site: u32,
    /// How many executions its first touch stands for, and the first read of each part and write of
    /// each quarter. They differ where a sampled stretch of a loop begins or ends within the line.
    pub weight: f64,
    pub read_weights: [f64; 2],
    pub write_weights: [f64; QUARTERS],
    pub non_temporal: bool,
    /// Whether the first touch needs the line's data.
    pub fetched: bool,
    /// The bytes that it reads and writes, as [`LineShape::bytes`] gives them.
    pub read: u128,
    pub written: u128,
    /// The L2 clock at the last touch, and at the last write.
    touched_at: f64,
    written_at: f64,
    /// The latest batch that read a part of it for the first time, and how many batches did.
    pub opened_in: Option<u32>,
    pub openings: u8,
    /// Which of the workgroup's requests wrote it last.
    pub written_by: u32,
    /// How far the wave had got at the first touch, and at the last write.
    pub stage: Stage,
    pub write_stage: Stage,
}

impl Line {
    /// The written bytes of the parts that have not been fetched.
    pub fn unmerged(&self, shape: LineShape) -> u128 {
        self.written & !shape.fetched_with(self.read)
    }
}

/// The workgroups that share an L1, the one that is played included.
#[derive(Debug, Clone, Copy)]
pub(super) struct Company {
    pub workgroups: f64,
    pub is_in_step: bool,
}

/// What one instruction of the kernel does, summed over its executions.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site {
    /// Blocks that it touches, and those of them that reach the L2.
    pub blocks: f64,
    pub past_l1: f64,
    /// Those of them that are not in a line that was touched lately.
    pub past_l2: f64,
}

/// The outcome for one workgroup.
#[derive(Debug, Default)]
pub(super) struct Replay {
    pub l1: L1Traffic,
    pub l2: L2Traffic,
    pub useful: Bytes,
    pub waits: Waits,
    /// The part of both that falls to the wave which stands out as the longest.
    pub longest_l1: L1Traffic,
    pub longest_waits: Waits,
    /// In order of first touch, in which neighbours are alike and so quick to sum up.
    pub lines: Table<Line>,
    /// Later touches of those lines, by the share of the workgroup's lifetime since the one before.
    pub repeats: Histogram,
    /// Scattered requests, by buffer.
    pub scattered: FxHashMap<u64, (Scatter, Lines)>,
    pub sites: FxHashMap<u32, Site>,
}

/// Counts what passes through a cache, the iterations that were skipped included.
#[derive(Default)]
struct Clock {
    now: f64,
    /// Each wave's own part of `now`, and where that stood as each open measurement began.
    waves: FxHashMap<u32, (f64, Vec<f64>)>,
}

impl Clock {
    fn advance(&mut self, wave: u32, by: f64) {
        self.now += by;
        self.waves.entry(wave).or_default().0 += by;
    }

    fn measure(&mut self, wave: u32) {
        let (own, marks) = self.waves.entry(wave).or_default();
        marks.push(*own);
    }

    /// Adds and returns what the wave's skipped iterations would have.
    fn skip(&mut self, wave: u32, weight: f64) -> f64 {
        let (own, marks) = self.waves.entry(wave).or_default();
        let skipped = marks
            .pop()
            .map_or(0.0, |mark| (*own - mark) * (weight - 1.0));
        self.advance(wave, skipped);
        skipped
    }
}

struct Player<'a> {
    replay: Replay,
    l1: L1,
    l1_clock: Clock,
    l2_clock: Clock,
    shape: LineShape,
    /// Blocks that the compute unit's earlier workgroups have left in the L1.
    inherited: &'a FxHashSet<u64>,
    /// For each wait, the chances that it goes beyond the L1, and for a line new to the workgroup;
    /// and the pieces that it asks the L2's channels for.
    trip_misses: Vec<[f64; 3]>,
    piece_bits: u32,
    batch_fills: f64,
}

impl Replay {
    pub fn of(log: &Log, device: &Structure, company: Company, inherited: &FxHashSet<u64>) -> Self {
        let (room, resident) = (log.blocks.len().min(1 << 12), company.workgroups);
        let mut player = Player {
            replay: Self::default(),
            l1: L1::new(device, room),
            l1_clock: Clock::default(),
            l2_clock: Clock::default(),
            shape: LineShape::of(device),
            inherited,
            trip_misses: vec![[0.0; 3]; log.trips.len()],
            piece_bits: device.l2.interleave.ilog2(),
            batch_fills: 0.0,
        };
        player.replay.lines = Table::with_capacity(room);
        let mut order: Vec<&Entry> = log.entries.iter().collect();
        order.sort_by_key(|entry| entry.batch);
        for batch in order.chunk_by(|a, b| a.batch == b.batch) {
            for entry in batch {
                player.play(entry, log, resident);
            }
            let fills = std::mem::take(&mut player.batch_fills);
            match company.is_in_step {
                true => player.l1.crowd_same_sets(resident - 1.0),
                false => player.l1.crowd(fills * (resident - 1.0)),
            }
        }
        player.replay.waits = player.waits(log, 0..log.trips.len(), log.waits);
        if let Some(wave) = log.longest {
            let own = &log.waves[wave as usize];
            player.replay.longest_waits = player.waits(log, own.trips.clone(), own.waits);
        }
        let lifetime = player.l2_clock.now.max(1.0);
        player.replay.repeats = player.replay.repeats.stretched(1.0 / lifetime);
        player.replay
    }
}

impl Player<'_> {
    /// Some waits, with how far the trips among them go.
    fn waits(&self, log: &Log, trips: Range<usize>, mut waits: Waits) -> Waits {
        for trip in trips {
            let [misses, opens, pieces] = self.trip_misses[trip];
            waits.pieces += log.trips[trip] * pieces;
            waits.beyond_l1 += log.trips[trip] * misses;
            waits.opening += log.trips[trip] * opens;
        }
        waits
    }

    fn play(&mut self, entry: &Entry, log: &Log, resident: f64) {
        match &entry.event {
            Event::Measure => {
                self.l1_clock.measure(entry.wave);
                self.l2_clock.measure(entry.wave);
            }
            &Event::Skip { weight } => {
                let skipped = self.l1_clock.skip(entry.wave, weight);
                self.l1.crowd(skipped * resident);
                self.l2_clock.skip(entry.wave, weight);
            }
            Event::Request(request) => {
                let blocks = &log.blocks[request.blocks.clone()];
                let sent = match request.scatter {
                    Some(scatter) => self.scattered(request, scatter, blocks),
                    None => self.regular(request, entry, blocks),
                };
                self.l2_clock.advance(entry.wave, sent.l2_lines);
                if request.kind == AccessKind::Load {
                    self.l1_clock.advance(entry.wave, sent.requests);
                    self.batch_fills += sent.requests;
                    let [misses, opens, pieces] = &mut self.trip_misses[request.trip];
                    *pieces += sent.pieces;
                    let missed = sent.requests + f64::from(u8::from(sent.is_pending));
                    *misses = (*misses + missed).min(1.0);
                    *opens = (*opens + missed * f64::from(u8::from(sent.opens))).min(1.0);
                }
                let before =
                    (log.longest == Some(entry.wave)).then(|| std::mem::take(&mut self.replay.l1));
                self.count(request, blocks.len() as f64, &sent);
                if let Some(before) = before {
                    self.replay.longest_l1 += self.replay.l1;
                    self.replay.l1 += before;
                }
            }
        }
    }

    fn regular(&mut self, request: &Request, entry: &Entry, blocks: &[Block]) -> Sent {
        let mut sent = Sent::default();
        let (l1_bits, l2_bits) = (self.l1.line_bits, self.shape.bits);
        // One that spans several L2 lines is asked for once, and brings them all.
        let (mut missed_line, mut piece) = (None, None);
        for in_line in blocks.chunk_by(|a, b| a.address >> l2_bits == b.address >> l2_bits) {
            let mut bytes = 0;
            for part in in_line.chunk_by(|a, b| a.address >> l1_bits == b.address >> l1_bits) {
                let address = part[0].address;
                let is_asked_for = missed_line == Some(address >> l1_bits);
                let requests = match request.kind {
                    AccessKind::Load if is_asked_for => 0,
                    AccessKind::Load if request.coherent => {
                        missed_line = Some(address >> l1_bits);
                        1
                    }
                    AccessKind::Load if self.inherited.contains(&address) => 0,
                    AccessKind::Load => {
                        let line = address >> l1_bits;
                        let found = self.l1.look_up(line, entry.batch, request.non_temporal);
                        sent.is_pending |= found == Lookup::Pending;
                        missed_line = (found == Lookup::Miss).then_some(line);
                        usize::from(found == Lookup::Miss)
                    }
                    _ => part.len(),
                };
                let wanted = (part.iter()).fold(0, |bytes, &block| bytes | self.shape.bytes(block));
                if requests > 0 || is_asked_for {
                    sent.requests += requests as f64;
                    sent.blocks += part.len() as f64;
                    bytes |= wanted;
                } else if let Some(line) = self.replay.lines.get_mut(address >> l2_bits) {
                    line.read |= wanted;
                    sent.opens |= line.opened_in == Some(entry.batch);
                }
            }
            if bytes != 0 {
                let own = in_line[0].address >> self.piece_bits;
                sent.pieces += f64::from(piece.replace(own) != Some(own));
                sent.l2_lines += 1.0;
                let line = in_line[0].address >> l2_bits;
                sent.opens |= self.touch(line, bytes, request, entry.batch);
            }
        }
        sent
    }

    /// Says whether the line is being fetched for the workgroup's first use of it.
    fn touch(&mut self, line: u64, bytes: u128, request: &Request, batch: u32) -> bool {
        let (now, weight, shape) = (self.l2_clock.now, request.weight, self.shape);
        let (reads, writes) = (
            request.kind != AccessKind::Store,
            request.kind != AccessKind::Load,
        );
        let repeats = &mut self.replay.repeats;
        let repeat = |window| Touch {
            window,
            jitter: 0.0,
            toucher: Toucher::Own,
            non_temporal: request.non_temporal,
        };
        let (line, is_known) = self.replay.lines.get_or_insert(line, || Line {
            site: request.site,
            weight,
            read_weights: [0.0; 2],
            write_weights: [0.0; QUARTERS],
            non_temporal: request.non_temporal,
            fetched: reads,
            read: 0,
            written: 0,
            touched_at: now,
            written_at: now,
            opened_in: None,
            openings: 0,
            written_by: 0,
            stage: request.stage,
            write_stage: request.stage,
        });
        if is_known {
            // Parts that are new to the workgroup are counted with its first touch.
            let held = shape.parts(line.read | line.written);
            let again = shape.parts(bytes).into_iter().zip(held);
            let parts = again.filter(|&(wanted, held)| reads && wanted && held);
            let lines = Lines {
                touched: 1.0,
                fetching: f64::from(u8::from(reads)),
                ..shape.fetch(parts.count() as f64)
            };
            repeats.add(repeat(now - line.touched_at), lines, weight);
            if writes && line.written != 0 {
                let lines = Lines {
                    dirtied: shape.sector_bytes(bytes),
                    ..shape.merge(if reads {
                        0
                    } else {
                        bytes & !shape.fetched_with(line.read)
                    })
                };
                repeats.add(repeat(now - line.written_at), lines, weight);
            }
        }
        line.touched_at = now;
        if reads {
            let held = line.read | line.written;
            if shape.parts(held | bytes) != shape.parts(held) {
                line.openings += u8::from(line.opened_in.replace(batch) != Some(batch));
            }
            weigh_first(&mut line.read_weights, shape.parts(bytes), weight);
            line.read |= bytes;
        }
        if writes {
            weigh_first(
                &mut line.write_weights,
                quarters(bytes).map(|quarter| quarter != 0),
                weight,
            );
            line.written |= bytes;
            (line.written_at, line.write_stage) = (now, request.stage);
            line.written_by = request.blocks.start as u32;
        }
        line.opened_in == Some(batch)
    }

    fn scattered(&mut self, request: &Request, scatter: Scatter, blocks: &[Block]) -> Sent {
        let Some(first) = blocks.first() else {
            return Sent::default();
        };
        let distinct = |bits: u32| {
            blocks
                .chunk_by(|a, b| a.address >> bits == b.address >> bits)
                .count() as f64
        };
        let (miss, requests) = match request.kind {
            AccessKind::Load if request.coherent => (1.0, distinct(self.l1.line_bits)),
            AccessKind::Load => (self.l1.scattered_miss(scatter), distinct(self.l1.line_bits)),
            _ => (1.0, blocks.len() as f64),
        };
        let touched = miss * distinct(self.shape.bits);
        let reading = f64::from(u8::from(request.kind != AccessKind::Store));
        let parts = reading * miss * distinct(self.shape.part_bits());
        let sectors = blocks
            .iter()
            .map(|block| block.partial_sectors())
            .sum::<u32>();
        let partial = Bytes((1.0 - reading) * f64::from(sectors * SECTOR_BYTES));
        let writing = f64::from(u8::from(request.kind != AccessKind::Load)) * touched;
        let lines = Lines {
            touched,
            partial,
            visits: Visits {
                writing,
                merging: if partial.0 > 0.0 { writing } else { 0.0 },
                ..Visits::default()
            },
            fetching: reading * touched,
            fetched: self.shape.fetch(parts).fetched,
            dirtied: match request.kind {
                AccessKind::Load => Bytes(0.0),
                _ => blocks.iter().map(block_sector_bytes).sum(),
            },
        };
        let buffer = self.replay.scattered.entry(first.address >> BUFFER_BITS);
        buffer.or_insert((scatter, Lines::default())).1 += lines * request.weight;
        Sent {
            requests: miss * requests,
            l2_lines: touched,
            pieces: miss * distinct(self.piece_bits),
            blocks: miss * blocks.len() as f64,
            is_pending: false,
            opens: true,
        }
    }

    fn count(&mut self, request: &Request, blocks: f64, sent: &Sent) {
        let Replay {
            l1,
            l2,
            useful,
            sites,
            ..
        } = &mut self.replay;
        let (cost, weight) = (request.cost, request.weight);
        l1.cycles += cost.cycles * weight;
        l1.conflict_cycles += cost.conflict_cycles * weight;
        l1.lookups += f64::from(cost.lookups) * weight;
        l1.partial_writes += f64::from(cost.partial_writes) * weight;
        l1.atomic_repeats += f64::from(cost.atomic_repeats) * weight;
        *useful += Bytes(f64::from(request.useful_bytes) * weight);
        let (lanes, requests, at_l2, count) = match request.kind {
            AccessKind::Load => (
                &mut l1.lane_reads,
                &mut l1.read_requests,
                &mut l2.reads,
                sent.l2_lines,
            ),
            AccessKind::Store => (
                &mut l1.lane_writes,
                &mut l1.write_requests,
                &mut l2.writes,
                sent.requests,
            ),
            AccessKind::Atomic => (
                &mut l1.lane_writes,
                &mut l1.atomic_requests,
                &mut l2.atomics,
                sent.requests,
            ),
        };
        *lanes += f64::from(cost.lane_requests) * weight;
        *requests += sent.requests * weight * f64::from(!request.scalar);
        *at_l2 += count * weight;
        let site = sites.entry(request.site).or_default();
        site.blocks += blocks * weight;
        site.past_l1 += sent.blocks * weight;
    }
}

/// Gives a weight to those of the touched parts that have none yet.
fn weigh_first<const N: usize>(weights: &mut [f64; N], touched: [bool; N], weight: f64) {
    for (known, is_touched) in weights.iter_mut().zip(touched) {
        if is_touched && *known == 0.0 {
            *known = weight;
        }
    }
}

/// What one execution of an instruction sends to the L2.
#[derive(Default)]
struct Sent {
    requests: f64,
    l2_lines: f64,
    pieces: f64,
    blocks: f64,
    /// Whether it waits for a line that another load has asked for.
    is_pending: bool,
    /// Whether any of its lines is new to the workgroup.
    opens: bool,
}
