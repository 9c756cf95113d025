//! Reads the points of a sweep: its regimes, its values to avoid and its cliffs.

use super::avoid::{self, SlowSet};
use super::cliffs::Cliff;
use super::grid::Target;
use super::outliers::{self, SlowValue};
use super::regime::{Ground, Regime};
use super::run::Runner;
use super::sample::{Sample, lines, samples};
use super::{Point, Variable, padding};
use crate::device::Value;
use crate::study::cause::Outcome;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

#[derive(Default)]
pub(super) struct Findings {
    pub regimes: Vec<Regime>,
    pub values_to_avoid: Vec<SlowSet>,
    pub cliffs: Vec<Cliff>,
    /// The points that are values to avoid along the present variable, and whether each stands out from
    /// its neighbours, and so says nothing of a regime.
    slow: FxHashMap<usize, bool>,
}

impl Findings {
    pub fn of(runner: &Runner<'_>, points: &[Point]) -> Self {
        let (mut findings, variables) = (Self::default(), &runner.grid.variables);
        let main = main_variable(variables);
        // Two values beside a longer variable are two curves to compare, and no curve themselves.
        let has_curve = variables.iter().any(|variable| variable.values.len() > 2);
        for (variable, Variable { values, .. }) in variables.iter().enumerate() {
            // A sum of launches, or a profile, has no mechanisms to compare.
            let is_searched = runner.is_one_kernel() && (!has_curve || values.len() != 2);
            if variable != main && !is_searched {
                continue;
            }
            let lines = lines(runner.grid, points, variable);
            findings.slow.clear();
            if is_searched {
                findings.add_outliers(runner, points, &lines, variable);
            }
            // Cards differ in their rates above all, and those are no demand.
            let has_causes = runner.is_one_kernel()
                && !matches!(runner.grid.targets[variable], Target::Device(_));
            for line in &lines {
                let regimes = findings.read(points, line, variable, has_causes);
                findings
                    .regimes
                    .extend(regimes.into_iter().filter(|_| variable == main));
            }
        }
        let deeper = |a: &Cliff, b: &Cliff| b.slowdown.total_cmp(&a.slowdown);
        (findings.cliffs).sort_by(|a, b| deeper(a, b).then(a.point.cmp(&b.point)));
        (findings.values_to_avoid).sort_by(|a, b| b.worst().gain.total_cmp(&a.worst().gain));
        findings
    }

    fn add_outliers(
        &mut self,
        runner: &Runner<'_>,
        points: &[Point],
        lines: &[Vec<usize>],
        variable: usize,
    ) {
        let numbered = |line: &Vec<usize>| {
            let mut own = samples(points, line, variable);
            own.retain(|sample| points[sample.point].number(variable).is_some());
            own
        };
        let lines = Vec::from_iter(lines.iter().map(numbered));
        for (line, padded) in lines.iter().zip(padding::paddings(runner, points, &lines)) {
            let padded = padded.iter().map(|(value, prediction)| {
                let device = line[0].outcome.device;
                (*value, Outcome { prediction, device })
            });
            let mut found = outliers::along(line, padded).into_iter().peekable();
            let of_place = |sample: &Sample<'_>| found.next_if(|way| way.point == sample.point);
            let slow: Vec<Option<SlowValue>> = line.iter().map(of_place).collect();
            for (sample, way) in line
                .iter()
                .zip(&slow)
                .filter_map(|(own, way)| Some((own, way.as_ref()?)))
            {
                self.cliffs.extend(sample.cliff(way));
                self.slow.insert(way.point, sample.stands_out(way, line));
            }
            self.values_to_avoid.extend(avoid::sets(line, &slow));
        }
    }

    /// Adds the cliffs between a line's regimes, and gives those. A word is a regime of its own.
    fn read(
        &mut self,
        points: &[Point],
        line: &[usize],
        variable: usize,
        has_causes: bool,
    ) -> Vec<Regime> {
        let best = samples(points, line, variable)
            .into_iter()
            .min_by(Sample::by_cost);
        let goes_on = |&a: &usize, &b: &usize| {
            let [a, b] = [&points[a], &points[b]];
            a.number(variable).and(b.number(variable)).is_some()
                && a.prediction.is_some() == b.prediction.is_some()
        };
        let mut regimes = Vec::new();
        for run in line.chunk_by(goes_on) {
            let all = samples(points, run, variable);
            let Some(best) = best.filter(|_| !all.is_empty()) else {
                regimes.push(Regime::bare(variable, run));
                continue;
            };
            let mut kept = all.clone();
            kept.retain(|own| self.slow.get(&own.point) != Some(&true));
            let ground = Ground::new(
                if kept.is_empty() { &all } else { &kept },
                has_causes.then_some(best),
            );
            regimes.extend(ground.regimes(&all, best.outcome.cost()));
            let is_new = |cliff: &Cliff| has_causes && !self.slow.contains_key(&cliff.point);
            self.cliffs
                .extend(Vec::from_iter(ground.cliffs().filter(is_new)));
        }
        regimes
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
