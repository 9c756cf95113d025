//! Draws the series, shading and rules inside a frame.

use super::frame::Frame;
use super::panel::Chart;
use super::series::Style;
use super::style::{Area, Drawn, MUTED, PX, SHADE, dashes, fit, small, width};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rustc_hash::FxHashSet;

/// The share of a category's room that its bars take.
const BAR_SHARE: f64 = 0.76;

/// Tells whether the axes can show a point.
fn shows<'a, DB: DrawingBackend>(
    frame: &Frame<'a, DB>,
) -> impl Fn(&(f64, f64)) -> bool + use<'a, DB> {
    let scales = frame.as_coord_spec();
    let (x, y) = (*scales.x_spec(), *scales.y_spec());
    move |at| x.shows(at.0) && y.shows(at.1)
}

pub(super) fn bars<DB: DrawingBackend>(frame: &mut Frame<'_, DB>, chart: &Chart) -> Drawn<DB> {
    let shows = shows(frame);
    let bars = Vec::from_iter(chart.series.iter().filter(|one| one.is_bars()));
    let thickness = BAR_SHARE / bars.len() as f64;
    for (index, series) in bars.iter().enumerate() {
        let near = index as f64 * thickness - BAR_SHARE / 2.0;
        let corners = |&(x, y): &(f64, f64)| match chart.y.has_categories() {
            true => [(0.0, y + near), (x, y + near + thickness)],
            false => [(x + near, y), (x + near + thickness, 0.0)],
        };
        let shown = series.points.iter().copied().filter(&shows);
        frame.draw_series(shown.flat_map(|at| series.shapes(&corners(&at))))?;
    }
    Ok(())
}

/// Without `joins`, each stretch of a line is drawn on its own.
pub(super) fn lines_and_points<DB: DrawingBackend>(
    frame: &mut Frame<'_, DB>,
    chart: &Chart,
    joins: bool,
) -> Drawn<DB> {
    let shows = shows(frame);
    for series in chart.series.iter().filter(|one| !one.is_bars()) {
        for run in series.points.split(|at| !shows(at)) {
            // Points that add nothing at this resolution are left out.
            let spot = |at: &(f64, f64), size: i32| {
                let (x, y) = frame.backend_coord(at);
                (x / size, y / size)
            };
            let (mut run, mut taken) = (run.to_vec(), FxHashSet::default());
            match series.style {
                Style::Points | Style::Rings => run.retain(|at| taken.insert(spot(at, 5))),
                _ => run.dedup_by_key(|at| spot(at, 2)),
            }
            let is_split = series.style == Style::Line && !joins && run.len() > 2;
            let parts = run.windows(if is_split { 2 } else { run.len().max(1) });
            frame.draw_series(parts.flat_map(|part| series.shapes(part)))?;
        }
        let end = series.points.last().copied().filter(&shows);
        if let (Style::Guide, Some(end)) = (series.style, end) {
            let style = small(HPos::Right);
            let name = fit(&series.name, &style, frame.backend_coord(&end).0);
            frame.draw_series([EmptyElement::at(end) + Text::new(name, (0, -7 * PX), style)])?;
        }
    }
    Ok(())
}

/// Every rule is drawn, but a label that would run into the one before it is not.
pub(super) fn shades_and_rules<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (across, down) = frame.plotting_area().get_pixel_range();
    let scale = frame.as_coord_spec().x_spec();
    let place = |x: f64| scale.shows(x).then(|| frame.backend_coord(&(x, 0.0)).0);
    let ends = |(from, to, _): &(_, _, _)| place(*from).zip(place(*to));
    for (from, to) in chart.shaded.iter().filter_map(ends) {
        // A range of one value still has to show.
        let spare = (6 - (to - from)).max(0) / 2;
        let corners = [(from - spare, down.start), (to + spare, down.end)];
        root.draw(&Rectangle::new(corners, SHADE.filled()))?;
    }
    let (style, mut free_from) = (small(HPos::Left), 0);
    for (x, label) in &chart.marked {
        let Some(x) = place(*x) else { continue };
        let ends = [(x, down.start), (x, down.end)];
        root.draw(&dashes(&ends, MUTED.stroke_width(3)))?;
        let label = fit(label, &style, across.end - across.start);
        let length = width(&label, &style);
        let left = (x - length / 2).min(across.end + 20 * PX - length).max(0);
        if left >= free_from {
            root.draw_text(&label, &style, (left, down.start - 8 * PX))?;
            free_from = left + length + 6 * PX;
        }
    }
    Ok(())
}
