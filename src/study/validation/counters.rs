//! Errors in counters.
//!
//! A prediction from a profile was given the work counters, so only its timing counters are
//! compared. A prediction from a kernel is compared on all. L2 channels are numbered differently
//! on every die, so they are compared in order of load and not by number.

use crate::input::Basis;
use crate::statistics::{self, Errors, error_pct};
use crate::study::Row;
use indexmap::IndexMap;
use serde::Serialize;

/// Of a longer input, rows are taken at even steps.
const MOST_ROWS: usize = 2000;

/// What the engines predict even when they are given a profile.
const OUTCOMES: [&str; 10] = [
    "GRBM_COUNT",
    "GRBM_GUI_ACTIVE",
    "SQ_CYCLES",
    "SQ_BUSY_CYCLES",
    "SQ_BUSY_CU_CYCLES",
    "SQ_WAVE_CYCLES",
    "SQ_WAIT_ANY",
    "SQ_WAIT_INST_ANY",
    "TCP_TCC_READ_REQ_LATENCY_sum",
    "occupancy",
];

/// Counts that the engines predict, and that readers do not keep for predictions' sake.
const COUNTS: [&str; 13] = [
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

const CHANNEL_READS: [&str; 2] = ["TCC_EA_RDREQ[", "TCC_EA0_RDREQ["];

pub(super) fn is_outcome(counter: &str) -> bool {
    OUTCOMES.contains(&counter)
}

/// Whether validation compares a counter, beside those that predictions rest on.
pub(super) fn is_compared(counter: &str) -> bool {
    is_outcome(counter) || COUNTS.contains(&counter) || is_channel_read(counter)
}

fn is_channel_read(counter: &str) -> bool {
    CHANNEL_READS.iter().any(|start| counter.starts_with(start))
}

/// The memory reads of each L2 channel, the busiest first.
pub(crate) fn sorted_channel_reads<'a>(counters: impl Iterator<Item = (&'a str, f64)>) -> Vec<f64> {
    let reads = counters.filter(|(name, _)| is_channel_read(name));
    let mut reads = statistics::sorted(reads.map(|(_, value)| value));
    reads.reverse();
    reads
}

/// How far one counter's predictions are from its recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CounterErrors {
    /// The profiler's name.
    pub name: String,
    /// The mean of the recorded values.
    pub measured: f64,
    /// The mean of the predicted values.
    pub predicted: f64,
    /// Over the rows whose recorded value is not 0.
    pub errors: Option<Errors>,
}

/// A counter of one row.
struct Compared {
    name: String,
    measured: f64,
    predicted: f64,
}

impl Compared {
    /// Each counter that the row both recorded and predicts, unless both are 0.
    fn all(row: &Row) -> Vec<Self> {
        let recorded = row.job.recorded.as_ref().map(|dispatch| &dispatch.counters);
        let both = recorded
            .filter(|all| !all.is_empty())
            .zip(row.prediction.as_ref());
        let Some((recorded, prediction)) = both else {
            return Vec::new();
        };
        let predicted = prediction.counters(&row.job.device);
        let predicted = || predicted.iter().map(|(name, &value)| (&**name, value));
        let is_described = row.job.basis() != Basis::Counters;
        let mut compared: Vec<_> = predicted()
            .filter(|(name, _)| is_outcome(name) || (is_described && !name.ends_with(']')))
            .filter_map(|(name, value)| Some(Self::new(name, recorded.get(name)?, value)))
            .collect();
        if is_described {
            let loads = [
                sorted_channel_reads(recorded.iter()),
                sorted_channel_reads(predicted()),
            ];
            compared.extend(Self::channels(&loads).into_iter().flatten());
        }
        compared.retain(|counter| counter.measured != 0.0 || counter.predicted != 0.0);
        compared
    }

    fn new(name: &str, measured: f64, predicted: f64) -> Self {
        Self {
            name: name.to_owned(),
            measured,
            predicted,
        }
    }

    fn channels([measured, predicted]: &[Vec<f64>; 2]) -> Option<[Self; 2]> {
        let at = |name, share| {
            let load = |loads| statistics::quantile(loads, share);
            Some(Self::new(name, load(measured)?, load(predicted)?))
        };
        Some([
            at("reads of the median channel", 0.5)?,
            at("reads of the busiest channel", 0.0)?,
        ])
    }
}

pub(super) fn errors(rows: &[Row]) -> Vec<CounterErrors> {
    let mut by_name = IndexMap::<String, Vec<(f64, f64)>>::new();
    let sample = rows.iter().step_by(rows.len().div_ceil(MOST_ROWS).max(1));
    for counter in sample.flat_map(Compared::all) {
        let pairs = by_name.entry(counter.name).or_default();
        pairs.push((counter.predicted, counter.measured));
    }
    let summary = |(name, pairs): (String, Vec<(f64, f64)>)| {
        let count = pairs.len() as f64;
        let errors = pairs.iter().filter_map(|pair| error_pct(pair.0, pair.1));
        CounterErrors {
            name,
            predicted: pairs.iter().map(|pair| pair.0).sum::<f64>() / count,
            measured: pairs.iter().map(|pair| pair.1).sum::<f64>() / count,
            errors: Errors::of(errors),
        }
    };
    by_name.into_iter().map(summary).collect()
}
