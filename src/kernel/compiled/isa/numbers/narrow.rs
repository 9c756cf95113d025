//! Floats of 16 and 8 bits.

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

/// One of gfx942's 8-bit floats, which have no infinity and no negative zero. That one's bits are NaN.
#[derive(Clone, Copy)]
pub struct Minifloat {
    mantissa_bits: u32,
    bias: i32,
}

pub const FP8: Minifloat = Minifloat {
    mantissa_bits: 3,
    bias: 8,
};
pub const BF8: Minifloat = Minifloat {
    mantissa_bits: 2,
    bias: 16,
};

impl Minifloat {
    const NAN: u8 = 0x80;

    pub fn decode(self, bits: u8) -> f32 {
        let (magnitude, one) = (i32::from(bits & 0x7f), 1 << self.mantissa_bits);
        let exponent = (magnitude / one).max(1);
        let units = magnitude - (exponent - 1) * one;
        let value = units as f32 * 2_f32.powi(exponent - self.bias - self.mantissa_bits as i32);
        match bits {
            Self::NAN => f32::NAN,
            0x81.. => -value,
            _ => value,
        }
    }

    /// To the nearest, or with `noise` up with a chance that is its distance from below.
    pub fn encode(self, value: f32, noise: Option<u32>) -> u8 {
        let exponent = ((value.to_bits() >> 23 & 0xff) as i32 - 127 + self.bias).max(1);
        let units =
            f64::from(value.abs()) * 2_f64.powi(self.bias + self.mantissa_bits as i32 - exponent);
        let dropped = 1 << (23 - self.mantissa_bits);
        let units = match noise {
            Some(noise) => (units + f64::from(noise % dropped) / f64::from(dropped)).floor(),
            None => units.round_ties_even(),
        };
        match units + f64::from((exponent - 1) << self.mantissa_bits) {
            0.0 => 0,
            magnitude @ ..128.0 => magnitude as u8 | u8::from(value < 0.0) << 7,
            _ => Self::NAN,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_8_bit_float_comes_back_and_ties_go_to_even() {
        for (format, largest) in [(FP8, 240.0), (BF8, 57344.0)] {
            assert_eq!(format.decode(0x7f), largest);
            assert_eq!(format.encode(2.0 * largest, None), Minifloat::NAN);
            for bits in 0..=u8::MAX {
                assert_eq!(format.encode(format.decode(bits), None), bits);
            }
            for bits in 0..0x7f {
                let middle = format.decode(bits).midpoint(format.decode(bits + 1));
                assert_eq!(format.encode(middle, None), bits.next_multiple_of(2));
                assert_eq!(format.encode(middle, Some(0)), bits);
                assert_eq!(format.encode(middle, Some(u32::MAX)), bits + 1);
            }
        }
    }

    #[test]
    fn a_half_is_rounded_only_once() {
        let just_past_a_tie = 1.0 + 2_f64.powi(-11) + 2_f64.powi(-40);
        assert_eq!(Half(just_past_a_tie).to_bits(), 0x3c01);
        assert_eq!(Half(1.0 + 2_f64.powi(-11)).to_bits(), 0x3c00);
    }
}
