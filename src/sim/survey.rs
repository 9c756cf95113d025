//! A quick look at workgroups of each class, to learn how much work a launch has and where.
//!
//! It plans the run: how much to simulate, and which parts of the grid are alike.

use super::loop_cut::LoopCut;
use super::options::{OVERRUN, STEP_BUDGET, UNEVEN_BUDGET};
use super::setup::Setup;
use super::tour::{Reader, Size};
use crate::Result;
use crate::hash::draw;
use crate::work::{Classes, WorkgroupClass};
use std::ops::Range;

/// The workgroups that are sampled, as far as the classes allow.
const SAMPLES: u64 = 64;
/// At most one workgroup in this many is sampled.
const SPARSITY: u64 = 32;
/// The steps that all samples together aim to stay under.
const STEPS: u64 = 400_000;
/// A launch is even if its [`Load::effective_workgroups`] are this share of all.
const EVEN: f64 = 0.9;

/// Consecutive members of a class, and the size of the one that was sampled.
#[derive(Debug, Clone)]
struct Stratum {
    members: Range<u64>,
    size: Size,
}

/// Sums over some workgroups.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    pub size: Size,
    squared_work: f64,
}

impl Load {
    /// The number of equal workgroups that would hold as many slots: short ones hardly count.
    pub fn effective_workgroups(&self) -> f64 {
        self.size.work.powi(2) / self.squared_work.max(f64::MIN_POSITIVE)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Survey<'a> {
    classes: &'a Classes,
    /// For each class, its strata, and whether its members are stragglers.
    strata: Vec<(Vec<Stratum>, bool)>,
    /// The whole launch, and the workgroup that [`Setup::longest`] names.
    pub total: Size,
    pub longest: Size,
    /// Whether a guard turns within a long loop.
    pub loops_vary: bool,
}

impl<'a> Survey<'a> {
    pub fn of(setup: &'a Setup<'_>, cut: LoopCut) -> Result<Self> {
        let (classes, workgroups) = (&setup.classes, setup.workgroups());
        let mut reader = Reader::new(setup, cut, STEPS / (1 + classes.all.len() as u64));
        let longest = reader.workgroup(setup.longest)?;
        let samples = SAMPLES.min(STEPS / reader.steps.max(1));
        let mut survey = Self {
            classes,
            strata: Vec::new(),
            total: Size::default(),
            longest,
            loops_vary: false,
        };
        for class in &classes.all {
            let share = class.count as f64 / workgroups as f64;
            let count = ((samples as f64 * share) as u64).clamp(1, class.count.div_ceil(SPARSITY));
            let strata = sample(class, count, &mut reader)?;
            for Stratum { members, size } in &strata {
                survey.total += *size * (members.end - members.start) as f64;
            }
            survey.strata.push((strata, setup.straggles(class)));
        }
        survey.loops_vary = reader.loops_vary;
        Ok(survey)
    }

    /// The load of a range of the grid, less its stragglers.
    pub fn load(&self, workgroups: Range<u64>) -> Load {
        let mut load = Load::default();
        let classes = self.classes.all.iter().zip(&self.strata);
        for (class, (strata, _)) in classes.filter(|(_, (_, straggles))| !straggles) {
            let [from, to] = [workgroups.start, workgroups.end].map(|edge| class.before(edge));
            for Stratum { members, size } in strata {
                let count = to.min(members.end).saturating_sub(from.max(members.start)) as f64;
                load.size += *size * count;
                load.squared_work += size.work.powi(2) * count;
            }
        }
        load
    }

    /// What it costs to run every workgroup, in events. Starting a wave is one, and the streams'
    /// steps count by their share of their own budget.
    pub fn effort(&self, setup: &Setup<'_>) -> f64 {
        let of_steps = self.total.steps * OVERRUN * UNEVEN_BUDGET as f64 / STEP_BUDGET as f64;
        (self.total.events + setup.program.launch().waves()).max(of_steps)
    }

    /// Whether the workgroups differ much in their work, the stragglers aside, or their iterations do.
    pub fn is_uneven(&self, workgroups: u64) -> bool {
        self.loops_vary
            || self.load(0..workgroups).effective_workgroups() < EVEN * workgroups as f64
    }

    /// The events of the `count` workgroups that have most.
    pub fn events_of_heaviest(&self, mut count: u64) -> f64 {
        let mut strata: Vec<_> = self.strata.iter().flat_map(|(strata, _)| strata).collect();
        strata.sort_by(|a, b| b.size.events.total_cmp(&a.size.events));
        let events = strata.into_iter().map(|Stratum { members, size }| {
            let taken = count.min(members.end - members.start);
            count -= taken;
            size.events * taken as f64
        });
        events.sum()
    }
}

/// Samples a class. Unless its work has a trend, the samples' mean stands for all its members.
fn sample(class: &WorkgroupClass, count: u64, reader: &mut Reader<'_>) -> Result<Vec<Stratum>> {
    let edge = |part: u64| (u128::from(class.count) * u128::from(part) / u128::from(count)) as u64;
    let (mut strata, mut mean) = (Vec::new(), Size::default());
    for part in 0..count {
        let members = edge(part)..edge(part + 1);
        let member = members.start + draw(part + 1, members.end - members.start);
        let size = reader.workgroup(class.member(member))?;
        mean += size * (count as f64).recip();
        strata.push(Stratum { members, size });
    }
    let works = || strata.iter().map(|stratum| stratum.size.work);
    let spread: f64 = works().map(|work| (work - mean.work).powi(2)).sum();
    // With scatter alone, neighbours differ twice as much as each does from the mean.
    let steps = works().zip(works().skip(1)).map(|(a, b)| (a - b).powi(2));
    if steps.sum::<f64>() >= spread {
        let (members, size) = (0..class.count, mean);
        strata = vec![Stratum { members, size }];
    }
    Ok(strata)
}
