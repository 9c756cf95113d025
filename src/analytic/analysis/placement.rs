//! Where long workgroups land when shorter ones are dispatched between them.
//!
//! Workgroups go to the dies in turn, and there to the slot that has been vacant longest. A short one
//! soon gives its slot back, and a long one keeps it. So long ones do not fall evenly on the compute
//! units, and those of a period that the dies share all fall on one die. Once every slot has had a
//! turn, chance decides which is next, so the median of a few draws is taken.

use crate::device::Structure;
use crate::hash::draw;
use crate::work::{Placement, WorkgroupClass};
use std::collections::VecDeque;

const DRAWS: u64 = 5;

/// The placement of the members of these classes, on compute units that hold `per_cu` workgroups.
pub(super) fn place(classes: &[&WorkgroupClass], per_cu: u64, device: &Structure) -> Placement {
    let cus = u64::from(device.chip.cus);
    let dies = u64::from(device.chip.dies).min(cus);
    let (count, slots) = (classes.iter().map(|class| class.count).sum(), per_cu * cus);
    let last = WorkgroupClass::nth_among(classes, slots.min(count) - 1);
    let tiles = classes.iter().flat_map(|class| &class.tiles);
    let members = tiles.flat_map(|(tile, _)| (0..tile.before(last + 1)).map(|at| tile.member(at)));
    let mut members: Vec<u64> = members.collect();
    members.sort_unstable();
    let has_gaps = last - members[0] >= members.len() as u64;
    let draws = if has_gaps && last >= slots { DRAWS } else { 1 };
    let mut drawn: Vec<_> = (0..draws)
        .map(|seed| fill(&members, [slots, cus, dies], seed))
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

fn fill(members: &[u64], [slots, cus, dies]: [u64; 3], seed: u64) -> Placement {
    let queue = |die| Queue {
        vacant: (0..slots / cus)
            .flat_map(|_| (die..cus).step_by(dies as usize))
            .collect(),
        head: 0,
        dispatched: 0,
    };
    let mut queues: Vec<Queue> = (0..dies).map(queue).collect();
    let mut held = vec![0; cus as usize];
    let mut placement = Placement {
        crowding: Vec::new(),
        reach: 1.0,
        is_by_chance: false,
    };
    for (placed, &workgroup) in members.iter().enumerate() {
        let chance = (workgroup >= slots).then(|| draw(workgroup * DRAWS + seed, slots));
        let Some(cu) = queues[(workgroup % dies) as usize].take(workgroup / dies, chance) else {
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

/// The vacant slots of one die, by their compute units: a ring that starts at `head`.
struct Queue {
    vacant: VecDeque<u64>,
    head: u64,
    dispatched: u64,
}

impl Queue {
    /// A slot for good, for the die's `number`th workgroup. With `chance`, the short ones before it
    /// have moved the head at random.
    fn take(&mut self, number: u64, chance: Option<u64>) -> Option<u64> {
        let between = number - self.dispatched;
        let moved = chance.filter(|_| between > 0).unwrap_or(between);
        self.head = (self.head + moved).checked_rem(self.vacant.len() as u64)?;
        self.dispatched = number + 1;
        self.vacant.remove(self.head as usize)
    }
}
