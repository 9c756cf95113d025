//! Labels beside points, each placed in turn where it hides least (the greedy method of Christensen,
//! Marks and Shieber, 1995). One that finds no free place is left out.

use super::frame::Frame;
use super::panel::Chart;
use super::series::Style;
use super::style::{Area, Drawn, INK, MUTED, PX, small, width};
use crate::report::plain;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// From a point to its label, and half the height of that.
const GAP: i32 = 9 * PX;
const HALF_LINE: i32 = 7 * PX;
/// The radius of a point.
const MARK: i32 = 3 * PX;
/// Hiding a coloured mark is as bad as hiding so many grey ones.
const COLOURED: usize = 1000;

type Spot = (i32, i32);

pub(super) fn draw<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (across, down) = frame.plotting_area().get_pixel_range();
    let style = small(HPos::Left).color(&INK);
    let mut taken: Vec<[Spot; 2]> = Vec::new();
    let hidden = |[from, to]: [Spot; 2]| -> usize {
        let is_under = |(x, y): &Spot| {
            (from.0 - MARK..to.0 + MARK).contains(x) && (from.1 - MARK..to.1 + MARK).contains(y)
        };
        let of_series = chart.series.iter().map(|series| {
            let spots = series.points.iter().map(|at| frame.backend_coord(at));
            spots.filter(is_under).count() * if series.is_grey() { 1 } else { COLOURED }
        });
        of_series.sum()
    };
    for series in chart
        .series
        .iter()
        .filter(|one| one.style == Style::Callouts)
    {
        for (point, label) in series.points.iter().zip(&series.labels) {
            let ((x, y), text) = (frame.backend_coord(point), plain(label));
            let length = width(&text, &style);
            let lefts = [x - GAP - length, x + GAP, x - length / 2];
            let places = [-1, 1, 0]
                .into_iter()
                .flat_map(|up| lefts.map(|left| (left, y + up * (GAP + HALF_LINE))));
            let boxes =
                places.map(|(left, y)| [(left, y - HALF_LINE), (left + length, y + HALF_LINE)]);
            let is_free = |&[from, to]: &[Spot; 2]| {
                let is_apart = |[a, b]: &[Spot; 2]| {
                    to.0 + GAP <= a.0 || b.0 + GAP <= from.0 || to.1 <= a.1 || b.1 <= from.1
                };
                across.start < from.0
                    && to.0 < across.end
                    && down.start - GAP <= from.1
                    && to.1 < down.end
                    && taken.iter().all(is_apart)
            };
            let best = boxes
                .filter(is_free)
                .map(|own| (hidden(own), own))
                .min_by_key(|&(count, _)| count);
            if let Some((_, [from, to])) =
                best.filter(|&(count, _)| count < COLOURED || taken.is_empty())
            {
                let nearest = (x.clamp(from.0, to.0), y.clamp(from.1, to.1));
                root.draw(&PathElement::new([(x, y), nearest], MUTED.stroke_width(3)))?;
                root.draw(&Rectangle::new([from, to], WHITE.mix(0.8).filled()))?;
                root.draw_text(&text, &style, (from.0, from.1 + HALF_LINE + PX))?;
                taken.push([from, to]);
            }
        }
    }
    Ok(())
}
