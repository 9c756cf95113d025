//! Which counters a row is judged by.
//!
//! A prediction from a kernel is compared on all that it predicts. One from a profile was given the
//! counters of work, so it is compared on the others.

use super::channels::{self, Loads, busiest_first, by_channel};
use crate::input::Basis;
use crate::statistics::quantile;
use crate::study::Row;
use crate::trace::WorkCounter;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Counts that no prediction reads, but that follow directly from the launch or from those it does.
const IMPLIED_COUNTS: [&str; 13] = [
    "SQ_WAVES",
    "SPI_CSN_NUM_THREADGROUPS",
    "SQ_INSTS_FLAT",
    "SQ_INSTS_SENDMSG",
    "SQ_ACTIVE_INST_SCA",
    "SQ_INST_CYCLES_SALU",
    "TA_TOTAL_WAVEFRONTS_sum",
    "TA_FLAT_WAVEFRONTS_sum",
    "TA_FLAT_READ_WAVEFRONTS_sum",
    "TA_FLAT_WRITE_WAVEFRONTS_sum",
    "TA_FLAT_ATOMIC_WAVEFRONTS_sum",
    "TCP_TOTAL_READ_sum",
    "TCP_TOTAL_WRITE_sum",
];

const CHANNEL_READS: [&str; 2] = ["TCC_EA_RDREQ", "TCC_EA0_RDREQ"];

/// Whether a counter, or the total of a channel's, says what a kernel did and not how long it took.
pub(super) fn is_work(counter: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let given = WorkCounter::ALL.iter().flat_map(|work| work.names());
        given.chain(&IMPLIED_COUNTS).copied().collect()
    });
    match channels::split(counter) {
        Some((counter, _)) => is_work(&format!("{counter}_sum")),
        None => NAMES.contains(counter),
    }
}

/// What the card showed, and what the model says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Reading<T = f64> {
    pub measured: T,
    pub predicted: T,
}

/// The counters of one row that are both recorded and predicted.
#[derive(Default)]
pub(crate) struct Scored {
    pub totals: IndexMap<String, Reading>,
    pub channels: IndexMap<String, Reading<Loads>>,
}

impl Scored {
    pub fn of(row: &Row) -> Self {
        let mut scored = Self::default();
        let recorded = row.job.recorded.as_ref().map(|dispatch| &dispatch.counters);
        let recorded = recorded.filter(|all| !all.is_empty());
        let Some((recorded, prediction)) = recorded.zip(row.prediction.as_ref()) else {
            return scored;
        };
        let (is_described, mut of_channels) = (row.job.basis() != Basis::Counters, Vec::new());
        prediction.for_each_counter(&row.job.device, &mut |name, predicted| {
            let measured = recorded.get(name);
            if channels::split(name).is_some() {
                of_channels.push((name.to_owned(), predicted));
            } else if let Some(measured) = measured.filter(|_| is_described || !is_work(name)) {
                let reading = Reading {
                    measured,
                    predicted,
                };
                scored.totals.insert(name.to_owned(), reading);
            }
        });
        let mut predicted = by_channel(of_channels.iter().map(|(name, value)| (&**name, *value)));
        predicted.retain(|name, _| is_described || !is_work(&format!("{name}_sum")));
        if !predicted.is_empty() {
            for (name, measured) in by_channel(recorded.iter()) {
                if let Some(predicted) = predicted.swap_remove(name) {
                    let loads = Reading {
                        measured,
                        predicted,
                    };
                    scored.channels.insert(name.to_owned(), loads);
                }
            }
        }
        scored
    }

    /// The totals, and the memory reads of two channels that stand for all, unless both values are 0.
    pub fn readings(&self) -> impl Iterator<Item = (&str, Reading)> {
        let reads = CHANNEL_READS
            .iter()
            .find_map(|&name| self.channels.get(name));
        let ranks = [
            ("reads of the median channel", 0.5),
            ("reads of the busiest channel", 0.0),
        ];
        let ranked = ranks.into_iter().filter_map(move |(name, rank)| {
            let load = |loads| quantile(&busiest_first(loads), rank);
            let reading = Reading {
                measured: load(&reads?.measured)?,
                predicted: load(&reads?.predicted)?,
            };
            Some((name, reading))
        });
        let totals = self.totals.iter().map(|(name, &value)| (&**name, value));
        (totals.chain(ranked)).filter(|(_, one)| one.measured != 0.0 || one.predicted != 0.0)
    }
}
