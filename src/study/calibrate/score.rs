//! How well a calibration does, by input, by fold and by kind of evidence.

use super::cross_validation::{HeldOut, Miss, covered, ratio, spread};
use super::data::{Data, Group};
use crate::device::{Device, Evidence};
use crate::statistics::{Errors, error_pct};
use indexmap::IndexSet;
use serde::Serialize;
use std::path::Path;

/// The errors of some groups of measurements, each group at its median.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FitScore {
    /// The input, kernel or kind of evidence that they are from.
    pub name: String,
    /// How many groups there are.
    pub groups: usize,
    /// With the values that the fit started from.
    pub before: Option<Errors>,
    /// With the fitted values.
    pub fitted: Option<Errors>,
    /// Each with values fitted to the other folds; `None` without cross-validation.
    pub held_out: Option<Errors>,
    /// The share of them inside the 80% interval that the other folds' errors give.
    pub coverage: Option<f64>,
}

/// What was left out of one fit of the cross-validation: a family of kernels or a program.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Fold {
    /// Its errors.
    #[serde(flatten)]
    pub score: FitScore,
    /// The keys that only it identifies. They kept their start, so its held-out error does not
    /// test them.
    pub untested: Vec<&'static str>,
}

/// Predicted over measured time, for each group.
pub(super) struct Ratios<'a> {
    data: &'a Data,
    before: Vec<Option<f64>>,
    fitted: Vec<Option<f64>>,
    held_out: Vec<Option<f64>>,
    misses: Vec<Option<Miss>>,
    siblings: Vec<Option<Miss>>,
    covered: Vec<Option<bool>>,
}

impl<'a> Ratios<'a> {
    pub fn new(data: &'a Data, fitted: &Device, held_out: &HeldOut) -> Self {
        let groups = || data.groups.iter();
        let [misses, siblings] = [&held_out.by_fold, &held_out.by_kernel]
            .map(|unseen| Vec::from_iter(groups().map(|group| Miss::of(data, group, unseen))));
        let families: Vec<_> = (0..data.folds.len()).map(|fold| data.mix(fold)).collect();
        let distance = |place: usize| {
            let group = &data.groups[place];
            let others = (families.iter().enumerate()).filter(|&(fold, _)| fold != group.fold);
            let mix = data.first(group).mix;
            mix.map_or(1.0, |mix| mix.distance(others.flat_map(|(_, range)| range)))
        };
        Self {
            data,
            before: groups()
                .map(|group| ratio(data, group, |_, seen| Some(seen.before)))
                .collect(),
            fitted: groups()
                .map(|group| ratio(data, group, |_, seen| seen.time(fitted).ok()))
                .collect(),
            held_out: groups()
                .map(|group| ratio(data, group, |index, _| Some(held_out.by_fold[index]?.time)))
                .collect(),
            covered: covered(&misses, &siblings, distance),
            misses,
            siblings,
        }
    }

    pub fn by_input(&self) -> Vec<FitScore> {
        let inputs = self.data.inputs.iter().enumerate();
        inputs
            .map(|(input, name)| self.score(name, |group| group.input == input))
            .collect()
    }

    pub fn by_folder(&self) -> Vec<FitScore> {
        let inputs = self.data.inputs.iter();
        let folders: Vec<_> = inputs
            .map(|name| Path::new(name).parent().and_then(Path::to_str))
            .collect();
        let is_shared = |folder: &&str| {
            !folder.is_empty()
                && folders
                    .iter()
                    .filter(|&&other| other == Some(*folder))
                    .count()
                    > 1
        };
        let shared: IndexSet<_> = folders
            .iter()
            .copied()
            .flatten()
            .filter(is_shared)
            .collect();
        let score = |folder| self.score(folder, |group| folders[group.input] == Some(folder));
        shared.into_iter().map(score).collect()
    }

    pub fn by_fold(&self, held_out: &HeldOut) -> Vec<Fold> {
        let folds = self.data.folds.iter().enumerate();
        let folds = folds.map(|(fold, members)| Fold {
            score: self.score(&members.name(), |group| group.fold == fold),
            untested: held_out.unidentified[fold].clone(),
        });
        folds.collect()
    }

    pub fn by_evidence(&self) -> Vec<(Evidence, FitScore)> {
        let scores = Evidence::ALL.map(|evidence| {
            (
                evidence,
                self.score(evidence.name(), |group| {
                    self.data.evidence(group) == evidence
                }),
            )
        });
        scores
            .into_iter()
            .filter(|(_, score)| score.groups > 0)
            .collect()
    }

    fn score(&self, name: &str, belongs: impl Fn(&Group) -> bool) -> FitScore {
        let groups = &self.data.groups;
        let chosen: Vec<_> = (0..groups.len())
            .filter(|&index| belongs(&groups[index]))
            .collect();
        let errors = |ratios: &[Option<f64>]| {
            Errors::of(
                chosen
                    .iter()
                    .filter_map(|&index| error_pct(ratios[index]?, 1.0)),
            )
        };
        let covered: Vec<_> = chosen
            .iter()
            .filter_map(|&index| self.covered[index])
            .collect();
        let inside = covered.iter().filter(|&&inside| inside).count();
        FitScore {
            name: name.to_owned(),
            groups: chosen.len(),
            before: errors(&self.before),
            fitted: errors(&self.fitted),
            held_out: errors(&self.held_out),
            coverage: (!covered.is_empty()).then(|| inside as f64 / covered.len() as f64),
        }
    }

    /// The factor of the 80% interval for a kernel whose family the fit has seen.
    pub fn near(&self, evidence: Evidence) -> Option<f64> {
        spread((self.siblings.iter().flatten()).filter(|miss| miss.evidence == evidence))
    }

    /// The factor of the 80% interval, and the number of groups that it rests on.
    pub fn spread(&self, evidence: Evidence) -> Option<(f64, usize)> {
        let misses = || {
            self.misses
                .iter()
                .flatten()
                .filter(move |miss| miss.evidence == evidence)
        };
        Some((spread(misses())?, misses().count()))
    }
}
