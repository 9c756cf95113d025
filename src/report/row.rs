//! The fields that every command's rows share. Commands add their own with `#[serde(flatten)]`.

use crate::device::Device;
use crate::hardware::Occupancy;
use crate::input::{Basis, Job};
use crate::prediction::{
    IntervalBasis, Prediction, ReuseMethod, Simulation, Stalls, Uncertainty, Unit, Utilisation,
};
use crate::study::Advice;
use crate::trace::WaveShares;
use crate::units::{Joules, Megahertz, Nanoseconds, Watts};
use indexmap::IndexMap;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

/// A number that is written without a fraction where it has none.
#[derive(Debug, Clone, Copy)]
pub(super) struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i64 {
            whole if whole as f64 == self.0 && whole < i64::MAX => serializer.serialize_i64(whole),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

/// A parameter's value: a number where it is one, and else a word.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Setting<'a> {
    Number(Number),
    Word(&'a str),
}

pub(super) fn settings(params: &[(String, String)]) -> IndexMap<&str, Setting<'_>> {
    let typed = params.iter().map(|(name, text)| match text.parse() {
        Ok(number) if f64::is_finite(number) => (&**name, Setting::Number(Number(number))),
        _ => (&**name, Setting::Word(text)),
    });
    typed.collect()
}

/// Named only as they are written: a map for each row would take most of a long run's time.
pub(super) struct PredictedCounters<'a>(&'a Prediction, &'a Device);

impl Serialize for PredictedCounters<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut map, mut outcome) = (serializer.serialize_map(None)?, Ok(()));
        self.0.for_each_counter(self.1, &mut |name, value| {
            if outcome.is_ok() {
                outcome = map.serialize_entry(name, &Number(value));
            }
        });
        outcome.and_then(|()| map.end())
    }
}

pub(super) fn power_basis(device: &Device) -> &'static str {
    match device.has_recorded_power() {
        true => "recorded",
        false => "assumed",
    }
}

/// A job and its prediction.
#[derive(Serialize)]
pub(super) struct PredictedRow<'a> {
    /// In a mix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<&'a str>,
    pub kernel: Option<&'a str>,
    pub device: &'a str,
    pub grid: Option<u64>,
    pub workgroup: Option<u32>,
    pub source: Option<&'a str>,
    pub gpu: Option<&'a str>,
    pub rank: Option<&'a str>,
    pub dispatch: Option<u64>,
    pub params: IndexMap<&'a str, Setting<'a>>,
    pub launch: &'static str,
    pub basis: Basis,
    /// The described or compiled kernel that was predicted.
    pub description: Option<&'a str>,
    /// For a library operator: PyTorch's name for it in a trace, and how the library goes about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    pub measured_ns: Option<Nanoseconds>,
    pub predicted_ns: Option<Nanoseconds>,
    pub low_ns: Option<Nanoseconds>,
    pub high_ns: Option<Nanoseconds>,
    pub interval: Option<IntervalBasis>,
    pub power_w: Option<Watts>,
    pub energy_j: Option<Joules>,
    pub clock_mhz: Option<Megahertz>,
    /// Whether the device's watts are `recorded` or `assumed`.
    pub power_basis: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_power_w: Option<Watts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_clock_mhz: Option<Megahertz>,
    pub bound: Option<Unit>,
    pub utilisation: Option<Utilisation>,
    pub stalls: Option<Stalls>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_stalls: Option<WaveShares>,
    pub unvalidated: &'a [&'static str],
    pub uncertainties: &'a [Uncertainty],
    pub occupancy: Option<Occupancy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depends_on_data: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reuse_method: Option<ReuseMethod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulation: Option<&'a Simulation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'a [Advice]>,
    pub counters: Option<PredictedCounters<'a>>,
}

impl<'a> PredictedRow<'a> {
    pub fn new(job: &'a Job, prediction: Option<&'a Prediction>) -> Self {
        let recorded = job.recorded.as_ref();
        let shape = job.shape();
        let interval = prediction.map(|answer| job.interval(answer));
        Self {
            workload: job.workload(),
            kernel: job.name(),
            device: job.device.name(),
            grid: shape.grid,
            workgroup: shape.workgroup,
            source: recorded.map(|row| &*row.source),
            gpu: recorded.and_then(|row| row.gpu.as_deref()),
            rank: recorded.and_then(|row| row.rank.as_deref()),
            dispatch: recorded.and_then(|row| row.id),
            params: settings(job.kernel.as_ref().map_or(&[], |kernel| kernel.params())),
            launch: job.launch.name(),
            basis: job.basis(),
            description: (job.kernel.as_ref().filter(|_| job.program.is_none()))
                .map(|kernel| kernel.name()),
            operator: recorded.and_then(|row| row.operator()),
            method: prediction.and_then(Prediction::method),
            count: job.count,
            measured_ns: job.measured,
            predicted_ns: prediction.map(|answer| answer.time),
            low_ns: interval.map(|interval| interval.low),
            high_ns: interval.map(|interval| interval.high),
            interval: interval.map(|interval| interval.basis()),
            power_w: prediction.and_then(|answer| answer.power),
            energy_j: prediction.and_then(Prediction::energy),
            clock_mhz: prediction.map(|answer| answer.clock),
            power_basis: prediction
                .and_then(|answer| answer.power)
                .map(|_| power_basis(&job.device)),
            measured_power_w: job.measured_power,
            measured_clock_mhz: job.measured_clock,
            bound: prediction.map(|answer| answer.bound),
            utilisation: prediction.map(|answer| answer.utilisation),
            stalls: prediction.and_then(Prediction::stalls),
            measured_stalls: recorded.and_then(|row| row.counters.wave_shares()),
            unvalidated: prediction.map_or(&[], |answer| &answer.unvalidated),
            uncertainties: prediction.map_or(&[], |answer| &answer.uncertainties),
            occupancy: shape.occupancy_beside(prediction, job),
            depends_on_data: prediction.and_then(|answer| answer.depends_on_data.as_deref()),
            reuse_method: prediction.and_then(|answer| answer.reuse_method),
            simulation: prediction.and_then(|answer| answer.simulation.as_deref()),
            advice: None,
            counters: prediction.map(|answer| PredictedCounters(answer, &job.device)),
        }
    }
}
