//! The workgroups that share a compute unit with a given one, and those that were there before them.
//!
//! Where the budget covers only some of them, those get their share of its L1.

use super::cohort::company;
use super::compute_unit::{self, Replay, Role, Stay};
use super::dispatch::Dispatch;
use super::walk::{Log, Reader};
use crate::Result;
use crate::hash::{combine, draw};
use crate::work::{AccessKind, BLOCK_BYTES, Classes, WorkgroupClass};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The most dispatch rounds that warm an L1.
const WARM_UP: u64 = 4;

/// Workgroups that are resident together, and what their L1 makes of each.
pub(super) struct Cluster {
    pub members: Vec<(u64, Rc<Log>)>,
    pub replays: Vec<Replay>,
}

pub(super) struct Clusters<'a> {
    reader: &'a Reader<'a>,
    strata: &'a Classes,
    dispatch: &'a Dispatch<'a>,
    logs: FxHashMap<u64, Rc<Log>>,
    /// The steps that those took.
    pub spent: u64,
}

impl<'a> Clusters<'a> {
    pub fn new(reader: &'a Reader<'a>, strata: &'a Classes, dispatch: &'a Dispatch<'a>) -> Self {
        Self {
            reader,
            strata,
            dispatch,
            logs: FxHashMap::default(),
            spent: 0,
        }
    }

    pub fn log(&mut self, workgroup: u64) -> Result<Rc<Log>> {
        if let Some(log) = self.logs.get(&workgroup) {
            return Ok(Rc::clone(log));
        }
        let log = Rc::new(self.reader.workgroup(workgroup)?);
        self.spent += log.cost;
        self.logs.insert(workgroup, Rc::clone(&log));
        Ok(log)
    }

    /// Plays a workgroup's compute unit, as far as so many `steps` go.
    pub fn play(&mut self, workgroup: u64, steps: f64) -> Result<Cluster> {
        let (limit, round) = (self.spent as f64 + steps, self.dispatch.round_of(workgroup));
        let mates = self.mates(workgroup, 0);
        let mut members = vec![(workgroup, self.log(workgroup)?)];
        let cost = members[0].1.cost as f64;
        let is_affordable = |spent: u64| spent as f64 + cost <= limit;
        for &mate in mates.iter().filter(|&&mate| mate != workgroup) {
            if is_affordable(self.spent) {
                members.push((mate, self.log(mate)?));
            }
        }
        members.sort_unstable_by_key(|member| member.0);
        // Earlier rounds matter for as long as they load the same blocks and leave room for more.
        let (mut earlier, mut blocks) = (vec![Vec::new(); members.len()], FxHashSet::default());
        let room = (self.reader.device.l1.size.0 as u64 / BLOCK_BYTES) as usize;
        add_loads(&mut blocks, members.iter().map(|member| &member.1), room);
        for back in 1..=round.min(WARM_UP) {
            for (slot, mate) in earlier.iter_mut().zip(self.mates(workgroup, back)) {
                if is_affordable(self.spent) {
                    slot.push(self.log(mate)?);
                }
            }
            let (mut own, known) = (FxHashSet::default(), blocks.len());
            if known < room {
                add_loads(&mut own, earlier.iter().filter_map(|slot| slot.last()), room);
            }
            blocks.extend(&own);
            if blocks.len() >= room || blocks.len() == known + own.len() {
                break;
            }
        }
        let stays = self.stays(&members, &earlier, round);
        let share = members.len() as f64 / mates.len().max(members.len()) as f64;
        let replays = compute_unit::play(&stays, share, self.reader.device);
        Ok(Cluster { members, replays })
    }

    /// The workgroup in each slot of a workgroup's compute unit, so many dispatch rounds `back`. After
    /// the first round it is drawn from those of the same XCD that stay about as long.
    fn mates(&self, workgroup: u64, back: u64) -> Vec<u64> {
        let Dispatch { per_cu, dies, .. } = *self.dispatch;
        let (cus, stratum) = (u64::from(self.reader.device.chip.cus), self.strata.of_member(workgroup));
        if !self.dispatch.working.iter().any(|own| std::ptr::eq(*own, stratum)) {
            return Vec::new();
        }
        let is_first = self.dispatch.round_of(workgroup) == 0;
        let mut among = self.dispatch.working.clone();
        if !is_first {
            let lingering = company(self.strata, stratum);
            among.retain(|own| lingering.iter().any(|other| std::ptr::eq(*own, *other)));
        }
        let rank: u64 = among.iter().map(|own| own.before(workgroup)).sum();
        let count: u64 = among.iter().map(|own| own.count).sum();
        // The last round is as full as the others, of workgroups that began before it.
        let last_row = (rank / cus / per_cu * per_cu + per_cu).min(count.div_ceil(cus));
        let end = last_row.saturating_sub(back * per_cu);
        let in_row = |row: u64| match is_first || row == rank / cus {
            true => row * cus + rank % cus,
            false => row * cus + draw(combine(rank, row), (cus / dies).max(1)) * dies + rank % dies,
        };
        let ranks = (end.saturating_sub(per_cu)..end).map(in_row);
        let ranks = ranks.filter(|&rank| rank < count);
        ranks.map(|rank| WorkgroupClass::nth_among(&among, rank)).collect()
    }

    /// Staggers the slots as their dispatch `round` is, and keeps each busy while others are measured.
    fn stays<'l>(
        &self,
        members: &'l [(u64, Rc<Log>)],
        earlier: &'l [Vec<Rc<Log>>],
        round: u64,
    ) -> Vec<Stay<'l>> {
        let (first, mut stays) = (&members[0].1, Vec::new());
        let trips = first.trips_per_wave();
        let lag = (self.dispatch.stagger(round as f64, trips) * trips).min(first.batches.into());
        let is_even = lag == 0.0 && members.iter().all(|own| own.1.batches == first.batches);
        for (slot, ((_, log), earlier)) in members.iter().zip(earlier).enumerate() {
            let start = (lag * slot as f64 / members.len() as f64) as i32;
            let mut stay = |log: &'l Log, start, role| stays.push(Stay { log, start, role });
            let mut begun = start;
            for before in earlier {
                begun -= before.batches;
                stay(before, begun, Role::Before);
            }
            if earlier.is_empty() && start > 0 {
                stay(log, start - log.batches, Role::Filler);
            }
            stay(log, start, Role::Measured);
            if !is_even && self.dispatch.count > self.dispatch.resident {
                stay(log, start + log.batches, Role::Filler);
            }
        }
        stays
    }
}

/// Adds the blocks that some workgroups load, until there are about so `many`.
fn add_loads<'l>(all: &mut FxHashSet<u64>, logs: impl Iterator<Item = &'l Rc<Log>>, many: usize) {
    for (request, blocks) in logs.flat_map(|log| log.requests()) {
        if all.len() >= many {
            break;
        } else if request.kind == AccessKind::Load {
            all.extend(blocks.iter().map(|block| block.address));
        }
    }
}
