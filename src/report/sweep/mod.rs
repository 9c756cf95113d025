//! The output of `sweep`.

mod avoid;
#[cfg(feature = "charts")]
mod choices;
mod front;
#[cfg(feature = "charts")]
mod labels;
#[cfg(feature = "charts")]
mod lines;
#[cfg(feature = "charts")]
mod plot;
mod ranking;
mod regimes;
#[cfg(feature = "charts")]
mod scale;
mod settings;
#[cfg(feature = "charts")]
mod shading;
mod table;

#[cfg(feature = "charts")]
pub use plot::Plot;

use super::document::Document;
use super::row::{Number, PredictedRow};
use crate::device::Device;
use crate::prediction::{Prediction, Unit};
use crate::statistics::Errors;
use crate::study::{Cliff, Point, SweepResult};
use crate::units::{Bytes, GigabytesPerSecond, Nanoseconds};
use serde::Serialize;
use settings::Settings;
use std::io::{self, Write};

#[derive(Serialize)]
struct PointRow<'a> {
    point: usize,
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    reason: Option<&'a str>,
    cost: Option<f64>,
    error_pct: Option<f64>,
    useful_bytes: Option<Bytes>,
    moved_bytes: Option<Bytes>,
    useful_gbs: Option<GigabytesPerSecond>,
    moved_gbs: Option<GigabytesPerSecond>,
    channel_imbalance: Option<f64>,
    l1_hit_rate: Option<f64>,
    l2_hit_rate: Option<f64>,
}

#[derive(Serialize)]
struct Summary<'a> {
    varied: Vec<&'a str>,
    /// The kernel parameters that are set, and the same at every point.
    fixed: Settings<'a>,
    launches: usize,
    shard: Option<String>,
    fastest: Option<Extreme<'a>>,
    slowest: Option<Extreme<'a>>,
    errors: Option<Errors>,
    regimes: Vec<regimes::Entry<'a>>,
    values_to_avoid: Vec<avoid::Entry<'a>>,
    cliffs: Vec<CliffEntry<'a>>,
    ranking: Vec<ranking::Entry<'a>>,
    pareto_front: Vec<front::Entry<'a>>,
}

#[derive(Serialize)]
struct Extreme<'a> {
    params: Settings<'a>,
    predicted_ns: Nanoseconds,
}

#[derive(Serialize)]
struct CliffEntry<'a> {
    name: &'a str,
    value: Number,
    worst: Number,
    avoid: Number,
    slowdown: f64,
    cause: &'static str,
    explanation: &'static str,
    bound: Unit,
    params: Settings<'a>,
}

impl SweepResult {
    /// The fastest and the slowest point, with their times.
    fn extremes(&self) -> [Option<(&Point, Nanoseconds)>; 2] {
        let points = self.points.iter();
        let timed = points.filter_map(|point| Some((point, point.prediction.as_ref()?.time)));
        let by_time = |a: &(_, Nanoseconds), b: &(_, Nanoseconds)| a.1.0.total_cmp(&b.1.0);
        [timed.clone().min_by(by_time), timed.rev().max_by(by_time)]
    }

    fn row<'a>(&'a self, point: &'a Point) -> PointRow<'a> {
        let prediction = point.prediction.as_ref();
        let mut predicted = PredictedRow::new(&point.job, prediction);
        predicted.params = self.settings(point);
        predicted.measured_ns = point.measured;
        if self.launches > 1 {
            // These are one launch's, and a run has many.
            (predicted.kernel, predicted.grid, predicted.workgroup) = (None, None, None);
            (predicted.gpu, predicted.rank, predicted.dispatch) = (None, None, None);
            (predicted.occupancy, predicted.counters) = (None, None);
            (predicted.low_ns, predicted.high_ns, predicted.interval) = (None, None, None);
            predicted.launch = "run";
        }
        PointRow {
            point: point.place,
            predicted,
            reason: point.reason.as_deref(),
            cost: point.cost,
            error_pct: point.error_pct(),
            useful_bytes: prediction.and_then(Prediction::useful_bytes),
            moved_bytes: prediction.and_then(Prediction::moved_bytes),
            useful_gbs: point.useful_bandwidth(),
            moved_gbs: point.moved_bandwidth(),
            channel_imbalance: prediction.and_then(Prediction::channel_imbalance),
            l1_hit_rate: prediction.and_then(Prediction::l1_hit_rate),
            l2_hit_rate: prediction.and_then(Prediction::l2_hit_rate),
        }
    }

    fn entry(&self, cliff: &Cliff) -> CliffEntry<'_> {
        CliffEntry {
            name: &self.variables[cliff.variable].name,
            value: Number(cliff.value),
            worst: Number(cliff.worst),
            avoid: Number(cliff.avoid),
            slowdown: cliff.slowdown,
            cause: cliff.cause.name(),
            explanation: cliff.cause.explanation(),
            bound: cliff.bound,
            params: self.settings(&self.points[cliff.point]),
        }
    }
}

impl Document for SweepResult {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.points.iter().map(|point| self.row(point))
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(&*self.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(self.engine.name())
    }

    fn summary(&self) -> impl Serialize {
        let [fastest, slowest] = self.extremes().map(|extreme| {
            extreme.map(|(point, predicted_ns)| Extreme {
                params: self.settings(point),
                predicted_ns,
            })
        });
        let first = self.points.first().filter(|_| self.launches == 1);
        let kernel = first.and_then(|point| point.job.kernel.as_ref());
        let mut fixed = super::row::settings(kernel.map_or(&[], |kernel| kernel.params()));
        fixed.retain(|name, _| !self.names().any(|varied| varied == *name));
        Summary {
            varied: self.names().collect(),
            fixed,
            launches: self.launches,
            shard: self.shard.map(|shard| shard.to_string()),
            fastest,
            slowest,
            errors: self.errors(),
            regimes: regimes::entries(self),
            values_to_avoid: avoid::entries(self),
            cliffs: self.cliffs.iter().map(|cliff| self.entry(cliff)).collect(),
            ranking: ranking::entries(self),
            pareto_front: front::entries(self),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        table::write(self, out)
    }
}
