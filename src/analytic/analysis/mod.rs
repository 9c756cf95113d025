//! Address and cache analysis: from sampled wave streams to a [`Demand`].
//!
//! The workgroups are sorted into classes, and a few of each stand for the rest, so the time taken
//! does not grow with the grid. Each is read into a log (`walk`) and played through the L1
//! (`replay`). A few pilots look for the earlier workgroups that share their lines (`sharing`),
//! and the distances found give every sample's reuse in the L2 (`reuse`).
//!
//! A launch on real data has no pattern to solve for, so its classes and its reuse come from
//! reading all of it (`census`).
//!
//! On a chip of several dies the samples are read twice: as the last-level cache meets them, and then
//! with only the workgroups of one die sharing lines, as the L2s do.
//!
//! Of the budget, the pilots may take a third, the samples a half, and the spread what is left.

mod census;
mod cohort;
mod critical;
mod dealing;
mod extents;
mod history;
mod in_l1;
mod l1;
mod line;
mod loops;
mod opened;
mod pitch;
mod placement;
mod replay;
mod reuse;
mod sample;
mod sharing;
mod spread;
mod stage;
mod table;
mod totals;
mod visits;
mod walk;
mod window;
mod working;

use crate::device::Structure;
use crate::hardware::Occupancy;
use crate::hardware::channel::channels_per_die;
use crate::units::Bytes;
use crate::work::{
    Caveat, Classes, Demand, Launch, Locality, Origin, Program, Reuse, Toucher, WorkgroupClass,
};
use crate::{Error, Result};
use census::{Census, Whole};
use cohort::{Tally, cohorts, company};
use extents::Extents;
use history::Histories;
use in_l1::Neighbours;
use line::LineShape;
use pitch::Conflicts;
use replay::{Company, Replay};
use reuse::Scale;
use rustc_hash::{FxHashMap, FxHashSet};
use sharing::Search;
use spread::Spread;
use stage::Offset;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use totals::{Habits, Totals};
use visits::VisitRates;
use walk::{Detail, Log, Streams};
use working::Working;

/// Workgroups sampled: more for a kernel of more memory instructions, as far as effort allows.
const SAMPLES_PER_SITE: u64 = 12;
const SAMPLES: RangeInclusive<u64> = 3..=96;
/// The accesses that all samples together aim to stay under.
const EFFORT: u64 = 8192;
/// The lines that they aim to stay under, where no two workgroups share any.
const PRIVATE_LINES: u64 = 2048;
/// The accesses that they aim to stay under with those of the earlier workgroups that share lines.
const SHARED_EFFORT: u64 = 4 * EFFORT;
/// Where in the launch the pilots are: late, so that much has gone before, and at no round share.
const PILOTS: [f64; 3] = [0.913_742_631_7, 0.680_319_457_3, 0.427_186_294_1];
/// The most earlier workgroups that are run for a pilot: more, as far as effort allows.
const LEADS: RangeInclusive<u64> = 24..=96;
/// A class with this share of the work has a pilot, and its edges are sampled apart.
const MAJOR: f64 = 0.2;
/// How many times their budget the samples may take, where fewer would miss every first touch.
const OVERRUN: u64 = 3;
/// The share of a buffer's sampled range that the first and last workgroups must reach.
const REACHED: f64 = 0.9;

/// Sums up what a program asks of a device.
///
/// # Errors
/// If the kernel cannot launch, or one of its streams fails.
pub(crate) fn analyse(program: &dyn Program, device: &Structure) -> Result<Demand> {
    let launch = *program.launch();
    if let Some(obstacle) =
        Occupancy::obstacle_within(device, launch.workgroup_size(), launch.resources)
    {
        return Err(Error::CannotLaunch(obstacle));
    }
    let census = Census::of(program, device)?;
    let classes = match &census {
        Some(census) => census.classes(),
        None => Classes::of(program)?,
    };
    let whole = Whole(program);
    let sampled: &dyn Program = if census.is_some() { &whole } else { program };
    let working = Working::of(sampled, &classes);
    let streams = &Streams::new(sampled, device, classes.all.len());
    let read = |dies, pooled: Option<&Findings>| {
        Analysis::new(streams, &classes, &working, dies).read(census.as_ref(), pooled)
    };
    let mut found = read(1.0, None)?;
    let dies = dealing::effective_dies(&classes, &found.tallies, device);
    let is_shared = |reuse: &Reuse| reuse.toucher != Toucher::Own;
    if dies > 1.0 && found.locality.reuses.iter().any(is_shared) {
        let own = read(dies, Some(&found))?;
        let pooled = std::mem::replace(&mut found, own);
        found.locality.pooled = Some(Box::new(pooled.locality));
    }
    let Findings {
        totals,
        tallies,
        mut locality,
        ..
    } = found;
    locality.idle_dies = f64::from(device.chip.dies) - dies;
    locality.has_stores = locality.requests.writes + locality.requests.atomics > 0.0;
    let per_cu = slots_per_cu(&launch, device);
    let mut caveats = Vec::from_iter(program.assumptions().into_iter().map(Caveat::Assumed));
    caveats.extend(classes.caveat());
    caveats.extend(
        (program.info().has_contents && census.is_none()).then_some(Caveat::ContentsSampled),
    );
    let is_partial =
        streams.is_hurried.get() || streams.is_extrapolated.get() && !program.info().spills();
    caveats.extend(is_partial.then_some(Caveat::Truncated));
    Ok(Demand {
        launch,
        instructions: Some(totals.instructions.with_lanes(totals.lanes, &launch).into()),
        l1: Some(totals.l1),
        cohorts: cohorts(&classes, &tallies, (&launch, &locality), per_cu, device),
        origin: Origin::Streams {
            waits: totals.waits,
            locality: Box::new(Locality {
                follows_data: program.info().has_contents,
                ..locality
            }),
        },
        caveats,
    })
}

fn slots_per_cu(launch: &Launch, device: &Structure) -> u64 {
    u64::from(
        Occupancy::of_launch(device, launch)
            .workgroups_per_cu
            .max(1),
    )
}

/// What one reading of the samples finds.
struct Findings {
    totals: Totals,
    tallies: Vec<Tally>,
    locality: Locality,
    /// The distinct lines of each buffer, if a reading for several dies may follow.
    lines: BTreeMap<u64, f64>,
}

struct Analysis<'a> {
    streams: &'a Streams<'a>,
    device: &'a Structure,
    classes: &'a Classes,
    working: &'a Working<'a>,
    /// The working workgroups, those of them on the device at once, and the slots of a compute unit.
    workgroups: u64,
    resident: u64,
    per_cu: u64,
    /// The dies that each keep their own copy of a line.
    dies: f64,
    /// How many dispatches back the workgroups are that share lines with a given one.
    distances: BTreeSet<u64>,
    neighbours: Neighbours<'a>,
    habits: Habits,
    /// The most steps that a workgroup has taken to read.
    cost: u64,
    /// Whether a pilot opens hardly any lines, so that those at the grid's edges must.
    edges_open: bool,
}

impl<'a> Analysis<'a> {
    fn new(
        streams: &'a Streams<'a>,
        classes: &'a Classes,
        working: &'a Working<'a>,
        dies: f64,
    ) -> Self {
        let (device, workgroups) = (streams.device, working.launch().workgroup_count());
        let per_cu = slots_per_cu(streams.program.launch(), device);
        let resident = workgroups.min(per_cu * u64::from(device.chip.cus));
        Self {
            streams,
            device,
            classes,
            working,
            workgroups,
            resident,
            per_cu,
            dies,
            distances: BTreeSet::new(),
            neighbours: Neighbours::new(streams, working, resident as f64 / workgroups as f64),
            habits: Habits {
                shape: LineShape::of(device),
                windows: FxHashMap::default(),
                visits: VisitRates::new(device),
            },
            cost: classes.effort,
            edges_open: false,
        }
    }

    /// For several dies, `pooled` is what was found for one.
    fn read(mut self, census: Option<&Census>, pooled: Option<&Findings>) -> Result<Findings> {
        let samples = match census {
            Some(_) => self.pilot_alone()?,
            None => self.pilot()?,
        };
        let (mut totals, mut tallies) = self.sample(samples)?;
        let scale = self.scale(Bytes(0.0));
        totals.settle_first(&scale);
        match pooled {
            Some(pooled) => totals.fit_copies(&pooled.lines, &scale),
            None => self.fit_buffers(&mut totals)?,
        }
        let lines = match pooled {
            None if self.device.chip.dies > 1 => totals.distinct_lines(&scale),
            _ => BTreeMap::new(),
        };
        let mut locality = self.locality(&mut totals)?;
        let scale = self.scale(locality.footprint);
        for (tally, touches) in tallies.iter_mut().zip(totals.touches_by_class(&scale)) {
            tally.touches = touches;
        }
        if let Some(census) = census {
            let whole = (self.streams.program, self.device);
            census.replace_reuse(&mut locality, &mut tallies, scale, whole);
        }
        Ok(Findings {
            totals,
            tallies,
            locality,
            lines,
        })
    }

    /// Gives the next stage so many steps for reading addresses, or none if one wave would take them.
    fn allow(&self, streams: &Streams<'_>, steps: u64) {
        streams.allowance.set(if self.classes.effort > steps {
            0
        } else {
            steps
        });
    }

    /// A class's share of the work of those that access memory.
    fn share(&self, class: &WorkgroupClass) -> f64 {
        let work = |class: &WorkgroupClass| class.count as f64 * class.length.max(1.0);
        let all = self.working.classes().iter().map(|class| work(class));
        (work(class) / all.sum::<f64>()).min(1.0)
    }

    /// How many workgroups fill a compute unit's L1 while a member of a class runs.
    fn in_l1(&self, class: &WorkgroupClass) -> Company {
        let count: u64 = company(self.classes, class)
            .iter()
            .map(|other| other.count)
            .sum();
        Company {
            workgroups: self.per_cu.min(count.div_ceil(self.device.chip.cus.into())) as f64,
            is_in_step: false,
        }
    }

    /// The pilots: all of them in the class with most work, and one in each other that has much.
    fn pilots(&self) -> Vec<(u64, Company)> {
        let mut classes = self.working.classes().to_vec();
        classes.sort_by(|a, b| self.share(b).total_cmp(&self.share(a)));
        let mut pilots = Vec::new();
        for (rank, class) in classes.into_iter().enumerate() {
            let shares = match rank {
                0 => &PILOTS[..],
                _ if self.share(class) >= MAJOR => &PILOTS[..1],
                _ => break,
            };
            let members = shares
                .iter()
                .map(|share| class.member((class.count as f64 * share) as u64));
            let members: BTreeSet<u64> = members.filter(|&workgroup| workgroup > 0).collect();
            pilots.extend(
                members
                    .into_iter()
                    .map(|member| (member, self.in_l1(class))),
            );
        }
        pilots
    }

    /// Learns how workgroups share lines, and returns how many to sample.
    fn pilot(&mut self) -> Result<u64> {
        let (mut samples, mut effort, mut lines) = (0, 1, 1);
        self.allow(self.streams, self.streams.budget / 3);
        for (rank, (workgroup, in_l1)) in self.pilots().into_iter().enumerate() {
            let log = self.streams.workgroup(workgroup, Detail::Pilot)?;
            if log.cost == 0 {
                continue;
            }
            self.cost = self.cost.max(log.cost);
            let mut replay = Replay::of(&log, self.device, in_l1, &FxHashSet::default());
            self.learn_windows(&log, &mut replay);
            let wanted = SAMPLES_PER_SITE * replay.sites.len().max(1) as u64;
            samples = samples.max(wanted.min(EFFORT / log.effort.max(1)));
            (effort, lines) = (
                effort.max(log.effort),
                lines.max(replay.lines.keys().len() as u64),
            );
            self.neighbours.learn(workgroup, &log, in_l1)?;
            let Some(busy) = log.entries.get(log.entries.len() / 2) else {
                continue;
            };
            let leads = Search::new(self.streams, busy.wave).leads(workgroup)?;
            // Workgroups go to the dies in turn, and only those of one die share an L2.
            let dies = self.scale(Bytes(0.0)).l2_count(self.device).into();
            let most = (EFFORT / log.effort.max(1)).clamp(*LEADS.start(), *LEADS.end());
            let nearest = dealing::leads_on_die(&leads, dies, most as usize).into_iter();
            let (histories, useful) = self.histories((workgroup, &log), &replay, nearest)?;
            self.learn_visits(workgroup, (&log, &replay), &histories)?;
            if rank == 0 {
                self.edges_open = history::trailing(&replay, &histories, 1.0).is_some();
                self.neighbours
                    .seek_kin((workgroup, &log), &replay, &useful)?;
            }
            self.distances.extend(useful);
        }
        let affordable = match self.distances.len() as u64 {
            0 if self.habits.windows.is_empty() => PRIVATE_LINES / lines,
            sharers => SHARED_EFFORT / effort / (1 + sharers),
        };
        Ok(samples
            .min(affordable)
            .clamp(*SAMPLES.start(), *SAMPLES.end()))
    }

    /// The same where a census has found the sharing, and workgroups differ more.
    fn pilot_alone(&mut self) -> Result<u64> {
        self.allow(self.streams, self.streams.budget / 3);
        for (workgroup, in_l1) in self.pilots() {
            let log = self.streams.workgroup(workgroup, Detail::Addresses)?;
            self.cost = self.cost.max(log.cost);
            if log.cost > 0 {
                self.neighbours.learn(workgroup, &log, in_l1)?;
            }
        }
        Ok((self.streams.budget / 8 / self.cost.max(1)).clamp(*SAMPLES.start(), *SAMPLES.end()))
    }

    /// Takes the lines that a pilot draws at random out of its replay: whoever shares them does so
    /// by chance.
    fn learn_windows(&mut self, log: &Log, replay: &mut Replay) {
        let (launch, habits) = (self.streams.program.launch(), &mut self.habits);
        let executions = |site| log.requests().filter(|(one, _)| one.site == site).count();
        for (site, law) in window::laws(&log.windows, executions, launch.workgroup_size()) {
            habits.windows.entry(site).or_insert(law);
        }
        if !habits.windows.is_empty() {
            (replay.lines).retain(|line| !habits.windows.contains_key(&line.site));
        }
    }

    /// Learns how a pilot's lines lie in memory.
    fn learn_visits(
        &mut self,
        workgroup: u64,
        (log, replay): (&Log, &Replay),
        histories: &Histories,
    ) -> Result<()> {
        let (launch, habits) = (self.streams.program.launch(), &mut self.habits);
        if habits.visits.lacks(replay, habits.shape) {
            let beside = [workgroup - 1, workgroup + 1].into_iter();
            let beside = beside.filter(|&other| other < launch.workgroup_count());
            let beside = beside.map(|other| self.streams.workgroup(other, Detail::Addresses));
            let beside: Vec<_> = beside.collect::<Result<_>>()?;
            habits
                .visits
                .learn((log, replay), histories, &beside, habits.shape);
        }
        Ok(())
    }

    /// What the workgroups at `distances` before this one did to its lines, and which did anything.
    fn histories(
        &self,
        (workgroup, log): (u64, &Log),
        replay: &Replay,
        distances: impl Iterator<Item = u64>,
    ) -> Result<(Histories, Vec<u64>)> {
        let (mut histories, mut useful) = (Histories::default(), Vec::new());
        for distance in distances.filter(|&distance| distance <= workgroup) {
            let earlier = self
                .streams
                .workgroup(workgroup - distance, Detail::Addresses)?;
            let offset = Offset {
                dispatches: self.working.between(workgroup - distance, workgroup).max(1) as f32,
                trip: (self.resident as f64 / log.trips_per_wave()) as f32,
            };
            if histories.note_earlier(replay, &earlier, offset, self.habits.shape) {
                useful.push(distance);
            }
        }
        Ok((histories, useful))
    }

    /// The workgroups to sample from each class: about `samples` in all, as far as the budget allows.
    fn plan(&mut self, samples: u64) -> Vec<Vec<(u64, f64)>> {
        let plan = |samples: u64, by_edges: bool| -> Vec<Vec<_>> {
            let of_class = |class: &WorkgroupClass| {
                let is_working = self
                    .working
                    .classes()
                    .iter()
                    .any(|&one| std::ptr::eq(one, class));
                let share = if is_working { self.share(class) } else { 0.0 };
                let count = (samples as f64 * share).ceil().max(1.0) as u64;
                sample::members(class, count, by_edges && share >= MAJOR)
            };
            self.classes.all.iter().map(of_class).collect()
        };
        let affordable = self.streams.budget / 2 / self.cost.max(1);
        let logs = 1 + self.distances.len() as u64 + self.neighbours.logs();
        let full = plan(samples, true);
        let reads = |plan: &[Vec<_>]| plan.iter().map(Vec::len).sum::<usize>() as u64 * logs;
        if reads(&full) <= affordable {
            return full;
        }
        self.streams.is_extrapolated.set(true);
        let edges = self.edges_open.then(|| plan(1, true));
        if let Some(edges) = edges.filter(|edges| reads(edges) <= affordable * OVERRUN) {
            self.allow(self.streams, self.streams.budget * OVERRUN * 2 / 3);
            return edges;
        }
        let reduced = plan(samples.min(affordable / logs), false);
        let each = affordable / reduced.iter().map(Vec::len).sum::<usize>() as u64;
        let nearest = self
            .distances
            .iter()
            .copied()
            .take(each.max(2) as usize - 1);
        self.distances = nearest.collect();
        reduced
    }

    fn sample(&mut self, samples: u64) -> Result<(Totals, Vec<Tally>)> {
        let (mut totals, mut tallies) = (Totals::default(), Vec::new());
        let waves = f64::from(self.streams.program.launch().waves_per_workgroup());
        let resident = self.resident as f64;
        let (count, last) = (
            self.workgroups as f64,
            (self.workgroups % self.resident.max(1)) as f64,
        );
        let rounds = [(resident, 1.0 - last / count), (last, last / count)];
        self.allow(self.streams, self.streams.budget * 2 / 3);
        for (class, members) in self.classes.all.iter().zip(self.plan(samples)) {
            let mut tally = Tally::default();
            for (workgroup, weight) in members {
                let log = self.streams.workgroup(workgroup, Detail::Full)?;
                // The waves that were read stand for any that were not.
                let weight = weight * waves / log.waves.len() as f64;
                let replays = (self.neighbours).replays(workgroup, &log, self.in_l1(class))?;
                let usual = &replays.usual;
                let distances =
                    (self.distances.iter().copied()).filter(|_| !usual.lines.keys().is_empty());
                let (histories, _) = self.histories((workgroup, &log), usual, distances)?;
                totals.add_lines(usual, &histories, weight, resident, &self.habits);
                let comes_back = replays.shares().any(|(own, _)| !own.repeats.is_empty());
                let trailing = comes_back.then(|| history::trailing(usual, &histories, resident));
                let trailing = trailing.flatten();
                if let Some((crowded, share)) = &replays.in_step {
                    let more = crowded.l1.read_requests - usual.l1.read_requests;
                    totals.crowded_out += more.max(0.0) * weight * share;
                }
                for (replay, share) in replays.shares() {
                    totals.add((&log, replay), trailing, weight * share, rounds);
                    tally.add(&log, replay, weight * share, self.device);
                }
            }
            totals.close_class(class.count as f64);
            tallies.push(tally);
        }
        Ok((totals, tallies))
    }

    /// Lets no buffer have more lines than lie between its lowest address and its highest. The
    /// samples may have missed those, so they are trusted only if the classes' ends reach as far.
    fn fit_buffers(&self, totals: &mut Totals) -> Result<()> {
        let line = LineShape::of(self.device).size();
        let overcounted = totals.overcounted(line);
        // Scratch is too large to be kept, and the other buffers are little beside it.
        if overcounted.is_empty() || self.streams.program.info().spills() {
            return Ok(());
        }
        self.allow(self.streams, self.streams.budget / 6);
        let mut ends = Extents::default();
        for class in self.working.classes() {
            let both = BTreeSet::from([class.first(), class.last()]).into_iter();
            let logs = both.map(|workgroup| self.streams.workgroup(workgroup, Detail::Addresses));
            let logs: Vec<_> = logs.collect::<Result<_>>()?;
            // One end alone would pass for the whole range.
            if logs.iter().all(|log| log.cost > 0) {
                logs.iter().for_each(|log| ends.add_log(log));
            }
        }
        for (buffer, share) in overcounted {
            let reach = ends.range(buffer) / totals.range(buffer).max(Bytes(1.0));
            let share = share * reach.max(1.0);
            if reach >= REACHED && share < 1.0 {
                let range = totals.range(buffer).max(ends.range(buffer)) + line;
                totals.thin_first(buffer, (share, range), self.workgroups as f64);
            }
        }
        Ok(())
    }

    fn scale(&self, footprint: Bytes) -> Scale {
        let shape = LineShape::of(self.device);
        Scale {
            line: shape.size(),
            part: shape.fetch(1.0).fetched,
            ways: self.device.l2.ways.into(),
            workgroups: self.workgroups as f64,
            resident: self.resident as f64,
            dies: self.dies,
            footprint,
        }
    }

    fn locality(&self, totals: &mut Totals) -> Result<Locality> {
        let start = ((self.workgroups - self.resident) as f64 * PILOTS[1]) as u64;
        let sites = std::mem::take(&mut totals.sites);
        let streams = Streams::new(self.working, self.device, 1);
        self.allow(&streams, self.streams.budget / 6);
        let in_flight = Spread::in_flight(&streams, (start, self.resident), &sites)?;
        let locality = totals.locality(self.scale(Bytes(0.0)), &self.habits.visits);
        let conflicts = Conflicts::of(&streams, &sites, &in_flight, (start, self.resident))?;
        let channels = in_flight.channels;
        let shares = if in_flight.l2.imbalance() > 1.0 && self.resident < self.workgroups {
            Spread::of(&streams, 0..self.workgroups, 0, &sites)?
                .l2
                .shares()
        } else {
            in_flight.l2.shares()
        };
        if streams.is_extrapolated.get() || streams.is_hurried.get() {
            self.streams.is_extrapolated.set(true);
        }
        let dies = (self.device.l2.channels / channels_per_die(self.device)) as usize;
        // Spills spread evenly, and reach all of the resident waves' scratch.
        let spilled = totals.instructions.spilled();
        let uneven = |imbalance: f64| imbalance + (1.0 - imbalance) * spilled;
        let (program, launch) = (self.streams.program, self.working.launch());
        let work_items = self.resident * u64::from(launch.waves_per_workgroup() * launch.wave_size);
        let scratch = Bytes(work_items as f64 * f64::from(program.info().scratch_bytes));
        Ok(Locality {
            spilled,
            pages: locality.pages + in_flight.pages.max(scratch),
            bank_shares: conflicts.bank_shares,
            l1_set_imbalance: uneven(conflicts.l1_set_imbalance),
            l2_imbalance: uneven(channels.l2),
            read_imbalance: uneven(channels.reads),
            write_imbalance: uneven(channels.writes),
            dram_imbalance: uneven(channels.dram),
            set_imbalance: uneven(conflicts.l2_set_imbalance),
            channel_shares: shares.repeat(dies),
            ..locality
        })
    }
}
