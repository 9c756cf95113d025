//! The lifetime of a workgroup on an idle device.
//!
//! ```text
//! lifetime = issuing + Σ round trips × their latency + turnover
//! ```
//!
//! A trip ends with the slowest of its `k` lines. It goes to memory unless all of them hit the L2,
//! and the slowest of `k` takes `1 + l2.latency_spread × ln k` times as long as one. Address
//! translation misses for the share of the pages in use that the TLBs do not reach.
//!
//! Blind spots: arithmetic that a kernel puts between a load and its wait is counted as if it came
//! after; waves are taken to reach a barrier together.

use super::issue;
use super::queueing::overlap;
use super::resolved::ResolvedDemand;
use crate::Result;
use crate::device::Device;
use crate::hardware::dram;
use crate::units::Cycles;
use crate::work::Launch;

#[derive(Debug, Clone, Copy)]
pub(super) struct Lifetime {
    /// From one workgroup's launch to that of the next in its slots.
    pub whole: Cycles,
    /// The part for which the slots stand empty.
    pub vacant: Cycles,
    /// The part in which a wave issues.
    pub issuing: Cycles,
    /// From an L1 miss to its data.
    pub miss_latency: Cycles,
}

impl Lifetime {
    /// `l1_busy` is the L1s' time for the whole launch; a wave waits for its own part of it.
    pub fn of(
        work: &ResolvedDemand<'_>,
        launch: &Launch,
        l1_busy: Cycles,
        device: &Device,
    ) -> Result<Self> {
        let (waits, waves) = (work.waits, launch.waves());
        let lines = (work.l2.reads / waits.beyond_l1.max(1.0)).max(1.0);
        let issuing = issue::own_cycles(&work.issued, device)?;
        let working = issuing + device.lds.latency * waits.lds;
        let loading = device.l1.latency * waits.loads
            + miss_latency(lines, work, device) * waits.beyond_l1
            + l1_busy;
        let body = match work.prefetches {
            true => overlap(device.empirical.prefetch_exponent, [working, loading]),
            false => working + loading,
        };
        let ends = device.issue.scalar_load * waits.scalar + device.l2.write_latency * waits.stores;
        let later_waves = f64::from(launch.waves_per_workgroup() - 1);
        let vacant = device.launch.turnover + device.launch.wave_spacing * later_waves;
        Ok(Self {
            whole: (body + ends) / waves + vacant,
            vacant,
            issuing: issuing / waves,
            miss_latency: miss_latency(1.0, work, device),
        })
    }
}

/// What the slowest of several lines that miss the L1 adds to an L1 hit.
fn miss_latency(lines: f64, work: &ResolvedDemand<'_>, device: &Device) -> Cycles {
    let all_hit = (1.0 - (work.read_misses / work.l2.reads.max(1.0)).min(1.0)).powf(lines);
    let memory =
        dram::latency(work.memory.past_cache(), device).at(device.chip.clock) * (1.0 - all_hit);
    let untranslated = match device.tlb.reach.0 {
        0.0 => 0.0,
        reach => (1.0 - reach / work.pages.0).max(0.0),
    };
    (device.l2.latency + memory) * (1.0 + device.l2.latency_spread * lines.ln())
        + device.tlb.miss * untranslated
}
