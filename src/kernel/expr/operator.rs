//! The operations on two integers, and how they fail.

use crate::hash::draw;

/// The largest second argument of `divisor`, which tries each number below it.
const MAX_DIVISOR: i64 = 1024;

/// Why an expression has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("overflows 64 bits")]
    Overflow,
    #[error("divides by zero")]
    DivisionByZero,
    #[error("is no finite number")]
    NotFinite,
    #[error("has a fraction where only a whole number will do")]
    NotWhole,
    #[error("shifts by less than 0 or more than 63 bits")]
    Shift,
    #[error("asks `divisor` for a limit outside 1 to {MAX_DIVISOR}")]
    DivisorLimit,
    #[error("asks `random` to choose among less than 1")]
    NoChoice,
    #[error("must be a constant, but depends on the work-item or on a `repeat` counter")]
    Varies,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero, as in C.
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
    CeilDivide,
    /// The largest divisor of the left side that is at most the right: how far LLVM unrolls a
    /// loop that it cannot unroll in full.
    Divisor,
    /// A number below the right side, drawn evenly by the left.
    Draw,
}

impl Operator {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Result<i64, Fault> {
        let value = match self {
            Self::Divide | Self::Remainder | Self::CeilDivide if b == 0 => {
                return Err(Fault::DivisionByZero);
            }
            Self::ShiftLeft | Self::ShiftRight if !(0..64).contains(&b) => {
                return Err(Fault::Shift);
            }
            Self::Divisor if !(1..=MAX_DIVISOR).contains(&b) => return Err(Fault::DivisorLimit),
            Self::Draw if b < 1 => return Err(Fault::NoChoice),
            Self::Draw => Some(draw(a as u64, b as u64) as i64),
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide if a >= 0 && is_power_of_two(b) => Some(a >> b.trailing_zeros()),
            Self::Remainder if a >= 0 && is_power_of_two(b) => Some(a & (b - 1)),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::CeilDivide => a
                .checked_div(b)
                .map(|quotient| quotient + i64::from(a % b != 0 && (a < 0) == (b < 0))),
            Self::ShiftLeft => Some(a << b).filter(|shifted| shifted >> b == a),
            Self::ShiftRight => Some(a >> b),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Less => Some((a < b).into()),
            Self::AtMost => Some((a <= b).into()),
            Self::Greater => Some((a > b).into()),
            Self::AtLeast => Some((a >= b).into()),
            Self::Equal => Some((a == b).into()),
            Self::Unequal => Some((a != b).into()),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Divisor => (1..=b).rev().find(|candidate| a % candidate == 0),
        };
        value.ok_or(Fault::Overflow)
    }

    pub fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal)
    }
}

fn is_power_of_two(value: i64) -> bool {
    value > 0 && value & (value - 1) == 0
}
