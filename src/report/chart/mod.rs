//! Charts, as SVG or PNG.
//!
//! A [`Chart`] says what to show. `frame`, `marks` and `heat` lay it out as shapes on a canvas,
//! which plotters then paints.

mod axis;
mod canvas;
mod frame;
mod heat;
mod marks;

pub(super) use axis::{Axis, Quantity};
pub(super) use heat::Cell;
pub(super) use marks::Series;

use crate::{Error, Result};
use canvas::Canvas;
use frame::Frame;
use heat::Heat;
use std::path::Path;

/// One panel, with its title, axes and legend.
#[derive(Debug, Clone)]
pub(super) struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    size: (u32, u32),
    series: Vec<Series>,
    /// Ranges of x, each with its name in the legend.
    shaded: Vec<(f64, f64, String)>,
    /// Values of x, each with its label.
    marked: Vec<(f64, String)>,
    heat: Option<Heat>,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            size: (560, 360),
            series: Vec::new(),
            shaded: Vec::new(),
            marked: Vec::new(),
            heat: None,
        }
    }

    /// A grid of cells between two axes of categories, coloured along `value`.
    pub fn heat_map(
        title: impl Into<String>,
        x: Axis,
        y: Axis,
        value: Axis,
        cells: impl IntoIterator<Item = Cell>,
    ) -> Self {
        let cells = cells.into_iter().collect();
        Self {
            heat: Some(Heat { value, cells }),
            ..Self::new(title, x, y)
        }
    }

    /// The size in pixels, less the legend, which adds its own rows.
    #[must_use]
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = (width, height);
        self
    }

    /// Adds a series on top of the earlier ones. It takes the next colour unless it has its own.
    #[must_use]
    pub fn add(mut self, series: Series) -> Self {
        let coloured = self.series.iter().filter(|known| !known.is_guide());
        let series = series.or_colour(coloured.count());
        self.series.push(series);
        self
    }

    /// Shades a range of x.
    #[must_use]
    pub fn shade(mut self, from: f64, to: f64, name: impl Into<String>) -> Self {
        self.shaded.push((from, to, name.into()));
        self
    }

    /// Draws a labelled rule at a value of x.
    #[must_use]
    pub fn mark(mut self, x: f64, label: impl Into<String>) -> Self {
        self.marked.push((x, label.into()));
        self
    }

    /// An `<svg>` element, in which all text is escaped.
    pub fn svg(&self) -> String {
        self.draw().svg()
    }

    fn draw(&self) -> Canvas {
        let mut frame = Frame::new(self);
        match &self.heat {
            Some(heat) => heat.draw(&mut frame),
            None => {
                frame.grid();
                marks::draw(self, &mut frame);
            }
        }
        frame.finish()
    }
}

/// The kind of image file that a path asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ImageFormat {
    Svg,
    Png,
}

impl ImageFormat {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        match extension.to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::in_file(path, "a plot's name ends in .svg or .png")),
        }
    }
}

/// The contents of an image file with these panels, one below the other.
pub(super) fn encode(panels: &[Chart], path: &Path) -> Result<Vec<u8>> {
    let format = ImageFormat::of(path)?;
    let canvas = Canvas::stack(panels.iter().map(Chart::draw));
    Ok(match format {
        ImageFormat::Svg => canvas.svg().into_bytes(),
        ImageFormat::Png => canvas.png(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(name: &str, points: &[(f64, f64)]) -> Chart {
        Chart::new(name, Axis::log(name), Axis::linear(name))
            .add(Series::line(name, points.iter().copied()))
            .add(Series::points(name, points.iter().copied()))
            .shade(1.0, 2.0, name)
            .mark(2.0, name)
    }

    #[test]
    fn hostile_names_stay_text() {
        let svg = chart("<script>\u{1b}[31m", &[(1.0, 1.0), (4.0, 2.0)]).svg();
        assert!(svg.contains("&lt;script&gt;"));
        assert!(!svg.contains("<script") && !svg.contains('\u{1b}'));
    }

    #[test]
    fn points_that_an_axis_cannot_show_are_left_out() {
        let unfit = [(0.0, 1.0), (1.0, f64::NAN), (f64::INFINITY, 1.0)];
        let circles = |points: &[_]| chart("", points).svg().matches("<circle").count();
        assert_eq!(circles(&unfit), 0);
        assert_eq!(circles(&[(3.0, 3.0)]), 2, "a lone point of a line shows");
    }

    #[test]
    fn the_size_does_not_grow_with_points_that_coincide() {
        let many: Vec<_> = (0..100_000).map(|at| (1.0 + f64::from(at), 5.0)).collect();
        assert!(chart("", &many).svg().len() < 100_000);
    }

    #[test]
    fn panels_stack_into_a_png() {
        let panel = chart("", &[(1.0, 1.0), (4.0, 2.0)]).size(200, 150);
        let bytes = encode(&[panel.clone(), panel], Path::new("plot.PNG")).unwrap();
        let image = png::Decoder::new(std::io::Cursor::new(bytes));
        assert_eq!(image.read_info().unwrap().info().size(), (400, 600));
        assert!(encode(&[], Path::new("plot.pdf")).is_err());
    }
}
