//! From all the touches of one interleave block to its entries in the histogram.
//!
//! A cache cuts a line's touches into stays, at the gaps that are too long for it, and each stay costs
//! its fetches and write-backs. So a gap is charged with what a cut there adds, once all longer ones
//! are cut. The sum over the gaps that a cache cannot bridge is then its traffic, for any size of cache.
//!
//! A round trip varies by as much as its mean. Readers of one line hold each other in step, so only
//! the trips between their accesses put them apart. Nothing holds writers together.

use super::histogram::{Gap, Histogram};
use super::line::LineShape;
use crate::analytic::analysis::totals::Sites;
use crate::work::{Access, AccessKind, Activations, Lines, ReuseSource};

/// The most touches on each side of a gap that are counted as near it.
const MOST_NEAR: usize = 32;

/// One instruction's touch of a line.
#[derive(Debug, Clone, Copy)]
pub struct Touch {
    pub line: u64,
    /// As [`LineShape::bytes`] gives them.
    pub bytes: u128,
    pub workgroup: u64,
    pub time: f64,
    /// How many touches it stands for. One that only renews its line for the next stands for none.
    pub weight: f32,
    /// The round trips that its wave had made, and the time that one takes.
    pub trips: f32,
    pub trip_time: f32,
    pub origin: Origin,
}

/// The instruction that makes a touch.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub site: u32,
    /// Its place among the workgroup's accesses, and how many waves make the same one at that time.
    pub order: u32,
    pub waves: u16,
    /// The parts of lines that it touches in all.
    pub parts: u16,
    pub kind: AccessKind,
    pub non_temporal: bool,
}

impl Origin {
    pub fn of(access: &Access, order: u32, parts: usize) -> Self {
        Self {
            site: access.site,
            order,
            waves: 1,
            parts: parts.max(1) as u16,
            kind: access.kind,
            non_temporal: access.non_temporal,
        }
    }
}

impl Touch {
    fn writes(&self) -> bool {
        self.origin.kind != AccessKind::Load
    }

    /// Whether memory is asked for both at about the same time.
    fn is_with(&self, other: &Self) -> bool {
        self.workgroup.abs_diff(other.workgroup) <= 1
            && (self.writes() || (self.trips - other.trips).abs() < 1.0)
    }

    /// The standard deviation of the time since another workgroup's touch.
    fn jitter(&self, earlier: &Self) -> f64 {
        let free_trips = match self.writes() && earlier.writes() {
            true => self.trips + earlier.trips,
            false => (self.trips - earlier.trips).abs(),
        };
        f64::from(self.trip_time * free_trips.sqrt())
    }
}

/// What some touches in a row do to a line that stays in the cache.
#[derive(Clone, Copy, PartialEq)]
struct Stay {
    /// The bytes that are read before they are written, and those that are written.
    exposed: u128,
    written: u128,
}

impl Stay {
    fn of(touch: &Touch) -> Self {
        Self {
            exposed: touch.bytes * u128::from(touch.origin.kind != AccessKind::Store),
            written: touch.bytes * u128::from(touch.writes()),
        }
    }

    fn then(self, later: Self) -> Self {
        Self {
            exposed: self.exposed | later.exposed & !self.written,
            written: self.written | later.written,
        }
    }
}

/// Turns stays into traffic, for the lines of one interleave block.
#[derive(Clone, Copy)]
struct Tariff {
    shape: LineShape,
    /// The row activations for each part that is fetched, and for each line that is written back.
    reading: Activations,
    writing: Activations,
    /// The turns of the bus for each line that is written in part: one for all those of an activation.
    merging: f64,
}

impl Tariff {
    /// One row activation serves the parts that a workgroup first reads together, or the lines that one
    /// instruction writes last. In a run through memory, which is where the block `before` is wanted at
    /// about the same time, it serves all that a workgroup writes, and may find the row open. The next
    /// workgroup's part of the block is as likely as not to share it.
    fn of(touches: &[Touch], before: &[Touch], shape: LineShape) -> Self {
        let rates = |is_write: bool| {
            let own = occasions(touches, is_write, shape);
            let adjoining = adjoining_share(touches, before, is_write);
            let adjoins = adjoining > 0.0;
            let count = |with_neighbours: bool| {
                let is_one = |a: &Touch, b: &Touch| match a.workgroup == b.workgroup {
                    true => {
                        a.is_with(b) && (!is_write || adjoins || a.origin.order == b.origin.order)
                    }
                    false => a.is_with(b) && with_neighbours,
                };
                // A read shares with the parts that it is with, even if those have been read before.
                let sharing = |one: &Touch| match is_write {
                    true => own.iter().filter(|other| is_one(one, other)).count() as u32,
                    false => parts_read(touches.iter().filter(|other| is_one(one, other)), shape),
                };
                let shares = own.iter().map(|one| f64::from(sharing(one).max(1)).recip());
                shares.sum::<f64>() / own.len().max(1) as f64
            };
            let (fewest, most) = (count(true), count(false));
            [fewest.midpoint(most), fewest * adjoining]
        };
        let [mut reading, mut writing] = [Activations::default(); 2];
        [reading.reading, reading.adjoining] = rates(false);
        [writing.writing, writing.adjoining] = rates(true);
        let (mut lines, mut partial) = (0.0, 0.0);
        for of_line in touches.chunk_by(|a, b| a.line == b.line) {
            let written = of_line
                .iter()
                .fold(0, |all, touch| all | Stay::of(touch).written);
            lines += f64::from(written != 0);
            partial += f64::from(shape.sectors(written)[1].0 > 0.0);
        }
        Self {
            shape,
            reading,
            writing,
            merging: (writing.writing * lines / partial).min(1.0),
        }
    }

    fn cost(&self, stay: Stay) -> Lines {
        let parts = self.shape.parts(stay.exposed).map(f64::from);
        let mut lines = Lines {
            touched: 1.0,
            fetched: self.shape.part() * (parts[0] + parts[1]),
            activations: self.reading * (parts[0] + parts[1]),
            ..Lines::default()
        };
        if stay.written != 0 {
            let unmerged = stay.written & !self.shape.fetched_with(stay.exposed);
            lines.dirtied = self.shape.sectors(stay.written)[0];
            lines.partial = self.shape.sectors(unmerged)[1];
            lines.activations += self.writing;
            lines.activations.merging = self.merging * f64::from(lines.partial.0 > 0.0);
        }
        lines
    }
}

/// The share of a block's reads or writes that come with one of the block `before`.
fn adjoining_share(touches: &[Touch], before: &[Touch], is_write: bool) -> f64 {
    let is_of_kind =
        |touch: &&Touch| touch.writes() == is_write || touch.origin.kind == AccessKind::Atomic;
    let sampled = touches
        .iter()
        .filter(is_of_kind)
        .step_by(touches.len().div_ceil(MOST_NEAR).max(1));
    let (adjoining, all) = sampled.fold((0.0, 0.0), |(adjoining, all), own| {
        let adjoins = before
            .iter()
            .filter(is_of_kind)
            .any(|other| own.is_with(other));
        (adjoining + f64::from(adjoins), all + 1.0)
    });
    adjoining / f64::max(all, 1.0)
}

/// How many parts of one block some touches read.
fn parts_read<'a>(touches: impl Iterator<Item = &'a Touch>, shape: LineShape) -> u32 {
    let bits = touches.map(|touch| {
        let [low, high] = shape.parts(Stay::of(touch).exposed).map(u128::from);
        (low | high << 1).rotate_left(2 * (touch.line % 64) as u32)
    });
    bits.fold(0, |all, own| all | own).count_ones()
}

/// The first read of each part, or the last write of each line, among touches that are in order.
fn occasions(touches: &[Touch], is_write: bool, shape: LineShape) -> Vec<&Touch> {
    let mut found = Vec::new();
    for of_line in touches.chunk_by(|a, b| a.line == b.line) {
        if is_write {
            found.extend(of_line.iter().rfind(|touch| touch.writes()));
            continue;
        }
        for part in 0..2 {
            let reads = |touch: &&Touch| shape.parts(Stay::of(touch).exposed)[part];
            found.extend(of_line.iter().find(reads));
        }
    }
    found
}

/// The reuse times of some buffers, as the XCDs' own L2s meet them and as one cache for all does.
#[derive(Default)]
pub struct Reuses {
    pub(super) own: Histogram,
    pub(super) pooled: Histogram,
    /// For each instruction, the blocks that are not in a line which was touched lately.
    pub(super) sites: Sites,
}

impl Reuses {
    pub(super) fn merge(&mut self, other: &Self, weight: f64) {
        self.own.merge(&other.own, weight);
        self.pooled.merge(&other.pooled, weight);
        for (&number, site) in &other.sites {
            self.sites.entry(number).or_default().past_l2 += site.past_l2 * weight;
        }
    }
}

/// Adds sampled interleave blocks to [`Reuses`].
pub(super) struct Historian {
    pub shape: LineShape,
    pub xcds: u64,
    /// The lifetime of a workgroup.
    pub lifetime: f64,
    /// Whether a touch that stands for others does so in its compulsory misses too, as when they
    /// are of other lines.
    pub extrapolates: bool,
    pub source: ReuseSource,
}

impl Historian {
    /// Adds a block that stands for `weight`, from its `touches` and those of the block `before`.
    /// Returns its lines' stays in an L2 that lasts a quarter of a lifetime.
    pub fn add(
        &self,
        [touches, before]: [&mut [Touch]; 2],
        weight: f64,
        reuses: &mut Reuses,
    ) -> f64 {
        let key = |touch: &Touch| {
            let time = touch.time.to_bits();
            (touch.line, time, touch.workgroup, touch.origin.order)
        };
        touches.sort_unstable_by_key(key);
        before.sort_unstable_by_key(key);
        let tariff = Tariff::of(touches, before, self.shape);
        let mut stays = 0.0;
        for of_line in touches.chunk_by_mut(|a, b| a.line == b.line) {
            let xcd = |touch: &Touch| touch.workgroup % self.xcds;
            if self.xcds > 1 {
                self.add_line(of_line, tariff, weight, &mut reuses.pooled);
                of_line.sort_by_key(xcd);
            }
            for own in of_line.chunk_by(|a, b| self.xcds == 1 || xcd(a) == xcd(b)) {
                self.add_line(own, tariff, weight, &mut reuses.own);
                stays += self.count_far(own, weight, &mut reuses.sites);
            }
        }
        stays
    }

    fn count_far(&self, touches: &[Touch], weight: f64, sites: &mut Sites) -> f64 {
        let (mut latest, mut stays) = (f64::NEG_INFINITY, 0.0);
        for touch in touches {
            let gap = touch.time - std::mem::replace(&mut latest, touch.time);
            let times = self.times(touch, gap.is_infinite());
            stays += times * f64::from(4.0 * gap >= self.lifetime);
            if gap >= self.lifetime {
                let blocks = u8::from(touch.bytes as u64 != 0) + u8::from(touch.bytes >> 64 != 0);
                let site = sites.entry(touch.origin.site).or_default();
                site.past_l2 += f64::from(blocks) * times * weight;
            }
        }
        stays
    }

    fn times(&self, touch: &Touch, is_compulsory: bool) -> f64 {
        match is_compulsory && !self.extrapolates {
            true => 1.0,
            false => touch.weight.into(),
        }
    }

    /// Adds one cache's touches of one line, in order of time.
    fn add_line(&self, touches: &[Touch], tariff: Tariff, weight: f64, histogram: &mut Histogram) {
        let pending_hits = self.pending_hits(touches);
        let mut whole = (Stay::of(&touches[0]), Lines::default());
        let compulsory = Gap::compulsory(touches[0].origin.non_temporal);
        // Stays that wait to be joined, each with its first touch. Their gaps fall towards the top.
        let mut open: Vec<(Stay, usize)> = Vec::new();
        let gap = |at: usize| touches.get(at).map(|own| own.time - touches[at - 1].time);
        for (at, touch) in touches.iter().enumerate() {
            let stay = Stay::of(touch);
            if at == 0 || whole.0.then(stay) != whole.0 {
                let before = std::mem::take(&mut whole.1);
                whole = (whole.0.then(stay), tariff.cost(whole.0.then(stay)));
                let mut added = whole.1;
                added += before * -1.0;
                added.pending_hits = pending_hits[at] * f64::from(at == 0);
                histogram.add(compulsory, added, weight * self.times(touch, true));
            }
            open.push((stay, at));
            let next = gap(at + 1).unwrap_or(f64::INFINITY);
            while let [.., (earlier, _), (later, first)] = &mut open[..]
                && gap(*first) <= Some(next)
            {
                let (joined, touch) = (earlier.then(*later), &touches[*first]);
                let previous = &touches[*first - 1];
                let is_same = (touch.workgroup, touch.origin.order, touch.time)
                    == (previous.workgroup, previous.origin.order, previous.time);
                if touch.weight > 0.0 && !is_same {
                    let mut added = tariff.cost(*later);
                    if joined != *earlier {
                        added += tariff.cost(*earlier);
                        added += tariff.cost(joined) * -1.0;
                    }
                    added.pending_hits = pending_hits[*first];
                    let weight = weight * f64::from(touch.weight);
                    histogram.add(self.gap(touches, *first), added, weight);
                }
                *earlier = joined;
                open.pop();
            }
            if touch.origin.waves > 1 {
                let at_once = Gap {
                    time: 0.0,
                    source: ReuseSource::Own,
                    ..compulsory
                };
                let others = f64::from(touch.origin.waves - 1) * f64::from(touch.weight);
                histogram.add(at_once, tariff.cost(stay), weight * others);
            }
        }
    }

    /// The gap before a touch that is not the first.
    fn gap(&self, touches: &[Touch], at: usize) -> Gap {
        let (touch, earlier) = (&touches[at], &touches[at - 1]);
        let mut gap = Gap {
            time: touch.time - earlier.time,
            jitter: 0.0,
            source: ReuseSource::Own,
            non_temporal: touch.origin.non_temporal,
        };
        if touch.workgroup != earlier.workgroup {
            (gap.source, gap.jitter) = (self.source, touch.jitter(earlier));
        }
        if gap.jitter > 0.0 {
            // The workgroups that chance can put in another order divide that time among them,
            // and a gap between random times varies by as much as its mean.
            let from = touches.partition_point(|other| other.time < touch.time - gap.jitter);
            let to = touches.partition_point(|other| other.time <= earlier.time + gap.jitter);
            let from = from.clamp(at.saturating_sub(MOST_NEAR), at - 1);
            let near = &touches[from..to.clamp(at + 1, at + MOST_NEAR)];
            let changes = near
                .windows(2)
                .filter(|pair| pair[0].workgroup != pair[1].workgroup);
            let changes: f64 = changes.map(|pair| f64::from(pair[1].weight)).sum();
            gap.jitter /= (changes / 2.0).max(1.0);
        }
        gap
    }

    /// For each touch, the loads of other workgroups that wait for it if it misses, over its own weight.
    /// Those that read a part at the same stage of their lives catch up with the one that fetches it.
    fn pending_hits(&self, touches: &[Touch]) -> Vec<f64> {
        let (mut pending_hits, mut leaders) = (vec![0.0; touches.len()], [None; 2]);
        for (at, touch) in touches.iter().enumerate() {
            let parts = self.shape.parts(Stay::of(touch).exposed);
            for (leader, _) in leaders.iter_mut().zip(parts).filter(|own| own.1) {
                let first: &mut usize = leader.get_or_insert(at);
                let (lead, lag) = (&touches[*first], touch.time - touches[*first].time);
                if lag >= self.lifetime || touch.trips + 1.0 <= lead.trips {
                    *first = at;
                } else if touch.workgroup != lead.workgroup && touch.trips < lead.trips + 1.0 {
                    let loads = f32::from(touch.origin.waves) / f32::from(touch.origin.parts);
                    let share = f64::from(loads * touch.weight / lead.weight.max(1.0));
                    pending_hits[*first] += share * (1.0 - lag / self.lifetime);
                }
            }
        }
        pending_hits
    }
}
