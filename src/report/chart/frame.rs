//! What surrounds the data: the title, the legend and the axes.

use super::axis::Scale;
use super::canvas::{Canvas, FAINT, Lettering, MUTED, Point, stroke};
use super::{Chart, heat, marks};
use plotters::style::text_anchor::HPos;

const EDGE: f64 = 12.0;
const TITLE_HEIGHT: f64 = 32.0;
const LEGEND_ROW: f64 = 18.0;
const LEGEND_GAP: f64 = 16.0;
pub(super) const SWATCH: f64 = 20.0;
/// Past this many rows, a legend would be larger than its chart.
const MOST_LEGEND_ROWS: f64 = 10.0;
/// The share of the data's span that is left free at each end of an axis.
const MARGIN: f64 = 0.04;

/// A chart's canvas, and where on it the data goes.
pub(super) struct Frame<'a> {
    pub canvas: Canvas,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    x: Scale<'a>,
    y: Scale<'a>,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// Whether y runs down the page, as a list of names does.
    downwards: bool,
}

impl<'a> Frame<'a> {
    /// Draws the title and the legend, which stands above the data and so hides none of it.
    pub fn new(chart: &'a Chart) -> Self {
        let (width, height) = (f64::from(chart.size.0), f64::from(chart.size.1));
        let legend = Legend::new(chart, width);
        let mut canvas = Canvas::new(width, height + legend.height);
        let title = Lettering::TITLE.fit(&chart.title, width - 2.0 * EDGE);
        canvas.text(&title, (EDGE, 16.0), HPos::Left, Lettering::TITLE);
        legend.draw(&mut canvas);

        let points = || chart.series.iter().flat_map(marks::Series::extent);
        let upright = !chart.y.has_categories();
        let base = |is_along: bool| {
            let has_bars = chart.series.iter().any(marks::Series::is_bars);
            (has_bars && is_along).then_some(0.0)
        };
        let x = (chart.x).over(points().map(|(x, _)| x).chain(base(!upright)), MARGIN);
        let y = (chart.y).over(points().map(|(_, y)| y).chain(base(upright)), MARGIN);

        let labels = if chart.marked.is_empty() { 6.0 } else { 16.0 };
        let top = TITLE_HEIGHT + legend.height + labels;
        let bottom = height + legend.height - if chart.x.label.is_empty() { 28.0 } else { 46.0 };
        let mut y_ticks = y.ticks(((bottom - top) / if upright { 32.0 } else { 14.0 }) as usize);
        for (_, label) in &mut y_ticks {
            *label = Lettering::TICK.fit(label, 0.45 * width);
        }
        let left = EDGE + widest(&y_ticks) + if chart.y.label.is_empty() { 6.0 } else { 26.0 };
        let right = width - chart.heat.as_ref().map_or(24.0, |_| heat::KEY_WIDTH);
        Self {
            x_ticks: fitting_ticks(&x, right - left),
            downwards: !upright && chart.heat.is_none(),
            canvas,
            left,
            right,
            top,
            bottom,
            x,
            y,
            y_ticks,
        }
    }

    pub fn has_rows(&self) -> bool {
        self.downwards
    }

    pub fn x(&self, value: f64) -> Option<f64> {
        Some(self.across(self.x.share(value)?))
    }

    pub fn y(&self, value: f64) -> Option<f64> {
        Some(self.up(self.y.share(value)?))
    }

    pub fn place(&self, (x, y): (f64, f64)) -> Option<Point> {
        self.x(x).zip(self.y(y))
    }

    fn across(&self, share: f64) -> f64 {
        self.left + share * (self.right - self.left)
    }

    fn up(&self, share: f64) -> f64 {
        let share = if self.downwards { 1.0 - share } else { share };
        self.bottom - share * (self.bottom - self.top)
    }

    /// Faint lines at the ticks of each axis that has numbers.
    pub fn grid(&mut self) {
        let faint = stroke(FAINT, 0.75);
        for &(share, _) in (self.x_ticks.iter()).filter(|_| !self.x.axis.has_categories()) {
            let x = self.across(share);
            self.canvas.path([(x, self.top), (x, self.bottom)], faint);
        }
        for &(share, _) in (self.y_ticks.iter()).filter(|_| !self.y.axis.has_categories()) {
            let y = self.up(share);
            self.canvas.path([(self.left, y), (self.right, y)], faint);
        }
    }

    /// Draws the axes over the data.
    pub fn finish(mut self) -> Canvas {
        let (left, right, top, bottom) = (self.left, self.right, self.top, self.bottom);
        let rule = stroke(MUTED, 0.75);
        self.canvas.path([(left, top), (left, bottom)], rule);
        self.canvas.path([(left, bottom), (right, bottom)], rule);
        for (share, label) in &self.x_ticks {
            let x = self.across(*share);
            self.canvas.path([(x, bottom), (x, bottom + 4.0)], rule);
            (self.canvas).text(label, (x, bottom + 14.0), HPos::Center, Lettering::TICK);
        }
        for (share, label) in &self.y_ticks {
            let at = (left - 6.0, self.up(*share));
            self.canvas.text(label, at, HPos::Right, Lettering::TICK);
        }
        let label = Lettering::LABEL.fit(&self.x.axis.label, right - left);
        let at = (f64::midpoint(left, right), bottom + 33.0);
        self.canvas.text(&label, at, HPos::Center, Lettering::LABEL);
        let label = &self.y.axis.label;
        self.turned_label(label, EDGE + 6.0);
        self.canvas
    }

    /// The name of a vertical axis.
    pub fn turned_label(&mut self, label: &str, x: f64) {
        let label = Lettering::LABEL.fit(label, self.bottom - self.top + 2.0 * EDGE);
        let turned = Lettering {
            turned: true,
            ..Lettering::LABEL
        };
        let at = (x, f64::midpoint(self.top, self.bottom));
        self.canvas.text(&label, at, HPos::Center, turned);
    }
}

fn widest(ticks: &[(f64, String)]) -> f64 {
    let widths = ticks.iter().map(|(_, label)| Lettering::TICK.width(label));
    widths.fold(0.0, f64::max)
}

/// As many ticks along a horizontal axis as leave room between their labels.
fn fitting_ticks(scale: &Scale<'_>, length: f64) -> Vec<(f64, String)> {
    let spacing = if scale.axis.has_categories() {
        16.0
    } else {
        40.0
    };
    let mut choices = (3..=(length / spacing) as usize)
        .rev()
        .map(|most| scale.ticks(most));
    let has_room = |ticks: &Vec<(f64, String)>| {
        let needed = widest(ticks) + 8.0;
        (ticks.windows(2)).all(|pair| (pair[1].0 - pair[0].0) * length >= needed)
    };
    choices.find(has_room).unwrap_or_else(|| scale.ticks(2))
}

/// The named things of a chart, flowed into rows.
struct Legend<'a> {
    entries: Vec<(Point, String, marks::Swatch<'a>)>,
    height: f64,
}

impl<'a> Legend<'a> {
    fn new(chart: &'a Chart, width: f64) -> Self {
        let (mut x, mut row) = (EDGE, 0.0);
        let mut entries = Vec::new();
        for (name, swatch) in marks::legend(chart) {
            let name = Lettering::TICK.fit(name, width - 2.0 * EDGE - SWATCH - 6.0);
            let length = SWATCH + 6.0 + Lettering::TICK.width(&name);
            if x > EDGE && x + length > width - EDGE {
                if row + 1.0 == MOST_LEGEND_ROWS {
                    break;
                }
                (x, row) = (EDGE, row + 1.0);
            }
            entries.push(((x, TITLE_HEIGHT + (row + 0.3) * LEGEND_ROW), name, swatch));
            x += length + LEGEND_GAP;
        }
        let rows = if entries.is_empty() { 0.0 } else { row + 1.0 };
        Self {
            entries,
            height: rows * LEGEND_ROW,
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        for ((x, y), name, swatch) in &self.entries {
            swatch.draw(canvas, (*x, *y));
            canvas.text(name, (x + SWATCH + 6.0, *y), HPos::Left, Lettering::TICK);
        }
    }
}
