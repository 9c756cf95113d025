//! Chooses the points at which some conditions hold.

use super::grid::Grid;
use crate::device::Value;
use crate::input::{Job, Kernel};
use crate::kernel::expr::{Literals, Names, Number, Parser, constant, has_point};
use crate::{Error, Result};
use indexmap::IndexSet;

/// The places of those points. A condition reads the variables and the parameters of the job.
pub(super) fn places(grid: &Grid<'_>, job: &Job, conditions: &[String]) -> Result<Vec<usize>> {
    if conditions.is_empty() {
        return Ok((0..grid.len()).collect());
    }
    let used: IndexSet<&str> = conditions
        .iter()
        .flat_map(|text| Parser::new(text).names())
        .collect();
    let words = words_among(grid.variables.iter().flat_map(|variable| &variable.values));
    let (reals, mut kept) = (real_names(grid, job), Vec::new());
    for place in 0..grid.len() {
        let at = |cause| Error::invalid(format!("--where, at {}: {cause}", grid.label(place)));
        let names = numbers(&words, &reals, grid.settings(job, place, &used)?);
        let holds =
            |condition: &String| Ok(names.number(condition, Literals::AsInC)?.real() != 0.0);
        match (conditions.iter().map(holds)).find(|verdict: &Result<_>| *verdict != Ok(true)) {
            None => kept.push(place),
            Some(verdict) => drop(verdict.map_err(at)?),
        }
    }
    match kept.is_empty() {
        true => Err(Error::invalid("--where holds at no point of the sweep")),
        false => Ok(kept),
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
    let set = job.kernel.iter().flat_map(Kernel::settings);
    varied
        .chain(set.filter(|(_, text)| is_real(text)).map(|(name, _)| name))
        .collect()
}

/// Each word gets a number of its own, so that `type == double` can be asked.
fn numbers(
    varied: &IndexSet<&str>,
    reals: &IndexSet<String>,
    settings: Vec<(String, Value)>,
) -> Names {
    let words = varied | &words_among(settings.iter().map(|(_, value)| value));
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
