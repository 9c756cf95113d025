//! Heat maps and their colour scales.

use super::axis::Axis;
use super::frame::{self, Frame};
use super::panel::Cell;
use super::scale::Scale;
use super::style::{Area, Drawn, FAINT, INK, PX, small, width};
use crate::report::text::rounded;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// Fills the cells, and writes the values in those that have room.
pub(super) fn draw<DB: DrawingBackend>(
    frame: &Frame<'_, DB>,
    cells: &[Cell],
    scale: Scale<'_>,
) -> Drawn<DB> {
    let screen = frame.plotting_area().use_screen_coord();
    for cell in cells {
        let corner = |by| frame.backend_coord(&(cell.x as f64 + by, cell.y as f64 - by));
        let (from, to) = (corner(-0.5), corner(0.5));
        let value = cell.value.filter(|&value| scale.shows(value));
        let colour = value.map_or(FAINT, |value| ViridisRGB::get_color(scale.share(value)));
        // Cells overlap a little, so that no seam shows between them.
        screen.draw(&Rectangle::new(
            [from, (to.0 + 1, to.1 + 1)],
            colour.filled(),
        ))?;
        if cell.hatched {
            hatch(from, to).try_for_each(|line| screen.draw(&line))?;
        }
        let has_room = to.0 - from.0 >= 54 * PX && to.1 - from.1 >= 16 * PX;
        if let Some(value) = value.filter(|_| has_room) {
            let ink = if scale.share(value) < 0.6 { WHITE } else { INK };
            let (text, style) = (scale.axis.tick(rounded(value, 3)), small(HPos::Center));
            if width(&text, &style) < to.0 - from.0 {
                screen.draw(&Text::new(text, corner(0.0), style.color(&ink)))?;
            }
        }
    }
    Ok(())
}

/// Slanting lines over a box. They lie on one grid, so that those of neighbours join up.
pub(super) fn hatch(
    (left, top): (i32, i32),
    (right, bottom): (i32, i32),
) -> impl Iterator<Item = PathElement<(i32, i32)>> {
    let sums = (left + top..=right + bottom).filter(|sum| sum % (9 * PX) == 0);
    sums.map(move |sum| {
        let ends = [left.max(sum - bottom), right.min(sum - top)].map(|x| (x, sum - x));
        PathElement::new(ends, WHITE.mix(0.45).stroke_width(3))
    })
}

pub(super) fn key<DB: DrawingBackend>(area: &Area<DB>, scale: Scale<'_>) -> Drawn<DB> {
    let blank = Axis::categories("", [""; 0]);
    let scales = (Scale::new(&blank, [].into_iter(), 0.0), scale);
    // Each band runs to the top and is painted over by the next, which leaves no seams.
    let bands = (0..64).map(|step| f64::from(step) / 64.0).map(|share| {
        let corners = [(-0.5, scale.value(1.0)), (0.5, scale.value(share))];
        Rectangle::new(corners, ViridisRGB::get_color(share).filled())
    });
    frame::draw(area, scales, LabelAreaPosition::Right, 0)?.draw_series(bands)?;
    Ok(())
}
