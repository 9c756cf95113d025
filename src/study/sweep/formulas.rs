//! The user's formulas: the conditions that choose a sweep's points, and the cost of each.

use super::Point;
use super::grid::Grid;
use crate::device::Value;
use crate::error::excerpt;
use crate::input::{Job, Kernel};
use crate::kernel::expr::{Literals, Names, Number, Parser, constant, has_point};
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};

const COST: &str = "cost";

/// What a formula may read of a point's prediction.
type Figure = (&'static str, fn(&Point) -> Option<f64>);

const FIGURES: [Figure; 5] = [
    ("power_w", |point| Some(point.prediction.as_ref()?.power?.0)),
    ("energy_j", |point| {
        Some(point.prediction.as_ref()?.energy()?.0)
    }),
    ("predicted_ns", |point| {
        Some(point.prediction.as_ref()?.time.0)
    }),
    ("sustained_mhz", |point| {
        Some(point.prediction.as_ref()?.clock.0)
    }),
    ("speedup", |point| point.speedup),
];

struct Formula<'a> {
    text: &'a str,
    names: IndexSet<&'a str>,
    needs_prediction: bool,
}

pub(super) struct Formulas<'a> {
    grid: &'a Grid<'a>,
    cost: Option<Formula<'a>>,
    conditions: Vec<Formula<'a>>,
    /// All that they read, and those of these that are no parameter and so may be a figure or the cost.
    names: IndexSet<&'a str>,
    free: IndexSet<&'a str>,
    words: IndexSet<&'a str>,
    reals: IndexSet<String>,
}

impl<'a> Formulas<'a> {
    pub fn new(
        grid: &'a Grid<'a>,
        job: &Job,
        conditions: &'a [String],
        cost: Option<&'a str>,
    ) -> Result<Self> {
        let texts = || conditions.iter().map(String::as_str).chain(cost);
        let names: IndexSet<_> = texts().flat_map(|text| Parser::new(text).names()).collect();
        names
            .iter()
            .try_for_each(|name| grid.check_one_value(name))?;
        let own = job.kernel.as_ref().filter(|_| job.workload().is_none());
        let mut taken = own.map(Kernel::parameter_names).unwrap_or_default();
        taken.extend(grid.axes.iter().map(|axis| axis.name()));
        let free: IndexSet<_> = names
            .iter()
            .copied()
            .filter(|name| !taken.contains(name))
            .collect();
        let formula = |text: &'a str, cost: Option<&Formula<'_>>| {
            let names = IndexSet::from_iter(Parser::new(text).names());
            let reads = |name: &str| names.contains(name) && free.contains(name);
            let needs_prediction = FIGURES.iter().any(|(name, _)| reads(name))
                || reads(COST) && cost.is_some_and(|cost| cost.needs_prediction);
            Formula {
                text,
                names,
                needs_prediction,
            }
        };
        let cost = cost.map(|text| formula(text, None));
        if let Some(Formula { text, names, .. }) = &cost {
            let any = Names::of_integers(names.iter().map(|&name| (name, 1)));
            (any.check(text, Literals::Reals))
                .map_err(|cause| Error::invalid(format!("--cost {cause}")))?;
        } else if free.contains(COST) {
            return Err(Error::invalid(
                "--where reads `cost`; say what a point costs with --cost",
            ));
        }
        Ok(Self {
            grid,
            conditions: conditions
                .iter()
                .map(|text| formula(text, cost.as_ref()))
                .collect(),
            cost,
            words: words_among(grid.variables.iter().flat_map(|variable| &variable.values)),
            reals: real_names(grid, job),
            names,
            free,
        })
    }

    /// The places of the points that no condition rules out before they are predicted.
    pub fn places(&self, base: &Job) -> Result<Vec<usize>> {
        if self.conditions.iter().all(|own| own.needs_prediction) {
            return Ok((0..self.grid.len()).collect());
        }
        let mut kept = Vec::new();
        for place in 0..self.grid.len() {
            // A condition may be there to rule out a point at which the device is not valid.
            let job = self.grid.job(base, place).unwrap_or_else(|_| base.clone());
            let mut settings = self
                .grid
                .settings(&job, &self.grid.values(place), &self.names);
            if self.hold(place, &mut settings, false)? {
                kept.push(place);
            }
        }
        Ok(kept)
    }

    /// Gives a point its cost, and says whether the conditions on its prediction hold. Without one they do not.
    pub fn judge(&self, point: &mut Point) -> Result<bool> {
        let are_needed = self.conditions.iter().any(|own| own.needs_prediction);
        let is_priced = (self.cost.as_ref())
            .is_some_and(|own| !own.needs_prediction || point.prediction.is_some());
        if !(is_priced || are_needed && point.prediction.is_some()) {
            return Ok(!are_needed);
        }
        let mut settings = self.grid.settings(&point.job, &point.values, &self.names);
        for (name, figure) in FIGURES
            .iter()
            .filter(|(name, _)| self.free.contains(name) && point.prediction.is_some())
        {
            let unknown = || {
                let cause = match *name {
                    "speedup" if self.grid.is_of_designs() => {
                        "today's chip has no prediction, so there is no `speedup`".to_owned()
                    }
                    "speedup" => {
                        "only a sweep of devices and their keys has a `speedup`".to_owned()
                    }
                    _ => format!(
                        "{} has no `power.*` keys, so `{name}` is not known",
                        point.job.device.name()
                    ),
                };
                Error::invalid(format!("at {}: {cause}", self.grid.label(point.place)))
            };
            settings.insert(
                (*name).to_owned(),
                Value::Number(figure(point).ok_or_else(unknown)?),
            );
        }
        point.cost = self.price(point.place, &settings)?;
        Ok(!are_needed
            || point.prediction.is_some() && self.hold(point.place, &mut settings, true)?)
    }

    /// Whether the conditions hold that need a prediction, or those that do not.
    fn hold(
        &self,
        place: usize,
        settings: &mut IndexMap<String, Value>,
        is_predicted: bool,
    ) -> Result<bool> {
        let at = |cause| Error::invalid(format!("--where, at {}: {cause}", self.grid.label(place)));
        for condition in self
            .conditions
            .iter()
            .filter(|own| own.needs_prediction == is_predicted)
        {
            if condition.names.contains(COST) && self.free.contains(COST) {
                let cost = self.price(place, settings)?;
                settings.extend(cost.map(|cost| (COST.to_owned(), Value::Number(cost))));
            }
            let names = numbers(&self.words, &self.reals, settings);
            if names
                .number(condition.text, Literals::AsInC)
                .map_err(at)?
                .real()
                == 0.0
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn price(&self, place: usize, settings: &IndexMap<String, Value>) -> Result<Option<f64>> {
        let Some(Formula { text, names, .. }) = &self.cost else {
            return Ok(None);
        };
        let refusal = |cause: String| {
            Error::invalid(format!("--cost, at {}: {cause}", self.grid.label(place)))
        };
        let number = |&name: &&'a str| match settings.get(name) {
            Some(&Value::Number(number)) => Ok((name, Number::Real(number))),
            _ => Err(refusal(format!(
                "`{}` is no device key or parameter that is a number",
                excerpt(name)
            ))),
        };
        let names: Names = names.iter().map(number).collect::<Result<_>>()?;
        match names.number(text, Literals::Reals).map(Number::real) {
            Ok(cost) if cost.is_finite() => Ok(Some(cost)),
            Ok(cost) => Err(refusal(format!("{cost} is no finite number"))),
            Err(cause) => Err(refusal(cause.to_string())),
        }
    }
}

fn words_among<'a>(values: impl Iterator<Item = &'a Value>) -> IndexSet<&'a str> {
    let word = |value: &'a Value| match value {
        Value::Word(word) => Some(word.as_str()),
        Value::Number(_) => None,
    };
    values.filter_map(word).collect()
}

/// The names that are real at every point, so that a division does not truncate at just some: the
/// variables that have a fraction or a point anywhere, and the parameters that are written with a point.
fn real_names(grid: &Grid<'_>, job: &Job) -> IndexSet<String> {
    let has_fraction =
        |value: &Value| matches!(value, Value::Number(number) if number.fract() != 0.0);
    let is_real = |text: &String| constant(text).is_some() && has_point(text);
    let varied = (grid.variables.iter().zip(grid.axes))
        .filter(|(variable, axis)| {
            variable.values.iter().any(has_fraction) || axis.values().iter().any(is_real)
        })
        .map(|(variable, _)| variable.name.clone());
    let results = FIGURES.iter().map(|(name, _)| *name).chain([COST]);
    let results = results.filter(|name| grid.axes.iter().all(|axis| axis.name() != *name));
    let set = job.kernel.iter().flat_map(Kernel::settings);
    varied
        .chain(set.filter(|(_, text)| is_real(text)).map(|(name, _)| name))
        .chain(results.map(str::to_owned))
        .collect()
}

/// Each word gets a number of its own, so that `type == double` can be asked.
fn numbers(
    varied: &IndexSet<&str>,
    reals: &IndexSet<String>,
    settings: &IndexMap<String, Value>,
) -> Names {
    let words = varied | &words_among(settings.values());
    let code = |word: &str| Number::Whole(i64::MIN + words.get_index_of(word).unwrap_or(0) as i64);
    let of_settings = settings.iter().map(|(name, value)| match value {
        Value::Word(word) => (name.as_str(), code(word)),
        &Value::Number(number) => {
            let whole = Number::Real(number)
                .whole()
                .ok()
                .filter(|_| !reals.contains(name));
            (
                name.as_str(),
                whole.map_or(Number::Real(number), Number::Whole),
            )
        }
    });
    (words.iter().map(|&word| (word, code(word))))
        .chain(of_settings)
        .collect()
}
