//! Where long workgroups land when shorter ones are dispatched between them.
//!
//! Workgroups go to the XCDs in turn, and there to the slot that has been vacant longest. A short one
//! soon gives its slot back, and a long one keeps it. So long ones do not fall evenly on the compute
//! units, and those of a period that the XCDs share all fall on one XCD. Once every slot has had a
//! turn, chance decides which is next, so the median of a few draws is taken.

use crate::device::Structure;
use crate::hash::draw;
use crate::work::{Placement, Stratum};
use std::collections::VecDeque;

const DRAWS: u64 = 5;

/// The placement of the members of these strata, on compute units that hold `per_cu` workgroups.
pub(super) fn place(strata: &[&Stratum], per_cu: u64, device: &Structure) -> Placement {
    let cus = u64::from(device.chip.cus);
    let xcds = u64::from(device.chip.dies).min(cus);
    let (count, slots) = (
        strata.iter().map(|stratum| stratum.count).sum(),
        per_cu * cus,
    );
    let last = Stratum::nth_among(strata, slots.min(count) - 1);
    let tiles = strata.iter().flat_map(|stratum| &stratum.tiles);
    let members = tiles.flat_map(|(tile, _)| (0..tile.before(last + 1)).map(|at| tile.member(at)));
    let mut members: Vec<u64> = members.collect();
    members.sort_unstable();
    let has_gaps = last - members[0] >= members.len() as u64;
    let draws = if has_gaps && last >= slots { DRAWS } else { 1 };
    let mut drawn: Vec<_> = (0..draws)
        .map(|seed| fill(&members, [slots, cus, xcds], seed))
        .collect();
    let median = |held: usize| {
        let before = |one: &Placement| one.crowding.get(held).copied().unwrap_or(f64::INFINITY);
        let mut all: Vec<f64> = drawn.iter().map(before).collect();
        all.sort_by(f64::total_cmp);
        Some(all[all.len() / 2]).filter(|median| median.is_finite())
    };
    Placement {
        crowding: (0..).map_while(median).collect(),
        // Too few to fill the device find its slots in the order in which short ones have left them.
        is_by_chance: has_gaps || members[0] >= slots && count < slots,
        ..drawn.swap_remove(0)
    }
}

fn fill(members: &[u64], [slots, cus, xcds]: [u64; 3], seed: u64) -> Placement {
    let queue = |xcd| Queue {
        vacant: (0..slots / cus)
            .flat_map(|_| (xcd..cus).step_by(xcds as usize))
            .collect(),
        head: 0,
        dispatched: 0,
    };
    let mut queues: Vec<Queue> = (0..xcds).map(queue).collect();
    let mut held = vec![0; cus as usize];
    let mut placement = Placement {
        crowding: Vec::new(),
        reach: 1.0,
        is_by_chance: false,
    };
    for (placed, &workgroup) in members.iter().enumerate() {
        let chance = (workgroup >= slots).then(|| draw(workgroup * DRAWS + seed, slots));
        let Some(cu) = queues[(workgroup % xcds) as usize].take(workgroup / xcds, chance) else {
            placement.reach = placed as f64 / slots as f64;
            break;
        };
        held[cu as usize] += 1;
        if held[cu as usize] > placement.crowding.len() {
            placement.crowding.push(placed as f64);
        }
    }
    placement
}

/// The vacant slots of one XCD, by their compute units: a ring that starts at `head`.
struct Queue {
    vacant: VecDeque<u64>,
    head: u64,
    dispatched: u64,
}

impl Queue {
    /// A slot for good, for the XCD's `number`th workgroup. With `chance`, the short ones before it
    /// have moved the head at random.
    fn take(&mut self, number: u64, chance: Option<u64>) -> Option<u64> {
        let between = number - self.dispatched;
        let moved = chance.filter(|_| between > 0).unwrap_or(between);
        self.head = (self.head + moved).checked_rem(self.vacant.len() as u64)?;
        self.dispatched = number + 1;
        self.vacant.remove(self.head as usize)
    }
}
