//! Address and cache analysis: from sampled wave streams to a [`Demand`].
//!
//! A fixed number of workgroups, spread through the launch, stands for all of them, so the time
//! taken does not grow with the grid. Each is read into a log (`walk`) and played through the L1
//! (`replay`). A few pilots look for the earlier workgroups that share their lines (`sharing`),
//! and the distances found give every sample's reuse in the L2 (`reuse`).
//!
//! Blind spots: behaviour that only a small share of the workgroups shows, other than the last
//! and the first along each axis.

mod l1;
mod line;
mod replay;
mod reuse;
mod sample;
mod sharing;
mod spread;
mod totals;
mod walk;

pub(crate) use sample::stratified;

use crate::device::Device;
use crate::hardware::Occupancy;
use crate::hardware::channel::channels_per_die;
use crate::units::Bytes;
use crate::work::{AccessKind, BLOCK_BYTES, Demand, Locality, Origin, Program};
use crate::{Error, Result};
use line::LineShape;
use replay::Replay;
use reuse::Scale;
use rustc_hash::{FxHashMap, FxHashSet};
use sharing::Search;
use spread::Spread;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use totals::{History, Totals, note_earlier};
use walk::{Detail, Log, Streams};

/// Workgroups sampled: more for a kernel of more memory instructions, as far as effort allows.
const SAMPLES_PER_SITE: u64 = 12;
const SAMPLES: RangeInclusive<u64> = 3..=96;
/// The accesses that all samples together aim to stay under.
const EFFORT: u64 = 8192;
/// Where in the launch the pilots are: late, so that much has gone before, and at no round share.
const PILOTS: [f64; 3] = [0.913_742_631_7, 0.680_319_457_3, 0.427_186_294_1];
/// The most earlier workgroups that are run for a pilot: more, as far as effort allows.
const LEADS: RangeInclusive<u64> = 24..=96;

/// Sums up what a program asks of a device.
///
/// # Errors
/// If the kernel cannot launch, or one of its streams fails.
pub(crate) fn analyse(program: &dyn Program, device: &Device) -> Result<Demand> {
    let launch = *program.launch();
    if let Some(obstacle) = Occupancy::obstacle(device, launch.workgroup_size(), launch.resources) {
        return Err(Error::CannotLaunch(obstacle));
    }
    let (workgroups, cus) = (launch.workgroup_count(), u64::from(device.chip.cus));
    let per_cu = u64::from(
        Occupancy::of_launch(device, &launch)
            .workgroups_per_cu
            .max(1),
    );
    let mut analysis = Analysis {
        streams: &Streams::new(program, device),
        device,
        workgroups,
        resident: workgroups.min(per_cu * cus),
        per_cu: per_cu.min(workgroups.div_ceil(cus)),
        distances: BTreeSet::new(),
        inherits: false,
    };
    let samples = analysis.pilot()?;
    let mut totals = analysis.sample(samples)?;
    let locality = Box::new(analysis.locality(&mut totals)?);
    Ok(Demand {
        launch,
        instructions: Some(totals.instructions.with_lanes(totals.lanes, &launch)),
        l1: Some(totals.l1),
        origin: Origin::Streams {
            waits: totals.waits,
            locality,
        },
        warnings: program.assumptions(),
    })
}

struct Analysis<'a> {
    streams: &'a Streams<'a>,
    device: &'a Device,
    workgroups: u64,
    /// Workgroups on the device at once, and on one compute unit.
    resident: u64,
    per_cu: u64,
    /// How many dispatches back the workgroups are that share lines with a given one.
    distances: BTreeSet<u64>,
    /// Whether workgroups find lines that their predecessors left in the L1.
    inherits: bool,
}

impl Analysis<'_> {
    fn log(&self, workgroup: u64, detail: Detail) -> Result<Log> {
        let waves = 0..self.streams.program.launch().waves_per_workgroup();
        self.streams.log(workgroup, waves, detail)
    }

    /// Learns how workgroups share lines, and returns how many to sample.
    fn pilot(&mut self) -> Result<u64> {
        let mut samples = *SAMPLES.start();
        let pilots = BTreeSet::from(PILOTS.map(|share| (self.workgroups as f64 * share) as u64));
        for workgroup in pilots.into_iter().filter(|&workgroup| workgroup > 0) {
            let log = self.log(workgroup, Detail::Addresses)?;
            let replay = Replay::of(&log, self.device, self.per_cu as f64, &FxHashSet::default());
            let wanted = SAMPLES_PER_SITE * replay.sites.len().max(1) as u64;
            samples = samples.max(wanted.min(EFFORT / log.effort.max(1)));
            self.inherits = self.inherits || !self.inherited(workgroup, &log)?.is_empty();
            let Some(busy) = log.entries.get(log.entries.len() / 2) else {
                continue;
            };
            let leads = Search::new(self.streams, busy.wave).leads(workgroup)?;
            // Workgroups go to the dies in turn, and only those of one die share an L2.
            let dies = u64::from(self.device.chip.dies);
            let on_die = |lead: u64| {
                (1..=dies)
                    .map(|times| times * lead)
                    .find(|distance| distance % dies == 0)
            };
            let leads: BTreeSet<u64> = leads.into_iter().filter_map(on_die).collect();
            let most = (EFFORT / log.effort.max(1)).clamp(*LEADS.start(), *LEADS.end());
            let nearest = leads.into_iter().take(most as usize);
            let (_, useful) = self.histories(workgroup, &replay, nearest)?;
            self.distances.extend(useful);
        }
        Ok(samples.min(*SAMPLES.end()))
    }

    /// What the workgroups at `distances` before this one did to its lines, and which did anything.
    fn histories(
        &self,
        workgroup: u64,
        replay: &Replay,
        distances: impl Iterator<Item = u64>,
    ) -> Result<(FxHashMap<u64, History>, Vec<u64>)> {
        let (mut histories, mut useful) = (FxHashMap::default(), Vec::new());
        for distance in distances.filter(|&distance| distance <= workgroup) {
            let earlier = self.log(workgroup - distance, Detail::Addresses)?;
            if note_earlier(
                &mut histories,
                replay,
                &earlier,
                distance,
                LineShape::of(self.device),
            ) {
                useful.push(distance);
            }
        }
        Ok((histories, useful))
    }

    /// The blocks that every workgroup loads, if so little is loaded that the L1 keeps them.
    /// Any earlier workgroup may have run on the same compute unit, so two unrelated ones are asked.
    fn inherited(&self, workgroup: u64, log: &Log) -> Result<FxHashSet<u64>> {
        let loaded = |log: &Log| -> FxHashSet<u64> {
            let loads = log.requests().filter(|(request, _)| {
                request.kind == AccessKind::Load && request.scatter.is_none()
            });
            loads
                .flat_map(|(_, blocks)| blocks)
                .map(|block| block.address)
                .collect()
        };
        let cus = u64::from(self.device.chip.cus);
        let mut common = loaded(log);
        let fits = (common.len() as u64 * BLOCK_BYTES) as f64 <= self.device.l1.size.0;
        if workgroup < cus || !fits {
            common.clear();
        }
        for distance in [cus, cus / 2 + 1] {
            if !common.is_empty() {
                let earlier = loaded(&self.log(workgroup - distance.min(cus), Detail::Addresses)?);
                common.retain(|address| earlier.contains(address));
            }
        }
        Ok(common)
    }

    fn sample(&self, samples: u64) -> Result<Totals> {
        let mut totals = Totals::default();
        for (workgroup, weight) in sample::workgroups(self.streams.program.launch(), samples) {
            let log = self.log(workgroup, Detail::Full)?;
            let inherited = if self.inherits {
                self.inherited(workgroup, &log)?
            } else {
                FxHashSet::default()
            };
            let replay = Replay::of(&log, self.device, self.per_cu as f64, &inherited);
            let (histories, _) =
                self.histories(workgroup, &replay, self.distances.iter().copied())?;
            totals.add(&log, &replay, weight, self.resident as f64);
            let shape = LineShape::of(self.device);
            totals.add_lines(&replay, &histories, weight, self.resident as f64, shape);
        }
        Ok(totals)
    }

    fn locality(&self, totals: &mut Totals) -> Result<Locality> {
        let start = ((self.workgroups - self.resident) as f64 * PILOTS[1]) as u64;
        let sites = std::mem::take(&mut totals.sites);
        let spread = |workgroups| Spread::of(self.streams, workgroups, &sites);
        let in_flight = spread(start..start + self.resident)?;
        let scale = Scale {
            line: LineShape::of(self.device).size(),
            ways: self.device.l2.ways.into(),
            workgroups: self.workgroups as f64,
            resident: self.resident as f64,
            footprint: Bytes(0.0),
        };
        let locality = totals.locality(scale, in_flight.span);
        let (l2_imbalance, dram_imbalance) = (in_flight.l2.imbalance(), in_flight.dram.imbalance());
        let shares = if l2_imbalance > 1.0 && self.resident < self.workgroups {
            spread(0..self.workgroups)?.l2.shares()
        } else {
            in_flight.l2.shares()
        };
        let dies = (self.device.l2.channels / channels_per_die(self.device)) as usize;
        Ok(Locality {
            pages: locality.pages + in_flight.pages,
            streams: in_flight.streams,
            l2_imbalance,
            read_imbalance: in_flight.reads.imbalance(),
            write_imbalance: in_flight.writes.imbalance(),
            dram_imbalance,
            set_imbalance: in_flight.sets.imbalance(),
            channel_shares: shares.repeat(dies),
            ..locality
        })
    }
}
