//! A sweep as a picture: lines along its longest variable, and a heat map if there are two.

use super::lines::{Lines, MAX_LINES};
use super::scale::{Scale, time, title};
use super::{choices, shading};
use crate::report::chart::{self, Axis, Cell, Chart, ImageFormat, Quantity};
use crate::study::{self, Point, SweepResult};
use crate::{Error, Result, write_file};
use std::path::PathBuf;

/// Of each panel, in pixels.
const SIZE: (u32, u32) = (900, 340);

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

fn panels(result: &SweepResult) -> Vec<Chart> {
    let mut scales: Vec<_> = (0..result.variables.len())
        .map(|variable| Scale::new(result, variable))
        .collect();
    scales.sort_by_key(|at| (at.values.len() == 1, at.variable != result.main_variable()));
    let varying = scales.iter().filter(|at| at.values.len() > 1).count();
    let mut panels = Vec::new();
    if !result.pareto_front.is_empty() {
        panels.push(choices::pareto(result));
    } else if !result.ranking.is_empty() {
        panels.push(choices::ranking(result));
    }
    let is_choice = !panels.is_empty();
    if varying == 2 {
        panels.push(heat_map(result, &scales[0], &scales[1]));
    }
    let lines = Lines::new(result, &scales[0]);
    if panels.is_empty() || !lines.is_empty() && !is_choice {
        panels.push(lines.times());
        panels.extend(lines.bandwidths().map(Chart::explained_above));
    }
    let sized = panels.into_iter().map(|panel| panel.size(SIZE.0, SIZE.1));
    sized.collect()
}

fn heat_map(result: &SweepResult, x: &Scale<'_>, y: &Scale<'_>) -> Chart {
    let (throughout, in_places) = shading::reasons(&result.points);
    let cell = |point: &Point| {
        Some(Cell {
            x: x.index(&point.values)?,
            y: y.index(&point.values)?,
            value: time(point),
            hatched: (point.prediction.iter().flat_map(|at| &at.unvalidated))
                .any(|reason| in_places.contains(reason)),
        })
    };
    let cells = result.points.iter().filter_map(cell);
    let colours = Axis::log("time").quantity(Quantity::Time);
    let chart = Chart::heat_map(
        title(result),
        x.categories(),
        y.categories(),
        colours,
        cells,
    );
    let chart = chart.hatching(format!("unvalidated: {}", in_places.join(", ")));
    let note = |chart: Chart, reason| chart.note(format!("unvalidated throughout: {reason}"));
    throughout.into_iter().fold(chart, note)
}
