//! Reads every wave of a launch on real data, for the lengths of its workgroups and the reuse of its lines.
//!
//! Time is counted in workgroups dispatched. The first generation starts together and the others in
//! order, and a round trip takes a generation over the trips of the mean wave. The gaps between the
//! touches of a line then follow. In a long launch only some lines are followed, chosen by a hash.
//!
//! Blind spot: every round trip is taken to last as long.

use super::cohort::Tally;
use super::line::LineShape;
use super::reuse::{Histogram, Scale, Touch};
use super::sample::stratified;
use super::stage::Lag;
use super::totals::Touches;
use crate::Result;
use crate::device::Structure;
use crate::hardware::Occupancy;
use crate::hardware::coalesce::{Block, SECTOR_BYTES, touched_blocks};
use crate::hash::draw;
use crate::interrupt;
use crate::units::Bytes;
use crate::work::{
    ACCESS_LENGTH, AccessKind, BUFFER_BITS, Classes, Lines, Locality, Op, Program, Reuse, Space,
    Toucher, Visits, Wait, WaveStream,
};
use derive_more::AddAssign;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most steps in all and of one wave, and the most workgroups, that are read.
const BUDGET: f64 = 2e8;
const WAVE_BUDGET: f64 = 4e6;
const MAX_WORKGROUPS: u64 = 1 << 22;
/// The ever more workgroups that show what the whole launch would take.
const TRIALS: [u64; 3] = [16, 256, 4096];
/// About how many touches are kept, and how many workgroups show how their blocks lie.
const KEPT_TOUCHES: f64 = 1e6;
const KEPT_LAYOUTS: u64 = 512;

/// One instruction's touch of a block.
#[derive(Clone, Copy)]
struct Use {
    block: Block,
    kind: AccessKind,
    /// The round trips that its wave had made, and a share of one that tells the waves apart.
    trips: f32,
}

/// How the blocks that single workgroups touch lie in one buffer.
#[derive(Default, Clone, Copy, AddAssign)]
struct Layout {
    parts: f64,
    /// The channels' pieces that those are in, and those of the pieces that follow another.
    pieces: f64,
    adjoining: f64,
    /// The sectors that are written, and those of them that stores fill in part.
    sectors: f64,
    partial: f64,
}

/// What one workgroup does.
#[derive(Default)]
struct Reading {
    length: f64,
    effort: u64,
    trips: f64,
    blocks: f64,
    is_cut_short: bool,
    uses: Vec<Use>,
    layouts: Vec<(u64, Layout)>,
}

#[derive(Clone, Copy)]
enum Wanted {
    /// Its effort alone, up to so many steps.
    Trial(f64),
    /// The touches of one line in `thinning`, and the layouts if it `is_shown`.
    Touches { thinning: u64, is_shown: bool },
}

/// A program whose loops are read in full, since no iteration on real data can stand for another.
pub(super) struct Whole<'a>(pub &'a dyn Program);

impl Program for Whole<'_> {
    fn info(&self) -> &crate::work::KernelInfo {
        self.0.info()
    }
    fn whole_wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.wave(workgroup, wave)
    }
    fn source_of(&self, _: u32) -> Option<crate::work::SiteSource> {
        None
    }
    fn assumptions(&self) -> Vec<String> {
        Vec::new()
    }
    fn wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.0.whole_wave(workgroup, wave)
    }
}

pub(super) struct Census {
    readings: Vec<Reading>,
    /// One line in so many is followed.
    thinning: u64,
}

impl Census {
    /// `None` if the program has no contents, or is too long.
    pub fn of(program: &dyn Program, device: &Structure) -> Result<Option<Self>> {
        let workgroups = program.launch().workgroup_count();
        if !program.info().has_contents || workgroups > MAX_WORKGROUPS {
            return Ok(None);
        }
        let mut blocks = 0.0;
        for count in TRIALS
            .into_iter()
            .filter(|&count| count == TRIALS[0] || 8 * count < workgroups)
        {
            let mut effort = 0.0;
            blocks = 0.0;
            for (workgroup, weight) in stratified(0..workgroups, count) {
                let trial =
                    Reading::of(program, workgroup, Wanted::Trial(BUDGET / weight), device)?;
                effort += trial.effort as f64 * weight;
                blocks += trial.blocks * weight;
                if effort > BUDGET || trial.is_cut_short {
                    return Ok(None);
                }
            }
        }
        let thinning = (blocks / KEPT_TOUCHES).ceil().max(1.0) as u64;
        // The trials may have missed the long workgroups.
        let spent = AtomicU64::new(0);
        let is_spent = || spent.load(Relaxed) as f64 > 2.0 * BUDGET;
        let read = |workgroup| {
            interrupt::check();
            let is_shown = draw(workgroup, workgroups) < KEPT_LAYOUTS;
            let reading = Reading::of(
                program,
                workgroup,
                Wanted::Touches { thinning, is_shown },
                device,
            );
            spent.fetch_add(reading.as_ref().map_or(0, |own| own.effort), Relaxed);
            reading
        };
        // All are read before a fault is told, so that it is always the first.
        let unspent = (0..workgroups).into_par_iter().filter(|_| !is_spent());
        let readings: Vec<_> = interrupt::on_all_cores(|| unspent.map(read).collect());
        if is_spent() {
            return Ok(None);
        }
        let readings = readings.into_iter().collect::<Result<_>>()?;
        Ok(Some(Self { readings, thinning }))
    }

    pub fn classes(&self) -> Classes {
        let lengths = (self.readings.iter()).map(|one| (one.length, one.blocks > 0.0));
        let effort: u64 = self.readings.iter().map(|one| one.effort).sum();
        Classes::of_lengths(
            &Vec::from_iter(lengths),
            effort / self.readings.len() as u64,
        )
    }

    /// Puts the reuse that was counted in place of that which the samples suggest.
    pub fn replace_reuse(
        &self,
        locality: &mut Locality,
        tallies: &mut [Tally],
        mut scale: Scale,
        (program, device): (&dyn Program, &Structure),
    ) {
        let histogram = self.histogram(program, device, scale.l2_count(device) as u8);
        locality.first = histogram.first();
        scale.footprint = scale.line * locality.first.touched;
        (locality.footprint, locality.following) = (scale.footprint, Bytes(0.0));
        locality.extent = locality.extent.max(scale.footprint);
        locality.reuses = histogram.reuses(&histogram, &scale);
        leave_out_l1_hits(locality, device);
        let all = locality.requests.requests().max(f64::MIN_POSITIVE);
        for tally in tallies {
            let share = tally.requests.requests() / all;
            let part = |reuse: &Reuse| Reuse {
                lines: reuse.lines * share,
                ..*reuse
            };
            tally.touches = Touches {
                first: locality.first * share,
                reuses: locality.reuses.iter().map(part).collect(),
                following: Bytes(0.0),
            };
        }
    }

    fn histogram(&self, program: &dyn Program, device: &Structure, dies: u8) -> Histogram {
        let mut layouts = BTreeMap::<u64, Layout>::new();
        for &(buffer, layout) in self.readings.iter().flat_map(|one| &one.layouts) {
            *layouts.entry(buffer).or_default() += layout;
        }
        let shape = LineShape::of(device);
        let mut uses = self.timed_uses(program, device, dies);
        let line = |&(touch, _, die): &(Use, f64, u8)| (touch.block.address >> shape.bits, die);
        interrupt::on_all_cores(|| {
            uses.par_sort_by(|a, b| line(a).cmp(&line(b)).then(a.1.total_cmp(&b.1)));
        });
        let mut histogram = Histogram::default();
        for of_line in uses.chunk_by(|a, b| line(a) == line(b)) {
            let layout = layouts.get(&(of_line[0].0.block.address >> BUFFER_BITS));
            let costs = Costs::of(layout.copied().unwrap_or_default(), shape);
            // When the line, each part and each sector were last wanted.
            let mut latest = BTreeMap::new();
            for &(Use { block, kind, .. }, time, _) in of_line {
                let mut add = |place: (u8, u64), lines: Lines| {
                    let window = latest.insert(place, time).map(|before| time - before);
                    let touch = Touch {
                        window: window.unwrap_or(f64::INFINITY),
                        toucher: Toucher::Random,
                        ..Touch::after(Lag::NEVER, false)
                    };
                    if touch.window > 0.0 {
                        histogram.add(touch, lines, self.thinning as f64);
                    }
                };
                let reads = f64::from(kind != AccessKind::Store);
                add(
                    (0, 0),
                    Lines {
                        touched: 1.0,
                        fetching: reads,
                        ..Lines::default()
                    },
                );
                add((1, block.address >> shape.part_bits()), costs.part * reads);
                for (sector, bytes) in (0..).zip(block.sectors()) {
                    if bytes != 0 && kind != AccessKind::Load {
                        add((2 + sector, block.address), costs.sector);
                    }
                }
            }
        }
        histogram
    }

    /// Each with its time and its die. Idle workgroups take no time.
    fn timed_uses(
        &self,
        program: &dyn Program,
        device: &Structure,
        dies: u8,
    ) -> Vec<(Use, f64, u8)> {
        let dealt = || self.readings.iter().zip((0..dies).cycle());
        let working = || dealt().filter(|(one, _)| one.blocks > 0.0);
        let (launch, count) = (program.launch(), working().count() as f64);
        let slots = Occupancy::of_launch(device, launch).workgroups_per_cu * device.chip.cus;
        let resident = count.min(slots.into());
        let waves = count * f64::from(launch.waves_per_workgroup());
        let trip = resident * waves / working().map(|(one, _)| one.trips).sum::<f64>().max(waves);
        // Less data passes during a trip of the last round, which has fewer workgroups.
        let last = count % resident;
        let timed = working().enumerate().flat_map(|(rank, (one, die))| {
            let is_last = rank as f64 >= count - last;
            let trip = if is_last {
                trip * last / resident
            } else {
                trip
            };
            let start = (rank as f64 - resident).max(0.0);
            (one.uses.iter()).map(move |&touch| (touch, start + f64::from(touch.trips) * trip, die))
        });
        timed.collect()
    }
}

/// What it costs to fetch one part of a buffer, and to write one sector back.
struct Costs {
    part: Lines,
    sector: Lines,
}

impl Costs {
    fn of(layout: Layout, shape: LineShape) -> Self {
        let ratio = |some: f64, all: f64, unseen| if all > 0.0 { some / all } else { unseen };
        let (part, sector) = (shape.fetch(1.0).fetched, Bytes(SECTOR_BYTES.into()));
        let reading = ratio(layout.pieces, layout.parts, 1.0);
        let writing = ratio(layout.pieces, layout.sectors, 1.0).min(1.0);
        let adjoining = ratio(layout.adjoining, layout.pieces, 0.0);
        let partial = ratio(layout.partial, layout.sectors, 0.0);
        let [mut read, mut written] = [Visits::default(); 2];
        (read.reading, read.adjoining) = (reading, reading * adjoining);
        (written.writing, written.adjoining) = (writing, writing * adjoining);
        written.merging = partial.min(writing);
        Self {
            part: Lines {
                fetched: part,
                visits: read,
                ..Lines::default()
            },
            sector: Lines {
                dirtied: sector,
                partial: sector * partial,
                visits: written,
                ..Lines::default()
            },
        }
    }
}

/// The census counts touches before the L1, and the samples show how many get past it. Those that
/// do not are among the reuses near enough for the L1s to hold.
fn leave_out_l1_hits(locality: &mut Locality, device: &Structure) {
    let is_near = |reuse: &Reuse| reuse.distance < device.l1.size * f64::from(device.chip.cus);
    let touched = |reuse: &Reuse| reuse.lines.touched;
    let all = locality.first.touched + locality.reuses.iter().map(touched).sum::<f64>();
    let near: f64 = locality
        .reuses
        .iter()
        .filter(|one| is_near(one))
        .map(touched)
        .sum();
    let kept = (1.0 - (all - locality.requests.requests()) / near.max(1.0)).clamp(0.0, 1.0);
    for reuse in locality.reuses.iter_mut().filter(|one| is_near(one)) {
        reuse.lines = reuse.lines * kept;
    }
}

impl Reading {
    fn of(
        program: &dyn Program,
        workgroup: u64,
        wanted: Wanted,
        device: &Structure,
    ) -> Result<Self> {
        let (shape, waves) = (
            LineShape::of(device),
            program.launch().waves_per_workgroup(),
        );
        let (mut reading, mut blocks, mut all) = (Self::default(), Vec::new(), Vec::new());
        let (most, thinning, is_shown) = match wanted {
            Wanted::Trial(steps) => (steps.min(WAVE_BUDGET * f64::from(waves)), u64::MAX, false),
            Wanted::Touches { thinning, is_shown } => (f64::INFINITY, thinning, is_shown),
        };
        for wave in 0..waves {
            let mut stream = program.whole_wave(workgroup, wave);
            let phase = draw(workgroup * u64::from(waves) + u64::from(wave), 1024) as f32 / 1024.0;
            let (mut length, mut trips, mut is_waiting) = (0.0, 0.0, false);
            while let Some(op) = stream.next()? {
                match op {
                    Op::Execute { count, .. } | Op::Matrix { count, .. } => {
                        length += f64::from(count);
                    }
                    Op::Access(access) if access.space == Space::Global => {
                        (length, is_waiting) = (length + ACCESS_LENGTH, true);
                        touched_blocks(access, &mut blocks);
                        reading.blocks += blocks.len() as f64;
                        let uses = blocks.iter().map(|&block| Use {
                            block,
                            kind: access.kind,
                            trips: trips + phase,
                        });
                        all.extend(uses.clone().filter(|_| is_shown));
                        let is_followed =
                            |touch: &Use| draw(touch.block.address >> shape.bits, thinning) == 0;
                        reading.uses.extend(uses.filter(is_followed));
                    }
                    Op::Wait(Wait {
                        vector: Some(_), ..
                    }) => {
                        trips += f32::from(std::mem::take(&mut is_waiting));
                    }
                    _ => length += 1.0,
                }
                if (stream.effort() * u64::from(waves)) as f64 > most {
                    reading.is_cut_short = true;
                    return Ok(reading);
                }
            }
            reading.length = reading.length.max(length);
            reading.trips += f64::from(trips + f32::from(is_waiting));
            reading.effort += stream.effort();
        }
        all.sort_unstable_by_key(|touch| touch.block.address);
        let buffer = |touch: &Use| touch.block.address >> BUFFER_BITS;
        let buffers = all.chunk_by(|a, b| buffer(a) == buffer(b));
        reading.layouts = (buffers.map(|own| (buffer(&own[0]), Layout::of(own, device)))).collect();
        Ok(reading)
    }
}

impl Layout {
    /// That of one workgroup's touches of a buffer, in order of address.
    fn of(uses: &[Use], device: &Structure) -> Self {
        let steps = |bits: u32| {
            let place = move |touch: &Use| touch.block.address >> bits;
            uses.windows(2)
                .map(move |pair| place(&pair[1]) - place(&pair[0]))
        };
        let distinct = |bits| 1.0 + steps(bits).filter(|&step| step > 0).count() as f64;
        let piece = device.l2.interleave.ilog2();
        let mut layout = Self {
            parts: distinct(LineShape::of(device).part_bits()),
            pieces: distinct(piece),
            adjoining: steps(piece).filter(|&step| step == 1).count() as f64,
            ..Self::default()
        };
        for of_block in uses.chunk_by(|a, b| a.block.address == b.block.address) {
            let of_kind = |wanted: fn(AccessKind) -> bool| {
                let own = of_block.iter().filter(|touch| wanted(touch.kind));
                let bytes = own.fold(0, |bytes, touch| bytes | touch.block.bytes);
                Block { address: 0, bytes }
            };
            let written = of_kind(|kind| kind != AccessKind::Load);
            layout.sectors += written.sectors().iter().filter(|&&own| own != 0).count() as f64;
            if of_kind(|kind| kind != AccessKind::Store).bytes == 0 {
                layout.partial += f64::from(written.partial_sectors());
            }
        }
        layout
    }
}
