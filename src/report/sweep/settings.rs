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
    /// As ` on mi210`, unless the points are on several devices.
    pub(super) fn on_device(&self) -> String {
        let name = self.device.name();
        match self
            .points
            .iter()
            .all(|point| point.job.device.name() == name)
        {
            true => format!(" on {}", self.name_today),
            false => String::new(),
        }
    }

    /// A mix's mean time says little, so it is shown only for want of a speed-up.
    pub(super) fn has_speedups_alone(&self) -> bool {
        self.is_mix() && self.today.is_some()
    }

    pub(super) fn is_mix(&self) -> bool {
        !self.workloads.is_empty()
    }

    /// The points that differ from one only in some variables.
    #[cfg(feature = "charts")]
    pub(super) fn slice(&self, centre: &Point, free: &[usize]) -> impl Iterator<Item = &Point> {
        let is_held = move |point: &&Point| {
            (0..self.variables.len())
                .all(|at| free.contains(&at) || point.values[at] == centre.values[at])
        };
        self.points.iter().filter(is_held)
    }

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
