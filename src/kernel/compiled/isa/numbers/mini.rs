//! Floats of 8 bits and fewer: gfx942's, and those of the Open Compute Project that gfx950 has.

#[derive(Clone, Copy)]
pub struct Minifloat {
    pub bits: u8,
    mantissa_bits: u32,
    bias: i32,
    specials: Specials,
}

/// The codes that are no numbers, which also say what an overflow gives.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// That of negative zero is NaN, and there is no infinity.
    Fnuz,
    /// The largest magnitude is NaN, and there is no infinity.
    Nan,
    /// The largest exponent is for infinity and NaN.
    Ieee,
    /// There are none, so it saturates.
    None,
}

pub const FP8: Minifloat = Minifloat::new(8, 3, 8, Specials::Fnuz);
pub const BF8: Minifloat = Minifloat::new(8, 2, 16, Specials::Fnuz);
pub const E4M3: Minifloat = Minifloat::new(8, 3, 7, Specials::Nan);
pub const E5M2: Minifloat = Minifloat::new(8, 2, 15, Specials::Ieee);
pub const E2M3: Minifloat = Minifloat::new(6, 3, 1, Specials::None);
pub const E3M2: Minifloat = Minifloat::new(6, 2, 3, Specials::None);
pub const E2M1: Minifloat = Minifloat::new(4, 1, 1, Specials::None);

/// The scale that a block of them shares, from its biased exponent.
pub fn power_of_two(exponent: u8) -> f64 {
    match exponent {
        u8::MAX => f64::NAN,
        _ => 2_f64.powi(i32::from(exponent) - 127),
    }
}

impl Minifloat {
    const fn new(bits: u8, mantissa_bits: u32, bias: i32, specials: Specials) -> Self {
        Self {
            bits,
            mantissa_bits,
            bias,
            specials,
        }
    }

    fn sign(self) -> u8 {
        1 << (self.bits - 1)
    }

    /// The code of the largest number.
    fn largest(self) -> u8 {
        match self.specials {
            Specials::Fnuz | Specials::None => self.sign() - 1,
            Specials::Nan => self.sign() - 2,
            Specials::Ieee => self.sign() - 1 - (1 << self.mantissa_bits),
        }
    }

    /// Bits above its own are ignored.
    pub fn decode(self, bits: u8) -> f32 {
        let (magnitude, is_negative) = (bits & (self.sign() - 1), bits & self.sign() != 0);
        let one = 1 << self.mantissa_bits;
        let exponent = (i32::from(magnitude) / one).max(1);
        let units = i32::from(magnitude) - (exponent - 1) * one;
        let value = match self.specials {
            Specials::Fnuz if bits == self.sign() => return f32::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => f32::INFINITY,
            _ if magnitude > self.largest() => f32::NAN,
            _ => units as f32 * 2_f32.powi(exponent - self.bias - self.mantissa_bits as i32),
        };
        if is_negative { -value } else { value }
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
        let magnitude = units + f64::from((exponent - 1) << self.mantissa_bits);
        let sign = self.sign() * u8::from(value.is_sign_negative());
        match self.specials {
            Specials::Fnuz if magnitude == 0.0 => 0,
            _ if magnitude <= self.largest().into() => sign | magnitude as u8,
            Specials::Fnuz => self.sign(),
            Specials::Ieee if !value.is_nan() => sign | (self.largest() + 1),
            _ => sign | (self.sign() - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_and_ties_go_to_even() {
        for (format, largest, overflow) in [
            (FP8, 240.0, f32::NAN),
            (BF8, 57344.0, f32::NAN),
            (E4M3, 448.0, f32::NAN),
            (E5M2, 57344.0, f32::INFINITY),
            (E2M3, 7.5, 7.5),
            (E3M2, 28.0, 28.0),
            (E2M1, 6.0, 6.0),
        ] {
            assert_eq!(format.decode(format.largest()), largest);
            let past = format.decode(format.encode(2.0 * largest, None));
            assert_eq!(past.to_bits(), overflow.to_bits());
            for bits in 0..=u8::MAX >> (8 - format.bits) {
                let value = format.decode(bits);
                let back = format.encode(value, None);
                assert!(back == bits || value.is_nan() && format.decode(back).is_nan());
            }
            for bits in 0..format.largest() {
                let middle = format.decode(bits).midpoint(format.decode(bits + 1));
                assert_eq!(format.encode(middle, None), bits.next_multiple_of(2));
                assert_eq!(format.encode(middle, Some(0)), bits);
                assert_eq!(format.encode(middle, Some(u32::MAX)), bits + 1);
            }
        }
    }
}
