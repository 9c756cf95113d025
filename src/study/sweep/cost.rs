//! What each point of a design study costs, and the points that no other beats in cost and time.

use super::Point;
use super::grid::Grid;
use crate::device::Value;
use crate::input::Job;
use crate::kernel::expr::{Parser, excerpt};
use crate::{Error, Result};
use exmex::{Express, FlatEx};

const MAX_LETTERS: usize = 1000;
/// A design must save this share of the time to be worth more.
const LEAST_GAIN: f64 = 1e-3;

pub(super) struct Cost<'a> {
    text: &'a str,
    formula: FlatEx<f64>,
}

impl<'a> Cost<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let refusal = |cause: &str| Error::invalid(format!("--cost `{}`: {cause}", excerpt(text)));
        if text.len() > MAX_LETTERS {
            return Err(refusal("longer than the limit of 1000 letters"));
        }
        // The library takes a name with dots only in braces, and a number only without an exponent.
        let (names, mut parser, mut spelled) =
            (Parser::new(text).names(), Parser::new(text), String::new());
        while !parser.peek().is_empty() {
            spelled += &match parser.take() {
                name if names.contains(&name) => format!("{{{name}}}"),
                other => other
                    .parse::<f64>()
                    .map_or(other.to_owned(), |number| format!("({number})")),
            };
        }
        let formula = exmex::parse(&spelled).map_err(|_| {
            refusal("expected a formula of numbers, names, + - * / ^ and parentheses")
        })?;
        Ok(Self { text, formula })
    }

    pub fn at(&self, grid: &Grid<'_>, job: &Job, place: usize) -> Result<f64> {
        let refusal = |cause: String| {
            Error::invalid(format!(
                "--cost `{}`, at {}: {cause}",
                excerpt(self.text),
                grid.label(place)
            ))
        };
        let names = self.formula.var_names();
        let settings = grid.settings(job, place, &names.iter().map(String::as_str).collect())?;
        let number = |name: &String| match settings.iter().find(|(own, _)| own == name) {
            Some((_, Value::Number(number))) => Ok(*number),
            _ => Err(refusal(format!(
                "`{}` is no device key or parameter that is a number",
                excerpt(name)
            ))),
        };
        let cost = self
            .formula
            .eval(&names.iter().map(number).collect::<Result<Vec<_>>>()?);
        (cost.ok().filter(|cost| cost.is_finite()))
            .ok_or_else(|| refusal("is no finite number".into()))
    }
}

/// The places in `points` of the Pareto front, the cheapest first.
pub(super) fn front(points: &[Point]) -> Vec<usize> {
    let priced = (points.iter().enumerate())
        .filter_map(|(at, point)| Some((at, point.cost?, point.prediction.as_ref()?.time.0)));
    let mut priced: Vec<_> = priced.collect();
    priced.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2)));
    let mut fastest = f64::INFINITY;
    priced.retain(|&(_, _, time)| {
        let is_better = time < fastest * (1.0 - LEAST_GAIN);
        fastest = if is_better { time } else { fastest };
        is_better
    });
    priced.into_iter().map(|(at, ..)| at).collect()
}
