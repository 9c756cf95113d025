//! Telling a fit that failed from a calibration, and naming the likely cause.

use super::data::{Data, Observation, Point};
use crate::device::{Device, Evidence};
use crate::input::Job;
use crate::statistics::median;
use crate::study::Engine;
use crate::{Error, Result};
use rayon::prelude::*;
use std::sync::Arc;

/// No card is this many times as fast or as slow as the device that describes it, while a wrong
/// unit is 1,000 times off.
const ANOTHER_UNIT: f64 = 200.0;
/// The share of an input's points that may be so far off.
const MOST_ODD: f64 = 0.1;
/// More of a trace's may be so slow, since a kernel that waits for another GPU takes any time.
const MOST_WAITING: f64 = 0.5;
/// A median time this many times the starting device's must be explained by the fit: it may then
/// leave only so many points off by over this factor.
const MUCH_SLOWER: f64 = 4.0;
const MOST_UNEXPLAINED: f64 = 0.25;
const EXPLAINED: f64 = 1.2;
/// A factor within this of a unit's size is taken for that unit.
const NEAR_A_UNIT: f64 = 5.0;
/// A point beats the card's peak rates if it is this many times as fast, and so many points may.
const BEYOND_PEAK: f64 = 1.2;
const MOST_BEYOND_PEAK: f64 = 0.25;
/// The most that the fitted device may miss its median point by.
const WORST_MISS: f64 = 2.0;

const UNITS: [(f64, &str); 4] = [
    (1e-3, "picoseconds"),
    (1e3, "microseconds"),
    (1e6, "milliseconds"),
    (1e9, "seconds"),
];
/// A factor within this of another is taken to be the same.
const ALIKE: f64 = 1.15;
/// The most points that are tried on each shipped device.
const SAMPLE: usize = 12;

/// Refuses an input whose times are of another order than the device's. This comes before the fit,
/// whose keys might take up the error.
pub(super) fn check_scale(data: &Data, points: &[Point<'_>], start: &Device) -> Result<()> {
    for input in points.chunk_by(|a, b| a.observation.input == b.observation.input) {
        let fast = those(input, |seen| gain(seen) > ANOTHER_UNIT);
        let slow = those(input, |seen| {
            gain(seen) < ANOTHER_UNIT.recip() && is_complete(seen)
        });
        let is_table = input[0].observation.job.is_table_row();
        let most_slow = if is_table { MOST_ODD } else { MOST_WAITING };
        for (odd, most, way) in [(fast, MOST_ODD, "shorter"), (slow, most_slow, "longer")] {
            if odd.len() as f64 > most * input.len() as f64 {
                let factor = typical(odd.iter().map(|seen| spread(gain(seen))));
                let (count, all, name) = (odd.len(), input.len(), start.name());
                let symptom = format!(
                    "{count} of its {all} times are about {factor:.0} times {way} than those of {name}"
                );
                return Err(failure(data, &odd, &symptom, start));
            }
        }
    }
    Ok(())
}

/// Refuses a fitted device that cannot explain the points.
pub(super) fn check_fit(data: &Data, points: &[Point<'_>], fitted: &Device) -> Result<()> {
    let (all, name) = (points.len(), fitted.name());
    let beyond_peak = those(points, |seen| {
        (seen.roofline(fitted)).is_ok_and(|least| least / seen.measured > BEYOND_PEAK)
    });
    if beyond_peak.len() as f64 > MOST_BEYOND_PEAK * all as f64 {
        let symptom = format!(
            "{} of all {all} times are shorter than the peak rates of {name} allow",
            beyond_peak.len()
        );
        return Err(failure(data, &beyond_peak, &symptom, fitted));
    }
    let slowdown = slowdown(points);
    let (factor, most, context) = match slowdown > MUCH_SLOWER {
        true => (
            EXPLAINED,
            MOST_UNEXPLAINED,
            format!("the times are about {slowdown:.0} times too long, and "),
        ),
        false => (WORST_MISS, 0.5, String::new()),
    };
    let missed = those(points, |seen| match seen.time(fitted) {
        Ok(time) if time < seen.measured && !is_complete(seen) => false,
        Ok(time) => spread(time / seen.measured) > factor,
        Err(_) => true,
    });
    if missed.len() as f64 > most * all as f64 {
        let symptom = format!(
            "{context}the fitted {name} still misses {} of all {all} times by a factor of over {factor}",
            missed.len()
        );
        return Err(failure(data, &missed, &symptom, fitted));
    }
    Ok(())
}

/// Cycles, and totals of a few launches, cannot be told from a slower card, so a fit to them succeeds.
pub(super) fn warning(points: &[Point<'_>], start: &Device) -> Option<String> {
    let in_cycles = those(points, |seen| looks_like_cycles(gain(seen), start));
    let (slowdown, name) = (slowdown(points), start.name());
    let advice = if 4 * in_cycles.len() >= 3 * points.len() {
        ", which is its clock in GHz; check that they are nanoseconds and not cycles"
    } else if slowdown > MUCH_SLOWER {
        "; check that each is that of one launch on this card"
    } else {
        return None;
    };
    Some(format!(
        "the times are about {slowdown:.1} times those of {name}{advice}"
    ))
}

/// How many times as long as on the starting device the median point took.
fn slowdown(points: &[Point<'_>]) -> f64 {
    typical(points.iter().map(|point| gain(point.observation))).recip()
}

fn those<'a>(
    points: &[Point<'a>],
    holds: impl Fn(&Observation) -> bool + Sync,
) -> Vec<&'a Observation> {
    let observations = points.par_iter().map(|point| point.observation);
    observations.filter(|seen| holds(seen)).collect()
}

/// How many times as fast as the starting device a launch was.
fn gain(seen: &Observation) -> f64 {
    seen.before / seen.measured
}

/// A partial profile may leave out the very unit that takes the time.
fn is_complete(seen: &Observation) -> bool {
    seen.evidence != Evidence::PartialProfile
}

fn spread(ratio: f64) -> f64 {
    ratio.max(ratio.recip())
}

fn typical(ratios: impl Iterator<Item = f64>) -> f64 {
    median(ratios).unwrap_or(1.0)
}

fn gigahertz(device: &Device) -> f64 {
    device.chip.clock.0 / 1e3
}

fn looks_like_cycles(gain: f64, device: &Device) -> bool {
    // Nearer to 1 GHz, the times that look like cycles would overlap those that look right.
    gigahertz(device) > ALIKE * ALIKE && spread(gain * gigahertz(device)) < ALIKE
}

/// The error, at the first of the points that are at fault.
fn failure(data: &Data, odd: &[&Observation], symptom: &str, device: &Device) -> Error {
    let cause = format!("the fit failed: {symptom}. {}", likely_cause(odd, device));
    match odd[0].job.place {
        Some(_) => odd[0].job.locate(Error::Invalid(cause)),
        None => Error::in_file(&data.inputs[odd[0].input], cause),
    }
}

fn likely_cause(odd: &[&Observation], device: &Device) -> String {
    let gain = typical(odd.iter().map(|seen| gain(seen)));
    let unit = (UNITS.into_iter())
        .find(|(size, _)| spread(gain / size) <= NEAR_A_UNIT)
        .map(|(_, unit)| unit)
        .or(looks_like_cycles(gain, device).then_some("cycles"));
    let times = if odd[0].job.is_table_row() {
        "`time_ns`"
    } else {
        "a trace"
    };
    if let Some(unit) = unit {
        return format!("They look like {unit}, and {times} must hold nanoseconds");
    }
    let card = likeliest_card(odd, device).map(|card| format!(", such as {card}"));
    format!(
        "They may be from another card{}: name it with --device, or give its clock, compute units and \
         bandwidth with --set. Otherwise check that each time is that of one launch, that the launches \
         are those that were timed, and that --fit has the keys that differ",
        card.unwrap_or_default()
    )
}

/// The other shipped device whose times are nearest, if any is near.
fn likeliest_card(odd: &[&Observation], device: &Device) -> Option<String> {
    let sample = odd.iter().step_by(odd.len().div_ceil(SAMPLE));
    let miss = |card: &Device| {
        let card = Arc::new(card.clone());
        let misses = sample.clone().map(|seen| {
            let job = Job {
                device: card.clone(),
                kernel: Some(seen.job.kernel.clone()?),
                ..seen.job.clone()
            };
            Some(spread(
                Engine::Analytic.predict(&job).ok()?.time / seen.measured,
            ))
        });
        median(misses.collect::<Option<Vec<_>>>()?).filter(|&miss| miss < ALIKE)
    };
    let shipped = Device::all_shipped();
    let others = shipped.iter().filter(|card| card.name() != device.name());
    let near = others.filter_map(|card| Some((miss(card)?, card.name().to_owned())));
    near.min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
