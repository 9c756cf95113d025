//! The axes and grid around the data, with room for their labels.

use super::scale::Scale;
use super::style::{Area, Drawn, EDGE, FAINT, INK, MUTED, PX, fit, font, small, width};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub(super) type Frame<'a, DB> = ChartContext<'a, DB, Cartesian2d<Scale<'a>, Scale<'a>>>;

/// Draws the axes, with the labels of y at `side`. `below` is the room for those of x.
pub(super) fn draw<'a, DB: DrawingBackend>(
    area: &Area<DB>,
    (x, y): (Scale<'a>, Scale<'a>),
    side: LabelAreaPosition,
    below: i32,
) -> Drawn<DB, Frame<'a, DB>> {
    let (ticks, names) = (small(HPos::Left), font(12, FontStyle::Normal).color(&INK));
    let (across, down) = area.dim_in_pixel();
    let (across, height) = (across as i32, down as i32 - below);
    let x_label = |at: &f64| fit(&x.axis.tick(*at), &ticks, across / 5);
    let y_label = |at: &f64| fit(&y.axis.tick(*at), &ticks, (across * 9 / 20).max(64 * PX));
    let widest = |label: &dyn Fn(&f64) -> String, values: &[f64]| {
        let widths = values.iter().map(|at| width(&label(at), &ticks));
        widths.max().unwrap_or(0)
    };
    let y_count = (height / PX / if y.axis.has_categories() { 14 } else { 32 }).max(2) as usize;
    let for_name = PX * if y.axis.label.is_empty() { 9 } else { 29 };
    let beside = widest(&y_label, &y.key_points(y_count)) + for_name;
    let length = across - beside;
    let has_room = |&count: &usize| {
        let values = x.key_points(count);
        let needed = f64::from(widest(&x_label, &values) + EDGE) / f64::from(length);
        values.is_sorted_by(|&a, &b| x.share(b) - x.share(a) >= needed)
    };
    let most = (length / PX / if x.axis.has_categories() { 16 } else { 40 }).max(0) as usize;
    let x_count = (3..=most).rev().find(has_room).unwrap_or(2);

    let mut frame = ChartBuilder::on(area)
        .x_label_area_size(below)
        .set_label_area_size(side, beside)
        .build_cartesian_2d(x, y)?;
    let mut mesh = frame.configure_mesh();
    if x.axis.has_categories() {
        mesh.disable_x_mesh();
    }
    if y.axis.has_categories() {
        mesh.disable_y_mesh();
    }
    mesh.max_light_lines(0)
        .bold_line_style(FAINT.stroke_width(3))
        .axis_style(MUTED.stroke_width(3))
        .set_all_tick_mark_size(4 * PX)
        .label_style(ticks.clone())
        .axis_desc_style(names.clone())
        .x_labels(x_count)
        .y_labels(y_count)
        .x_label_formatter(&x_label)
        .y_label_formatter(&y_label)
        .x_desc(fit(&x.axis.label, &names, length))
        .y_desc(fit(&y.axis.label, &names, height + 2 * EDGE))
        .draw()?;
    Ok(frame)
}
