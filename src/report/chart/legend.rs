//! A legend in rows above the data. plotters' own would cover some of it.

use super::heat::hatch;
use super::panel::Chart;
use super::series::Style;
use super::style::{Area, Drawn, EDGE, GREY, PX, SHADE, STRIP, STRIPS, small, width, wrap};
use indexmap::IndexSet;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const ROW: i32 = 18 * PX;
/// Past this many rows, a legend would be larger than its chart.
const MOST_ROWS: i32 = 16;
/// From the start of a swatch to its name.
const INDENT: i32 = 26 * PX;

/// Each name once, with its lines of text and the left and bottom of its place.
fn entries(chart: &Chart) -> impl Iterator<Item = (&str, Vec<String>, (i32, i32))> {
    let series = chart.series.iter().filter(|one| one.style != Style::Guide);
    let mut names: IndexSet<_> = series.map(|one| &*one.name).collect();
    names.extend(
        chart
            .cells
            .iter()
            .find(|at| at.hatched)
            .map(|_| &*chart.hatching),
    );
    if !chart.is_explained_above {
        names.extend(chart.shaded.keys().chain(&chart.notes).map(String::as_str));
    }
    names.shift_remove("");
    let (style, right) = (small(HPos::Left), chart.size.0 as i32 * PX - EDGE);
    let (mut x, mut y) = (EDGE, ROW);
    names.into_iter().map_while(move |name| {
        let lines = wrap(name, &style, right - EDGE - INDENT);
        let widest = lines.iter().map(|line| width(line, &style)).max()?;
        let length = indent(chart, name) + widest;
        if x + length > right {
            (x, y) = (EDGE, y + ROW);
        }
        let place = (x, y);
        (x, y) = (x + length + 16 * PX, y + (lines.len() as i32 - 1) * ROW);
        (y <= MOST_ROWS * ROW).then_some((name, lines, place))
    })
}

/// A note has no swatch.
fn indent(chart: &Chart, name: &str) -> i32 {
    let is_note = chart.notes.iter().any(|note| note == name);
    if is_note { 0 } else { INDENT }
}

pub(super) fn height(chart: &Chart) -> i32 {
    entries(chart)
        .last()
        .map_or(0, |(_, lines, (_, y))| y + (lines.len() as i32 - 1) * ROW)
}

pub(super) fn draw<DB: DrawingBackend>(area: &Area<DB>, chart: &Chart) -> Drawn<DB> {
    for (name, lines, (x, bottom)) in entries(chart) {
        let y = bottom - 12 * PX;
        let patch = [(x + 3 * PX, y - 5 * PX), (x + 17 * PX, y + 5 * PX)];
        for series in chart.series.iter().filter(|one| one.name == name) {
            let shapes = match series.style {
                Style::Bars | Style::Band | Style::Spans => series.shapes(&patch),
                Style::Points | Style::Rings => series.shapes(&[(x + 10 * PX, y)]),
                _ => series.shapes(&[(x, y), (x + 20 * PX, y)]),
            };
            shapes.iter().try_for_each(|shape| area.draw(shape))?;
        }
        if chart.heat.is_some() && name == chart.hatching {
            area.draw(&Rectangle::new(patch, GREY.filled()))?;
            hatch(patch[0], patch[1]).try_for_each(|line| area.draw(&line))?;
        } else if let Some(index) = chart.shaded.get_index_of(name) {
            let strip = [patch[0], (patch[1].0, patch[0].1 + STRIP)];
            area.draw(&Rectangle::new(patch, SHADE.filled()))?;
            area.draw(&Rectangle::new(
                strip,
                STRIPS[index % STRIPS.len()].filled(),
            ))?;
        }
        for (line, y) in lines.iter().zip((y..).step_by(ROW as usize)) {
            area.draw_text(line, &small(HPos::Left), (x + indent(chart, name), y))?;
        }
    }
    Ok(())
}
