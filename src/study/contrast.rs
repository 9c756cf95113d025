//! Two builds, descriptions or profiles, kernel by kernel.

use super::group::Group;
use super::{Engine, Forecast, Reason, Row};
use crate::input::{Options, Workload};
use crate::units::Nanoseconds;
use crate::{Error, Result, names};
use rustc_hash::FxHashSet;
use std::path::Path;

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
    /// What the user should know of the inputs and the answers.
    pub warnings: Vec<String>,
}

/// One kernel before and after.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct KernelPair {
    /// Its launch of median predicted time on each side.
    pub rows: [Row; 2],
    /// How often each side launches it.
    pub launches: [usize; 2],
    /// The median times that are compared. `None` where there is no answer.
    pub times: [Option<Nanoseconds>; 2],
    /// Whether those are recorded, as they are if both sides have recordings.
    pub is_measured: bool,
    /// Why the slower side is slower, if the model sees a cause.
    pub reason: Option<Reason>,
}

impl KernelPair {
    /// The first time over the second.
    pub fn speedup(&self) -> Option<f64> {
        Some(self.times[0]? / self.times[1]?)
    }

    /// How much longer the second takes, in percent.
    pub fn slowdown_pct(&self) -> Option<f64> {
        Some(100.0 * (self.speedup()?.recip() - 1.0))
    }

    /// The kernel as a reader knows it, with both names if they differ.
    pub(crate) fn label(&self) -> String {
        match self.rows.each_ref().map(name) {
            [before, after] if before == after => after,
            [before, after] => format!("{before} → {after}"),
        }
    }

    fn of(groups: [&Group<'_>; 2]) -> Self {
        let is_measured = groups.iter().all(|group| group.measured.is_some());
        let times = groups.map(|group| {
            if is_measured {
                group.measured
            } else {
                group.predicted
            }
        });
        let answers = groups.map(|group| {
            let Row {
                job, prediction, ..
            } = group.typical;
            Some((prediction.as_ref()?, &*job.device))
        });
        let reason = match (answers, times) {
            ([Some(a), Some(b)], [Some(before), Some(after)]) if before < after => Reason::of(b, a),
            ([Some(a), Some(b)], [Some(before), Some(after)]) if before > after => Reason::of(a, b),
            _ => None,
        };
        Self {
            rows: groups.map(|group| group.typical.clone()),
            launches: groups.map(|group| group.rows),
            times,
            is_measured,
            reason,
        }
    }
}

fn name(row: &Row) -> String {
    names::readable(row.job.name().unwrap_or("(unnamed)"))
}

/// What two kernels must share to be paired, from the most to the least. A kernel that is launched
/// in several ways is paired for each.
const LIKENESSES: [fn(&Row) -> String; 5] = [
    |row| {
        let params = row.job.kernel.as_ref().map(|kernel| kernel.params());
        format!(
            "{:?} {:?} {params:?}",
            row.job.name().map(names::demangled),
            row.job.shape().grid
        )
    },
    |row| format!("{} {:?}", name(row), row.job.shape().grid),
    |row| format!("{:?}", row.job.name().map(names::demangled)),
    name,
    |row| name(row).split('<').next().unwrap_or_default().to_owned(),
];

/// The likenesses that include the grid.
const SAME_LAUNCH: usize = 2;

/// The places of one side's groups that are in no pair.
fn free(
    groups: &[Group<'_>],
    side: usize,
    pairs: &[[usize; 2]],
) -> impl Iterator<Item = usize> + use<> {
    let taken: FxHashSet<usize> = pairs.iter().map(|pair| pair[side]).collect();
    (0..groups.len()).filter(move |at| !taken.contains(at))
}

/// The places of the groups to compare, in the order of the first side.
fn pair_up(groups: [&[Group<'_>]; 2]) -> Vec<[usize; 2]> {
    if groups.map(<[_]>::len) == [1, 1] {
        return vec![[0, 0]];
    }
    let mut pairs = Vec::new();
    for (rank, likeness) in LIKENESSES.into_iter().enumerate() {
        let mut alike = indexmap::IndexMap::<String, [Vec<usize>; 2]>::new();
        for (side, own) in groups.into_iter().enumerate() {
            for at in free(own, side, &pairs) {
                alike.entry(likeness(own[at].typical)).or_default()[side].push(at);
            }
        }
        // Instances of a template are paired only where there is no choice.
        let is_last = rank + 1 == LIKENESSES.len();
        for [a, b] in alike.into_values() {
            let is_clear = a.len() == b.len() && (a.len() == 1 || !is_last);
            // Where one side has more of the same launch, each of those is held against the other's last.
            if is_clear || rank < SAME_LAUNCH && !a.is_empty() && !b.is_empty() {
                let pair = |nth: usize| [&a, &b].map(|own| own[nth.min(own.len() - 1)]);
                pairs.extend((0..a.len().max(b.len())).map(pair));
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

impl Contrast {
    /// Predicts both inputs, each with its options, and pairs their kernels by name. If each has one
    /// kernel, those are the pair. Of a compiled file all kernels are taken, unless the options name
    /// one. An option that applies to one of the inputs is no fault with the other.
    ///
    /// # Errors
    /// If an input cannot be predicted, or the two have no kernel in common.
    pub fn of(inputs: [(&Path, &Options); 2], engine: Engine) -> Result<Self> {
        let [before, after] = Workload::open_pair(inputs)?;
        let names = [before.name.clone(), after.name.clone()];
        engine.accept(&before).and(engine.accept(&after))?;
        Self::between(names, [before.predict(engine)?, after.predict(engine)?])
    }

    fn between(names: [String; 2], forecasts: [Forecast; 2]) -> Result<Self> {
        let [before, after] = forecasts.each_ref().map(|one| Group::all(&one.rows));
        let places = pair_up([&before, &after]);
        let pairs = places
            .iter()
            .map(|&[own, other]| KernelPair::of([&before[own], &after[other]]));
        let pairs: Vec<_> = pairs.collect();
        if pairs.is_empty() {
            let [before, after] = &names;
            return Err(Error::invalid(format!(
                "{before} and {after} have no kernel in common; choose one of each with --kernel"
            )));
        }
        let unpaired = [(0, &before), (1, &after)].map(|(side, groups)| {
            let alone = free(groups, side, &places);
            alone.map(|at| name(groups[at].typical)).collect()
        });
        let warnings = names.iter().zip(&forecasts).flat_map(|(name, forecast)| {
            (forecast.warnings.iter()).map(move |warning| format!("{name}: {warning}"))
        });
        Ok(Self {
            warnings: Vec::from_iter(warnings.collect::<indexmap::IndexSet<_>>()),
            engine: forecasts[0].engine,
            names,
            pairs,
            unpaired,
        })
    }

    /// A sentence for each kernel that is more than so many percent slower, or has lost its answer.
    pub fn failures(&self, max_slowdown_pct: f64) -> Vec<String> {
        let failure = |pair: &KernelPair| match (pair.slowdown_pct(), pair.times) {
            (Some(slowdown), _) => (slowdown > max_slowdown_pct).then(|| {
                let kernel = pair.label();
                format!("`{kernel}` is {slowdown:.1}% slower, and the limit is {max_slowdown_pct}%")
            }),
            (_, [_, None]) => Some(format!(
                "`{}` has no time in {}",
                pair.label(),
                self.names[1]
            )),
            _ => None,
        };
        self.pairs.iter().filter_map(failure).collect()
    }
}
