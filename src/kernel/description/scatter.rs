//! Pseudo-random places that depend only on who asks and when, so that a stream can be read
//! again or skipped through and give the same addresses.

use crate::work::Scatter;

/// Odd constants of the SplitMix64 generator.
const MULTIPLIERS: [u64; 3] = [
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
];

/// The place of a work-item's `visit`th access from the statement that has this `seed`.
pub fn place(law: &Scatter, seed: u64, work_item: u64, visit: u64) -> u64 {
    let key = shuffle(work_item ^ seed.wrapping_mul(MULTIPLIERS[0]), u64::BITS);
    let below_slots = |draw: u64| ((u128::from(draw) * u128::from(law.slots)) >> u64::BITS) as u64;
    if !law.cyclic {
        return below_slots(shuffle(key.wrapping_add(visit), u64::BITS));
    }
    // All work-items follow one cycle, each from a start of its own. Shuffling again until the
    // result is in range turns a permutation of a power of two into one of any count.
    let bits = law.slots.next_power_of_two().ilog2().max(1);
    let mut place = (below_slots(key) + visit) % law.slots;
    loop {
        place = shuffle(place, bits);
        if place < law.slots {
            return place;
        }
    }
}

/// A permutation of the numbers of `bits` bits.
fn shuffle(value: u64, bits: u32) -> u64 {
    let mask = u64::MAX >> (u64::BITS - bits);
    MULTIPLIERS.into_iter().fold(value, |value, multiplier| {
        let product = value.wrapping_add(1).wrapping_mul(multiplier) & mask;
        product ^ (product >> bits.div_ceil(2))
    })
}
