//! Which parameters of a device are worth improving for a run.

use super::blind::refuse_without_addresses;
use super::run::{Plan, Recorded, overall};
use crate::device::{Correction, Device, KEYS, Key, PARTITIONS, Value};
use crate::input::Basis;
use crate::units::Nanoseconds;
use crate::work::Demand;
use rayon::prelude::*;
use serde::Serialize;
use std::borrow::Cow;
use std::sync::Arc;

/// How much better each parameter is made.
const GAIN: f64 = 1.1;

/// What making one parameter 10% better buys the run.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The device key.
    pub key: &'static str,
    /// Its value now.
    pub value: f64,
    /// A rate or count times 1.1, or a delay over 1.1. Counts are rounded.
    pub improved: f64,
    /// The unit of both.
    pub unit: &'static str,
    /// The speed-up of the run; `None` where the profile cannot tell.
    pub speedup: Option<f64>,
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
            speedup: dispatch.speedup_of(&demand, plan).ok()?,
            dispatch,
            time,
            demand,
        })
    }

    /// What `better` buys over `plan`. Addresses are analysed again only if it can change them.
    fn further(&self, plan: &Plan<'_>, better: &Plan<'_>) -> Option<f64> {
        let (dispatch, device) = (self.dispatch, self.dispatch.device);
        let holds = dispatch.job.basis() == Basis::Kernel
            && dispatch.blindness(better).is_none()
            && better.targets[device].analyses_like(&plan.targets[device]);
        let speedup = if holds {
            dispatch.speedup_of(&self.demand, better)
        } else {
            dispatch.speedup(better)
        };
        Some(speedup.ok()? / self.speedup)
    }
}

/// Every sensitivity of the plan's target, the best first.
pub(super) fn rank(plan: &Plan<'_>, representatives: &[Representative<'_>]) -> Vec<Sensitivity> {
    let mut sensitivities: Vec<_> = KEYS
        .par_iter()
        .filter_map(|key| sensitivity(key, plan, representatives))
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
) -> Option<Sensitivity> {
    refuse_without_addresses(key).ok()?;
    let targets = plan
        .targets
        .iter()
        .map(|target| improved(key, target).map(Arc::new));
    let mut better = plan.aimed_at(targets.collect::<Option<_>>()?);
    better.keys = vec![key];
    let further =
        |typical: &Representative<'_>| Some((typical.time, typical.further(plan, &better)?));
    let parts: Option<Vec<_>> = representatives.par_iter().map(further).collect();
    let device = representatives.first()?.dispatch.device;
    Some(Sensitivity {
        key: key.name,
        value: plan.targets[device].number(key.name)?,
        improved: better.targets[device].number(key.name)?,
        unit: key.unit,
        speedup: parts.map(|parts| overall(&parts)),
    })
}

/// `None` for a key that is no choice of a designer's, or that 10% does not change.
fn improved(key: &Key, device: &Device) -> Option<Device> {
    let value = device.number(key.name)?;
    let better = match key.unit {
        // Efficiencies repeat the peak that they scale, and granules and knees are no resource.
        "ratio" | "bytes" => return None,
        _ if key.name.ends_with("granule") || key.name.starts_with("dram.crowding") => return None,
        _ if Correction::is_constant(key.name) || key.name == PARTITIONS => return None,
        "cycles" | "ns" => value / GAIN,
        _ if key.whole => (value * GAIN).round(),
        _ => value * GAIN,
    };
    let mut device = device.clone();
    key.store(&mut device, &Value::Number(better)).ok()?;
    (better != value).then_some(device)
}
