//! Heat maps and their colour scales.

use super::axis::Axis;
use super::frame::{self, Frame};
use super::panel::Cell;
use super::scale::Scale;
use super::style::{Area, Drawn, FAINT, INK, PX, small, width};
use crate::report::text::rounded;
use indexmap::IndexMap;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rustc_hash::FxHashMap;

/// The height of a line of text.
const LINE: i32 = 15 * PX;

/// Fills the cells, and writes the values in those that have room. Lines part the regions, whose names
/// stand in each cell, or else once in each.
pub(super) fn draw<DB: DrawingBackend>(
    frame: &Frame<'_, DB>,
    cells: &[Cell],
    scale: Scale<'_>,
) -> Drawn<DB> {
    let (screen, style) = (
        frame.plotting_area().use_screen_coord(),
        small(HPos::Center),
    );
    let corner =
        |cell: &Cell, by: f64| frame.backend_coord(&(cell.x as f64 + by, cell.y as f64 - by));
    let size = |cell: &Cell| {
        (
            corner(cell, 0.5).0 - corner(cell, -0.5).0,
            corner(cell, 0.5).1 - corner(cell, -0.5).1,
        )
    };
    let holds = |cell: &Cell, text: &str, lines: i32| {
        width(text, &style) + 6 * PX < size(cell).0 && size(cell).1 >= lines * LINE
    };
    let names: [fn(&Cell) -> &'static str; 2] = [|cell| cell.region, |cell| cell.short_region];
    let name = (names.into_iter()).find(|name| cells.iter().all(|cell| holds(cell, name(cell), 2)));
    let are_named = name.is_some();
    for cell in cells {
        let (from, to) = (corner(cell, -0.5), corner(cell, 0.5));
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
        let Some(value) = value else { continue };
        let (text, (x, y)) = (scale.axis.tick(rounded(value, 3)), corner(cell, 0.0));
        let ink = style.color(if scale.share(value) < 0.6 {
            &WHITE
        } else {
            &INK
        });
        if let Some(name) = name {
            screen.draw(&Text::new(name(cell), (x, y + LINE / 2), ink.clone()))?;
        }
        if holds(cell, &text, 1) {
            screen.draw(&Text::new(
                text,
                (x, y - i32::from(are_named) * LINE / 2 + PX),
                ink,
            ))?;
        }
    }
    let regions: FxHashMap<_, _> = cells
        .iter()
        .map(|cell| ((cell.x, cell.y), cell.region))
        .collect();
    for cell in cells {
        let ((left, top), (right, bottom)) = (corner(cell, -0.5), corner(cell, 0.5));
        let edges = [
            ((cell.x + 1, cell.y), (right, bottom)),
            ((cell.x, cell.y + 1), (left, top)),
        ];
        for (beside, end) in edges {
            if regions
                .get(&beside)
                .is_some_and(|&other| other != cell.region)
            {
                screen.draw(&PathElement::new(
                    [(right, top), end],
                    WHITE.stroke_width(8),
                ))?;
            }
        }
    }
    let (across, _) = frame.plotting_area().get_pixel_range();
    let mut taken: Vec<(i32, i32, i32)> = Vec::new();
    for own in by_region(cells).into_iter().filter(|_| !are_named) {
        let half = width(own[0].region, &style) / 2 + 4 * PX;
        // On the edge between two rows of figures, it hides the least of them.
        let place = |cell: &&Cell| {
            let (x, y) = corner(cell, 0.0);
            let up = if size(cell).1 >= 2 * LINE {
                size(cell).1 / 2 - LINE / 2
            } else {
                0
            };
            (x.min(across.end - half).max(across.start + half), y - up)
        };
        let is_free = |&(x, y): &(i32, i32)| {
            (taken.iter()).all(|at| (at.0 - x).abs() >= at.2 + half || (at.1 - y).abs() >= LINE)
        };
        if let Some((x, y)) = own.iter().map(place).find(is_free) {
            let corners = [(x - half, y - LINE / 2), (x + half, y + LINE / 2)];
            screen.draw(&Rectangle::new(corners, WHITE.mix(0.92).filled()))?;
            screen.draw(&Text::new(own[0].region, (x, y + PX), style.color(&INK)))?;
            taken.push((x, y, half));
        }
    }
    Ok(())
}

/// The cells of each region, from its middle outwards.
fn by_region(cells: &[Cell]) -> Vec<Vec<&Cell>> {
    let mut regions = IndexMap::<_, Vec<&Cell>>::new();
    for cell in cells.iter().filter(|cell| !cell.region.is_empty()) {
        regions.entry(cell.region).or_default().push(cell);
    }
    for own in regions.values_mut() {
        let mean = |of: fn(&&Cell) -> usize| own.iter().map(of).sum::<usize>() / own.len();
        let (x, y) = (mean(|cell| cell.x), mean(|cell| cell.y));
        own.sort_by_key(|cell| cell.x.abs_diff(x).pow(2) + cell.y.abs_diff(y).pow(2));
    }
    regions.into_values().collect()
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
