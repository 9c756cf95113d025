//! The L2: what misses, and how long its busiest channel is held.
//!
//! Physical pages scatter lines over the sets, so the number of other lines that enter a line's
//! set between two touches is Poisson, with mean `ways × distance / size`. The line is gone if
//! that number reaches `ways`. Workgroups that sweep through arrays one after another deal each set
//! its share, of which the line itself is one, so between them the mean is one less.
//! Workgroups that are resident together and read the same lines fall
//! into step, because the leader waits for memory and the others do not; they are only
//! `l2.drift` as far apart as evenly staggered ones. Catching up takes a second trip, so waves that
//! make one stay as they were dispatched. A stride that leaves sets unused fills the others sooner.
//!
//! The L2 is write-back, and a store fetches nothing. It keeps its contents from one launch to the
//! next, unless it is split over dies: those are not coherent, so each dispatch finds them empty.
//! A random address hits only if the same die touched it. A last-level cache follows the same law
//! with its own size, for all dies together.
//!
//! Blind spots: the replacement policy is not public, and atomics of different instructions on one
//! word cost no more than those on one channel.

use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{
    BLOCK_BYTES, DramTraffic, L1Traffic, L2Traffic, LaunchKind, Lines, Locality, Toucher,
};

/// The chance that a cache of `size` has evicted a line once `distance` of other data has passed.
fn miss_chance(distance: Bytes, size: Bytes, device: &Device) -> f64 {
    if size.0 == 0.0 {
        return 1.0;
    }
    let mean = f64::from(device.l2.ways) * (distance / size);
    let terms = (1..=device.l2.ways).scan((-mean).exp(), |term, others| {
        let chance = *term;
        *term *= mean / f64::from(others);
        Some(chance)
    });
    (1.0 - terms.sum::<f64>()).max(0.0)
}

/// The share of a launch's footprint that a cache no longer holds from the launch before.
pub(super) fn forgotten(footprint: Bytes, size: Bytes, device: &Device, kind: LaunchKind) -> f64 {
    match kind {
        LaunchKind::Cold => 1.0,
        LaunchKind::Warm | LaunchKind::Queued => miss_chance(footprint, size, device),
    }
}

/// What an analysed launch asks of memory while it runs.
pub(super) struct Misses {
    pub l2: L2Traffic,
    pub reads: Reads,
    /// What leaves the L2, and the part of it that no last-level cache catches.
    pub fabric: DramTraffic,
    pub dram: DramTraffic,
    /// The lines behind `fabric`, with those that stay dirty at the end.
    pub lines: Lines,
    /// The share of the footprint that the L2 holds from the launch before.
    pub retained: f64,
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
}

impl Reads {
    /// From the bytes of each group that wait for memory.
    fn of(locality: &Locality, waiting: [Bytes; 2]) -> Self {
        let mut all = [locality.first, Lines::default()];
        for reuse in &locality.reuses {
            all[usize::from(reuse.toucher == Toucher::Own)] += reuse.lines;
        }
        let [opening, repeated] = [0, 1].map(|group| ReadGroup {
            lines: all[group].fetching,
            miss_chance: (waiting[group] / all[group].fetched.max(Bytes(1.0))).clamp(0.0, 1.0),
        });
        Self { opening, repeated }
    }
}

/// A cache, as one launch meets it.
#[derive(Clone, Copy)]
struct Cache {
    size: Bytes,
    kind: LaunchKind,
    /// The parts that it is split into, each of which keeps its own copies.
    dies: f64,
    set_imbalance: f64,
    /// The share of the workgroups with lines in common that can fall into step.
    catching_up: f64,
}

impl Cache {
    /// The evenly spread data that fills a set as much as `data` fills those that it enters. Even a
    /// dense array of the launch's whole extent would fill them no more.
    fn load(self, data: Bytes, locality: &Locality) -> Bytes {
        (data * self.set_imbalance).min(locality.extent.max(data))
    }

    fn forgotten(self, locality: &Locality, device: &Device) -> f64 {
        let footprint = self.load(locality.footprint, locality);
        forgotten(footprint, self.size, device, self.kind)
    }

    /// What misses, and the part of it that the same workgroup has touched before.
    fn missed(self, locality: &Locality, device: &Device) -> (Lines, Lines) {
        let mut missed = locality.first * self.forgotten(locality, device);
        let mut again = Lines::default();
        for reuse in &locality.reuses {
            let distance = match reuse.toucher {
                Toucher::Random => reuse.distance * self.dies,
                _ => self.load(reuse.distance, locality),
            };
            let is_swept = f64::from(reuse.toucher == Toucher::Earlier);
            let own_way = self.size * is_swept / f64::from(device.l2.ways);
            let chance =
                |passed: Bytes| miss_chance((passed - own_way).max(Bytes(0.0)), self.size, device);
            let staggered = chance(distance);
            let concurrent = reuse.concurrent * self.catching_up;
            let in_step = match concurrent {
                0.0 => 0.0,
                _ => chance(distance * device.l2.drift),
            };
            let lost = reuse.lines * (staggered + concurrent * (in_step - staggered));
            missed += lost;
            if reuse.toucher == Toucher::Own {
                again += lost;
            }
        }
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
    let l2_kind = if device.chip.dies > 1 {
        LaunchKind::Cold
    } else {
        kind
    };
    let l2 = Cache {
        size: device.l2.size,
        kind: l2_kind,
        dies: device.chip.dies.into(),
        set_imbalance: locality.set_imbalance.max(1.0),
        catching_up: (trips_per_wave - 1.0).clamp(0.0, 1.0),
    };
    let last_level = Cache {
        size: device.llc.size,
        kind,
        dies: 1.0,
        set_imbalance: 1.0,
        ..l2
    };
    let ((missed, again), forgotten) =
        (l2.missed(locality, device), l2.forgotten(locality, device));
    let mut fabric = traffic(missed);
    // A process's first dispatch is flushed as it ends, and queued ones write for each other.
    if l2_kind == LaunchKind::Warm {
        let dirtied = locality.first.dirtied;
        let written_share = (dirtied / locality.footprint.max(line)).min(1.0);
        let kept = device.l2.size * device.l2.dirty_share * written_share;
        let due = dirtied * forgotten;
        fabric.written = fabric.written - kept.min(due);
    }
    Misses {
        l2: L2Traffic {
            misses: missed.touched.min(locality.requests.requests()),
            ..locality.requests
        },
        reads: Reads::of(
            locality,
            [
                missed.fetched - again.fetched + locality.following * forgotten,
                again.fetched,
            ],
        ),
        fabric: whole(fabric),
        dram: match device.llc.size {
            size if size > device.l2.size => traffic(last_level.missed(locality, device).0),
            _ => whole(fabric),
        },
        lines: missed,
        retained: 1.0 - forgotten,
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
    let reads = Cycles(requests.reads.max(read_bytes / l2.bandwidth) / l2.efficiency);
    let atomic_turns = requests.atomics + l1.atomic_repeats;
    let writes = l2.write_busy * requests.writes + l2.merge_busy * l1.partial_writes;
    let others = writes + l2.atomic_busy * atomic_turns;
    (reads * imbalance.reads + others * imbalance.others) / f64::from(l2.channels)
}
