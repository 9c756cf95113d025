//! The workgroups that share a compute unit with a given one, and those that were there before them.
//!
//! Where the budget covers only some of them, those get their share of its L1.

use super::compute_unit::{self, Replay, Role, Stay};
use super::dispatch::Dispatch;
use super::stratum::co_resident;
use super::walk::{Log, Reader};
use crate::Result;
use crate::hash::{combine, draw};
use crate::work::sampler::LAP;
use crate::work::{AccessKind, BLOCK_BYTES, Strata, Stratum};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// The most dispatch rounds that warm an L1.
const WARM_UP: u64 = 4;
/// The factor between a cluster's misses in step and staggered from which their timing matters.
const SENSITIVE: f64 = 1.5;

/// Workgroups that are resident together, and what their L1 makes of each.
pub(super) struct Cluster {
    pub members: Vec<(u64, Rc<Log>)>,
    pub replays: Vec<Replay>,
}

pub(super) struct Clusters<'a> {
    reader: &'a Reader<'a>,
    strata: &'a Strata,
    dispatch: &'a Dispatch<'a>,
    logs: FxHashMap<u64, Rc<Log>>,
    /// The steps that those took.
    pub spent: u64,
    /// Whether the misses hang on where in their loops the workgroups are, which a sample of the
    /// iterations does not show.
    pub is_sensitive: bool,
}

impl<'a> Clusters<'a> {
    pub fn new(reader: &'a Reader<'a>, strata: &'a Strata, dispatch: &'a Dispatch<'a>) -> Self {
        Self {
            reader,
            strata,
            dispatch,
            logs: FxHashMap::default(),
            spent: 0,
            is_sensitive: false,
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
                add_loads(
                    &mut own,
                    earlier.iter().filter_map(|slot| slot.last()),
                    room,
                );
            }
            blocks.extend(&own);
            if blocks.len() >= room || blocks.len() == known + own.len() {
                break;
            }
        }
        let share = members.len() as f64 / mates.len().max(members.len()) as f64;
        let first = &members[0].1;
        let trips = first.trips_per_wave();
        let lag = (self.dispatch.stagger(round as f64, trips) * trips).min(first.batches.into());
        let play = |lag: f64| {
            let stays = self.stays(&members, &earlier, lag as u64);
            compute_unit::play(&stays, share, self.reader.device)
        };
        let replays = play(lag);
        let misses = |all: &[Replay]| all.iter().map(|own| own.l2.reads).sum::<f64>() + 1.0;
        let may_drift = first.has_loops && self.dispatch.count > self.dispatch.resident;
        if may_drift && members.len() > 1 && !self.is_sensitive {
            let other = play(if lag < 2.0 { first.batches.into() } else { 0.0 });
            self.is_sensitive = (misses(&other) / misses(&replays)).ln().abs() > SENSITIVE.ln();
        }
        Ok(Cluster { members, replays })
    }

    /// Plays all that one compute unit runs, with every iteration. Each workgroup takes the first slot
    /// that falls vacant, at a time that chance has moved by up to a lap of the L1's sets.
    pub fn play_all(&mut self, cu: u64) -> Result<Cluster> {
        let Dispatch { count, per_cu, .. } = *self.dispatch;
        let cus = u64::from(self.reader.device.chip.cus);
        let rank = |row| {
            if row < per_cu {
                row * cus + cu
            } else {
                self.drawn(row, cu)
            }
        };
        let ranks = (0..count.div_ceil(cus))
            .map(rank)
            .filter(|&rank| rank < count);
        let read = |workgroup| Ok((workgroup, Rc::new(self.reader.in_full(workgroup)?)));
        let members = ranks.map(|rank| read(self.dispatch.nth(rank)));
        let members: Vec<(u64, Rc<Log>)> = members.collect::<Result<_>>()?;
        let mut vacant = BinaryHeap::from(vec![Reverse(0); per_cu as usize]);
        let stays = Vec::from_iter(members.iter().map(|(workgroup, log)| {
            let (Reverse(due), role) = (vacant.pop().unwrap_or_default(), Role::Measured);
            vacant.push(Reverse(due + log.batches));
            let drift = (log.batches / 2).min(due).min(LAP as i32);
            let start = due - draw(*workgroup, drift.max(1) as u64) as i32;
            Stay { log, start, role }
        }));
        let replays = compute_unit::play(&stays, 1.0, self.reader.device);
        Ok(Cluster { members, replays })
    }

    /// Any rank in a `row` of one for each compute unit, on the XCD of another rank.
    fn drawn(&self, row: u64, beside: u64) -> u64 {
        let (cus, xcds) = (u64::from(self.reader.device.chip.cus), self.dispatch.xcds);
        row * cus + draw(combine(beside, row), (cus / xcds).max(1)) * xcds + beside % xcds
    }

    /// The workgroup in each slot of a workgroup's compute unit, so many dispatch rounds `back`. After
    /// the first round it is drawn from those of the same XCD that stay about as long.
    fn mates(&self, workgroup: u64, back: u64) -> Vec<u64> {
        let per_cu = self.dispatch.per_cu;
        let (cus, stratum) = (
            u64::from(self.reader.device.chip.cus),
            self.strata.of_member(workgroup),
        );
        if !self
            .dispatch
            .working
            .iter()
            .any(|own| std::ptr::eq(*own, stratum))
        {
            return Vec::new();
        }
        let is_first = self.dispatch.round_of(workgroup) == 0;
        let mut among = self.dispatch.working.clone();
        if !is_first {
            let lingering = co_resident(self.strata, stratum);
            among.retain(|own| lingering.iter().any(|other| std::ptr::eq(*own, *other)));
        }
        let rank: u64 = among.iter().map(|own| own.before(workgroup)).sum();
        let count: u64 = among.iter().map(|own| own.count).sum();
        // The last round is as full as the others, of workgroups that began before it.
        let last_row = (rank / cus / per_cu * per_cu + per_cu).min(count.div_ceil(cus));
        let end = last_row.saturating_sub(back * per_cu);
        let in_row = |row: u64| match is_first || row == rank / cus {
            true => row * cus + rank % cus,
            false => self.drawn(row, rank),
        };
        let ranks = (end.saturating_sub(per_cu)..end).map(in_row);
        let ranks = ranks.filter(|&rank| rank < count);
        ranks.map(|rank| Stratum::nth_among(&among, rank)).collect()
    }

    /// Starts the slots evenly within a `lag`, and keeps each busy while others are measured.
    fn stays<'l>(
        &self,
        members: &'l [(u64, Rc<Log>)],
        earlier: &'l [Vec<Rc<Log>>],
        lag: u64,
    ) -> Vec<Stay<'l>> {
        let (first, mut stays) = (&members[0].1, Vec::new());
        let is_even = lag <= 1 && members.iter().all(|own| own.1.batches == first.batches);
        for (slot, ((_, log), earlier)) in members.iter().zip(earlier).enumerate() {
            let start = (lag * slot as u64 / members.len() as u64) as i32;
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
