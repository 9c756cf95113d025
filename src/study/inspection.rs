//! What a trace holds, as understood. It needs no modelled device.

use crate::device::{Card, Device};
use crate::input::{Case, Options, toml_text};
use crate::kernel::Description;
use crate::trace::{Dispatch, ReadOptions, Trace};
use crate::units::Nanoseconds;
use crate::{Error, Result, names};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

/// A trace, with the device that models each of its cards.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inspection {
    /// The dispatches, and the warnings about them.
    pub trace: Trace,
    pub(crate) cards: IndexMap<Arc<Card>, Option<Device>>,
}

/// What one process ran on one GPU.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankSummary<'a> {
    /// The process or MPI rank, in a recording of several.
    pub rank: Option<&'a str>,
    /// The profiler's label for the GPU.
    pub gpu: Option<&'a str>,
    /// The device that models its card.
    pub device: Option<&'a str>,
    /// The number of its dispatches.
    pub dispatches: usize,
    /// The sum of the durations that are known.
    #[serde(rename = "measured_ns")]
    pub measured: Option<Nanoseconds>,
}

impl Inspection {
    /// Reads a trace, or the recording of a case file or a bundled case.
    ///
    /// # Errors
    /// If the input is none of these, or is malformed.
    pub fn open(input: impl AsRef<Path>, reading: &ReadOptions) -> Result<Self> {
        let path = input.as_ref();
        let (name, text) = (path.display().to_string(), toml_text(path)?);
        let Some(case) = Case::bundled(&name).or_else(|| Case::of_text(path, text.as_ref()?))
        else {
            if text.is_some() || (!path.exists() && Description::shipped(&name).is_ok()) {
                let cause = "not a trace or a case; `wavecast predict` takes a kernel description or a launch file";
                return Err(Error::in_file(path, cause));
            }
            return Trace::read_with(path, reading).map(Self::of);
        };
        let (trace, device) = case.trace(&Options::default().reading(reading.clone()))?;
        let inspection = Self::of(trace);
        Ok(match device {
            Some(device) => inspection.recorded_on(device),
            None => inspection,
        })
    }

    /// Finds the shipped device of each card, where there is one.
    pub fn of(trace: Trace) -> Self {
        let mut cards = IndexMap::new();
        for Dispatch { card, .. } in &trace.dispatches {
            (cards.entry(card.clone())).or_insert_with(|| Device::for_card(card).ok());
        }
        Self { trace, cards }
    }

    /// Takes the trace as recorded on this device, with a warning if it names another.
    #[must_use]
    pub fn recorded_on(mut self, device: Device) -> Self {
        let card = Arc::new(Card {
            product: Some(device.name().to_owned()),
            target: Some(device.arch().name().to_owned()),
            cus: Some(device.chip.cus),
        });
        let is_other =
            |named: &Option<Device>| named.as_ref().map(Device::name) != Some(device.name());
        for (recorded, named) in &self.cards {
            if !recorded.is_unknown() && is_other(named) {
                let warning = format!(
                    "the trace names {recorded}, but is taken as {}",
                    device.name()
                );
                self.trace.warnings.push(warning);
            }
        }
        for dispatch in &mut self.trace.dispatches {
            dispatch.card = card.clone();
        }
        self.cards = IndexMap::from([(card, Some(device))]);
        self
    }

    /// Keeps only the kernels whose name holds this text.
    ///
    /// # Errors
    /// If there are none.
    pub fn kernel(mut self, part_of_name: &str) -> Result<Self> {
        let dispatches = &mut self.trace.dispatches;
        let is_wanted = |name: &str| names::holds(name, part_of_name);
        dispatches.retain(|dispatch| dispatch.kernel.as_deref().is_some_and(is_wanted));
        if dispatches.is_empty() {
            return Err(Error::invalid(format!(
                "no kernel's name holds `{part_of_name}`"
            )));
        }
        Ok(self)
    }

    /// The device that models a dispatch's card.
    pub fn device(&self, dispatch: &Dispatch) -> Option<&Device> {
        self.cards.get(&dispatch.card)?.as_ref()
    }

    /// A summary for each rank and GPU, in the order of the input.
    pub fn ranks(&self) -> Vec<RankSummary<'_>> {
        let groups = self.group_by(|dispatch| (&dispatch.rank, &dispatch.gpu));
        let summaries = groups.map(|group| RankSummary {
            rank: group[0].rank.as_deref(),
            gpu: group[0].gpu.as_deref(),
            device: self.device(group[0]).map(Device::name),
            dispatches: group.len(),
            measured: total_time(group.iter().copied()),
        });
        summaries.collect()
    }

    /// The dispatches that share a kernel and sizes, longest in all first.
    pub(crate) fn launches(&self) -> Vec<Vec<&Dispatch>> {
        let launches = self.group_by(|row| (&row.kernel, row.grid, row.workgroup, &row.card));
        let time = |group: &[&Dispatch]| total_time(group.iter().copied()).unwrap_or_default().0;
        let mut timed: Vec<_> = launches.map(|group| (time(&group), group)).collect();
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        timed.into_iter().map(|(_, group)| group).collect()
    }

    /// The name of every counter that some dispatch recorded.
    pub(crate) fn counter_names(&self) -> IndexSet<&str, FxBuildHasher> {
        let dispatches = self.trace.dispatches.iter();
        let counters = dispatches.flat_map(|dispatch| dispatch.counters.iter());
        counters.map(|(name, _)| name).collect()
    }

    fn group_by<'a, K: Eq + Hash>(
        &'a self,
        key: impl Fn(&'a Dispatch) -> K,
    ) -> impl Iterator<Item = Vec<&'a Dispatch>> {
        let mut groups = IndexMap::<K, Vec<_>, FxBuildHasher>::default();
        for dispatch in &self.trace.dispatches {
            groups.entry(key(dispatch)).or_default().push(dispatch);
        }
        groups.into_values()
    }
}

/// `None` if no duration is known.
pub(crate) fn total_time<'a>(
    dispatches: impl IntoIterator<Item = &'a Dispatch>,
) -> Option<Nanoseconds> {
    let times = dispatches
        .into_iter()
        .filter_map(|dispatch| dispatch.measured);
    times.reduce(|total, time| total + time)
}
