//! Reads the points of a sweep: its regimes, its values to avoid and its cliffs.

use super::avoid::{self, SlowSet};
use super::cliffs::{self, Cliff};
use super::regime::{Course, Regime};
use super::run::Runner;
use super::sample::{lines, place_of, samples};
use super::{Point, Variable, padding, slow};
use crate::device::Value;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

#[derive(Default)]
pub(super) struct Findings {
    pub regimes: Vec<Regime>,
    pub values_to_avoid: Vec<SlowSet>,
    pub cliffs: Vec<Cliff>,
}

impl Findings {
    pub fn of(runner: &Runner<'_>, points: &[Point]) -> Self {
        let (mut findings, variables) = (Self::default(), &runner.grid.variables);
        let main = main_variable(variables);
        // Two values beside a longer variable are two curves to compare, and no curve themselves.
        let has_curve = variables.iter().any(|variable| variable.values.len() > 2);
        for (variable, Variable { values, .. }) in variables.iter().enumerate() {
            let lines = lines(runner.grid, points, variable);
            let outliers = match runner.is_one_kernel() && (!has_curve || values.len() != 2) {
                true => findings.search(runner, points, &lines, variable),
                false => FxHashSet::default(),
            };
            if variable == main {
                let course = Course {
                    points,
                    variable,
                    outliers: &outliers,
                    has_causes: runner.is_one_kernel(),
                };
                findings.regimes = lines.iter().flat_map(|line| course.regimes(line)).collect();
            }
        }
        let deeper = |a: &Cliff, b: &Cliff| b.slowdown.total_cmp(&a.slowdown);
        (findings.cliffs).sort_by(|a, b| deeper(a, b).then(a.point.cmp(&b.point)));
        (findings.values_to_avoid).sort_by(|a, b| b.worst().gain.total_cmp(&a.worst().gain));
        findings
    }

    /// Adds what is slow along a variable, and gives the points that stand out from their line.
    fn search(
        &mut self,
        runner: &Runner<'_>,
        points: &[Point],
        lines: &[Vec<usize>],
        variable: usize,
    ) -> FxHashSet<usize> {
        let lines: Vec<_> = lines
            .iter()
            .map(|line| samples(points, line, variable))
            .collect();
        let conflicts = padding::conflicts(runner, points, &lines).into_iter();
        let conflicts: FxHashMap<_, _> = conflicts.map(|way| (way.point, way)).collect();
        let mut outliers = FxHashSet::default();
        for line in &lines {
            let by_shape = slow::along(line);
            outliers.extend(by_shape.iter().map(|slow| slow.point));
            let slow = avoid::join(line, by_shape, &conflicts);
            // A conflict at the start of a line has no neighbours on both sides to stand out from.
            let is_passed = |way: &&slow::SlowValue| {
                let has = |value: f64| place_of(line, value).is_some();
                has(way.value + 1.0) && has(way.instead)
            };
            outliers.extend(slow.iter().flatten().filter(is_passed).map(|way| way.point));
            self.cliffs.extend(cliffs::along(line, &slow, &conflicts));
            self.values_to_avoid.extend(avoid::sets(line, &slow));
        }
        outliers
    }
}

/// The variable that regimes and plots run along: the numeric one with the most values.
pub(super) fn main_variable(variables: &[Variable]) -> usize {
    let rank = |&variable: &usize| {
        let values = &variables[variable].values;
        let has_words = values.iter().any(|value| matches!(value, Value::Word(_)));
        (values.len() == 1, has_words, Reverse(values.len()))
    };
    (0..variables.len()).min_by_key(rank).unwrap_or(0)
}
