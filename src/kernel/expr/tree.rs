//! An expression as a tree, with constant folding.

use super::operator::{Fault, Operator};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr {
    Number(i64),
    /// An index: into the known values before binding, into a wave's values after it.
    Variable(usize),
    Binary(Operator, Box<[Expr; 2]>),
    /// `condition ? then : otherwise`, which `&&` and `||` also become. Only the arm that is
    /// chosen can fail.
    Choice(Box<[Expr; 3]>),
}

impl Expr {
    /// An operation, folded if that is exact. One that fails stays, to fail if it is reached.
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        use {Expr::Number, Operator::*};
        if let (Number(a), Number(b)) = (&left, &right)
            && let Ok(value) = operator.apply(*a, *b)
        {
            return Number(value);
        }
        match (operator, left, right) {
            (Add | Subtract, kept, Number(0))
            | (Add, Number(0), kept)
            | (Multiply | Divide, kept, Number(1))
            | (Multiply, Number(1), kept) => kept,
            (_, left, right) => Self::Binary(operator, Box::new([left, right])),
        }
    }

    /// A seed for [`Operator::Draw`] that is unrelated to this one, and to those of other salts.
    pub fn reseeded(self, salt: Self) -> Self {
        let mixed = Self::binary(Operator::Draw, self, Self::Number(i64::MAX));
        Self::binary(Operator::Xor, mixed, salt)
    }

    pub fn reads(&self, variable: usize) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Variable(index) => *index == variable,
            Self::Binary(_, sides) => sides.iter().any(|side| side.reads(variable)),
            Self::Choice(parts) => parts.iter().any(|part| part.reads(variable)),
        }
    }

    /// Replaces each variable by its entry in `known`, and folds the result.
    pub fn bind(&self, known: &[Self]) -> Self {
        match self {
            Self::Number(value) => Self::Number(*value),
            Self::Variable(index) => known[*index].clone(),
            Self::Binary(operator, sides) => {
                Self::binary(*operator, sides[0].bind(known), sides[1].bind(known))
            }
            Self::Choice(parts) => match parts[0].bind(known) {
                Self::Number(0) => parts[2].bind(known),
                Self::Number(_) => parts[1].bind(known),
                condition => {
                    let (then, otherwise) = (parts[1].bind(known), parts[2].bind(known));
                    Self::Choice(Box::new([condition, then, otherwise]))
                }
            },
        }
    }

    /// The value, where it follows from `known` alone.
    pub fn constant(&self, known: &[Self]) -> Result<i64, Fault> {
        match self {
            Self::Number(value) => Ok(*value),
            Self::Variable(index) => match known.get(*index) {
                Some(value) => value.constant(&[]),
                None => Err(Fault::Varies),
            },
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].constant(known)?, sides[1].constant(known)?)
            }
            Self::Choice(parts) => {
                let chosen = if parts[0].constant(known)? == 0 { 2 } else { 1 };
                parts[chosen].constant(known)
            }
        }
    }
}
