//! What stands behind and above the data: shaded ranges, and numbered rules with their labels.

use super::frame::Frame;
use super::panel::Chart;
use super::style::{
    Area, Drawn, EDGE, FAINT, INK, MUTED, PX, SHADE, STRIP, STRIPS, dashes, small, wrap,
};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// The height of a label's line.
const ROW: i32 = 18 * PX;
/// From a badge to its label.
const GAP: i32 = 4 * PX;
/// Of the badge that holds a rule's number.
const RADIUS: i32 = 8 * PX;
/// From the frame up to the middle of such a badge.
const STEM: i32 = 13 * PX;
/// A range of one value still has to show.
const NARROWEST: i32 = 2 * PX;

/// The room that the labels take above the frame.
pub(super) fn height(chart: &Chart) -> i32 {
    match chart
        .marked
        .iter()
        .map(|(_, label)| lines(chart, label).len() as i32)
        .sum()
    {
        0 => 0,
        labels => labels * ROW + GAP + RADIUS + STEM,
    }
}

fn lines(chart: &Chart, label: &str) -> Vec<String> {
    wrap(
        label,
        &small(HPos::Left),
        chart.size.0 as i32 * PX - 2 * EDGE - ROW - GAP,
    )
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

/// Each rule ends in a number above the frame, and the labels stand in a list over those. So no
/// label can meet another, or a rule.
pub(super) fn rules<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (across, down) = frame.plotting_area().get_pixel_range();
    let shown = (chart.marked.iter()).filter_map(|(x, label)| Some((place(frame, *x)?, label)));
    let (places, labels): (Vec<_>, Vec<_>) = shown.unzip();
    let badges = spaced(&places, across.end);
    let (style, left) = (small(HPos::Left).color(&INK), EDGE + ROW + GAP);
    let badge = |row: usize, at: (i32, i32)| {
        root.draw(&Circle::new(at, RADIUS, FAINT.filled()))?;
        let number = (row + 1).to_string();
        root.draw_text(&number, &small(HPos::Center).color(&INK), (at.0, at.1 + PX))
    };
    let mut y = down.start - height(chart) + RADIUS;
    for (row, label) in labels.into_iter().enumerate() {
        badge(row, (EDGE + RADIUS, y))?;
        for line in lines(chart, label) {
            root.draw_text(&line, &style, (left, y + PX))?;
            y += ROW;
        }
        let (top, foot) = ((badges[row], down.start - STEM), (places[row], down.start));
        root.draw(&PathElement::new([top, foot], MUTED.stroke_width(3)))?;
        if row == 0 || places[row - 1] != places[row] {
            root.draw(&dashes(&[foot, (foot.0, down.end)], MUTED.stroke_width(3)))?;
        }
        badge(row, top)?;
    }
    Ok(())
}

/// Ascending places, moved apart until a badge fits on each, and none past `right`.
fn spaced(places: &[i32], right: i32) -> Vec<i32> {
    let mut least = i32::MIN;
    let moved = places.iter().enumerate().map(|(at, &place)| {
        let own = place.max(least);
        least = own + ROW;
        own.min(right - (places.len() - 1 - at) as i32 * ROW)
    });
    moved.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn badges_keep_apart_and_within_the_frame() {
        let right = 20 * ROW;
        let places = [0, 5 * ROW, 5 * ROW, right - 1, right];
        let wanted = [0, 5 * ROW, 6 * ROW, right - ROW, right];
        assert_eq!(spaced(&places, right), wanted);
    }
}
