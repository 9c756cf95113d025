//! Pseudo-random places that depend only on who asks and when, so that a stream can be read
//! again or skipped through and give the same addresses.

use crate::hash::{below, shuffle, spread};
use crate::work::Scatter;

/// The place of a work-item's `visit`th access from the statement that has this `seed`.
pub fn place(law: &Scatter, seed: u64, work_item: u64, visit: u64) -> u64 {
    let key = shuffle(work_item ^ spread(seed), u64::BITS);
    if !law.cyclic {
        return below(shuffle(key.wrapping_add(visit), u64::BITS), law.slots);
    }
    // All work-items follow one cycle, each from a start of its own. Shuffling again until the
    // result is in range turns a permutation of a power of two into one of any count.
    let bits = law.slots.next_power_of_two().ilog2().max(1);
    let mut place = (below(key, law.slots) + visit) % law.slots;
    loop {
        place = shuffle(place, bits);
        if place < law.slots {
            return place;
        }
    }
}
