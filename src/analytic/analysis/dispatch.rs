//! The order in which workgroups run, as the caches see it.
//!
//! Time is counted in mean workgroups' worth of work done, so a lifetime has as many as are resident.
//! Workgroups that access no memory take none. The first dispatch round starts in step. Each round
//! trip varies by chance, so later rounds spread as a random walk does, until they are evenly
//! staggered:
//!
//! ```text
//! stagger = min(1, √round × (1 / √trips + the lengths' coefficient of variation))
//! ```

use crate::device::Structure;
use crate::hardware::Occupancy;
use crate::hash::draw;
use crate::work::{Launch, Strata, Stratum};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The intervals over which the progress of a launch with several strata is taken as even.
const KNOTS: u64 = 128;
/// The dispatch rounds after which it no longer shows that a launch began in step.
const MEMORY: u64 = 8;

pub(super) struct Dispatch<'a> {
    /// The strata that access memory, or all if none does.
    pub working: Vec<&'a Stratum>,
    /// Their workgroups, those of them on the device at once, and the slots of a compute unit.
    pub count: u64,
    pub resident: u64,
    pub per_cu: u64,
    pub xcds: u64,
    /// The round trips of the mean wave, once they are known.
    pub trips: f64,
    /// All workgroups, the idle ones too.
    dispatched: u64,
    mean_length: f64,
    unevenness: f64,
    /// At evenly spaced workgroups: the working ones before it, and their work. Empty for one stratum.
    knots: Vec<[f64; 2]>,
}

/// When a workgroup starts, and how long it stays.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub start: f64,
    pub length: f64,
}

impl<'a> Dispatch<'a> {
    pub fn of(strata: &'a Strata, launch: &Launch, device: &Structure) -> Self {
        let is_any = strata.all.iter().any(|stratum| stratum.touches_memory);
        let working = Vec::from_iter(strata.all.iter().filter(|own| own.touches_memory == is_any));
        let count: u64 = working.iter().map(|stratum| stratum.count).sum();
        let moment = |power| {
            let of = |own: &&Stratum| own.length.max(1.0).powi(power) * own.count as f64;
            working.iter().map(of).sum::<f64>() / count as f64
        };
        let (mean_length, dispatched) = (moment(1), launch.workgroup_count());
        let knot = |knot: u64| {
            let workgroup = (u128::from(dispatched) * u128::from(knot) / u128::from(KNOTS)) as u64;
            working.iter().fold([0.0; 2], |[rank, work], stratum| {
                let before = stratum.before(workgroup) as f64;
                let length = stratum.length.max(1.0) / mean_length;
                [rank + before, work + before * length]
            })
        };
        let per_cu = u64::from(Occupancy::of_launch(device, launch).workgroups_per_cu).max(1);
        Self {
            count,
            resident: count.min(per_cu * u64::from(device.chip.cus)),
            per_cu,
            xcds: device.chip.dies.into(),
            trips: 1.0,
            dispatched,
            mean_length,
            unevenness: (moment(2) / mean_length.powi(2) - 1.0).max(0.0).sqrt(),
            knots: (0..=KNOTS)
                .filter(|_| strata.all.len() > 1)
                .map(knot)
                .collect(),
            working,
        }
    }

    /// The working workgroup that so many come before.
    pub fn nth(&self, rank: u64) -> u64 {
        match self.count == self.dispatched {
            true => rank,
            false => Stratum::nth_among(&self.working, rank),
        }
    }

    /// How many working workgroups come before one.
    pub fn rank_of(&self, workgroup: u64) -> u64 {
        (self.working.iter().map(|stratum| stratum.before(workgroup))).sum()
    }

    /// The dispatch round that a workgroup is in.
    pub fn round_of(&self, workgroup: u64) -> u64 {
        self.rank_of(workgroup) / self.resident
    }

    /// The workgroups of a dispatch round, with the idle ones among them.
    pub fn round(&self) -> u64 {
        (self.resident as f64 * self.dispatched as f64 / self.count as f64) as u64
    }

    /// The part of some sum over the launch that falls to one dispatch round.
    pub fn of_round(&self, sum: f64) -> f64 {
        sum * self.resident as f64 / self.count as f64
    }

    /// A stratum's length over the mean.
    pub fn length_of(&self, stratum: &Stratum) -> f64 {
        stratum.length.max(1.0) / self.mean_length
    }

    /// The same for a workgroup whose longest wave makes so many round trips.
    pub fn length_by(&self, trips: f64) -> f64 {
        if self.working.len() > 1 {
            trips / self.trips
        } else {
            1.0
        }
    }

    /// The share of a lifetime over which a round's workgroups start, if each makes so many trips.
    pub fn stagger(&self, round: f64, trips: f64) -> f64 {
        (round.sqrt() * (trips.sqrt().recip() + self.unevenness)).min(1.0)
    }

    /// That of a workgroup which is `length` times as long as the mean.
    pub fn life(&self, workgroup: u64, length: f64) -> Life {
        let (resident, [rank, work, local_length]) = (self.resident as f64, self.place(workgroup));
        let round = (rank / resident).floor();
        let place = rank - round * resident;
        let lead = place - self.stagger(round, self.trips) * (place - resident / 2.0);
        let start = match round {
            // Even in step, the workgroups' first requests go one after another.
            0.0 if self.count > self.resident => place / (2.0 * self.trips),
            0.0 => place / self.trips,
            _ => (work - local_length * lead).max(0.0),
        };
        Life {
            start,
            length: (length * resident).min((self.count as f64 - start).max(length)),
        }
    }

    /// The share of its life that each of some consecutive workgroups has behind it as the last starts.
    pub fn stages(&self, ranks: Range<u64>) -> impl Fn(u64) -> f64 {
        let is_round = !self.knots.is_empty() && ranks.end - ranks.start <= self.resident;
        let scheduled = is_round.then(|| self.schedule(ranks.clone()));
        let life = move |rank: u64| match &scheduled {
            Some(lives) => lives[(rank - ranks.start) as usize],
            None => self.life(self.nth(rank), 1.0),
        };
        let [first, last] = [ranks.start, ranks.end - 1].map(|rank| life(rank).start);
        move |rank| {
            let Life { start, length } = life(rank);
            let length = if is_round {
                length
            } else {
                (last - first).max(self.resident as f64)
            };
            ((last - start) / length).clamp(0.0, 1.0).fract()
        }
    }

    /// The lives of some workgroups by list scheduling (Graham, 1969): each takes the first slot that
    /// falls vacant. So those that start together and are as long stay together.
    fn schedule(&self, ranks: Range<u64>) -> Vec<Life> {
        let (resident, first) = (
            self.resident as f64,
            ranks.start.saturating_sub(MEMORY * self.resident),
        );
        let stagger = f64::from(first > 0);
        let due = |slot| Reverse((slot as f64 * stagger).to_bits());
        let mut vacant = BinaryHeap::from_iter((0..self.resident).map(due));
        let lives = (first..ranks.end).map(|rank| {
            let Reverse(start) = vacant.pop().unwrap_or_default();
            let [_, _, usual] = self.place(self.nth(rank));
            // An even draw with the variance of its round trips.
            let luck = (draw(rank + 1, 1 << 16) as f64 / 32768.0 - 1.0)
                * (3.0 * usual / self.trips).sqrt();
            let life = Life {
                start: f64::from_bits(start),
                length: (usual + luck).max(usual / 2.0) * resident,
            };
            vacant.push(Reverse((life.start + life.length).to_bits()));
            life
        });
        let mut lives = Vec::from_iter(lives);
        lives.split_off((ranks.start - first) as usize)
    }

    /// The rank that starts a round's worth of workgroups which has this share of the other work before it.
    pub fn round_at(&self, share: f64) -> u64 {
        let (mut low, mut high) = (0, self.count - self.resident);
        while low < high {
            let middle = low.midpoint(high) + 1;
            let after = self.count as f64 - self.work_before(middle + self.resident);
            match self.work_before(middle) * (1.0 - share) <= after * share {
                true => low = middle,
                false => high = middle - 1,
            }
        }
        low
    }

    /// That of the working workgroups before the one of this rank.
    pub fn work_before(&self, rank: u64) -> f64 {
        match rank < self.count {
            true => self.place(self.nth(rank))[1],
            false => self.count as f64,
        }
    }

    /// The working workgroups before one, their work, and the mean length of those around it.
    fn place(&self, workgroup: u64) -> [f64; 3] {
        if self.knots.is_empty() {
            return [workgroup as f64, workgroup as f64, 1.0];
        }
        let at = workgroup as f64 * KNOTS as f64 / self.dispatched as f64;
        let knot = (at as usize).min(KNOTS as usize - 1);
        let (from, to) = (self.knots[knot], self.knots[knot + 1]);
        let [ranks, work] = [0, 1].map(|part| to[part] - from[part]);
        let share = at - knot as f64;
        let length = if ranks > 0.0 { work / ranks } else { 1.0 };
        [from[0] + ranks * share, from[1] + work * share, length]
    }
}
