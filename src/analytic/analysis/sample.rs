//! Chooses the workgroups that stand for a launch, a compute unit's worth at a time.
//!
//! This is cluster sampling with post-stratification. Whatever strata a cluster's workgroups belong to,
//! their weights are scaled to those strata's sizes, and a stratum that no cluster has met gets one
//! of its own. The first dispatch round is kept apart, since it finds the L1s empty and is dealt to the
//! compute units in turn. Later, chance decides which workgroups of an XCD meet.

use super::cluster::{Cluster, Clusters};
use super::compute_unit::Replay;
use super::dispatch::Dispatch;
use super::stratum::Tally;
use super::totals::Totals;
use super::walk::{Log, Reader};
use crate::Result;
use crate::work::sampler::{BUDGET, evenly, stratified};
use crate::work::{Strata, Stratum};
use std::ops::Range;
use std::rc::Rc;

/// The steps after which no further compute unit is sampled, and no further workgroup of one.
pub(super) const ENOUGH: f64 = (BUDGET / 400) as f64;
const MOST: f64 = (BUDGET / 30) as f64;
/// More clusters than this add little, unless they are all that there are.
const CLUSTERS: usize = 4;
/// A part of the launch with less than this share of the work gets only its share of the budget.
const MINOR: f64 = 0.02;

/// The members of a stratum in the first dispatch round, or in the later ones.
struct Cell<'a> {
    stratum: usize,
    members: &'a Stratum,
    ranks: Range<u64>,
    is_first: bool,
    samples: Vec<Sample>,
}

struct Sample {
    log: Rc<Log>,
    replay: Replay,
    /// In proportion to the workgroups that it stands for.
    weight: f64,
}

struct Survey<'a> {
    clusters: Clusters<'a>,
    cells: Vec<Cell<'a>>,
    /// The workgroup after the first round, if that is kept apart.
    first_end: u64,
}

/// The sums over the launch, and those over each stratum.
pub(super) fn read(
    reader: &Reader<'_>,
    strata: &Strata,
    dispatch: &Dispatch<'_>,
) -> Result<(Totals, Vec<Tally>)> {
    let (count, cus) = (dispatch.count, u64::from(reader.device.chip.cus));
    let first = dispatch.resident * u64::from(dispatch.resident as f64 >= MINOR * count as f64);
    let first_end = (first.checked_sub(1)).map_or(0, |last| dispatch.nth(last) + 1);
    let mut survey = Survey {
        clusters: Clusters::new(reader, strata, dispatch),
        cells: cells(strata, first_end),
        first_end,
    };
    // A round that does not fill the device leaves some compute units with one workgroup more.
    let (each, fuller) = (first / cus, first % cus);
    for (ranks, each) in [
        (0..fuller, each + 1),
        (fuller..cus, each),
        (first..count, 1),
    ] {
        survey.draw(ranks, each, dispatch)?;
    }
    survey.retake(dispatch.count, cus)?;
    for cell in 0..survey.cells.len() {
        let Cell { members, ranks, .. } = &survey.cells[cell];
        if survey.cells[cell].samples.is_empty() {
            let share = dispatch.length_of(members) * (ranks.end - ranks.start) as f64;
            let share = f64::from(members.touches_memory) * share / count as f64;
            let middle = Stratum::nth_among(&[members], ranks.start.midpoint(ranks.end));
            let steps = MOST * if share < MINOR { share } else { 1.0 };
            let cluster = survey.clusters.play(middle, steps)?;
            let played = survey.samples(cluster);
            let is_unmet = Vec::from_iter(survey.cells.iter().map(|own| own.samples.is_empty()));
            for (cell, sample) in played.into_iter().filter(|own| is_unmet[own.0]) {
                survey.cells[cell].samples.push(sample);
            }
        }
    }
    let (mut totals, mut tallies) = (Totals::default(), Vec::new());
    tallies.resize_with(strata.all.len(), Tally::default);
    let waves = f64::from(reader.program.launch().waves_per_workgroup());
    for cell in &survey.cells {
        let weights: f64 = cell.samples.iter().map(|sample| sample.weight).sum();
        let scale = (cell.ranks.end - cell.ranks.start) as f64 / weights;
        for Sample {
            log,
            replay,
            weight,
        } in &cell.samples
        {
            // The waves that were read stand for any that were not.
            let weight = weight * scale * waves / log.waves.len() as f64;
            totals.add(
                log,
                replay,
                (cell.stratum, weight),
                dispatch.resident > cus && dispatch.per_cu > 1,
            );
            tallies[cell.stratum].add(log, replay, weight, reader.device);
        }
    }
    Ok((totals, tallies))
}

fn cells(strata: &Strata, first_end: u64) -> Vec<Cell<'_>> {
    let mut cells = Vec::new();
    for (stratum, whole) in strata.all.iter().enumerate() {
        let parts = match whole.parts.is_empty() {
            true => std::slice::from_ref(whole),
            false => &whole.parts,
        };
        for members in parts {
            let first = members.before(first_end);
            let rounds = [(0..first, true), (first..members.count, false)];
            cells.extend(rounds.map(|(ranks, is_first)| Cell {
                stratum,
                members,
                ranks,
                is_first,
                samples: Vec::new(),
            }));
        }
    }
    cells.retain(|cell| !cell.ranks.is_empty());
    cells
}

impl Survey<'_> {
    /// Samples the compute units of the working workgroups of some ranks, which each stand for `each`.
    fn draw(&mut self, ranks: Range<u64>, each: u64, dispatch: &Dispatch<'_>) -> Result<()> {
        let (length, mut played) = (ranks.end - ranks.start, Vec::new());
        if length * each == 0 {
            return Ok(());
        }
        let share = (length * each) as f64 / dispatch.count as f64;
        let places = evenly().map(|place| ranks.start + (place * length as f64) as u64);
        let mut chosen = Vec::from_iter(places.take(CLUSTERS));
        let is_small = |log: Rc<Log>| log.cost as f64 * dispatch.count as f64 <= ENOUGH;
        let is_whole =
            is_small(self.clusters.log(dispatch.nth(chosen[0]))?) && ranks.end <= dispatch.resident;
        if is_whole || length <= CLUSTERS as u64 {
            chosen = ranks.collect();
        }
        let before = self.clusters.spent;
        for rank in chosen {
            let cluster = self.clusters.play(dispatch.nth(rank), MOST * share)?;
            played.extend(self.samples(cluster));
            if !is_whole && (self.clusters.spent - before) as f64 >= ENOUGH * share / 2.0 {
                break;
            }
        }
        let weight = share / played.len() as f64;
        for (cell, sample) in played {
            self.cells[cell].samples.push(Sample { weight, ..sample });
        }
        Ok(())
    }

    /// Where timing matters, lets whole compute units take the samples' place, if the budget allows.
    fn retake(&mut self, workgroups: u64, cus: u64) -> Result<()> {
        let samples = || self.cells.iter().flat_map(|cell| &cell.samples);
        let steps: f64 = samples().map(|own| own.log.whole_cost * own.weight).sum();
        let affordable = (BUDGET * cus) as f64 / (steps * workgroups as f64);
        if !self.clusters.is_sensitive || affordable < 1.0 {
            return Ok(());
        }
        self.cells.iter_mut().for_each(|cell| cell.samples.clear());
        for (cu, _) in stratified(0..cus, (affordable as u64).min(CLUSTERS as u64)) {
            let cluster = self.clusters.play_all(cu)?;
            for (cell, sample) in self.samples(cluster) {
                self.cells[cell].samples.push(sample);
            }
        }
        Ok(())
    }

    /// Each member of a cluster, with its cell.
    fn samples(&self, Cluster { members, replays }: Cluster) -> Vec<(usize, Sample)> {
        let sample = |((workgroup, log), replay): ((u64, _), _)| {
            let is_own = |cell: &Cell<'_>| {
                cell.is_first == (workgroup < self.first_end) && cell.members.contains(workgroup)
            };
            let weight = 1.0;
            Some((
                self.cells.iter().position(is_own)?,
                Sample {
                    log,
                    replay,
                    weight,
                },
            ))
        };
        members
            .into_iter()
            .zip(replays)
            .filter_map(sample)
            .collect()
    }
}
