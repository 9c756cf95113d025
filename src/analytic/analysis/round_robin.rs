//! How a launch's requests fall on the XCDs, to which workgroups go in turn.

use super::stratum::Tally;
use crate::device::Structure;
use crate::work::{Strata, Stratum};

/// The members of a stratum that are looked at, in order of dispatch. Many numbers of XCDs divide it.
const MEMBERS: u64 = 240;
/// So few members can leave the busiest XCD with this many times its share by chance.
const CHANCE: f64 = 1.5;

/// The number of XCDs that would serve the requests if each were as busy as the busiest.
pub(super) fn effective_xcds(strata: &Strata, tallies: &[Tally], device: &Structure) -> f64 {
    let xcds = u64::from(device.chip.dies);
    if xcds == 1 {
        return 1.0;
    }
    let mut loads = vec![0.0; xcds as usize];
    for (stratum, tally) in strata.all.iter().zip(tallies) {
        let count = stratum.count.min(MEMBERS);
        let ranks = (0..count).map(|rank| (stratum.count - count) / 2 + rank);
        for member in ranks.map(|rank| Stratum::nth_among(&[stratum], rank)) {
            loads[(member % xcds) as usize] += tally.requests.requests() / count as f64;
        }
    }
    let busiest = loads.iter().copied().fold(0.0, f64::max);
    let effective = loads.iter().sum::<f64>() / busiest;
    match effective * CHANCE < xcds as f64 {
        true => effective,
        false => xcds as f64,
    }
}
