//! The L2: what misses, and how long its busiest channel is held.
//!
//! Physical pages scatter lines over the sets, so the number of other lines that enter a line's
//! set between two touches is Poisson, with mean `ways × distance / size`. The line is gone if
//! that number reaches `ways`. Workgroups that read through arrays one after another deal each set
//! its share, of which the line itself is one, so between them the mean is one less.
//! Workgroups that are resident together and read the same lines fall
//! into step, because the leader waits for memory and the others do not; they are only
//! `l2.drift` as far apart as evenly staggered ones. Catching up takes a second trip, so waves that
//! make one stay as they were dispatched. A stride that leaves sets unused fills the others sooner.
//!
//! Large pages fill the sets more evenly than that, which `l2.evenness` gives as a steeper law. So far
//! as they do, the line itself is one of its set's share, and data of exactly the cache's size stays.
//!
//! The L2 is write-back, and a store fetches nothing. It keeps its contents from one launch to the
//! next, and writes a line back once it has aged out of the newest `l2.dirty_share`. Where it is split
//! over XCDs, the flush that ends a launch with stores drops the written lines, and the next launch's workgroups
//! go to other XCDs. So they find only what each L2 has room to hold of all the data. A last-level cache
//! follows the same law with its own size, for all XCDs together.
//!
//! Blind spot: the replacement policy is not public.

use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{
    BLOCK_BYTES, DramTraffic, L1Traffic, L2Traffic, LaunchKind, Lines, Locality, Reuse, ReuseSource,
};
use std::f64::consts::E;

const NEGLIGIBLE: f64 = 1e-9;
/// Data of so many times a cache's size leaves nothing in it, however it lies.
const OVERFLOWING: f64 = 16.0;

/// Whether each dispatch of a launch ends with a flush of the XCDs' L2s.
pub(super) fn flushes_l2s(locality: &Locality, device: &Device) -> bool {
    device.chip.dies > 1 && locality.has_stores
}

/// What an analysed launch asks of memory while it runs.
pub(super) struct Misses {
    pub l2: L2Traffic,
    pub reads: Reads,
    /// What leaves the L2, and the part of it that no last-level cache catches.
    pub fabric: DramTraffic,
    pub dram: DramTraffic,
    /// The lines behind `dram`, with those that stay dirty at the end.
    pub lines: Lines,
    /// What is fetched only because the XCDs do not share one L2.
    pub replicated: Bytes,
}

/// Reads that reach the L2, and the chance that one waits for memory.
#[derive(Clone, Copy, Default)]
pub(super) struct ReadGroup {
    pub lines: f64,
    pub miss_chance: f64,
}

/// The reads of lines that are new to their workgroup, and of those that it has touched before.
#[derive(Clone, Copy, Default)]
pub(super) struct Reads {
    pub opening: ReadGroup,
    pub repeated: ReadGroup,
    /// The share of the former's hits whose lines another workgroup is fetching, if the two keep in step.
    pub pending_hits: f64,
    /// The share of those that a last-level cache is waiting for too.
    pub pending_hits_past_cache: f64,
}

impl Reads {
    /// From all that is missed, the part that is missed `again`, and what misses every cache. A wave's
    /// first trip cannot fall behind, so there a hit on a pending miss waits as a miss does.
    fn of(
        locality: &Locality,
        [missed, again, in_memory]: [Lines; 3],
        trips_per_wave: f64,
    ) -> Self {
        let all = locality.requested;
        let group = |lines, bytes: Bytes, waiting: Bytes| ReadGroup {
            lines,
            miss_chance: (waiting / bytes.max(Bytes(1.0))).clamp(0.0, 1.0),
        };
        // A line that its workgroup has only written is still new to the L1.
        let again = again.fetched.min(all.repeated_bytes);
        let mut opening = group(all.new_lines, all.new_bytes, missed.fetched - again);
        let share = |part: f64, whole: f64| (part / whole.max(1.0)).min(1.0);
        let pending = share(
            missed.pending_hits,
            all.new_loads * (1.0 - opening.miss_chance),
        );
        let at_once = share(pending, trips_per_wave);
        opening.miss_chance += (1.0 - opening.miss_chance) * at_once;
        Self {
            opening,
            repeated: group(all.repeated_lines, all.repeated_bytes, again),
            pending_hits: (pending - at_once) / (1.0 - at_once).max(f64::MIN_POSITIVE),
            pending_hits_past_cache: share(in_memory.pending_hits, missed.pending_hits),
        }
    }

    /// The share of the new lines that wait for memory which another workgroup has asked for.
    pub fn led(&self) -> f64 {
        let pending_hits = self.pending_hits * (1.0 - self.opening.miss_chance);
        pending_hits / (pending_hits + self.opening.miss_chance).max(f64::MIN_POSITIVE)
    }
}

/// A cache, as one launch meets it.
#[derive(Clone, Copy)]
pub(super) struct Cache {
    size: Bytes,
    ways: u32,
    evenness: f64,
    /// The share of it that may be dirty.
    dirty_share: f64,
    kind: LaunchKind,
    set_imbalance: f64,
    /// How many times it may hold a line: once on each XCD.
    copies: f64,
    is_flushed: bool,
    /// The share of the workgroups with lines in common that can fall into step.
    catching_up: f64,
}

impl Cache {
    pub fn last_level(device: &Device, kind: LaunchKind) -> Self {
        Self {
            size: device.llc.size,
            ways: device.l2.ways,
            evenness: device.llc.evenness,
            dirty_share: 1.0,
            kind,
            set_imbalance: 1.0,
            copies: 1.0,
            is_flushed: false,
            catching_up: 0.0,
        }
    }

    /// The chance that it has evicted a line once `distance` of other data has passed.
    fn miss_chance(self, distance: Bytes) -> f64 {
        if self.size.0 == 0.0 {
            return 1.0;
        }
        let filled = match (distance / self.size, self.evenness) {
            (filled, 0.0) => filled,
            (filled, evenness) => {
                let others = (filled - evenness / f64::from(self.ways)).clamp(0.0, OVERFLOWING);
                others.powf((1.0 - evenness).recip())
            }
        };
        // Chernoff's bound spares most sums, which take much of a calibration's time.
        if (E * filled).powi(self.ways as i32) < NEGLIGIBLE {
            return 0.0;
        }
        let mean = f64::from(self.ways) * filled;
        if mean > 4.0 * f64::from(self.ways) - NEGLIGIBLE.ln() {
            return 1.0;
        }
        let terms = (1..=self.ways).scan((-mean).exp(), |term, others| {
            let chance = *term;
            *term *= mean / f64::from(others);
            Some(chance)
        });
        (1.0 - terms.sum::<f64>()).max(0.0)
    }

    /// The share of a launch's footprint that it no longer holds from the launch before.
    pub fn forgotten(self, footprint: Bytes) -> f64 {
        match self.kind {
            LaunchKind::Cold => 1.0,
            LaunchKind::Warm | LaunchKind::Queued => self.miss_chance(footprint),
        }
    }

    /// The evenly spread data that fills a set as much as `data` fills those that it enters. Even a
    /// dense array of the launch's whole extent would fill them no more.
    fn load(self, data: Bytes, locality: &Locality) -> Bytes {
        (data * self.set_imbalance).min((locality.extent * self.copies).max(data))
    }

    fn forgotten_of(self, locality: &Locality) -> f64 {
        let distinct = locality.pooled.as_deref().unwrap_or(locality);
        let (own, written) = match self.is_flushed {
            true => (
                distinct.footprint * self.copies,
                (distinct.compulsory.dirtied / distinct.footprint.max(Bytes(1.0))).min(1.0),
            ),
            false => (self.load(locality.footprint, locality), 0.0),
        };
        let alone = self.forgotten(own);
        let after =
            |&(share, others): &(f64, Bytes)| share * (self.forgotten(own + others) - alone);
        let lost = alone + locality.displaced.iter().map(after).sum::<f64>();
        // Lines that are only written are fetched in no case.
        let read = (distinct.compulsory.fetched / distinct.footprint.max(Bytes(1.0))).min(1.0);
        lost + (1.0 - lost) * (read + written - 1.0).max(0.0) / read.max(f64::MIN_POSITIVE)
    }

    /// The share of some reuses that find their lines gone.
    fn lost(self, reuse: &Reuse, locality: &Locality, device: &Device) -> f64 {
        let distance = match reuse.source {
            ReuseSource::Random => reuse.distance,
            _ => self.load(reuse.distance, locality),
        };
        let is_swept = f64::from(reuse.source == ReuseSource::Other && reuse.lines.fetched.0 > 0.0);
        let own_way = self.size * (is_swept * (1.0 - self.evenness)) / f64::from(self.ways);
        let chance = |passed: Bytes| self.miss_chance((passed - own_way).max(Bytes(0.0)));
        let staggered = chance(distance);
        match reuse.concurrent * self.catching_up {
            0.0 => staggered,
            concurrent => staggered + concurrent * (chance(distance * device.l2.drift) - staggered),
        }
    }

    /// What misses, and the part of it that the same workgroup has touched before.
    fn missed(self, locality: &Locality, device: &Device) -> (Lines, Lines) {
        let mut missed = locality.compulsory * self.forgotten_of(locality);
        let mut again = Lines::default();
        let dirty_part = Self {
            size: self.size * self.dirty_share,
            ways: (f64::from(self.ways) * self.dirty_share).ceil() as u32,
            ..self
        };
        for reuse in &locality.reuses {
            let chance = self.lost(reuse, locality, device);
            let mut lost = reuse.lines * chance;
            if self.dirty_share < 1.0 && reuse.lines.activations.writing > 0.0 {
                let cleaned = dirty_part.lost(reuse, locality, device) - chance;
                lost += reuse.lines.written() * cleaned.max(0.0);
            }
            missed += lost;
            if reuse.source == ReuseSource::Own {
                again += lost;
            }
        }
        // Reuse distances count the L1's hits too, which only a cache smaller than the L1s would miss.
        let requested = locality.requested.new_bytes + locality.requested.repeated_bytes;
        missed.fetched = missed
            .fetched
            .min(requested.max(locality.compulsory.fetched));
        (missed, again)
    }
}

pub(super) fn misses(
    locality: &Locality,
    trips_per_wave: f64,
    device: &Device,
    kind: LaunchKind,
) -> Misses {
    let line = Bytes(f64::from(device.l2.line).max(BLOCK_BYTES as f64));
    let traffic = |missed: Lines| DramTraffic {
        read: missed.fetched,
        written: missed.dirtied,
    };
    let xcds = f64::from(device.chip.dies);
    let l2 = Cache {
        size: device.l2.size * (1.0 - locality.idle_xcds / xcds),
        ways: device.l2.ways,
        evenness: device.l2.evenness,
        dirty_share: Some(device.l2.dirty_share)
            .filter(|&share| share > 0.0)
            .unwrap_or(1.0),
        kind,
        is_flushed: flushes_l2s(locality, device),
        set_imbalance: locality.set_imbalance.max(1.0),
        copies: xcds - locality.idle_xcds,
        catching_up: (trips_per_wave - 1.0).clamp(0.0, 1.0),
    };
    let ((missed, again), forgotten) = (l2.missed(locality, device), l2.forgotten_of(locality));
    let (mut fabric, dirtied) = (traffic(missed), locality.compulsory.dirtied);
    // A process's first dispatch is flushed as it ends, and queued ones write for each other.
    if xcds > 1.0 {
        fabric.written += dirtied * (1.0 - forgotten);
    } else if kind == LaunchKind::Warm {
        let written_share = (dirtied / locality.footprint.max(line)).min(1.0);
        let kept = device.l2.size * device.l2.dirty_share * written_share;
        fabric.written = fabric.written - kept.min(dirtied * forgotten);
    }
    let (fabric, pooled) = (whole(fabric), locality.pooled.as_deref());
    let last_level = Cache {
        catching_up: l2.catching_up,
        ..Cache::last_level(device, kind)
    };
    let (lines, dram) = match device.has_llc() {
        true => {
            let (lines, _) = last_level.missed(pooled.unwrap_or(locality), device);
            let (read, written) = (
                lines.fetched.min(fabric.read),
                lines.dirtied.min(fabric.written),
            );
            (lines, DramTraffic { read, written })
        }
        false => (missed, fabric),
    };
    let together = pooled.map_or(missed, |pooled| l2.missed(pooled, device).0);
    Misses {
        l2: L2Traffic {
            misses: missed.touched.min(locality.requests.requests()),
            ..locality.requests
        },
        reads: Reads::of(locality, [missed, again, lines], trips_per_wave),
        fabric,
        dram,
        lines,
        replicated: (missed.fetched - together.fetched)
            .max(Bytes(0.0))
            .min(fabric.read),
    }
}

/// Drops the fractions of a request that small chances of a miss leave.
fn whole(traffic: DramTraffic) -> DramTraffic {
    let half_block = Bytes(BLOCK_BYTES as f64 / 2.0);
    let whole = |bytes: Bytes| half_block * (bytes / half_block).round();
    DramTraffic {
        read: whole(traffic.read),
        written: whole(traffic.written),
    }
}

/// The busiest channel's load over an even share.
#[derive(Clone, Copy)]
pub(super) struct Imbalance {
    pub reads: f64,
    pub others: f64,
    /// Whether the addresses are known to follow strides.
    pub is_regular: bool,
}

/// Clocks for which the busiest channel is held.
pub(super) fn busy(
    l1: &L1Traffic,
    requests: L2Traffic,
    imbalance: Imbalance,
    device: &Device,
) -> Cycles {
    let l2 = &device.l2;
    let read_bytes = l1.read_requests * f64::from(device.l1.line);
    // Irregular requests meet in a channel by chance, and hold up those behind them.
    let lookups = if imbalance.is_regular {
        requests.reads
    } else {
        requests.reads / l2.efficiency
    };
    let reads = Cycles(lookups.max(read_bytes / l2.bandwidth / l2.efficiency));
    let atomic_turns = requests.atomics + l1.atomic_repeats;
    let writes = l2.write_busy * requests.writes + l2.merge_busy * l1.partial_writes;
    let others = writes + l2.atomic_busy * atomic_turns;
    (reads * imbalance.reads + others * imbalance.others) / f64::from(l2.channels)
}
