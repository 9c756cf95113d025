//! Conversions of 16-bit floats on the host, which the programs of older compilers take from HIP's runtime.

/// The difference between the biases of the two exponents.
const REBIAS: u32 = (127 - 15) << 23;

pub fn widen(half: u16) -> f32 {
    let (sign, rest) = (u32::from(half >> 15) << 31, u32::from(half & 0x7fff) << 13);
    let magnitude = match half & 0x7c00 {
        0x7c00 => 0x7f80_0000 | rest,
        0 => (f32::from(half & 0x3ff) / 16_777_216.0).to_bits(),
        _ => rest + REBIAS,
    };
    f32::from_bits(sign | magnitude)
}

/// Rounds to the nearest, and a tie to the even one.
pub fn narrow(single: f32) -> u16 {
    let bits = single.abs().to_bits();
    let magnitude = match single.abs() {
        size if size.is_nan() => 0x7e00,
        65520.0.. => 0x7c00,
        size if size < 1.0 / 16384.0 => (size * 16_777_216.0).round_ties_even() as u32,
        _ => (bits - REBIAS + 0xfff + (bits >> 13 & 1)) >> 13,
    };
    (single.to_bits() >> 16 & 0x8000 | magnitude) as u16
}
