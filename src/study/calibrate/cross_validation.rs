//! Errors on measurements that a fit has not seen, and the intervals that follow from them.

use super::data::{Data, Group, Observation};
use super::fit::Fit;
use super::identify::Verdict;
use super::prior;
use crate::device::{Device, Evidence, factor_at};
use crate::prediction::{COVERAGE, REPEAT_FACTOR, Uncertainty};
use crate::statistics::median;
use crate::units::Nanoseconds;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The fewest groups from which an 80% interval can be told.
pub(super) const LEAST_GROUPS: usize = 5;

/// A prediction by a fit that had not seen the measurement.
#[derive(Clone, Copy)]
pub(super) struct Unseen {
    pub time: Nanoseconds,
    /// How far its uncertainties reach down and up, on a log scale.
    uncertainties: [f64; 2],
}

/// The measurements as predicted by fits to the others.
pub(super) struct HeldOut {
    /// For each observation, with its whole fold left out.
    pub by_fold: Vec<Option<Unseen>>,
    /// With only its own kernel left out, where its family has others.
    pub by_kernel: Vec<Option<Unseen>>,
    /// For each fold, the keys that the rest could not identify, and which kept their start.
    pub unidentified: Vec<Vec<&'static str>>,
}

impl HeldOut {
    pub fn none(data: &Data) -> Self {
        Self {
            by_fold: vec![None; data.observations.len()],
            by_kernel: vec![None; data.observations.len()],
            unidentified: vec![Vec::new(); data.folds.len()],
        }
    }

    /// Makes a fit for each fold and each sibling, and reports how many are done.
    pub fn measure(
        data: &Data,
        all: Fit<'_>,
        start: &Device,
        verdicts: &[Verdict],
        done: impl Fn(usize),
    ) -> Self {
        let mut held_out = Self::none(data);
        for fold in 0..data.folds.len() {
            let is_out = |group: &Group| group.fold == fold;
            let own = leave_out(data, all, start, is_out, &mut held_out.by_fold);
            let is_lost = |&column: &usize| {
                verdicts[column] == Verdict::Identified && own[column] != Verdict::Identified
            };
            let lost = (0..verdicts.len()).filter(is_lost);
            held_out.unidentified[fold] =
                lost.map(|column| all.variables[column].key.name).collect();
            done(fold + 1);
        }
        for (place, kernel) in data.siblings().into_iter().enumerate() {
            let is_out = |group: &Group| data.kernel(group) == Some(kernel);
            leave_out(data, all, start, is_out, &mut held_out.by_kernel);
            done(data.folds.len() + place + 1);
        }
        held_out
    }
}

/// Predicts some groups from a fit to the others, and says which keys that fit could identify.
/// Nothing of the groups reaches the fit: it starts from the priors if `start` has seen any of them.
fn leave_out(
    data: &Data,
    all: Fit<'_>,
    start: &Device,
    is_out: impl Fn(&Group) -> bool,
    predictions: &mut [Option<Unseen>],
) -> Vec<Verdict> {
    let groups = || data.groups.iter().filter(|group| is_out(group));
    let mut members = groups().flat_map(|group| data.members(group));
    let start = match members.any(|seen| seen.job.is_seen_by(start)) {
        true => &prior::unfitted(start, all.variables),
        false => start,
    };
    let mut others = all.points.to_vec();
    others.retain(|point| !is_out(&data.groups[point.group]));
    let rest = Fit {
        points: &others,
        ..all
    };
    let solution = rest.settle(start);
    let device = Arc::new(solution.device);
    for &index in groups().flat_map(|group| &group.observations) {
        let answer = data.observations[index].predict(&device).ok();
        predictions[index] = answer.map(|(_, mut answer)| {
            (answer.uncertainties).retain(|own| !own.kind.is_borrowed());
            Unseen {
                time: answer.time,
                uncertainties: Uncertainty::reach(&answer.uncertainties),
            }
        });
    }
    solution.verdicts
}

/// Predicted over measured time for a group, each at its median.
pub(super) fn ratio(
    data: &Data,
    group: &Group,
    predicted: impl Fn(usize, &Observation) -> Option<Nanoseconds>,
) -> Option<f64> {
    let members = group.observations.iter().zip(data.members(group));
    let times: Option<Vec<_>> = members
        .map(|(&index, seen)| Some(predicted(index, seen)?.0))
        .collect();
    Some(median(times?)? / median(data.members(group).map(|seen| seen.measured.0))?)
}

/// How far a held-out group was missed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Miss {
    pub evidence: Evidence,
    pub fold: usize,
    /// The least factor of recorded errors whose interval holds it, beside its own uncertainties.
    pub factor: f64,
}

impl Miss {
    /// `None` for a group that was not left out.
    pub fn of(data: &Data, group: &Group, predictions: &[Option<Unseen>]) -> Option<Self> {
        let ratio = ratio(data, group, |index, _| Some(predictions[index]?.time))?;
        let explained = predictions[group.observations[0]]?.uncertainties[usize::from(ratio < 1.0)];
        let unexplained = (ratio.ln().powi(2) - explained.powi(2)).max(0.0).sqrt();
        Some(Self {
            evidence: data.evidence(group),
            fold: group.fold,
            factor: unexplained.exp(),
        })
    }
}

/// The factor that holds 80% of the misses. Each fold weighs the same, so that a benchmark of
/// many kernels counts as one program. As in conformal prediction, the next miss counts as one more
/// that is larger than all of these, which widens an interval that rests on few.
pub(super) fn spread<'a>(misses: impl Iterator<Item = &'a Miss>) -> Option<f64> {
    let mut misses: Vec<_> = misses.collect();
    let mut sizes = FxHashMap::<usize, f64>::default();
    for miss in &misses {
        *sizes.entry(miss.fold).or_default() += 1.0;
    }
    if misses.len() < LEAST_GROUPS {
        return None;
    }
    misses.sort_by(|a, b| a.factor.total_cmp(&b.factor));
    let mut wanted = COVERAGE * sizes.len() as f64 * (1.0 + 1.0 / misses.len() as f64);
    let reached = misses.iter().find(|miss| {
        wanted -= sizes[&miss.fold].recip();
        wanted <= 1e-9
    });
    Some(reached?.factor.max(REPEAT_FACTOR))
}

/// Whether each miss lies in the interval that the other folds give: by their `misses` as whole
/// folds, by those of their `siblings`, and by its distance from them.
pub(super) fn covered(
    misses: &[Option<Miss>],
    siblings: &[Option<Miss>],
    distance: impl Fn(usize) -> f64,
) -> Vec<Option<bool>> {
    let mut spreads = FxHashMap::default();
    let mut check = |place: usize, own: &Miss| {
        let of_others = |all: &[Option<Miss>]| {
            let all = all.iter().flatten();
            spread(all.filter(|other| other.evidence == own.evidence && other.fold != own.fold))
        };
        let (near, far) = *spreads
            .entry((own.evidence.name(), own.fold))
            .or_insert_with(|| (of_others(siblings), of_others(misses)));
        Some(own.factor <= factor_at(distance(place), near, far?))
    };
    let places = misses.iter().enumerate();
    places
        .map(|(place, miss)| check(place, miss.as_ref()?))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn miss(fold: usize, factor: f64) -> Miss {
        Miss {
            evidence: Evidence::Profile,
            fold,
            factor,
        }
    }

    #[test]
    fn a_long_benchmark_counts_as_one_program() {
        let programs = (1..=9).map(|fold| miss(fold, 1.0 + fold as f64 / 10.0));
        let misses: Vec<_> = programs.chain([miss(0, 1.02); 200]).collect();
        assert_eq!(spread(misses.iter()), Some(1.8));
        assert_eq!(spread(misses[..4].iter()), None);
    }

    #[test]
    fn a_program_does_not_widen_its_own_interval() {
        let good = (1..=5).map(|fold| miss(fold, 1.1));
        let misses: Vec<_> = [miss(0, 2.0); 9]
            .into_iter()
            .chain(good)
            .map(Some)
            .collect();
        assert_eq!(
            covered(&misses, &[], |_| 1.0)[8..10],
            [Some(false), Some(true)]
        );
    }
}
