//! Expressions, written as in C and checked: overflow and division by zero are errors.
//!
//! One grammar (`parse`) serves two uses. In a description every value is an integer: text is parsed
//! once into an [`Expr`] whose names are numbered, binding puts the known values in and folds what is
//! then constant, and what is left is evaluated for a whole wave at a time. Everywhere else an
//! expression has one value, whole or real, which [`Names`] works out as it is parsed.

mod linear;
mod names;
mod number;
mod operator;
mod parse;
mod scope;
#[cfg(test)]
mod tests;
mod tree;
mod wave;

pub(crate) use linear::Linear;
pub(crate) use names::Names;
pub(crate) use number::{Literals, Number, has_float_suffix, has_point};
pub(crate) use operator::{Fault, Operator};
pub(crate) use parse::{Parser, is_name};
pub(crate) use scope::{RANDOM_SEED, Scope};
pub(crate) use tree::Expr;
pub(crate) use wave::{Value, Wave};

/// The value of a number, whole or not, or of an expression without names.
pub(crate) fn constant(text: &str) -> Option<f64> {
    let worked_out = || Some(Names::default().number(text, Literals::Counts).ok()?.real());
    (text.parse().ok().or_else(worked_out)).filter(|value| value.is_finite())
}
