//! How far apart the two sides of a comparison were in one wave.

use super::affine::Relation;
use crate::statistics::gcd;

/// What a comparison decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A branch, a trip count or an LDS index.
    Guard,
    /// A branch whose other outcome is known only to leave work out.
    Skip,
    /// A value on which one of those depends, as the corrections within a division do. It is followed
    /// only as long as it is linear.
    Correction,
    /// A global address. It is followed where it is linear along one axis, or periodic.
    Address,
}

/// The first side less the second, doubled. Where equal sides have the same outcome as a greater or
/// a lesser first side, it is moved by 1 that way, so that the sign changes just when the outcome does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slack {
    /// Which comparison of the kernel this is.
    pub site: u64,
    /// In the first active lane, and the extremes over all of them.
    pub first: i64,
    pub least: i64,
    pub greatest: i64,
    pub role: Role,
}

impl Slack {
    /// The outcomes of `>`, `<` and `==`, for a first side that is less, equal and greater.
    pub const ABOVE: [bool; 3] = [false, false, true];
    pub const BELOW: [bool; 3] = [true, false, false];
    pub const EQUAL: [bool; 3] = [false, true, false];

    /// From the first, least and greatest difference, and the comparison's outcomes.
    pub fn of(site: u64, differences: [i64; 3], [less, equal, greater]: [bool; 3]) -> Self {
        let nudge = i64::from(equal == greater) - i64::from(equal == less);
        let [first, least, greatest] =
            differences.map(|difference| difference.saturating_mul(2).saturating_add(nudge));
        Self {
            site,
            first,
            least,
            greatest,
            role: Role::Guard,
        }
    }

    /// From the difference in each active lane, if there is one.
    pub fn of_lanes(
        site: u64,
        mut differences: impl Iterator<Item = i64>,
        outcomes: [bool; 3],
    ) -> Option<Self> {
        let first = differences.next()?;
        let [least, greatest] = differences.fold([first; 2], |[least, greatest], difference| {
            [least.min(difference), greatest.max(difference)]
        });
        Some(Self::of(site, [first, least, greatest], outcomes))
    }

    pub fn ends(&self) -> [i64; 2] {
        [self.least, self.greatest]
    }

    /// Tells apart the two outcomes that most of the lanes can have. That of an equality is even.
    pub fn usual_outcome(&self) -> bool {
        match self.first % 2 {
            0 => self.ends() == [0; 2],
            _ => self.least.midpoint(self.greatest) > 0,
        }
    }

    /// How it relates to the same comparison elsewhere.
    pub fn relation_to(&self, other: &Self) -> Relation {
        let moved = |of: fn(&Self) -> i64| of(other).wrapping_sub(of(self));
        let by = moved(|own| own.first);
        let [low, high] = [moved(|own| own.least), moved(|own| own.greatest)];
        let strays = gcd(low.abs_diff(by).into(), high.abs_diff(by).into());
        match self.site == other.site {
            true => Relation::Shifted { by, strays },
            false => Relation::Unlike,
        }
    }

    /// Whether the outcome holds in no lane, in some or in all.
    pub fn signs(&self) -> [i64; 2] {
        self.ends().map(i64::signum)
    }
}
