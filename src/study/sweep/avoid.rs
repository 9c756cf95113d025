//! The values to avoid, in sets that have one cause and can be said in a few words.

use super::outliers::SlowValue;
use super::pattern::{Marked, Match, Pattern};
use super::sample::Sample;
use crate::study::Cause;
use indexmap::IndexMap;

/// Values of one variable that are slow alike, with the other variables held.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SlowSet {
    /// The variable, as a place in the result's `variables`.
    pub variable: usize,
    /// What the values have in common.
    pub pattern: Pattern,
    /// Whether the pattern holds over the whole sweep, and not just from the first value to the last.
    pub is_throughout: bool,
    /// How many values between those fit the pattern and are not slow: a tenth at most.
    pub exceptions: usize,
    /// The mechanism at most of them.
    pub cause: Cause,
    /// The values in order; at least one.
    pub values: Vec<SlowValue>,
}

impl SlowSet {
    /// The value at which there is most to gain; of those within 1% of that, the first.
    ///
    /// # Panics
    /// If `values` has been emptied.
    pub fn worst(&self) -> &SlowValue {
        let most = self.values.iter().map(|at| at.gain).fold(0.0, f64::max);
        let worst = self.values.iter().find(|at| at.gain * 1.01 >= most);
        worst.expect("a set has a value")
    }

    /// Its cause in a few words. Lines that are used in part at all but round values are those of
    /// misaligned rows.
    pub fn explanation(&self) -> &'static str {
        match (self.cause, self.pattern) {
            (Cause::PartialLines, Pattern::NotMultiples(_)) => {
                "rows are misaligned, so each uses only part of its first and last cache line"
            }
            (cause, _) => cause.explanation(),
        }
    }
}

/// The sets of a line, given what is slow at each of its places.
pub(super) fn sets(line: &[Sample<'_>], slow: &[Option<SlowValue>]) -> Vec<SlowSet> {
    let values: Vec<f64> = line.iter().map(|sample| sample.value).collect();
    let is_slow: Vec<bool> = slow.iter().map(Option::is_some).collect();
    let marked = Marked {
        values: &values,
        is_slow: &is_slow,
    };
    let mut by_cause = IndexMap::<Cause, Vec<usize>>::new();
    for (at, slow) in slow.iter().enumerate() {
        if let Some(slow) = slow {
            by_cause.entry(slow.cause).or_default().push(at);
        }
    }
    by_cause.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    let mut found: Vec<(Cause, Match)> = Vec::new();
    for (cause, mut places) in by_cause {
        // Where no mechanism stands out, a pattern that is already found explains the value.
        for (_, known) in found.iter_mut().filter(|_| cause == Cause::Other) {
            if marked.extend(known, &places) {
                places.retain(|at| known.places.binary_search(at).is_err());
            }
        }
        for new in marked.patterns(places) {
            let mut alike = found
                .iter_mut()
                .filter(|(_, known)| known.pattern == new.pattern);
            if !alike.any(|(_, known)| marked.extend(known, &new.places)) {
                found.push((cause, new));
            }
        }
    }
    let set = |(cause, Match { pattern, places }): (Cause, Match)| {
        let (first, last) = (places[0], places[places.len() - 1]);
        SlowSet {
            variable: line[first].variable,
            pattern,
            is_throughout: pattern.period().is_some()
                && marked.exceptions(pattern, (0..first).chain(last..line.len())) == 0,
            exceptions: marked.exceptions(pattern, first..last),
            cause,
            values: places.iter().filter_map(|&at| slow[at].clone()).collect(),
        }
    };
    found.into_iter().map(set).collect()
}
