//! A pre-pass over a stratified sample of each stratum of workgroups: how much work there is, and where.

use crate::Result;
use crate::sim::decode::{Decoder, Step};
use crate::sim::l2::L2;
use crate::sim::options::Options;
use crate::sim::setup::Setup;
use crate::sim::work::Work;
use crate::units::{Bytes, Cycles};
use crate::work::sampler::{self, Plan, Sampler, stratified};
use crate::work::{BLOCK_BYTES, Extents, Strata, Stratum};
use std::ops::Range;

/// The workgroups that are read, and the steps that they aim to stay under.
const SAMPLES: u64 = 32;
const STEPS: u64 = 400_000;

/// The mean member of a stratum.
pub(super) struct Member {
    pub work: Work,
    /// A rough measure of its time, as if no units overlapped. Only its ratios are used.
    pub size: f64,
    /// What it costs to simulate. Starting a wave is an event too.
    pub events: f64,
}

pub(super) struct Survey {
    pub strata: Strata,
    members: Vec<Member>,
    /// The address ranges that the launch reaches in its buffers, summed, and the most that its lines
    /// can take up.
    pub extent: Bytes,
    pub footprint: Bytes,
    /// For how long a block holds the L2, or on average memory if its compulsory misses take longer.
    pub block: Cycles,
    /// The steps of the streams: for each event, and for counting and skipping a workgroup's loops.
    pub steps_per_event: f64,
    pub skipping_steps: f64,
}

impl Survey {
    pub fn of(setup: &Setup<'_>) -> Result<Self> {
        let (strata, workgroups) = (Strata::of(setup.program)?, setup.workgroups() as f64);
        let mut reader = Reader {
            setup,
            decoder: Decoder::new(setup.device, setup.layout, Options::DEFAULT),
            budget: STEPS / strata.all.len() as u64,
            reached: Extents::default(),
            skipping_steps: 0,
        };
        let (mut means, mut skipping_steps, mut blocks) = (Vec::new(), 0.0, 0.0);
        for stratum in &strata.all {
            let share = stratum.count as f64 / workgroups;
            let (work, skipping) = reader.stratum(stratum, share)?;
            skipping_steps += skipping * share;
            blocks += (work.blocks[0] + work.blocks[1]) * stratum.count as f64;
            means.push(work);
        }
        let line = Bytes(L2::line_bytes(setup.device) as f64);
        let extent = reader.reached.total(line);
        let (device, decoder) = (setup.device, reader.decoder);
        let compulsory = (extent / blocks.max(1.0)).min(Bytes(BLOCK_BYTES as f64));
        let block = (compulsory / device.dram.bandwidth)
            .at(device.chip.clock)
            .max(Cycles(f64::from(device.l2.channels).recip()));
        let member = |work: Work| Member {
            size: work.loads(device, block).iter().sum::<f64>() + setup.dispatch_interval.0,
            events: work.events() + setup.layout.waves as f64,
            work,
        };
        Ok(Self {
            strata,
            members: means.into_iter().map(member).collect(),
            block,
            extent,
            footprint: extent.min(line * blocks),
            steps_per_event: decoder.stream_steps as f64 / decoder.events.max(1) as f64,
            skipping_steps,
        })
    }

    /// Each stratum's mean member, and how many of it are among some workgroups.
    pub fn among(&self, workgroups: Range<u64>) -> impl Iterator<Item = (&Member, f64)> {
        let count = move |stratum: &Stratum| {
            (stratum.before(workgroups.end)).saturating_sub(stratum.before(workgroups.start)) as f64
        };
        self.members.iter().zip(self.strata.all.iter().map(count))
    }

    pub fn sum(&self, workgroups: Range<u64>, of: impl Fn(&Member) -> f64) -> f64 {
        (self
            .among(workgroups)
            .map(|(member, count)| of(member) * count))
        .sum()
    }

    pub fn size(&self, workgroups: Range<u64>) -> f64 {
        self.sum(workgroups, |member| member.size)
    }
}

struct Reader<'a> {
    setup: &'a Setup<'a>,
    decoder: Decoder<'a>,
    /// The steps for one stratum.
    budget: u64,
    reached: Extents,
    skipping_steps: u64,
}

impl Reader<'_> {
    /// The mean work of a stratum that has this share of the grid, and its mean steps for skipping.
    fn stratum(&mut self, stratum: &Stratum, share: f64) -> Result<(Work, f64)> {
        // The ends of a stratum reach the ends of its arrays.
        let cost =
            (self.workgroup(stratum.first(), 0.0)?).max(self.workgroup(stratum.last(), 0.0)?);
        let count = ((SAMPLES as f64 * share) as u64).min(self.budget / cost.max(1));
        let (count, before) = (count.clamp(1, stratum.count), self.skipping_steps);
        for (index, weight) in stratified(0..stratum.count, count) {
            self.workgroup(stratum.member(index), weight)?;
        }
        let mut mean = Work::default();
        mean.add(
            &std::mem::take(&mut self.decoder.work),
            (stratum.count as f64).recip(),
        );
        Ok((mean, (self.skipping_steps - before) as f64 / count as f64))
    }

    /// Counts a workgroup so many times, and says what that cost.
    fn workgroup(&mut self, workgroup: u64, times: f64) -> Result<u64> {
        let (waves, mut steps, mut cost) = (self.setup.layout.waves as u64, Vec::new(), 0);
        for wave in 0..waves {
            let stream = self.setup.program.wave(workgroup, wave as u32);
            let mut sampler = Sampler::new(stream, Plan::FULL, self.budget / waves);
            while let Some(step) = sampler.next()? {
                match step {
                    sampler::Step::Op(op, weight) => {
                        self.decoder.decode(&op, weight * times, &mut steps)?
                    }
                    sampler::Step::Iteration(_) => self.decoder.count(sampler.weight() * times),
                    sampler::Step::Exit | sampler::Step::Idle => {}
                }
                steps.drain(..).for_each(|step| self.reach(&step));
            }
            cost += sampler.cost();
            self.skipping_steps += sampler.unavoidable_cost();
            self.decoder.stream_steps += sampler.cost() - sampler.unavoidable_cost();
        }
        Ok(cost)
    }

    fn reach(&mut self, step: &Step) {
        let Step::Global(shape, origin) = step else {
            return;
        };
        for block in shape.blocks.first().into_iter().chain(shape.blocks.last()) {
            self.reached.add([block.address.wrapping_add(*origin); 2]);
        }
    }
}
