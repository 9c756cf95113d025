//! How a launch's requests spread over L2 channels, sets and pages.
//!
//! The requests in flight are the first accesses of the workgroups that are resident together.
//! A sample of their waves would look uneven by chance, so imbalance is judged by how often
//! requests of two different waves meet in a channel, and chance is subtracted.

use super::dispatch::Dispatch;
use super::reuse::LineShape;
use super::totals::{PAGE_BITS, Sites};
use super::walk::{Log, Reader, Request};
use crate::Result;
use crate::device::Structure;
use crate::hardware::channel::{ChannelMap, channels_per_xcd, memory_channels, set_run_bits};
use crate::hardware::dram::{bank_of, banks};
use crate::statistics::modulo;
use crate::units::Bytes;
use crate::work::sampler::{BUDGET, stratified};
use crate::work::{AccessKind, BLOCK_BYTES};
use derive_more::{Add, Div};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::ops::Range;

const SAMPLED_WAVES: u64 = 64;
const SECOND_LOOKS: u64 = 3;
/// The accesses of a wave that count as in flight.
const ACCESSES_IN_FLIGHT: usize = 16;
/// Standard deviations beyond which unevenness is not chance.
const SIGNIFICANT: f64 = 4.0;

/// Where in the launch the round is that is looked at: late, and at no round share.
const PLACE: f64 = 0.680_319_457_3;

/// Reads the accesses that waves have in flight, as far as a budget goes.
pub(super) struct Glimpses<'a> {
    pub reader: &'a Reader<'a>,
    pub dispatch: &'a Dispatch<'a>,
    pub sites: &'a Sites,
    left: Cell<u64>,
    /// Whether a wave that was read has entered a loop.
    pub has_loops: Cell<bool>,
}

impl<'a> Glimpses<'a> {
    pub fn new(reader: &'a Reader<'a>, dispatch: &'a Dispatch<'a>, sites: &'a Sites) -> Self {
        Self {
            reader,
            dispatch,
            sites,
            left: Cell::new(BUDGET / 6),
            has_loops: Cell::new(false),
        }
    }

    /// The rank of the first working workgroup of the round that is looked at.
    pub fn start(&self) -> u64 {
        ((self.dispatch.count - self.dispatch.resident) as f64 * PLACE) as u64
    }

    /// How far through its life the `index`th wave of some workgroups is, as the last of them starts.
    fn stage(&self, ranks: &Range<u64>, index: u64) -> f64 {
        let waves = u64::from(self.reader.program.launch().waves_per_workgroup());
        let start = |rank| self.dispatch.life(self.dispatch.nth(rank), 1.0).start;
        let [own, first, last] =
            [ranks.start + index / waves, ranks.start, ranks.end - 1].map(start);
        ((last - own) / (last - first).max(self.dispatch.resident as f64))
            .clamp(0.0, 1.0)
            .fract()
    }

    /// Those of the `index`th wave from the working workgroup of some rank on, at this `share` of its loops.
    pub fn wave(&self, rank: u64, index: u64, share: f64) -> Result<Log> {
        if self.left.get() == 0 {
            return Ok(Log::default());
        }
        let waves = u64::from(self.reader.program.launch().waves_per_workgroup());
        let wave = (
            self.dispatch.nth(rank + index / waves),
            (index % waves) as u32,
        );
        let log = self.reader.glimpse(wave, share, ACCESSES_IN_FLIGHT)?;
        self.left.update(|left| left.saturating_sub(log.cost));
        self.has_loops.update(|known| known || log.has_loops);
        Ok(log)
    }
}

/// The busiest one's load over the mean, for each kind of load.
#[derive(Clone, Copy, PartialEq, Add, Div)]
pub(super) struct Imbalances {
    pub l2: f64,
    /// The reads among those, and the stores and atomics.
    pub reads: f64,
    pub writes: f64,
    pub dram: f64,
}

pub(super) struct Spread {
    pub channels: Imbalances,
    pub l2: ChannelLoad,
    /// Among the sets: of new lines in the L2, and of the misses that the L1s have in flight.
    pub l2_sets: f64,
    pub l1_sets: f64,
    pub pages: Bytes,
    /// What goes to memory by group of banks: the reads, and the writes.
    pub banks: [Vec<f64>; 2],
}

/// The load on each channel, from a sample of waves.
pub(super) struct ChannelLoad {
    totals: Vec<f64>,
    /// The load of the wave that is being read.
    wave: Vec<f64>,
    /// Sums over waves: of each one's squared load per channel, and of its squared total.
    own_meetings: f64,
    own_pairs: f64,
    /// Whether the sample is every wave.
    complete: bool,
}

impl ChannelLoad {
    /// `complete` if every wave is to be sampled.
    pub fn new(channels: usize, complete: bool) -> Self {
        Self {
            totals: vec![0.0; channels],
            wave: vec![0.0; channels],
            own_meetings: 0.0,
            own_pairs: 0.0,
            complete,
        }
    }

    /// Takes the sets of the L1 for channels, and adds a wave's misses. A loop has those of one
    /// iteration in flight.
    pub fn add_l1_misses(&mut self, log: &Log, sites: &Sites, device: &Structure) {
        let (line_bits, sets) = (device.l1.line.ilog2(), self.wave.len() as u64);
        let mut latest = None;
        for (request, blocks) in log.requests() {
            if latest.replace(request.site) >= Some(request.site) {
                break;
            }
            if request.kind == AccessKind::Load {
                let [past_l1, _] = passing(request, sites);
                for block in blocks {
                    self.wave[modulo(block.address >> line_bits, sets) as usize] += past_l1;
                }
            }
        }
        self.end_wave();
    }

    /// The same for its XCD's L2, with [`l2_sets`].
    pub fn add_l2_misses(&mut self, log: &Log, sites: &Sites, device: &Structure) {
        let (line_bits, xcds) = (LineShape::of(device).bits, device.chip.dies as usize);
        let sets = self.wave.len() / xcds;
        let own = &mut self.wave[(log.workgroup % xcds as u64) as usize * sets..];
        for (request, blocks) in log.requests() {
            let [_, past_l2] = passing(request, sites);
            for block in blocks {
                own[(block.address >> line_bits) as usize & (sets - 1)] += past_l2;
            }
        }
        self.end_wave();
    }

    fn end_wave(&mut self) {
        let wave = &mut self.wave;
        if wave.iter().all(|&load| load == 0.0) {
            return;
        }
        let (mut sum, mut squares) = (0.0, 0.0);
        for (total, load) in self.totals.iter_mut().zip(wave) {
            let load = std::mem::take(load);
            (*total, sum, squares) = (*total + load, sum + load, squares + load * load);
        }
        self.own_meetings += squares;
        self.own_pairs += sum * sum;
    }

    /// The busiest channel's load over the mean.
    pub fn imbalance(&self) -> f64 {
        let channels = self.totals.len() as f64;
        let total: f64 = self.totals.iter().sum();
        let busiest = self.totals.iter().copied().fold(0.0, f64::max);
        let pairs = total * total - self.own_pairs;
        if total == 0.0 {
            return 1.0;
        }
        if self.complete || pairs <= 0.0 {
            return busiest * channels / total;
        }
        let meetings = self.totals.iter().map(|load| load * load).sum::<f64>() - self.own_meetings;
        // A channel's variance if every wave's pattern were shifted to a channel at random.
        let variance = (self.own_meetings - self.own_pairs / channels).max(0.0) / channels;
        let chance = variance
            * channels
            * (2.0 * self.own_meetings * channels / self.own_pairs * channels).sqrt()
            / pairs;
        let by_meetings = meetings * channels / pairs;
        let by_busiest = (busiest - SIGNIFICANT * variance.sqrt()) * channels / total;
        let significant = by_meetings > 1.0 + SIGNIFICANT * chance + f64::EPSILON.sqrt();
        let estimate = if significant {
            by_meetings.max(by_busiest)
        } else {
            1.0
        };
        estimate.min(channels)
    }

    /// Each channel's share; even unless the sample shows otherwise.
    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.totals.iter().sum();
        let uneven = self.imbalance() > 1.0;
        let share = |load: &f64| {
            if uneven {
                load / total
            } else {
                1.0 / self.totals.len() as f64
            }
        };
        self.totals.iter().map(share).collect()
    }
}

/// The L2s' sets that addresses tell apart: those of one run on each XCD.
pub(super) fn l2_sets(device: &Structure) -> usize {
    (device.chip.dies as usize) << set_run_bits(LineShape::of(device).bits, device)
}

/// The shares of a request's blocks that go past the L1, and on to memory.
pub(super) fn passing(request: &Request, sites: &Sites) -> [f64; 2] {
    let Some(site) = sites.get(&request.site).filter(|site| site.past_l1 > 0.0) else {
        return [0.0; 2];
    };
    // Scattered requests go on to memory at least once for each block of their region.
    let to_memory = request.scatter.map_or(site.past_l2, |law| {
        let per_place = (law.spacing.0 / BLOCK_BYTES as f64).min(1.0);
        (law.slots as f64 * per_place).min(site.past_l1)
    });
    [
        site.past_l1 / site.blocks,
        (to_memory / site.blocks).min(1.0),
    ]
}

impl Spread {
    /// The spread among the workgroups of one round. If its channels are uneven, that may be
    /// chance, or hold for those workgroups only, so others from all over the launch decide.
    pub fn in_flight(glimpses: &Glimpses<'_>) -> Result<Self> {
        let (start, resident) = (glimpses.start(), glimpses.dispatch.resident);
        let mut first = Self::of(glimpses, start..start + resident, 0)?;
        let Imbalances {
            l2,
            reads,
            writes,
            dram,
        } = first.channels;
        if [l2, reads, writes, dram] == [1.0; 4] || first.l2.complete {
            return Ok(first);
        }
        let starts = 0..glimpses.dispatch.count - resident + 1;
        let starts: Vec<_> = stratified(starts, SECOND_LOOKS).collect();
        let mut others = Vec::new();
        for (look, &(start, _)) in (1..=SECOND_LOOKS).zip(starts.iter().cycle()) {
            if glimpses.left.get() > 0 {
                others.push(Self::of(glimpses, start..start + resident, look)?.channels);
            }
        }
        let sum = others.iter().copied().reduce(|sum, other| sum + other);
        first.channels = sum.map_or(first.channels, |sum| sum / others.len() as f64);
        Ok(first)
    }

    /// The spread of the first accesses of a range of workgroups. Each `look` takes other waves.
    pub fn of(glimpses: &Glimpses<'_>, workgroups: Range<u64>, look: u64) -> Result<Self> {
        let (device, sites) = (glimpses.reader.device, glimpses.sites);
        let per_workgroup = u64::from(glimpses.reader.program.launch().waves_per_workgroup());
        let waves = (workgroups.end - workgroups.start) * per_workgroup;
        let channels = channels_per_xcd(device) as usize;
        let complete = waves <= 2 * SAMPLED_WAVES;
        let loads = |channels| ChannelLoad::new(channels, complete);
        let [mut l2, mut reads, mut writes] = [channels; 3].map(loads);
        let mut dram = loads(memory_channels(device).map_or(channels, |own| own as usize));
        let (mut sets, mut l1_sets) = (loads(l2_sets(device)), loads(device.l1.tag_banks as usize));
        let mut banks = [(); 2].map(|()| vec![0.0; banks(device)]);
        let (in_l2, in_memory) = (ChannelMap::of_l2(device), ChannelMap::of_memory(device));
        let mut pages = FxHashSet::default();
        for (index, _) in stratified(
            0..waves,
            if complete {
                waves
            } else {
                SAMPLED_WAVES - look
            },
        ) {
            let log = glimpses.wave(workgroups.start, index, glimpses.stage(&workgroups, index))?;
            for (request, blocks) in log.requests() {
                let [past_l1, past_l2] = passing(request, sites);
                if past_l1 == 0.0 {
                    continue;
                }
                let (of_kind, banks) = match request.kind {
                    AccessKind::Load => (&mut reads, &mut banks[0]),
                    AccessKind::Store | AccessKind::Atomic => (&mut writes, &mut banks[1]),
                };
                for block in blocks {
                    let channel = in_l2.channel(block.address);
                    l2.wave[channel] += past_l1;
                    of_kind.wave[channel] += past_l1;
                    dram.wave[in_memory
                        .as_ref()
                        .map_or(channel, |own| own.channel(block.address))] += past_l2;
                    banks[bank_of(block.address, device)] += past_l2;
                }
                // Their law gives the pages of scattered requests, which a sample would not.
                if request.scatter.is_none() {
                    let by_page =
                        blocks.chunk_by(|a, b| a.address >> PAGE_BITS == b.address >> PAGE_BITS);
                    pages.extend(by_page.map(|page| page[0].address >> PAGE_BITS));
                }
            }
            l1_sets.add_l1_misses(&log, sites, device);
            sets.add_l2_misses(&log, sites, device);
            for load in [&mut l2, &mut reads, &mut writes, &mut dram] {
                load.end_wave();
            }
        }
        Ok(Self {
            channels: Imbalances {
                l2: l2.imbalance(),
                reads: reads.imbalance(),
                writes: writes.imbalance(),
                dram: dram.imbalance(),
            },
            l2,
            l2_sets: sets.imbalance(),
            l1_sets: l1_sets.imbalance(),
            banks,
            pages: Bytes((pages.len() << PAGE_BITS) as f64),
        })
    }
}
