//! Compare-and-swap loops: how often a wave tries before all its lanes have succeeded.
//!
//! A try succeeds only if nobody has changed the word since it was read, a round trip ago. So a word
//! takes one update in each trip, and a lane waits for a turn among the waves that are trying too:
//!
//! ```text
//! tries = lanes on the busiest word × (1 + rivals)
//! ```
//!
//! Rivals are the resident waves that update the same word. Other work does not thin them out: waves that
//! start together reach the loop together, however long the way there.
//!
//! Blind spots: no recording checks this, an instruction's first addresses stand for all, and waves that
//! drift apart between rare updates fail less often.

use super::Occupancy;
use crate::Result;
use crate::device::Structure;
use crate::work::sampler::rewrite::{Rewrite, Rewritten, Script, Scripted, WaveId};
use crate::work::sampler::{self, BUDGET, Plan, Sampler, stratified};
use crate::work::{Access, Class, LANES, Op, Program, Space, Wait, WaveStream};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

const SAMPLED_WAVES: u64 = 128;

/// The program with the failed tries of its compare-and-swap loops put in.
pub(crate) fn with_failed_tries(
    program: Arc<dyn Program>,
    device: &Structure,
) -> Result<Arc<dyn Program>> {
    if !program.info().retries {
        return Ok(program);
    }
    let launch = program.launch();
    let per_cu = Occupancy::of_launch(device, launch)
        .workgroups_per_cu
        .max(1);
    let resident = (launch.workgroup_count()).min(u64::from(per_cu) * u64::from(device.chip.cus));
    let first = (launch.workgroup_count() - resident) / 2;
    let mut failures = FxHashMap::default();
    for (space, workgroups) in [(Space::Global, resident), (Space::Lds, 1)] {
        let per_workgroup = u64::from(launch.waves_per_workgroup());
        let waves = workgroups * per_workgroup;
        let mut sample = Sample::default();
        for (index, _) in stratified(0..waves, SAMPLED_WAVES) {
            if sample.effort < BUDGET / 6 {
                let (workgroup, wave) = (first + index / per_workgroup, index % per_workgroup);
                sample.read(program.wave(workgroup, wave as u32), space)?;
            }
        }
        let of_site = |(&site, updates)| {
            (
                (space, site),
                sample.tries(updates, waves).round() as u64 - 1,
            )
        };
        failures.extend(sample.sites.iter().map(of_site));
    }
    Ok(Arc::new(Rewritten {
        info: *program.info(),
        program,
        rewrite: Failures(failures),
    }))
}

/// The first executions of one instruction, in the waves that were read.
#[derive(Default)]
struct Updates {
    waves: f64,
    /// Summed over them: the lanes on the busiest word.
    busiest: f64,
    /// How many of them update each word.
    words: FxHashMap<u64, f64>,
}

#[derive(Default)]
struct Sample {
    waves: f64,
    sites: FxHashMap<u32, Updates>,
    effort: u64,
}

impl Sample {
    fn read(&mut self, stream: Box<dyn WaveStream + '_>, space: Space) -> Result<()> {
        let mut wave = Sampler::new(stream, Plan::Ends, BUDGET / SAMPLED_WAVES);
        let mut seen = BTreeSet::new();
        while let Some(step) = wave.next()? {
            if let sampler::Step::Op(Op::Access(access), _) = step
                && access.retried
                && access.space == space
                && seen.insert(access.site)
            {
                self.sites.entry(access.site).or_default().add(access);
            }
        }
        self.waves += 1.0;
        self.effort += wave.cost();
        Ok(())
    }

    /// The tries of one instruction, if so many waves are resident.
    fn tries(&self, updates: &Updates, resident: u64) -> f64 {
        let counts = || updates.words.values();
        let met = counts().map(|count| count * (count - 1.0)).sum::<f64>() / counts().sum::<f64>();
        let rivals = met * (resident - 1) as f64 / (self.waves - 1.0).max(1.0);
        (updates.busiest / updates.waves * (1.0 + rivals)).max(1.0)
    }
}

impl Updates {
    fn add(&mut self, access: &Access) {
        let places = places_in_line(access);
        self.waves += 1.0;
        self.busiest += f64::from(places.into_iter().max().unwrap_or(0));
        for (&word, _) in
            (access.addresses.all().iter().zip(places)).filter(|&(_, place)| place == 1)
        {
            *self.words.entry(word).or_default() += 1.0;
        }
    }
}

/// For each lane, which it is among those on its word: from 1, and 0 if it is not active.
fn places_in_line(access: &Access) -> [u32; LANES] {
    let mut counts = FxHashMap::<u64, u32>::default();
    std::array::from_fn(|lane| {
        let count = counts.entry(access.addresses.at(lane)).or_default();
        let is_active = (access.lanes >> lane & 1) as u32;
        *count += is_active;
        *count * is_active
    })
}

/// The lanes that are still trying halfway through the loop, which stand for those of every try.
fn still_trying(access: &Access) -> u64 {
    let places = places_in_line(access);
    let last = places.into_iter().max().unwrap_or(0);
    (places.into_iter().rev()).fold(0, |lanes, place| lanes << 1 | u64::from(2 * place > last))
}

/// For each instruction, how often it fails in each space.
struct Failures(FxHashMap<(Space, u32), u64>);

impl Rewrite for Failures {
    const FOLLOWS_VISITS: bool = false;

    fn replace(&self, access: &Access, _: WaveId, _: u64) -> Option<Script> {
        let &iterations = access
            .retried
            .then(|| self.0.get(&(access.space, access.site)))??;
        let again = Access {
            lanes: still_trying(access),
            ..access.clone()
        };
        let execute = |class, count| Op::Execute {
            class,
            count,
            lanes: again.lanes.count_ones(),
        };
        let answer = Op::Wait(Wait {
            vector: (access.space == Space::Global).then_some(0),
            scalar_and_lds: (access.space == Space::Lds).then_some(0),
        });
        // The comparison and the new value take three instructions.
        let between = [answer, execute(Class::Int32, 3), execute(Class::Branch, 1)];
        let body = between.map(Scripted::Op).into_iter();
        Some(Script {
            first: Scripted::Access(access.clone()),
            body: body.chain([Scripted::Access(again)]).collect(),
            iterations,
        })
    }
}
