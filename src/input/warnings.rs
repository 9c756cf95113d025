//! Warnings gathered over many rows, each told once.

use indexmap::IndexMap;

/// Sentences, with the number of rows that each is about.
#[derive(Debug, Default)]
pub(crate) struct Warnings(IndexMap<String, usize>);

impl Warnings {
    pub fn add(&mut self, sentence: &str) {
        match self.0.get_mut(sentence) {
            Some(rows) => *rows += 1,
            None => _ = self.0.insert(sentence.to_owned(), 1),
        }
    }

    /// Each sentence once, saying how many of `total` rows it is about.
    pub fn finish(self, total: usize) -> impl Iterator<Item = String> {
        self.0.into_iter().map(move |(sentence, rows)| match total {
            1 => sentence,
            _ => format!("{rows} of {total} rows: {sentence}"),
        })
    }
}
