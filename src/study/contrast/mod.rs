//! Two builds, descriptions or profiles: each kernel's total time, and the whole run's.

mod gate;
mod pairing;
mod side;
mod tally;

use super::cause::Difference;
use super::sum::Sum;
use super::{Cause, Engine, Reason, Row};
use crate::device::Device;
use crate::input::{Options, Workload};
use crate::units::Nanoseconds;
use crate::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use pairing::{Named, pair_up};
use serde::Serialize;
use side::Input;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use tally::Tally;

/// What changed from one input to another.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Contrast {
    /// The two inputs as the user named them.
    pub names: [String; 2],
    /// The engine that timed them.
    pub engine: Engine,
    /// The kernels that both have, in the order of the first.
    pub pairs: Vec<KernelPair>,
    /// The names of those that only the first has, and only the second.
    pub unpaired: [Vec<String>; 2],
    /// The same kernels, with their launches and times.
    pub lone: [Vec<LoneKernel>; 2],
    /// What the user should know of the inputs and the answers.
    pub warnings: Vec<String>,
    /// Whether the totals are those of a run, as those of two measurement tables are not.
    pub(crate) adds_up: bool,
    /// Whether more files of the second were left out than of the first.
    has_lost_files: bool,
    /// What the predicted times rest on, with the least and the most that it makes of one.
    pub(crate) unvalidated: BTreeMap<&'static str, [f64; 2]>,
}

/// One kernel before and after.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KernelPair {
    /// Its longest launch on each side.
    pub rows: [Row; 2],
    /// How often each side launches it.
    pub launches: [usize; 2],
    /// The time of all its launches on each side. `None` where there is no answer.
    pub times: [Option<Nanoseconds>; 2],
    /// Whether those are recorded, as they are if both sides have recordings.
    pub is_measured: bool,
    /// The main counters of all its launches: as recorded, or else as predicted.
    pub counters: [IndexMap<&'static str, f64>; 2],
    /// Why the slower side is slower, if the model sees a cause.
    pub reason: Option<Reason>,
    pub(crate) difference: Option<Difference>,
    labels: [String; 2],
    /// Whether one side has only a recorded time, and the other only a predicted one.
    has_unlike_times: bool,
}

/// A kernel that only one input has.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoneKernel {
    /// As a reader knows it.
    pub name: String,
    /// How often it is launched.
    pub launches: usize,
    /// The time of all its launches, if it has one of a kind that the other input has.
    pub time: Option<Nanoseconds>,
    /// Whether that is recorded.
    pub is_measured: bool,
    pub(crate) device: Arc<Device>,
}

/// Where the times of a comparison come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Timing {
    /// All are recorded.
    Measured,
    /// All are predicted.
    Predicted,
    /// Some kernels' are recorded, and others' predicted.
    Mixed,
}

fn slowdown_pct(before: Nanoseconds, after: Nanoseconds) -> f64 {
    100.0 * (after - before).0 / before.0
}

impl KernelPair {
    /// The first time over the second.
    pub fn speedup(&self) -> Option<f64> {
        Some(self.times[0]? / self.times[1]?)
    }

    /// How much longer the second takes, in percent.
    pub fn slowdown_pct(&self) -> Option<f64> {
        Some(slowdown_pct(self.times[0]?, self.times[1]?))
    }

    /// The kernel as a reader knows it, with both names if they differ.
    pub(crate) fn label(&self) -> String {
        match &self.labels {
            [before, after] if before == after => after.clone(),
            [before, after] => format!("{before} → {after}"),
        }
    }

    fn of(kernels: &[Named; 2], inputs: &[Input; 2]) -> Self {
        let tallies = kernels.each_ref().map(|kernel| &kernel.tally);
        let (measured, predicted) = (tallies.map(Tally::measured), tallies.map(Tally::predicted));
        let are_recordings = inputs.iter().all(|own| own.has_recorded_times);
        let (is_measured, has_unlike_times) = match (measured, predicted) {
            ([Some(_), Some(_)], _) => (true, false),
            (_, [Some(_), Some(_)]) => (false, false),
            ([None, None], _) => (false, false),
            ([Some(_), None], [_, other]) | ([None, Some(_)], [other, _]) => {
                (are_recordings, other.is_some())
            }
        };
        let times = if is_measured { measured } else { predicted };
        let difference = match times {
            [Some(a), Some(b)] if a < b => difference([tallies[1], tallies[0]], b / a),
            [Some(a), Some(b)] if a > b => difference(tallies, a / b),
            _ => None,
        };
        Self {
            rows: tallies.map(|tally| tally.longest.clone()),
            launches: tallies.map(|tally| tally.launches),
            times,
            is_measured,
            counters: tallies.map(Tally::counters),
            reason: difference.map(Difference::as_loss),
            difference,
            labels: kernels.each_ref().map(|kernel| kernel.label.clone()),
            has_unlike_times,
        }
    }
}

/// More launches raise every amount, so they are the cause of what else has grown.
fn difference([slower, faster]: [&Tally; 2], loss: f64) -> Option<Difference> {
    let launches = Difference {
        cause: Cause::Launches,
        growth: slower.launches_in_a_run() / faster.launches_in_a_run(),
    };
    (Some(launches).filter(|more| more.explains(loss)))
        .or_else(|| slower.readings()?.against(&faster.readings()?))
}

impl LoneKernel {
    fn of(Named { label, tally, .. }: &Named, other: &Input) -> Self {
        let measured = tally.measured().filter(|_| other.has_recorded_times);
        Self {
            name: label.clone(),
            launches: tally.launches,
            time: measured.or(tally.predicted()),
            is_measured: measured.is_some(),
            device: tally.longest.job.device.clone(),
        }
    }
}

impl Contrast {
    /// Predicts both inputs, each with its options, and pairs their kernels by name. If each has one
    /// kernel, those are the pair. Of a compiled file all kernels are taken, unless the options name
    /// one. An option that applies to one of the inputs is no fault with the other.
    ///
    /// # Errors
    /// If an input cannot be predicted, or the two have no kernel in common and are not both runs.
    pub fn of(inputs: [(&Path, &Options); 2], engine: Engine) -> Result<Self> {
        let [before, after] = Workload::open_pair(inputs, |own| side::sum_up(own, engine))?;
        let (inputs, (pairs, lone)) = ([before.0, after.0], pair_up([before.1, after.1]));
        let names = inputs.each_ref().map(|input| input.name.clone());
        if pairs.is_empty() && !inputs.iter().all(|input| input.is_a_run) {
            let [before, after] = &names;
            return Err(Error::invalid(format!(
                "{before} and {after} have no kernel in common; choose one of each with --kernel"
            )));
        }
        let mut contrast = Self {
            names,
            engine,
            pairs: Vec::from_iter(pairs.iter().map(|pair| KernelPair::of(pair, &inputs))),
            unpaired: (lone.each_ref())
                .map(|own| own.iter().map(|one| one.label.clone()).collect()),
            lone: [0, 1].map(|side| {
                let own = lone[side].iter();
                Vec::from_iter(own.map(|kernel| LoneKernel::of(kernel, &inputs[1 - side])))
            }),
            warnings: Vec::new(),
            adds_up: !inputs.iter().all(|input| input.is_a_table),
            has_lost_files: inputs[1].unread_files > inputs[0].unread_files,
            unvalidated: BTreeMap::new(),
        };
        let mut warnings = IndexSet::new();
        for (side, input) in inputs.iter().enumerate() {
            let named = |warning: &String| format!("{}: {warning}", input.name);
            warnings.extend(input.warnings.iter().map(named));
            let kernels = pairs.iter().map(|pair| &pair[side]).chain(&lone[side]);
            for (kernel, time) in kernels.zip(Vec::from_iter(contrast.times(side))) {
                warnings.extend(gap(kernel, time).as_ref().map(named));
                if let (Some(_), false) = time {
                    tally::widen(&mut contrast.unvalidated, &kernel.tally.unvalidated);
                }
            }
        }
        warnings.extend(contrast.cautions(&inputs));
        contrast.warnings = Vec::from_iter(warnings);
        Ok(contrast)
    }

    /// The time of all launches of all kernels on each side. `None` where a kernel has none.
    pub fn totals(&self) -> [Option<Nanoseconds>; 2] {
        let is_whole = |side| self.times(side).all(|(time, _)| time.is_some());
        [0, 1].map(|side| is_whole(side).then(|| self.known_total(side)))
    }

    /// How much longer the whole of the second takes, in percent.
    pub fn slowdown_pct(&self) -> Option<f64> {
        let [before, after] = self.totals();
        Some(slowdown_pct(before?, after?))
    }

    /// Where the times in [`Self::totals`] come from.
    pub fn timing(&self) -> Timing {
        let has = |kind: bool| {
            let mut times = self.times(0).chain(self.times(1));
            times.any(|(time, is_measured)| time.is_some() && is_measured == kind)
        };
        match (has(true), has(false)) {
            (true, true) => Timing::Mixed,
            (true, false) => Timing::Measured,
            (false, _) => Timing::Predicted,
        }
    }

    /// Each kernel's time on one side, and whether it is recorded: the pairs, then the lone ones.
    fn times(&self, side: usize) -> impl Iterator<Item = (Option<Nanoseconds>, bool)> {
        let paired = (self.pairs.iter()).map(move |pair| (pair.times[side], pair.is_measured));
        paired.chain(
            self.lone[side]
                .iter()
                .map(|own| (own.time, own.is_measured)),
        )
    }

    fn known_total(&self, side: usize) -> Nanoseconds {
        Nanoseconds(Sum::of(
            self.times(side).filter_map(|(time, _)| Some(time?.0)),
        ))
    }

    /// What the totals do not show.
    fn cautions(&self, [before, after]: &[Input; 2]) -> impl Iterator<Item = String> + use<> {
        let cautions = [
            self.pairs.is_empty().then(|| {
                "the inputs have no kernel in common, so only the whole runs are compared".to_owned()
            }),
            (self.timing() == Timing::Mixed).then(|| {
                "some kernels are compared by their recorded times and others by predicted ones, so \
                 the totals add up both kinds"
                    .to_owned()
            }),
            (before.gpus != after.gpus).then(|| {
                format!(
                    "times are added up over all ranks and GPUs, of which {} has {} and {} has {}, so \
                     they compare the work and not how long a user waits",
                    before.name, before.gpus, after.name, after.gpus
                )
            }),
            (!self.adds_up && !self.lone[1].is_empty()).then(|| {
                format!("the rows that only {} has are compared with nothing", after.name)
            }),
        ];
        cautions.into_iter().flatten()
    }
}

/// What is missing from the time that stands for a kernel.
fn gap(kernel: &Named, (time, is_measured): (Option<Nanoseconds>, bool)) -> Option<String> {
    let Named { label, tally, .. } = kernel;
    let (lost, all) = (tally.untimed(), tally.launches);
    let lack = format!("{lost} of the {all} launches of `{label}` have no recorded time");
    match (time, is_measured) {
        (None, _) if (1..all).contains(&lost) => Some(format!(
            "{lack}, and nothing can stand in for them, so the total is not known"
        )),
        (None, _) => Some(format!(
            "`{label}` has no time to compare, so the total is not known"
        )),
        (_, true) if lost > 0 => Some(format!(
            "{lack}, and take the mean of those of their size, or else their predicted time"
        )),
        (_, false) if (1..all).contains(&lost) => {
            Some(format!("{lack}, so predictions are compared"))
        }
        _ => None,
    }
}
