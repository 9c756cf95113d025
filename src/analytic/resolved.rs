//! A demand with its gaps filled in: everything that the units' equations read.
//!
//! Wave streams give the traffic through their locality. A profile gives it outright, but not the
//! order of instructions, so the round trips that a wave waits for are inferred: one for each loop
//! iteration, and no more than it has loads or waits. A partial profile is taken to do the least
//! that its counters imply.

use super::l2::{self, Cache, Imbalance, ReadGroup, Reads};
use super::{l1, launch};
use crate::device::Device;
use crate::hardware::dispatch::xcds_in_use;
use crate::hardware::dram::{ExpectedTraffic, Pattern};
use crate::hardware::translation::missing_share;
use crate::units::{Bytes, Cycles, Megahertz};
use crate::work::{
    BLOCK_BYTES, Class, Demand, DramTraffic, Instructions, L1Traffic, L2Traffic, LaunchKind,
    Locality, Origin, Waits,
};
use std::borrow::Cow;
use std::sync::Arc;

pub(super) struct ResolvedDemand<'a> {
    pub issued: Cow<'a, Arc<Instructions>>,
    pub l1: L1Traffic,
    pub l2: L2Traffic,
    pub reads: Reads,
    pub memory: ExpectedTraffic,
    pub waits: Waits,
    /// Whether a wave's loads are taken to run ahead of the arithmetic that uses them.
    pub prefetches: bool,
    pub imbalance: Imbalance,
    /// The share of the translations that miss, and for how long those hold the L1s.
    pub untranslated: f64,
    pub translating: Cycles,
    /// The share of an L1's room for misses that each takes by crowding into one set.
    pub l1_crowding: f64,
    /// The share of the round trips after which a workgroup's waves meet at a barrier, if they make several.
    pub in_step: f64,
    /// The turns that atomics take on their busiest line.
    pub hot_line: f64,
    /// The frequency at which memory's latency is counted in clocks.
    pub clock: Megahertz,
}

impl<'a> ResolvedDemand<'a> {
    pub fn of(demand: &'a Demand, device: &Device, kind: LaunchKind) -> Self {
        Self::at(device.chip.clock, demand, device, kind)
    }

    pub fn at(clock: Megahertz, demand: &'a Demand, device: &Device, kind: LaunchKind) -> Self {
        match &demand.origin {
            Origin::Streams { waits, locality } => {
                Self::of_streams(demand, *waits, locality, (device, clock), kind)
            }
            Origin::Profile {
                l2,
                dram,
                replicated,
                l2_imbalance,
                ..
            } => {
                let fabric = (dram.unwrap_or_default(), replicated.likely);
                let imbalance = l2_imbalance.unwrap_or(1.0).min(device.l2.channels.into());
                Self::of_profile(demand, (*l2, imbalance), fabric, (device, clock), kind)
            }
        }
    }

    pub fn hot_line_cycles(&self, device: &Device) -> Cycles {
        (device.l2.atomic_line * self.hot_line).at(device.chip.clock)
    }

    fn of_streams(
        demand: &'a Demand,
        waits: Waits,
        locality: &Locality,
        (device, clock): (&Device, Megahertz),
        kind: LaunchKind,
    ) -> Self {
        let trips_per_wave = waits.loads / demand.launch.waves();
        let mut misses = l2::misses(locality, trips_per_wave, device, kind);
        if device.chip.dies > 1 {
            misses.l2.reads += launch::refill_requests(demand, device);
        }
        let issued = (demand.instructions.as_ref()).map_or_else(Cow::default, Cow::Borrowed);
        // A library fetches the next tile while it works on this one.
        let prefetches = demand.library.is_some() && issued.barriers > 0.0;
        let untranslated = missing_share(locality.pages, device);
        Self {
            translating: device.tlb.miss_interval
                * (issued.memory() * locality.pages_per_access * untranslated),
            in_step: in_step(&issued, &waits, demand.launch.waves()) * f64::from(!prefetches),
            hot_line: locality.hot_line * locality.requests.atomics,
            clock,
            issued,
            l1: demand.l1.unwrap_or_default(),
            l2: misses.l2,
            reads: misses.reads,
            memory: ExpectedTraffic {
                pattern: Pattern::of(locality, misses.lines, device),
                fabric: misses.fabric,
                dram: misses.dram,
                xcds: f64::from(device.chip.dies) - locality.idle_xcds,
                replicated: misses.replicated,
            },
            waits,
            prefetches,
            imbalance: Imbalance {
                reads: locality.read_imbalance,
                others: locality.write_imbalance,
                is_regular: locality.is_regular(),
            },
            untranslated,
            l1_crowding: l1::crowding(locality.l1_set_imbalance, device),
        }
    }

    fn of_profile(
        demand: &'a Demand,
        (l2, imbalance): (Option<L2Traffic>, f64),
        (fabric, replicated): (DramTraffic, Bytes),
        (device, clock): (&Device, Megahertz),
        kind: LaunchKind,
    ) -> Self {
        let waves = demand.launch.waves();
        let blocks = |bytes: Bytes| bytes.0 / BLOCK_BYTES as f64;
        let mut l2 = l2.unwrap_or(L2Traffic {
            writes: blocks(fabric.written),
            ..L2Traffic::default()
        });
        let read_misses = fabric.read.0 / f64::from(device.l2.line);
        l2.reads = l2.reads.max(read_misses - l2.atomics);
        let mut l1 = demand.l1.unwrap_or(L1Traffic {
            read_requests: l2.reads * f64::from(device.l2.line) / f64::from(device.l1.line),
            write_requests: l2.writes,
            ..L1Traffic::default()
        });
        let miss_chance = read_misses / (l2.reads + l2.atomics).max(1.0);
        let across_rows = l1::across_rows(&l1, device);
        let crowded = l1::in_one_set(l1.read_requests * across_rows, miss_chance, clock, device);
        l1.cycles = l1.cycles.later(crowded);
        let (issued, waits) = match &demand.instructions {
            Some(issued) => (
                Cow::Borrowed(issued),
                inferred_waits(issued, &l1, waves, device),
            ),
            None => {
                let issued = usual_accesses(&l1, device);
                let loads = issued.loads / device.empirical.loads_per_trip;
                let scalar = device.empirical.scalar_trips * waves;
                let waits = trips([loads, scalar], &issued, &l1, waves, device);
                (Cow::Owned(Arc::new(issued)), waits)
            }
        };
        // No more than this can be distinct, so no more than this has to fit.
        let distinct = DramTraffic {
            read: fabric.read - replicated,
            ..fabric
        };
        let footprint = distinct.total();
        // A stream to read and, as far as the writes match the reads, one to write.
        let streams = footprint / distinct.read.max(distinct.written).max(Bytes(1.0));
        let beyond = Cache::last_level(device, kind).forgotten(footprint);
        Self {
            // Kernels that stage tiles in the LDS fetch the next tile while they work on this one.
            prefetches: issued.barriers > 0.0,
            // But a wave cannot run ahead of loads that wait for a way.
            in_step: in_step(&issued, &waits, waves) * across_rows,
            issued,
            l1,
            l2,
            reads: Reads {
                opening: ReadGroup {
                    lines: l2.reads,
                    miss_chance,
                },
                ..Reads::default()
            },
            memory: ExpectedTraffic {
                pattern: Pattern::orderly(footprint, streams, device),
                fabric,
                dram: if device.has_llc() {
                    distinct * beyond
                } else {
                    fabric
                },
                xcds: xcds_in_use(&demand.launch, device) as f64,
                replicated,
            },
            waits,
            imbalance: Imbalance {
                reads: imbalance,
                others: imbalance,
                is_regular: false,
            },
            untranslated: 0.0,
            translating: Cycles(0.0),
            l1_crowding: 0.0,
            hot_line: 0.0,
            clock,
        }
    }
}

fn in_step(issued: &Instructions, waits: &Waits, waves: f64) -> f64 {
    (issued.barriers / waits.loads.max(waves)).min(1.0)
        * (waits.loads / waves - 1.0).clamp(0.0, 1.0)
}

fn usual_accesses(l1: &L1Traffic, device: &Device) -> Instructions {
    let usual = &device.empirical;
    let stores = (l1.write_requests + l1.atomic_requests) / usual.requests_per_access;
    let loads = match l1.cycles {
        Cycles(0.0) => l1.read_requests / usual.requests_per_access,
        _ => (l1.lookups / usual.lookups_per_access - stores).max(0.0),
    };
    Instructions {
        loads,
        stores,
        ..Instructions::default()
    }
}

fn inferred_waits(issued: &Instructions, l1: &L1Traffic, waves: f64, device: &Device) -> Waits {
    let scalar = issued
        .of(Class::ScalarLoad)
        .min(device.empirical.scalar_trips * waves);
    if issued.waits == 0.0 {
        let loads = issued.loads / device.empirical.loads_per_trip;
        return trips([loads, scalar], issued, l1, waves, device);
    }
    // A loop that stages tiles in the LDS has two barriers to an iteration.
    let iterations = issued.of(Class::Branch).max(issued.barriers / 2.0);
    let loads = (iterations * device.profile.stalling_iterations).min(issued.waits);
    let waits = trips([loads, scalar], issued, l1, waves, device);
    let for_lds = (issued.waits - waits.loads - scalar).clamp(0.0, issued.lds);
    Waits {
        lds: for_lds * device.profile.stalling_lds_waits,
        ..waits
    }
}

/// The waits of a launch that makes about `loads` round trips for its loads.
fn trips(
    [loads, scalar]: [f64; 2],
    issued: &Instructions,
    l1: &L1Traffic,
    waves: f64,
    device: &Device,
) -> Waits {
    let fewest = waves.max(issued.loads / device.empirical.most_loads_per_trip);
    let loads = loads.max(fewest).min(issued.loads);
    Waits {
        loads,
        beyond_l1: loads.min(l1.read_requests),
        opening: loads.min(l1.read_requests),
        interleave_blocks: l1.read_requests * f64::from(device.l1.line)
            / f64::from(device.l2.interleave),
        stores: waves.min(issued.stores + issued.atomics),
        scalar,
        ..Waits::default()
    }
}
