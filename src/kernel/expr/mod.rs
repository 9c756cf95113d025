//! Integer expressions, written as in C and checked: overflow and division by zero are errors.
//!
//! Text is parsed once into an [`Expr`] whose names are numbered. Binding puts the known values
//! in and folds what is then constant. What is left is evaluated for a whole wave at a time.

mod operator;
mod parse;
#[cfg(test)]
mod tests;
mod wave;

pub(crate) use operator::{Fault, Operator};
pub(crate) use parse::{Parser, Scope, is_name};
pub(crate) use wave::{Linear, Value, Wave};

use crate::{Error, Result};

/// The value of an expression of the given names, such as `pitch * 512`.
///
/// # Errors
/// If the text is no expression or uses another name, or if it overflows or divides by zero.
pub(crate) fn evaluate(text: &str, names: &[(impl AsRef<str>, i64)]) -> Result<i64> {
    let mut scope = Scope::default();
    for (name, value) in names {
        scope.define(name.as_ref(), Expr::Number(*value));
    }
    let value = Expr::parse(text, &scope)
        .and_then(|expr| expr.constant(&[]).map_err(|fault| fault.to_string()));
    value.map_err(|cause| Error::invalid(format!("`{}`: {cause}", excerpt(text))))
}

/// The value of a number, whole or not, or of an expression without names.
pub(crate) fn constant(text: &str) -> Option<f64> {
    let written = text.parse().ok().filter(|&value| f64::is_finite(value));
    written.or_else(|| Some(evaluate(text, &[("", 0); 0]).ok()? as f64))
}

/// As much of a user's text as a message can quote.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 40;
    let rest = text.chars().nth(SHOWN).map_or("", |_| "...");
    text.chars().take(SHOWN).chain(rest.chars()).collect()
}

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
    /// Parses text that holds one expression and nothing else.
    pub fn parse(text: &str, scope: &Scope) -> std::result::Result<Self, String> {
        let text = text.replace('\n', " ");
        let mut parser = Parser::new(&text);
        let expr = parser.expression(scope)?;
        match parser.peek() {
            "" => Ok(expr),
            _ => Err(parser.expected("an operator")),
        }
    }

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
    pub fn constant(&self, known: &[Self]) -> std::result::Result<i64, Fault> {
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
