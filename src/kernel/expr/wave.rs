//! Evaluation for all lanes of a wave at once.
//!
//! Nearly every index rises by a fixed step from lane to lane, and nearly every guard holds for
//! the whole wave. Such values are worked out as a [`Linear`]. Anything else, and any fault, goes
//! lane by lane, where only the active lanes count.

use super::linear::Lanes;
use super::{Expr, Fault, Linear, Operator};
use crate::work::LANES;

/// What a variable holds.
#[derive(Debug, Clone)]
pub(crate) enum Value {
    Linear(Linear),
    Lanes(Box<Lanes>),
}

/// The variables of one wave.
#[derive(Clone)]
pub(crate) struct Wave {
    pub values: Vec<Value>,
    /// The highest lane that holds a work-item.
    pub last_lane: u32,
}

impl Wave {
    /// The value as a line through the lanes, if it is easily seen to be one.
    #[inline(always)]
    pub fn linear(&self, expr: &Expr) -> Option<Linear> {
        match expr {
            Expr::Number(value) => Some(Linear::uniform(*value)),
            Expr::Variable(index) => match self.values[*index] {
                Value::Linear(line) => Some(line),
                Value::Lanes(_) => None,
            },
            _ => self.linear_of_parts(expr),
        }
    }

    /// Half of a tree is leaves, which so take no call.
    fn linear_of_parts(&self, expr: &Expr) -> Option<Linear> {
        match expr {
            Expr::Number(_) | Expr::Variable(_) => None,
            Expr::Binary(operator, sides) => {
                let (a, b) = (self.linear(&sides[0])?, self.linear(&sides[1])?);
                // An index is mostly sums and products, for which `combine` then folds to little.
                match operator {
                    Operator::Add => self.combine(Operator::Add, a, b),
                    Operator::Multiply => self.combine(Operator::Multiply, a, b),
                    _ => self.combine(*operator, a, b),
                }
            }
            Expr::Choice(parts) => match self.linear(&parts[0])?.constant()? {
                0 => self.linear(&parts[2]),
                _ => self.linear(&parts[1]),
            },
        }
    }

    #[inline(always)]
    fn combine(&self, operator: Operator, a: Linear, b: Linear) -> Option<Linear> {
        Linear::combine(operator, a, b, self.last_lane)
    }

    /// Works out the value in each `active` lane. Other lanes of `out` mean nothing.
    pub fn lanes(&self, expr: &Expr, active: u64, out: &mut Lanes) -> Result<(), Fault> {
        if let Some(line) = self.line_or_lanes(expr, active, out)? {
            line.fill(out);
        }
        Ok(())
    }

    /// The value as a line if it is one, and otherwise in `out`.
    fn line_or_lanes(
        &self,
        expr: &Expr,
        active: u64,
        out: &mut Lanes,
    ) -> Result<Option<Linear>, Fault> {
        match expr {
            Expr::Number(value) => return Ok(Some(Linear::uniform(*value))),
            Expr::Variable(index) => match &self.values[*index] {
                Value::Linear(line) => return Ok(Some(*line)),
                Value::Lanes(values) => *out = **values,
            },
            Expr::Binary(operator, sides) => {
                let left = self.line_or_lanes(&sides[0], active, out)?;
                let right = self.linear(&sides[1]);
                if let Some(line) = left
                    .zip(right)
                    .and_then(|(a, b)| self.combine(*operator, a, b))
                {
                    return Ok(Some(line));
                }
                left.inspect(|line| line.fill(out));
                match right.and_then(Linear::constant) {
                    Some(first) => apply_to_lanes(*operator, active, out, |_| first)?,
                    _ => {
                        let mut values = [0; LANES];
                        self.lanes(&sides[1], active, &mut values)?;
                        apply_to_lanes(*operator, active, out, |lane| values[lane])?;
                    }
                }
            }
            Expr::Choice(parts) => {
                let (chosen, mut other) = (self.holds(&parts[0], active)?, [0; LANES]);
                self.lanes(&parts[1], chosen, &mut other)?;
                self.lanes(&parts[2], active & !chosen, out)?;
                for lane in (0..LANES).filter(|lane| chosen >> lane & 1 == 1) {
                    out[lane] = other[lane];
                }
            }
        }
        Ok(None)
    }

    /// The `active` lanes in which the value is not zero.
    pub fn holds(&self, condition: &Expr, active: u64) -> Result<u64, Fault> {
        if active == 0 {
            return Ok(0);
        }
        if let Expr::Choice(parts) = condition {
            let chosen = self.holds(&parts[0], active)?;
            return Ok(self.holds(&parts[1], chosen)? | self.holds(&parts[2], active & !chosen)?);
        }
        if let Some(first) = self.linear(condition).and_then(Linear::constant) {
            return Ok(if first == 0 { 0 } else { active });
        }
        let mut values = [0; LANES];
        self.lanes(condition, active, &mut values)?;
        let bits = values.iter().rev();
        Ok(active & bits.fold(0, |mask, &value| mask << 1 | u64::from(value != 0)))
    }

    /// Sets a variable in the `active` lanes.
    pub fn assign(&mut self, index: usize, expr: &Expr, active: u64) -> Result<(), Fault> {
        if let Some(line) = self.linear(expr) {
            self.values[index] = Value::Linear(line);
            return Ok(());
        }
        let mut values = [0; LANES];
        self.lanes(expr, active, &mut values)?;
        match &mut self.values[index] {
            Value::Lanes(held) => **held = values,
            held => *held = Value::Lanes(Box::new(values)),
        }
        Ok(())
    }

    /// The least and the greatest value in the `active` lanes, of which there must be one.
    /// `out` is set as by [`Self::lanes`].
    pub fn extent(&self, expr: &Expr, active: u64, out: &mut Lanes) -> Result<[i64; 2], Fault> {
        self.lanes(expr, active, out)?;
        let widen =
            |[least, greatest]: [i64; 2], value: i64| [least.min(value), greatest.max(value)];
        let lanes = (0..LANES).filter(|lane| active >> lane & 1 == 1);
        Ok(match active {
            u64::MAX => out.iter().copied().fold([i64::MAX, i64::MIN], widen),
            _ => lanes
                .map(|lane| out[lane])
                .fold([i64::MAX, i64::MIN], widen),
        })
    }
}

fn apply_to_lanes(
    op: Operator,
    active: u64,
    left: &mut Lanes,
    right: impl Fn(usize) -> i64,
) -> Result<(), Fault> {
    // Sums and products of numbers this small cannot overflow, and their loops vectorise.
    let bits = (left.iter().enumerate()).fold(0, |bits, (lane, a)| bits | a | right(lane));
    let lanes = left.iter_mut().enumerate();
    match (op, u32::try_from(bits).is_ok_and(|bits| bits >> 31 == 0)) {
        (Operator::Add, true) => lanes.for_each(|(lane, a)| *a += right(lane)),
        (Operator::Multiply, true) => {
            lanes.for_each(|(lane, a)| *a = i64::from(*a as u32) * i64::from(right(lane) as u32));
        }
        (Operator::Less, true) => {
            lanes.for_each(|(lane, a)| *a = ((*a - right(lane)) as u64 >> 63) as i64)
        }
        _ => {
            for (lane, a) in lanes {
                match op.apply(*a, right(lane)) {
                    Ok(value) => *a = value,
                    Err(fault) if active >> lane & 1 == 1 => return Err(fault),
                    Err(_) => {}
                }
            }
        }
    }
    Ok(())
}
