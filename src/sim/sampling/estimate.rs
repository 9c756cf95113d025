//! From what was run to the whole launch.
//!
//! A window's pace is its time for each unit of the survey's size, and the rest of its stratum takes
//! that pace too. A workgroup is delayed by what was left out before it, and the launch ends with the
//! latest. Cache counters are ratio estimates: their rate for each block, times the launch's blocks.
//! The error follows from successive differences, as is usual for a systematic sample (Wolter, 1984).

use super::plan::{Plan, ROUNDS, Stratum};
use super::run::{Run, Stay};
use super::survey::Survey;
use crate::sim::machine::Outcome;
use crate::sim::setup::Setup;
use crate::sim::tally::Tally;
use crate::sim::work::Work;
use crate::units::{Bytes, Cycles};
use crate::work::Caveat;

/// The relative error that is assumed of a truncated run. Nothing measures it.
const TRUNCATION_ERROR: f64 = 0.25;

pub(in crate::sim) struct Estimate {
    pub outcome: Outcome,
    /// Time with a workgroup resident, summed over compute units.
    pub cu_busy: Cycles,
    /// The address ranges of the arrays, summed.
    pub extent: Bytes,
    /// Whether anything was left out, and whether the run was stopped at its limits.
    pub is_extrapolated: bool,
    pub is_truncated: bool,
    /// The time's standard error, as a share of it.
    pub relative_error: f64,
    pub caveat: Option<Caveat>,
}

impl Estimate {
    pub(super) fn of(setup: &Setup<'_>, survey: &Survey, plan: &Plan, run: Run) -> Self {
        let is_extrapolated = run.is_truncated || !plan.is_whole();
        let mut estimate = Self {
            outcome: run.outcome,
            cu_busy: run.cu_busy,
            extent: survey.extent,
            is_extrapolated,
            is_truncated: run.is_truncated,
            relative_error: 0.0,
            caveat: survey.strata.caveat().filter(|_| is_extrapolated),
        };
        if !is_extrapolated {
            return estimate;
        }
        let (dilated, mut tallies, outcome) =
            (run.progress.dilation(), run.tallies, &mut estimate.outcome);
        tallies.retain(|(time, _)| *time < outcome.busy);
        tallies.push((outcome.busy, outcome.tally));
        let tallies = dilate(&tallies, &dilated);
        (outcome.busy, outcome.tally) = tallies[tallies.len() - 1];
        if run.is_truncated {
            estimate.scale_up(setup, survey);
        } else {
            let stays = Vec::from_iter(run.stays.iter().map(|stay| {
                let [start, alone, end] = [stay.start, stay.alone, stay.end].map(&dilated);
                Stay { start, alone, end }
            }));
            let of_loops = variance(&run.progress.additions()).sqrt() / outcome.busy.0;
            let of_grid = estimate.add_strata(survey, plan, &stays, &tallies).sqrt();
            estimate.relative_error = of_loops.hypot(of_grid / estimate.outcome.busy.0);
        }
        estimate.count_by_blocks();
        estimate
    }

    /// Adds what the windows stand for, and gives the variance of that time.
    fn add_strata(
        &mut self,
        survey: &Survey,
        plan: &Plan,
        mut stays: &[Stay],
        tallies: &[(Cycles, Tally)],
    ) -> f64 {
        let busy = |stays: &[Stay]| {
            stays
                .iter()
                .map(|stay| stay.end - stay.alone)
                .sum::<Cycles>()
        };
        let (outcome, mut delay, mut total_variance) = (&mut self.outcome, Cycles(0.0), 0.0);
        (outcome.busy, self.cu_busy) = (Cycles(0.0), busy(stays));
        for stratum in &plan.strata {
            let (own, later) = stays.split_at(stratum.in_order().count());
            stays = later;
            let window = &own[stratum.singles[0].len()..own.len() - stratum.singles[1].len()];
            let (gaps, mut pace) = (stratum.gaps(), Cycles(0.0));
            let sizes = gaps.clone().map(|gap| survey.size(gap));
            let left_out = sizes[0] + sizes[1];
            if stratum.window != stratum.workgroups {
                let (span, rounds) = rounds(survey, stratum, window, plan.round as usize);
                let size: f64 = rounds.iter().map(|[_, size]| size).sum();
                pace = (span[1] - span[0]) / size;
                total_variance += variance(&rounds) * (left_out / size).powi(2);
                outcome.tally.add(&rate(tallies, span), pace.0 * left_out);
                self.cu_busy += busy(window) * (left_out / survey.size(stratum.window.clone()));
                add_left_out(&mut outcome.work, survey, stratum);
            }
            for (workgroup, stay) in stratum.in_order().zip(own) {
                let passed = match workgroup {
                    _ if workgroup < gaps[0].end => survey.size(gaps[0].start..workgroup),
                    _ if workgroup < gaps[1].start => sizes[0],
                    _ => sizes[0] + survey.size(gaps[1].start..workgroup),
                };
                outcome.busy = outcome.busy.max(stay.end + delay + pace * passed);
            }
            delay += pace * left_out;
        }
        total_variance
    }

    /// Lets a run that was stopped stand for the launch.
    fn scale_up(&mut self, setup: &Setup<'_>, survey: &Survey) {
        let (outcome, layout, mut whole) = (&mut self.outcome, setup.layout, Work::default());
        (survey.among(0..setup.workgroups()))
            .for_each(|(member, count)| whole.add(&member.work, count));
        let further = (whole.events() / outcome.work.events() - 1.0).max(0.0);
        outcome.tally.add(&outcome.tally.clone(), further);
        (outcome.busy, outcome.work) = (outcome.busy * (1.0 + further), whole);
        self.cu_busy = outcome.busy * layout.resident.min(layout.cus as u64) as f64;
        self.relative_error = TRUNCATION_ERROR;
    }

    /// Loads and stores need not have been sampled alike, so each side has a ratio of its own.
    fn count_by_blocks(&mut self) {
        let Outcome { work, tally, .. } = &mut self.outcome;
        for (side, blocks) in tally.caches.iter_mut().zip(work.blocks) {
            *side = *side * (blocks / side.blocks.max(1.0));
        }
        let (caches, moved) = (tally.both(), tally.memory.fabric.total());
        tally.memory = tally.memory * ((caches.fetched + caches.dirtied) / moved.max(Bytes(1.0)));
    }
}

/// The same moments and counters with whole loops.
fn dilate(tallies: &[(Cycles, Tally)], dilated: impl Fn(Cycles) -> Cycles) -> Vec<(Cycles, Tally)> {
    let mut sum = Tally::default();
    let later = tallies.windows(2).map(|pair| {
        let ((start, before), (end, after)) = (&pair[0], &pair[1]);
        sum.add(
            &after.since(before),
            (dilated(*end) - dilated(*start)) / (*end - *start),
        );
        (dilated(*end), sum)
    });
    tallies[..1].iter().copied().chain(later).collect()
}

/// What is counted in a clock, at about some time.
fn rate(tallies: &[(Cycles, Tally)], span: [Cycles; 2]) -> Tally {
    let [first, last] = span.map(|time| tallies.partition_point(|tally| tally.0 <= time) - 1);
    let last = last.max(first + 1).min(tallies.len() - 1);
    let ((start, before), (end, after)) = (&tallies[first.min(last - 1)], &tallies[last]);
    let mut rate = Tally::default();
    rate.add(&after.since(before), (*end - *start).0.recip());
    rate
}

/// When a window is measured, and the time and size from each of its rounds to the next. Workgroups may
/// start in bursts, so a round's time is the mean of their starts.
fn rounds(
    survey: &Survey,
    stratum: &Stratum,
    stays: &[Stay],
    round: usize,
) -> ([Cycles; 2], Vec<[f64; 2]>) {
    let mean = |stays: &[Stay]| stays.iter().map(|stay| stay.start).sum::<Cycles>() / round as f64;
    let starts = Vec::from_iter(stays.chunks(round).map(mean));
    let warm_up = starts.len() / ROUNDS as usize;
    let steps = (warm_up..starts.len() - 1).map(|number| {
        let first = stratum.window.start + (number * round) as u64;
        [
            (starts[number + 1] - starts[number]).0,
            survey.size(first..first + round as u64),
        ]
    });
    ([starts[warm_up], starts[starts.len() - 1]], steps.collect())
}

fn add_left_out(work: &mut Work, survey: &Survey, stratum: &Stratum) {
    let gaps = stratum.gaps().into_iter().map(|gap| (gap, 1.0));
    let singles = stratum
        .singles
        .iter()
        .flatten()
        .map(|&single| (single..single + 1, -1.0));
    for (workgroups, sign) in gaps.chain(singles) {
        (survey.among(workgroups)).for_each(|(member, count)| work.add(&member.work, count * sign));
    }
}

/// The variance of the total time of consecutive samples, each a time and a size.
fn variance(samples: &[[f64; 2]]) -> f64 {
    let of_pair = |pair: &[[f64; 2]]| {
        let ([time, size], [next_time, next_size]) = (pair[0], pair[1]);
        2.0 * ((time * next_size - next_time * size) / (size + next_size)).powi(2)
    };
    let count = samples.len() as f64;
    samples.windows(2).map(of_pair).sum::<f64>() * count / (count - 1.0).max(1.0)
}
