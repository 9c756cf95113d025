//! Plays the logs of co-resident workgroups through one L1, and notes what they ask of the L2.
//!
//! Waves take turns, each issuing a whole batch. Stores, atomics and coherent loads go through to the
//! L2 and allocate nothing. Scalar loads have a cache of their own.
//!
//! Blind spot: the compute units that share a scalar cache each have all of it here.

use super::l1::{L1, Lookup, Visitor};
use super::reuse::LineShape;
use super::walk::{Entry, Event, Log, Request};
use crate::device::Structure;
use crate::hardware::coalesce::{Block, SECTOR_BYTES};
use crate::units::Bytes;
use crate::work::{
    AccessKind, Activations, BUFFER_BITS, L1Traffic, L2Traffic, Lines, Requested, Scatter, Waits,
};
use std::ops::Range;

/// A workgroup's stay on the compute unit.
#[derive(Clone, Copy)]
pub(super) struct Stay<'a> {
    pub log: &'a Log,
    /// The time of its first batch.
    pub start: i32,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Measured,
    /// It warms the cache.
    Before,
    /// It keeps its slot busy with lines of its own while others are measured.
    Filler,
}

/// The outcome for one workgroup.
#[derive(Debug, Default)]
pub(super) struct Replay {
    pub l1: L1Traffic,
    pub l2: L2Traffic,
    pub requested: Requested,
    pub conflict_misses: f64,
    pub waits: Waits,
    /// The part that falls to the wave which stands out as the longest.
    pub longest_l1: L1Traffic,
    pub longest_waits: Waits,
    /// For each entry of the log, its blocks that reach the L2.
    pub past_l1: Vec<f32>,
    /// Scattered requests, with their buffers.
    pub scattered: Vec<(u64, Scatter, Lines)>,
    /// For each wait, the chances that it goes beyond the L1, that it asks for a line new to the
    /// workgroup, and that it waits for one;
    /// and the interleave blocks that it asks the L2's channels for.
    trips: Vec<[f64; 4]>,
}

/// What one execution of an instruction sends to the L2.
#[derive(Default)]
struct Sent {
    requests: f64,
    l2_lines: f64,
    /// The lines that are new to the workgroup.
    new_lines: f64,
    interleave_blocks: f64,
    blocks: f64,
    conflicts: f64,
    /// Whether it waits for a line that another load has asked for, and for a new one.
    is_pending: bool,
    opens: bool,
}

struct Player {
    l1: L1,
    scalar: L1,
    shape: LineShape,
    interleave_bits: u32,
    /// For each wave: its misses, and what they were as each open measurement began.
    misses: Vec<(f64, Vec<f64>)>,
}

/// The replays of the measured stays, which have this `share` of the L1 with the others.
pub(super) fn play(stays: &[Stay<'_>], share: f64, device: &Structure) -> Vec<Replay> {
    let measured = || stays.iter().filter(|stay| stay.role == Role::Measured);
    let waves = (stays.iter().map(|stay| stay.log.waves.len()).max()).unwrap_or(0);
    let end = (measured().map(|stay| stay.start + stay.log.batches).max()).unwrap_or(0);
    let mut order = Vec::new();
    for (number, stay) in stays.iter().enumerate() {
        let times = (stay.log.entries.iter()).map(|entry| stay.start + entry.batch);
        let is_played =
            |&(_, time): &(_, i32)| stay.role != Role::Filler || (0..end).contains(&time);
        let played = times.enumerate().filter(is_played);
        order.extend(played.map(|(entry, time)| (time, number as u32, entry as u32)));
    }
    order.sort_unstable();
    let room = stays.iter().map(|stay| stay.log.blocks.len()).sum();
    let mut player = Player {
        l1: L1::new(
            device,
            (device.l1.size, share),
            stays.len() * waves,
            usize::min(room, 1 << 14),
        ),
        scalar: L1::new(
            device,
            (device.arch().traits().scalar_cache, share),
            stays.len() * waves,
            0,
        ),
        shape: LineShape::of(device),
        interleave_bits: device.l2.interleave.ilog2(),
        misses: vec![Default::default(); stays.len() * waves],
    };
    let mut replays = Vec::from_iter(stays.iter().map(|stay| Replay {
        past_l1: vec![0.0; stay.log.entries.len()],
        trips: vec![[0.0; 4]; stay.log.trips.len()],
        ..Replay::default()
    }));
    let resident_waves = measured().count() * waves;
    for (time, workgroup, entry) in order {
        let (Stay { log, role, .. }, entry) = (stays[workgroup as usize], entry as usize);
        let Entry { wave, event, .. } = &log.entries[entry];
        let played = workgroup * waves as u32 + wave;
        let (misses, marks) = &mut player.misses[played as usize];
        match event {
            Event::Acquire => player.l1.empty(),
            Event::Measure => marks.push(*misses),
            Event::Skip { weight } => {
                let skipped = marks.pop().map_or(0.0, |mark| *misses - mark) * (weight - 1.0);
                *misses += skipped;
                player.l1.skip(played, skipped, resident_waves);
            }
            Event::Request(request) => {
                let visitor = Visitor {
                    workgroup,
                    wave: played,
                    time,
                    non_temporal: request.non_temporal,
                };
                let (replay, blocks) = (&mut replays[workgroup as usize], log.blocks_of(request));
                let sent = match request.scatter {
                    Some(law) => player.scattered(request, law, blocks, replay),
                    None => player.regular(request, blocks, visitor, role),
                };
                if request.kind == AccessKind::Load {
                    player.misses[played as usize].0 += sent.requests;
                }
                if role == Role::Measured {
                    replay.past_l1[entry] = sent.blocks as f32;
                    replay.count(request, &sent, log.longest == Some(*wave), &player);
                }
            }
        }
    }
    let own = replays.into_iter().zip(stays);
    let own = own.filter(|(_, stay)| stay.role == Role::Measured);
    own.map(|(replay, stay)| replay.with_waits(stay.log))
        .collect()
}

impl Player {
    fn cache(&mut self, request: &Request) -> &mut L1 {
        if request.scalar {
            &mut self.scalar
        } else {
            &mut self.l1
        }
    }

    fn regular(
        &mut self,
        request: &Request,
        blocks: &[Block],
        visitor: Visitor,
        role: Role,
    ) -> Sent {
        let (mut sent, l1_bits) = (Sent::default(), self.l1.line_bits);
        let is_cached = request.kind == AccessKind::Load && !request.coherent;
        // Lines are far fewer than addresses, so their top bits are free to set a filler's apart.
        let apart = u64::from(role == Role::Filler) * (u64::from(visitor.workgroup + 1) << 58);
        let (mut l2_line, mut interleave_block) = (None, None);
        for in_line in blocks.chunk_by(|a, b| a.address >> l1_bits == b.address >> l1_bits) {
            let address = in_line[0].address;
            let (found, is_new) = match is_cached {
                true => self
                    .cache(request)
                    .look_up(address >> l1_bits ^ apart, visitor),
                false => (Lookup::Miss, true),
            };
            sent.is_pending |= found == Lookup::Pending;
            sent.opens |= is_new && found != Lookup::Hit;
            if matches!(found, Lookup::Hit | Lookup::Pending) {
                continue;
            }
            sent.blocks += in_line.len() as f64;
            sent.conflicts += f64::from(found == Lookup::ConflictMiss);
            sent.requests += match request.kind {
                AccessKind::Load => 1.0,
                _ => in_line.len() as f64,
            };
            let is_next = |latest: &mut Option<u64>, bits: u32| {
                f64::from(latest.replace(address >> bits) != Some(address >> bits))
            };
            // One that spans several L2 lines is asked for once, and brings them all.
            let spanned = f64::from(1 << l1_bits.saturating_sub(self.shape.bits));
            let lines = is_next(&mut l2_line, self.shape.bits) * spanned;
            sent.l2_lines += lines;
            sent.new_lines += lines * f64::from(is_new);
            sent.interleave_blocks += is_next(&mut interleave_block, self.interleave_bits);
        }
        sent
    }

    fn scattered(
        &mut self,
        request: &Request,
        law: Scatter,
        blocks: &[Block],
        replay: &mut Replay,
    ) -> Sent {
        let Some(first) = blocks.first() else {
            return Sent::default();
        };
        let distinct = |bits: u32| {
            let lines = blocks.chunk_by(|a, b| a.address >> bits == b.address >> bits);
            lines.count() as f64
        };
        let l1_lines = distinct(self.l1.line_bits);
        let (miss, requests) = match request.kind {
            AccessKind::Load if request.coherent => (1.0, l1_lines),
            AccessKind::Load => (self.cache(request).scatter(law, l1_lines), l1_lines),
            _ => (1.0, blocks.len() as f64),
        };
        let touched = miss * distinct(self.shape.bits);
        let reading = f64::from(request.kind != AccessKind::Store);
        let writing = f64::from(request.kind != AccessKind::Load);
        let sectors = |count: fn(&Block) -> u32| {
            Bytes(f64::from(
                blocks.iter().map(count).sum::<u32>() * SECTOR_BYTES,
            ))
        };
        let partial = sectors(|block| block.partial_sectors()) * (1.0 - reading);
        let lines = Lines {
            touched,
            fetched: self.shape.part() * (reading * miss * distinct(self.shape.part_bits())),
            dirtied: sectors(|block| block.touched_sectors()) * writing,
            partial,
            activations: Activations {
                writing: writing * touched,
                merging: touched * f64::from(partial.0 > 0.0),
                ..Activations::default()
            },
            ..Lines::default()
        };
        (replay.scattered).push((first.address >> BUFFER_BITS, law, lines * request.weight));
        Sent {
            requests: miss * requests,
            l2_lines: touched,
            new_lines: touched,
            interleave_blocks: miss * distinct(self.interleave_bits),
            blocks: miss * blocks.len() as f64,
            opens: true,
            ..Sent::default()
        }
    }
}

impl Replay {
    fn count(&mut self, request: &Request, sent: &Sent, is_longest: bool, player: &Player) {
        let (cost, weight) = (request.cost, request.weight);
        let (mut l1, mut l2) = (L1Traffic::default(), L2Traffic::default());
        (l1.cycles, l1.conflict_cycles) = (cost.cycles, cost.conflict_cycles);
        (l1.lookups, l1.partial_writes) = (cost.lookups.into(), cost.partial_writes.into());
        (l1.short_writes, l1.atomic_repeats) =
            (cost.short_writes.into(), cost.atomic_repeats.into());
        let (lanes, requests) = (cost.lane_requests.into(), sent.requests);
        match request.kind {
            AccessKind::Load => {
                (l1.lane_reads, l2.reads) = (lanes, sent.l2_lines);
                l1.read_requests = requests * f64::from(!request.scalar);
                let [misses, opens, awaits, interleave_blocks] = &mut self.trips[request.trip];
                let missed = requests + f64::from(sent.is_pending);
                *misses = (*misses + missed).min(1.0);
                *opens = (*opens + requests * f64::from(sent.new_lines > 0.0)).min(1.0);
                *awaits = (*awaits + missed * f64::from(sent.opens)).min(1.0);
                *interleave_blocks += sent.interleave_blocks;
                self.requested.new_loads += weight * missed.min(1.0) * f64::from(sent.opens);
            }
            AccessKind::Store => {
                (l1.lane_writes, l1.write_requests, l2.writes) = (lanes, requests, requests);
            }
            AccessKind::Atomic => {
                (l1.lane_writes, l1.atomic_requests, l2.atomics) = (lanes, requests, requests);
            }
        }
        if request.kind != AccessKind::Store && sent.l2_lines > 0.0 {
            let fills = Bytes(requests * f64::from(1u32 << player.l1.line_bits));
            let bytes = fills.max(player.shape.part() * sent.l2_lines);
            let new = sent.new_lines / sent.l2_lines;
            self.requested
                .add(sent.l2_lines * weight, bytes * weight, new);
        }
        self.l1 += l1 * weight;
        self.l2 += l2 * weight;
        self.conflict_misses += sent.conflicts * weight;
        if is_longest {
            self.longest_l1 += l1 * weight;
        }
    }

    /// With the log's waits, and how far the trips among them go.
    fn with_waits(mut self, log: &Log) -> Self {
        let reaching = |trips: Range<usize>, mut waits: Waits| {
            for trip in trips {
                let [misses, opens, awaits, interleave_blocks] = self.trips[trip];
                waits.interleave_blocks += log.trips[trip] * interleave_blocks;
                waits.beyond_l1 += log.trips[trip] * misses;
                waits.opening += log.trips[trip] * opens;
                waits.for_new_lines += log.trips[trip] * awaits;
            }
            waits
        };
        self.waits = reaching(0..log.trips.len(), log.waits);
        if let Some(wave) = log.longest {
            let own = &log.waves[wave as usize];
            self.longest_waits = reaching(own.trips.clone(), own.waits);
        }
        self
    }
}
