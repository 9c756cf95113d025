//! What a reader gives: the dispatches of one process in one file, not yet joined to others.

use super::Dispatch;
use super::timestamps::TimeFault;
use crate::device::Card;
use crate::units::Nanoseconds;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The file in which Omniperf has joined its passes. It says which dispatches the profile is of.
pub(super) const JOINED: &str = "pmc_perf";

/// A dispatch, with what joining and the warnings need to know of it.
#[derive(Debug, Clone, Default)]
pub(super) struct Record {
    pub dispatch: Dispatch,
    /// Its file's place in a folder.
    pub file: u32,
    /// 0 in a format that has no lines.
    pub line: u64,
    pub time_fault: Option<TimeFault>,
    pub activity: Activity,
    /// Whether a counter's cell held `nan` or the like.
    pub has_gaps: bool,
    /// Whether the row was put together from passes that name different launches.
    pub is_mixed: bool,
    /// Whether its time comes from a run that collected no counters.
    pub is_timed_alone: bool,
    /// Its durations in other passes.
    pub other_times: Vec<Nanoseconds>,
}

/// What a dispatch's counters read, those that are not kept included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Activity {
    #[default]
    NoCounters,
    AllZero,
    Counted,
}

impl Activity {
    pub fn of(value: Option<f64>) -> Self {
        match value {
            None => Self::NoCounters,
            Some(0.0) => Self::AllZero,
            Some(_) => Self::Counted,
        }
    }
}

/// One run of one process, as one file records it.
#[derive(Debug, Default)]
pub(super) struct Pass {
    pub file: Arc<str>,
    /// The profiler's label for the process.
    pub process: Option<Arc<str>>,
    /// Every counter that it recorded, kept or not.
    pub counters: Arc<BTreeSet<String>>,
    pub records: Vec<Record>,
}

impl Pass {
    pub fn has_counters(&self) -> bool {
        !self.counters.is_empty()
    }

    pub fn is_joined(&self) -> bool {
        self.stem() == JOINED
    }

    /// The file's name in lower case, without its folder and extensions.
    pub fn stem(&self) -> String {
        stem(std::path::Path::new(&*self.file))
    }

    pub fn gpus(&self) -> BTreeSet<Option<Arc<str>>> {
        let mut gpus = BTreeSet::new();
        for record in &self.records {
            if !gpus.contains(&record.dispatch.gpu) {
                gpus.insert(record.dispatch.gpu.clone());
            }
        }
        gpus
    }

    /// Gives each dispatch the card that `find` has for its GPU's label.
    pub fn set_cards(&mut self, find: impl Fn(Option<&str>) -> Option<Arc<Card>>) {
        for Record { dispatch, .. } in &mut self.records {
            if let Some(card) = find(dispatch.gpu.as_deref()) {
                dispatch.card = card;
            }
        }
    }
}

/// A file's name in lower case, without its folder, its extension and a `.gz` after that.
pub(super) fn stem(path: &std::path::Path) -> String {
    let name = path.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .to_owned()
}
