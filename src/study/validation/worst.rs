//! The rows with the largest errors.

use super::Validation;
use crate::input::by_launch;
use crate::study::Row;

/// The worst of the rows that repeat one launch.
pub(crate) struct WorstRow<'a> {
    /// The position of its input.
    pub case: usize,
    pub row: &'a Row,
    pub error_pct: f64,
    /// All rows of its kernel and grid.
    #[cfg_attr(not(feature = "charts"), expect(dead_code))]
    pub launches: Vec<&'a Row>,
}

impl Validation {
    /// The largest error first.
    pub(crate) fn worst(&self, most: usize) -> Vec<WorstRow<'_>> {
        let mut worst = Vec::new();
        for (case, comparison) in self.cases.iter().enumerate() {
            let rows = &comparison.forecast.rows;
            let groups = by_launch(rows.iter().map(|row| &row.job));
            worst.extend(groups.iter().filter_map(|members| {
                let launches = Vec::from_iter(members.iter().map(|&at| &rows[at]));
                let errors = launches
                    .iter()
                    .filter_map(|&row| Some((row, row.error_pct()?)));
                let (row, error_pct) = errors.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
                Some(WorstRow {
                    case,
                    row,
                    error_pct,
                    launches,
                })
            }));
        }
        worst.sort_by(|a, b| b.error_pct.abs().total_cmp(&a.error_pct.abs()));
        worst.truncate(most);
        worst
    }
}
