//! A chart on a page, with its caption and the links that save it and its data.

use super::chart::Chart;
use super::{csv, plain};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

/// What would end or change a link's data, or be taken for markup.
const SPECIAL: &AsciiSet = &CONTROLS
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'<')
    .add(b'>');
const LONGEST_FILE_NAME: usize = 60;

pub(super) struct Figure {
    chart: Chart,
    caption: String,
    data: Option<Vec<Value>>,
}

impl From<Chart> for Figure {
    fn from(chart: Chart) -> Self {
        let caption = format!("{}.", chart.title());
        Self::new(chart, caption)
    }
}

impl Figure {
    pub fn new(chart: Chart, caption: impl AsRef<str>) -> Self {
        Self {
            chart,
            caption: plain(caption.as_ref()).into_owned(),
            data: None,
        }
    }

    /// Saves these JSON rows in place of the bare points, which do not say what they stand for.
    pub fn with_data(mut self, rows: impl IntoIterator<Item = Value>) -> Self {
        self.data = Some(Vec::from_iter(rows));
        self
    }

    /// The links hold their files, so that they work with no script and no server.
    pub fn draw(self, number: usize) -> DrawnFigure {
        let (svg, title) = (self.chart.svg(), self.chart.title());
        let rows = self.data.unwrap_or_else(|| self.chart.data());
        let mut table = Vec::new();
        csv::write(|| rows.iter(), &mut table).expect("rows can be written to memory");
        DrawnFigure {
            // Quotes within text are entities, so these are all around attributes.
            svg_link: link("image/svg+xml", &svg.replace('"', "'")),
            csv_link: link("text/csv", &String::from_utf8_lossy(&table)),
            file_name: file_name(number, title),
            title: plain(title).into_owned(),
            width: self.chart.width(),
            caption: self.caption,
            number,
            svg,
        }
    }
}

pub(super) struct DrawnFigure {
    pub number: usize,
    pub title: String,
    pub caption: String,
    pub width: u32,
    /// Without its extension.
    pub file_name: String,
    /// These three escape their own text.
    pub svg: String,
    pub svg_link: String,
    pub csv_link: String,
}

fn link(kind: &str, contents: &str) -> String {
    let contents = utf8_percent_encode(contents, SPECIAL);
    format!("data:{kind};charset=utf-8,{contents}")
}

fn file_name(number: usize, title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    let mut name = format!("figure-{number}-{}", words.to_lowercase());
    name.truncate(LONGEST_FILE_NAME);
    name.trim_end_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::chart::{Axis, Quantity, Series};
    use percent_encoding::percent_decode_str;

    #[test]
    fn the_links_hold_the_chart_and_its_points_and_names_stay_text() {
        let name = "=a(\"<b>\") & 'µ' #1 50%";
        let time = Axis::linear("Time").quantity(Quantity::Time);
        let chart = Chart::new(format!("../{name}"), time, Axis::categories("", [name]));
        let drawn = Figure::from(chart.add(Series::bars(name, [(2.5, 0.0)]))).draw(7);
        let saved = |link: &str| {
            assert!(!link.contains(['"', '<', '&', '#', '\n']), "{link}");
            let contents = percent_decode_str(link.split_once(',').unwrap().1);
            contents.decode_utf8().unwrap().into_owned()
        };
        assert_eq!(drawn.file_name, "figure-7-a-b-1-50");
        assert_eq!(saved(&drawn.svg_link).replace('\'', "\""), drawn.svg);
        let cell = "\"'=a(\"\"<b>\"\") & 'µ' #1 50%\"";
        assert_eq!(
            saved(&drawn.csv_link),
            format!("series,drawn as,Time (ns),y\n{cell},bars,2.5,{cell}\n")
        );
    }
}
