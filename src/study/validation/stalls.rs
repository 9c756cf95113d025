//! Where a wave's time goes, as shares of `SQ_WAVE_CYCLES`.

use super::sample::Sample;
use super::scored::{Reading, Scored};
use crate::work::WaveState;
use serde::Serialize;

/// The share of a wave's life in one state.
pub(super) fn share(state: WaveState, row: &Scored) -> Option<Reading> {
    let (part, life) = (
        row.totals.get(state.counter())?,
        row.totals.get(WaveState::LIFETIMES)?,
    );
    (life.measured > 0.0 && life.predicted > 0.0).then(|| Reading {
        measured: part.measured / life.measured,
        predicted: part.predicted / life.predicted,
    })
}

/// How far the predicted share of a wave's life in one state is from the recorded share.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StallErrors {
    /// The counter of that state, such as `SQ_WAIT_ANY`.
    pub name: &'static str,
    /// The rows that have both shares.
    pub rows: usize,
    /// The mean of the recorded shares of `SQ_WAVE_CYCLES`.
    pub measured: f64,
    /// The mean of the predicted shares.
    pub predicted: f64,
    /// The mean distance between the two over rows, in percentage points.
    pub mean_points: f64,
    /// That over groups of one input, kernel and grid, less the runtime's own kernels.
    pub mean_points_by_group: Option<f64>,
    #[serde(skip)]
    pub(crate) state: WaveState,
}

impl StallErrors {
    pub(super) fn of(state: WaveState, sample: &Sample) -> Option<Self> {
        let points = |one: Reading| 100.0 * (one.predicted - one.measured).abs();
        Some(Self {
            name: state.counter(),
            rows: sample.rows.len(),
            measured: sample.mean(|one| one.measured)?,
            predicted: sample.mean(|one| one.predicted)?,
            mean_points: sample.mean(points)?,
            mean_points_by_group: crate::statistics::mean(sample.by_group().map(points)),
            state,
        })
    }
}
