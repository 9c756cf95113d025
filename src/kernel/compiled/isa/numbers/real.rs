//! The steps of a division and of a range reduction, and how the hardware orders and classes floats.

/// The bits of 2/π after the binary point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

pub trait Real: Sized {
    /// These ignore a NaN, and have -0 below 0.
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
    fn median(self, b: Self, c: Self) -> Self;
    fn least_or_nan(self, other: Self) -> Self;
    fn greatest_or_nan(self, other: Self) -> Self;
    /// From 0 to 1, and 0 for a NaN.
    fn clamped(self) -> Self;
    /// 0 for a subnormal.
    fn flushed(self) -> Self;
    /// Times a power of two, rounded once.
    fn scaled(self, exponent: i32) -> Self;
    /// From a half to 1, and the power of two that goes with it.
    fn split(self) -> (Self, i32);
    /// Which of the ten bits of `v_cmp_class` it has, in a format with this least normal number.
    fn class(self, least_normal: Self) -> u32;
    /// A dividend or a divisor, moved to where the steps of their division neither overflow nor lose
    /// bits, and whether that has moved the quotient.
    fn division_scaled(self, divisor: Self, dividend: Self) -> (Self, bool);
    /// The last multiply-add of a division whose quotient has been moved, moved back and rounded once.
    fn division_unscaled(self, b: Self, quotient: Self) -> Self;
    /// A quotient with its sign, or the special value that the operands call for.
    fn division_fixed(self, divisor: Self, dividend: Self) -> Self;
}

macro_rules! real {
    ($float:ty, scale: $scale:expr, far: $far:expr) => {
        impl Real for $float {
            #[inline(always)]
            fn least(self, other: Self) -> Self {
                match self == other {
                    true => Self::from_bits(self.to_bits() | other.to_bits()),
                    false => self.min(other),
                }
            }

            #[inline(always)]
            fn greatest(self, other: Self) -> Self {
                match self == other {
                    true => Self::from_bits(self.to_bits() & other.to_bits()),
                    false => self.max(other),
                }
            }

            #[inline(always)]
            fn median(self, b: Self, c: Self) -> Self {
                match self.is_nan() || b.is_nan() || c.is_nan() {
                    true => self.least(b).least(c),
                    false => self.least(b).greatest(self.greatest(b).least(c)),
                }
            }

            fn least_or_nan(self, other: Self) -> Self {
                match self.is_nan() || other.is_nan() {
                    true => self + other,
                    false => self.least(other),
                }
            }

            fn greatest_or_nan(self, other: Self) -> Self {
                match self.is_nan() || other.is_nan() {
                    true => self + other,
                    false => self.greatest(other),
                }
            }

            #[inline(always)]
            fn clamped(self) -> Self {
                self.greatest(0.0).least(1.0)
            }

            #[inline(always)]
            fn flushed(self) -> Self {
                if self.abs() < Self::MIN_POSITIVE {
                    0.0 * self
                } else {
                    self
                }
            }

            fn scaled(self, exponent: i32) -> Self {
                let (mantissa, own) = self.split();
                let least = Self::MIN_EXP - Self::MANTISSA_DIGITS as i32 - 2;
                let all = own.saturating_add(exponent).clamp(least, Self::MAX_EXP + 1);
                // Only the second product can round.
                mantissa * (2.0 as Self).powi(all / 2) * (2.0 as Self).powi(all - all / 2)
            }

            fn split(self) -> (Self, i32) {
                if self == 0.0 || !self.is_finite() {
                    return (self, 0);
                }
                let lift = if self.is_subnormal() {
                    Self::MANTISSA_DIGITS as i32
                } else {
                    0
                };
                let (bits, field) = (
                    (self * (2.0 as Self).powi(lift)).to_bits(),
                    Self::INFINITY.to_bits(),
                );
                let exponent =
                    ((bits & field) >> (Self::MANTISSA_DIGITS - 1)) as i32 + Self::MIN_EXP - 1;
                (
                    Self::from_bits(bits & !field | (0.5 as Self).to_bits()),
                    exponent - lift,
                )
            }

            #[inline(always)]
            fn class(self, least_normal: Self) -> u32 {
                let size = self.abs();
                let rank = u32::from(size > 0.0)
                    + u32::from(size >= least_normal)
                    + u32::from(size == Self::INFINITY);
                match (self.is_nan(), self.is_sign_negative()) {
                    (true, _) => (self.to_bits() >> (Self::MANTISSA_DIGITS - 2) & 1) as u32,
                    (false, true) => 5 - rank,
                    (false, false) => 6 + rank,
                }
            }

            #[inline(always)]
            fn division_scaled(self, divisor: Self, dividend: Self) -> (Self, bool) {
                let digits = Self::MANTISSA_DIGITS - 1;
                let exponent = |value: Self| (value.abs().to_bits() >> digits) as i32;
                let is_tiny = |value: Self| value.abs() < Self::MIN_POSITIVE;
                let (up, down) = ((2.0 as Self).powi($scale), (2.0 as Self).powi(-$scale));
                let only = |own: Self, factor| if self == own { factor } else { 1.0 };
                let (factor, moves) = match (is_tiny(divisor.recip()), is_tiny(dividend / divisor))
                {
                    _ if dividend == 0.0 || divisor == 0.0 => (Self::NAN, false),
                    _ if exponent(dividend) - exponent(divisor) >= $far => {
                        (only(divisor, up), true)
                    }
                    _ if is_tiny(divisor) => (up, false),
                    (true, true) => (only(divisor, down), true),
                    (true, false) => (down, false),
                    (false, true) => (only(dividend, up), true),
                    _ if exponent(dividend) <= Self::MANTISSA_DIGITS as i32 => (up, false),
                    _ => (1.0, false),
                };
                (self * factor, moves)
            }

            fn division_unscaled(self, b: Self, quotient: Self) -> Self {
                let sum = self.mul_add(b, quotient);
                if quotient.abs() >= 1.0 {
                    return sum.scaled($scale);
                }
                // The first rounding may have made a tie for the second, which its error then breaks.
                let (near, error) = (sum.scaled(-$scale), self.mul_add(b, quotient - sum));
                let half_a_unit = Self::from_bits(1).scaled($scale - 1);
                match (sum - near.scaled($scale)).abs() == half_a_unit && error != 0.0 {
                    true => (sum + half_a_unit.copysign(error)).scaled(-$scale),
                    false => near,
                }
            }

            #[inline(always)]
            fn division_fixed(self, divisor: Self, dividend: Self) -> Self {
                let exact = dividend / divisor;
                let is_special = exact == 0.0 || !exact.is_finite() || !self.is_finite();
                if is_special {
                    exact
                } else {
                    self.copysign(exact)
                }
            }
        }
    };
}

real!(f32, scale: 64, far: 96);
real!(f64, scale: 128, far: 768);

/// A segment of 53 bits of 2/π, from where they begin to matter for the sine of an angle.
pub fn two_over_pi(angle: f64, segment: u32) -> f64 {
    let exponent = (angle.abs().to_bits() >> 52) as usize;
    let skipped = 53 * (segment as usize % 32) + exponent.saturating_sub(1077);
    let word = |at: usize| u128::from(TWO_OVER_PI.get(at).copied().unwrap_or(0));
    let both = word(skipped / 64) << 64 | word(skipped / 64 + 1);
    let bits = (both << (skipped % 64) >> (128 - 53)) as f64;
    bits.scaled(-53 - skipped as i32 + if exponent >= 1968 { 128 } else { 0 })
}

/// The face of a cube map that a direction meets, the two coordinates on it, and twice the major axis.
pub fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    let by_sign = |major: f32, [positive, negative]: [[f32; 3]; 2]| {
        let [face, s, t] = if major < 0.0 { negative } else { positive };
        [face, s, t, 2.0 * major]
    };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        by_sign(z, [[4.0, x, -y], [5.0, -x, -y]])
    } else if y.abs() >= x.abs() {
        by_sign(y, [[2.0, x, z], [3.0, x, -z]])
    } else {
        by_sign(x, [[0.0, -z, -y], [1.0, z, -y]])
    }
}
