//! Finds whether one instruction's addresses and active lanes are affine over a region, and otherwise
//! how to divide the region so that they may be.
//!
//! A step along each axis gives the coefficients, and the far corner and some inner points check them.
//! If the addresses stray only by multiples of a length within which they all lie, they wrap around.
//! Otherwise the region is folded or cut where an axis breaks off.
//!
//! Blind spot: addresses that lie on a line at every point that is checked, and off it elsewhere.

use super::probe::{Execution, Key, Point, Probe, Prober, Region};
use crate::Result;
use crate::hash::{combine, draw};
use crate::statistics::gcd;
use crate::work::affine::{Line, Relation};
use crate::work::{AccessKind, BUFFER_BITS, LANES, buffer_base};
use std::rc::Rc;

/// The inner points that are checked: for a wave that is slow to read, for a quick one, and for a wrap.
const CHECKS: [u64; 3] = [2, 6, 20];
const QUICK_STEPS: u64 = 1000;
/// A load may lack so many of the origin's lanes, as at the end of an array.
const SPARE_LANES: u32 = 2;
/// A loop may end sooner than its region by one iteration in so many.
const SPARE_ITERATIONS: u64 = 32;
/// An axis of up to so many places may be taken place by place.
const SHORT: u64 = 8;

/// The addresses `lowest..lowest + length`, into which others wrap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wrap {
    pub lowest: u64,
    pub length: u64,
}

pub(super) enum Outcome {
    /// With the bytes and the round trips of a step along each axis.
    Affine(Vec<(i64, f64)>, Option<Wrap>),
    /// The instruction is not executed there.
    Absent,
    /// The parts, and whether one of them is only a sliver.
    Divided(Vec<Region>, bool),
    NotAffine,
}

/// A point of the region, and the wave that is read there.
type Check = (Vec<u64>, u32);

pub(super) struct Fit<'a, 'p> {
    pub prober: &'a mut Prober<'p>,
    pub key: Key,
    pub region: &'a Region,
    /// A wave that executes the instruction somewhere.
    pub wave: u32,
    /// Whether an axis that breaks off is halved, since cuts have only given slivers, as on a slant.
    pub halves: bool,
}

impl Fit<'_, '_> {
    pub fn outcome(&mut self) -> Result<Outcome> {
        let region = self.region;
        let waves = self.prober.program.launch().waves_per_workgroup();
        let mut is_present = false;
        for wave in (0..waves)
            .map(|turn| (self.wave + turn) % waves)
            .collect::<Vec<_>>()
        {
            is_present = self.prober.at(region.first, wave)?.get(self.key).is_some();
            if is_present {
                self.wave = wave;
                break;
            }
        }
        let (origin, mut steps) = (self.prober.at(region.first, self.wave)?, Vec::new());
        let mut checks: Vec<Check> = Vec::new();
        for axis in 0..region.axes.len() {
            let next = self.prober.at(region.along(axis, 1), self.wave)?;
            let trips = origin.get(self.key).zip(next.get(self.key));
            let trips = trips.map_or(0.0, |(from, to)| to.trips - from.trips);
            steps.push(match self.relation(&origin, &next, region.along(axis, 1)) {
                Relation::Shifted { by, .. } => (by, trips),
                _ => (0, 0.0),
            });
            let places = (0..region.axes.len()).map(|other| u64::from(other == axis));
            checks.push((places.collect(), self.wave));
        }
        let count = CHECKS[usize::from(origin.cost <= QUICK_STEPS)];
        checks.extend((0..=count).map(|seed| self.check(seed, waves)));
        let mut strays = Vec::new();
        for check in &checks {
            strays.push(self.strays(check, &steps)?);
        }
        let Some(failed) = strays.iter().position(|&own| own != Some(0)) else {
            return Ok(match is_present {
                true => Outcome::Affine(steps, None),
                false => Outcome::Absent,
            });
        };
        let mut wrap = self.wrap(&checks, &steps)?;
        if wrap.is_some() {
            checks.extend((count + 1..=CHECKS[2]).map(|seed| self.check(seed, waves)));
            wrap = self.wrap(&checks, &steps)?;
        }
        match wrap {
            Some(wrap) => Ok(self.wrapped(steps, wrap)),
            None => self.divide(&checks[failed]),
        }
    }

    /// The far corner, and then inner points. Every other one is in another wave.
    fn check(&self, seed: u64, waves: u32) -> Check {
        let place = |(axis, count): (u64, u64)| match seed {
            0 => count - 1,
            _ => draw(combine(seed, axis), count),
        };
        let counts = self.region.axes.iter().map(|axis| axis.count);
        let wave = match seed % 2 {
            0 => waves - 1 - (seed / 2) as u32 % waves,
            _ => self.wave,
        };
        ((1..).zip(counts).map(place).collect(), wave)
    }

    /// The greatest length by whose multiples a point's addresses lie off the line: 0 if they are on it.
    fn strays(&mut self, (places, wave): &Check, steps: &[(i64, f64)]) -> Result<Option<u128>> {
        let point = self.region.at(places);
        let [from, to] = self.pair(self.region.first, point, *wave)?;
        let moves = places.iter().zip(steps);
        let expected: i128 = moves
            .map(|(&place, step)| i128::from(place) * i128::from(step.0))
            .sum();
        Ok(match self.relation(&from, &to, point) {
            Relation::Vacuous => Some(0),
            Relation::Unlike => None,
            Relation::Shifted { by, strays } => Some(gcd(strays, expected.abs_diff(by.into()))),
        })
    }

    fn pair(&mut self, from: Point, to: Point, wave: u32) -> Result<[Rc<Probe>; 2]> {
        Ok([self.prober.at(from, wave)?, self.prober.at(to, wave)?])
    }

    /// `to` is read at `point`. It is vacuous if neither happens, or if the loop has only just ended there.
    fn relation(&self, from: &Probe, to: &Probe, point: Point) -> Relation {
        let is_just_past = |&(depth, count): &(usize, u64)| {
            let wanted = point.counters.get(depth);
            wanted.is_some_and(|&wanted| wanted - count < count / SPARE_ITERATIONS)
        };
        match (from.get(self.key), to.get(self.key)) {
            (Some(from), Some(to)) => shift(from, to),
            (Some(_), None) if to.short_loops.iter().any(is_just_past) => Relation::Vacuous,
            (None, None) => Relation::Vacuous,
            _ => Relation::Unlike,
        }
    }

    fn wrap(&mut self, checks: &[Check], steps: &[(i64, f64)]) -> Result<Option<Wrap>> {
        let (mut length, mut lowest, mut highest) = (0, u64::MAX, 0);
        for check in checks {
            let Some(strays) = self.strays(check, steps)? else {
                return Ok(None);
            };
            length = gcd(length, strays);
            let probes = self.pair(self.region.first, self.region.at(&check.0), check.1)?;
            let executions = probes.iter().filter_map(|probe| probe.get(self.key));
            for address in executions.flat_map(|own| own.access.active()) {
                (lowest, highest) = (lowest.min(address), highest.max(address));
            }
            if length > 0 && length < (highest - lowest).into() {
                return Ok(None);
            }
        }
        let Some(length) = u64::try_from(length)
            .ok()
            .filter(|own| own >> (BUFFER_BITS - 1) == 0)
        else {
            return Ok(None);
        };
        let base = buffer_base((lowest >> BUFFER_BITS) as u32);
        let lowest = if base <= lowest && highest - base <= length {
            base
        } else {
            lowest
        };
        Ok((length > 0).then_some(Wrap { lowest, length }))
    }

    /// An axis that comes back to the very same addresses is folded there, which is quicker to solve.
    fn wrapped(&self, mut steps: Vec<(i64, f64)>, wrap: Wrap) -> Outcome {
        let length = wrap.length as i64;
        for (axis, (step, _)) in steps.iter_mut().enumerate() {
            *step = (*step + length / 2).rem_euclid(length) - length / 2;
            let period = wrap.length / gcd(wrap.length.into(), step.unsigned_abs().into()) as u64;
            if (2..=self.region.axes[axis].count / 2).contains(&period) {
                return Outcome::Divided(self.region.fold(axis, period), false);
            }
        }
        Outcome::Affine(steps, Some(wrap))
    }

    /// One axis, as a wave sees it.
    fn line(&mut self, axis: usize, wave: u32) -> Line<impl FnMut(u64, u64) -> Result<Relation>> {
        let region = self.region;
        let relation = move |from, to| {
            let point = region.along(axis, to);
            let [from, to] = self.pair(region.along(axis, from), point, wave)?;
            Ok(self.relation(&from, &to, point))
        };
        let count = region.axes[axis].count;
        Line { count, relation }
    }

    fn divide(&mut self, (places, wave): &Check) -> Result<Outcome> {
        let (region, wave) = (self.region, *wave);
        for (axis, &place) in places.iter().enumerate() {
            if place > 0 && !self.line(axis, wave).holds(0, place)? {
                return self.divide_along(axis, place, wave);
            }
        }
        // No edge shows it, so it depends on several axes at once. A short one is soon used up.
        let moved = (0..places.len()).filter(|&axis| places[axis] > 0);
        let chosen =
            moved.max_by_key(|&axis| (region.axes[axis].count <= SHORT, region.axes[axis].count));
        Ok(chosen.map_or(Outcome::NotAffine, |axis| {
            Outcome::Divided(region.halve(axis).into(), false)
        }))
    }

    /// Divides an axis that has broken off by the place `broken`.
    fn divide_along(&mut self, axis: usize, broken: u64, wave: u32) -> Result<Outcome> {
        let (region, count) = (self.region, self.region.axes[axis].count);
        let runs = self.line(axis, wave).runs(broken)?;
        if let Some(period) = runs.period {
            return Ok(Outcome::Divided(region.fold(axis, period), false));
        }
        if runs.lengths == [1; 3] && count > SHORT {
            // Lanes that drop out one after another may soon all be gone.
            let last = self.prober.at(region.along(axis, count - 1), wave)?;
            return Ok(match last.get(self.key) {
                Some(_) => Outcome::NotAffine,
                None => Outcome::Divided(region.halve(axis).into(), false),
            });
        }
        let first = runs.lengths[0];
        let is_sliver = first.min(count - first) * SHORT < count;
        let parts = match is_sliver && self.halves {
            true => region.halve(axis),
            false => region.cut(axis, first),
        };
        Ok(Outcome::Divided(parts.into(), is_sliver))
    }
}

fn shift(from: &Execution, to: &Execution) -> Relation {
    let (from, to) = (&from.access, &to.access);
    let spare = if from.kind == AccessKind::Load {
        SPARE_LANES
    } else {
        0
    };
    let lacking = (from.lanes & !to.lanes).count_ones();
    if to.lanes & !from.lanes != 0 || lacking > spare.min(to.lanes.count_ones() / 8) {
        return Relation::Unlike;
    }
    let moved = |lane: usize| to.addresses.at(lane).wrapping_sub(from.addresses.at(lane)) as i64;
    let (by, mut strays) = (moved(to.lanes.trailing_zeros() as usize), 0);
    let is_parallel = (from.addresses.steps()).is_some_and(|own| Some(own) == to.addresses.steps());
    for lane in (0..LANES).filter(|lane| !is_parallel && to.lanes >> lane & 1 == 1) {
        if moved(lane) != by {
            strays = gcd(strays, moved(lane).abs_diff(by).into());
        }
    }
    Relation::Shifted { by, strays }
}
