//! Names with numbers, and the values of expressions of them.

use super::parse::{Meaning, Parsed, Parser, arity, unknown_function, unknown_name};
use super::{Fault, Literals, Number, Operator};
use crate::error::excerpt;
use crate::{Error, Result};
use indexmap::IndexMap;
use std::ops::RangeInclusive;

type Function = (&'static str, fn(f64) -> f64);

const OF_ONE_REAL: [Function; 26] = [
    ("abs", f64::abs),
    ("signum", f64::signum),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("round", f64::round),
    ("trunc", f64::trunc),
    ("fract", f64::fract),
    ("sqrt", f64::sqrt),
    ("cbrt", f64::cbrt),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("ln", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("asinh", f64::asinh),
    ("acosh", f64::acosh),
    ("atanh", f64::atanh),
];

/// A fault is kept as a value, since it counts only in the arm of a choice that is taken.
type Term = std::result::Result<Number, Fault>;

/// The names that an expression may use. Each has its value as a count and its value as in C, which
/// differ only where it is written with a number such as `1e6`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Names(IndexMap<String, [Term; 2]>);

impl<S: Into<String>> FromIterator<(S, Number)> for Names {
    fn from_iter<I: IntoIterator<Item = (S, Number)>>(all: I) -> Self {
        let entry = |(name, value): (S, Number)| (name.into(), [Ok(value); 2]);
        Self(all.into_iter().map(entry).collect())
    }
}

fn refusal(text: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("`{}`: {cause}", excerpt(text)))
}

impl Names {
    pub fn of_integers<S: Into<String>>(all: impl IntoIterator<Item = (S, i64)>) -> Self {
        let whole = |(name, value)| (name, Number::Whole(value));
        all.into_iter().map(whole).collect()
    }

    /// Gives a name the value of an expression of the names so far.
    pub fn define(&mut self, name: &str, text: &str) -> Result<()> {
        let readings = [Literals::Counts, Literals::AsInC];
        let [count, real] = readings.map(|literals| self.term(text, literals));
        let values = [count?, real?];
        (values[0].or(values[1])).map_err(|fault| refusal(text, fault))?;
        self.0.insert(name.to_owned(), values);
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Each name with its value.
    pub fn values(&self) -> impl Iterator<Item = (&str, f64)> {
        (self.0.iter())
            .filter_map(|(name, [count, real])| Some((&**name, count.or(*real).ok()?.real())))
    }

    /// Refuses a text that is no expression of these names, whatever its value.
    pub fn check(&self, text: &str, literals: Literals) -> Result<()> {
        self.term(text, literals).map(drop)
    }

    fn term(&self, text: &str, literals: Literals) -> Result<Term> {
        let evaluation = Evaluation {
            names: self,
            literals,
        };
        Parser::whole_text(text, &evaluation).map_err(|cause| refusal(text, cause))
    }

    /// The value of an expression, such as `pitch * 512`.
    ///
    /// # Errors
    /// If the text is no expression or uses another name, or if it overflows or divides by zero.
    pub fn number(&self, text: &str, literals: Literals) -> Result<Number> {
        (self.term(text, literals)?).map_err(|fault| refusal(text, fault))
    }

    /// The same for an expression whose value must be whole.
    pub fn whole(&self, text: &str) -> Result<i64> {
        let value = self.number(text, Literals::Counts)?;
        value.whole().map_err(|fault| match fault {
            Fault::NotWhole => refusal(text, format!("{} is not a whole number", value.real())),
            other => refusal(text, other),
        })
    }

    /// The same for one whose value must also be within a range.
    pub fn within(&self, text: &str, range: RangeInclusive<i64>) -> Result<i64> {
        let (value, least, most) = (self.whole(text)?, range.start(), range.end());
        match range.contains(&value) {
            true => Ok(value),
            false => Err(Error::invalid(format!(
                "{value} is not from {least} to {most}"
            ))),
        }
    }
}

struct Evaluation<'a> {
    names: &'a Names,
    literals: Literals,
}

impl Evaluation<'_> {
    fn typed(&self, value: Number) -> Number {
        match self.literals {
            Literals::Reals => Number::Real(value.real()),
            _ => value,
        }
    }
}

fn of_two_reals(name: &str, arguments: Vec<Term>, function: fn(f64, f64) -> f64) -> Parsed<Term> {
    let [a, b] = arity(name, arguments)?.map(|term| term.map(Number::real));
    Ok(a.and_then(|a| Number::checked(function(a, b?), &[a, b?])))
}

impl Meaning for Evaluation<'_> {
    type Term = Term;

    fn integer(&self, value: i64) -> Term {
        Ok(self.typed(Number::Whole(value)))
    }

    fn number(&self, token: &str) -> Parsed<Term> {
        Ok(Ok(self.typed(Number::parse(token, self.literals)?)))
    }

    fn name(&self, name: &str) -> Parsed<Term> {
        let known = &self.names.0;
        let values = (known.get(name)).ok_or_else(|| unknown_name(name, known.keys()))?;
        Ok(values[usize::from(self.literals != Literals::Counts)].map(|value| self.typed(value)))
    }

    fn binary(&self, operator: Operator, left: Term, right: Term) -> Term {
        Ok(self.typed(left?.apply(operator, right?)?))
    }

    /// A product keeps the sign of a real zero.
    fn negative(&self, term: Term) -> Term {
        self.binary(Operator::Multiply, self.integer(-1), term)
    }

    fn choice(&self, [condition, then, otherwise]: [Term; 3]) -> Term {
        let is_real =
            (matches!(then, Ok(Number::Real(_)))) || matches!(otherwise, Ok(Number::Real(_)));
        let chosen = if condition?.real() == 0.0 {
            otherwise?
        } else {
            then?
        };
        Ok(if is_real {
            Number::Real(chosen.real())
        } else {
            chosen
        })
    }

    fn call(&self, name: &str, arguments: Vec<Term>, _: i64) -> Parsed<Term> {
        if let Some((_, function)) = OF_ONE_REAL.iter().find(|(known, _)| *known == name) {
            let [operand] = arity(name, arguments)?.map(|term| term.map(Number::real));
            return Ok(operand.and_then(|operand| Number::checked(function(operand), &[operand])));
        }
        match name {
            "pow" => of_two_reals(name, arguments, f64::powf),
            "atan2" => of_two_reals(name, arguments, f64::atan2),
            "int" => {
                let [operand] = arity(name, arguments)?;
                let truncated =
                    |value: Number| value.whole().or(Number::Real(value.real().trunc()).whole());
                Ok(operand.and_then(|value| self.integer(truncated(value)?)))
            }
            _ => {
                let of_one = OF_ONE_REAL.iter().map(|(known, _)| *known);
                Err(unknown_function(
                    name,
                    of_one.chain(["pow", "atan2", "int"]),
                ))
            }
        }
    }

    fn has_power(&self) -> bool {
        self.literals == Literals::Reals
    }
}
