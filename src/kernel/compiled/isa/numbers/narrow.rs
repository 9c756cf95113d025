//! Floats of 16 bits.

use half::{bf16, f16};

/// A half-precision value, held in double precision until it is rounded into a register.
#[derive(Clone, Copy)]
pub struct Half(pub f64);

impl Half {
    pub fn from_bits(bits: u16) -> Self {
        Self(f16::from_bits(bits).to_f64())
    }

    pub fn to_bits(self) -> u16 {
        f16::from_f32(rounded_to_odd(self.0)).to_bits()
    }
}

/// Rounding this once more gives what one rounding would (Boldo and Melquiond, 2008).
fn rounded_to_odd(value: f64) -> f32 {
    let near = value as f32;
    let bits = near.to_bits();
    match f64::from(near).abs().partial_cmp(&value.abs()) {
        Some(std::cmp::Ordering::Less) => f32::from_bits(bits | 1),
        Some(std::cmp::Ordering::Greater) => f32::from_bits((bits - 1) | 1),
        _ => near,
    }
}

pub fn half_towards_zero(value: f32) -> u16 {
    let near = f16::from_f32(value);
    near.to_bits() - u16::from(near.to_f32().abs() > value.abs())
}

pub fn from_bf16(bits: u16) -> f32 {
    bf16::from_bits(bits).to_f32()
}

pub fn to_bf16(value: f32) -> u16 {
    bf16::from_f32(value).to_bits()
}

/// A bfloat16 value, held like a [`Half`].
#[derive(Clone, Copy)]
pub struct Bf16(pub f64);

impl Bf16 {
    pub fn to_bits(self) -> u16 {
        to_bf16(rounded_to_odd(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_is_rounded_only_once() {
        let just_past_a_tie = 1.0 + 2_f64.powi(-11) + 2_f64.powi(-40);
        assert_eq!(Half(just_past_a_tie).to_bits(), 0x3c01);
        assert_eq!(Half(1.0 + 2_f64.powi(-11)).to_bits(), 0x3c00);
    }
}
