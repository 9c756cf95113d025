//! Errors on measurements that a fit has not seen, and the intervals that follow from them.

use super::data::{Data, Group, Observation};
use super::fit::Fit;
use super::identify::Verdict;
use super::prior;
use crate::device::{Device, Evidence};
use crate::prediction::{COVERAGE, Doubt, REPEAT_FACTOR};
use crate::statistics::median;
use crate::units::Nanoseconds;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The fewest groups from which an 80% interval can be told.
const LEAST_GROUPS: usize = 5;

/// Each fold's measurements as predicted by a fit to all the others.
pub(super) struct HeldOut {
    /// For each observation.
    pub times: Vec<Option<Nanoseconds>>,
    /// For each observation, how far its doubts reach down and up, on a log scale.
    pub doubts: Vec<[f64; 2]>,
    /// For each fold, the keys that the rest could not identify, and which kept their start.
    pub unidentified: Vec<Vec<&'static str>>,
}

impl HeldOut {
    pub fn none(data: &Data) -> Self {
        Self {
            times: vec![None; data.observations.len()],
            doubts: vec![[0.0; 2]; data.observations.len()],
            unidentified: vec![Vec::new(); data.folds.len()],
        }
    }

    /// Nothing of a fold reaches its own fit, which starts from the priors if `start` has seen it.
    pub fn measure(
        data: &Data,
        all: Fit<'_>,
        start: &Device,
        verdicts: &[Verdict],
        done: impl Fn(usize),
    ) -> Self {
        let mut held_out = Self::none(data);
        let clean = prior::unfitted(start, all.variables);
        for fold in 0..data.folds.len() {
            let others: Vec<_> = all
                .points
                .iter()
                .copied()
                .filter(|point| point.fold != fold)
                .collect();
            let groups = || data.groups.iter().filter(|group| group.fold == fold);
            let mut members = groups().flat_map(|group| data.members(group));
            let is_seen = members.any(|seen| seen.job.is_seen_by(start));
            let rest = Fit {
                points: &others,
                ..all
            };
            let solution = rest.settle(if is_seen { &clean } else { start });
            let device = Arc::new(solution.device);
            for &index in groups().flat_map(|group| &group.observations) {
                if let Ok((_, answer)) = data.observations[index].predict(&device) {
                    held_out.times[index] = Some(answer.time);
                    held_out.doubts[index] = Doubt::reach(&answer.doubts);
                }
            }
            let is_lost = |&column: &usize| {
                verdicts[column] == Verdict::Identified
                    && solution.verdicts[column] != Verdict::Identified
            };
            let lost = (0..verdicts.len()).filter(is_lost);
            held_out.unidentified[fold] =
                lost.map(|column| all.variables[column].key.name).collect();
            done(fold + 1);
        }
        held_out
    }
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
    /// The least factor of recorded errors whose interval holds it, beside its own doubts.
    pub factor: f64,
}

impl Miss {
    /// `ratio` is the predicted time over the measured one.
    pub fn new(data: &Data, group: &Group, ratio: f64, held_out: &HeldOut) -> Self {
        let doubted = held_out.doubts[group.observations[0]][usize::from(ratio < 1.0)];
        let unexplained = (ratio.ln().powi(2) - doubted.powi(2)).max(0.0).sqrt();
        Self {
            evidence: data.evidence(group),
            fold: group.fold,
            factor: unexplained.exp(),
        }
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

/// Whether each miss lies in the interval that the other folds' misses give.
pub(super) fn covered(misses: &[Option<Miss>]) -> Vec<Option<bool>> {
    let mut spreads = FxHashMap::default();
    let mut check = |own: &Miss| {
        let others = || {
            let all = misses.iter().flatten();
            spread(all.filter(|other| other.evidence == own.evidence && other.fold != own.fold))
        };
        let factor = spreads
            .entry((own.evidence.name(), own.fold))
            .or_insert_with(others);
        factor.map(|factor| own.factor <= factor)
    };
    misses.iter().map(|miss| check(miss.as_ref()?)).collect()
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
        assert_eq!(covered(&misses)[8..10], [Some(false), Some(true)]);
    }
}
