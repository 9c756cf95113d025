//! Advice on an operator's shape: a size that lies just past a tile, a round of workgroups or an
//! alignment, and the nearest one that does not.

use crate::analytic;
use crate::input::{Job, Kernel};
use crate::kernel::operator::{Operator, Size};
use crate::units::Nanoseconds;
use crate::work::Demand;

/// How far a size may move, as a share of it.
const REACH: f64 = 0.125;
/// A change must gain this much, and as much again as it moves the size.
const LEAST_GAIN: f64 = 1.02;
/// A nearer size is taken if it has this share of the best one's gain.
const NEARLY_BEST: f64 = 0.97;
/// What breaks up a pitch that is a large power of two.
const PADDING: u64 = 64;

struct Candidate {
    value: u64,
    speedup: f64,
    /// The speed-up beyond what doing less work explains.
    gain: f64,
    demand: Demand,
}

/// What to do and its gain, the largest first.
pub(super) fn advise(job: &Job, kernel: &Kernel, demand: &Demand) -> Vec<(String, f64)> {
    let (Some(Ok(operator)), Ok(now)) = (
        kernel.operator(),
        analytic::time(demand, &job.device, job.launch),
    ) else {
        return Vec::new();
    };
    let advice = operator.sizes(&job.device).into_iter().filter_map(|size| {
        let found = nearest(job, (kernel, &operator, demand), size, now)?;
        Some((sentence(size, demand, &found), found.speedup))
    });
    let mut advice = Vec::from_iter(advice);
    advice.sort_by(|a, b| b.1.total_cmp(&a.1));
    advice
}

fn nearest(
    job: &Job,
    (kernel, given, before): (&Kernel, &Operator, &Demand),
    size: Size,
    now: Nanoseconds,
) -> Option<Candidate> {
    let attempt = |value: u64| {
        let operator = kernel.clone().with(size.name, value).operator()?.ok()?;
        let demand = operator.demand(&job.device).ok()?;
        let speedup = now / analytic::time(&demand, &job.device, job.launch).ok()?;
        let gain = speedup * (operator.work() / given.work()).min(1.0);
        let moved = value.abs_diff(size.value) as f64 / size.value as f64;
        // A cut must give a rounder size, or else save whole tiles.
        let saves_tiles = value.is_multiple_of(size.tile)
            && demand.launch.workgroup_count() < before.launch.workgroup_count();
        let is_rounder = value.trailing_zeros() > size.value.trailing_zeros();
        let makes_sense = value > size.value || is_rounder || saves_tiles;
        (makes_sense && gain >= LEAST_GAIN + moved).then_some(Candidate {
            value,
            speedup,
            gain,
            demand,
        })
    };
    let tried = Vec::from_iter(rounded(size).into_iter().filter_map(attempt));
    let best = tried.iter().map(|own| own.gain).fold(0.0, f64::max);
    (tried.into_iter()).find(|own| own.gain >= best * NEARLY_BEST)
}

/// The round sizes within reach, the nearest first.
fn rounded(Size { value, tile, .. }: Size) -> Vec<u64> {
    let steps = (1..=value.ilog2()).map(|power| 1 << power).chain([tile]);
    let around = steps.flat_map(|step| [(value - 1) / step * step, value.next_multiple_of(step)]);
    let fewer_tiles = (1..=4).map(|fewer| (value.div_ceil(tile)).saturating_sub(fewer) * tile);
    let mut all = Vec::from_iter(around.chain(fewer_tiles).chain([value + PADDING]));
    all.retain(|&own| own != value && own.abs_diff(value) as f64 <= REACH * value as f64);
    all.sort_unstable_by_key(|&own| (own.abs_diff(value), own));
    all.dedup();
    all
}

fn sentence(size: Size, now: &Demand, found: &Candidate) -> String {
    let [before, after] =
        [now, &found.demand].map(|own| own.library.as_ref().map_or("", |call| &call.method));
    let (name, value, better) = (size.name, size.value, found.value);
    let (cause, verb) = match better < value {
        true if value.is_multiple_of(size.tile.max(PADDING)) => {
            ("leaves the last round of workgroups partly empty", "cut")
        }
        true => ("is just past a size that fits", "cut"),
        false => ("leaves its rows badly placed", "pad"),
    };
    let change = match before == after {
        true => String::new(),
        false => format!(", for {after} in place of {before}"),
    };
    format!("{name} = {value} {cause}: {verb} it to {better}{change}")
}
