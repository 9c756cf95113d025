//! Functional warming: replays accesses through the tags of the L2 and the last-level cache, in no time.
//!
//! What comes just before a window is replayed, from far enough back to turn the caches over. The launch
//! before a warm one is taken to be the same, and other launches leave a cache all of its data or none. A replay's cost is bounded: if that many events do not
//! turn a cache over, few of them miss it, and what it holds matters little to the time.
//!
//! Blind spots: a thinned loop is warmed only by its own first iterations, and the last-level cache is
//! not turned over for arrays that are far larger than it.

use super::plan;
use super::survey::Survey;
use crate::hardware::shape::Shapes;
use crate::hash::draw;
use crate::sim::decode::BUFFERED;
use crate::sim::l2::L2;
use crate::sim::setup::Setup;
use crate::units::Bytes;
use crate::work::sampler::{Plan, Sampler, Step};
use crate::work::{BLOCK_BYTES, LaunchKind, Op, Space};
use crate::{Result, interrupt};
use std::ops::Range;

/// A replay first touches this many times what is to be turned over, and grows by the second factor.
const MARGIN: f64 = 1.25;
const GROWTH: f64 = 4.0;
/// The most events of a replay: for each line that is to be turned over, and in all.
const EVENTS_PER_LINE: f64 = 32.0;
const EVENTS: f64 = 16e6;

/// Thinning by a factor, this many workgroups in that many have the rest of their loops replayed.
const COVER: u64 = 2;
/// The last-level cache is turned over for arrays within this factor of its size.
const NEAR: f64 = 2.0;

/// What a replay is to turn over.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    size: Bytes,
    is_past_l2: bool,
}

impl Depth {
    /// Enough for what stands only for itself. Every XCD may hold a copy of a line.
    pub fn of_l2(setup: &Setup<'_>, survey: &Survey) -> Self {
        let size = (setup.device.l2.size).min(survey.footprint * setup.layout.xcds as f64);
        Self {
            size,
            is_past_l2: false,
        }
    }

    pub fn full(setup: &Setup<'_>, survey: &Survey) -> Self {
        let (l2, llc, footprint) = (
            Self::of_l2(setup, survey),
            setup.device.llc.size,
            survey.footprint,
        );
        let is_held = setup.kind != LaunchKind::Cold && footprint < llc / NEAR;
        match footprint.min(llc) {
            size if size > l2.size && footprint < llc * NEAR && !is_held => Self {
                size,
                is_past_l2: true,
            },
            _ => l2,
        }
    }

    fn lines(self, setup: &Setup<'_>) -> f64 {
        self.size.0 / L2::line_bytes(setup.device) as f64
    }

    fn most_events(self, setup: &Setup<'_>) -> f64 {
        (EVENTS_PER_LINE * self.lines(setup)).min(EVENTS)
    }

    /// The events of a first replay.
    pub fn cost(self, setup: &Setup<'_>, survey: &Survey) -> f64 {
        let all = 0..setup.workgroups();
        let blocks = survey.sum(all.clone(), |member| member.work.blocks.iter().sum());
        let per_block = survey.sum(all, |member| member.events) / blocks.max(1.0);
        (per_block * MARGIN * self.size.0 / BLOCK_BYTES as f64).min(self.most_events(setup))
    }
}

pub(super) struct Warmer<'a> {
    setup: &'a Setup<'a>,
    survey: &'a Survey,
    shapes: Shapes,
    /// Of the present replay: the lines that the L2 and all caches have missed, and the steps left.
    missed: [u64; 2],
    steps_left: f64,
}

impl<'a> Warmer<'a> {
    pub fn new(setup: &'a Setup<'a>, survey: &'a Survey) -> Self {
        let shapes = Shapes::new(setup.device.structure());
        Self {
            setup,
            survey,
            shapes,
            missed: [0; 2],
            steps_left: 0.0,
        }
    }

    /// Leaves the caches as the launch before did.
    pub fn repeat_launch(&mut self, l2: &mut L2<'_>, plan: &plan::Plan) -> Result<()> {
        let (setup, survey) = (self.setup, self.survey);
        // A cache that evicts nothing holds all that the run will touch, from however far back.
        let fits = survey.footprint <= setup.device.l2.size.max(setup.device.llc.size);
        if fits && survey.footprint > Bytes(0.0) {
            self.steps_left = if plan.is_affordable {
                f64::INFINITY
            } else {
                EVENTS
            };
            self.replay(l2, plan.in_order(), Plan::Thinned(plan.thinning))?;
        }
        // Even so, some sets of an L2 overflow.
        if survey.footprint <= setup.device.l2.size {
            for workgroup in plan.in_order() {
                self.complete(l2, workgroup, plan.thinning)?;
            }
        }
        if !(fits && plan.is_affordable) {
            let depth = if plan.strata.len() == 1 {
                Depth::full
            } else {
                Depth::of_l2
            };
            let allowance = if plan.is_affordable { GROWTH } else { 1.0 };
            self.catch_up(l2, 0..setup.workgroups(), depth(setup, survey), allowance)?;
        }
        l2.end_launch(survey.footprint);
        if survey.footprint + setup.displaced > setup.device.l2.size && setup.displaced.0 > 0.0 {
            l2.empty();
        }
        Ok(())
    }

    /// Replays what thinning has left out of a workgroup, for a sample of them. That covers
    /// the lines that many workgroups share, for whose misses they all wait.
    pub fn complete(&mut self, l2: &mut L2<'_>, workgroup: u64, thinning: f64) -> Result<()> {
        if thinning > 1.0 && draw(workgroup, thinning.ceil() as u64) < COVER {
            self.steps_left = Depth::of_l2(self.setup, self.survey).most_events(self.setup);
            self.replay(l2, [workgroup].into_iter(), Plan::From(thinning.recip()))?;
        }
        Ok(())
    }

    /// Replays the end of some workgroups that are not run, with `allowance` times the usual budget.
    pub fn catch_up(
        &mut self,
        l2: &mut L2<'_>,
        gap: Range<u64>,
        depth: Depth,
        allowance: f64,
    ) -> Result<()> {
        let (setup, survey) = (self.setup, self.survey);
        let (mut events, most) = (
            depth.cost(setup, survey),
            depth.most_events(setup) * allowance,
        );
        while events > 0.0 {
            let (first, share) = self.end_of(&gap, events);
            (self.missed, self.steps_left) = ([0; 2], events * GROWTH);
            self.replay(
                l2,
                first..gap.end,
                Plan::From(1.0 - share.max(f32::EPSILON.into())),
            )?;
            let is_turned =
                self.missed[usize::from(depth.is_past_l2)] as f64 >= depth.lines(setup) / MARGIN;
            let is_all = first == gap.start && share == 1.0;
            if is_turned || is_all || events >= most || survey.footprint <= depth.size {
                break;
            }
            events = most.min(events * GROWTH);
        }
        Ok(())
    }

    /// Where the last so many events of a gap start, and the share of their loops that they are. The
    /// waves of a round run side by side, so less than a round is the end of all its loops.
    fn end_of(&self, gap: &Range<u64>, events: f64) -> (u64, f64) {
        let from = |first: u64| self.survey.sum(first..gap.end, |member| member.events);
        let mut high = gap
            .end
            .saturating_sub(self.setup.layout.resident)
            .max(gap.start);
        let (share, mut low) = ((events / from(high)).min(1.0), gap.start);
        while low < high {
            let middle = low.midpoint(high);
            match from(middle) <= events {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        (low, share)
    }

    /// A round at a time, in which the waves take turns.
    fn replay(
        &mut self,
        l2: &mut L2<'_>,
        workgroups: impl Iterator<Item = u64>,
        loops: Plan<'a>,
    ) -> Result<()> {
        let (program, layout) = (self.setup.program, self.setup.layout);
        let is_whole = matches!(loops, Plan::From(0.0) | Plan::Thinned(1.0));
        let (mut workgroups, mut waves) = (workgroups.peekable(), Vec::new());
        while self.steps_left > 0.0 && workgroups.peek().is_some() {
            for workgroup in workgroups.by_ref().take(layout.resident as usize) {
                for wave in 0..layout.waves as u32 {
                    let stream = match is_whole {
                        true => program.whole_wave(workgroup, wave),
                        false => program.wave(workgroup, wave),
                    };
                    let mut wave = (
                        layout.xcd_of(workgroup),
                        Sampler::new(stream, loops, u64::MAX),
                    );
                    if self.take_turn(l2, &mut wave)? {
                        waves.push(wave);
                    }
                }
            }
            while !waves.is_empty() {
                interrupt::check();
                for mut wave in std::mem::take(&mut waves) {
                    if self.take_turn(l2, &mut wave)? {
                        waves.push(wave);
                    }
                }
            }
        }
        Ok(())
    }

    /// Says whether the wave goes on.
    fn take_turn(
        &mut self,
        l2: &mut L2<'_>,
        (xcd, wave): &mut (usize, Sampler<'_>),
    ) -> Result<bool> {
        let (before, mut goes_on) = (wave.cost(), self.steps_left > 0.0);
        let mut left = BUFFERED * usize::from(goes_on);
        while left > 0 {
            left -= 1;
            match wave.next()? {
                Some(Step::Op(Op::Access(access), _)) if access.space == Space::Global => {
                    let (shape, origin) = self.shapes.of(access);
                    let missed = l2.warm(*xcd, shape, origin);
                    self.missed = [0, 1].map(|level| self.missed[level] + missed[level]);
                    self.steps_left -= shape.blocks.len() as f64;
                }
                Some(_) => {}
                None => (goes_on, left) = (false, 0),
            }
        }
        self.steps_left -= (wave.cost() - before) as f64;
        Ok(goes_on)
    }
}
