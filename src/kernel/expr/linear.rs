//! Values that are affine in the lane, and the operations that keep them so.
//!
//! A workgroup that is narrower than a wave lays its lanes out in rows. A value is then affine in the
//! row and in the place within it, and has its extremes at the corners.

use super::Operator;
use crate::work::LANES;

/// A value for each lane.
pub(crate) type Lanes = [i64; LANES];

const WHOLE_WAVE: u32 = LANES.ilog2();

/// `first + step × lane + jump × row`, known not to overflow in any lane of the wave.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Linear {
    pub first: i64,
    pub step: i64,
    pub jump: i64,
    /// A row has 2 to this power lanes. With no jump it is the whole wave.
    pub row_bits: u32,
}

impl Linear {
    pub fn uniform(first: i64) -> Self {
        Self::rising(first, 0)
    }

    pub fn rising(first: i64, step: i64) -> Self {
        Self {
            first,
            step,
            jump: 0,
            row_bits: WHOLE_WAVE,
        }
    }

    /// From the values in the first two lanes, and in the first of the second row.
    pub fn through([first, next, below]: [i64; 3], row_bits: u32) -> Self {
        let step = next.wrapping_sub(first);
        match below.wrapping_sub(first).wrapping_sub(step << row_bits) {
            0 => Self::rising(first, step),
            jump => Self {
                first,
                step,
                jump,
                row_bits,
            },
        }
    }

    /// Its value, if that is the same in all lanes.
    #[inline(always)]
    pub fn constant(self) -> Option<i64> {
        (self.step | self.jump == 0).then_some(self.first)
    }

    #[inline(always)]
    pub fn at(self, lane: u32) -> i64 {
        let jumps = self.jump.wrapping_mul((lane >> self.row_bits).into());
        (self.first.wrapping_add(jumps)).wrapping_add(self.step.wrapping_mul(lane.into()))
    }

    pub(super) fn fill(self, out: &mut Lanes) {
        let mut next = self.first;
        for row in out.chunks_exact_mut(1 << self.row_bits) {
            for value in row {
                (*value, next) = (next, next.wrapping_add(self.step));
            }
            next = next.wrapping_add(self.jump);
        }
    }

    /// The first and the last `active` lane of each row, among which are the extremes.
    #[inline(always)]
    pub fn row_ends(row_bits: u32, mut active: u64) -> impl Iterator<Item = [u32; 2]> {
        std::iter::from_fn(move || {
            let first = (active != 0).then(|| active.trailing_zeros())?;
            let row = active & u64::MAX >> (63 - (first | ((1 << row_bits) - 1)));
            active ^= row;
            Some([first, row.ilog2()])
        })
    }

    /// The result of an operation in the lanes up to the last, if it is easily seen to be affine.
    #[inline(always)]
    pub(super) fn combine(operator: Operator, a: Self, b: Self, last_lane: u32) -> Option<Self> {
        use Operator::*;
        let first = operator.apply(a.first, b.first).ok()?;
        if a.step | a.jump | b.step | b.jump == 0 {
            return Some(Self::uniform(first));
        } else if a.jump | b.jump != 0 {
            return Self::combine_rows(operator, a, b, last_lane);
        }
        let (a_last, b_last) = (a.at(last_lane), b.at(last_lane));
        let last = operator.apply(a_last, b_last).ok()?;
        let step = match operator {
            Add | Subtract => operator.apply(a.step, b.step).ok()?,
            Multiply if a.step == 0 => b.step.checked_mul(a.first)?,
            Multiply if b.step == 0 => a.step.checked_mul(b.first)?,
            _ if is_affine(operator, a, b, [(0, first), (last_lane, last)]) => {
                operator.apply(a.at(1), b.at(1)).ok()?.checked_sub(first)?
            }
            _ => return Self::split(operator, a, b),
        };
        Some(Self::rising(first, step))
    }

    #[inline(always)]
    fn combine_rows(operator: Operator, a: Self, b: Self, last_lane: u32) -> Option<Self> {
        let row_bits = a.row_bits.min(b.row_bits);
        if a.jump != 0 && b.jump != 0 && a.row_bits != b.row_bits {
            return None;
        }
        let terms = match (operator, a.constant().or(b.constant())) {
            (Operator::Add, _) => [
                a.first.checked_add(b.first),
                a.step.checked_add(b.step),
                a.jump.checked_add(b.jump),
            ],
            (Operator::Multiply, Some(factor)) => {
                let other = if a.jump != 0 { a } else { b };
                [other.first, other.step, other.jump].map(|term| term.checked_mul(factor))
            }
            _ => return Self::by_corners(operator, [a, b], row_bits, last_lane),
        };
        // Terms this small cannot overflow in any lane.
        let [first, step, jump] =
            terms.map(|term| term.filter(|term| term.unsigned_abs() < 1 << 55));
        let row_bits = if jump? == 0 { WHOLE_WAVE } else { row_bits };
        Some(Self {
            first: first?,
            step: step?,
            jump: jump?,
            row_bits,
        })
    }

    fn by_corners(
        operator: Operator,
        [a, b]: [Self; 2],
        row_bits: u32,
        last_lane: u32,
    ) -> Option<Self> {
        let (row, last) = (1 << row_bits, last_lane | ((2 << row_bits) - 1));
        let at = |lane: u32| Some((lane, operator.apply(a.at(lane), b.at(lane)).ok()?));
        let corners = [at(0)?, at(row - 1)?, at(last + 1 - row)?, at(last)?];
        is_affine(operator, a, b, corners).then_some(())?;
        if corners.iter().all(|corner| corner.1 == corners[0].1) {
            return Some(Self::uniform(corners[0].1));
        }
        Some(Self::through(
            [corners[0].1, at(1)?.1, at(row)?.1],
            row_bits,
        ))
    }

    /// Consecutive numbers that are divided by a power of two fall into rows.
    fn split(operator: Operator, a: Self, b: Self) -> Option<Self> {
        let row = b.constant().filter(|row| [2, 4, 8, 16, 32].contains(row))?;
        let is_aligned = a.step == 1 && a.first >= 0 && a.first % row == 0;
        let values = match operator {
            Operator::Divide => [0, 0, 1].map(|rows| a.first / row + rows),
            Operator::Remainder => [0, 1, 0],
            _ => return None,
        };
        is_aligned.then(|| Self::through(values, row.ilog2()))
    }
}

/// Whether an operation is affine between some corners, given with its result at each.
#[inline(always)]
fn is_affine<const N: usize>(
    operator: Operator,
    a: Linear,
    b: Linear,
    corners: [(u32, i64); N],
) -> bool {
    use Operator::*;
    let (first, is_by_constant) = (corners[0].1, b.constant().is_some());
    let never_cross =
        || (corners.iter()).all(|&(lane, _)| a.at(lane).cmp(&b.at(lane)) == a.first.cmp(&b.first));
    match operator {
        Add | Subtract => true,
        Multiply => is_by_constant || a.constant().is_some(),
        ShiftLeft => is_by_constant,
        // These are monotonic, so equal corners mean an equal middle.
        Divide | CeilDivide | ShiftRight => {
            is_by_constant && corners.iter().all(|corner| corner.1 == first)
        }
        // Equal rises mean that the remainder did not wrap around.
        Remainder => {
            let rises_alike = |&(lane, value): &(u32, i64)| {
                a.at(lane).wrapping_sub(value) == a.first.wrapping_sub(first)
            };
            is_by_constant && corners.iter().all(rises_alike)
        }
        Min | Max => never_cross(),
        _ => operator.compares() && never_cross(),
    }
}
