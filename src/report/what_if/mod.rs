//! The output of `what-if`.

#[cfg(feature = "charts")]
mod page;
mod tables;

use super::document::{Document, family_notes};
use super::plain;
use super::row::PredictedRow;
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::prediction::{IntervalBasis, Unit};
use crate::study::{
    ChangedKernel, ChangedRow, Engine, Reason, Sensitivity, StreamedWhatIf, Times, WhatIf,
};
use crate::units::{Joules, Nanoseconds};
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// The most kernels in a terminal's table.
const MOST_LINES: usize = 15;

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    predicted: PredictedRow<'a>,
    baseline_ns: Option<Nanoseconds>,
    speedup: Option<f64>,
    speedup_low: Option<f64>,
    speedup_high: Option<f64>,
    baseline_energy_j: Option<Joules>,
    baseline_device: &'a str,
    baseline_bound: Option<Unit>,
    baseline_occupancy: Option<Occupancy>,
    /// What the model alone gives for the recorded device.
    baseline_model_ns: Option<Nanoseconds>,
}

impl<'a> From<&'a ChangedRow> for Row<'a> {
    fn from(row: &'a ChangedRow) -> Self {
        let (before, after) = (row.before.as_ref(), row.after.as_ref());
        let times = TimeFields::from(row.times);
        let predicted = PredictedRow {
            predicted_ns: times.predicted_ns,
            low_ns: times.low_ns,
            high_ns: times.high_ns,
            interval: times.interval,
            energy_j: times.energy_j,
            occupancy: after.map(|after| after.occupancy),
            ..PredictedRow::new(&row.changed, after)
        };
        Self {
            predicted,
            baseline_ns: match row.job.recorded {
                Some(_) => row.job.measured,
                None => times.baseline_ns,
            },
            speedup: times.speedup,
            speedup_low: times.speedup_low,
            speedup_high: times.speedup_high,
            baseline_energy_j: times.baseline_energy_j,
            baseline_device: row.job.card_name(),
            baseline_bound: before.map(|before| before.bound),
            baseline_occupancy: before.map(|before| before.occupancy),
            baseline_model_ns: before.map(|before| before.time),
        }
    }
}

#[derive(Serialize)]
struct TimeFields {
    baseline_ns: Option<Nanoseconds>,
    predicted_ns: Option<Nanoseconds>,
    low_ns: Option<Nanoseconds>,
    high_ns: Option<Nanoseconds>,
    interval: Option<IntervalBasis>,
    speedup: Option<f64>,
    speedup_low: Option<f64>,
    speedup_high: Option<f64>,
    baseline_energy_j: Option<Joules>,
    energy_j: Option<Joules>,
}

impl From<Option<Times>> for TimeFields {
    fn from(times: Option<Times>) -> Self {
        Self {
            baseline_ns: times.map(|times| times.baseline),
            predicted_ns: times.map(|times| times.predicted),
            low_ns: times.map(|times| times.interval.low),
            high_ns: times.map(|times| times.interval.high),
            interval: times.map(|times| times.interval.basis()),
            speedup: times.as_ref().map(Times::speedup),
            speedup_low: times.map(|times| times.speedup_range()[0]),
            speedup_high: times.map(|times| times.speedup_range()[1]),
            baseline_energy_j: times.and_then(|times| Some(times.energy?[0])),
            energy_j: times.and_then(|times| Some(times.energy?[1])),
        }
    }
}

#[derive(Serialize)]
struct KernelFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<&'a str>,
    kernel: Option<&'a str>,
    grid: Option<u64>,
    dispatches: usize,
    #[serde(flatten)]
    times: TimeFields,
    baseline_bound: Option<Unit>,
    bound: Option<Unit>,
    reasons: Vec<Reason>,
}

#[derive(Serialize)]
struct WorkloadFields<'a> {
    name: &'a str,
    weight: f64,
    #[serde(flatten)]
    times: TimeFields,
    /// That of its longest kernel.
    bound: Option<Unit>,
    left_out: Option<&'a str>,
}

#[derive(Serialize)]
struct Summary<'a> {
    changes: &'a [String],
    /// Dispatches that have an answer, and so are in the total.
    answered: usize,
    #[serde(flatten)]
    total: TimeFields,
    workloads: Vec<WorkloadFields<'a>>,
    /// The names of those that are not in the mean.
    left_out: Vec<&'a str>,
    kernels: Vec<KernelFields<'a>>,
    ranking: &'a [Sensitivity],
}

impl Document for WhatIf {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        self.rows.iter().map(Row::from)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn notes(&self) -> Vec<String> {
        let rows = self.rows.iter();
        family_notes(rows.flat_map(|row| [&*row.job.device, &*row.changed.device]))
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.rows.iter().map(|row| &*row.changed.device)
    }

    fn engine(&self) -> Option<&'static str> {
        Some(Engine::Analytic.name())
    }

    fn summary(&self) -> impl Serialize {
        let fields = |kernel: &ChangedKernel| {
            let row = &self.rows[kernel.typical];
            KernelFields {
                workload: row.job.workload(),
                kernel: row.job.name(),
                grid: row.job.shape().grid,
                dispatches: kernel.dispatches,
                times: kernel.times.into(),
                baseline_bound: row.before.as_ref().map(|before| before.bound),
                bound: row.after.as_ref().map(|after| after.bound),
                reasons: row.reasons(),
            }
        };
        let workloads = self.workloads.iter().map(|own| WorkloadFields {
            name: &own.name,
            weight: own.weight,
            times: own.times.into(),
            bound: tables::limit_of(self, own),
            left_out: own.left_out.as_deref(),
        });
        Summary {
            workloads: workloads.collect(),
            left_out: tables::left_out(self),
            changes: &self.changes,
            answered: self.answered(),
            total: self.total.into(),
            kernels: self.kernels.iter().map(fields).collect(),
            ranking: &self.ranking,
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", tables::question(self))?;
        if self.workloads.is_empty() {
            tables::times(self, MOST_LINES).write(out)?;
            for table in [tables::limits, tables::reasons].map(|table| table(self, MOST_LINES)) {
                if !table.is_empty() {
                    writeln!(out, "\n{table}")?;
                }
            }
        } else {
            writeln!(out, "{}", tables::workloads(self))?;
        }
        writeln!(out, "\n{}", plain(&tables::verdict(self)))?;
        tables::power(self).map_or(Ok(()), |sentence| writeln!(out, "{sentence}"))?;
        let sensitivities = tables::sensitivities(self);
        if !sensitivities.is_empty() {
            writeln!(
                out,
                "\nWhat a further 10% of each would buy:\n\n{sensitivities}"
            )?;
        }
        tables::untold_sensitivities(self)
            .map_or(Ok(()), |untold| writeln!(out, "\n{}", plain(&untold)))
    }
}

/// A row that is dropped once it is written.
struct Passing(ChangedRow);

impl Serialize for Passing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Row::from(&self.0).serialize(serializer)
    }
}

impl Document for StreamedWhatIf<'_> {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        StreamedWhatIf::rows(self).map(Passing)
    }

    fn warnings(&self) -> &[String] {
        &self.outline.warnings
    }

    fn notes(&self) -> Vec<String> {
        self.outline.notes()
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.outline.devices()
    }

    fn engine(&self) -> Option<&'static str> {
        self.outline.engine()
    }

    fn summary(&self) -> impl Serialize {
        self.outline.summary()
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        self.outline.table(out)
    }
}

#[cfg(feature = "charts")]
impl StreamedWhatIf<'_> {
    /// The answer as one HTML page that needs no other file.
    pub fn to_html(&self) -> String {
        self.outline.to_html()
    }
}
