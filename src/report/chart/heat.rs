//! Heat maps.

use super::Axis;
use super::axis::Scale;
use super::canvas::{Canvas, FAINT, INK, Lettering, Point, stroke};
use super::frame::Frame;
use crate::report::text::rounded;
use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor, WHITE};

/// The room at the right of a heat map for its key.
pub(super) const KEY_WIDTH: f64 = 112.0;
const KEY_STEPS: u8 = 64;

/// One cell, by the numbers of its categories.
#[derive(Debug, Clone, Copy)]
pub(in crate::report) struct Cell {
    pub x: usize,
    pub y: usize,
    pub value: Option<f64>,
    /// Whether the value is unvalidated.
    pub hatched: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Heat {
    pub value: Axis,
    pub cells: Vec<Cell>,
}

impl Heat {
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let values = self.cells.iter().filter_map(|cell| cell.value);
        let scale = self.value.over(values, 0.0);
        for cell in &self.cells {
            let corner = |by: f64| frame.place((cell.x as f64 + by, cell.y as f64 - by));
            let Some((from, to)) = corner(-0.5).zip(corner(0.5)) else {
                continue;
            };
            let share = cell.value.and_then(|value| scale.share(value));
            // Cells overlap a little, so that no seam shows between them.
            let overlapping = (to.0 + 0.25, to.1 + 0.25);
            (frame.canvas).fill(from, overlapping, share.map_or(FAINT, colour));
            if cell.hatched {
                hatch(&mut frame.canvas, from, to);
            }
            if let Some((value, share)) = cell.value.zip(share) {
                let text = self.value.quantity.label(rounded(value, 3));
                write_in(&mut frame.canvas, &text, (from, to), share);
            }
        }
        key(frame, &scale);
    }
}

fn colour(share: f64) -> RGBColor {
    ViridisRGB::get_color(share)
}

/// Writes a cell's value, if the cell has room.
fn write_in(canvas: &mut Canvas, text: &str, (from, to): (Point, Point), share: f64) {
    let lettering = Lettering {
        colour: if share < 0.6 { WHITE } else { INK },
        ..Lettering::TICK
    };
    if to.1 - from.1 >= 16.0 && to.0 - from.0 >= 54.0 && lettering.width(text) < to.0 - from.0 {
        let centre = (f64::midpoint(from.0, to.0), f64::midpoint(from.1, to.1));
        canvas.text(text, centre, HPos::Center, lettering);
    }
}

/// Slanting lines over a box. They lie on one grid, so that those of neighbours join up.
pub(super) fn hatch(canvas: &mut Canvas, (left, top): Point, (right, bottom): Point) {
    const SPACING: f64 = 9.0;
    let lines = ((left + top) / SPACING).ceil() as i32..=((right + bottom) / SPACING) as i32;
    for sum in lines.map(|line| f64::from(line) * SPACING) {
        let ends = [left.max(sum - bottom), right.min(sum - top)].map(|x| (x, sum - x));
        canvas.path(ends, stroke(WHITE.mix(0.45), 0.75));
    }
}

fn key(frame: &mut Frame<'_>, scale: &Scale<'_>) {
    let (left, bottom, height) = (frame.right + 14.0, frame.bottom, frame.bottom - frame.top);
    let level = |share: f64| bottom - share * height;
    for step in 0..KEY_STEPS {
        let share = f64::from(step) / f64::from(KEY_STEPS);
        let top = level(share + 1.0 / f64::from(KEY_STEPS)) - 0.25;
        (frame.canvas).fill((left, top), (left + 14.0, level(share)), colour(share));
    }
    for (share, label) in scale.ticks((height / 32.0) as usize) {
        let at = (left + 19.0, level(share));
        frame.canvas.text(&label, at, HPos::Left, Lettering::TICK);
    }
    frame.turned_label(&scale.axis.label, frame.right + KEY_WIDTH - 16.0);
}
