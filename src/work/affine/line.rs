//! Follows a quantity along one axis: how long it lies on a line, and after how many places it repeats.

use crate::Error;
use crate::hash::draw;
use crate::statistics::gcd;
use std::ops::Range;

type Result<T, E = Error> = std::result::Result<T, E>;

/// The scattered places at which a period is checked: at least, and at most.
const CHECKS: [u64; 2] = [6, 16];
/// The most consecutive places that are read in search of one.
const PREFIX: u64 = 256;

/// How a quantity with several lanes at one place relates to that at another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    /// There is nothing to compare.
    Vacuous,
    Unlike,
    /// Its first lane moves by so much, and the others by multiples of `strays` more.
    Shifted {
        by: i64,
        strays: u128,
    },
}

impl Relation {
    const SAME: Self = Self::Shifted { by: 0, strays: 0 };

    fn is_parallel(self) -> bool {
        matches!(self, Self::Vacuous | Self::Shifted { strays: 0, .. })
    }
}

/// The first of some places at which something fails, given that it holds at their start. Steps that
/// grow by half fall in with no period.
pub(crate) fn run<E>(
    places: Range<u64>,
    mut holds: impl FnMut(u64) -> Result<bool, E>,
) -> Result<u64, E> {
    let mut good = places.start;
    while good + 1 < places.end {
        let tried = (good + (good - places.start) / 2 + 1).min(places.end - 1);
        if !holds(tried)? {
            return bisect(good..tried, holds);
        }
        good = tried;
    }
    Ok(places.end)
}

/// The same, given also that it fails at their end and turns only once.
pub(crate) fn bisect<E>(
    mut places: Range<u64>,
    mut holds: impl FnMut(u64) -> Result<bool, E>,
) -> Result<u64, E> {
    while places.start + 1 < places.end {
        let middle = places.start.midpoint(places.end);
        match holds(middle)? {
            true => places.start = middle,
            false => places.end = middle,
        }
    }
    Ok(places.end)
}

/// An axis of `count` places, and the relation of the quantity between any two of them.
pub(crate) struct Line<F> {
    pub count: u64,
    pub relation: F,
}

/// The first three straight stretches of an axis, as far as they were followed.
pub(crate) struct Runs {
    pub lengths: [u64; 3],
    /// The places after which they repeat, if perhaps shifted.
    pub period: Option<u64>,
}

impl<F: FnMut(u64, u64) -> Result<Relation>> Line<F> {
    /// Whether a place lies on the line through an earlier one and its neighbour.
    pub fn holds(&mut self, start: u64, place: u64) -> Result<bool> {
        let step = (self.relation)(start, start + 1)?;
        Ok(match (step, (self.relation)(start, place)?) {
            (_, Relation::Vacuous) => true,
            (Relation::Shifted { by: step, .. }, Relation::Shifted { by, strays: 0 }) => {
                i128::from(step) * i128::from(place - start) == by.into()
            }
            _ => false,
        })
    }

    fn run(&mut self, places: Range<u64>) -> Result<u64> {
        let start = places.start;
        Ok(run(places, |place| self.holds(start, place))? - start)
    }

    /// Those of a quantity that has left its first line by the place `broken`.
    pub fn runs(&mut self, broken: u64) -> Result<Runs> {
        let first = self.run(0..broken)?;
        let second = self.run(first..self.count)?;
        let (mut third, mut period, both) = (0, None, first + second);
        if first > 1 && second == first && self.is_shifted_after(first)? {
            period = Some(first);
        } else if both <= self.count / 2 {
            third = self.run(both..self.count)?;
            period = (third == first && self.is_shifted_after(both)?).then_some(both);
        }
        let lengths = [first, second, third];
        Ok(Runs { lengths, period })
    }

    /// Whether the second period is the first one, moved.
    fn is_shifted_after(&mut self, period: u64) -> Result<bool> {
        let within = (self.relation)(0, period - 1)?;
        let next = (self.relation)(period, 2 * period - 1)?;
        Ok((self.relation)(0, period)?.is_parallel() && (within == next || !within.is_parallel()))
    }

    /// The places after which it comes back to the very same, if about `affordable` reads show them.
    pub fn period(&mut self, affordable: u64) -> Result<Option<u64>> {
        let seeds = 1..=affordable.clamp(CHECKS[0], CHECKS[1]);
        let checks = Vec::from_iter(seeds.map(|seed| draw(seed, self.count)));
        let mut candidates = Vec::from_iter(self.of_remainder(&checks)?);
        if let Some(period) = self.first_repeating(&candidates, &checks)? {
            return Ok(Some(period));
        }
        // What repeats after a power of two does so after the largest one too.
        let most_bits = (self.count / 2).max(1).ilog2();
        if self.first_repeating(&[1 << most_bits], &checks)?.is_some() {
            candidates = Vec::from_iter((1..=most_bits).map(|bits| 1 << bits));
            return self.first_repeating(&candidates, &checks);
        }
        // The remainder of a quotient gives no such hint, but it keeps coming back to where it began.
        let mut comes_back = false;
        for &place in &checks {
            comes_back |= place > 0 && (self.relation)(0, place)? == Relation::SAME;
        }
        if !comes_back {
            return Ok(None);
        }
        let length = affordable.min(PREFIX).min(self.count);
        let prefix = (0..length).map(|place| (self.relation)(0, place));
        let prefix: Vec<_> = prefix.collect::<Result<_>>()?;
        let repeats = |&period: &usize| prefix[period..] == prefix[..prefix.len() - period];
        let period = match (1..=prefix.len() / 2).find(repeats) {
            Some(period @ 2..) => period as u64,
            _ if affordable < PREFIX => return Ok(None),
            _ => self.runs(self.count)?.lengths[..2].iter().sum(),
        };
        self.first_repeating(&[period], &checks)
    }

    fn first_repeating(&mut self, periods: &[u64], checks: &[u64]) -> Result<Option<u64>> {
        let most = self.count / 2;
        'periods: for &period in periods.iter().filter(|own| (2..=most).contains(own)) {
            for &place in [period].iter().chain(checks) {
                if (self.relation)(place % period, place)? != Relation::SAME {
                    continue 'periods;
                }
            }
            return Ok(Some(period));
        }
        Ok(None)
    }

    /// A remainder strays from its line by multiples of the divisor.
    fn of_remainder(&mut self, checks: &[u64]) -> Result<Option<u64>> {
        let Relation::Shifted { by: slope, .. } = (self.relation)(0, 1)? else {
            return Ok(None);
        };
        let mut divisor = 0;
        for &place in checks {
            if let Relation::Shifted { by, .. } = (self.relation)(0, place)? {
                let on_line = i128::from(slope) * i128::from(place);
                divisor = gcd(divisor, on_line.abs_diff(by.into()));
            }
        }
        let period = divisor / gcd(divisor, slope.unsigned_abs().into()).max(1);
        Ok(u64::try_from(period).ok())
    }
}
