//! Chooses the points at which some conditions hold.

use super::grid::Grid;
use crate::device::Value;
use crate::input::Job;
use crate::kernel::expr::{Parser, evaluate};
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
    let mut kept = Vec::new();
    for place in 0..grid.len() {
        let at = |cause| Error::invalid(format!("--where, at {}: {cause}", grid.label(place)));
        let names = numbers(grid, grid.settings(job, place, &used)?).map_err(at)?;
        let mut verdicts = conditions
            .iter()
            .map(|condition| evaluate(condition, &names));
        match verdicts.find(|verdict| matches!(verdict, Ok(0) | Err(_))) {
            None => kept.push(place),
            Some(verdict) => drop(verdict.map_err(at)?),
        }
    }
    match kept.is_empty() {
        true => Err(Error::invalid("--where holds at no point of the sweep")),
        false => Ok(kept),
    }
}

/// Each word gets a number of its own, so that `type == double` can be asked.
fn numbers(grid: &Grid<'_>, settings: Vec<(String, Value)>) -> Result<Vec<(String, i64)>> {
    let varied = grid.variables.iter().flat_map(|variable| &variable.values);
    let words = varied
        .chain(settings.iter().map(|(_, value)| value))
        .filter_map(|value| match value {
            Value::Word(word) => Some(word.as_str()),
            Value::Number(_) => None,
        });
    let words: IndexSet<&str> = words.collect();
    let code = |word: &str| i64::MIN + words.get_index_of(word).unwrap_or(0) as i64;
    let of_words = words.iter().map(|&word| Ok((word.to_owned(), code(word))));
    let of_settings = settings.iter().map(|(name, value)| match value {
        Value::Word(word) => Ok((name.clone(), code(word))),
        Value::Number(number) if number.fract() == 0.0 => Ok((name.clone(), *number as i64)),
        Value::Number(number) => Err(Error::invalid(format!(
            "`{name}` is {number}, and conditions take whole numbers"
        ))),
    });
    of_words.chain(of_settings).collect()
}
