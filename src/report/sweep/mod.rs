//! The output of `sweep`.

mod avoid;
#[cfg(feature = "charts")]
mod choices;
mod designs;
mod front;
#[cfg(feature = "charts")]
mod labels;
#[cfg(feature = "charts")]
mod lines;
#[cfg(feature = "charts")]
mod page;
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

use super::csv::{self, Columns};
use super::document::Document;
use super::row::{Number, PredictedRow};
use crate::device::Device;
use crate::input::Kernel;
use crate::prediction::{Prediction, Unit};
use crate::statistics::Errors;
use crate::study::{Cliff, Point, SweepResult};
use crate::units::{Bytes, GigabytesPerSecond, Nanoseconds, Watts};
use indexmap::IndexMap;
use serde::Serialize;
use settings::Settings;
use std::io::{self, Write};
use std::sync::Arc;

/// Of a plot's panel, in pixels.
#[cfg(feature = "charts")]
const SIZE: (u32, u32) = (900, 340);

#[derive(Serialize)]
pub(super) struct PointRow<'a> {
    point: usize,
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    reason: Option<&'a str>,
    cost: Option<f64>,
    /// Over today's chip.
    speedup: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    workloads: Vec<WorkloadEntry<'a>>,
    /// The same speed-ups by name, which gives each a column of its own.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    speedups: IndexMap<&'a str, Option<f64>>,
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
struct WorkloadEntry<'a> {
    name: &'a str,
    weight: f64,
    speedup: Option<f64>,
    predicted_ns: Option<Nanoseconds>,
    power_w: Option<Watts>,
    bound: Option<Unit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<&'a str>,
}

#[derive(Serialize)]
struct Summary<'a> {
    varied: Vec<&'a str>,
    /// The kernel parameters that are set, and the same at every point.
    fixed: Settings<'a>,
    launches: usize,
    shard: Option<String>,
    /// The workloads of a mix that are in no mean.
    left_out: Vec<&'a str>,
    today: Option<front::Entry<'a>>,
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

    fn workload_entries(&self, point: &Point) -> Vec<WorkloadEntry<'_>> {
        let each = self.workloads.iter().zip(&point.workloads);
        let entries = each.map(|(workload, own)| WorkloadEntry {
            name: &workload.name,
            weight: workload.weight,
            speedup: own.and_then(|own| own.speedup),
            predicted_ns: own.map(|own| own.time),
            power_w: own.and_then(|own| own.power),
            bound: own.map(|own| own.bound),
            left_out: workload.left_out.as_deref(),
        });
        entries.collect()
    }

    pub(super) fn row<'a>(&'a self, point: &'a Point) -> PointRow<'a> {
        let prediction = point.prediction.as_ref();
        let mut predicted = PredictedRow::new(&point.job, prediction);
        predicted.params = self.settings(point);
        predicted.measured_ns = point.measured;
        (predicted.low_ns, predicted.high_ns) =
            point.interval.map(|own| (own.low, own.high)).unzip();
        predicted.interval = point.interval.map(|own| own.basis());
        // The time is already that of all its calls.
        predicted.count = None;
        let workloads = self.workload_entries(point);
        if self.launches > 1 || self.is_mix() {
            // These are one launch's, and a run has many.
            (predicted.kernel, predicted.grid, predicted.workgroup) = (None, None, None);
            (predicted.gpu, predicted.rank, predicted.dispatch) = (None, None, None);
            (predicted.occupancy, predicted.counters) = (None, None);
            (predicted.operator, predicted.method) = (None, None);
            (
                predicted.workload,
                predicted.description,
                predicted.measured_stalls,
            ) = (None, None, None);
            predicted.launch = if self.is_mix() { "mix" } else { "run" };
        }
        PointRow {
            point: point.place,
            predicted,
            reason: point.reason.as_deref(),
            cost: point.cost,
            speedup: point.speedup,
            speedups: workloads
                .iter()
                .map(|own| (own.name, own.speedup))
                .collect(),
            workloads,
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

/// A point with every field that one on this device can have.
fn widened(point: &Point, device: &Arc<Device>) -> Point {
    let mut point = point.clone();
    point.job.device = device.clone();
    if let Some(prediction) = &mut point.prediction {
        let shares = &mut Arc::make_mut(&mut prediction.activity).channel_shares;
        if !shares.is_empty() {
            shares.resize(device.l2.channels as usize, 1.0);
        }
        if point.job.kernel.as_ref().is_some_and(Kernel::is_compiled) {
            prediction.depends_on_data.get_or_insert_default();
        }
    }
    point
}

impl Document for SweepResult {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.points.iter().map(|point| self.row(point))
    }

    /// They follow from the first prediction, so they are known before the sweep ends.
    fn columns(&self) -> io::Result<Columns> {
        let first = self.points.iter().find(|point| point.prediction.is_some());
        let widened = first
            .into_iter()
            .flat_map(|point| self.widest.iter().map(|device| widened(point, device)));
        let samples = Vec::from_iter(
            first
                .or(self.points.first())
                .cloned()
                .into_iter()
                .chain(widened),
        );
        csv::columns(samples.iter().map(|point| self.row(point)))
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
        let first = self
            .points
            .first()
            .filter(|_| self.launches == 1 && !self.is_mix());
        let kernel = first.and_then(|point| point.job.kernel.as_ref());
        let mut fixed = super::row::settings(kernel.map_or(&[], |kernel| kernel.params()));
        fixed.retain(|name, _| !self.names().any(|varied| varied == *name));
        Summary {
            varied: self.names().collect(),
            fixed,
            launches: self.launches,
            shard: self.shard.map(|shard| shard.to_string()),
            left_out: (self.workloads.iter().filter(|own| own.left_out.is_some()))
                .map(|own| &*own.name)
                .collect(),
            today: self
                .today
                .as_ref()
                .and_then(|today| front::entry(self, today)),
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
