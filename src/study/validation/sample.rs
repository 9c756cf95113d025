//! One quantity's readings over an input.

use super::scored::Reading;
use crate::statistics::{mean, median};

#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    pub rows: Vec<Reading>,
    /// Each group's medians, with the position of its first row in the input.
    pub groups: Vec<(usize, Reading)>,
}

impl Sample {
    /// Adds the rows of one kernel and grid, which count as a group if its `first_row` is given.
    pub(super) fn add(&mut self, rows: &[Reading], first_row: Option<usize>) {
        self.rows.extend(rows);
        let middle = |value: fn(&Reading) -> f64| median(rows.iter().map(value));
        let medians = middle(|one| one.measured).zip(middle(|one| one.predicted));
        let medians = medians.map(|(measured, predicted)| Reading {
            measured,
            predicted,
        });
        self.groups.extend(first_row.zip(medians));
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.rows.extend(&other.rows);
        self.groups.extend(&other.groups);
    }

    pub(super) fn by_group(&self) -> impl Iterator<Item = Reading> + Clone {
        self.groups.iter().map(|&(_, medians)| medians)
    }

    pub(super) fn mean(&self, value: impl Fn(Reading) -> f64) -> Option<f64> {
        mean(self.rows.iter().copied().map(value))
    }
}
