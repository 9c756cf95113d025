//! Spatially hashed sampling of reuse (SHARDS: Waldspurger, Park, Garthwaite and Ahmad, 2015).
//!
//! Every wave of a window of consecutive workgroups is read, and all touches are kept of the
//! interleave blocks that a hash picks. Those get fewer as the touches get too many. The window grows
//! until it is the launch, or has turned the largest cache over, or finds no more new lines. Its first
//! part warms the caches, and the last stands for the rest of the launch.
//!
//! Blind spot: a launch that behaves otherwise after its window.

use super::history::{Historian, Origin, Reuses, Touch};
use super::line::LineShape;
use crate::analytic::analysis::dispatch::Dispatch;
use crate::analytic::analysis::extents::Extents;
use crate::analytic::analysis::trips::TripCounter;
use crate::analytic::analysis::walk::access_steps;
use crate::hardware::coalesce::{Block, touched_blocks};
use crate::hash::{combine, scramble};
use crate::units::Bytes;
use crate::work::sampler::BUDGET;
use crate::work::{AccessKind, BLOCK_BYTES, BUFFER_BITS, Op, Program, Space};
use crate::{Result, interrupt};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The steps that a window may take.
const STEPS: u64 = 4 * BUDGET;
/// A buffer's sample is halved once it has this many touches, unless it has too few blocks.
const TOUCHES: usize = 1 << 17;
const BLOCKS: usize = 1 << 10;
/// The window ends at so many touches all the same.
const MOST_TOUCHES: usize = 16 * TOUCHES;
/// The share of a window that warms the caches, and how many times it fills the largest.
const WARM_UP: f64 = 0.6;
const FILLS: f64 = 1.5;
/// A window has found all lines if, at its latest rate, the rest of the launch adds only this share.
const SATURATED: f64 = 0.02;

/// The touches of one buffer's sampled blocks, and of the block before each.
#[derive(Default)]
struct Sample {
    /// One block in 2 to this power is followed.
    level: u32,
    touches: Vec<Touch>,
    lines: FxHashSet<u64>,
}

/// What one workgroup does.
#[derive(Default)]
struct Reading {
    touches: Vec<Touch>,
    cost: u64,
    /// The time up to which all its waves were read, if that is not their end.
    cut_at: Option<f64>,
}

pub(super) struct Window<'a> {
    pub program: &'a dyn Program,
    pub dispatch: &'a Dispatch<'a>,
    pub historian: Historian,
    /// What the largest cache holds, and what other buffers bring into it over the whole launch.
    pub capacity: Bytes,
    pub others: Bytes,
    /// Whether the launch is known to be short enough to read whole.
    pub is_whole: bool,
}

/// Whether a block is followed at a level: exactly one is of each aligned 2 to that power, and those
/// of a level are among those of the one below.
fn is_followed(block: u64, level: u32) -> bool {
    let hash = |bit: u32| scramble(combine(block >> (bit + 1), bit.into()), 32) >> 63;
    (0..level).all(|bit| block >> bit & 1 == hash(bit))
}

fn is_kept(block: u64, level: u32) -> bool {
    is_followed(block, level) || is_followed(block + 1, level)
}

impl Window<'_> {
    /// Adds the reuse of some buffers. Says whether the budget ended the window too soon.
    pub fn add(&self, buffers: &[u64], reuses: &mut Reuses, extents: &mut Extents) -> Result<bool> {
        let mut samples = BTreeMap::from_iter(buffers.iter().map(|&own| (own, Sample::default())));
        let (shape, count) = (self.historian.shape, self.dispatch.count);
        let (mut read, mut spent, mut cut_at, mut distinct) = (0, 0, f64::INFINITY, 0.0);
        // The window begins with the first workgroup that touches the buffers: its place and time.
        let mut start = None;
        let (end, is_short) = loop {
            let ranks = read..(read + (read / 4).max(16)).min(count);
            let added = (ranks.end - ranks.start) as f64;
            let workgroups = Vec::from_iter(ranks.clone().map(|rank| self.dispatch.nth(rank)));
            let all = workgroups.par_iter().map(|&own| self.read(own, &samples));
            let readings: Vec<_> = interrupt::on_all_cores(|| all.collect());
            for reading in readings {
                let reading = reading?;
                spent += reading.cost;
                cut_at = reading.cut_at.map_or(cut_at, |own| own.min(cut_at));
                start = start.or(reading
                    .touches
                    .first()
                    .map(|touch| (self.dispatch.work_before(touch.workgroup), touch.time)));
                for touch in reading.touches {
                    if let Some(sample) =
                        samples.get_mut(&(touch.line >> (BUFFER_BITS - shape.bits)))
                    {
                        sample.add(touch, shape);
                    }
                }
            }
            read = ranks.end;
            let end = match read < count {
                true => cut_at.min(self.dispatch.life(self.dispatch.nth(read), 1.0).start),
                false => cut_at,
            };
            let lines = samples
                .values()
                .map(|own| (own.lines.len() << own.level) as f64);
            let before = std::mem::replace(&mut distinct, lines.sum());
            let expected = (distinct - before) / added * (count - read) as f64;
            let passed = shape.size() * distinct + self.others * (read as f64 / count as f64);
            let rounds =
                (end - start.map_or(end, |(_, time)| time)) / self.dispatch.resident as f64;
            let is_warm = passed * WARM_UP >= self.capacity * FILLS;
            let is_enough = rounds >= 2.0 && (is_warm || expected <= SATURATED * distinct);
            let touches: usize = samples.values().map(|own| own.touches.len()).sum();
            let is_spent = (spent > STEPS || touches > MOST_TOUCHES) && end > 0.0 || end == cut_at;
            if read == count || !self.is_whole && (is_enough || is_spent) {
                break (end, end.is_finite() && !is_enough && !is_warm);
            }
        };
        let warm = end * WARM_UP + start.map_or(0.0, |(_, time)| time) * (1.0 - WARM_UP);
        // What each touch that was read stands for, if whole workgroups were.
        let begun = start.map_or(0.0, |(work, _)| work);
        let done = (read < count).then(|| self.dispatch.work_before(self.dispatch.nth(read)));
        let growth = done.map(|done| (count as f64 - begun) / (done - begun));
        for sample in samples.values_mut() {
            let all = sample.touches.len() as f64;
            sample.touches.retain(|touch| touch.time < end);
            let is_late = |touch: &Touch| touch.time >= warm;
            let late = sample.touches.iter().filter(|own| is_late(own)).count() as f64;
            let weight = match growth.filter(|_| cut_at.is_infinite()) {
                Some(growth) => (all * growth - sample.touches.len() as f64) / late + 1.0,
                None => (count as f64 - warm) / (end - warm),
            };
            let late = sample.touches.iter_mut().filter(|touch| is_late(touch));
            late.for_each(|touch| touch.weight = weight.max(1.0) as f32);
            self.add_sample(sample, reuses, extents);
        }
        Ok(is_short)
    }

    fn add_sample(&self, sample: &mut Sample, reuses: &mut Reuses, extents: &mut Extents) {
        let shape = self.historian.shape;
        let block_of = |touch: &Touch| touch.line >> (shape.interleave_bits - shape.bits);
        sample.touches.sort_unstable_by_key(block_of);
        let mut before: &mut [Touch] = &mut [];
        for own in sample
            .touches
            .chunk_by_mut(|a, b| block_of(a) == block_of(b))
        {
            let block = block_of(&own[0]);
            extents.add([own[0].line << shape.bits; 2]);
            if before.first().map(block_of) != Some(block.wrapping_sub(1)) {
                before = &mut [];
            }
            if is_followed(block, sample.level) {
                let weight = (1u64 << sample.level) as f64;
                self.historian.add([own, before], weight, reuses);
            }
            before = own;
        }
    }

    fn read(&self, workgroup: u64, samples: &BTreeMap<u64, Sample>) -> Result<Reading> {
        interrupt::check();
        let (shape, waves) = (
            self.historian.shape,
            self.program.launch().waves_per_workgroup(),
        );
        let most = match self.is_whole {
            true => u64::MAX,
            false => STEPS / (self.dispatch.resident * u64::from(waves)),
        };
        let (mut reading, mut blocks) = (Reading::default(), Vec::new());
        let (mut order, mut trips, mut reached) = (0, 1.0_f64, None::<f64>);
        for wave in 0..waves {
            let mut stream = self.program.whole_wave(workgroup, wave);
            let (mut counter, mut cost) = (TripCounter::default(), 0);
            while let Some(op) = stream.next()? {
                match op {
                    Op::Wait(wait) => counter.wait(wait),
                    Op::Access(access) if access.space == Space::Global => {
                        counter.access(access.scalar);
                        let first = access.active().next().filter(|_| access.scatter.is_none());
                        let sample = first.and_then(|first| samples.get(&(first >> BUFFER_BITS)));
                        blocks.clear();
                        if let Some(sample) = sample {
                            touched_blocks(access, &mut blocks);
                            if access.kind == AccessKind::Load {
                                widen(&mut blocks, shape);
                            }
                            order += 1;
                            let origin = Origin::of(access, order, shape.parts_of(&blocks));
                            let lines = blocks.chunk_by(|a, b| {
                                a.address >> shape.bits == b.address >> shape.bits
                            });
                            let kept = lines.filter(|own| {
                                is_kept(own[0].address >> shape.interleave_bits, sample.level)
                            });
                            reading.touches.extend(kept.map(|own| Touch {
                                line: own[0].address >> shape.bits,
                                bytes: own.iter().fold(0, |all, &block| all | shape.bytes(block)),
                                workgroup,
                                time: 0.0,
                                weight: 1.0,
                                trips: counter.trips as f32,
                                trip_time: 0.0,
                                origin,
                            }));
                        }
                        cost += access_steps(blocks.len());
                    }
                    _ => {}
                }
                if stream.effort() + cost > most {
                    let so_far = counter.trips + 1.0;
                    reached = Some(reached.map_or(so_far, |other| other.min(so_far)));
                    break;
                }
            }
            trips = trips.max(counter.finish());
            reading.cost += stream.effort() + cost;
        }
        let trips = reached.map_or(trips, |_| trips.max(self.dispatch.trips));
        let life = self
            .dispatch
            .life(workgroup, self.dispatch.length_by(trips));
        let trip_time = life.length / trips;
        for touch in &mut reading.touches {
            touch.time = life.start + f64::from(touch.trips) * trip_time;
            touch.trip_time = trip_time as f32;
        }
        reading.cut_at = reached.map(|trips| life.start + trips * trip_time);
        Ok(reading)
    }
}

/// Makes a load's blocks into whole L1 lines, where one spans several parts of an L2 line.
fn widen(blocks: &mut Vec<Block>, shape: LineShape) {
    if let Some(bits) = shape.fill_bits {
        blocks.dedup_by_key(|block| block.address >> bits);
        for line in std::mem::take(blocks)
            .iter()
            .map(|block| block.address >> bits)
        {
            let addresses = (line << bits..(line + 1) << bits).step_by(BLOCK_BYTES as usize);
            let bytes = u64::MAX;
            blocks.extend(addresses.map(|address| Block { address, bytes }));
        }
    }
}

impl Sample {
    fn add(&mut self, touch: Touch, shape: LineShape) {
        let block = |line: u64| line >> (shape.interleave_bits - shape.bits);
        if !is_kept(block(touch.line), self.level) {
            return;
        }
        self.touches.push(touch);
        if is_followed(block(touch.line), self.level) {
            self.lines.insert(touch.line);
        }
        if self.touches.len() > TOUCHES && block(self.lines.len() as u64) > BLOCKS as u64 {
            self.level += 1;
            (self.touches).retain(|touch| is_kept(block(touch.line), self.level));
            (self.lines).retain(|&line| is_followed(block(line), self.level));
        }
    }
}
