//! Shapes in pixels, and painting them with plotters.

use crate::report::plain;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::sync::Once;

/// plotters places things on whole units, so a pixel is several of them.
const UNITS_PER_PIXEL: f64 = 4.0;
/// plotters sizes a font by its line, which is this many ems.
const LINE_PER_EM: f64 = 1.24;
const FONT: &str = "sans-serif";

pub(super) const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
pub(super) const MUTED: RGBColor = RGBColor(0x61, 0x6e, 0x7c);
pub(super) const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);

/// Pixels from the left and from the top.
pub(super) type Point = (f64, f64);

/// How a text is set.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lettering {
    pub size: f64,
    pub colour: RGBColor,
    pub bold: bool,
    /// Whether it reads upwards.
    pub turned: bool,
}

impl Lettering {
    pub const TICK: Self = Self {
        size: 11.0,
        colour: MUTED,
        bold: false,
        turned: false,
    };
    pub const LABEL: Self = Self {
        size: 12.0,
        colour: INK,
        ..Self::TICK
    };
    pub const TITLE: Self = Self {
        size: 13.0,
        bold: true,
        ..Self::LABEL
    };

    /// In the embedded font. A browser's own is seldom wider.
    pub fn width(self, text: &str) -> f64 {
        let size = self.font().box_size(&plain(text));
        size.map_or(0.0, |(width, _)| f64::from(width) / UNITS_PER_PIXEL)
    }

    /// The text, cut to fit a width.
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.to_owned();
        }
        let ends: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        let fits = |&end: &usize| self.width(&format!("{}…", &text[..end])) <= width;
        let kept = ends.partition_point(fits).saturating_sub(1);
        format!("{}…", &text[..ends.get(kept).map_or(0, |&end| end)])
    }

    fn font(self) -> FontDesc<'static> {
        static EMBEDDED: Once = Once::new();
        EMBEDDED.call_once(|| {
            let faces = [
                (FontStyle::Normal, dejavu::sans::regular()),
                (FontStyle::Bold, dejavu::sans::bold()),
            ];
            for (style, bytes) in faces {
                let outcome = plotters::style::register_font(FONT, style, bytes);
                assert!(outcome.is_ok(), "the embedded font is valid");
            }
        });
        let size = (self.size * LINE_PER_EM * UNITS_PER_PIXEL).round();
        let style = match self.bold {
            true => FontStyle::Bold,
            false => FontStyle::Normal,
        };
        let font = FontDesc::new(FONT.into(), size, style);
        match self.turned {
            true => font.transform(FontTransform::Rotate270),
            false => font,
        }
    }
}

enum Shape {
    Path(Vec<Point>, ShapeStyle),
    Dashes(Vec<Point>, ShapeStyle),
    Box(Point, Point, ShapeStyle),
    Circle(Point, f64, ShapeStyle),
    Text(String, Point, HPos, Lettering),
}

/// Shapes in the order of painting.
#[derive(Default)]
pub(super) struct Canvas {
    width: f64,
    height: f64,
    /// Each with the top of its panel.
    shapes: Vec<(f64, Shape)>,
}

/// A line of a width in pixels.
pub(super) fn stroke(colour: impl Color, width: f64) -> ShapeStyle {
    colour.stroke_width(units(width) as u32)
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            shapes: Vec::new(),
        }
    }

    pub fn stack(panels: impl Iterator<Item = Self>) -> Self {
        panels.fold(Self::default(), |mut all, panel| {
            let shapes = panel.shapes.into_iter();
            (all.shapes).extend(shapes.map(|(top, shape)| (top + all.height, shape)));
            all.width = all.width.max(panel.width);
            all.height += panel.height;
            all
        })
    }

    pub fn path(&mut self, points: impl Into<Vec<Point>>, style: ShapeStyle) {
        self.shapes.push((0.0, Shape::Path(points.into(), style)));
    }

    pub fn dashes(&mut self, points: impl Into<Vec<Point>>, style: ShapeStyle) {
        self.shapes.push((0.0, Shape::Dashes(points.into(), style)));
    }

    pub fn fill(&mut self, (x0, y0): Point, (x1, y1): Point, colour: impl Color) {
        let (from, to) = ((x0.min(x1), y0.min(y1)), (x0.max(x1), y0.max(y1)));
        let shape = Shape::Box(from, to, colour.filled());
        self.shapes.push((0.0, shape));
    }

    pub fn circle(&mut self, centre: Point, radius: f64, style: ShapeStyle) {
        let shape = Shape::Circle(centre, radius, style);
        self.shapes.push((0.0, shape));
    }

    /// `at` is level with the middle of the letters.
    pub fn text(&mut self, text: &str, at: Point, anchor: HPos, lettering: Lettering) {
        if !text.is_empty() {
            let shape = Shape::Text(plain(text).into_owned(), at, anchor, lettering);
            self.shapes.push((0.0, shape));
        }
    }

    pub fn svg(&self) -> String {
        let (width, height) = self.size();
        let mut svg = String::new();
        self.paint(
            &SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area(),
            true,
        );
        let in_units = format!(r#"width="{width}" height="{height}""#);
        let in_pixels = format!(r#"width="{}" height="{}""#, self.width, self.height);
        svg.replacen(&in_units, &in_pixels, 1)
    }

    /// At twice the nominal size, each dot the mean of four, which smooths the edges.
    pub fn png(&self) -> Vec<u8> {
        const CHANNELS: usize = 3;
        let (width, height) = self.size();
        let stride = width as usize * CHANNELS;
        let mut fine = vec![0; stride * height as usize];
        // The bitmap backend's mitres have no limit, and would shoot out of every sharp peak.
        self.paint(
            &BitMapBackend::with_buffer(&mut fine, (width, height)).into_drawing_area(),
            false,
        );
        let mut dots = Vec::with_capacity(fine.len() / 4);
        for rows in fine.chunks_exact(2 * stride) {
            let starts = (0..stride).step_by(2 * CHANNELS);
            for at in starts.flat_map(|start| start..start + CHANNELS) {
                let four = [at, at + CHANNELS, at + stride, at + stride + CHANNELS];
                dots.push((four.map(|at| u16::from(rows[at])).iter().sum::<u16>() / 4) as u8);
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width / 2, height / 2);
        encoder.set_color(png::ColorType::Rgb);
        (encoder.write_header())
            .and_then(|mut writer| writer.write_image_data(&dots))
            .expect("an image of the stated size can be written to memory");
        file
    }

    fn size(&self) -> (u32, u32) {
        let whole = |pixels: f64| units(pixels.ceil().max(1.0)) as u32;
        (whole(self.width), whole(self.height))
    }

    fn paint<Backend: DrawingBackend>(&self, area: &DrawingArea<Backend, Shift>, joins: bool) {
        let mut shapes = self.shapes.iter();
        (area.fill(&WHITE))
            .and_then(|()| shapes.try_for_each(|(top, shape)| shape.paint(area, *top, joins)))
            .and_then(|()| area.present())
            .expect("painting into memory cannot fail");
    }
}

impl Shape {
    fn paint<Backend: DrawingBackend>(
        &self,
        area: &DrawingArea<Backend, Shift>,
        top: f64,
        joins: bool,
    ) -> Result<(), DrawingAreaErrorKind<Backend::ErrorType>> {
        let place = |&(x, y): &Point| (units(x), units(y + top));
        let along = |points: &[Point]| points.iter().map(place).collect::<Vec<_>>();
        let line = |points: &[(i32, i32)], style| match joins {
            true => area.draw(&PathElement::new(points, style)),
            false => {
                (points.windows(2)).try_for_each(|ends| area.draw(&PathElement::new(ends, style)))
            }
        };
        match self {
            Self::Path(points, style) => line(&along(points), *style),
            Self::Dashes(points, style) => {
                let dashes = DashedLineSeries::new(along(points), units(6.0), units(4.0), *style);
                dashes.into_iter().try_for_each(|dash| area.draw(&dash))
            }
            Self::Box(from, to, style) => {
                area.draw(&Rectangle::new([place(from), place(to)], *style))
            }
            Self::Circle(centre, radius, style) => {
                area.draw(&Circle::new(place(centre), units(*radius), *style))
            }
            Self::Text(text, at, anchor, lettering) => {
                let style = lettering.font().color(&lettering.colour);
                let style = style.pos(Pos::new(*anchor, VPos::Center));
                area.draw_text(text, &style, place(at))
            }
        }
    }
}
