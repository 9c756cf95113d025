//! A launch summed up in plain numbers, for the timing equations.
//!
//! Only a library operator's depends on fitted values, so any other serves a whole calibration or a
//! sweep over timing parameters. It holds no kernel name and no measured time.

use super::{Caveat, DramTraffic, Instructions, L1Traffic, L2Traffic, Launch, LibraryCall};
use crate::units::Bytes;
use derive_more::{AddAssign, Mul};
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Demand {
    pub launch: Launch,
    /// `None`, here and below, where a partial profile does not tell.
    pub instructions: Option<Arc<Instructions>>,
    pub l1: Option<L1Traffic>,
    pub origin: Origin,
    /// Its strata. Empty where all waves are alike, or are not known to differ.
    pub strata: Vec<StratumDemand>,
    pub caveats: Vec<Caveat>,
    pub tried: Option<Arc<Tried>>,
    /// For a library's operator: its call, and that call's lesser launches, such as a copy of the bias.
    pub library: Option<Arc<LibraryCall>>,
    pub others: Vec<Self>,
}

/// What a launch that rests on a guess asks for on other data.
#[derive(Debug, PartialEq)]
pub(crate) struct Tried {
    /// On the lightest and the heaviest that is plausible, unless the kernel fails on it.
    pub demands: [Option<Demand>; 2],
    /// What the user can do to settle it, as a clause.
    pub remedy: String,
}

impl Demand {
    /// The bytes of the lines that it reads or writes, each counted once. A profile does not tell.
    pub fn compulsory(&self) -> Option<Bytes> {
        let Origin::Streams { locality, .. } = &self.origin else {
            return None;
        };
        let lines = locality.pooled.as_deref().unwrap_or(locality).compulsory;
        Some(lines.fetched + lines.dirtied)
    }

    /// The sum of some figure over its call's launches, as far as those are asked about.
    pub fn in_all<T, E>(&self, figure: impl Fn(&Self) -> Result<T, E>) -> Result<T, E>
    where
        T: std::ops::Add<Output = T> + std::ops::Mul<f64, Output = T>,
    {
        let own = figure(self)?;
        let Some(call) = &self.library else {
            return Ok(own);
        };
        let all = (self.others.iter()).try_fold(own, |sum, other| Ok(sum + figure(other)?))?;
        Ok(all * call.share)
    }

    /// Whether it comes from a profile that lacks the instructions or the memory traffic.
    pub fn is_partial(&self) -> bool {
        self.instructions.is_none() || matches!(self.origin, Origin::Profile { dram: None, .. })
    }

    /// Whether an address, a branch or a trip count depends on data that had to be assumed.
    pub fn assumes_data(&self) -> bool {
        (self.caveats.iter()).any(|caveat| matches!(caveat, Caveat::Assumed(_)))
    }

    /// The demand after other launches, as [`Locality::displaced`] tells of them.
    pub fn after(&self, displaced: &[(f64, Bytes)]) -> Self {
        let mut demand = self.changed(&|own| {
            if let Origin::Streams { locality, .. } = &mut own.origin {
                locality.displaced = displaced.to_vec();
                (locality.pooled.iter_mut())
                    .for_each(|pooled| pooled.displaced = displaced.to_vec());
            }
        });
        demand.tried = self.tried.as_ref().map(|tried| {
            let after = |other: &Option<Self>| Some(other.as_ref()?.after(displaced));
            let (demands, remedy) = (tried.demands.each_ref().map(after), tried.remedy.clone());
            Arc::new(Tried { demands, remedy })
        });
        demand
    }

    /// By how much other launches have pushed back at least half of its data.
    pub fn displaced(&self) -> Bytes {
        let Origin::Streams { locality, .. } = &self.origin else {
            return Bytes(0.0);
        };
        let mut share = 0.0;
        let median = locality.displaced.iter().rev().find(|own| {
            share += own.0;
            share >= 0.5
        });
        median.map_or(Bytes(0.0), |own| own.1)
    }

    /// The demand, and that of each of its strata, after one change.
    pub fn changed(&self, change: &dyn Fn(&mut Self)) -> Self {
        let mut demand = self.clone();
        for stratum in &mut demand.strata {
            change(&mut stratum.demand);
            stratum.longest_wave.iter_mut().for_each(change);
        }
        change(&mut demand);
        demand
    }
}

/// The workgroups of a launch that do about the same work.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct StratumDemand {
    /// Their part of the launch's demand, as a launch of its own that shares the caches.
    pub demand: Demand,
    /// Where a workgroup's waves differ, the same as if all were like the longest.
    pub longest_wave: Option<Demand>,
    /// The vector work of the busiest SIMD, over an even share.
    pub simd_imbalance: f64,
    /// A rough measure of a member's longest wave, in instructions.
    pub length: f64,
    /// The places in the order of dispatch of evenly spaced members, from the first to the last.
    pub places: Vec<f64>,
    /// The least length of the workgroups that stay about as long as these, and where those land.
    pub lingering: f64,
    pub placement: Placement,
}

impl StratumDemand {
    /// About where in the order of dispatch its `rank`th member comes.
    pub fn place(&self, rank: f64) -> f64 {
        let last = self.places.len() - 1;
        let members = (self.demand.launch.workgroup_count() - 1).max(1) as f64;
        let at = (rank * last as f64 / members).clamp(0.0, last as f64);
        let [before, after] = [at.floor(), at.ceil()].map(|at| self.places[at as usize]);
        before + (after - before) * at.fract()
    }
}

/// How some workgroups fall on the compute units.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Placement {
    /// How many are resident before some compute unit gets its first, its second and so on.
    pub crowding: Vec<f64>,
    /// The share of the device's slots that they can fill.
    pub reach: f64,
    /// Whether short workgroups before or between them leave it to chance which ones share a compute unit.
    pub is_by_chance: bool,
}

impl Placement {
    /// How many of so many resident ones share the busiest compute unit.
    pub fn on_busiest_cu(&self, resident: f64) -> f64 {
        let reached = self
            .crowding
            .partition_point(|&before| before + 0.5 <= resident);
        reached.max(1) as f64
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin {
    /// Work counters: the traffic is known, but not the addresses or the order of instructions.
    Profile {
        l2: Option<L2Traffic>,
        dram: Option<DramTraffic>,
        /// The busiest L2 channel's requests over an even share of those in use.
        l2_imbalance: Option<f64>,
        /// Misses of all the instruction caches.
        code_misses: f64,
        /// Whether some kind of work was not recorded, and stands here as 0.
        has_gaps: bool,
        understated: Understated,
        replicated: Replicated,
    },
    /// Wave streams: the traffic follows from locality and the size of the L2.
    Streams {
        waits: Waits,
        locality: Box<Locality>,
    },
}

/// What a profile may understate.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Understated {
    pub lds: bool,
    pub agprs: bool,
    /// The bytes read from memory, by half.
    pub fetched: bool,
    /// The matrix instructions, which it does not tell from other slow ones.
    pub matrix: bool,
}

/// What several XCDs fetch of a profile's lines, beyond what the one that it was recorded on did.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Replicated {
    /// If workgroups that share a line fall on the XCDs at random. The traffic includes this.
    pub likely: Bytes,
    /// If each falls on another.
    pub most: Bytes,
}

/// The round trips that waves make one after another, summed over a launch.
#[derive(Debug, Clone, Copy, Default, PartialEq, AddAssign, Mul)]
pub(crate) struct Waits {
    /// Waits for global loads; loads that are in flight together make one.
    pub loads: f64,
    /// Those of them in which something misses the L1.
    pub beyond_l1: f64,
    /// Those of these that ask for a line which is new to the workgroup, and those that wait for one,
    /// whoever asked.
    pub opening: f64,
    pub for_new_lines: f64,
    /// The requests of those waits to the L2's channels; lines of one channel's interleave block make one.
    pub interleave_blocks: f64,
    /// Those of all the waits for loads in which an earlier store must be acknowledged too.
    pub behind_stores: f64,
    /// Waits for stores alone, as at the end of a wave.
    pub stores: f64,
    /// Those of all these that take in an atomic.
    pub atomics: f64,
    pub scalar: f64,
    /// Stalls in units of the LDS's latency, and of the length of a matrix instruction.
    pub lds: f64,
    pub matrix: f64,
    /// Turns to issue that pass between a load and its wait, and so cost no time of their own.
    pub shadowed: f64,
}

/// Where and when a launch's L2 requests fall. A line counts as another one on each XCD.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Locality {
    /// L2 requests; `misses` is left to the timing step.
    pub requests: L2Traffic,
    pub requested: Requested,
    /// The traffic of a cache that never evicts a line.
    pub compulsory: Lines,
    /// What it adds for each reuse distance that a cache cannot bridge, and how those were found.
    pub reuses: Vec<Reuse>,
    pub method: ReuseMethod,
    /// The distinct lines of the whole launch.
    pub footprint: Bytes,
    /// The shares of it that other launches have pushed back, and by how much data. The nearest come first.
    pub displaced: Vec<(f64, Bytes)>,
    /// Bytes that the work-items load and store.
    pub useful: Bytes,
    /// The sum of the address ranges that the launch reaches in each buffer.
    pub extent: Bytes,
    /// The pages that the requests in flight fall on.
    pub pages: Bytes,
    /// The pages that the lanes of the mean memory instruction fall on.
    pub pages_per_access: f64,
    /// Buffers, or far-apart parts of one, that a wave reaches.
    pub streams: f64,
    /// The busiest channel's load among the requests in flight, over an even share.
    pub l2_imbalance: f64,
    /// The same among the reads alone, and among the stores and atomics.
    pub read_imbalance: f64,
    pub write_imbalance: f64,
    /// The same among those that go on to memory.
    pub dram_imbalance: f64,
    /// The L2's, if its channels had no hash.
    pub unhashed_imbalance: f64,
    /// The turns on the line that takes most atomics, for each atomic request.
    pub hot_line: f64,
    /// How many times fuller than an even share the sets are that new lines enter.
    pub set_imbalance: f64,
    /// The share of memory's reads, and of its writes, that meet in one bank of each channel.
    pub bank_shares: [f64; 2],
    /// How many times fuller than an even share the L1's sets are that misses in flight hold.
    pub l1_set_imbalance: f64,
    /// The share of the L1's misses that are conflict misses among co-resident workgroups.
    pub l1_crowding: f64,
    /// How many times its longest wave a workgroup lasts at most, where waves take turns at barriers.
    pub turns: f64,
    /// Each channel's share of the whole launch.
    pub channel_shares: Vec<f64>,
    pub non_temporal_loads: bool,
    /// The share of the accesses that go to scratch.
    pub spilled: f64,
    /// Whether addresses, branches or trip counts follow the contents of the user's buffers.
    pub follows_data: bool,
    pub has_stores: bool,
    /// How many XCDs' worth stands idle beside the busiest one.
    pub idle_xcds: f64,
    /// The same requests as one cache for all XCDs meets them, unless that makes no difference.
    pub pooled: Option<Box<Self>>,
}

impl Locality {
    /// Whether its addresses follow strides, and neither chance nor data.
    pub fn is_regular(&self) -> bool {
        self.method != ReuseMethod::Shards
            && (self.reuses.iter()).all(|own| own.source != ReuseSource::Random)
    }

    /// The same with so many times the requests for each line.
    pub fn times(&self, factor: f64) -> Self {
        let scaled = |reuse: &Reuse| Reuse {
            lines: reuse.lines * factor,
            ..*reuse
        };
        Self {
            compulsory: self.compulsory * factor,
            reuses: self.reuses.iter().map(scaled).collect(),
            pooled: (self.pooled.as_ref()).map(|pooled| Box::new(pooled.times(factor))),
            ..self.clone()
        }
    }
}

/// The reads that reach the L2: of lines that are new to their workgroup, and of the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, AddAssign, Mul)]
pub(crate) struct Requested {
    /// The loads that wait for any of the former, whoever asked for it.
    pub new_loads: f64,
    pub new_lines: f64,
    pub new_bytes: Bytes,
    pub repeated_lines: f64,
    pub repeated_bytes: Bytes,
}

impl Requested {
    /// Adds reads of which this share is `new`.
    pub fn add(&mut self, lines: f64, bytes: Bytes, new: f64) {
        self.new_lines += lines * new;
        self.new_bytes += bytes * new;
        self.repeated_lines += lines * (1.0 - new);
        self.repeated_bytes += bytes * (1.0 - new);
    }
}

/// How the reuse distances of a launch were found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReuseMethod {
    /// The launch is so small that every access was followed.
    Replay,
    /// They were solved for, since all addresses are piecewise affine or follow a stated law of chance.
    #[default]
    Affine,
    /// Some addresses are not affine, so a hashed sample of their lines was followed through a trace.
    Shards,
}

/// What a group of requests costs if they all miss the L2.
#[derive(Debug, Clone, Copy, Default, PartialEq, AddAssign, Mul)]
pub(crate) struct Lines {
    /// Lines that are allocated.
    pub touched: f64,
    /// What is fetched for them; a store fetches nothing.
    pub fetched: Bytes,
    /// Other workgroups' loads of that while it is on its way. They hit, but wait.
    pub pending_hits: f64,
    /// What is written back in the end.
    pub dirtied: Bytes,
    /// The sectors of it that are written in part only.
    pub partial: Bytes,
    pub activations: Activations,
}

impl Lines {
    /// The part that is paid if the lines are written back, but stay.
    pub fn written(self) -> Self {
        let Activations {
            reading,
            writing,
            adjoining,
            ..
        } = self.activations;
        Self {
            activations: Activations {
                reading: 0.0,
                adjoining: adjoining * writing / (reading + writing),
                ..self.activations
            },
            dirtied: self.dirtied,
            partial: self.partial,
            ..Self::default()
        }
    }
}

/// Row activations in memory, if no row were found open. One serves what is wanted, at one time, of one
/// interleave block.
#[derive(Debug, Clone, Copy, Default, PartialEq, AddAssign, Mul)]
pub(crate) struct Activations {
    pub reading: f64,
    pub writing: f64,
    /// Those of both that are part of a run through memory, and so may find their row open.
    pub adjoining: f64,
    /// Those in which a sector must be read before it can be written.
    pub merging: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Reuse {
    pub lines: Lines,
    /// Distinct data that passes through the L2 between the two touches, if workgroups are evenly
    /// staggered.
    pub distance: Bytes,
    /// The share whose earlier toucher is another workgroup that is resident at the same time.
    pub concurrent: f64,
    pub source: ReuseSource,
}

/// Who last touched a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReuseSource {
    /// The same workgroup.
    Own,
    /// Another, at a distance that the addresses' coefficients fix.
    Other,
    /// Any workgroup, since the addresses are irregular.
    Random,
}
