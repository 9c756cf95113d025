//! What one panel shows.

use super::axis::Axis;
use super::series::Series;
use super::style::GREY;
use indexmap::IndexMap;

/// One cell of a heat map, by the numbers of its categories.
#[derive(Debug, Clone, Copy)]
pub(in crate::report) struct Cell {
    pub x: usize,
    pub y: usize,
    pub value: Option<f64>,
    /// Whether the value is unvalidated.
    pub hatched: bool,
    /// The name of the region that it lies in, and a shorter one.
    pub region: &'static str,
    pub short_region: &'static str,
}

/// One panel, with its title, axes and legend.
#[derive(Debug, Clone, Default)]
pub(in crate::report) struct Chart {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) size: (u32, u32),
    pub(super) series: Vec<Series>,
    /// By their name in the legend: ranges of x.
    pub(super) shaded: IndexMap<String, Vec<[f64; 2]>>,
    /// What the legend says in words alone.
    pub(super) notes: Vec<String>,
    /// Whether the legend leaves those two out.
    pub(super) is_explained_above: bool,
    /// Values of x in order, each with its label.
    pub(super) marked: Vec<(f64, String)>,
    /// The axis of a heat map's colours.
    pub(super) heat: Option<Axis>,
    pub(super) cells: Vec<Cell>,
    /// The name of the hatched cells in the legend.
    pub(super) hatching: String,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let mut chart = Self::default().size(560, 360);
        (chart.title, chart.x, chart.y) = (title.into(), x, y);
        chart
    }

    /// For a bar beside each name: as wide as a page, and as tall as they need.
    pub fn of_bars(title: &str, x: Axis, names: Vec<impl Into<String>>) -> Self {
        let height = 110 + 32 * names.len() as u32;
        Self::new(title, x, Axis::categories("", names)).size(1100, height)
    }

    /// A grid of cells between two axes of categories, coloured along `value`.
    pub fn heat_map(
        title: impl Into<String>,
        x: Axis,
        y: Axis,
        value: Axis,
        cells: impl IntoIterator<Item = Cell>,
    ) -> Self {
        let mut chart = Self::new(title, x, y);
        (chart.heat, chart.cells) = (Some(value), Vec::from_iter(cells));
        chart
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.size.0
    }

    /// Adds a line below the title.
    pub fn subtitle(mut self, text: impl Into<String>) -> Self {
        self.subtitle = text.into();
        self
    }

    /// Says what the hatched cells are.
    pub fn hatching(mut self, name: impl Into<String>) -> Self {
        self.hatching = name.into();
        self
    }

    /// The size in pixels, less the legend and the labels of rules, which add their own rows.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = (width, height);
        self
    }

    /// Adds a series on top of the earlier ones. It takes the next colour unless it has its own.
    pub fn add(mut self, mut series: Series) -> Self {
        if series.colour.is_none() {
            let coloured = self.series.iter().filter(|one| one.colour != Some(GREY));
            series = series.colour(coloured.count());
        }
        self.series.push(series);
        self
    }

    /// Shades a range of x.
    pub fn shade(mut self, from: f64, to: f64, name: impl Into<String>) -> Self {
        self.shaded.entry(name.into()).or_default().push([from, to]);
        self
    }

    /// Adds to the legend what holds for the whole panel.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// Leaves the shaded ranges and the notes out of the legend, since the panel above has them.
    pub fn explained_above(mut self) -> Self {
        self.is_explained_above = true;
        self
    }

    /// Draws a numbered rule at a value of x, and lists its label above the frame.
    pub fn mark(mut self, x: f64, label: impl Into<String>) -> Self {
        self.marked.push((x, label.into()));
        self.marked.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }
}
