//! The axes of a sweep's plots, and where a point lies on them.

use crate::device::Value;
use crate::report::chart::{Axis, Quantity};
use crate::study::{self, Point, SweepResult};
use indexmap::IndexSet;
use std::ffi::OsStr;
use std::path::Path;

/// Values that span this factor get a logarithmic axis.
const WIDE: f64 = 20.0;
/// So do those that grow by one ratio of at least this.
const DOUBLING: f64 = 1.5;

/// A variable as an axis of the plot.
pub(super) struct Scale<'a> {
    pub variable: usize,
    pub name: &'a str,
    /// Each value once, as text; numbers in order.
    pub values: IndexSet<String>,
    numbers: Vec<f64>,
    pub is_numeric: bool,
}

impl<'a> Scale<'a> {
    pub fn new(result: &'a SweepResult, variable: usize) -> Self {
        let study::Variable { name, values, .. } = &result.variables[variable];
        let mut numbers: Vec<f64> = values.iter().filter_map(number).collect();
        numbers.sort_by(f64::total_cmp);
        // A lone number spans no range, so it is set out as a word is.
        let is_numeric = numbers.len() == values.len() && numbers.first() != numbers.last();
        let values = match is_numeric {
            true => numbers.iter().map(f64::to_string).collect(),
            false => values.iter().map(Value::to_string).collect(),
        };
        Self {
            variable,
            name,
            values,
            numbers,
            is_numeric,
        }
    }

    pub fn index(&self, values: &[Value]) -> Option<usize> {
        self.values.get_index_of(&values[self.variable].to_string())
    }

    /// Where something lies along the axis, if it is within the sweep.
    pub fn x(&self, values: &[Value]) -> Option<f64> {
        if !self.is_numeric {
            return self.index(values).map(|index| index as f64);
        }
        let range = *self.numbers.first()?..=*self.numbers.last()?;
        number(&values[self.variable]).filter(|value| range.contains(value))
    }

    pub fn categories(&self) -> Axis {
        Axis::categories(self.name, &self.values)
    }

    pub fn axis(&self) -> Axis {
        let Some(&[least, .., most]) = self.is_numeric.then_some(&self.numbers[..]) else {
            return self.categories();
        };
        // A run of whole numbers stays even until its start would be too small to see.
        let is_crowded_low = self.numbers[self.numbers.len() / 2] < most / 4.0;
        let step = |pair: &[f64]| pair[1] / pair[0];
        let multiplies = self.numbers.len() > 2
            && self
                .numbers
                .windows(2)
                .all(|pair| step(pair) >= DOUBLING && step(pair) == step(&self.numbers));
        let axis = if least > 0.0 && (multiplies || is_crowded_low || most > least * WIDE * WIDE) {
            Axis::log2(self.name)
        } else {
            Axis::linear(self.name).whole(self.numbers.iter().all(|at| at.fract() == 0.0))
        };
        // The values at which the kernel cannot launch keep their room.
        axis.including(least).including(most)
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => Some(*number),
        Value::Word(_) => None,
    }
}

pub(super) fn time(point: &Point) -> Option<f64> {
    point.prediction.as_ref().map(|answer| answer.time.0)
}

/// Linear from 0, unless that would flatten the smaller values.
pub(super) fn value_axis(label: &str, values: impl Iterator<Item = f64>) -> Axis {
    let (least, most) = values.fold((f64::MAX, 0.0), |(least, most), value| {
        (value.min(least), value.max(most))
    });
    if least > 0.0 && most > least * WIDE {
        Axis::log(label)
    } else {
        Axis::linear(label).including(0.0)
    }
}

/// What a point is judged by: the speed-up of a mix, and else the time.
pub(super) fn merit(point: &Point) -> Option<f64> {
    if point.workloads.is_empty() {
        time(point)
    } else {
        point.speedup
    }
}

pub(super) fn merit_axis(result: &SweepResult) -> Axis {
    if result.is_mix() {
        return Axis::linear("mean speed-up")
            .quantity(Quantity::Factor)
            .including(1.0);
    }
    value_axis("time", result.points.iter().filter_map(time)).quantity(Quantity::Time)
}

pub(super) fn title(result: &SweepResult) -> String {
    let file = Path::new(&result.name).file_name();
    let name = file.map_or(result.name.as_str().into(), OsStr::to_string_lossy);
    format!("{name}{}", result.on_device())
}
