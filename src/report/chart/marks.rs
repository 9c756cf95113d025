//! Draws the series inside a frame.

use super::frame::Frame;
use super::panel::Chart;
use super::series::{Series, Style, THICKNESS};
use super::style::{Drawn, PX, fit, small};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rustc_hash::FxHashSet;

/// The share of a category's room that its bars take.
const BAR_SHARE: f64 = 0.76;
/// Half the width of a band at a lone value.
const LONE_BAND: i32 = 6 * PX;

/// Tells whether the axes can show a point.
fn shows<'a, DB: DrawingBackend>(
    frame: &Frame<'a, DB>,
) -> impl Fn(&(f64, f64)) -> bool + use<'a, DB> {
    let scales = frame.as_coord_spec();
    let (x, y) = (*scales.x_spec(), *scales.y_spec());
    move |at| x.shows(at.0) && y.shows(at.1)
}

/// Where one of some series' bars starts, from the middle of its category, and how thick it is.
pub(super) fn bar_place(index: usize, series: usize) -> (f64, f64) {
    let thickness = BAR_SHARE / series as f64;
    (index as f64 * thickness - BAR_SHARE / 2.0, thickness)
}

pub(super) fn bars<DB: DrawingBackend>(frame: &mut Frame<'_, DB>, chart: &Chart) -> Drawn<DB> {
    let shows = shows(frame);
    let bars = Vec::from_iter(chart.series.iter().filter(|one| one.is_bars()));
    for (index, series) in bars.iter().enumerate() {
        let (near, thickness) = bar_place(index, bars.len());
        let corners = |&(x, y): &(f64, f64)| match chart.y.has_categories() {
            true => [(0.0, y + near), (x, y + near + thickness)],
            false => [(x + near, y), (x + near + thickness, 0.0)],
        };
        let shown = series.points.iter().copied().filter(&shows);
        frame.draw_series(shown.flat_map(|at| series.shapes(&corners(&at))))?;
    }
    Ok(())
}

pub(super) fn spans_strips_and_whiskers<DB: DrawingBackend>(
    frame: &mut Frame<'_, DB>,
    chart: &Chart,
) -> Drawn<DB> {
    let shows = shows(frame);
    for series in &chart.series {
        let (pairs, _) = series.points.as_chunks::<2>();
        let pairs = pairs.iter().filter(|pair| pair.iter().all(&shows));
        let outlines: Vec<Vec<_>> = match series.style {
            Style::Spans => {
                let half = THICKNESS / 2.0;
                (pairs.map(|&[(from, y), (to, _)]| vec![(from, y - half), (to, y + half)]))
                    .collect()
            }
            Style::Whiskers => {
                // Those that add nothing at this resolution are left out.
                let spot = |at| frame.backend_coord(&at);
                let spots = |pair: &[_; 2]| pair.map(spot).map(|(x, y)| (x / PX, y / (2 * PX)));
                let mut taken = FxHashSet::default();
                (pairs
                    .filter(|pair| taken.insert(spots(pair)))
                    .map(Vec::from))
                .collect()
            }
            Style::Strip => vec![comb(series)],
            _ => continue,
        };
        frame.draw_series(outlines.iter().flat_map(|outline| series.shapes(outline)))?;
    }
    Ok(())
}

/// All bars of a strip as one outline, which takes far fewer bytes than a rectangle for each.
fn comb(strip: &Series) -> Vec<(f64, f64)> {
    let teeth = strip.points.iter().flat_map(|&(x, top)| {
        let (left, right) = (x - BAR_SHARE / 2.0, x + BAR_SHARE / 2.0);
        let foot = top.round() + THICKNESS / 2.0;
        [(left, foot), (left, top), (right, top), (right, foot)]
    });
    teeth.collect()
}

pub(super) fn bands<DB: DrawingBackend>(frame: &Frame<'_, DB>, chart: &Chart) -> Drawn<DB> {
    let (shows, screen) = (shows(frame), frame.plotting_area().use_screen_coord());
    for series in chart.series.iter().filter(|one| one.style == Style::Band) {
        let (pairs, _) = series.points.as_chunks::<2>();
        for run in pairs.split(|pair| !pair.iter().all(&shows)) {
            let place = |pair: &[(f64, f64); 2]| pair.map(|at| frame.backend_coord(&at));
            let mut edges: Vec<_> = run.iter().map(place).collect();
            // The pairs within a pixel become one that spans them all.
            edges.dedup_by(|[low, high], [lowest, highest]| {
                let is_same = low.0 / PX == lowest.0 / PX;
                if is_same {
                    (lowest.1, highest.1) = (lowest.1.max(low.1), highest.1.min(high.1));
                }
                is_same
            });
            let outline: Vec<_> = match edges[..] {
                [] => continue,
                [[low, high]] => vec![(high.0 - LONE_BAND, high.1), (low.0 + LONE_BAND, low.1)],
                _ => {
                    let back = edges.iter().rev().map(|pair| pair[1]);
                    edges.iter().map(|pair| pair[0]).chain(back).collect()
                }
            };
            (series.shapes(&outline).iter()).try_for_each(|shape| screen.draw(shape))?;
        }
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
    let is_drawn = |style| {
        use Style::*;
        matches!(style, Line | Dashed | Guide | Points | Rings)
    };
    for series in chart.series.iter().filter(|one| is_drawn(one.style)) {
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
