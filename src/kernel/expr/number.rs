//! Numbers that are whole or real, and their arithmetic, which is that of C.

use super::parse::{Parser, is_literal, is_non_finite};
use super::{Fault, Operator};
use crate::error::excerpt;

/// How far, in shares of itself, binary fractions may leave a result from the whole number meant.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Real(f64),
}

/// Which of the numbers that an expression spells out are real.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Literals {
    /// As in C, but for whole numbers with an exponent, such as `1e6`, which is how people write counts.
    Counts,
    /// Those with a point or an exponent.
    AsInC,
    /// All of them, and all values of names. `^` is then a power.
    Reals,
}

fn decimals(text: &str) -> impl Iterator<Item = &str> {
    (Parser::new(text).tokens()).filter(|token| is_literal(token) && !token.starts_with("0x"))
}

/// Whether an expression spells a number with a point.
pub(crate) fn has_point(text: &str) -> bool {
    decimals(text).any(|token| token.contains('.'))
}

/// Whether an expression spells a number as a `float`, such as `1.5f`.
pub(crate) fn has_float_suffix(text: &str) -> bool {
    decimals(text).any(|token| token.ends_with('f'))
}

impl Number {
    /// From `4096`, `0x1000`, `4_096`, `4.096e3`, `.5`, `1.5f` or `INFINITY`.
    pub(super) fn parse(token: &str, literals: Literals) -> Result<Self, String> {
        let refusal = |cause: &str| format!("`{}` {cause}", excerpt(token));
        let digits = token.replace('_', "");
        if let Some(hex) = digits.strip_prefix("0x") {
            let whole = i64::from_str_radix(hex, 16).map(Self::Whole);
            return whole.map_err(|_| refusal("is not a whole number of 64 bits"));
        }
        if let Ok(whole) = digits.parse() {
            return Ok(Self::Whole(whole));
        }
        let real = digits.strip_suffix('f').unwrap_or(&digits).parse::<f64>();
        let real = real.map_err(|_| refusal("is not a number"))?;
        if !real.is_finite() && !is_non_finite(token) {
            return Err(refusal("overflows 64 bits"));
        }
        let is_count = literals == Literals::Counts
            && digits.contains(['e', 'E'])
            && !digits.contains(['-', 'f'])
            && real.fract() == 0.0;
        let count = Self::Real(real).whole().ok().filter(|_| is_count);
        Ok(count.map_or(Self::Real(real), Self::Whole))
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// The integer that it equals.
    pub fn whole(self) -> Result<i64, Fault> {
        match self {
            Self::Whole(value) => Ok(value),
            Self::Real(value) if value.abs() >= i64::MAX as f64 => Err(Fault::Overflow),
            Self::Real(value) if (value - value.round()).abs() <= ROUNDING * value.abs() => {
                Ok(value.round() as i64)
            }
            Self::Real(_) => Err(Fault::NotWhole),
        }
    }

    /// An operation on two integers is one of integers, and a real operand makes it real.
    pub(super) fn apply(self, operator: Operator, other: Self) -> Result<Self, Fault> {
        use Operator::*;
        if let (Self::Whole(a), Self::Whole(b)) = (self, other) {
            return operator.apply(a, b).map(Self::Whole);
        }
        let (a, b) = (self.real(), other.real());
        let truth = |holds: bool| Ok(Self::Whole(holds.into()));
        let value = match operator {
            Divide | CeilDivide if b == 0.0 => return Err(Fault::DivisionByZero),
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            CeilDivide => (a / b).ceil(),
            Min => a.min(b),
            Max => a.max(b),
            Less => return truth(a < b),
            AtMost => return truth(a <= b),
            Greater => return truth(a > b),
            AtLeast => return truth(a >= b),
            Equal => return truth(a == b),
            Unequal => return truth(a != b),
            Remainder | ShiftLeft | ShiftRight | And | Or | Xor | Divisor | Draw => {
                return (operator.apply(self.whole()?, other.whole()?)).map(Self::Whole);
            }
        };
        Self::checked(value, &[a, b])
    }

    /// A result, which must be finite if its operands are.
    pub(super) fn checked(value: f64, operands: &[f64]) -> Result<Self, Fault> {
        match !value.is_finite() && operands.iter().all(|operand| operand.is_finite()) {
            true => Err(Fault::NotFinite),
            false => Ok(Self::Real(value)),
        }
    }
}
