//! How the time of a run with thinned loops stretches to that of whole ones.
//!
//! It is a ratio estimator, stratified over time. In each interval the waves execute some work, which
//! with its weights stands for more. The interval stretches as the busiest unit's load does. So a
//! launch's start and end count once, and what waves do at different times is kept apart.

use crate::Result;
use crate::device::Device;
use crate::sim::decode::{BUFFERED, Decoder, Feed, Step};
use crate::sim::work::UNITS;
use crate::units::Cycles;
use crate::work::sampler::{self, Sampler};
use std::cell::RefCell;

/// The first interval. Later ones are longer by one part in so many of the time before them.
const FIRST: Cycles = Cycles(256.0);
const PARTS: f64 = 128.0;

/// The interval that a time lies in.
pub(super) fn interval_of(time: Cycles) -> usize {
    (PARTS * (time / (FIRST * PARTS)).ln_1p()) as usize
}

struct Interval {
    start: Cycles,
    end: Cycles,
    /// The units' loads: those that were run, and those that they stand for.
    loads: [[f64; UNITS]; 2],
}

impl Interval {
    fn busiest(&self) -> [f64; 2] {
        self.loads
            .map(|loads| loads.into_iter().fold(0.0, f64::max))
    }

    fn stretch(&self) -> f64 {
        let [run, whole] = self.busiest();
        if run > 0.0 { whole / run } else { 1.0 }
    }
}

/// What the waves have executed when.
#[derive(Default)]
pub(super) struct Progress(Vec<Interval>);

impl Progress {
    /// Spreads loads, with the weight that they count with, evenly over the time that they took.
    fn add(&mut self, [start, end]: [Cycles; 2], loads: [f64; UNITS], weight: f64) {
        let edge = |number: usize| FIRST * PARTS * (number as f64 / PARTS).exp_m1();
        while self.0.last().is_none_or(|last| last.end <= end) {
            let (start, end) = (edge(self.0.len()), edge(self.0.len() + 1));
            let loads = Default::default();
            self.0.push(Interval { start, end, loads });
        }
        let first = self.0.partition_point(|interval| interval.end <= start);
        for interval in self.0[first..]
            .iter_mut()
            .take_while(|interval| interval.start < end)
        {
            let share = (end.min(interval.end) - start.max(interval.start)) / (end - start);
            for (sums, share) in interval.loads.iter_mut().zip([share / weight, share]) {
                (sums.iter_mut().zip(loads)).for_each(|(sum, load)| *sum += load * share);
            }
        }
    }

    /// For each interval that stands for more than itself: the time that it adds, and the work.
    pub fn additions(&self) -> Vec<[f64; 2]> {
        let added = |interval: &Interval| {
            let ([run, whole], length) = (interval.busiest(), interval.end - interval.start);
            (whole > run).then(|| [length.0 * (interval.stretch() - 1.0), whole - run])
        };
        self.0.iter().filter_map(added).collect()
    }

    /// From a time in the run to the same moment with whole loops.
    pub fn dilation(&self) -> impl Fn(Cycles) -> Cycles {
        let mut added = Cycles(0.0);
        let steps = Vec::from_iter(self.0.iter().map(|interval| {
            let (before, excess) = (added, interval.stretch() - 1.0);
            added += (interval.end - interval.start) * excess;
            (interval, before, excess)
        }));
        move |time| match steps.get(steps.partition_point(|step| step.0.end <= time)) {
            Some(&(interval, before, excess)) => time + before + (time - interval.start) * excess,
            None => time + added,
        }
    }
}

/// A wave with thinned loops, which notes its progress.
pub(super) struct Thinned<'a> {
    sampler: Sampler<'a>,
    device: &'a Device,
    /// As [`Survey::block`](super::survey::Survey::block).
    block: Cycles,
    progress: &'a RefCell<Progress>,
    /// The steps that it gave last: when, their weighted loads, and their weight.
    given: Option<(Cycles, [f64; UNITS], f64)>,
    has_ended: bool,
}

impl<'a> Thinned<'a> {
    pub fn new(
        sampler: Sampler<'a>,
        device: &'a Device,
        block: Cycles,
        progress: &'a RefCell<Progress>,
    ) -> Self {
        Self {
            sampler,
            device,
            block,
            progress,
            given: None,
            has_ended: false,
        }
    }
}

impl Feed for Thinned<'_> {
    fn read(
        &mut self,
        at: Cycles,
        decoder: &mut Decoder<'_>,
        steps: &mut Vec<Step>,
    ) -> Result<bool> {
        if let Some((since, loads, weight)) = self.given.take().filter(|given| given.0 < at) {
            self.progress.borrow_mut().add([since, at], loads, weight);
        }
        if self.has_ended {
            return Ok(false);
        }
        // What it stands for is counted apart, since a sum of far greater weights would swallow it.
        let (earlier, cost) = (std::mem::take(&mut decoder.work), self.sampler.cost());
        let (mut weight, mut read) = (self.sampler.weight(), 0);
        while read < BUFFERED && (steps.is_empty() || weight == self.sampler.weight()) {
            match self.sampler.next()? {
                Some(sampler::Step::Op(op, own)) => {
                    (weight, read) = (own, read + 1);
                    decoder.decode(&op, weight, steps)?;
                }
                Some(sampler::Step::Iteration(_)) => {
                    read += 1;
                    decoder.count(self.sampler.weight());
                }
                Some(sampler::Step::Exit | sampler::Step::Idle) => {}
                None => {
                    self.has_ended = true;
                    break;
                }
            }
        }
        self.given = Some((at, decoder.work.loads(self.device, self.block), weight));
        decoder.work.add(&earlier, 1.0);
        decoder.stream_steps += self.sampler.cost() - cost;
        Ok(true)
    }
}
