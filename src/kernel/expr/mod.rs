//! Integer expressions, written as in C and checked: overflow and division by zero are errors.
//!
//! Text is parsed once into an [`Expr`] whose names are numbered. Binding puts the known values
//! in and folds what is then constant. What is left is evaluated for a whole wave at a time.

mod operator;
mod parse;
#[cfg(test)]
mod tests;
mod tree;
mod wave;

pub(crate) use operator::{Fault, Operator};
pub(crate) use parse::{Parser, RANDOM_SEED, Scope, excerpt, is_name};
pub(crate) use tree::Expr;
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
