//! Charts as SVG and PNG files.

use super::layout;
use super::panel::Chart;
use super::style::PX;
use crate::{Error, Result};
use plotters::prelude::*;
use std::path::Path;

/// The kind of image file that a path asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum ImageFormat {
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
pub(in crate::report) fn encode(panels: &[Chart], path: &Path) -> Result<Vec<u8>> {
    Ok(match ImageFormat::of(path)? {
        ImageFormat::Svg => svg(panels).into_bytes(),
        ImageFormat::Png => png(panels),
    })
}

impl Chart {
    /// An `<svg>` element, in which all text is escaped.
    pub fn svg(&self) -> String {
        svg(std::slice::from_ref(self))
    }
}

pub(in crate::report) fn svg(panels: &[Chart]) -> String {
    let (size, mut svg) = (layout::size(panels), String::new());
    let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    layout::draw(&root, panels, true).expect("drawing into memory cannot fail");
    drop(root);
    let stated = |unit| format!(r#"width="{}" height="{}""#, size.0 / unit, size.1 / unit);
    // plotters repeats the font and SVG's own defaults on every shape, which is a third of the file.
    const FONT: &str = r#" font-family="sans-serif""#;
    let needless = [
        FONT,
        r#" opacity="1""#,
        r#" stroke="none""#,
        r#" stroke-width="1""#,
    ];
    let svg = needless.iter().fold(svg, |svg, part| svg.replace(part, ""));
    svg.replacen(&stated(1), &(stated(PX as u32) + FONT), 1)
}

/// At twice the nominal size, each dot the mean of four, which smooths the edges.
fn png(panels: &[Chart]) -> Vec<u8> {
    const CHANNELS: usize = 3;
    let (width, height) = layout::size(panels);
    let stride = width as usize * CHANNELS;
    let mut fine = vec![0; stride * height as usize];
    let root = BitMapBackend::with_buffer(&mut fine, (width, height)).into_drawing_area();
    // The bitmap backend's mitres have no limit, and would shoot out of every sharp peak.
    layout::draw(&root, panels, false).expect("drawing into memory cannot fail");
    drop(root);
    let mut dots = Vec::with_capacity(fine.len() / 4);
    for rows in fine.chunks_exact(2 * stride) {
        for at in (0..stride).filter(|at| at % (2 * CHANNELS) < CHANNELS) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::chart::{axis::Axis, series::Series};

    fn chart(name: &str, points: &[(f64, f64)]) -> Chart {
        Chart::new(name, Axis::log(name), Axis::linear(name))
            .add(Series::line(name, points.iter().copied()))
            .add(Series::points(name, points.iter().copied()))
            .add(Series::band(
                name,
                points.iter().map(|&(x, y)| (x, [y / 2.0, y])),
            ))
            .shade(1.0, 2.0, name)
            .note(format!("{name}!"))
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
        let circles = |points: &[_]| {
            let mut chart = chart("", points);
            chart.marked.clear();
            chart.svg().matches("<circle").count()
        };
        assert_eq!(circles(&unfit), 0);
        assert_eq!(circles(&[(3.0, 3.0)]), 2, "a lone point of a line shows");
    }

    #[test]
    fn no_range_is_too_small_or_too_large() {
        let ends = [0.0, -1.0, 1.0, 5e-324, f64::MIN, f64::MAX];
        for (a, b) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
            assert!(!chart("", &[(a, a), (b, b)]).svg().contains("NaN"));
        }
    }

    #[test]
    fn the_size_does_not_grow_with_points_that_coincide() {
        let many: Vec<_> = (0..100_000).map(|at| (1.0 + f64::from(at), 5.0)).collect();
        assert!(chart("", &many).svg().len() < 100_000);
    }

    #[test]
    fn a_band_breaks_where_it_has_no_edges() {
        let edges = [1.0, 1.0, f64::NAN, 1.0, 1.0].map(|low| [low, 2.0]);
        let band = Series::band("", (1..).map(f64::from).zip(edges));
        let chart = Chart::new("", Axis::linear(""), Axis::linear("")).add(band);
        assert_eq!(chart.svg().matches("<polygon").count(), 2);
    }

    #[test]
    fn every_label_shows_however_near_the_rules_are() {
        let chart = chart("", &[(1.0, 1.0), (4.0, 2.0)]);
        let svg = chart
            .mark(3.0, "first cliff")
            .mark(3.0, "second cliff")
            .svg();
        assert!(svg.contains("first cliff") && svg.contains("second cliff"));
    }

    #[test]
    fn panels_stack_into_a_png() {
        let line = Series::line("", [(1.0, 1.0), (4.0, 2.0)]);
        let panel = Chart::new("", Axis::log(""), Axis::linear(""))
            .add(line)
            .size(200, 150);
        let bytes = encode(&[panel.clone(), panel], Path::new("plot.PNG")).unwrap();
        let image = png::Decoder::new(std::io::Cursor::new(bytes));
        assert_eq!(image.read_info().unwrap().info().size(), (400, 600));
        assert!(encode(&[], Path::new("plot.pdf")).is_err());
    }
}
