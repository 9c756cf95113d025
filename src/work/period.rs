//! Finds after how many workgroups a slack repeats itself.

use super::Slack;
use crate::Result;
use crate::hash::draw;
use crate::statistics::gcd;
use std::ops::RangeInclusive;

/// The scattered workgroups at which a period is checked, as far as they are affordable.
const CHECKS: RangeInclusive<u64> = 6..=16;
/// The most consecutive workgroups that are read for one.
const PREFIX: u64 = 256;

/// A slack's site, and its value in the first lane and at both ends.
type Reading = Option<(u64, i64, [i64; 2])>;

struct Row<F> {
    count: u64,
    slack_at: F,
    checks: Vec<u64>,
}

/// The period in a row of `count` workgroups, of which about `affordable` may be read.
pub(super) fn of(
    count: u64,
    affordable: u64,
    slack_at: impl FnMut(u64) -> Result<Option<Slack>>,
) -> Result<Option<u64>> {
    let checks = 1..=affordable.clamp(*CHECKS.start(), *CHECKS.end());
    let mut row = Row {
        count,
        slack_at,
        checks: checks.map(|seed| draw(seed, count)).collect(),
    };
    if let Some(period) = row.of_remainder()?
        && row.repeats_after(period)?
    {
        return Ok(Some(period));
    }
    // What repeats after a power of two does so after the largest one too.
    let most_bits = (count / 2).max(1).ilog2();
    if row.repeats_after(1 << most_bits)? {
        for period in (1..=most_bits).map(|bits| 1 << bits) {
            if row.repeats_after(period)? {
                return Ok(Some(period));
            }
        }
    }
    match row.of_prefix(affordable.min(PREFIX).min(count))? {
        Some(period) if row.repeats_after(period)? => Ok(Some(period)),
        _ => Ok(None),
    }
}

impl<F: FnMut(u64) -> Result<Option<Slack>>> Row<F> {
    fn read(&mut self, place: u64) -> Result<Reading> {
        Ok((self.slack_at)(place)?.map(|slack| (slack.site, slack.first, slack.ends())))
    }

    fn repeats_after(&mut self, period: u64) -> Result<bool> {
        if !(2..=self.count / 2).contains(&period) {
            return Ok(false);
        }
        for place in [period].into_iter().chain(self.checks.clone()) {
            let own = self.read(place)?;
            if own.is_none() || own != self.read(place % period)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A remainder strays from its line by multiples of the divisor.
    fn of_remainder(&mut self) -> Result<Option<u64>> {
        let (Some((site, start, _)), Some((_, second, _))) = (self.read(0)?, self.read(1)?) else {
            return Ok(None);
        };
        let (slope, mut divisor) = (i128::from(second) - i128::from(start), 0);
        for place in self.checks.clone() {
            if let Some((_, found, _)) = self.read(place)?.filter(|found| found.0 == site) {
                let on_line = i128::from(start) + slope * i128::from(place);
                divisor = gcd(divisor, on_line.abs_diff(found.into()));
            }
        }
        Ok(u64::try_from(divisor / gcd(divisor, slope.unsigned_abs()).max(1)).ok())
    }

    /// The remainder of a quotient gives no such hint, but it keeps coming back to where it began.
    fn of_prefix(&mut self, length: u64) -> Result<Option<u64>> {
        let (start, mut comes_back) = (self.read(0)?, false);
        for place in self.checks.clone() {
            comes_back |= place > 0 && self.read(place)? == start;
        }
        let places = (0..length).filter(|_| comes_back);
        let prefix: Vec<_> = places
            .map(|place| self.read(place))
            .collect::<Result<_>>()?;
        let repeats = |&period: &usize| prefix[period..] == prefix[..prefix.len() - period];
        Ok((1..=prefix.len() / 2)
            .find(repeats)
            .map(|period| period as u64))
    }
}
