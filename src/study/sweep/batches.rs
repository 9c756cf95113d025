//! Predicting a sweep's points in order, a batch at a time, so that each can be shown when it is done.

use super::Point;
use super::run::{Analysed, Runner};
use crate::Result;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Batches grow until they take this long, or have so many points.
const BATCH_TIME: Duration = Duration::from_secs(1);
const MAX_BATCH: usize = 256;
/// The most analyses that are kept for later batches.
const MAX_KEPT: usize = 4096;

/// Told how many points are done, and of how many.
pub(super) type Progress = dyn Fn(u64, u64) + Send + Sync;

impl Runner<'_> {
    /// Hands the points at these places to `take`, and gives the warnings about them.
    pub fn points(
        &self,
        places: &[usize],
        progress: &Progress,
        mut take: impl FnMut(Vec<Point>) -> Result<()>,
    ) -> Result<Vec<String>> {
        // The last place that needs each analysis.
        let lasts: IndexMap<_, _> = places
            .iter()
            .map(|&place| (self.grid.first_alike(place), place))
            .collect();
        let groups = Vec::from_iter(lasts.values().copied());
        if let Some(fault) = groups
            .par_iter()
            .find_map_first(|&place| self.check(place).err())
        {
            return Err(fault);
        }
        let (done, total) = (AtomicU64::new(0), places.len() as u64);
        progress(0, total);
        let (mut analysed, mut kinds) = (FxHashMap::<usize, Analysed>::default(), Kinds::default());
        let (mut rest, mut size) = (places, rayon::current_num_threads());
        while !rest.is_empty() {
            let (batch, start) = (
                rest.split_off(..size.min(rest.len())).unwrap_or_default(),
                Instant::now(),
            );
            let wanted = batch.iter().map(|&place| self.grid.first_alike(place));
            let missing = Vec::from_iter(
                wanted
                    .filter(|group| !analysed.contains_key(group))
                    .collect::<IndexSet<_>>(),
            );
            // Without the fuse, an interrupt would have to unwind from each point that is left.
            let more = missing.par_iter().with_max_len(1).panic_fuse();
            analysed.extend(
                more.map(|&group| (group, self.analyse(lasts[&group])))
                    .collect::<Vec<_>>(),
            );
            let answers = batch.par_iter().with_max_len(1).panic_fuse().map(|&place| {
                let answer = self.answer(place, &analysed[&self.grid.first_alike(place)]);
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                answer
            });
            let answers: Vec<_> = answers
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Result<_>>()?;
            take(
                answers
                    .into_iter()
                    .map(|(point, remarks)| kinds.add(point, remarks))
                    .collect(),
            )?;
            let (next, is_full) = (
                rest.first().copied().unwrap_or(usize::MAX),
                analysed.len() > MAX_KEPT,
            );
            analysed
                .retain(|group, _| lasts[group] >= next && !(is_full && missing.contains(group)));
            if start.elapsed() < BATCH_TIME {
                size = (2 * size).min(MAX_BATCH.max(size));
            }
        }
        let told = kinds.0.into_values().map(|(sentence, first, count)| {
            match (count, self.grid.label(first)) {
                (1, first) => format!("at {first}: {sentence}"),
                (_, first) => format!("at {count} of {total} points, first at {first}: {sentence}"),
            }
        });
        Ok(self.left_out().chain(told).collect())
    }
}

/// Each kind of warning once, with its first point and the count of them. Those that differ only in their
/// figures are of one kind.
#[derive(Default)]
struct Kinds(IndexMap<String, (String, usize, usize)>);

impl Kinds {
    fn add(&mut self, point: Point, remarks: Vec<String>) -> Point {
        let kind = |sentence: String| {
            (
                sentence.replace(|c: char| c.is_ascii_digit() || c == '.', ""),
                sentence,
            )
        };
        let mut own = IndexMap::new();
        for (kind, sentence) in remarks.into_iter().map(kind) {
            own.entry(kind).or_insert(sentence);
        }
        for (kind, sentence) in own {
            self.0.entry(kind).or_insert((sentence, point.place, 0)).2 += 1;
        }
        point
    }
}
