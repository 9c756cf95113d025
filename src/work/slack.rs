//! How far apart the two sides of a comparison were in one wave.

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
    /// Whether it only chooses between values, as the corrections within a division do. It is then
    /// followed only as long as it is linear.
    pub is_minor: bool,
    /// Whether the other outcome is known only to leave work out.
    pub only_skips: bool,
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
            is_minor: false,
            only_skips: false,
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

    /// Whether the outcome holds in no lane, in some or in all.
    pub fn signs(&self) -> [i64; 2] {
        self.ends().map(i64::signum)
    }
}
