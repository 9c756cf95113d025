//! Choosing the few variants that are worth a run on a card.

use super::Engine;
use crate::input::Workload;
use crate::units::Nanoseconds;
use crate::{Error, Result, interrupt};
use rayon::prelude::*;

/// The places of the `keep` fastest of some workloads, the fastest first. They are predicted on all
/// cores, and those that do not compile or cannot launch are left out.
///
/// ```
/// use wavecast::device::Device;
/// use wavecast::input::{Options, Workload};
/// use wavecast::study::{Engine, prune};
///
/// let copy = Workload::open("copy", &Options::default().device(Device::shipped("mi210")?))?;
/// let variants = [16, 1, 4].map(|stride| copy.at([("stride", stride)]));
/// let variants = variants.into_iter().collect::<Result<_, _>>()?;
/// assert_eq!(prune(variants, 2, Engine::Analytic)?, [1, 2]);
/// # Ok::<(), wavecast::Error>(())
/// ```
///
/// # Errors
/// If one of them is not valid, or if all are left out.
pub fn prune(variants: Vec<Workload>, keep: usize, engine: Engine) -> Result<Vec<usize>> {
    let time = |variant: Workload| {
        let forecast = variant.predict(engine)?;
        let times = forecast.rows.iter().map(|row| match row.predicted() {
            Some(time) => Ok(time),
            // A forecast has the cause only as a warning.
            None => engine.predict(&row.job).map(|answer| answer.time),
        });
        times.sum::<Result<Nanoseconds>>()
    };
    let each = variants.into_par_iter().with_max_len(1).panic_fuse();
    let times: Vec<Result<_>> = interrupt::on_all_cores(|| each.map(time).collect());
    let (mut timed, mut first_refusal) = (Vec::new(), None);
    for (place, time) in times.into_iter().enumerate() {
        match time {
            Ok(time) => timed.push((place, time)),
            Err(refusal @ (Error::CannotLaunch(_) | Error::DoesNotCompile(_))) => {
                first_refusal.get_or_insert(refusal);
            }
            Err(fault) => return Err(Error::invalid(format!("in variant {place}: {fault}"))),
        }
    }
    if let Some(refusal) = first_refusal.filter(|_| timed.is_empty()) {
        return Err(refusal);
    }
    timed.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
    Ok(timed
        .into_iter()
        .take(keep)
        .map(|(place, _)| place)
        .collect())
}
