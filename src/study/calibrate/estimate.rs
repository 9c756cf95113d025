//! What a calibration says of each key.

use super::fit::{CONFIDENCE, Solution};
use super::identify::{POINTS_PER_KEY, Verdict};
use super::variable::Variable;
use crate::device::{Device, Source, Value};
use serde::Serialize;

/// A key's fitted value.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The device key.
    pub key: &'static str,
    /// The unit of the values.
    pub unit: &'static str,
    /// The value before the fit.
    pub start: f64,
    /// The value after it.
    pub value: f64,
    /// Whether the measurements determine it. If not, a warning says why.
    pub identified: bool,
    /// The lower end of its 90% bootstrap interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

impl Estimate {
    pub(super) fn all(
        variables: &[Variable],
        start: &Device,
        solution: &Solution,
        intervals: &[Option<[f64; 2]>],
    ) -> Vec<Self> {
        let interval = |column: usize| intervals.get(column).copied().flatten();
        let estimate = |(column, variable): (usize, &Variable)| Self {
            key: variable.key.name,
            unit: variable.key.unit,
            start: variable.value(start),
            value: variable.value(&solution.device),
            identified: solution.verdicts[column] == Verdict::Identified,
            low: interval(column).map(|[low, _]| low),
            high: interval(column).map(|[_, high]| high),
        };
        variables.iter().enumerate().map(estimate).collect()
    }

    /// Whether the fit had no say in the value.
    pub(super) fn is_held(&self) -> bool {
        !self.identified && self.value == self.start
    }

    /// Gives the value its source. A value that was held keeps the source that it had.
    pub(super) fn credit(&self, device: &mut Device) {
        let source = match self.low.zip(self.high) {
            _ if self.is_held() => return,
            Some((low, high)) => {
                format!("fitted: {}% interval {low} to {high}", CONFIDENCE * 100.0)
            }
            None if self.identified => "fitted".to_owned(),
            None => "fitted: loosely, since the measurements barely depend on it".to_owned(),
        };
        let source = Source::parse(&source);
        let stored = device.assign(self.key, &Value::Number(self.value), &source);
        stored.expect("the device already holds this value");
    }

    /// A warning for each key that is not identified, or has met its bound.
    pub(super) fn warnings(
        all: &[Self],
        variables: &[Variable],
        solution: &Solution,
    ) -> Vec<String> {
        let warning =
            |column: usize| all[column].warning(variables[column], solution.verdicts[column], all);
        (0..all.len()).filter_map(warning).collect()
    }

    fn warning(&self, variable: Variable, verdict: Verdict, all: &[Self]) -> Option<String> {
        let Self {
            key, value, start, ..
        } = *self;
        let cause = match verdict {
            Verdict::Identified => {
                let range = &variable.key.range;
                return [range.start(), range.end()].contains(&&value).then(|| {
                    format!(
                        "`{key}` ended at its bound of {value}: the effect is absent, or a value \
                         that was not fitted is wrong"
                    )
                });
            }
            Verdict::Faint => "no measurement depends on it enough".to_owned(),
            Verdict::Mimics(other) => {
                format!("its effect is too like that of `{}`", all[other].key)
            }
            Verdict::Outnumbered => format!("each fitted key takes {POINTS_PER_KEY} measurements"),
        };
        let outcome = match self.is_held() {
            true => format!("it stays at {start}"),
            false => format!("it went from {start} to {value}, where it ceased to matter"),
        };
        Some(format!(
            "the data cannot identify `{key}` ({cause}); {outcome}"
        ))
    }
}
