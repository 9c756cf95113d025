//! How to read a trace: which counters to keep, and whom to tell of progress.

use super::source::Progress;
use super::timing::{READ_LATENCY, WaveShares};
use super::{WorkCounter, names, warnings};
use std::fmt;
use std::sync::Arc;

/// How to read a trace. The default keeps every counter and reports no progress.
#[derive(Clone, Default)]
pub struct ReadOptions {
    filter: Option<fn(&str) -> bool>,
    progress: Option<Arc<dyn Fn(u64, u64) + Send + Sync>>,
}

impl ReadOptions {
    /// Keeps only the counters that predictions, warnings and calibrations rest on, and those that
    /// `wanted` accepts by name. A full profile has a thousand, and those left out cost almost nothing.
    #[must_use]
    pub fn counters(mut self, wanted: fn(&str) -> bool) -> Self {
        self.filter = Some(wanted);
        self
    }

    /// Calls `report` now and then with the bytes read and the bytes in all, which is 0 where that
    /// is not known.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    pub(super) fn keeps(&self, counter: &str) -> bool {
        self.filter.is_none_or(|wanted| {
            let is_named = |work: &WorkCounter| work.names().contains(&counter);
            wanted(counter)
                || warnings::CHECKED_COUNTERS.contains(&counter)
                || WaveShares::COUNTERS.contains(&counter)
                || counter == READ_LATENCY
                || counter.starts_with("TCC_REQ[")
                || WorkCounter::ALL.iter().any(is_named)
        })
    }

    /// The same for a counter that may be one instance of a total, or that total without its suffix.
    pub(super) fn keeps_part(&self, counter: &str) -> bool {
        self.keeps(counter) || self.keeps(&names::total_of(counter))
    }

    /// Reports the progress through a file that comes after `before` bytes.
    pub(super) fn progress_from(&self, before: u64, total: u64) -> Progress {
        match self.progress.clone() {
            Some(report) => Box::new(move |done| report(before + done, total)),
            None => Box::new(|_| ()),
        }
    }
}

impl fmt::Debug for ReadOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ReadOptions").finish_non_exhaustive()
    }
}
