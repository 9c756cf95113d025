//! Hashing by multiplication and shifts, with the constants of SplitMix64 (Steele, Lea and Flood,
//! 2014). It stands in for a random generator wherever an answer must not depend on the order in
//! which its parts are worked out.

const MULTIPLIERS: [u64; 3] = [
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
];

/// Fibonacci hashing: the high bits of the result depend on all of the value's.
#[inline(always)]
pub(crate) fn spread(value: u64) -> u64 {
    value.wrapping_mul(MULTIPLIERS[0])
}

/// The hash of a sequence, from that of its start and its next value.
#[inline]
pub(crate) fn combine(hash: u64, value: u64) -> u64 {
    spread(hash.rotate_left(23) ^ value)
}

/// A second round, after the high bits are folded down by `shift`, so that even steps in the seed
/// leave no pattern.
#[inline]
pub(crate) fn scramble(seed: u64, shift: u32) -> u64 {
    let once = spread(seed);
    (once ^ once >> shift).wrapping_mul(MULTIPLIERS[1])
}

/// A hash as a number below `count`, by its high bits.
#[inline]
pub(crate) fn below(hash: u64, count: u64) -> u64 {
    ((u128::from(hash) * u128::from(count)) >> u64::BITS) as u64
}

/// A number below `count` that looks random, and depends only on `seed`.
#[inline]
pub(crate) fn draw(seed: u64, count: u64) -> u64 {
    below(scramble(seed, 32), count)
}

/// A permutation of the numbers of `bits` bits.
pub(crate) fn shuffle(value: u64, bits: u32) -> u64 {
    let mask = u64::MAX >> (u64::BITS - bits);
    MULTIPLIERS.into_iter().fold(value, |value, multiplier| {
        let product = value.wrapping_add(1).wrapping_mul(multiplier) & mask;
        product ^ (product >> bits.div_ceil(2))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_is_a_permutation() {
        for bits in 1..=12 {
            let mut shuffled = Vec::from_iter((0..1 << bits).map(|value| shuffle(value, bits)));
            shuffled.sort_unstable();
            assert!(shuffled.into_iter().eq(0..1 << bits), "{bits}");
        }
    }

    /// With 15 degrees of freedom, χ² passes 44 once in 10,000 times.
    #[test]
    fn draws_are_even_at_any_stride() {
        for stride in (0..40).map(|bits| 1 << bits) {
            let mut counts = [0.0_f64; 16];
            (0..4096).for_each(|step| counts[draw(step * stride, 16) as usize] += 1.0);
            let chi_squared: f64 = counts.map(|n| (n - 256.0).powi(2) / 256.0).iter().sum();
            assert!(chi_squared < 44.0, "{stride}: {chi_squared}");
        }
    }
}
