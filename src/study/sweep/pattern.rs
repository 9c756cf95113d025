//! What some values of a sweep have in common, such as being multiples of 4096.

/// The fewest values that make a pattern.
const FEWEST: usize = 3;
/// At most one in so many of the values that a pattern names may be no slow one.
const ONE_IN: usize = 10;
/// The farthest from a multiple that is near it.
const NEAREST: u64 = 8;

/// What the values of a set have in common, from its first to its last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Pattern {
    /// They are the multiples of a number.
    Multiples(u64),
    /// They lie around the multiples of a number.
    NearMultiples {
        /// The number.
        of: u64,
        /// How far from a multiple they reach.
        within: u64,
    },
    /// They are all but the multiples of a number, as when rows have to be aligned.
    NotMultiples(u64),
    /// They are the powers of two.
    PowersOfTwo,
    /// They are neighbours in the sweep.
    Range,
    /// Nothing.
    Listed,
}

impl Pattern {
    /// The name in JSON, such as `not_multiples`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The number whose multiples it speaks of.
    pub fn period(self) -> Option<u64> {
        match self {
            Self::Multiples(of) | Self::NearMultiples { of, .. } | Self::NotMultiples(of) => {
                Some(of)
            }
            Self::PowersOfTwo | Self::Range | Self::Listed => None,
        }
    }

    pub(super) fn names(self, value: f64) -> bool {
        let whole = (value > 0.0 && value.fract() == 0.0).then_some(value as u64);
        whole.is_some_and(|whole| match self {
            Self::Multiples(of) => whole % of == 0,
            Self::NearMultiples { of, within } => {
                whole > within && (whole + within) % of <= 2 * within
            }
            Self::NotMultiples(of) => whole % of != 0,
            Self::PowersOfTwo => whole.is_power_of_two(),
            Self::Range | Self::Listed => false,
        })
    }
}

/// A pattern, with the places of the values that it stands for.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Match {
    pub pattern: Pattern,
    pub places: Vec<usize>,
}

/// The values of a line in order, and which of them are slow, for whatever cause.
pub(super) struct Marked<'a> {
    pub values: &'a [f64],
    pub is_slow: &'a [bool],
}

impl Marked<'_> {
    /// Divides some slow places among as few patterns as will do.
    pub fn patterns(&self, mut places: Vec<usize>) -> Vec<Match> {
        let mut found = Vec::new();
        while let Some(best) = self.best(&places) {
            places.retain(|at| best.places.binary_search(at).is_err());
            found.push(best);
        }
        if let (Some(first), Some(last)) = (places.first(), places.last()) {
            let is_range = places.len() >= FEWEST && last - first + 1 == places.len();
            let pattern = if is_range {
                Pattern::Range
            } else {
                Pattern::Listed
            };
            found.push(Match { pattern, places });
        }
        found
    }

    /// Adds to a match the places that its pattern names, if it then still fits.
    pub fn extend(&self, known: &mut Match, more: &[usize]) -> bool {
        let mut places = [&known.places, more].concat();
        places.sort_unstable();
        let wider = self.fit(known.pattern, &places);
        wider.map(|(wider, _)| *known = wider).is_some()
    }

    /// How many of the values that a pattern names at these places are not slow.
    pub fn exceptions(&self, pattern: Pattern, places: impl Iterator<Item = usize>) -> usize {
        let named = places.filter(|&at| pattern.names(self.values[at]));
        named.filter(|&at| !self.is_slow[at]).count()
    }

    /// The pattern that stands for most of these places; of equals, the one that names fewest.
    fn best(&self, places: &[usize]) -> Option<Match> {
        let last = self.values[*places.last()?] as u64;
        let powers = (1..=last.checked_ilog2()?).rev().map(|power| 1 << power);
        let firsts = places.iter().take(FEWEST).map(|&at| self.values[at] as u64);
        let multiples = powers.clone().chain(firsts.filter(|&first| first > 2));
        let near = powers.clone().flat_map(|of| {
            (1..=NEAREST.min(of / 8)).map(move |within| Pattern::NearMultiples { of, within })
        });
        let candidates = (multiples.map(Pattern::Multiples))
            .chain([Pattern::PowersOfTwo])
            .chain(powers.rev().map(Pattern::NotMultiples))
            .chain(near);
        let fits = candidates.filter_map(|pattern| self.fit(pattern, places));
        let best = fits.min_by_key(|(_, score)| std::cmp::Reverse(*score));
        best.map(|(found, _)| found)
    }

    /// A pattern fits if nearly all that it names is slow, and most of what lies between is not.
    fn fit(&self, pattern: Pattern, places: &[usize]) -> Option<(Match, usize)> {
        let named = |at: &usize| pattern.names(self.values[*at]);
        let places: Vec<usize> = places.iter().copied().filter(named).collect();
        let span = *places.first()?..=*places.get(FEWEST - 1..)?.last()?;
        let exceptions = self.exceptions(pattern, span.clone());
        let between = span.filter(|at| !named(at));
        let spared = between.clone().filter(|&at| !self.is_slow[at]).count();
        let tells_apart = match between.count() {
            // A sweep that doubles has nothing between.
            0 => pattern == Pattern::PowersOfTwo,
            between => 2 * spared >= between,
        };
        let fits = tells_apart && exceptions * ONE_IN <= places.len();
        let score = places.len().saturating_sub(exceptions);
        fits.then_some((Match { pattern, places }, score))
    }
}
