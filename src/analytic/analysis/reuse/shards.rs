//! Spatially hashed sampling of reuse (SHARDS: Waldspurger, Park, Garthwaite and Ahmad, 2015).
//!
//! All touches are kept of the interleave blocks that a hash picks. Those get fewer as the touches get
//! too many.

use super::history::{Historian, Origin, Reuses, Touch};
use super::line::LineShape;
use crate::Result;
use crate::analytic::analysis::trips::TripCounter;
use crate::analytic::analysis::walk::access_steps;
use crate::hardware::coalesce::{Block, touched_blocks};
use crate::hash::{combine, scramble};
use crate::work::sampler::{Sampler, Step};
use crate::work::{Access, AccessKind, BLOCK_BYTES, BUFFER_BITS, Op, Space};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A buffer's sample is halved once it has this many touches, unless it has too few blocks.
pub(super) const TOUCHES: usize = 1 << 17;
const BLOCKS: u64 = 1 << 10;

/// The touches of one buffer's sampled blocks, and of the block before each.
#[derive(Default)]
pub(super) struct Sample {
    /// One block in 2 to this power is followed.
    level: u32,
    pub touches: Vec<Touch>,
    lines: FxHashSet<u64>,
}

/// By buffer.
pub(super) type Samples = BTreeMap<u64, Sample>;

/// Whether a block is followed at a level: exactly one is of each aligned 2 to that power, and those
/// of a level are among those of the one below.
fn is_followed(block: u64, level: u32) -> bool {
    let hash = |bit: u32| scramble(combine(block >> (bit + 1), bit.into()), 32) >> 63;
    (0..level).all(|bit| block >> bit & 1 == hash(bit))
}

fn is_kept(block: u64, level: u32) -> bool {
    is_followed(block, level) || is_followed(block + 1, level)
}

impl Sample {
    pub fn add(&mut self, touch: Touch, shape: LineShape) {
        let block = |line: u64| line >> (shape.interleave_bits - shape.bits);
        if !is_kept(block(touch.line), self.level) {
            return;
        }
        self.touches.push(touch);
        if is_followed(block(touch.line), self.level) {
            self.lines.insert(touch.line);
        }
        if self.touches.len() > TOUCHES && block(self.lines.len() as u64) > BLOCKS {
            self.level += 1;
            (self.touches).retain(|touch| is_kept(block(touch.line), self.level));
            (self.lines).retain(|&line| is_followed(block(line), self.level));
        }
    }

    /// The distinct lines that it stands for.
    pub fn lines(&self) -> f64 {
        (self.lines.len() << self.level) as f64
    }

    pub fn reuses(mut self, historian: &Historian) -> Reuses {
        let (shape, mut reuses) = (historian.shape, Reuses::default());
        let block_of = |touch: &Touch| touch.line >> (shape.interleave_bits - shape.bits);
        self.touches.sort_unstable_by_key(block_of);
        let mut before: &mut [Touch] = &mut [];
        for own in (self.touches).chunk_by_mut(|a, b| block_of(a) == block_of(b)) {
            let block = block_of(&own[0]);
            if before.first().map(block_of) != Some(block.wrapping_sub(1)) {
                before = &mut [];
            }
            if is_followed(block, self.level) {
                historian.add([own, before], (1u64 << self.level) as f64, &mut reuses);
            }
            before = own;
        }
        reuses
    }
}

/// What one workgroup does to the sampled blocks. Its touches have no times yet.
#[derive(Default)]
pub(super) struct Trace {
    pub workgroup: u64,
    pub touches: Vec<Touch>,
    /// The bytes that it accesses in each buffer, sampled or not.
    pub bytes: BTreeMap<u64, f64>,
    /// The round trips of its longest wave, and the steps that all took to read.
    pub trips: f64,
    pub cost: u64,
    /// Whether a wave was not read to its end.
    pub is_cut: bool,
    accesses: u32,
    blocks: Vec<Block>,
}

impl Trace {
    pub fn of(workgroup: u64) -> Self {
        Self {
            workgroup,
            ..Self::default()
        }
    }

    /// Adds a wave, as far as so many `steps` go.
    pub fn add(
        &mut self,
        mut wave: Sampler<'_>,
        steps: u64,
        (samples, shape): (&Samples, LineShape),
    ) -> Result<()> {
        // The round trips of the iterations that were left out pass as their loop ends.
        let (mut counter, mut left_out) = (TripCounter::default(), 0.0);
        while let Some(step) = wave.next()? {
            let before = counter.trips;
            match step {
                Step::Op(Op::Wait(wait), weight) => {
                    counter.wait(wait);
                    left_out += (counter.trips - before) * (weight - 1.0);
                }
                Step::Op(Op::Access(access), weight) if access.space == Space::Global => {
                    counter.access(access.scalar);
                    left_out += (counter.trips - before) * (weight - 1.0);
                    self.access(access, (counter.trips, weight), samples, shape);
                    wave.charge(access_steps(self.blocks.len()));
                }
                Step::Exit => counter.trips += std::mem::take(&mut left_out),
                _ => {}
            }
            if wave.cost() > steps {
                self.is_cut = true;
                break;
            }
        }
        self.trips = self.trips.max(counter.finish());
        self.cost += wave.cost();
        Ok(())
    }

    fn access(
        &mut self,
        access: &Access,
        (trips, weight): (f64, f64),
        samples: &Samples,
        shape: LineShape,
    ) {
        self.blocks.clear();
        let first = access.active().next().filter(|_| access.scatter.is_none());
        let Some((&buffer, sample)) =
            first.and_then(|at| samples.get_key_value(&(at >> BUFFER_BITS)))
        else {
            return;
        };
        let bytes = f64::from(access.width * access.lanes.count_ones());
        *self.bytes.entry(buffer).or_default() += bytes * weight;
        touched_blocks(access, &mut self.blocks);
        if access.kind == AccessKind::Load {
            widen(&mut self.blocks, shape);
        }
        self.accesses += 1;
        let origin = Origin::of(access, self.accesses, shape.parts_of(&self.blocks));
        let lines =
            (self.blocks).chunk_by(|a, b| a.address >> shape.bits == b.address >> shape.bits);
        let kept =
            lines.filter(|own| is_kept(own[0].address >> shape.interleave_bits, sample.level));
        self.touches.extend(kept.map(|own| Touch {
            line: own[0].address >> shape.bits,
            bytes: own.iter().fold(0, |all, &block| all | shape.bytes(block)),
            workgroup: self.workgroup,
            time: 0.0,
            weight: weight as f32,
            trips: trips as f32,
            trip_time: 0.0,
            origin,
        }));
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
