//! Which workgroups are run, and by how much their loops are thinned.
//!
//! The grid is cut into strata of equal work, each with a window of whole dispatch rounds at its middle.
//! The first and the last rounds are always run, and so is the last member of each stratum, which may
//! outlast everything after it. Loops are thinned only if the shortest such plan costs too much, and
//! all by one factor, so that long and short workgroups pile up as they would.

use super::survey::{Member, Survey};
use crate::Result;
use crate::sim::l2::L2;
use crate::sim::setup::Setup;
use std::ops::Range;

/// What a plan aims for.
struct Budget {
    events: f64,
    /// A launch of up to so many events is run whole.
    whole: f64,
    fewest_windows: u64,
}

const EVEN: Budget = Budget {
    events: 2.2e6,
    whole: 4e6,
    fewest_windows: 1,
};
/// Where long and short work mixes, the time depends on how it piles up, and over a long time its
/// waves may drift into a convoy, which no shorter run shows.
const UNEVEN: Budget = Budget {
    events: 16e6,
    whole: 100e6,
    fewest_windows: 4,
};
/// The events of a window: at least so many, and enough to turn over the L2.
const WINDOW_EVENTS: f64 = 1.4e6;
const EVENTS_PER_L2_LINE: f64 = 10.0;
/// The [`skew`] from which a launch is uneven, and the most that a round is lengthened for.
const SKEW: [f64; 2] = [1.1, 8.0];
/// The shortest window, in rounds. One part in so many of any window warms up.
pub(super) const ROUNDS: u64 = 4;
/// The events that thinning leaves a round of an even launch: in all, and for each wave.
const ROUND_EVENTS: f64 = 2e6;
const WAVE_EVENTS: f64 = 400.0;
/// Nothing is left out unless that saves this factor.
const SAVING: f64 = 1.5;
/// A run that is past its budget stops after so many events, or steps of the streams.
pub(super) const LIMITS: [u64; 2] = [64_000_000, 96_000_000];

/// Consecutive workgroups, and those of them that are run.
pub(super) struct Stratum {
    pub workgroups: Range<u64>,
    pub window: Range<u64>,
    /// The last members of strata, before the window and after it.
    pub singles: [Vec<u64>; 2],
}

impl Stratum {
    fn whole(workgroups: Range<u64>) -> Self {
        Self {
            window: workgroups.clone(),
            workgroups,
            singles: Default::default(),
        }
    }

    /// What lies before the window, and after it.
    pub fn gaps(&self) -> [Range<u64>; 2] {
        [
            self.workgroups.start..self.window.start,
            self.window.end..self.workgroups.end,
        ]
    }

    pub fn in_order(&self) -> impl Iterator<Item = u64> {
        let [before, after] = self
            .singles
            .each_ref()
            .map(|singles| singles.iter().copied());
        before.chain(self.window.clone()).chain(after)
    }
}

pub(super) struct Plan {
    /// The factor by which loops are thinned; 1 if they are whole.
    pub thinning: f64,
    /// The workgroups that are dispatched while a long one is resident.
    pub round: u64,
    pub strata: Vec<Stratum>,
    /// Whether all of the launch is within the budget. If not, even a whole plan may be truncated.
    pub is_affordable: bool,
}

impl Plan {
    pub fn new(setup: &Setup<'_>, survey: &Survey) -> Result<Self> {
        let (workgroups, resident) = (setup.workgroups(), setup.layout.resident);
        let events = survey.sum(0..workgroups, |member| member.events);
        let skew = skew(survey, workgroups);
        let is_even = skew < SKEW[0];
        let budget = if is_even { EVEN } else { UNEVEN };
        let limit =
            (LIMITS[1] as f64 / survey.steps_per_event).min(setup.options.event_budget as f64);
        let mut plan = Self {
            thinning: 1.0,
            round: resident
                * if is_even {
                    1
                } else {
                    skew.min(SKEW[1]).ceil() as u64
                },
            strata: vec![Stratum::whole(0..workgroups)],
            is_affordable: setup.options.exact || events <= budget.whole.min(limit),
        };
        if setup.options.exact {
            setup.options.check_budget(events)?;
        }
        if plan.is_affordable {
            return Ok(plan);
        }

        let aim = budget.events.min(limit / SAVING.powi(2));
        let fewest = workgroups.min((budget.fewest_windows * ROUNDS + 2) * plan.round);
        let short = WAVE_EVENTS * setup.layout.waves as f64;
        let kept = match is_even {
            true => (ROUND_EVENTS / resident as f64).max(short) * fewest as f64,
            false => aim,
        };
        let excess = events_of_heaviest(survey, workgroups, fewest, short) / kept;
        // A loop that cannot be skipped without running it is run, for as long as the limits allow.
        let can_skip = survey.skipping_steps * fewest as f64 * SAVING < LIMITS[1] as f64;
        if excess > SAVING && can_skip {
            plan.thinning = excess;
        }

        // A short workgroup costs the same however loops are thinned.
        let thinned = |member: &Member| {
            (member.events / plan.thinning)
                .max(short)
                .min(member.events)
        };
        let per_round = survey.sum(0..workgroups, thinned) * plan.round as f64 / workgroups as f64;
        let turnover = (EVENTS_PER_L2_LINE * L2::lines(setup.device) as f64).min(UNEVEN.events);
        let rounds = |events: f64| (events / per_round) as u64;
        let usual = WINDOW_EVENTS.min(aim / (budget.fewest_windows as f64 + 0.5));
        let first = rounds(usual / 2.0).max(1);
        let window = rounds(usual.max(turnover)).max(ROUNDS);
        let count = (rounds(aim).saturating_sub(first) / window).max(budget.fewest_windows);
        if ((first + count * window + 1) * plan.round) as f64 * SAVING < workgroups as f64 {
            plan.stratify(
                survey,
                first * plan.round..workgroups,
                count,
                window * plan.round,
            );
        }
        Ok(plan)
    }

    /// Cuts what comes after the first rounds into `count` strata, and the last rounds.
    fn stratify(&mut self, survey: &Survey, rest: Range<u64>, count: u64, window: u64) {
        let round = self.round;
        let last = (rest.end / round - 1) * round;
        let size = survey.size(rest.start..last) / count as f64;
        // The start of the round in which the work of so many strata is done.
        let after = |strata: f64| {
            let (mut low, mut high) = (rest.start / round, last / round);
            while high - low > 1 {
                let middle = low.midpoint(high);
                match survey.size(rest.start..middle * round) <= size * strata {
                    true => low = middle,
                    false => high = middle,
                }
            }
            low * round
        };
        let mut singles = Vec::from_iter(survey.strata.all.iter().map(|stratum| stratum.last()));
        singles.sort_unstable();
        self.strata = vec![Stratum::whole(0..rest.start)];
        let mut start = rest.start;
        for number in 1..=count {
            let end = if number < count {
                after(number as f64)
            } else {
                last
            };
            let mut stratum = Stratum::whole(start..end);
            if end - start > window {
                let first = after(number as f64 - 0.5).saturating_sub(window / round / 2 * round);
                let first = first.clamp(start, end - window);
                stratum.window = first..first + window;
                let within = |gap: Range<u64>| {
                    singles
                        .iter()
                        .copied()
                        .filter(|single| gap.contains(single))
                        .collect()
                };
                stratum.singles = stratum.gaps().map(within);
            }
            self.strata.push(stratum);
            start = end;
        }
        self.strata.push(Stratum::whole(last..rest.end));
    }

    pub fn in_order(&self) -> impl Iterator<Item = u64> {
        self.strata.iter().flat_map(Stratum::in_order)
    }

    pub fn is_whole(&self) -> bool {
        self.thinning == 1.0
            && (self.strata.iter()).all(|stratum| stratum.window == stratum.workgroups)
    }
}

/// How many times larger than the mean the workgroup is that a random bit of work belongs to.
fn skew(survey: &Survey, workgroups: u64) -> f64 {
    let squares = survey.sum(0..workgroups, |member| member.size.powi(2));
    (squares * workgroups as f64 / survey.size(0..workgroups).powi(2)).max(1.0)
}

/// The events of the `count` workgroups that have most, of those that are not `short`.
fn events_of_heaviest(survey: &Survey, workgroups: u64, count: u64, short: f64) -> f64 {
    let mut strata = Vec::from_iter(
        survey
            .among(0..workgroups)
            .filter(|(member, _)| member.events > short),
    );
    strata.sort_by(|a, b| b.0.events.total_cmp(&a.0.events));
    let mut left = count as f64;
    let events = strata.into_iter().map(|(member, count)| {
        let taken = count.min(left);
        left -= taken;
        member.events * taken
    });
    events.sum()
}
