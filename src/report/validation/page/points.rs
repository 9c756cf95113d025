//! The rows that a figure over all inputs shows, and what tells its points apart.

use crate::report::groups::label;
use crate::report::text::{count, counted};
use crate::report::validation::tables::short_name;
use crate::study::validation::scored::Reading;
use crate::study::{Comparison, Row, Validation};
use indexmap::IndexMap;
use serde_json::{Value, json};

/// The most rows in a figure, beside the worst.
pub(super) const MOST_POINTS: usize = 2000;
/// With more inputs than this, colours stand for devices.
pub(super) const MOST_COLOURS: usize = 7;
const WORST_POINTS: usize = 20;

/// A row, with the short name of its input.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub input: &'a str,
    pub row: &'a Row,
}

impl Point<'_> {
    /// A line of a figure's data: which kernel and grid it is, and then `values`.
    pub fn record(self, values: Value) -> Value {
        let job = &self.row.job;
        let known = json!({
            "input": self.input,
            "kernel": label(job),
            "device": job.device.name(),
            "grid": job.shape().grid,
        });
        joined(known, values)
    }

    /// Its kernel, and then the input and grid that tell it from that kernel's other points.
    pub fn name(self, validation: &Validation) -> [String; 2] {
        let input = (validation.cases.len() > 1).then(|| self.input.to_owned());
        let grid = (self.row.job.shape().grid).map(|grid| format!("grid {}", count(grid as f64)));
        let place = Vec::from_iter(input.into_iter().chain(grid));
        [label(&self.row.job), place.join(", ")]
    }

    pub fn dispatch(self) -> Option<u64> {
        self.row.job.recorded.as_ref()?.id
    }
}

/// The fields of one JSON object, and then those of another.
pub(super) fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// Each input, with its short name.
pub(super) fn inputs(validation: &Validation) -> impl Iterator<Item = (&str, &Comparison)> {
    (validation.cases.iter()).map(|case| (short_name(validation, case), case))
}

/// The rows that have an error. If they are too many, the longest inputs give rows at even steps,
/// and the worst rows are among them in any case.
pub(super) fn scored(validation: &Validation) -> Vec<Point<'_>> {
    let worst = validation.worst(WORST_POINTS);
    let is_worst = |row: &Row| worst.iter().any(|one| std::ptr::eq(one.row, row));
    let most = fair_share(validation.cases.iter().map(|case| case.score.rows));
    let points = inputs(validation).flat_map(|(input, case)| {
        let rows = &case.forecast.rows;
        let is_on_step = move |at: usize| at * most % rows.len() < most;
        let taken = rows.iter().enumerate().filter(move |&(at, row)| {
            row.error_pct().is_some() && (is_on_step(at) || is_worst(row))
        });
        taken.map(move |(_, row)| Point { input, row })
    });
    points.collect()
}

/// The most that each input may give, once the short ones have given all they have.
fn fair_share(lengths: impl Iterator<Item = usize>) -> usize {
    let (mut lengths, mut left) = (Vec::from_iter(lengths), MOST_POINTS);
    lengths.sort_unstable();
    for (done, &length) in lengths.iter().enumerate() {
        let share = (left / (lengths.len() - done)).max(1);
        if length > share {
            return share;
        }
        left = left.saturating_sub(length);
    }
    MOST_POINTS
}

/// A point for each kernel and grid of each input, with the medians of one quantity.
pub(super) fn groups<'a>(
    validation: &'a Validation,
    quantity: impl Fn(&'a Comparison) -> Option<&'a [(usize, Reading)]>,
) -> Vec<(Point<'a>, Reading)> {
    let mut points = Vec::new();
    for (input, case) in inputs(validation) {
        for &(at, medians) in quantity(case).unwrap_or_default() {
            let row = &case.forecast.rows[at];
            points.push((Point { input, row }, medians));
        }
    }
    points
}

/// What a section says of the kernels that it has no room for.
pub(super) fn left_out(kernels: usize) -> Option<String> {
    let rest = counted(kernels, "shorter kernel");
    (kernels > 0).then(|| format!("This leaves out {rest}; choose one with --kernel."))
}

/// Gives an input or a device the same colour in every figure.
pub(super) struct Colours<'a> {
    names: indexmap::IndexSet<&'a str>,
    by_input: bool,
}

impl<'a> Colours<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let by_input = (2..=MOST_COLOURS).contains(&validation.cases.len());
        let rows = validation.cases.iter().flat_map(|case| &case.forecast.rows);
        let names = match by_input {
            true => inputs(validation).map(|(name, _)| name).collect(),
            false => rows.map(|row| row.job.device.name()).collect(),
        };
        Self { names, by_input }
    }

    /// The values of the points under each colour and its name.
    pub fn split<T>(
        &self,
        points: impl IntoIterator<Item = (Point<'a>, T)>,
    ) -> IndexMap<(usize, &'a str), Vec<T>> {
        let mut split = IndexMap::<_, Vec<_>>::new();
        for (Point { input, row }, value) in points {
            let device = row.job.device.name();
            let name = if self.by_input { input } else { device };
            let colour = self.names.get_index_of(name).unwrap_or_default();
            split.entry((colour, name)).or_default().push(value);
        }
        split
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_inputs_give_all_their_rows_and_long_ones_share_the_rest() {
        assert_eq!(fair_share([5000, 100, 9000].into_iter()), 950);
        assert!(fair_share([1500, 100].into_iter()) >= 1500);
        assert_eq!(fair_share([3; 2 * MOST_POINTS].into_iter()), 1);
    }
}
