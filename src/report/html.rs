//! A page that needs no other file: headings, text, tables and charts.

use super::chart::Chart;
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
}

enum Block {
    Section(String),
    Subsection(String),
    Text(String),
    Notes(Vec<String>),
    Facts(Vec<(String, String)>),
    Tiles(Vec<(String, String)>),
    /// Folded away under its summary, if it has one.
    Table(Option<String>, Table),
    /// SVG, which escapes its own text.
    Charts(Vec<String>),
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

    pub fn table(&mut self, table: Table) -> &mut Self {
        self.add(Block::Table(None, table))
    }

    /// A table that opens on a click.
    pub fn folded(&mut self, summary: impl AsRef<str>, table: Table) -> &mut Self {
        self.add(Block::Table(Some(owned(summary)), table))
    }

    /// Charts, side by side as far as they fit.
    pub fn charts(&mut self, charts: impl IntoIterator<Item = Chart>) -> &mut Self {
        let charts = charts.into_iter().map(|chart| chart.svg());
        self.add(Block::Charts(charts.collect()))
    }

    pub fn render(&self) -> String {
        Template::render(self).expect("the template only formats strings")
    }

    /// Leaves out a block that holds nothing.
    fn add(&mut self, block: Block) -> &mut Self {
        let is_empty = match &block {
            Block::Notes(items) | Block::Charts(items) => items.is_empty(),
            Block::Facts(items) | Block::Tiles(items) => items.is_empty(),
            Block::Table(_, table) => table.is_empty(),
            Block::Section(_) | Block::Subsection(_) | Block::Text(_) => false,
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

    #[test]
    fn every_kind_of_block_escapes_its_text() {
        let hostile = "<script>\u{1b}";
        let mut table = Table::new(&[hostile]);
        table.add([hostile.to_owned()]);
        let mut page = Page::new(hostile, hostile);
        page.section(hostile).subsection(hostile).text(hostile);
        page.notes([hostile]).folded(hostile, table);
        page.tiles([(hostile, hostile)]).facts([(hostile, hostile)]);
        let html = page.render();
        assert!(!html.contains("<script") && !html.contains('\u{1b}'));
        assert_eq!(html.matches("script&#62;").count(), 15);
    }
}
