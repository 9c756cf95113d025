//! The values of a point's variables, by name.

use crate::device::Value;
use crate::report::row::{Number, Setting};
use crate::study::{Point, SweepResult};
use indexmap::IndexMap;

pub(super) type Settings<'a> = IndexMap<&'a str, Setting<'a>>;

pub(super) fn setting(value: &Value) -> Setting<'_> {
    match value {
        Value::Number(number) => Setting::Number(Number(*number)),
        Value::Word(word) => Setting::Word(word),
    }
}

impl SweepResult {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    pub(super) fn settings<'a>(&'a self, point: &'a Point) -> Settings<'a> {
        self.names().zip(point.values.iter().map(setting)).collect()
    }

    /// The settings that are held while one variable runs through a point.
    pub(super) fn held(&self, point: usize, variable: usize) -> Settings<'_> {
        let mut settings = self.settings(&self.points[point]);
        settings.shift_remove_index(variable);
        settings
    }

    /// A point's values as `name=value`, but for that of one variable.
    pub(super) fn label(&self, values: &[Value], without: Option<usize>) -> String {
        let named = self.names().zip(values).enumerate();
        let kept = named.filter(|&(variable, _)| Some(variable) != without);
        let parts: Vec<_> = kept.map(|(_, (name, to))| format!("{name}={to}")).collect();
        parts.join(", ")
    }
}
