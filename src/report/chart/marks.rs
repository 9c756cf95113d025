//! Series, and drawing them as lines, points and bars.

use super::canvas::{Canvas, Lettering, MUTED, Point, stroke};
use super::frame::{Frame, SWATCH};
use super::{Chart, heat};
use indexmap::IndexMap;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBAColor, RGBColor};
use rustc_hash::FxHashSet;

/// Okabe and Ito's colours, which stay apart under colour blindness, and two of Paul Tol's.
const PALETTE: [RGBColor; 9] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x22, 0x22, 0x22),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0x99, 0x33),
];
const GUIDE: RGBColor = RGBColor(0x9a, 0xa5, 0xb1);
const SHADE: RGBAColor = RGBAColor(0x9a, 0xa5, 0xb1, 0.2);
const RADIUS: f64 = 2.75;
/// The share of a category's room that its bars take.
const BAR_SHARE: f64 = 0.76;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Style {
    Line,
    Dashed,
    Guide,
    Points,
    Rings,
    Bars,
}

/// Values that are drawn alike. One without a name has no entry in the legend.
#[derive(Debug, Clone)]
pub(in crate::report) struct Series {
    name: String,
    style: Style,
    colour: Option<RGBColor>,
    points: Vec<(f64, f64)>,
}

macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident => $style:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(
            name: impl Into<String>,
            points: impl IntoIterator<Item = (f64, f64)>,
        ) -> Self {
            Self {
                name: name.into(),
                style: Style::$style,
                colour: (Style::$style == Style::Guide).then_some(GUIDE),
                points: points.into_iter().collect(),
            }
        }
    )*};
}

impl Series {
    constructors! {
        /// A point that the axes cannot show, such as a NaN, breaks the line.
        line => Line,
        dashed => Dashed,
        /// A thin grey line to judge the others by. Its name stands at its end.
        guide => Guide,
        points => Points,
        rings => Rings,
        /// Bars stand on x, unless y has the categories.
        bars => Bars,
    }

    /// Takes this colour of the palette.
    #[must_use]
    pub fn colour(mut self, index: usize) -> Self {
        self.colour = Some(PALETTE[index % PALETTE.len()]);
        self
    }

    /// Takes the colour of guides, to stay in the background.
    #[must_use]
    pub fn grey(mut self) -> Self {
        self.colour = Some(GUIDE);
        self
    }

    pub(super) fn or_colour(self, index: usize) -> Self {
        match self.colour {
            Some(_) => self,
            None => self.colour(index),
        }
    }

    pub(super) fn is_guide(&self) -> bool {
        self.colour == Some(GUIDE)
    }

    pub(super) fn is_bars(&self) -> bool {
        self.style == Style::Bars
    }

    pub(super) fn extent(&self) -> impl Iterator<Item = (f64, f64)> {
        let points = self.points.iter().copied();
        points.filter(|(x, y)| x.is_finite() && y.is_finite())
    }

    fn ink(&self) -> RGBColor {
        self.colour.unwrap_or(GUIDE)
    }

    /// Draws places on the canvas, leaving out those that add nothing at its resolution.
    fn trace(&self, canvas: &mut Canvas, mut places: Vec<Point>) {
        let ink = self.ink();
        let cell = |(x, y): Point, size: f64| ((x / size) as i32, (y / size) as i32);
        places.dedup_by_key(|place| cell(*place, 0.5));
        match self.style {
            Style::Line if places.len() > 1 => canvas.path(places, stroke(ink, 1.75)),
            Style::Dashed if places.len() > 1 => canvas.dashes(places, stroke(ink, 1.5)),
            Style::Guide => canvas.path(places, stroke(ink, 1.0)),
            style => {
                let paint = match style {
                    Style::Rings => stroke(ink, 1.25),
                    _ => ink.mix(0.85).filled(),
                };
                let mut taken = FxHashSet::default();
                places.retain(|place| taken.insert(cell(*place, RADIUS / 2.0)));
                for place in places {
                    canvas.circle(place, RADIUS, paint);
                }
            }
        }
    }

    /// Draws the bars as the `index`th of `count` that share each category.
    fn draw_bars(&self, frame: &mut Frame<'_>, index: usize, count: usize) {
        let width = BAR_SHARE / count as f64;
        let offset = index as f64 * width - BAR_SHARE / 2.0;
        for (x, y) in self.extent() {
            let corners = if frame.has_rows() {
                let base = frame.x(0.0).unwrap_or(frame.left);
                let from = frame.y(y + offset).map(|y| (base, y));
                from.zip(frame.place((x, y + offset + width)))
            } else {
                let base = frame.y(0.0).unwrap_or(frame.bottom);
                let from = frame.x(x + offset).map(|x| (x, base));
                from.zip(frame.place((x + offset + width, y)))
            };
            if let Some((from, to)) = corners {
                frame.canvas.fill(from, to, self.ink());
            }
        }
    }
}

pub(super) fn draw(chart: &Chart, frame: &mut Frame<'_>) {
    for (from, to, _) in &chart.shaded {
        if let Some((from, to)) = frame.x(*from).zip(frame.x(*to)) {
            // A range of one value still has to show.
            let spare = (1.5 - (to - from)).max(0.0) / 2.0;
            let (top, bottom) = (frame.top, frame.bottom);
            (frame.canvas).fill((from - spare, top), (to + spare, bottom), SHADE);
        }
    }
    draw_rules(chart, frame);
    let (bars, others): (Vec<_>, Vec<_>) = chart.series.iter().partition(|one| one.is_bars());
    for (index, series) in bars.iter().enumerate() {
        series.draw_bars(frame, index, bars.len());
    }
    for series in others {
        let places: Vec<_> = series.points.iter().map(|&at| frame.place(at)).collect();
        for run in places.split(Option::is_none).filter(|run| !run.is_empty()) {
            series.trace(&mut frame.canvas, run.iter().flatten().copied().collect());
        }
        if let (Style::Guide, Some(&Some((x, y)))) = (series.style, places.last()) {
            (frame.canvas).text(&series.name, (x, y - 7.0), HPos::Right, Lettering::TICK);
        }
    }
}

/// Every rule is drawn, but a label that would run into the one before it is not.
fn draw_rules(chart: &Chart, frame: &mut Frame<'_>) {
    let marked = chart.marked.iter();
    let mut rules: Vec<_> = marked
        .filter_map(|(x, label)| Some((frame.x(*x)?, label)))
        .collect();
    rules.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free_from = 0.0;
    for (x, label) in rules {
        let ends = [(x, frame.top), (x, frame.bottom)];
        frame.canvas.dashes(ends, stroke(MUTED, 0.75));
        let half = Lettering::TICK.width(label) / 2.0;
        let centre = x.min(frame.right + 20.0 - half);
        if centre - half >= free_from {
            let at = (centre, frame.top - 8.0);
            frame.canvas.text(label, at, HPos::Center, Lettering::TICK);
            free_from = centre + half + 6.0;
        }
    }
}

/// What stands beside a name in the legend.
pub(super) enum Swatch<'a> {
    /// Every series of that name, one over the other.
    Series(Vec<&'a Series>),
    Shade,
    Hatch,
}

impl Swatch<'_> {
    pub fn draw(&self, canvas: &mut Canvas, (x, y): Point) {
        let (from, to) = ((x + 3.0, y - 5.0), (x + SWATCH - 3.0, y + 5.0));
        let all = match self {
            Self::Series(all) => all,
            Self::Shade => return canvas.fill(from, to, SHADE),
            Self::Hatch => {
                canvas.fill(from, to, GUIDE);
                return heat::hatch(canvas, from, to);
            }
        };
        for series in all {
            match series.style {
                Style::Bars => canvas.fill(from, to, series.ink()),
                Style::Points | Style::Rings => series.trace(canvas, vec![(x + SWATCH / 2.0, y)]),
                _ => series.trace(canvas, vec![(x, y), (x + SWATCH, y)]),
            }
        }
    }
}

pub(super) fn legend(chart: &Chart) -> impl Iterator<Item = (&str, Swatch<'_>)> {
    let mut entries = IndexMap::new();
    for series in chart.series.iter().filter(|one| one.style != Style::Guide) {
        let entry = entries.entry(&*series.name);
        if let Swatch::Series(all) = entry.or_insert(Swatch::Series(Vec::new())) {
            all.push(series);
        }
    }
    for (_, _, name) in &chart.shaded {
        entries.entry(name).or_insert(Swatch::Shade);
    }
    let mut cells = chart.heat.iter().flat_map(|heat| &heat.cells);
    if cells.any(|cell| cell.hatched) {
        entries.insert("unvalidated", Swatch::Hatch);
    }
    entries.into_iter().filter(|(name, _)| !name.is_empty())
}
