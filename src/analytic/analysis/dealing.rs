//! How a launch's requests fall on the dies, to which workgroups go in turn.

use super::cohort::Tally;
use crate::device::Structure;
use crate::work::{Classes, WorkgroupClass};

/// The members of a class that are looked at, in order of dispatch. Many numbers of dies divide it.
const MEMBERS: u64 = 240;
/// So few members can leave the busiest die with this many times its share by chance.
const CHANCE: f64 = 1.5;

/// The number of dies that would serve the requests if each were as busy as the busiest.
pub(super) fn effective_dies(classes: &Classes, tallies: &[Tally], device: &Structure) -> f64 {
    let dies = u64::from(device.chip.dies);
    if dies == 1 {
        return 1.0;
    }
    let mut loads = vec![0.0; dies as usize];
    for (class, tally) in classes.all.iter().zip(tallies) {
        let count = class.count.min(MEMBERS);
        let ranks = (0..count).map(|rank| (class.count - count) / 2 + rank);
        for member in ranks.map(|rank| WorkgroupClass::nth_among(&[class], rank)) {
            loads[(member % dies) as usize] += tally.requests.requests() / count as f64;
        }
    }
    let busiest = loads.iter().copied().fold(0.0, f64::max);
    let effective = loads.iter().sum::<f64>() / busiest;
    match effective * CHANCE < dies as f64 {
        true => effective,
        false => dies as f64,
    }
}
