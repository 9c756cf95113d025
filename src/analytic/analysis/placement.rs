//! Where long workgroups land when shorter ones are dispatched between them.
//!
//! Workgroups go to the dies in turn, and there to the slot that has been vacant longest. A short one
//! soon gives its slot back, and a long one keeps it. So long ones do not fall evenly on the compute
//! units, and those of a period that the dies share all fall on one die.

use crate::device::Device;
use crate::work::{Placement, WorkgroupClass};

/// The placement of the members of these classes, on compute units that hold `per_cu` workgroups.
pub(super) fn place(classes: &[&WorkgroupClass], per_cu: u64, device: &Device) -> Placement {
    let cus = u64::from(device.chip.cus);
    let dies = u64::from(device.chip.dies).min(cus);
    let (count, slots) = (classes.iter().map(|class| class.count).sum(), per_cu * cus);
    let last = WorkgroupClass::nth_among(classes, slots.min(count) - 1);
    let tiles = classes.iter().flat_map(|class| &class.tiles);
    let members = tiles.flat_map(|(tile, _)| (0..tile.before(last + 1)).map(|at| tile.member(at)));
    let mut members: Vec<u64> = members.collect();
    members.sort_unstable();

    let queue = |die| Queue {
        vacant: (0..slots)
            .map(|slot| slot % cus)
            .filter(|cu| cu % dies == die)
            .collect(),
        head: 0,
        dispatched: 0,
    };
    let mut queues: Vec<Queue> = (0..dies).map(queue).collect();
    let mut held = vec![0; cus as usize];
    let mut placement = Placement {
        crowding: Vec::new(),
        reach: 1.0,
    };
    for (placed, workgroup) in members.into_iter().enumerate() {
        let Some(cu) = queues[(workgroup % dies) as usize].take(workgroup / dies) else {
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
    vacant: Vec<u64>,
    head: u64,
    dispatched: u64,
}

impl Queue {
    /// A slot for good, for the die's `number`th workgroup.
    fn take(&mut self, number: u64) -> Option<u64> {
        self.head = (self.head + number - self.dispatched).checked_rem(self.vacant.len() as u64)?;
        self.dispatched = number + 1;
        Some(self.vacant.remove(self.head as usize))
    }
}
