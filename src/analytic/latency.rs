//! The lifetime of a workgroup on an idle device.
//!
//! ```text
//! lifetime = issuing + Σ round trips × their latency + straggling + taking turns + turnover
//! ```
//!
//! A trip ends with the slowest of its lines, and goes to memory unless all of them are in the L2.
//! Those in one channel's interleave block of memory come together, and the slowest of `k` interleave blocks takes
//! `1 + l2.latency_spread × ln k` times as long as one, up to the number of channels.
//! Address translation misses for the share of the pages in use that the TLBs do not reach.
//!
//! The L1 answers in order, so a short trip also waits for the longer ones that other workgroups
//! have set out on before it. Those are taken to come at random.
//!
//! A workgroup holds its slots until its slowest wave ends, by the same law. Waves that meet at barriers
//! reach each unit together, so the last of them waits for all the others' turns there.
//!
//! What a wave issues between a load and its wait hides behind the trip. A line holds a way of its
//! L1 set for the whole trip, so workgroups that miss more than those sets hold go in turn.

use super::issue;
use super::l1;
use super::l2::ReadGroup;
use super::queueing::overlap;
use super::resolved::ResolvedDemand;
use crate::Result;
use crate::device::Device;
use crate::hardware::issue::release_cycles;
use crate::hardware::{lds, llc};
use crate::units::{Bytes, Cycles};
use crate::work::{BLOCK_BYTES, Launch, Stall, WaveTime};

/// Steps towards the lifetime in which the neighbours' trips are spread.
const NEIGHBOUR_STEPS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Lifetime {
    /// From one workgroup's launch to that of the next in its slots.
    pub whole: Cycles,
    /// What it adds if every trip for new lines waits for another workgroup that is fetching them, and
    /// the share of those trips that do.
    behind_leaders: Cycles,
    pending_hits: f64,
    /// How long its misses would fill all the room that the L1 has for them.
    pub in_l1: Cycles,
    /// What its mean wave does meanwhile. For the rest the slots stand empty.
    pub parts: WaveTime,
    /// From an L1 miss to its data, and from an L2 miss.
    pub miss_latency: Cycles,
    pub fabric_latency: Cycles,
}

impl Lifetime {
    /// `neighbours` other workgroups, each at its own stage, use the same L1.
    pub fn of(
        work: &ResolvedDemand<'_>,
        launch: &Launch,
        neighbours: f64,
        device: &Device,
    ) -> Result<Self> {
        let (waits, waves) = (work.waits, launch.waves());
        let issuing = issue::own_cycles(&work.issued, waits.matrix, device)?;
        let serial = device.lds.bank_busy * work.issued.lds_unaligned;
        let working = issuing + device.lds.latency * waits.lds + serial;
        let trips = Trips::of(work, device);
        // A wave also waits for its own part of the L1's time.
        let loading =
            device.l1.latency * waits.loads + trips.latency() + l1::busy(&work.l1, device);
        let hidden = (device.issue.simple * waits.shadowed)
            .min(device.l1.latency * waits.loads + trips.latency());
        let [issuing_turns, loading_turns] = taking_turns(work, launch, issuing, device)?;
        let [body, turns] = match work.prefetches {
            true => {
                let both = |parts| overlap(device.empirical.prefetch_exponent, parts);
                let body = both([working, loading]);
                [
                    body,
                    both([working + issuing_turns, loading + loading_turns]) - body,
                ]
            }
            false => [working + loading - hidden, issuing_turns + loading_turns],
        };
        let scalar = device.issue.scalar_load * waits.scalar;
        let writing = device.l2.write_latency * waits.stores
            + trips.behind_stores(waits.behind_stores, device)
            + passed_on(work, device)
            + release_cycles(&work.issued, 1.0, device);
        let later_waves = f64::from(launch.waves_per_workgroup() - 1);
        let vacant = device.launch.turnover + device.launch.wave_spacing * later_waves;
        let straggling = trips.straggling(work, launch, device);
        let alone = (body + scalar + writing + straggling + turns) / waves + vacant;
        let mut whole = alone;
        if neighbours > 0.0 && trips.to_l2 + trips.to_memory > 0.0 {
            for _ in 0..NEIGHBOUR_STEPS {
                let held_up = trips.held_up(neighbours / (whole.0 * waves)) / waves;
                whole = (whole + alone + held_up) / 2.0;
            }
        }
        let mut parts = WaveTime::default();
        let executing = issue::executing_cycles(&work.issued, device).min(issuing);
        let unstalled = issue::issue_cycles(&work.issued, device).later(executing);
        parts[Stall::Executing] = executing;
        parts[Stall::MatrixBusy] = issuing - unstalled;
        // After a branch a wave waits for its instructions.
        parts[Stall::ScalarOrLds] = working - issuing + scalar + (unstalled - executing);
        parts[Stall::Memory] = body - working + (whole - alone) * waves;
        parts[Stall::Draining] = writing;
        // Without a barrier, a wave ends and leaves its slot empty until the slowest has.
        parts[Stall::Barrier] =
            (straggling + turns) * (work.issued.barriers / (work.issued.barriers + waves));
        let fills = work.l1.read_requests / launch.workgroup_count() as f64;
        let trip = device.l1.latency + trips.holding_ways(work, device);
        Ok(Self {
            whole,
            behind_leaders: trips.behind_leaders(work, device) / waves,
            pending_hits: work.reads.pending_hits,
            in_l1: trip * (fills * work.l1_crowding),
            parts: parts * waves.recip(),
            fabric_latency: memory_latency(1.0, work, device),
            miss_latency: miss_latency([1.0; 2], mean_miss_chance(work), work, device),
        })
    }

    /// The time of so many `lifetimes` that keep pace with the workgroups which fetch their lines. That
    /// overlaps fully with the time under load, since one that is held up otherwise falls behind, and
    /// then finds its lines in the L2.
    pub fn paced(&self, loaded: Cycles, lifetimes: f64) -> Cycles {
        if self.pending_hits == 0.0 {
            return loaded;
        }
        let in_convoy = (self.whole + self.behind_leaders) * lifetimes;
        loaded + (in_convoy - loaded).later(Cycles(0.0)) * self.pending_hits
    }
}

/// What waves in step wait for the others of their workgroup, to issue and to load. Each can issue while the LDS serves those.
fn taking_turns(
    work: &ResolvedDemand<'_>,
    launch: &Launch,
    issuing: Cycles,
    device: &Device,
) -> Result<[Cycles; 2]> {
    if work.in_step == 0.0 {
        return Ok([Cycles(0.0); 2]);
    }
    let waves = f64::from(launch.waves_per_workgroup());
    let (vector, matrix) = issue::simd_cycles(&work.issued, 1.0, device)?;
    let on_simd = vector.max(matrix) * (waves / f64::from(device.cu.simds) - 1.0).max(0.0);
    let in_lds = lds::busy(&work.issued, device) * (waves - 1.0) - issuing;
    Ok([
        on_simd.max(in_lds),
        l1::busy(&work.l1, device) * (waves - 1.0),
    ]
    .map(|turns| turns * work.in_step))
}

/// What the waits for atomics add to those for stores, where the L2s pass them on.
fn passed_on(work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
    if work.waits.atomics == 0.0 || !device.arch().traits().atomics_pass_l2 {
        return Cycles(0.0);
    }
    let requests = (work.l1.atomic_requests / work.waits.atomics).max(1.0);
    let spreading = 1.0 + device.l2.latency_spread * requests.ln();
    (miss_latency([requests, spreading], 1.0, work, device) - device.l2.latency * spreading)
        * work.waits.atomics
}

/// A launch's round trips for loads, by how far they go, and what that adds to an L1 hit.
struct Trips {
    to_l1: f64,
    to_l2: f64,
    to_memory: f64,
    l2: Cycles,
    memory: Cycles,
    /// How many times later than one interleave block the slowest of a trip's is.
    spreading: f64,
}

impl Trips {
    fn of(work: &ResolvedDemand<'_>, device: &Device) -> Self {
        let (waits, reads) = (work.waits, work.reads);
        let repeats = reads.repeated.lines / waits.beyond_l1.max(1.0);
        // The workgroup that leads others to their common lines misses all of those together.
        let opened = match (reads.opening.lines / waits.opening.max(1.0), reads.led()) {
            (lines, 0.0) => lines,
            (lines, led) => lines.powf(1.0 - led),
        };
        let to_l2 = waits.opening
            * all_hit(reads.opening, opened.max(1.0))
            * all_hit(reads.repeated, repeats)
            + (waits.beyond_l1 - waits.opening) * all_hit(reads.repeated, repeats.max(1.0));
        let interleave_blocks = (waits.interleave_blocks / waits.beyond_l1.max(1.0)).max(1.0);
        let channels = f64::from((device.l2.channels / device.chip.dies).max(1));
        let spreading = 1.0 + device.l2.latency_spread * interleave_blocks.min(channels).ln();
        Self {
            spreading,
            to_l1: (waits.loads - waits.beyond_l1).max(0.0),
            to_l2,
            to_memory: (waits.beyond_l1 - to_l2).max(0.0),
            l2: miss_latency([interleave_blocks, spreading], 0.0, work, device),
            memory: miss_latency([interleave_blocks, spreading], 1.0, work, device),
        }
    }

    fn latency(&self) -> Cycles {
        self.l2 * self.to_l2 + self.memory * self.to_memory
    }

    /// The mean that a trip past the L1 adds while it has a set to itself. Memory then has little
    /// else to do, so only the lines that open a row come with a spread.
    fn holding_ways(&self, work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
        let opening = (work.memory.pattern.rows * BLOCK_BYTES as f64).min(1.0);
        let further =
            (self.memory - self.l2) * opening + memory_latency(1.0, work, device) * (1.0 - opening);
        self.l2 + further * (self.to_memory / work.waits.beyond_l1.max(1.0))
    }

    /// What they would add by waiting for the lines that other workgroups are fetching.
    fn behind_leaders(&self, work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
        if work.reads.pending_hits == 0.0 {
            return Cycles(0.0);
        }
        let usual = self.latency() / work.waits.beyond_l1.max(1.0);
        let memory = llc::latency(work.reads.pending_hits_past_cache, device).at(work.clock);
        (self.l2 + memory * self.spreading - usual).max(Cycles(0.0)) * work.waits.for_new_lines
    }

    /// What so many of them wait longer, because an earlier store is acknowledged later than they end.
    fn behind_stores(&self, trips: f64, device: &Device) -> Cycles {
        let rest = |further: Cycles| {
            (device.l2.write_latency - device.l1.latency - further).max(Cycles(0.0))
        };
        let all = (self.to_l1 + self.to_l2 + self.to_memory).max(1.0);
        // Those that wait for little are the likeliest to find a store still on its way.
        let of_l1 = trips.min(self.to_l1);
        let of_l2 = (trips - of_l1) * self.to_l2 / (all - self.to_l1).max(1.0);
        rest(Cycles(0.0)) * of_l1 + rest(self.l2) * of_l2
    }

    /// What workgroups wait for their slowest waves. Between two barriers, luck evens out.
    fn straggling(&self, work: &ResolvedDemand<'_>, launch: &Launch, device: &Device) -> Cycles {
        let (spread, trips) = (device.l2.latency_spread, work.waits.beyond_l1.max(1.0));
        let meetings = ((work.issued.barriers + launch.waves()) / trips).min(1.0);
        let slowest = spread * f64::from(launch.waves_per_workgroup()).ln();
        let by_spread = self.latency() * (meetings.sqrt() * slowest / self.spreading);
        by_spread + self.at_edges(work, launch) * meetings.sqrt()
    }

    /// What the waves that hit would wait at each trip for those that miss a line of another XCD's.
    /// Such lines lie at the edges of a workgroup's data, so nearly every workgroup has a few.
    fn at_edges(&self, work: &ResolvedDemand<'_>, launch: &Launch) -> Cycles {
        if work.memory.replicated.0 == 0.0 {
            return Cycles(0.0);
        }
        let hitting = self.to_l2 / work.waits.beyond_l1.max(1.0);
        let any_misses = 1.0 - hitting.powf(f64::from(launch.waves_per_workgroup() - 1));
        let replicated = work.memory.replicated / work.memory.fabric.read.max(Bytes(1.0));
        (self.memory - self.l2) * (self.to_l2 * any_misses * replicated * (1.0 - work.reads.led()))
    }

    /// What they wait for the neighbours', of which `rate` times their number set out in a clock.
    fn held_up(&self, rate: f64) -> Cycles {
        // How much of a time before a trip passes, on average, until the latest of some others.
        let quiet = |time: Cycles, trips: f64| match time.0 * trips * rate {
            0.0 => time,
            expected => time * (-(-expected).exp_m1() / expected),
        };
        let further = self.memory - self.l2;
        let of_l2 = further - quiet(further, self.to_memory);
        let unhindered = (-further.0 * self.to_memory * rate).exp();
        let of_l1 = of_l2 + self.l2 - quiet(self.l2, self.to_l2 + self.to_memory) * unhindered;
        of_l1 * self.to_l1 + of_l2 * self.to_l2
    }
}

/// The chance that none of a trip's lines from a group waits for memory, if it has so many.
fn all_hit(group: ReadGroup, lines: f64) -> f64 {
    match lines {
        ..=1.0 => 1.0 - group.miss_chance * lines,
        _ => (1.0 - group.miss_chance).powf(lines),
    }
}

/// For how long the L1s are held if each has as many misses on their way as it has MSHRs, or else lines
/// to put them in. An MSHR is free once its own line is back. But the L1s answer in order, so a line stays
/// until all of its trip is.
pub(super) fn awaiting_fills(work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
    let to_memory = Trips::of(work, device).to_memory / work.waits.beyond_l1.max(1.0);
    let miss = |to_memory| miss_latency([1.0; 2], to_memory, work, device);
    // A load is not stopped half-way, so its own misses come on top of the lines.
    let lines = device.l1.size.0 / f64::from(device.l1.line);
    let of_load = work.l1.read_requests / work.issued.loads.max(1.0);
    let (reads, writes) = (work.l1.read_requests, work.l1.full_writes());
    let in_mshrs = miss(mean_miss_chance(work)) * reads + device.l2.write_latency * writes;
    let in_lines = (device.l1.latency + miss(to_memory)) * reads;
    // No room at all means no limit.
    let shared = |held: Cycles, room: f64| if room > 0.0 { held / room } else { Cycles(0.0) };
    let for_lines = shared(in_lines, lines + of_load * f64::from(lines > 0.0));
    shared(in_mshrs, device.l1.misses_in_flight).max(for_lines + device.l1.write_busy * writes)
}

fn mean_miss_chance(work: &ResolvedDemand<'_>) -> f64 {
    let groups = [work.reads.opening, work.reads.repeated];
    let missed = groups.iter().map(|group| group.lines * group.miss_chance);
    (missed.sum::<f64>() / work.l2.reads.max(1.0)).min(1.0)
}

/// That of so many interleave blocks that miss the L2. They wait for memory if any misses the last-level cache.
fn memory_latency(interleave_blocks: f64, work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
    let past_cache = match 1.0 - work.memory.reads_past_cache() {
        0.0 => 1.0,
        cached => 1.0 - cached.powf(interleave_blocks),
    };
    llc::latency(past_cache, device).at(work.clock)
}

/// What the slowest of several interleave blocks that miss the L1 adds to an L1 hit.
fn miss_latency(
    [interleave_blocks, spreading]: [f64; 2],
    to_memory: f64,
    work: &ResolvedDemand<'_>,
    device: &Device,
) -> Cycles {
    let memory = memory_latency(interleave_blocks, work, device) * to_memory;
    (device.l2.latency + memory) * spreading + device.tlb.miss * work.untranslated
}
