//! The uncertainties that are found by timing a launch again, as it may really be.

use super::l2::flushes_l2s;
use super::timing::Timing;
use crate::Result;
use crate::device::Device;
use crate::prediction::{Cause, Prediction, Uncertainty};
use crate::units::{Bytes, Nanoseconds};
use crate::work::{Demand, LaunchKind, Origin};
use std::sync::Arc;

/// How far each uncertainty in a demand moves its `time`.
pub(super) fn of(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
    time: Nanoseconds,
) -> Result<Vec<Uncertainty>> {
    let with = |change: &dyn Fn(&mut Demand)| -> Result<f64> {
        Ok(Timing::of(&demand.changed(change), device, kind)?.time / time)
    };
    let reading = |more: Bytes, strayed_too: bool| {
        with(&|own| {
            if let Origin::Profile {
                dram: Some(dram),
                replicated,
                ..
            } = &mut own.origin
            {
                dram.read += more;
                replicated.likely += more * f64::from(strayed_too);
            }
        })
    };
    let mut found = Vec::new();
    let mut add = |cause, low: f64, high: f64| {
        let (low, high) = (low.min(1.0), high.max(1.0));
        found.push(Uncertainty::new(cause, low, high));
    };
    match demand.origin {
        Origin::Profile {
            understated,
            dram,
            replicated,
            ..
        } => {
            if understated.lds || understated.agprs {
                // Few kernels hold so much, so the interval reaches half way there.
                let alone = with(&|own| own.launch.most_per_cu = Some(1))?;
                add(Cause::UnrecordedResources, 1.0, alone.sqrt());
            }
            if understated.matrix {
                // The reading that was chosen is the likelier, so here too it reaches half way.
                let otherwise = with(&|own| {
                    if let Some(issued) = &mut own.instructions {
                        Arc::make_mut(issued).swap_doubles_and_matrix(device.matrix.f16);
                    }
                });
                let factor = otherwise.unwrap_or(1.0).sqrt();
                add(Cause::UnseenMatrixWork, factor, factor);
            }
            if understated.fetched {
                let doubled = reading(dram.unwrap_or_default().read - replicated.likely, false)?;
                add(Cause::HalvedFetch, 1.0, doubled);
            }
            if replicated.most.0 > 0.0 {
                let [low, high] =
                    [Bytes(0.0), replicated.most].map(|end| reading(end - replicated.likely, true));
                add(Cause::XcdSharing, low?, high?);
            }
        }
        Origin::Streams { ref locality, .. } => {
            if flushes_l2s(locality, device) && locality.footprint < device.l2.size {
                let keeping = with(&|own| {
                    if let Origin::Streams { locality, .. } = &mut own.origin {
                        locality.has_stores = false;
                    }
                })?;
                add(Cause::KeptLines, keeping, 1.0);
            }
        }
    }
    Ok(found)
}

/// How far the time moves if the data makes each event take less energy or more, near the cap.
pub(crate) fn of_power(
    demand: &Demand,
    device: &Device,
    kind: LaunchKind,
    answer: &Prediction,
) -> Result<Option<Uncertainty>> {
    let (factors, power) = (Cause::Power.factors(), &device.power);
    let (room, drawn) = (
        power.cap - power.idle,
        answer.power.unwrap_or_default() - power.idle,
    );
    // A profile's own errors were measured on its real data.
    if room.0 <= 0.0
        || drawn * factors[1] <= room
        || matches!(demand.origin, Origin::Profile { .. })
    {
        return Ok(None);
    }
    let time = |factor: f64| {
        let mut device = device.clone();
        device.power.cap = power.idle + room / factor;
        Timing::of(demand, &device, kind).map(|timing| timing.time)
    };
    let (usual, [low, high]) = (time(1.0)?, factors.map(time));
    let (low, high) = ((low? / usual).min(1.0), (high? / usual).max(1.0));
    Ok(Some(Uncertainty::new(Cause::Power, low, high)))
}
