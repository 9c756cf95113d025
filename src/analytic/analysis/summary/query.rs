//! Solves a summary for all the touches of one interleave block.
//!
//! The digits are tried from the longest step down, each only at the places from which the others can
//! still reach the block: the tests of Banerjee and of the greatest common divisor, as a branch and bound.
//!
//! A long series of like touches is thinned as the sampler thins a loop. Its start stands for itself,
//! and a stretch from its middle for the rest. The touches before that stretch, and the last, are kept
//! with no weight, so that each gap that counts is a real one.

use super::lattice::{Digit, Lattice, Span};
use crate::analytic::analysis::dispatch::{Dispatch, Life};
use crate::analytic::analysis::reuse::{LineShape, Touch};
use crate::statistics::gcd;
use crate::work::AccessKind;
use std::ops::Range;

/// The steps that a block counts for besides its own, and the most that it may take.
const STEPS_TO_START: u64 = 16;
const MOST_STEPS: u64 = 1 << 20;
/// A digit that moves the addresses is thinned in runs of this length, if so many in a row all reach
/// the block. That leaves room for the XCDs to take their turns.
const RUN: u64 = 64;

/// How far the digits that have places move a touch, and how many it stands for.
#[derive(Clone, Copy)]
struct Place {
    workgroup: u64,
    trips: f32,
    weight: f32,
}

impl Place {
    fn moved(self, digit: &Digit, place: u64, weight: f32) -> Self {
        Self {
            workgroup: self.workgroup + place * digit.workgroups,
            trips: self.trips + place as f32 * digit.trips,
            weight: self.weight * weight,
        }
    }
}

/// The members of a series that are kept, each with its weight. A `unit` of them is one of each kind,
/// and so many units are `measured`.
fn thinned(series: Range<u64>, unit: u64, measured: u64) -> impl Iterator<Item = (u64, f32)> {
    let (Range { start, end }, stretch) = (series.clone(), unit * measured);
    let mut runs = [(series, 1.0), (0..0, 0.0), (0..0, 0.0), (0..0, 0.0)];
    if end - start > 3 * unit + stretch {
        let middle = start + unit + (end - start - 3 * unit - stretch) / 2 + unit;
        runs = [
            (start..start + unit, 1.0),
            (middle - unit..middle, 0.0),
            (
                middle..middle + stretch,
                (end - start - unit) as f32 / stretch as f32,
            ),
            (end - unit..end, 0.0),
        ];
    }
    (runs.into_iter()).flat_map(|(run, weight)| run.map(move |member| (member, weight)))
}

/// A block's part of the spans' measures, and of their bytes.
#[derive(Clone, Copy, Default)]
pub struct Found {
    pub measure: f64,
    pub bytes: f64,
}

pub struct Query<'a> {
    shape: LineShape,
    dispatch: &'a Dispatch<'a>,
    /// The block's address, and the touches of the block and of the one before it.
    block: u64,
    touches: [Vec<Touch>; 2],
    found: Found,
    /// How many spans have reached a target.
    hits: u64,
    /// The latest workgroup whose life was worked out.
    life: Option<(u64, Life)>,
    pub steps: u64,
    limit: u64,
}

/// The addresses that are sought, and the offset in the lattice that the first of them has.
#[derive(Clone, Copy)]
struct Target {
    address: u64,
    length: i64,
    offset: i64,
}

impl<'a> Query<'a> {
    pub fn new(shape: LineShape, dispatch: &'a Dispatch<'a>) -> Self {
        Self {
            shape,
            dispatch,
            block: 0,
            touches: Default::default(),
            found: Found::default(),
            hits: 0,
            life: None,
            steps: 0,
            limit: 0,
        }
    }

    /// Those of the block, and the earliest of the one before it.
    pub fn touches(&mut self) -> [&mut [Touch]; 2] {
        self.touches.each_mut().map(Vec::as_mut_slice)
    }

    /// Finds the touches of the block that holds an address. `None` if they are too many.
    pub fn solve(&mut self, lattices: &[Lattice], address: u64) -> Option<Found> {
        let size = 1 << self.shape.interleave_bits;
        (self.block, self.found) = (address / size * size, Found::default());
        self.steps += STEPS_TO_START;
        self.limit = self.steps + MOST_STEPS;
        self.touches.iter_mut().for_each(Vec::clear);
        for lattice in lattices {
            let [lowest, highest] = lattice.extent();
            let address = lowest.max(self.block - size);
            let length = (highest + 1).min(self.block + size).saturating_sub(address) as i64;
            if length > 0 {
                let offset = address.wrapping_sub(lattice.base()) as i64;
                self.life = None;
                self.unwrap(
                    lattice,
                    Target {
                        address,
                        length,
                        offset,
                    },
                );
            }
        }
        (self.steps <= self.limit).then_some(self.found)
    }

    /// Takes the times that the addresses have wrapped as one more digit.
    fn unwrap(&mut self, lattice: &Lattice, mut target: Target) {
        let start = Place {
            workgroup: lattice.workgroup,
            trips: 0.0,
            weight: 1.0,
        };
        let Some(wrap) = lattice.wrap else {
            return self.search(lattice, 0, &lattice.spans, target, start);
        };
        let ([first, end], length) = (lattice.unwrapped(), wrap.length as i64);
        target.offset += (first - target.offset).div_euclid(length) * length;
        let wraps = Digit {
            count: ((end - target.offset) / length) as u64 + 1,
            bytes: -length,
            workgroups: 0,
            trips: 0.0,
        };
        self.try_places(lattice, (&wraps, 0), &lattice.spans, target, start);
    }

    /// With places for the digits before `level`.
    fn search(
        &mut self,
        lattice: &Lattice,
        level: usize,
        spans: &[Span],
        target: Target,
        at: Place,
    ) {
        self.steps += 1;
        let reach = lattice.reaches[level];
        let lowest = target.offset - reach.most - lattice.longest;
        let spans = &spans[spans.partition_point(|span| span.start <= lowest)..];
        let end = target.offset + target.length - reach.least;
        let spans = &spans[..spans.partition_point(|span| span.start < end)];
        let Some(digit) = lattice.digits.get(level) else {
            return spans
                .iter()
                .for_each(|span| self.add(lattice, span, target, at));
        };
        match spans {
            [] => {}
            // Most places would fall between such spans.
            [first, .., last]
                if (last.start - first.start) / digit.bytes.abs() > spans.len() as i64 =>
            {
                let (low, high) = spans.split_at(spans.len() / 2);
                self.search(lattice, level, low, target, at);
                self.search(lattice, level, high, target, at);
            }
            _ => self.try_places(lattice, (digit, level + 1), spans, target, at),
        }
    }

    /// Tries each place of a digit from which those from `level` on can reach the target.
    fn try_places(
        &mut self,
        lattice: &Lattice,
        (digit, level): (&Digit, usize),
        spans: &[Span],
        target: Target,
        at: Place,
    ) {
        let (reach, step) = (lattice.reaches[level], digit.bytes);
        let least = target.offset - reach.most - spans[spans.len() - 1].start - lattice.longest + 1;
        let most = target.offset + target.length - 1 - reach.least - spans[0].start;
        let (least, most) = if step > 0 {
            (least, most)
        } else {
            (-most, -least)
        };
        let first = (-(-least).div_euclid(step.abs())).max(0) as u64;
        let end = (most.div_euclid(step.abs()) + 1).clamp(0, digit.count as i64) as u64;
        let try_place = |query: &mut Self, place: u64, weight: f32| {
            let offset = target.offset - step * place as i64;
            let at = at.moved(digit, place, weight);
            query.search(lattice, level, spans, Target { offset, ..target }, at);
        };
        let (divisor, width) = (reach.divisor, target.length + lattice.longest - 1);
        let (mut place, mut in_a_row) = (first, 0);
        while place < end && self.steps <= self.limit {
            if divisor > width {
                let last = target.offset + target.length - 1 - step * place as i64;
                let rest = (last - spans[0].start).rem_euclid(divisor);
                if rest >= width {
                    self.steps += 1;
                    place += match (step + divisor / 2).rem_euclid(divisor) - divisor / 2 {
                        0 => return,
                        falls @ 1.. => (rest - width) / falls + 1,
                        rises => (divisor - rest - rises - 1) / -rises,
                    } as u64;
                    in_a_row = 0;
                    continue;
                }
            }
            let hits = self.hits;
            try_place(self, place, 1.0);
            in_a_row = (in_a_row + 1) * u64::from(self.hits > hits);
            place += 1;
            if in_a_row == RUN {
                let rest = thinned(place - RUN..end, RUN, 4).skip(RUN as usize);
                return rest.for_each(|(place, weight)| try_place(self, place, weight));
            }
        }
    }

    /// Adds the touches of a span, if it overlaps the target.
    fn add(&mut self, lattice: &Lattice, span: &Span, target: Target, at: Place) {
        let start = (span.start - target.offset).max(0);
        let end = (span.end - target.offset).min(target.length);
        if start >= end {
            return;
        }
        self.hits += 1;
        let (mut start, mut end) = (target.address + start as u64, target.address + end as u64);
        if end > self.block {
            let blocks = span.blocks(
                target
                    .address
                    .wrapping_add_signed(span.start - target.offset),
                self.shape,
            );
            self.found.measure += span.measure(self.shape) / blocks as f64 * f64::from(at.weight);
            self.found.bytes += (end - start.max(self.block)) as f64 * f64::from(at.weight);
        }
        if let (Some(bits), AccessKind::Load) = (self.shape.fill_bits, span.origin.kind) {
            (start, end) = (start >> bits << bits, end.next_multiple_of(1 << bits));
        }
        let trips = at.trips + span.trips;
        for line in start >> self.shape.bits..=(end - 1) >> self.shape.bits {
            let [first, next] = [line, line + 1].map(|line| line << self.shape.bits);
            let touch = Touch {
                line,
                bytes: (self.shape).between(start.max(first) - first, end.min(next) - first),
                workgroup: 0,
                time: 0.0,
                weight: 0.0,
                trips: 0.0,
                trip_time: 0.0,
                origin: span.origin,
            };
            let repeats = if first < self.block {
                &[]
            } else {
                &lattice.repeats[..]
            };
            self.repeat(lattice, repeats, &touch, Place { trips, ..at });
        }
    }

    /// Adds a touch at the places of the digits that come back to it.
    fn repeat(&mut self, lattice: &Lattice, digits: &[Digit], touch: &Touch, at: Place) {
        let Some((digit, inner)) = digits.split_first() else {
            return self.push(lattice, touch, at);
        };
        if self.steps > self.limit {
            return;
        }
        let (pitch, round, xcds) = (digit.workgroups, self.dispatch.round(), self.dispatch.xcds);
        let turn = xcds / gcd(xcds.into(), pitch.into()) as u64;
        let mut add_series = |series: Range<u64>, measured, weight: f32| {
            for (place, own) in thinned(series, turn, measured) {
                self.repeat(lattice, inner, touch, at.moved(digit, place, own * weight));
            }
        };
        if pitch == 0 || pitch >= round {
            return add_series(0..digit.count, 2, 1.0);
        }
        // The gap between two dispatch rounds may be far longer than those within one.
        let rounds = at.workgroup / round..(at.workgroup + (digit.count - 1) * pitch) / round + 1;
        let first_of = |number: u64| {
            let ahead = (number * round).saturating_sub(at.workgroup);
            ahead.div_ceil(pitch).min(digit.count)
        };
        for (number, weight) in thinned(rounds, (pitch * turn).div_ceil(round), 3) {
            add_series(first_of(number)..first_of(number + 1), 1, weight);
        }
    }

    fn push(&mut self, lattice: &Lattice, touch: &Touch, at: Place) {
        self.steps += 1;
        self.life.take_if(|known| known.0 != at.workgroup);
        let work_out = || {
            (
                at.workgroup,
                self.dispatch.life(at.workgroup, lattice.length),
            )
        };
        let (_, life) = *self.life.get_or_insert_with(work_out);
        let trip_time = life.length / lattice.trips;
        let is_before = touch.line << self.shape.bits < self.block;
        self.touches[usize::from(is_before)].push(Touch {
            workgroup: at.workgroup,
            time: life.start + f64::from(at.trips.max(0.0)) * trip_time,
            weight: at.weight,
            trips: at.trips,
            trip_time: trip_time as f32,
            ..*touch
        });
    }
}
