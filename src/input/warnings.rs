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

    /// The warnings of some workloads, each with its name and its number of rows. Each sentence comes once,
    /// after the workloads that it is about unless it is about all.
    pub fn of_mix<'a>(
        workloads: impl ExactSizeIterator<Item = (&'a str, Self, usize)>,
    ) -> Vec<String> {
        let (all, mut sentences) = (workloads.len(), IndexMap::<_, Vec<String>>::new());
        for (name, own, total) in workloads {
            for (sentence, rows) in own.0 {
                let part = (rows < total).then(|| format!(" ({rows} of {total} rows)"));
                sentences
                    .entry(sentence)
                    .or_default()
                    .push(format!("{name}{}", part.unwrap_or_default()));
            }
        }
        let told = |(sentence, names): (String, Vec<String>)| match names.len() == all && all > 1 {
            true => sentence,
            false => format!("{}: {sentence}", names.join(", ")),
        };
        sentences.into_iter().map(told).collect()
    }

    /// Each sentence once, saying how many of `total` rows it is about.
    pub fn finish(self, total: usize) -> impl Iterator<Item = String> {
        self.0.into_iter().map(move |(sentence, rows)| match total {
            1 => sentence,
            _ => format!("{rows} of {total} rows: {sentence}"),
        })
    }
}
