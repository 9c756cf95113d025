//! Writes the texts that series carry.

use super::frame::Frame;
use super::marks::bar_place;
use super::panel::Chart;
use super::series::{Series, Style};
use super::style::{Area, Drawn, INK, PX, fit, small};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// From a bar's top to the middle of its label.
const GAP: i32 = 7 * PX;
/// The share of the tallest bar that its label needs above it.
pub(super) const HEADROOM: f64 = 0.22;

pub(super) fn draw<DB: DrawingBackend>(
    root: &Area<DB>,
    frame: &Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let (across, _) = frame.plotting_area().get_pixel_range();
    let bars = Vec::from_iter(chart.series.iter().filter(|one| one.is_bars()));
    let place = |series: &Series, at: usize| {
        let point = |at: usize| series.points.get(at).copied();
        let shifted = |at, (right, down)| {
            let (x, y) = frame.backend_coord(&at);
            (x + right, y + down)
        };
        Some(match series.style {
            Style::Bars => {
                let index = bars.iter().position(|&own| std::ptr::eq(own, series))?;
                let ((near, thickness), (x, y)) = (bar_place(index, bars.len()), point(at)?);
                let middle = (x + near + thickness / 2.0, y);
                (shifted(middle, (0, -GAP)), HPos::Center, INK)
            }
            Style::Spans => {
                let ((from, y), (to, _)) = (point(2 * at)?, point(2 * at + 1)?);
                (
                    shifted(((from + to) / 2.0, y), (0, PX)),
                    HPos::Center,
                    WHITE,
                )
            }
            _ => (shifted(point(at)?, (PX, 2 * PX)), HPos::Left, INK),
        })
    };
    for series in chart
        .series
        .iter()
        .filter(|one| one.style != Style::Callouts)
    {
        for (at, label) in series.labels.iter().enumerate() {
            if let Some((place, anchor, ink)) = place(series, at).filter(|_| !label.is_empty()) {
                let style = small(anchor).color(&ink);
                let text = fit(label, &style, across.end - across.start);
                root.draw(&Text::new(text, place, style))?;
            }
        }
    }
    Ok(())
}
