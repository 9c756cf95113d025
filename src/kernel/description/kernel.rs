//! A description as parsed, before its parameters are bound.

use super::pattern::Pattern;
use super::statement::Statement;
use crate::device::Value;
use crate::kernel::expr::Expr;
use crate::{Error, LaunchKind, Result};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// A description as parsed. Its expressions number their variables in this order: the built-in
/// names, the parameters, the constants, and the body's own names.
#[derive(Debug)]
pub(super) struct Kernel {
    pub file: PathBuf,
    pub text: String,
    pub name: String,
    pub family: Option<String>,
    pub summary: String,
    pub launch_kind: Option<LaunchKind>,
    pub parameters: Vec<Parameter>,
    pub constants: Vec<Formula>,
    pub grid: Vec<Formula>,
    pub workgroup: Vec<Formula>,
    pub vgprs: Option<Formula>,
    pub agprs: Option<Formula>,
    pub sgprs: Option<Formula>,
    pub lds: Option<Formula>,
    pub per_cu: Option<Formula>,
    pub arrays: Vec<Array>,
    pub automatic_waits: bool,
    pub body: Vec<Statement>,
    /// How many variables the expressions number.
    pub variables: usize,
    pub patterns: Vec<Pattern>,
}

/// An expression with its place in the file.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Formula {
    pub expr: Expr,
    pub line: u64,
}

#[derive(Debug)]
pub(super) struct Array {
    pub name: String,
    pub element: Formula,
    pub length: Option<Formula>,
    pub in_lds: bool,
}

/// Something that a kernel lets its user set: a whole number or a word.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// The default as written: a number, a word, or an expression of earlier parameters.
    pub default: String,
    /// What it sets.
    pub meaning: String,
    /// The words that it may be. Empty for a number.
    pub words: Vec<String>,
    pub(super) rule: Rule,
}

impl Parameter {
    /// The word or the number that a variable's value stands for.
    pub(super) fn value_of(&self, number: i64) -> Value {
        let mut words = self.words.iter().zip(&self.rule.one_of);
        match words.find(|&(_, &its)| its == number) {
            Some((word, _)) => Value::Word(word.clone()),
            None => Value::Number(number as f64),
        }
    }
}

/// A parameter's default and valid values, as numbers.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Rule {
    pub default: Formula,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    /// The only values allowed, if any are listed. For words, the number that stands for each.
    pub one_of: Vec<i64>,
}

impl Kernel {
    pub fn error(&self, line: u64, cause: impl Display) -> Error {
        Error::at_line(&self.file, line, cause)
    }

    /// The value of a formula that must be constant and within `range`.
    pub fn evaluate(
        &self,
        what: impl Display,
        formula: &Formula,
        known: &[Expr],
        range: RangeInclusive<i64>,
    ) -> Result<i64> {
        let cause = match formula.expr.constant(known) {
            Ok(value) if range.contains(&value) => return Ok(value),
            Ok(value) => format!(
                "is {value}, but must be from {} to {}",
                range.start(),
                range.end()
            ),
            Err(fault) => fault.to_string(),
        };
        Err(self.error(formula.line, format!("{what} {cause}")))
    }
}
