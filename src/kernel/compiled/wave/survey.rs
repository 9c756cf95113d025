//! What is found out once for a launch, by running a few of its waves.
//!
//! *Diagnostics.* If a wave traps or calls the host after guesses, the latest of them are tried the other
//! way, as few as will do, and that way then holds for all waves.
//!
//! *Counters.* An atomic sum on one word that all workgroups share deals out tickets. Each wave's first
//! draws in a few workgroups show its mean share of a round, and rounds go through the waves in order of dispatch.

use super::findings::{Outcomes, Shares, Survey};
use super::{Run, Stage, Wave};
use crate::kernel::compiled::assume::Branches;
use crate::kernel::compiled::code::Slice;
use crate::kernel::compiled::program::Bound;

/// The most guesses that are turned to avoid one diagnostic, and the most diagnostics that are tried.
const MOST_TURNED: usize = 6;
const MOST_DIAGNOSTICS: usize = 64;
/// The instructions after which a surveyed wave is left.
const STEPS: u64 = 200_000;
/// The first workgroups, which are all surveyed.
const WORKGROUPS: u64 = 4;

impl Survey {
    /// Notes a guess, and gives the outcome that it is to have.
    pub fn guess(&mut self, at: usize, steers: bool) -> Option<bool> {
        if steers && self.met.is_none() {
            self.guesses.retain(|&own| own != at);
            self.guesses.push(at);
        }
        self.outcomes.get(&at).copied()
    }

    /// Notes a trap or a call to the host, by its place in the kernel's own code.
    pub fn meet(&mut self, at: usize) {
        if self.guesses.is_empty() || self.passed.contains(&at) {
            return;
        }
        self.met.get_or_insert(at);
    }
}

impl Bound {
    /// Runs a wave to its end, or as far as it goes.
    fn survey(&self, (workgroup, wave): (u64, u32), stage: Stage, survey: Survey) -> Survey {
        let mut run = Run {
            survey,
            ..Run::default()
        };
        // A ticket may reach its wave only through the LDS.
        let slice = if stage == Stage::Counters {
            Slice::ThroughLds
        } else {
            Slice::Addresses
        };
        let Ok(code) = self.kernel.code(&self.code.file, slice) else {
            return run.survey;
        };
        let mut wave = Wave::new(self, &code, (workgroup, wave), stage);
        while !wave.ended
            && run.survey.met.is_none()
            && run.executed < STEPS
            && wave.advance(&mut run, |_| true).is_ok()
        {}
        run.survey
    }

    pub(super) fn avoided(&self) -> &Outcomes {
        self.findings.avoided.get_or_init(|| {
            let (launch, mut outcomes) = (&self.info.launch, Outcomes::default());
            let (count, waves) = (launch.workgroup_count(), launch.waves_per_workgroup());
            if self.calls_host() || self.code.has_traps() {
                let firsts = (0..count.min(WORKGROUPS)).map(|workgroup| (workgroup, 0));
                for wave in firsts.chain([(count / 2, waves / 2), (count - 1, waves - 1)]) {
                    for branches in [Branches::Likely, Branches::Enter, Branches::Skip] {
                        self.avoid(wave, branches, &mut outcomes);
                    }
                }
            }
            outcomes
        })
    }

    fn avoid(&self, wave: (u64, u32), branches: Branches, outcomes: &mut Outcomes) {
        let mut passed = Vec::new();
        for _ in 0..MOST_DIAGNOSTICS {
            let with = |outcomes: &Outcomes| {
                let (outcomes, passed) = (outcomes.clone(), passed.clone());
                self.survey(
                    wave,
                    Stage::Diagnostics,
                    Survey {
                        outcomes,
                        passed,
                        branches: Some(branches),
                        ..Survey::default()
                    },
                )
            };
            let Survey {
                met: Some(met),
                mut guesses,
                ..
            } = with(outcomes)
            else {
                return;
            };
            guesses.retain(|at| !outcomes.contains_key(at));
            let choices = (1..=MOST_TURNED.min(guesses.len()))
                .flat_map(|count| (0..1 << count).map(move |bits| (count, bits)));
            let mut trials = choices.map(|(count, bits): (usize, u32)| {
                let latest = (0..count).zip(guesses.iter().rev());
                let turned = latest.map(|(bit, &at)| (at, bits >> bit & 1 == 1));
                Outcomes::from_iter(turned.chain(outcomes.clone()))
            });
            // A later diagnostic comes after a further guess, even where it shares its code.
            let is_avoided = |found: Survey| {
                found.met.is_none()
                    || found
                        .guesses
                        .last()
                        .is_some_and(|at| !guesses.contains(at) && !outcomes.contains_key(at))
            };
            match trials.find(|trial| is_avoided(with(trial))) {
                Some(trial) => *outcomes = trial,
                None => passed.push(met),
            }
        }
    }

    pub(super) fn shares(&self) -> &Shares {
        self.findings.shares.get_or_init(|| {
            let launch = &self.info.launch;
            let of = |workgroup: u64| {
                let (mut shares, waves) = (Shares::default(), launch.waves_per_workgroup());
                for wave in 0..waves {
                    for (address, drawn) in self
                        .survey((workgroup, wave), Stage::Counters, Survey::default())
                        .draws
                    {
                        shares
                            .entry(address)
                            .or_insert_with(|| vec![0; waves as usize])[wave as usize] = drawn;
                    }
                }
                shares
            };
            let all = Vec::from_iter((0..launch.workgroup_count().min(WORKGROUPS)).map(of));
            let mean = |(&address, first): (&u64, &Vec<u64>)| {
                let each: Vec<_> = all
                    .iter()
                    .map(|own| own.get(&address))
                    .collect::<Option<_>>()?;
                let sum = |wave: usize| each.iter().fold(0, |sum, own| own[wave].wrapping_add(sum));
                let shares = (0..first.len()).map(|wave| sum(wave).div_ceil(each.len() as u64));
                Some((address, shares.collect()))
            };
            all[0].iter().filter_map(mean).collect()
        })
    }
}
