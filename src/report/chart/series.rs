//! Values that are drawn alike.

use super::style::{GREY, dashes};
use plotters::prelude::*;

/// Okabe and Ito's colours, which stay apart under colour blindness, and two of Paul Tol's.
const PALETTE: [u32; 9] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222, 0x882255, 0x999933,
];
/// Of a point, in the quarter pixels that also measure the lines.
const RADIUS: i32 = 11;
/// The share of a category's room that a span or a strip takes.
pub(super) const THICKNESS: f64 = 0.84;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Style {
    Line,
    Dashed,
    Guide,
    Points,
    Rings,
    Bars,
    /// Its points come in pairs: the lower and the upper edge at one x.
    Band,
    /// Likewise, with a line for each pair.
    Whiskers,
    /// Its points come in pairs: the two ends of a bar along one category of y.
    Spans,
    /// Small bars within one category of y. Each point is the top of one.
    Strip,
    /// Only its labels are drawn.
    Texts,
    /// Likewise, each beside its point if there is room, the first ones first.
    Callouts,
}

/// One without a name has no entry in the legend.
#[derive(Debug, Clone)]
pub(in crate::report) struct Series {
    pub(super) name: String,
    pub(super) style: Style,
    pub(super) colour: Option<RGBColor>,
    pub(super) points: Vec<(f64, f64)>,
    pub(super) labels: Vec<String>,
}

macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident => $style:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(
            name: impl Into<String>,
            points: impl IntoIterator<Item = (f64, f64)>,
        ) -> Self {
            let (name, style, points) = (name.into(), Style::$style, Vec::from_iter(points));
            let colour = (style == Style::Guide).then_some(GREY);
            Self { name, style, points, colour, labels: Vec::new() }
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

    /// The area between a lower and an upper edge, at each x. A NaN breaks it.
    pub fn band(name: impl Into<String>, edges: impl IntoIterator<Item = (f64, [f64; 2])>) -> Self {
        let points = edges.into_iter().flat_map(|(x, ends)| ends.map(|y| (x, y)));
        Self::line(name, points).styled(Style::Band)
    }

    /// A line from a lower to an upper end, at each x.
    pub fn whiskers(ends: impl IntoIterator<Item = (f64, [f64; 2])>) -> Self {
        Self::band("", ends).styled(Style::Whiskers)
    }

    /// A bar from one x to another, along each category of y.
    pub fn spans(name: impl Into<String>, ends: impl IntoIterator<Item = (f64, [f64; 2])>) -> Self {
        let points = ends.into_iter().flat_map(|(y, ends)| ends.map(|x| (x, y)));
        Self::line(name, points).styled(Style::Spans)
    }

    /// A bar for each category of x, from 0 to 1 high, within one category of y.
    pub fn strip(line: usize, heights: impl IntoIterator<Item = f64>) -> Self {
        // The categories of y run down the page.
        let top = |height: f64| line as f64 + THICKNESS * (0.5 - height.clamp(0.0, 1.0));
        let points = (0..).map(f64::from).zip(heights.into_iter().map(top));
        Self::line("", points).styled(Style::Strip)
    }

    /// The places where its labels start.
    pub fn texts(places: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::guide("", places).styled(Style::Texts)
    }

    /// Points, each with a label to set beside it.
    pub fn callouts(labelled: impl IntoIterator<Item = ((f64, f64), String)>) -> Self {
        let (places, labels): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
        Self::guide("", places)
            .styled(Style::Callouts)
            .labelled(labels)
    }

    fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Writes a text above each upright bar, in each span or at each place.
    pub fn labelled(mut self, labels: impl IntoIterator<Item = String>) -> Self {
        self.labels = Vec::from_iter(labels);
        self
    }

    /// Takes this colour of the palette.
    pub fn colour(mut self, index: usize) -> Self {
        let [_, red, green, blue] = PALETTE[index % PALETTE.len()].to_be_bytes();
        self.colour = Some(RGBColor(red, green, blue));
        self
    }

    /// Takes the colour of guides, to stay in the background.
    pub fn grey(mut self) -> Self {
        self.colour = Some(GREY);
        self
    }

    pub(super) fn is_grey(&self) -> bool {
        self.colour == Some(GREY)
    }

    pub(super) fn is_bars(&self) -> bool {
        self.style == Style::Bars
    }

    /// What draws an unbroken run of points, the two corners of a bar or the outline of a band, on a
    /// plot or its legend.
    pub(super) fn shapes<DB: DrawingBackend, At: Copy + 'static>(
        &self,
        run: &[At],
    ) -> Vec<DynElement<'static, DB, At>> {
        let ink = self.colour.unwrap_or(GREY);
        let wash = ink.mix(0.2).filled();
        let path = |width| vec![PathElement::new(run, ink.stroke_width(width)).into_dyn()];
        let dot = |paint| move |at: &At| Circle::new(*at, RADIUS, paint).into_dyn();
        match (self.style, run) {
            (Style::Bars | Style::Spans, &[from, to]) => {
                vec![Rectangle::new([from, to], ink.filled()).into_dyn()]
            }
            (Style::Band, &[from, to]) => vec![Rectangle::new([from, to], wash).into_dyn()],
            (Style::Band, _) => vec![Polygon::new(run, wash).into_dyn()],
            (Style::Strip, _) => vec![Polygon::new(run, ink.filled()).into_dyn()],
            (Style::Whiskers, _) => {
                vec![PathElement::new(run, ink.mix(0.55).stroke_width(5)).into_dyn()]
            }
            (Style::Line, [_, _, ..]) => path(7),
            (Style::Guide, _) => path(4),
            (Style::Dashed, [_, _, ..]) => vec![dashes(run, ink.stroke_width(6)).into_dyn()],
            (Style::Rings, _) => run.iter().map(dot(ink.stroke_width(5))).collect(),
            _ => run.iter().map(dot(ink.mix(0.85).filled())).collect(),
        }
    }
}
