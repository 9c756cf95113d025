//! Adds sampled workgroups up to a whole launch.

use super::compute_unit::Replay;
use super::walk::{Event, Log, Request};
use crate::hardware::translation::{PAGE_BITS, pages_of};
use crate::units::Bytes;
use crate::work::{
    AccessKind, BLOCK_BYTES, BUFFER_BITS, Extents, Instructions, L1Traffic, L2Traffic, Lines,
    Requested, Scatter, Waits,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// What one instruction of the kernel does, summed over its executions.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site {
    /// Its blocks that reach the L2.
    pub past_l1: f64,
    /// Those of them that are not in a line that was touched lately.
    pub past_l2: f64,
}

pub(super) type Sites = FxHashMap<u32, Site>;

/// The accesses to one buffer that state no law of chance.
#[derive(Clone, Copy, Default)]
pub(super) struct Addressed {
    pub bytes: Bytes,
    /// The first sampled workgroup that makes any.
    pub first: u64,
}

#[derive(Default)]
pub(super) struct Totals {
    pub instructions: Instructions,
    pub lanes: f64,
    pub l1: L1Traffic,
    pub waits: Waits,
    pub requests: L2Traffic,
    pub requested: Requested,
    pub sites: Sites,
    /// By stratum and instruction: the blocks that it touches, and those of them that reach the L2.
    pub blocks: FxHashMap<(usize, u32), [f64; 2]>,
    pub useful: Bytes,
    /// For each buffer: the accesses that state no law, and those that do.
    pub addressed: BTreeMap<u64, Addressed>,
    pub scattered: BTreeMap<u64, (Scatter, Lines)>,
    pub extents: Extents,
    /// The L1's conflict misses, where workgroups share it.
    pub conflict_misses: f64,
    pub non_temporal_loads: bool,
    pub turns: f64,
    /// The pages that each memory instruction reaches, in sum.
    pub translations: f64,
    /// The pages that one wave reaches, each of which may be a stream.
    pub streams: f64,
    /// The steps that reading the whole launch would take.
    pub cost: f64,
    /// The most that one wave takes to count and skip its loops.
    pub skipping_cost: u64,
}

impl Totals {
    /// The shares of a request's blocks that go past the L1, and on to memory, in a stratum.
    pub fn passing(&self, request: &Request, stratum: usize) -> [f64; 2] {
        let own = self
            .blocks
            .get(&(stratum, request.site))
            .filter(|own| own[1] > 0.0);
        let Some((&[blocks, past_l1], site)) = own.zip(self.sites.get(&request.site)) else {
            return [0.0; 2];
        };
        // Scattered requests go on to memory at least once for each block of their region.
        let to_memory = request.scatter.map_or(site.past_l2, |law| {
            let per_place = (law.spacing.0 / BLOCK_BYTES as f64).min(1.0);
            (law.slots as f64 * per_place).min(site.past_l1)
        });
        let past_l1 = past_l1 / blocks;
        [past_l1, (past_l1 * to_memory / site.past_l1).min(1.0)]
    }

    pub fn add_extents(&mut self, log: &Log) {
        for (_, blocks) in log
            .requests()
            .filter(|(request, _)| request.scatter.is_none())
        {
            if let (Some(low), Some(high)) = (blocks.first(), blocks.last()) {
                self.extents.add([low.address, high.address]);
            }
        }
    }

    /// Adds a workgroup that stands for `weight` members of a stratum.
    pub fn add(
        &mut self,
        log: &Log,
        replay: &Replay,
        (stratum, weight): (usize, f64),
        shares_l1: bool,
    ) {
        self.instructions.add(&log.instructions, weight);
        self.lanes += log.lanes * weight;
        self.l1 += replay.l1 * weight;
        self.waits += replay.waits * weight;
        self.requests += replay.l2 * weight;
        self.requested += replay.requested * weight;
        self.conflict_misses += replay.conflict_misses * weight * f64::from(shares_l1);
        self.turns = self.turns.max(log.turns);
        self.cost += log.whole_cost * weight;
        self.skipping_cost = self.skipping_cost.max(log.skipping_cost);
        for &(buffer, law, lines) in &replay.scattered {
            let total = self.scattered.entry(buffer);
            total.or_insert((law, Lines::default())).1 += lines * weight;
        }
        self.add_extents(log);
        let mut pages = FxHashSet::default();
        for (entry, &past_l1) in log.entries.iter().zip(&replay.past_l1) {
            let Event::Request(request) = &entry.event else {
                continue;
            };
            let (blocks, weight) = (log.blocks_of(request), weight * request.weight);
            let [all, past] = self.blocks.entry((stratum, request.site)).or_default();
            *all += blocks.len() as f64 * weight;
            *past += f64::from(past_l1) * weight;
            self.sites.entry(request.site).or_default().past_l1 += f64::from(past_l1) * weight;
            let useful = Bytes(f64::from(request.useful_bytes) * weight);
            self.useful += useful;
            if !request.scalar {
                self.translations +=
                    pages_of(blocks.iter().map(|block| block.address)) as f64 * weight;
            }
            self.non_temporal_loads |= request.non_temporal && request.kind == AccessKind::Load;
            if let (None, Some(low), Some(high)) = (request.scatter, blocks.first(), blocks.last())
            {
                let ends = [low.address, high.address];
                let (bytes, first) = (Bytes(0.0), log.workgroup);
                let own = self.addressed.entry(ends[0] >> BUFFER_BITS);
                let own = own.or_insert(Addressed { bytes, first });
                (own.bytes, own.first) = (own.bytes + useful, own.first.min(first));
                // A table of constants is no stream.
                let streamed = ends.into_iter().filter(|_| !request.scalar);
                pages.extend(streamed.map(|address| (entry.wave, address >> PAGE_BITS)));
            }
        }
        self.streams = self
            .streams
            .max(pages.len() as f64 / log.waves.len() as f64);
    }
}
