//! The names of a description, and the trees of integers that its expressions become.

use super::parse::{Meaning, Parsed, Parser, unknown_function, unknown_name};
use super::{Expr, Literals, Number, Operator};
use crate::error::excerpt;
use indexmap::IndexMap;

/// The name under which a scope holds what `random` draws by. No text can spell it.
pub(crate) const RANDOM_SEED: &str = "random()";

/// The names that an expression may use.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scope(IndexMap<String, Expr>);

impl Scope {
    /// Gives a name a meaning, and returns the one that it had.
    pub fn define(&mut self, name: &str, meaning: Expr) -> Option<Expr> {
        self.0.insert(name.to_owned(), meaning)
    }

    /// Undoes [`Self::define`], given what that returned.
    pub fn restore(&mut self, name: &str, earlier: Option<Expr>) {
        match earlier {
            Some(meaning) => self.define(name, meaning),
            None => self.0.shift_remove(name),
        };
    }

    /// `random(PLACES)` or `random(PLACES, STEP)`.
    fn random(&self, arguments: Vec<Expr>, nth: i64) -> Parsed<Expr> {
        let seed = (self.name(RANDOM_SEED)).map_err(|_| "`random` is only for a kernel's body")?;
        let mut arguments = arguments.into_iter();
        let (Some(places), step, None) = (arguments.next(), arguments.next(), arguments.next())
        else {
            return Err("`random` takes 1 or 2 arguments".into());
        };
        let seed = seed.reseeded(Expr::Number(nth << 48));
        let place = Expr::binary(Operator::Draw, seed, places);
        let step = step.unwrap_or(Expr::Number(1));
        Ok(Expr::binary(Operator::Multiply, place, step))
    }
}

impl Meaning for Scope {
    type Term = Expr;

    fn integer(&self, value: i64) -> Expr {
        Expr::Number(value)
    }

    /// A whole number as people and spreadsheets write it, `2048.0` included.
    fn number(&self, token: &str) -> Parsed<Expr> {
        let whole = match Number::parse(token, Literals::Counts)? {
            Number::Real(value) if value.fract() != 0.0 => Err("is not a whole number".into()),
            number => number.whole().map_err(|fault| fault.to_string()),
        };
        (whole.map(Expr::Number)).map_err(|cause| format!("`{}` {cause}", excerpt(token)))
    }

    fn name(&self, name: &str) -> Parsed<Expr> {
        (self.0.get(name).cloned()).ok_or_else(|| unknown_name(name, self.0.keys()))
    }

    fn binary(&self, operator: Operator, left: Expr, right: Expr) -> Expr {
        Expr::binary(operator, left, right)
    }

    fn choice(&self, parts: [Expr; 3]) -> Expr {
        Expr::Choice(Box::new(parts))
    }

    fn call(&self, name: &str, arguments: Vec<Expr>, draws: i64) -> Parsed<Expr> {
        match name {
            "random" => self.random(arguments, draws),
            _ => Err(unknown_function(name, [])),
        }
    }
}

impl Expr {
    /// Parses text that holds one expression and nothing else.
    pub fn parse(text: &str, scope: &Scope) -> Parsed<Self> {
        Parser::whole_text(text, scope)
    }
}
