//! Which parameters of a device are worth improving for a run.

use super::run::{Plan, Recorded, mean_speedup, overall};
use crate::device::{Correction, Device, KEYS, Key, PARTITIONS, Role, Value};
use crate::hardware::Occupancy;
use crate::input::Basis;
use crate::study::carry::uses_matrix;
use crate::units::Nanoseconds;
use crate::work::Demand;
use rayon::prelude::*;
use serde::Serialize;
use std::borrow::Cow;
use std::sync::Arc;

/// How much better each parameter is made.
const GAIN: f64 = 1.1;

/// The keys that need addresses and are a resource, of which a designer can give 10% more.
const CAPACITIES: [&str; 5] = ["l1.size_", "l2.size_", "l2.ways", "llc.size_", "tlb."];
const OF_OCCUPANCY: [&str; 5] = [
    "cu.wave_slots",
    "cu.vgprs",
    "cu.workgroups",
    "cu.max_workgroup",
    "lds.size_",
];
const HASH: &str = "l2.hash";

/// What making one parameter 10% better buys.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The device key.
    pub key: &'static str,
    /// Its value now.
    pub value: Value,
    /// A rate or count times 1.1, or a delay or energy over 1.1. Counts are rounded. For the hash,
    /// `none` in place of any, and `xor` in place of none.
    pub improved: Value,
    /// The unit of both.
    pub unit: &'static str,
    /// The speed-up of the run; `None` where the profile cannot tell. Of a mix, the weighted geometric
    /// mean of the workloads that can tell.
    pub speedup: Option<f64>,
    /// The same for each workload of a mix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workloads: Vec<Option<f64>>,
    /// The workloads that cannot tell, and so are not in the mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

/// One dispatch that stands for its repeats.
pub(super) struct Representative<'a> {
    dispatch: Recorded<'a>,
    /// The time of them all under the plan.
    time: Nanoseconds,
    /// Its work under the plan.
    demand: Cow<'a, Demand>,
    speedup: f64,
}

impl<'a> Representative<'a> {
    pub fn new(dispatch: Recorded<'a>, time: Nanoseconds, plan: &Plan<'_>) -> Option<Self> {
        let demand = dispatch.demand(plan).ok()?;
        Some(Self {
            speedup: dispatch.speedup_of(&demand, plan).ok()?.likely,
            dispatch,
            time,
            demand,
        })
    }

    /// Whether a change of one key leaves its work as it is. Some keys reach the analysis only through
    /// the occupancy, or through matrix instructions.
    fn keeps_analysis(&self, from: &Device, better: &Plan<'_>) -> bool {
        let (to, key) = (&better.targets[self.dispatch.device], better.keys[0]);
        let occupancy = |device: &Device| {
            Occupancy::of_launch(&device.structure(), &self.demand.launch).workgroups_per_cu
        };
        to.analyses_like(from)
            || key.is_among(&OF_OCCUPANCY)
                && occupancy(to) == occupancy(from)
                && self.demand.library.is_none()
            || key.is_among(&["matrix."]) && !uses_matrix(&self.demand)
    }

    /// What `better` buys over `plan`. Addresses are analysed again only if it can change them.
    fn further(&self, plan: &Plan<'_>, better: &Plan<'_>) -> Option<f64> {
        let (dispatch, device) = (self.dispatch, self.dispatch.device);
        let holds = dispatch.job.basis() == Basis::Kernel
            && dispatch.blindness(better).is_none()
            && self.keeps_analysis(&plan.targets[device], better);
        let speedup = if holds {
            dispatch
                .speedup_of(&self.demand, better)
                .map(|own| own.likely)
        } else {
            dispatch.speedup(better)
        };
        Some(speedup.ok()? / self.speedup)
    }
}

/// Every sensitivity of the plan's target, the best first. `mix` has each workload's name and weight.
pub(super) fn rank(
    plan: &Plan<'_>,
    representatives: &[Representative<'_>],
    mix: &[(&str, f64)],
) -> Vec<Sensitivity> {
    let has_addresses =
        (representatives.iter()).any(|own| own.dispatch.job.basis() == Basis::Kernel);
    let mut sensitivities: Vec<_> = KEYS
        .par_iter()
        .filter(|key| has_addresses || !mix.is_empty() || !key.needs_addresses())
        .filter_map(|key| sensitivity(key, plan, representatives, mix))
        .collect();
    sensitivities.sort_by(|a, b| {
        b.speedup
            .unwrap_or(0.0)
            .total_cmp(&a.speedup.unwrap_or(0.0))
    });
    sensitivities
}

fn sensitivity(
    key: &'static Key,
    plan: &Plan<'_>,
    representatives: &[Representative<'_>],
    mix: &[(&str, f64)],
) -> Option<Sensitivity> {
    let improved = Vec::from_iter(
        plan.targets
            .iter()
            .map(|target| improved(key, target).map(Arc::new)),
    );
    let device = (representatives.iter().map(|own| own.dispatch.device))
        .find(|&at| improved[at].is_some())?;
    let targets = (improved.into_iter().zip(&plan.targets))
        .map(|(new, old)| new.unwrap_or_else(|| old.clone()));
    let mut better = plan.aimed_at(targets.collect());
    better.keys = vec![key];
    let speedup_of = |workload: Option<&str>| {
        let own =
            (representatives.par_iter()).filter(|own| own.dispatch.job.workload() == workload);
        let further = |own: &Representative<'_>| Some((own.time, own.further(plan, &better)?));
        let parts: Vec<_> = own.map(further).collect::<Option<_>>()?;
        (!parts.is_empty()).then(|| overall(&parts))
    };
    let workloads = Vec::from_iter(mix.iter().map(|&(name, _)| speedup_of(Some(name))));
    let each = || mix.iter().zip(&workloads);
    Some(Sensitivity {
        key: key.name,
        value: key.value(&plan.targets[device]),
        improved: key.value(&better.targets[device]),
        unit: key.unit,
        speedup: match mix {
            [] => speedup_of(None),
            _ => {
                mean_speedup(each().filter_map(|(&(_, weight), &speedup)| Some((speedup?, weight))))
            }
        },
        left_out: (each().filter(|(_, speedup)| speedup.is_none()))
            .map(|(&(name, _), _)| name.to_owned())
            .collect(),
        workloads,
    })
}

/// `None` for a key that is no choice of a designer's, or that 10% does not change.
fn improved(key: &Key, device: &Device) -> Option<Device> {
    let value = key.value(device);
    let better = match (&value, key.unit) {
        (Value::Word(hash), _) if key.name == HASH => {
            Value::Word(if hash == "none" { "xor" } else { "none" }.to_owned())
        }
        // Efficiencies repeat the peak that they scale, and granules and knees are no resource.
        (Value::Word(_), _) | (_, "ratio" | "bytes") => return None,
        _ if key.name.ends_with("granule")
            || key.is_among(&["dram.crowding", "power.nominal_", PARTITIONS]) =>
        {
            return None;
        }
        _ if Correction::is_constant(key.name)
            || matches!(key.role, Role::Simulator | Role::Library) =>
        {
            return None;
        }
        _ if key.is_layout() && !key.is_among(&CAPACITIES) => return None,
        (&Value::Number(now), unit) => Value::Number(match unit {
            "cycles" | "ns" | "pJ" => now / GAIN,
            _ if key.name == "power.idle_w" => now / GAIN,
            _ if key.whole => (now * GAIN).round(),
            _ => now * GAIN,
        }),
    };
    let mut device = device.clone();
    key.store(&mut device, &better).ok()?;
    (better != value).then_some(device)
}
