//! The launches of a run summed into one prediction, and the workloads of a mix averaged into one.

use super::{Cause, PerUnit, Prediction, Uncertainty, Unit};
use crate::statistics::geometric_mean;
use crate::units::{Bytes, Cycles, Joules, Nanoseconds, Watts};
use crate::work::Activity;
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use std::ops::Add;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Total {
    longest: Option<Prediction>,
    launches: usize,
    time: Nanoseconds,
    clocks: Cycles,
    energy: Joules,
    /// The time of the launches that each unit limits, and the time for which it is busy.
    limited: PerUnit<Nanoseconds>,
    busy: PerUnit<Option<Nanoseconds>>,
    activity: Activity,
    unvalidated: IndexSet<&'static str>,
    /// The time that each uncertainty may take off, and add.
    uncertainties: IndexMap<Cause, [Nanoseconds; 2]>,
    /// With the launches that each is about.
    warnings: IndexMap<String, usize>,
}

impl Total {
    /// The sum of some launches, each of which comes so often.
    pub fn of(
        launches: impl IntoIterator<Item = Result<(Prediction, usize)>>,
    ) -> Result<Prediction> {
        let mut total = Self::default();
        for launch in launches {
            let (launch, count) = launch?;
            total.add_many(launch, count);
        }
        total
            .finish()
            .ok_or_else(|| Error::invalid("there is no launch"))
    }

    pub fn add(&mut self, launch: Prediction) {
        self.add_many(launch, 1);
    }

    /// Adds a launch that comes so often.
    pub fn add_many(&mut self, launch: Prediction, count: usize) {
        if count == 0 {
            return;
        }
        let launch = launch.times(count as f64);
        self.time += launch.time;
        self.clocks += launch.time.at(launch.clock);
        self.energy += launch.energy().unwrap_or_default();
        self.limited[launch.bound] += launch.time;
        for &unit in Unit::RATED {
            if let Some(share) = launch.utilisation.of(unit) {
                *self.busy[unit].get_or_insert_default() += launch.time * share;
            }
        }
        match self.launches {
            0 => self.activity = Activity::clone(&launch.activity),
            _ => add_activity(&mut self.activity, &launch.activity),
        }
        self.launches += count;
        self.unvalidated.extend(&launch.unvalidated);
        for uncertainty in &launch.uncertainties {
            let [less, more] = self.uncertainties.entry(uncertainty.kind).or_default();
            *less += launch.time * (1.0 - uncertainty.low);
            *more += launch.time * (uncertainty.high - 1.0);
        }
        for warning in &launch.warnings {
            *self.warnings.entry(warning.clone()).or_default() += count;
        }
        if (self.longest.as_ref()).is_none_or(|longest| longest.time < launch.time) {
            self.longest = Some(launch);
        }
    }

    pub fn finish(self) -> Option<Prediction> {
        let mut sum = self.longest?;
        if self.launches == 1 {
            return Some(sum);
        }
        let units = Unit::RATED.iter().chain(&[Unit::Launch, Unit::Latency]);
        sum.bound = *units.max_by(|&&a, &&b| self.limited[a].0.total_cmp(&self.limited[b].0))?;
        for &unit in Unit::RATED {
            sum.utilisation.0[unit] = self.busy[unit].map(|busy| (busy / self.time) as f32);
        }
        (sum.simulation, sum.reuse_method) = (None, None);
        sum.time = self.time;
        sum.clock = self.clocks / self.time;
        sum.power = sum.power.and(Some(self.energy / self.time));
        sum.activity = self.activity.into();
        let uncertainties = self.uncertainties.into_iter().map(|(cause, [less, more])| {
            Uncertainty::new(cause, 1.0 - less / self.time, 1.0 + more / self.time)
        });
        sum.uncertainties = uncertainties.collect();
        sum.uncertainties.sort_by(Uncertainty::largest_first);
        sum.unvalidated = self.unvalidated.into_iter().collect();
        let scoped = |(warning, count)| match self.launches {
            all if all == count => warning,
            all => format!("in {count} of {all} launches, {warning}"),
        };
        sum.warnings = self.warnings.into_iter().map(scoped).collect();
        Some(sum)
    }
}

/// The weighted geometric mean of some workloads' times and watts. Its limit is that of the most
/// weight, and it has no traffic and no warnings.
pub(crate) fn mean_of(workloads: &[(&Prediction, f64)]) -> Option<Prediction> {
    let mut by_weight = Total::default();
    for &(own, weight) in workloads {
        by_weight.add(Prediction {
            time: Nanoseconds(weight),
            warnings: Vec::new(),
            activity: Arc::default(),
            ..own.clone()
        });
    }
    let mean = |figure: fn(&Prediction) -> Option<f64>| {
        let each = workloads
            .iter()
            .map(|&(own, weight)| Some((figure(own)?, weight)));
        geometric_mean(each.collect::<Option<Vec<_>>>()?)
    };
    Some(Prediction {
        time: Nanoseconds(mean(|own| Some(own.time.0))?),
        power: mean(|own| Some(own.power?.0)).map(Watts),
        ..by_weight.finish()?
    })
}

/// Adds the traffic of a launch. What one launch does not tell, the run does not either.
fn add_activity(sum: &mut Activity, launch: &Activity) {
    fn both<T: Add<Output = T>>(sum: Option<T>, more: Option<T>) -> Option<T> {
        Some(sum? + more?)
    }
    let cached = |own: &Activity| Some(own.dram?.total() * own.cached?);
    let moved = both(sum.dram, launch.dram).map(|all| all.total().max(Bytes(1.0)));
    *sum = Activity {
        cached: (both(cached(sum), cached(launch)).zip(moved)).map(|(part, all)| part / all),
        workgroups: sum.workgroups + launch.workgroups,
        waves: sum.waves + launch.waves,
        l1: both(sum.l1, launch.l1),
        l2: both(sum.l2, launch.l2),
        dram: both(sum.dram, launch.dram),
        useful: both(sum.useful, launch.useful),
        durations: sum.durations + launch.durations,
        round_trips: both(sum.round_trips, launch.round_trips),
        instructions: (sum.instructions.take().zip(launch.instructions.as_ref())).map(
            |(mut sum, more)| {
                Arc::make_mut(&mut sum).add(more, 1.0);
                sum
            },
        ),
        ..Activity::default()
    };
}

impl Prediction {
    /// That of so many such launches, or of a share of one.
    pub(crate) fn times(mut self, factor: f64) -> Self {
        if factor != 1.0 {
            self.time = self.time * factor;
            self.activity = Arc::new(self.activity.times(factor));
        }
        self
    }
}
