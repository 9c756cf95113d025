//! Divides an image among its panels, and a panel among its title, legend and data.

use super::panel::Chart;
use super::scale::Scale;
use super::series::Series;
use super::style::{Area, Drawn, EDGE, INK, PX, font, small, wrap};
use super::{annotations, callouts, frame, heat, labels, legend, marks};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The share of the data's span that is left free at each end of an axis.
const MARGIN: f64 = 0.04;

/// The height of a line of the heading.
const LINE: i32 = 18 * PX;

/// Of these panels, one below the other, in units.
pub(super) fn size(panels: &[Chart]) -> (u32, u32) {
    let width = panels.iter().map(|chart| chart.size.0 * PX as u32).max();
    let height = |chart: &Chart| chart.size.1 * PX as u32 + header(chart) as u32;
    let height: u32 = panels.iter().map(height).sum();
    (width.unwrap_or(PX as u32), height.max(PX as u32))
}

/// The rows between a panel's first line and its data.
fn header(chart: &Chart) -> i32 {
    heading_height(chart) + legend::height(chart) + annotations::height(chart)
}

/// The lines of the title and the subtitle, each with its lettering.
fn heading(chart: &Chart) -> impl Iterator<Item = (String, TextStyle<'static>)> {
    let title = font(13, FontStyle::Bold)
        .color(&INK)
        .pos(Pos::new(HPos::Left, VPos::Center));
    let subtitle =
        (!chart.subtitle.is_empty()).then(|| (&chart.subtitle, small(HPos::Left).color(&INK)));
    let room = chart.size.0 as i32 * PX - 2 * EDGE;
    [(&chart.title, title)]
        .into_iter()
        .chain(subtitle)
        .flat_map(move |(text, style)| {
            let lines = wrap(text, &style, room).into_iter();
            lines.map(move |line| (line, style.clone()))
        })
}

/// Beyond its first line.
fn heading_height(chart: &Chart) -> i32 {
    (heading(chart).count() as i32 - 1) * LINE
}

/// Without `joins`, each stretch of a line is drawn on its own.
pub(super) fn draw<DB: DrawingBackend>(
    root: &Area<DB>,
    panels: &[Chart],
    joins: bool,
) -> Drawn<DB> {
    root.fill(&WHITE)?;
    let mut rest = root.clone();
    for chart in panels {
        let (area, below) = rest.split_vertically(size(std::slice::from_ref(chart)).1);
        rest = below;
        for (row, (line, style)) in (1..).zip(heading(chart)) {
            area.draw_text(&line, &style, (EDGE, row * LINE + PX))?;
        }
        legend::draw(
            &area.margin(32 * PX + heading_height(chart), 0, 0, 0),
            chart,
        )?;

        let top = header(chart) + 38 * PX;
        let area = area.margin(top, 6 * PX, EDGE, EDGE);
        let below = PX * if chart.x.label.is_empty() { 22 } else { 40 };
        let beside = chart.heat.as_ref().map_or(EDGE, |_| 108 * PX);
        let (data, key) = area.split_horizontally(area.dim_in_pixel().0 as i32 - beside);
        let mut frame = frame::draw(&data, scales(chart), LabelAreaPosition::Left, below)?;
        annotations::shades(root, &frame, chart)?;
        annotations::rules(root, &frame, chart)?;
        marks::bands(&frame, chart)?;
        marks::bars(&mut frame, chart)?;
        marks::spans_strips_and_whiskers(&mut frame, chart)?;
        marks::lines_and_points(&mut frame, chart, joins)?;
        labels::draw(root, &frame, chart)?;
        callouts::draw(root, &frame, chart)?;
        if let Some(axis) = &chart.heat {
            let scale = Scale::new(axis, chart.cells.iter().filter_map(|cell| cell.value), 0.0);
            heat::draw(&frame, &chart.cells, scale)?;
            heat::key(&key.margin(0, below, EDGE, 0), scale)?;
        }
    }
    root.present()
}

fn scales(chart: &Chart) -> (Scale<'_>, Scale<'_>) {
    let points = chart.series.iter().flat_map(|series| &series.points);
    let points = points.filter(|(x, y)| x.is_finite() && y.is_finite());
    // Bars start from 0, which an axis of categories ignores.
    let has_bars = chart.series.iter().any(Series::is_bars);
    let points = points.chain(has_bars.then_some(&(0.0, 0.0)));
    let has_labels = |one: &Series| one.is_bars() && !one.labels.is_empty();
    let above = match chart.series.iter().any(has_labels) {
        true => labels::HEADROOM,
        false => MARGIN,
    };
    let y = Scale::new(&chart.y, points.clone().map(|at| at.1), above);
    let is_list = chart.y.has_categories() && chart.heat.is_none();
    let y = if is_list { y.reversed() } else { y };
    (Scale::new(&chart.x, points.map(|at| at.0), MARGIN), y)
}
