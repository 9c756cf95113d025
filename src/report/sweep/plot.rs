//! A sweep as a picture: lines along its longest variable, and a heat map if there are two.

use super::lines::{Lines, MAX_LINES};
use super::scale::{Scale, merit, title};
use super::{SIZE, choices, shading};
use crate::report::chart::{self, Axis, Cell, Chart, ImageFormat, Quantity};
use crate::study::{self, Point, SweepResult};
use crate::{Error, Result, write_file};
use std::path::PathBuf;

/// Of a heat map, in pixels.
const ROW_HEIGHT: u32 = 32;

/// An image file to draw a sweep in.
#[derive(Debug, Clone)]
pub struct Plot(PathBuf);

impl Plot {
    /// For a sweep that ranks variants or prices designs, which can be drawn over any axes.
    ///
    /// # Errors
    /// If the name ends in neither `.svg` nor `.png`.
    pub fn of_choices(file: impl Into<PathBuf>) -> Result<Self> {
        Self::new(file, &[])
    }

    /// Checks, before the work is done, that a sweep over these axes can be drawn in this file.
    ///
    /// # Errors
    /// If the name ends in neither `.svg` nor `.png`, or three or more axes make too many lines.
    pub fn new(file: impl Into<PathBuf>, axes: &[study::Axis]) -> Result<Self> {
        let file = file.into();
        ImageFormat::of(&file)?;
        let mut lengths: Vec<_> = axes.iter().map(|axis| axis.values().len()).collect();
        lengths.retain(|&length| length > 1);
        lengths.sort_unstable();
        lengths.pop();
        let lines = lengths.iter().copied().fold(1, usize::saturating_mul);
        if lengths.len() > 1 && lines > MAX_LINES {
            let cause = format!("the plot would have {lines} lines, and the limit is {MAX_LINES}");
            return Err(Error::in_file(file, format!("{cause}; vary two things")));
        }
        Ok(Self(file))
    }

    /// Draws the sweep.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, result: &SweepResult) -> Result<()> {
        write_file(&self.0, &chart::encode(&panels(result), &self.0)?)
    }
}

impl SweepResult {
    /// What a [`Plot`] draws, as an `<svg>` element.
    pub fn to_svg(&self) -> String {
        chart::svg(&panels(self))
    }
}

/// The variables: that of the regimes first, and those with one value last.
pub(super) fn scales(result: &SweepResult) -> Vec<Scale<'_>> {
    let mut scales: Vec<_> = (0..result.variables.len())
        .map(|variable| Scale::new(result, variable))
        .collect();
    scales.sort_by_key(|at| (at.values.len() == 1, at.variable != result.main_variable()));
    scales
}

fn panels(result: &SweepResult) -> Vec<Chart> {
    let scales = scales(result);
    let varying = scales.iter().filter(|at| at.values.len() > 1).count();
    let mut panels = Vec::new();
    if !result.pareto_front.is_empty() {
        panels.push(choices::pareto(result));
    } else if !result.ranking.is_empty() {
        panels.push(choices::ranking(result));
    }
    let is_choice = !panels.is_empty();
    if let (2, Some(any)) = (varying, result.points.first()) {
        panels.push(heat_map(result, [&scales[0], &scales[1]], any));
    }
    let lines = Lines::new(result, &scales[0]);
    if panels.is_empty() || !lines.is_empty() && !is_choice {
        panels.extend(lines.panels());
    }
    panels
}

/// With the other variables as at `centre`.
pub(super) fn heat_map(result: &SweepResult, [x, y]: [&Scale<'_>; 2], centre: &Point) -> Chart {
    let (throughout, in_places) = shading::reasons(&result.points);
    let cell = |point: &Point| {
        Some(Cell {
            x: x.index(&point.values)?,
            y: y.index(&point.values)?,
            value: merit(point),
            region: point
                .prediction
                .as_ref()
                .map_or("", |own| own.bound.long_name()),
            short_region: point
                .prediction
                .as_ref()
                .map_or("", |own| own.bound.short_name()),
            hatched: (point.prediction.iter().flat_map(|at| &at.unvalidated))
                .any(|reason| in_places.contains(reason)),
        })
    };
    let free = [x.variable, y.variable];
    let cells = result.slice(centre, &free).filter_map(cell);
    let colours = match result.is_mix() {
        true => Axis::log("mean speed-up").quantity(Quantity::Factor),
        false => Axis::log("time").quantity(Quantity::Time),
    };
    let held =
        (result.names().zip(&centre.values).enumerate()).filter(|(at, _)| !free.contains(at));
    let held = Vec::from_iter(held.map(|(_, (name, value))| format!("{name}={value}")));
    let chart = Chart::heat_map(
        title(result),
        x.categories(),
        y.categories(),
        colours,
        cells,
    );
    // Tall enough for two lines in each cell, if there are few rows.
    let height = (ROW_HEIGHT * y.values.len() as u32 + 90).clamp(SIZE.1, 2 * SIZE.1);
    let chart = chart.size(SIZE.0, height);
    let chart = if held.is_empty() {
        chart
    } else {
        chart.subtitle(format!("With {}.", held.join(", ")))
    };
    let chart = chart.hatching(format!("unvalidated: {}", in_places.join(", ")));
    let note = |chart: Chart, reason| chart.note(format!("unvalidated throughout: {reason}"));
    throughout.into_iter().fold(chart, note)
}
