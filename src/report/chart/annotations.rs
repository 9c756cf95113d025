//! What stands behind and above the data: shaded ranges, and labelled rules.

use super::frame::Frame;
use super::panel::Chart;
use super::style::{
    Area, Drawn, EDGE, INK, MUTED, PX, SHADE, STRIP, STRIPS, dashes, fit, small, width,
};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// The height of a label's line.
const ROW: i32 = 16 * PX;
/// From a rule to its label.
const GAP: i32 = 4 * PX;
/// A range of one value still has to show.
const NARROWEST: i32 = 2 * PX;

/// The room that the labels take above the frame.
pub(super) fn height(chart: &Chart) -> i32 {
    chart.marked.len() as i32 * ROW
}

fn place<DB: DrawingBackend>(frame: &Frame<'_, DB>, x: f64) -> Option<i32> {
    let is_shown = frame.as_coord_spec().x_spec().shows(x);
    is_shown.then(|| frame.backend_coord(&(x, 0.0)).0)
}

/// All ranges get one shade, since several would blend. A strip along the top tells them apart.
pub(super) fn shades<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (_, down) = frame.plotting_area().get_pixel_range();
    for (from, to) in joined(frame, chart.shaded.values().flatten()) {
        root.draw(&Rectangle::new(
            [(from, down.start), (to, down.end)],
            SHADE.filled(),
        ))?;
    }
    for (row, ranges) in chart.shaded.values().enumerate() {
        let (top, colour) = (down.start + row as i32 * STRIP, STRIPS[row % STRIPS.len()]);
        for (from, to) in joined(frame, ranges.iter()) {
            root.draw(&Rectangle::new(
                [(from, top), (to, top + STRIP)],
                colour.filled(),
            ))?;
        }
    }
    Ok(())
}

/// Where ranges lie in the frame, with those that overlap made one.
fn joined<'a, DB: DrawingBackend>(
    frame: &Frame<'_, DB>,
    ranges: impl Iterator<Item = &'a [f64; 2]>,
) -> Vec<(i32, i32)> {
    let ends = |&[from, to]: &[f64; 2]| {
        let (from, to) = place(frame, from).zip(place(frame, to))?;
        let spare = (NARROWEST - (to - from)).max(0) / 2;
        Some((from - spare, to + spare))
    };
    let mut ranges: Vec<_> = ranges.filter_map(ends).collect();
    ranges.sort_unstable();
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.0 <= earlier.1;
        if overlaps {
            earlier.1 = earlier.1.max(later.1);
        }
        overlaps
    });
    ranges
}

/// A label starts at its rule, or as near as there is room for; near the right edge it ends there.
/// Their lines are so ordered that a label seldom meets another's rule.
pub(super) fn rules<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (across, down) = frame.plotting_area().get_pixel_range();
    let (style, right) = (small(HPos::Left).color(&INK), across.end + EDGE);
    let lay_out = |(x, label): &(f64, String)| {
        let (x, label) = (place(frame, *x)?, fit(label, &style, right - EDGE));
        let length = width(&label, &style);
        let left = match x > across.end - (across.end - across.start) / 4 {
            true if x + GAP + length > right => x - GAP - length,
            _ => (x + GAP).min(right - length),
        };
        Some((x, left.max(EDGE), label, left + length < x))
    };
    let mut labels: Vec<_> = chart.marked.iter().filter_map(lay_out).collect();
    labels.sort_by_key(|&(x, .., is_left)| if is_left { (false, -x) } else { (true, x) });
    let middle = |row: usize| down.start - (labels.len() - row) as i32 * ROW + ROW / 2 - PX;
    for (row, &(x, ..)) in labels.iter().enumerate() {
        let ends = [(x, middle(row) - 5 * PX), (x, down.end)];
        root.draw(&dashes(&ends, MUTED.stroke_width(3)))?;
    }
    for (row, (_, left, label, is_left)) in labels.iter().enumerate() {
        let (y, end) = (middle(row), left + width(label, &style));
        let corners = [(*left, y - 7 * PX), (end, y + 7 * PX)];
        root.draw(&Rectangle::new(corners, WHITE.filled()))?;
        // A browser's font may be narrower, so a label is held by the end at its rule.
        match is_left {
            true => root.draw_text(label, &small(HPos::Right).color(&INK), (end, y))?,
            false => root.draw_text(label, &style, (*left, y))?,
        }
    }
    Ok(())
}
