//! Chooses the workgroups that stand for a launch, a compute unit's worth at a time.
//!
//! This is cluster sampling within strata. The first dispatch round is a stratum of its own, since it
//! finds the L1s empty and is dealt to the compute units in turn. Later, chance decides which
//! workgroups of an XCD meet, and each finds what the one before it in its slot has left.
//!
//! Where the budget covers only some of a compute unit's workgroups, they get their share of its L1.

use super::cohort::{Tally, company};
use super::compute_unit::{self, Role, Stay};
use super::dispatch::Dispatch;
use super::totals::Totals;
use super::walk::{Log, Reader};
use crate::Result;
use crate::hash::{combine, draw};
use crate::work::sampler::{BUDGET, stratified};
use crate::work::{Classes, WorkgroupClass};

/// The steps after which no further compute unit is sampled, and no further workgroup of one.
pub(super) const ENOUGH: f64 = (BUDGET / 400) as f64;
const MOST: f64 = (BUDGET / 30) as f64;
/// More clusters than this add little, unless they are all that there are.
const CLUSTERS: u64 = 4;

/// The ranks in their stratum of the workgroups of one compute unit, and of those before them there.
struct Cluster {
    members: Vec<u64>,
    before: Vec<u64>,
    round: u64,
}

struct Stratum<'a> {
    reader: &'a Reader<'a>,
    dispatch: &'a Dispatch<'a>,
    members: &'a WorkgroupClass,
    /// Its share of the launch's work, and the workgroups of other strata on a compute unit.
    share: f64,
    others: f64,
}

/// The sums over the launch, and those over each stratum.
pub(super) fn read(
    reader: &Reader<'_>,
    strata: &Classes,
    dispatch: &Dispatch<'_>,
) -> Result<(Totals, Vec<Tally>)> {
    let (mut totals, mut tallies) = (Totals::default(), Vec::new());
    for whole in &strata.all {
        let mut tally = Tally::default();
        let beside: u64 = company(strata, whole).iter().map(|own| own.count).sum();
        let parts = match whole.strata.is_empty() {
            true => std::slice::from_ref(whole),
            false => &whole.strata,
        };
        for members in parts {
            let work = dispatch.length_of(whole) * members.count as f64;
            let stratum = Stratum {
                reader,
                dispatch,
                members,
                share: f64::from(whole.touches_memory) * work / dispatch.count as f64,
                others: (beside - members.count) as f64 / f64::from(reader.device.chip.cus),
            };
            stratum.read(&mut totals, &mut tally)?;
        }
        tallies.push(tally);
    }
    Ok((totals, tallies))
}

impl Stratum<'_> {
    fn read(&self, totals: &mut Totals, tally: &mut Tally) -> Result<()> {
        let (count, cus) = (self.members.count, u64::from(self.reader.device.chip.cus));
        let round = self.dispatch.per_cu * cus;
        let middle = self.log(count / 2)?;
        let cost = middle.cost.max(1) as f64;
        let first = count.min(round);
        let sizes = [first, count - first];
        // The first round needs no warm-up, and a rare one little care.
        for (size, logs) in sizes.into_iter().zip([1.0, 2.0]).filter(|own| own.0 > 0) {
            let share = self.share * size as f64 / count as f64;
            let per_cu = size.div_ceil(cus).min(self.dispatch.per_cu);
            let affordable = (MOST * share / cost).max(1.0) as usize;
            let wanted = (ENOUGH * share / (cost * logs * per_cu as f64)).max(1.0) as u64;
            let clusters: Vec<_> = match logs {
                1.0 => {
                    let used = size.min(cus);
                    let wanted = if cost * size as f64 <= ENOUGH * share {
                        used
                    } else {
                        wanted.min(CLUSTERS)
                    };
                    let chosen = stratified(0..used, wanted);
                    chosen.map(|(cu, _)| self.first_cluster(cu, size)).collect()
                }
                _ => {
                    let chosen = stratified(first..count, wanted.min(CLUSTERS));
                    chosen.map(|(rank, _)| self.later_cluster(rank)).collect()
                }
            };
            let read = |cluster: &Cluster| cluster.members.len().min(affordable);
            let weight = size as f64 / clusters.iter().map(read).sum::<usize>() as f64;
            for cluster in &clusters {
                let spare = (affordable == 1).then_some(&middle);
                self.play(cluster, (affordable, spare), weight, totals, tally)?;
            }
        }
        Ok(())
    }

    fn log(&self, rank: u64) -> Result<Log> {
        self.reader.workgroup(self.members.member(rank))
    }

    fn first_cluster(&self, cu: u64, size: u64) -> Cluster {
        let cus = self.reader.device.chip.cus as usize;
        Cluster {
            members: (cu..size).step_by(cus).collect(),
            before: Vec::new(),
            round: 0,
        }
    }

    /// One workgroup of this one's XCD from each part of its round, and as many of the round before.
    fn later_cluster(&self, rank: u64) -> Cluster {
        let (cus, dies) = (u64::from(self.reader.device.chip.cus), self.dispatch.dies);
        let size = self.dispatch.per_cu * cus;
        let of_round = |round: u64| {
            let firsts = (0..self.dispatch.per_cu).map(|slot| round * size + slot * cus);
            let chosen = firsts.map(|first| {
                let place = draw(combine(rank, first), (cus / dies).max(1));
                first + place * dies + rank % dies
            });
            Vec::from_iter(chosen.filter(|&member| member < self.members.count))
        };
        let mut members = of_round(rank / size);
        if members.is_empty() {
            members.push(rank);
        }
        Cluster {
            members,
            before: of_round(rank / size - 1),
            round: rank / size,
        }
    }

    /// Plays as many of a cluster as are `affordable`. A `spare` log stands in for its only one.
    fn play(
        &self,
        cluster: &Cluster,
        (affordable, spare): (usize, Option<&Log>),
        weight: f64,
        totals: &mut Totals,
        tally: &mut Tally,
    ) -> Result<()> {
        let read = |ranks: &[u64], most: usize| -> Result<Vec<Log>> {
            (ranks.iter().take(most).map(|&rank| self.log(rank))).collect()
        };
        let own = read(
            &cluster.members,
            if spare.is_some() { 0 } else { affordable },
        )?;
        let logs = Vec::from_iter(own.iter().chain(spare));
        let before = read(&cluster.before, (affordable - logs.len()).min(logs.len()))?;
        let trips = logs[0].trips_per_wave();
        let lag = self.dispatch.stagger(cluster.round as f64, trips) * trips;
        let lag = lag.min(logs[0].batches.into()) / logs.len() as f64;
        let mut stays = Vec::new();
        for (slot, &log) in logs.iter().enumerate() {
            let start = (lag * slot as f64) as i32;
            let (earlier, role) =
                (before.get(slot)).map_or((log, Role::Filler), |own| (own, Role::Before));
            let all = [
                (earlier, start - earlier.batches, role),
                (log, start, Role::Measured),
                (log, start + log.batches, Role::Filler),
            ];
            let is_needed = |own: &(_, _, Role)| own.2 != Role::Filler || lag > 0.0;
            let needed = all.into_iter().filter(is_needed);
            stays.extend(needed.map(|(log, start, role)| Stay { log, start, role }));
        }
        let resident =
            (cluster.members.len() as f64 + self.others.floor()).min(self.dispatch.per_cu as f64);
        let share = (logs.len() as f64 / resident).min(1.0);
        let replays = compute_unit::play(&stays, share, self.reader.device);
        let waves = f64::from(self.reader.program.launch().waves_per_workgroup());
        for (log, replay) in logs.into_iter().zip(&replays) {
            // The waves that were read stand for any that were not.
            let weight = weight * waves / log.waves.len() as f64;
            totals.add(log, replay, weight, resident > 1.0);
            tally.add(log, replay, weight, self.reader.device);
        }
        Ok(())
    }
}
