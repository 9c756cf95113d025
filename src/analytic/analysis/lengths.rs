//! Reads every wave of a launch on real data, for the lengths of its workgroups.
//!
//! Such a launch has no guards to solve for, so its strata come from those lengths.

use crate::work::sampler::{BUDGET, stratified};
use crate::work::{ACCESS_LENGTH, Op, Program, Space, Strata};
use crate::{Result, interrupt};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most steps in all and of one wave, and the most workgroups, that are read.
const STEPS: f64 = 16.0 * BUDGET as f64;
const WAVE_STEPS: f64 = (BUDGET / 3) as f64;
const MAX_WORKGROUPS: u64 = 1 << 22;
/// The ever more workgroups that show what the whole launch would take.
const TRIALS: [u64; 3] = [16, 256, 4096];

#[derive(Default)]
struct Reading {
    /// That of the longest wave.
    length: f64,
    touches_memory: bool,
    effort: u64,
}

/// `None` if the program has no contents, or is too long.
pub(super) fn strata(program: &dyn Program) -> Result<Option<Strata>> {
    let workgroups = program.launch().workgroup_count();
    if !program.info().has_contents || workgroups > MAX_WORKGROUPS {
        return Ok(None);
    }
    let is_worth_it = |&count: &u64| count == TRIALS[0] || 8 * count < workgroups;
    for count in TRIALS.into_iter().filter(is_worth_it) {
        let mut effort = 0.0;
        for (workgroup, weight) in stratified(0..workgroups, count) {
            let waves = f64::from(program.launch().waves_per_workgroup());
            let trial = read(program, workgroup, (STEPS / weight / waves).min(WAVE_STEPS))?;
            effort += trial.map_or(f64::INFINITY, |trial| trial.effort as f64 * weight);
            if effort > STEPS {
                return Ok(None);
            }
        }
    }
    // The trials may have missed the long workgroups.
    let spent = AtomicU64::new(0);
    let is_spent = || spent.load(Relaxed) as f64 > 2.0 * STEPS;
    let read = |workgroup| {
        interrupt::check();
        let reading = read(program, workgroup, f64::INFINITY)?.unwrap_or_default();
        spent.fetch_add(reading.effort, Relaxed);
        Ok((reading.length, reading.touches_memory))
    };
    // All are read before a fault is told, so that it is always the first.
    let unspent = (0..workgroups).into_par_iter().filter(|_| !is_spent());
    let lengths: Vec<Result<_>> = interrupt::on_all_cores(|| unspent.map(read).collect());
    if is_spent() {
        return Ok(None);
    }
    let lengths: Vec<_> = lengths.into_iter().collect::<Result<_>>()?;
    Ok(Some(Strata::of_lengths(&lengths)))
}

/// `None` if a wave takes more than `most` steps.
fn read(program: &dyn Program, workgroup: u64, most: f64) -> Result<Option<Reading>> {
    let mut reading = Reading::default();
    for wave in 0..program.launch().waves_per_workgroup() {
        let (mut stream, mut length) = (program.whole_wave(workgroup, wave), 0.0);
        while let Some(op) = stream.next()? {
            length += match op {
                Op::Execute { count, .. } | Op::Matrix { count, .. } => count.into(),
                Op::Access(access) if access.space == Space::Global => {
                    reading.touches_memory = true;
                    ACCESS_LENGTH
                }
                _ => 1.0,
            };
            if stream.effort() as f64 > most {
                return Ok(None);
            }
        }
        reading.length = reading.length.max(length);
        reading.effort += stream.effort();
    }
    Ok(Some(reading))
}
