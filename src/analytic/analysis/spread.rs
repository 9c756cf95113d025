//! How a launch's requests spread over L2 channels, sets and pages.
//!
//! The requests in flight are the first accesses of the workgroups that are resident together.
//! A sample of their waves would look uneven by chance, so imbalance is judged by how often
//! requests of two different waves meet in a channel, and chance is subtracted.

use super::glimpse::{Glimpse, Glimpses};
use super::reuse::LineShape;
use crate::Result;
use crate::device::Structure;
use crate::hardware::channel::{ChannelMap, channels_per_xcd, memory_channels, set_run_bits};
use crate::hardware::dram::{bank_of, banks};
use crate::hardware::translation::PAGE_BITS;
use crate::statistics::modulo;
use crate::units::Bytes;
use crate::work::AccessKind;
use crate::work::sampler::stratified;
use derive_more::{Add, Div};
use rustc_hash::FxHashSet;
use std::ops::Range;

const SAMPLED_WAVES: u64 = 64;
const SECOND_LOOKS: u64 = 3;
/// Looping waves stay on one channel for long, so many more are read where a few may be hot. Past this
/// imbalance, the first sample shows enough.
const MORE_WAVES: u64 = 512;
const PLAIN: f64 = 4.0;
/// Standard deviations beyond which unevenness is not chance.
const SIGNIFICANT: f64 = 4.0;

/// The busiest one's load over the mean, for each kind of load.
#[derive(Clone, Copy, PartialEq, Add, Div)]
pub(super) struct Imbalances {
    pub l2: f64,
    /// The reads among those, and the stores and atomics.
    pub reads: f64,
    pub writes: f64,
    pub dram: f64,
    /// What the L2's would be if its channels had no hash.
    pub unhashed: f64,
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
    /// The sum of the squares of the waves' loads on each channel, and the waves that have any load.
    squares: Vec<f64>,
    waves: f64,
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
            squares: vec![0.0; channels],
            waves: 0.0,
            wave: vec![0.0; channels],
            own_meetings: 0.0,
            own_pairs: 0.0,
            complete,
        }
    }

    /// Takes the sets of the L1 for channels, and adds a wave's misses. A loop has those of one
    /// iteration in flight.
    pub fn add_l1_misses(&mut self, glimpse: &Glimpse, device: &Structure) {
        let (line_bits, sets) = (device.l1.line.ilog2(), self.wave.len() as u64);
        let mut latest = None;
        for (request, blocks, [past_l1, _]) in glimpse.requests().filter(|own| own.2[0] > 0.0) {
            if latest.replace(request.site) >= Some(request.site) {
                break;
            }
            if request.kind == AccessKind::Load {
                for block in blocks {
                    self.wave[modulo(block.address >> line_bits, sets) as usize] += past_l1;
                }
            }
        }
        self.end_wave();
    }

    /// The same for its XCD's L2, with [`l2_sets`].
    pub fn add_l2_misses(&mut self, glimpse: &Glimpse, device: &Structure) {
        let (line_bits, xcds) = (LineShape::of(device).bits, device.chip.dies as usize);
        let sets = self.wave.len() / xcds;
        let own = &mut self.wave[(glimpse.log.workgroup % xcds as u64) as usize * sets..];
        for (_, blocks, [_, past_l2]) in glimpse.requests() {
            for block in blocks {
                own[(block.address >> line_bits) as usize & (sets - 1)] += past_l2;
            }
        }
        self.end_wave();
    }

    pub fn add(&mut self, channel: usize, load: f64) {
        self.wave[channel] += load;
    }

    pub fn end_wave(&mut self) {
        let wave = &mut self.wave;
        if wave.iter().all(|&load| load == 0.0) {
            return;
        }
        let (mut sum, mut squares) = (0.0, 0.0);
        for ((total, square), load) in self.totals.iter_mut().zip(&mut self.squares).zip(wave) {
            let load = std::mem::take(load);
            *square += load * load;
            (*total, sum, squares) = (*total + load, sum + load, squares + load * load);
        }
        self.waves += 1.0;
        self.own_meetings += squares;
        self.own_pairs += sum * sum;
    }

    /// How many times more often than on even channels two waves' requests meet, and the standard
    /// deviation of that by chance. `None` if the sample speaks for itself.
    fn meetings(&self) -> Option<[f64; 2]> {
        let channels = self.totals.len() as f64;
        let pairs = self.totals.iter().sum::<f64>().powi(2) - self.own_pairs;
        let meetings = self.totals.iter().map(|load| load * load).sum::<f64>() - self.own_meetings;
        let spreading = channels * (2.0 * self.own_meetings / self.own_pairs).sqrt();
        let chance = self.variance() * channels * spreading / pairs + f64::EPSILON;
        (!self.complete && pairs > 0.0).then_some([meetings * channels / pairs, chance])
    }

    /// A channel's, if every wave's pattern were shifted to a channel at random.
    fn variance(&self) -> f64 {
        let channels = self.totals.len() as f64;
        (self.own_meetings - self.own_pairs / channels).max(0.0) / channels
    }

    fn is_in_doubt(&self) -> bool {
        let is_likely = |[meetings, chance]: [f64; 2]| {
            meetings > 1.0 + chance + f64::EPSILON.sqrt() && meetings < PLAIN
        };
        self.meetings().is_some_and(is_likely)
    }

    /// The busiest channel's load over the mean.
    pub fn imbalance(&self) -> f64 {
        let (channels, total) = (self.totals.len() as f64, self.totals.iter().sum::<f64>());
        let busiest = self.totals.iter().copied().fold(0.0, f64::max);
        match self.meetings() {
            _ if total == 0.0 => 1.0,
            None => busiest * channels / total,
            Some([meetings, chance])
                if meetings > 1.0 + SIGNIFICANT * chance + f64::EPSILON.sqrt() =>
            {
                let surely = |(load, squares): (&f64, &f64)| {
                    let variance = (squares - load * load / self.waves).max(0.0);
                    (load - SIGNIFICANT * variance.sqrt()) * channels / total
                };
                let loads = self.totals.iter().zip(&self.squares);
                loads.map(surely).fold(meetings, f64::max).min(channels)
            }
            Some(_) => 1.0,
        }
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
            ..
        } = first.channels;
        if [l2, reads, writes, dram] == [1.0; 4] || first.l2.complete {
            return Ok(first);
        }
        let starts = 0..glimpses.dispatch.count - resident + 1;
        let starts: Vec<_> = stratified(starts, SECOND_LOOKS).collect();
        let mut others = Vec::new();
        for (look, &(start, _)) in (1..=SECOND_LOOKS).zip(starts.iter().cycle()) {
            if !glimpses.is_spent() {
                others.push(Self::of(glimpses, start..start + resident, look)?.channels);
            }
        }
        let sum = others.iter().copied().reduce(|sum, other| sum + other);
        first.channels = sum.map_or(first.channels, |sum| sum / others.len() as f64);
        Ok(first)
    }

    /// The spread of the first accesses of a range of workgroups. Each `look` takes other waves.
    pub fn of(glimpses: &Glimpses<'_>, workgroups: Range<u64>, look: u64) -> Result<Self> {
        let first = Self::sampled(glimpses, workgroups.clone(), SAMPLED_WAVES - look)?;
        match glimpses.has_loops.get() && first.l2.is_in_doubt() && glimpses.can_afford(MORE_WAVES)
        {
            true => Self::sampled(glimpses, workgroups, MORE_WAVES - look),
            false => Ok(first),
        }
    }

    fn sampled(glimpses: &Glimpses<'_>, workgroups: Range<u64>, count: u64) -> Result<Self> {
        let device = glimpses.reader.device;
        let per_workgroup = u64::from(glimpses.reader.program.launch().waves_per_workgroup());
        let waves = (workgroups.end - workgroups.start) * per_workgroup;
        let channels = channels_per_xcd(device) as usize;
        let complete = waves <= 2 * SAMPLED_WAVES;
        let loads = |channels| ChannelLoad::new(channels, complete);
        let [mut l2, mut reads, mut writes, mut unhashed] = [channels; 4].map(loads);
        let mut dram = loads(memory_channels(device).map_or(channels, |own| own as usize));
        let (mut sets, mut l1_sets) = (loads(l2_sets(device)), loads(device.l1.tag_banks as usize));
        let mut banks = [(); 2].map(|()| vec![0.0; banks(device)]);
        let (in_l2, in_memory) = (ChannelMap::of_l2(device), ChannelMap::of_memory(device));
        let without_hash = ChannelMap::unhashed(device);
        let (mut pages, stage) = (
            FxHashSet::default(),
            glimpses.dispatch.stages(workgroups.clone()),
        );
        for (index, _) in stratified(0..waves, if complete { waves } else { count }) {
            let glimpse = glimpses.wave(
                workgroups.start,
                index,
                stage(workgroups.start + index / per_workgroup),
            )?;
            for (request, blocks, [past_l1, past_l2]) in glimpse.requests() {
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
                    unhashed.wave[without_hash.channel(block.address)] += past_l1;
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
            l1_sets.add_l1_misses(&glimpse, device);
            sets.add_l2_misses(&glimpse, device);
            for load in [&mut l2, &mut reads, &mut writes, &mut dram, &mut unhashed] {
                load.end_wave();
            }
        }
        Ok(Self {
            channels: Imbalances {
                l2: l2.imbalance(),
                reads: reads.imbalance(),
                writes: writes.imbalance(),
                dram: dram.imbalance(),
                unhashed: unhashed.imbalance(),
            },
            l2,
            l2_sets: sets.imbalance(),
            l1_sets: l1_sets.imbalance(),
            banks,
            pages: Bytes((pages.len() << PAGE_BITS) as f64),
        })
    }
}
