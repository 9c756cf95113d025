//! Chooses what is traced of the buffers that are not affine: windows of consecutive workgroups.
//!
//! A window grows until it is the launch, or has turned the largest cache over, or finds no more new
//! lines. Its first part warms the caches, and the last stands for the rest. If it is cheap, a few more
//! follow through the launch, and a buffer that none meets gets its own. Loops are thinned if a dispatch
//! round costs too much. The weights are scaled to the bytes that the sampled workgroups access.
//!
//! Blind spot: a launch that behaves otherwise between its windows.

use super::history::{Historian, Reuses, Touch};
use super::shards::{Sample, Samples, TOUCHES, Trace};
use crate::analytic::analysis::dispatch::Dispatch;
use crate::analytic::analysis::totals::Totals;
use crate::analytic::analysis::walk::Reader;
use crate::units::Bytes;
use crate::work::BUFFER_BITS;
use crate::work::sampler::{BUDGET, Plan, Sampler};
use crate::{Result, interrupt};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// The steps that a window may take, and the touches that end it all the same.
const STEPS: u64 = 4 * BUDGET;
const MOST_TOUCHES: usize = 16 * TOUCHES;
/// The part of those steps that a dispatch round is thinned to, and that further windows should take.
const PARTS: u64 = 8;
const MOST_WINDOWS: u64 = 4;
/// The share of a window that warms the caches, and how many times it fills the largest.
const WARM_UP: f64 = 0.6;
const FILLS: f64 = 1.5;
/// A window has found all lines if, at its latest rate, the rest of the launch adds only this share.
const SATURATED: f64 = 0.02;

pub(super) struct Tracer<'a> {
    pub reader: &'a Reader<'a>,
    pub dispatch: &'a Dispatch<'a>,
    pub historian: Historian,
    /// What other buffers bring into the largest cache over the whole launch.
    pub others: Bytes,
    /// Whether the launch is known to be short enough to read whole.
    pub is_whole: bool,
}

/// Working workgroups that have been traced.
#[derive(Default)]
struct Window {
    ranks: Range<u64>,
    /// The times that stand for the rest of its part of the launch. Later ones are not complete.
    measured: Range<f64>,
    /// How many times its own work that part has.
    growth: f64,
    /// By buffer.
    bytes: BTreeMap<u64, f64>,
    cost: u64,
    is_cut: bool,
}

impl Tracer<'_> {
    /// The reuse in some buffers, whose extents it adds to the `totals`.
    pub fn reuses(&self, mut buffers: Vec<u64>, totals: &mut Totals) -> Result<Reuses> {
        let (count, round) = (self.dispatch.count, self.dispatch.of_round(totals.cost));
        let excess = round / (STEPS / PARTS) as f64 * f64::from(!self.is_whole);
        // A loop that takes as long to skip as to run is cut short instead.
        let can_skip = totals.skipping_cost < self.steps_per_wave() / 2;
        let thinning = if can_skip { excess.max(1.0) } else { 1.0 };
        for workgroup in [0, count - 1].into_iter().filter(|_| excess > 1.0) {
            totals.add_extents(&self.reader.workgroup(self.dispatch.nth(workgroup))?);
        }
        let (mut all, mut start) = (Reuses::default(), 0);
        while !buffers.is_empty() {
            let mut samples =
                Samples::from_iter(buffers.iter().map(|&own| (own, Sample::default())));
            let windows = self.windows(start..count, thinning, &mut samples)?;
            for (buffer, mut sample) in samples {
                let traced = |own: &Window| own.bytes.get(&buffer).unwrap_or(&0.0) * own.growth;
                let traced: f64 = windows.iter().map(traced).sum();
                let known = totals.addressed.get(&buffer).copied().unwrap_or_default();
                if traced == 0.0 && self.dispatch.rank_of(known.first) > start {
                    continue;
                }
                buffers.retain(|&other| other != buffer);
                let is_all = windows[0].ranks == (0..count) && !windows[0].is_cut;
                let scale = if is_all || known.bytes.0 == 0.0 {
                    1.0
                } else {
                    known.bytes.0 / traced
                };
                for window in &windows {
                    self.weigh(&mut sample.touches, window, scale);
                }
                let shape = self.historian.shape;
                (sample.touches.iter())
                    .for_each(|own| totals.extents.add([own.line << shape.bits; 2]));
                let mut reuses = sample.reuses(&self.historian);
                if excess > 1.0 && !(is_all && thinning == 1.0) {
                    let lines = totals.extents.of(buffer, shape.size()) / shape.size();
                    reuses
                        .own
                        .saturate(lines * self.dispatch.xcds as f64, count as f64);
                    reuses.pooled.saturate(lines, count as f64);
                }
                all.merge(&reuses, 1.0);
            }
            let firsts = buffers
                .iter()
                .filter_map(|buffer| totals.addressed.get(buffer));
            start = (firsts.map(|own| self.dispatch.rank_of(own.first)).min()).unwrap_or(0);
        }
        Ok(all)
    }

    /// One from the start of some ranks, and one whose end measures the middle of each further part.
    fn windows(
        &self,
        ranks: Range<u64>,
        thinning: f64,
        samples: &mut Samples,
    ) -> Result<Vec<Window>> {
        let first = self.window(ranks.clone(), thinning, samples)?;
        let length = ranks.end - ranks.start;
        let usual = first.ranks.end - ranks.start;
        let fitting = (length / usual).div_ceil(2);
        let count = (STEPS / PARTS / first.cost.max(1))
            .min(fitting)
            .clamp(1, MOST_WINDOWS);
        // The first window is at the start of its part, which is therefore half as long as the others.
        let edge = |part: u64| match part == count {
            true => ranks.end,
            false => ranks.start + length / (2 * count - 1) * (2 * part).saturating_sub(1),
        };
        let mut windows = vec![first];
        for part in 1..count {
            let lead = (usual as f64 * WARM_UP.midpoint(1.0)) as u64;
            let from = (edge(part).midpoint(edge(part + 1)).saturating_sub(lead)).max(edge(part));
            windows.push(self.window(from..edge(part + 1), thinning, samples)?);
        }
        let work = |ranks: &Range<u64>| {
            self.dispatch.work_before(ranks.end) - self.dispatch.work_before(ranks.start)
        };
        for (part, window) in (0..).zip(&mut windows) {
            window.growth = (work(&(edge(part)..edge(part + 1))) / work(&window.ranks)).max(1.0);
        }
        Ok(windows)
    }

    /// Traces from the first of some ranks on.
    fn window(&self, ranks: Range<u64>, thinning: f64, samples: &mut Samples) -> Result<Window> {
        let (dispatch, shape) = (self.dispatch, self.historian.shape);
        let lines = |samples: &Samples| samples.values().map(Sample::lines).sum::<f64>();
        let start_of = |rank| match rank < dispatch.count {
            true => dispatch.life(dispatch.nth(rank), 1.0).start,
            false => f64::INFINITY,
        };
        let (mut window, start, known) = (Window::default(), start_of(ranks.start), lines(samples));
        let mut next = ranks.start;
        loop {
            let batch = next..(next + ((next - ranks.start) / 4).max(16)).min(ranks.end);
            let (added, before) = ((batch.end - batch.start) as f64, lines(samples));
            next = batch.end;
            for trace in self.traces(batch, thinning, samples)? {
                window.add(trace, samples, self);
            }
            let (end, distinct) = (start_of(next), lines(samples));
            let expected = (distinct - before) / added * (ranks.end - next) as f64;
            let share = (next - ranks.start) as f64 / dispatch.count as f64;
            let passed = shape.size() * (distinct - known) + self.others * share;
            let is_warm = passed * WARM_UP >= self.reader.device.largest_cache * FILLS;
            let rounds = (end - start) / dispatch.resident as f64;
            // The first leaves room for another that shows how the launch goes on, or else is all of it.
            let has_room = ranks.start > 0 || 3 * next <= ranks.end;
            let is_enough =
                rounds >= 2.0 && (is_warm && has_room || expected <= SATURATED * distinct);
            let touches: usize = samples.values().map(|own| own.touches.len()).sum();
            let is_spent = (window.cost > STEPS || touches > MOST_TOUCHES) && rounds >= 0.5;
            if next == ranks.end || !self.is_whole && (is_enough || is_spent) {
                let is_short =
                    window.is_cut || thinning > 1.0 || next < ranks.end && !is_enough && !is_warm;
                self.reader.is_truncated.update(|known| known || is_short);
                window.ranks = ranks.start..next;
                window.measured = start * (1.0 - WARM_UP) + end * WARM_UP..end;
                return Ok(window);
            }
        }
    }

    fn steps_per_wave(&self) -> u64 {
        let waves = self.reader.program.launch().waves_per_workgroup();
        match self.is_whole {
            true => u64::MAX,
            false => STEPS / (self.dispatch.resident * u64::from(waves)),
        }
    }

    fn traces(&self, ranks: Range<u64>, thinning: f64, samples: &Samples) -> Result<Vec<Trace>> {
        let (program, shape) = (self.reader.program, self.historian.shape);
        let waves = program.launch().waves_per_workgroup();
        let steps = self.steps_per_wave();
        let trace = |workgroup| {
            interrupt::check();
            let mut trace = Trace::of(workgroup);
            for wave in 0..waves {
                let stream = program.stream((workgroup, wave), thinning > 1.0);
                let wave = Sampler::new(stream, Plan::Thinned(thinning), u64::MAX);
                trace.add(wave, steps, (samples, shape))?;
            }
            Ok(trace)
        };
        let workgroups = Vec::from_iter(ranks.map(|rank| self.dispatch.nth(rank)));
        // All are read before a fault is told, so that it is always the first.
        let traces: Vec<_> =
            interrupt::on_all_cores(|| workgroups.into_par_iter().map(trace).collect());
        traces.into_iter().collect()
    }

    /// Lets a window's measured touches stand for its part of the launch, times `scale`. One that has
    /// none lets all its touches do so.
    fn weigh(&self, touches: &mut Vec<Touch>, window: &Window, scale: f64) {
        let workgroups =
            self.dispatch.nth(window.ranks.start)..=self.dispatch.nth(window.ranks.end - 1);
        let is_own = |touch: &Touch| workgroups.contains(&touch.workgroup);
        let sum = |touches: &[Touch], times: &Range<f64>| {
            let within = touches
                .iter()
                .filter(|own| is_own(own) && times.contains(&own.time));
            within.map(|touch| f64::from(touch.weight)).sum::<f64>()
        };
        let (mut measured, always) = (window.measured.clone(), 0.0..f64::INFINITY);
        if sum(touches, &measured) == 0.0 {
            measured = always.clone();
        }
        let wanted = sum(touches, &always) * window.growth * scale;
        let factor = (wanted - sum(touches, &(0.0..measured.start))) / sum(touches, &measured);
        touches.retain_mut(|touch| {
            if is_own(touch) && measured.contains(&touch.time) {
                touch.weight *= factor.max(1.0) as f32;
            }
            !is_own(touch) || touch.time < measured.end
        });
    }
}

impl Window {
    /// Times a workgroup's touches, and adds them to the samples.
    fn add(&mut self, trace: Trace, samples: &mut Samples, tracer: &Tracer<'_>) {
        let (dispatch, shape) = (tracer.dispatch, tracer.historian.shape);
        let trips = trace.trips.max(dispatch.trips * f64::from(trace.is_cut));
        let life = dispatch.life(trace.workgroup, dispatch.length_by(trips));
        let trip_time = life.length / trips;
        for mut touch in trace.touches {
            touch.time = life.start + f64::from(touch.trips) * trip_time;
            touch.trip_time = trip_time as f32;
            if let Some(sample) = samples.get_mut(&(touch.line >> (BUFFER_BITS - shape.bits))) {
                sample.add(touch, shape);
            }
        }
        for (buffer, bytes) in trace.bytes {
            *self.bytes.entry(buffer).or_default() += bytes;
        }
        self.cost += trace.cost;
        self.is_cut |= trace.is_cut;
    }
}
