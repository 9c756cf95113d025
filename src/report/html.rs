//! A page that needs no other file and no script: headings, text, tables and charts.

use super::figure::{DrawnFigure, Figure};
use super::plain;
use super::table::Table;
use askama::Template;

/// A page under construction. The template escapes all of its text.
#[derive(Template)]
#[template(path = "page.html")]
pub(super) struct Page {
    title: String,
    lead: String,
    blocks: Vec<Block>,
    figures: usize,
}

enum Block {
    Section(String),
    Subsection(String),
    Text(String),
    Notes(Vec<String>),
    Facts(Vec<(String, String)>),
    Tiles(Vec<(String, String)>),
    Entries(Vec<Entry>),
    Table(Table),
    Figures(Vec<DrawnFigure>),
    FoldStart(Fold),
    FoldEnd,
    ColumnsStart,
    NextColumn,
    ColumnsEnd,
}

/// An item of a ranking.
pub(super) struct Entry {
    /// What it is ranked by.
    pub figure: String,
    pub name: String,
    /// Where it comes from, and the fold that says more of that.
    pub source: String,
    pub anchor: Option<String>,
    pub facts: String,
    pub finding: String,
}

/// A part of the page that opens and closes on a click.
pub(super) struct Fold {
    summary: String,
    anchor: Option<String>,
    is_open: bool,
}

impl Fold {
    pub fn closed(summary: impl AsRef<str>) -> Self {
        Self {
            summary: owned(summary),
            anchor: None,
            is_open: false,
        }
    }

    pub fn open_if(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }

    /// Lets links lead into it, which opens it.
    pub fn anchored(self, anchor: Option<String>) -> Self {
        Self { anchor, ..self }
    }
}

fn owned(text: impl AsRef<str>) -> String {
    plain(text.as_ref()).into_owned()
}

fn pairs(
    pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> Vec<(String, String)> {
    let pairs = pairs.into_iter();
    pairs.map(|(a, b)| (owned(a), owned(b))).collect()
}

impl Page {
    pub fn new(title: impl AsRef<str>, lead: impl AsRef<str>) -> Self {
        Self {
            title: owned(title),
            lead: owned(lead),
            blocks: Vec::new(),
            figures: 0,
        }
    }

    /// Starts a part that the page's contents list.
    pub fn section(&mut self, heading: impl AsRef<str>) -> &mut Self {
        self.add(Block::Section(owned(heading)))
    }

    pub fn subsection(&mut self, heading: impl AsRef<str>) -> &mut Self {
        self.add(Block::Subsection(owned(heading)))
    }

    pub fn text(&mut self, paragraph: impl AsRef<str>) -> &mut Self {
        self.add(Block::Text(owned(paragraph)))
    }

    /// Warnings, set apart from the text.
    pub fn notes(&mut self, notes: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.add(Block::Notes(notes.into_iter().map(owned).collect()))
    }

    /// Terms, each with what is to be said of it.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> &mut Self {
        self.add(Block::Facts(pairs(facts)))
    }

    /// Large figures, each with its caption.
    pub fn tiles(
        &mut self,
        tiles: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> &mut Self {
        self.add(Block::Tiles(pairs(tiles)))
    }

    pub fn entries(&mut self, entries: impl IntoIterator<Item = Entry>) -> &mut Self {
        let printable = |entry: Entry| Entry {
            figure: owned(entry.figure),
            name: owned(entry.name),
            source: owned(entry.source),
            anchor: entry.anchor,
            facts: owned(entry.facts),
            finding: owned(entry.finding),
        };
        self.add(Block::Entries(entries.into_iter().map(printable).collect()))
    }

    pub fn table(&mut self, table: Table) -> &mut Self {
        self.add(Block::Table(table))
    }

    /// Numbered figures, side by side as far as they fit.
    pub fn charts(&mut self, charts: impl IntoIterator<Item: Into<Figure>>) -> &mut Self {
        let numbered = charts.into_iter().zip(self.figures + 1..);
        let figures = Vec::from_iter(numbered.map(|(chart, number)| chart.into().draw(number)));
        self.figures += figures.len();
        self.add(Block::Figures(figures))
    }

    /// Folds away what `fill` adds, if that is anything.
    pub fn fold(&mut self, fold: Fold, fill: impl FnOnce(&mut Self)) -> &mut Self {
        let start = self.blocks.len();
        fill(self);
        if self.blocks.len() > start {
            self.blocks.insert(start, Block::FoldStart(fold));
            self.add(Block::FoldEnd);
        }
        self
    }

    /// A table that opens on a click.
    pub fn folded(&mut self, summary: impl AsRef<str>, table: Table) -> &mut Self {
        self.fold(Fold::closed(summary), |page| {
            page.table(table);
        })
    }

    /// Two columns, or one above the other on a narrow screen.
    pub fn columns(&mut self, left: impl FnOnce(&mut Self), right: impl FnOnce(&mut Self)) {
        left(self.add(Block::ColumnsStart));
        right(self.add(Block::NextColumn));
        self.add(Block::ColumnsEnd);
    }

    pub fn render(&self) -> String {
        Template::render(self).expect("the template only formats strings")
    }

    /// Leaves out a block that holds nothing.
    fn add(&mut self, block: Block) -> &mut Self {
        let is_empty = match &block {
            Block::Notes(items) => items.is_empty(),
            Block::Entries(items) => items.is_empty(),
            Block::Figures(items) => items.is_empty(),
            Block::Facts(items) | Block::Tiles(items) => items.is_empty(),
            Block::Table(table) => table.is_empty(),
            _ => false,
        };
        if !is_empty {
            self.blocks.push(block);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::chart::{Axis, Chart};

    #[test]
    fn every_kind_of_block_escapes_its_text() {
        let hostile = "<script>\u{1b}";
        let mut table = Table::new(&[hostile]);
        table.add([hostile.to_owned()]);
        let mut page = Page::new(hostile, hostile);
        page.section(hostile).subsection(hostile).text(hostile);
        page.notes([hostile]).folded(hostile, table);
        page.tiles([(hostile, hostile)]).facts([(hostile, hostile)]);
        page.entries([Entry {
            figure: hostile.to_owned(),
            name: hostile.to_owned(),
            source: hostile.to_owned(),
            anchor: None,
            facts: hostile.to_owned(),
            finding: hostile.to_owned(),
        }]);
        let chart = Chart::new(hostile, Axis::linear(hostile), Axis::linear(hostile));
        page.charts([Figure::new(chart, hostile)]);
        let html = page.render();
        assert!(!html.contains("<script") && !html.contains('\u{1b}'));
        assert_eq!(html.matches("script&#62;").count(), 22);
    }
}
