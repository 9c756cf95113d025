//! What each point of a design study costs, and the points that no other beats in cost and time.

use super::Point;
use super::grid::Grid;
use crate::device::Value;
use crate::error::excerpt;
use crate::input::Job;
use crate::kernel::expr::{Literals, Names, Number, Parser};
use crate::{Error, Result};
use indexmap::IndexSet;

/// A design must save this share of the time to be worth more.
const LEAST_GAIN: f64 = 1e-3;

pub(super) struct Cost<'a> {
    formula: &'a str,
    names: IndexSet<&'a str>,
}

impl<'a> Cost<'a> {
    pub fn parse(formula: &'a str) -> Result<Self> {
        let names = IndexSet::from_iter(Parser::new(formula).names());
        let any = Names::of_integers(names.iter().map(|&name| (name, 1)));
        (any.check(formula, Literals::Reals))
            .map_err(|cause| Error::invalid(format!("--cost {cause}")))?;
        Ok(Self { formula, names })
    }

    pub fn at(&self, grid: &Grid<'_>, job: &Job, place: usize) -> Result<f64> {
        let refusal =
            |cause: String| Error::invalid(format!("--cost, at {}: {cause}", grid.label(place)));
        let settings = grid.settings(job, place, &self.names)?;
        let number = |&name: &&'a str| match settings.iter().find(|(own, _)| own == name) {
            Some((_, Value::Number(number))) => Ok((name, Number::Real(*number))),
            _ => Err(refusal(format!(
                "`{}` is no device key or parameter that is a number",
                excerpt(name)
            ))),
        };
        let names: Names = self.names.iter().map(number).collect::<Result<_>>()?;
        match names
            .number(self.formula, Literals::Reals)
            .map(Number::real)
        {
            Ok(cost) if cost.is_finite() => Ok(cost),
            Ok(cost) => Err(refusal(format!("{cost} is no finite number"))),
            Err(cause) => Err(refusal(cause.to_string())),
        }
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
